//! Probabilistic models: a hidden Markov chain, and a mixture of Gaussians.

use ndarray::{self as nd, Axis};
use ndium::{Array, Keep, s};
use ndium_programs::{Score, both, case};

/// The best path's score for each final state, from the logarithms of the transitions and of each step's likelihoods.
fn viterbi_nd(transitions: &nd::Array2<f64>, likelihoods: &nd::Array2<f64>) -> nd::Array1<f64> {
    let mut best = nd::Array1::zeros(transitions.nrows());
    for seen in likelihoods.rows() {
        let paths = transitions + &best.view().insert_axis(Axis(1));
        best = paths.fold_axis(Axis(0), f64::NEG_INFINITY, |top, &x| top.max(x)) + seen;
    }
    best
}

fn viterbi(transitions: &Array<f64>, likelihoods: &Array<f64>) -> Array<f64> {
    let mut best = Array::zeros(transitions.nrows());
    for seen in likelihoods.rows() {
        let paths = transitions + best.expand_dims(1);
        best = paths.max_axis(0) + seen;
    }
    best
}

/// The means after some turns of expectation and maximisation, with diagonal covariances and equal weights.
fn mixture_nd(x: &nd::Array2<f64>, k: usize, turns: usize) -> nd::Array2<f64> {
    let (mut means, mut variances) =
        (x.slice(nd::s![..k, ..]).to_owned(), nd::Array2::from_elem((k, x.ncols()), 0.1f64));
    let mut shares = nd::Array2::zeros((x.nrows(), k));
    for _ in 0..turns {
        for c in 0..k {
            let distance = ((x - &means.row(c)).pow2() / variances.row(c)).sum_axis(Axis(1));
            shares.column_mut(c).assign(&((distance * -0.5).exp() / variances.row(c).product().sqrt()));
        }
        shares /= &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
        let totals = shares.sum_axis(Axis(0)).insert_axis(Axis(1));
        means = shares.t().dot(x) / &totals;
        variances = shares.t().dot(&x.pow2()) / &totals - means.pow2();
    }
    means
}

fn mixture(x: &Array<f64>, k: usize, turns: usize) -> Array<f64> {
    let (mut means, mut variances) = (x.slice(s![..k, ..]).to_owned(), Array::full((k, x.ncols()), 0.1f64));
    let mut shares = Array::zeros((x.nrows(), k));
    for _ in 0..turns {
        for c in 0..k {
            let distance = ((x - means.row(c)).square() / variances.row(c)).sum_axis(1);
            shares.column_mut(c).assign((distance * -0.5).exp() / variances.row(c).product().sqrt());
        }
        shares /= shares.sum_axis(Keep(1));
        let totals = shares.sum_axis(0).into_shape((k, 1));
        means = shares.t().matmul(x) / &totals;
        variances = shares.t().matmul(&x.square()) / &totals - means.square();
    }
    means
}

pub fn run(score: &mut Score) {
    let ((tp, tn), (lp, ln)) = (both(12, 12, 23), both(2000, 12, 24));
    let (tp, tn, lp, ln) = (tp.ln(), tn.log(), lp.ln(), ln.log());
    score.count(case("viterbi, 12 states, 2000 steps", 1e-10, || viterbi_nd(&tp, &lp), || viterbi(&tn, &ln)));
    let (xp, xn) = both(1500, 5, 25);
    score.count(case(
        "gaussian mixture 1500x5, 3 parts",
        1e-9,
        || mixture_nd(&xp, 3, 10),
        || mixture(&xn, 3, 10),
    ));
}
