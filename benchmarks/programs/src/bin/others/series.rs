//! Series in time: rolling statistics, and a wave on a string.

use ndarray::{self as nd, Axis};
use ndium::{Array, s};
use ndium_programs::{Score, both, case};

/// How far each row is from the mean of the `span` before it, in their standard deviations.
fn scores_nd(prices: &nd::Array2<f64>, span: usize) -> nd::Array2<f64> {
    let mut scores = nd::Array2::zeros((0, prices.ncols()));
    for t in span..prices.nrows() {
        let past = prices.slice(nd::s![t - span..t, ..]);
        let score = (&prices.row(t) - past.mean_axis(Axis(0)).unwrap()) / past.std_axis(Axis(0), 0.0);
        scores.push_row(score.view()).unwrap();
    }
    scores
}

fn scores(prices: &Array<f64>, span: usize) -> Array<f64> {
    let mut scores = Array::zeros((0, prices.ncols()));
    for t in span..prices.nrows() {
        let past = prices.slice(s![t - span..t, ..]);
        let score = (prices.row(t) - past.mean_axis(0)) / past.std_axis(0, 0.0);
        scores.push_row(score).unwrap();
    }
    scores
}

/// Leapfrog steps with fixed ends. The same text serves both libraries.
macro_rules! wave {
    ($start:expr, $s:path) => {{
        use $s as s;
        let (mut now, mut before) = ($start.to_owned(), $start.to_owned());
        let n = now.len();
        for _ in 0..1000 {
            let bend = &now.slice(s![2..]) + &now.slice(s![..n - 2]) - &now.slice(s![1..n - 1]) * 2.0;
            let next = &now.slice(s![1..n - 1]) * 2.0 - &before.slice(s![1..n - 1]) + bend * 0.25;
            before.slice_mut(s![1..n - 1]).assign(&next);
            std::mem::swap(&mut now, &mut before);
        }
        now
    }};
}

pub fn run(score: &mut Score) {
    let (xp, xn) = both(1000, 6, 32);
    score.count(case("rolling z-score 1000x6, span 30", 1e-9, || scores_nd(&xp, 30), || scores(&xn, 30)));
    let (xp, xn) = both(1, 300, 33);
    score.count(case(
        "wave 300, 1000 steps",
        1e-9,
        || wave!(xp.row(0), ndarray::s),
        || wave!(xn.row(0), ndium::s),
    ));
}
