//! Dynamic programming, element by element. The same text serves both libraries.

use ndarray as nd;
use ndium::Array;
use ndium_programs::{both, case, data};

use crate::Scores;

macro_rules! edit_distance {
    ($table:expr, $a:expr, $b:expr) => {{
        let (mut d, a, b) = ($table, $a, $b);
        for i in 0..=a.len() {
            d[[i, 0]] = i as u32;
        }
        for j in 0..=b.len() {
            d[[0, j]] = j as u32;
        }
        for i in 1..=a.len() {
            for j in 1..b.len() + 1 {
                d[[i, j]] = (d[[i - 1, j]] + 1)
                    .min(d[[i, j - 1]] + 1)
                    .min(d[[i - 1, j - 1]] + (a[i - 1] != b[j - 1]) as u32);
            }
        }
        vec![d[[a.len(), b.len()]] as f64]
    }};
}

macro_rules! floyd {
    ($name:ident, $type:ty) => {
        #[inline(never)]
        fn $name(d: &mut $type) {
            let m = d.shape()[0];
            for k in 0..m {
                for i in 0..m {
                    for j in 0..m {
                        let via = d[[i, k]] + d[[k, j]];
                        if via < d[[i, j]] {
                            d[[i, j]] = via;
                        }
                    }
                }
            }
        }
    };
}

floyd!(floyd_nd, nd::Array2<f64>);
floyd!(floyd_ndium, Array<f64>);

fn on_copy<A: Clone>(table: &A, change: impl Fn(&mut A)) -> A {
    let mut copy = table.clone();
    change(&mut copy);
    copy
}

pub fn run(scores: &mut Scores) {
    let text = |seed| data(1000, seed).iter().map(|v| (v * 4.0) as u8).collect::<Vec<_>>();
    let (a, b) = (text(5), text(6));
    let peer = || edit_distance!(nd::Array2::<u32>::zeros((1001, 1001)), &a, &b);
    let ours = || edit_distance!(Array::<u32>::zeros([1001, 1001]), &a, &b);
    scores.plain.count(case("edit distance 1000x1000, a[[i,j]] (ndarray)", 0.0, peer, ours));

    let (xp, xn) = both(150, 150, 7);
    let (peer, ours) = (|| on_copy(&xp, floyd_nd), || on_copy(&xn, floyd_ndium));
    scores.plain.count(case("floyd-warshall 150, a[[i,j]] (ndarray)", 0.0, peer, ours));
}
