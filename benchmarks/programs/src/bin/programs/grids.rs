//! Life, by adding shifted views, and heat, by a five-point stencil.

use ndarray as nd;
use ndium::{Array, Zip, s};
use ndium_programs::{both, case};

use crate::Scores;

fn life_nd(start: &nd::Array2<u8>, steps: usize) -> nd::Array2<u8> {
    let (mut z, m) = (start.clone(), start.nrows() - 2);
    let mut near = nd::Array2::<u8>::zeros((m, m));
    for _ in 0..steps {
        near.fill(0);
        for (i, j) in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)] {
            near += &z.slice(nd::s![i..i + m, j..j + m]);
        }
        z.slice_mut(nd::s![1..-1, 1..-1])
            .zip_mut_with(&near, |c, &k| *c = (k == 3 || (k == 2 && *c > 0)) as u8);
    }
    z
}

fn life_ndium(start: &Array<u8>, steps: usize) -> Array<u8> {
    let (mut z, m) = (start.clone(), start.len_of(0) - 2);
    let mut near = Array::<u8>::zeros([m, m]);
    for _ in 0..steps {
        near.assign(0);
        for (i, j) in [(0usize, 0usize), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)] {
            near += z.slice(s![i..i + m, j..j + m]);
        }
        z.slice_mut(s![1..-1, 1..-1]).zip_in_place(&near, |c, k| (k == 3 || (k == 2 && c > 0)) as u8);
    }
    z
}

fn heat_nd(start: &nd::Array2<f64>, steps: usize) -> nd::Array2<f64> {
    let (mut u, mut next) = (start.clone(), start.clone());
    for _ in 0..steps {
        nd::Zip::from(next.slice_mut(nd::s![1..-1, 1..-1]))
            .and(u.slice(nd::s![1..-1, 1..-1]))
            .and(u.slice(nd::s![..-2, 1..-1]))
            .and(u.slice(nd::s![2.., 1..-1]))
            .and(u.slice(nd::s![1..-1, ..-2]))
            .and(u.slice(nd::s![1..-1, 2..]))
            .for_each(|o, c, a, b, l, r| *o = 0.2 * (c + a + b + l + r));
        std::mem::swap(&mut u, &mut next);
    }
    u
}

fn heat_ndium(start: &Array<f64>, steps: usize) -> Array<f64> {
    let (mut u, mut next) = (start.clone(), start.clone());
    for _ in 0..steps {
        let sum = u.slice(s![1..-1, 1..-1]).lazy()
            + u.slice(s![..-2, 1..-1])
            + u.slice(s![2.., 1..-1])
            + u.slice(s![1..-1, ..-2])
            + u.slice(s![1..-1, 2..]);
        next.slice_mut(s![1..-1, 1..-1]).assign(0.2 * sum);
        std::mem::swap(&mut u, &mut next);
    }
    u
}

fn heat_ported(start: &Array<f64>, steps: usize) -> Array<f64> {
    let (mut u, mut next) = (start.clone(), start.clone());
    for _ in 0..steps {
        Zip::from(next.slice_mut(s![1..-1, 1..-1]))
            .and(u.slice(s![1..-1, 1..-1]))
            .and(u.slice(s![..-2, 1..-1]))
            .and(u.slice(s![2.., 1..-1]))
            .and(u.slice(s![1..-1, ..-2]))
            .and(u.slice(s![1..-1, 2..]))
            .for_each(|o, c, a, b, l, r| *o = 0.2 * (c + a + b + l + r));
        std::mem::swap(&mut u, &mut next);
    }
    u
}

pub fn run(scores: &mut Scores) {
    for (m, steps) in [(100, 100), (1000, 5)] {
        let (xp, xn) = both(m, m, 4);
        let (lp, ln) = (xp.mapv(|v| (v < 0.3) as u8), xn.lt(0.3).cast::<u8>());
        scores.plain.count(case(
            &format!("life {m}x{m} (ndarray)"),
            0.0,
            || life_nd(&lp, steps),
            || life_ndium(&ln, steps),
        ));
    }
    for (m, steps) in [(32, 200), (512, 20)] {
        let (xp, xn) = both(m, m, 4);
        let peer = || heat_nd(&xp, steps);
        scores
            .plain
            .count(case(&format!("heat {m}x{m} (ndarray Zip)"), 1e-12, peer, || heat_ndium(&xn, steps)));
        scores.ported.count(case(&format!("heat {m}x{m}, ported (ndarray Zip)"), 1e-12, peer, || {
            heat_ported(&xn, steps)
        }));
    }
}
