//! Learning from one sample at a time: logistic regression, and the nearest neighbour.

use ndarray::{self as nd, Axis};
use ndium::Array;
use ndium_programs::{Score, both, case};

/// Stochastic gradient descent with weight decay.
fn logistic_nd(x: &nd::Array2<f64>, y: &nd::Array1<f64>) -> nd::Array1<f64> {
    let mut w = nd::Array1::<f64>::zeros(x.ncols());
    for (row, label) in x.rows().into_iter().zip(y) {
        let error = 1.0 / (1.0 + (-row.dot(&w)).exp()) - label;
        w -= &((&row * error + &w * 0.001) * 0.05);
    }
    w
}

fn logistic(x: &Array<f64>, y: &Array<f64>) -> Array<f64> {
    let mut w = Array::<f64>::zeros(x.ncols());
    for (row, label) in x.rows().zip(y) {
        let error = 1.0 / (1.0 + (-row.dot(&w)).exp()) - label;
        w -= (&row * error + &w * 0.001) * 0.05;
    }
    w
}

/// The index of each query's nearest point, by the sum of absolute differences.
fn nearest_nd(points: &nd::Array2<f64>, queries: &nd::Array2<f64>) -> nd::Array1<usize> {
    queries.map_axis(Axis(1), |query| {
        let distances = (points - &query).abs().sum_axis(Axis(1));
        distances.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).unwrap().0
    })
}

fn nearest(points: &Array<f64>, queries: &Array<f64>) -> Array<usize> {
    queries.map_axis(1, |query| {
        let distances = (points - &query).abs().sum_axis(1);
        distances.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).unwrap().0
    })
}

pub fn run(score: &mut Score) {
    let (xp, xn) = both(4000, 30, 29);
    let (yp, yn) = (xp.column(0).mapv(f64::round), xn.column(0).map(f64::round));
    score.count(case(
        "logistic sgd 4000x30, by sample",
        1e-9,
        || logistic_nd(&xp, &yp),
        || logistic(&xn, &yn),
    ));
    let ((pp, pn), (qp, qn)) = (both(700, 11, 30), both(50, 11, 31));
    score.count(case(
        "nearest neighbour 700x11, 50 queries",
        0.0,
        || nearest_nd(&pp, &qp),
        || nearest(&pn, &qn),
    ));
}
