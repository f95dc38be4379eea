//! Coordinate descent for the lasso, one column at a time.

use ndarray as nd;
use ndium::{Array, blas, s};
use ndium_programs::{both, case};

use crate::Scores;

fn soft(x: f64, t: f64) -> f64 {
    x.signum() * (x.abs() - t).max(0.0)
}

pub fn run(scores: &mut Scores) {
    let ((xp, xn), (yp, yn)) = (both(442, 10, 14), both(442, 1, 15));
    let peer = || {
        let (mut w, mut r) = (nd::Array1::<f64>::zeros(10), yp.column(0).to_owned());
        for _ in 0..50 {
            for (j, c) in xp.columns().into_iter().enumerate() {
                r.scaled_add(w[j], &c);
                w[j] = soft(c.dot(&r), 0.5) / c.dot(&c);
                r.scaled_add(-w[j], &c);
            }
        }
        w
    };
    let ours = || {
        let (mut w, mut r) = (Array::<f64>::zeros(10), yn.slice(s![.., 0]).to_owned());
        for _ in 0..50 {
            for (j, c) in xn.axis_iter(1).enumerate() {
                blas::axpy(w[j], &c, &mut r);
                w[j] = soft(blas::dot(&c, &r), 0.5) / blas::dot(&c, &c);
                blas::axpy(-w[j], &c, &mut r);
            }
        }
        w
    };
    let ported = || {
        let (mut w, mut r) = (Array::<f64>::zeros(10), yn.column(0).to_owned());
        for _ in 0..50 {
            for (j, c) in xn.columns().enumerate() {
                blas::axpy(w[j], &c, &mut r);
                w[j] = soft(c.dot(&r), 0.5) / c.dot(&c);
                blas::axpy(-w[j], &c, &mut r);
            }
        }
        w
    };
    scores.plain.count(case("lasso 442x10, by column (ndarray)", 1e-9, peer, ours));
    scores.ported.count(case("lasso 442x10, ported (ndarray)", 1e-9, peer, ported));
}
