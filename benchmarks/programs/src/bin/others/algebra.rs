//! Linear algebra as a textbook has it, by rows and by columns.

use ndarray as nd;
use ndium::{Array, blas, s};
use ndium_programs::{Score, both, case};

/// Gauss-Jordan elimination with partial pivoting, of a matrix whose last column is the right side.
fn eliminate_nd(system: &nd::Array2<f64>) -> nd::Array1<f64> {
    let (mut a, n) = (system.clone(), system.nrows());
    for k in 0..n {
        let best = (k..n).max_by(|&i, &j| a[[i, k]].abs().total_cmp(&a[[j, k]].abs())).unwrap();
        (0..=n).for_each(|j| a.swap([k, j], [best, j]));
        let pivot = &a.slice(nd::s![k, k..]) / a[[k, k]];
        for i in 0..n {
            let factor = a[[i, k]];
            let mut row = a.slice_mut(nd::s![i, k..]);
            if i == k { row.assign(&pivot) } else { row -= &(&pivot * factor) }
        }
    }
    a.column(n).to_owned()
}

fn eliminate(system: &Array<f64>) -> Array<f64> {
    let (mut a, n) = (system.clone(), system.nrows());
    for k in 0..n {
        let best = (k..n).max_by(|&i, &j| a[[i, k]].abs().total_cmp(&a[[j, k]].abs())).unwrap();
        (0..=n).for_each(|j| a.swap([k, j], [best, j]));
        let pivot = &a.slice(s![k, k..]) / a[[k, k]];
        for i in 0..n {
            let factor = a[[i, k]];
            let mut row = a.slice_mut(s![i, k..]);
            if i == k { row.assign(&pivot) } else { row -= &pivot * factor }
        }
    }
    a.column(n).to_owned()
}

/// Modified Gram-Schmidt.
fn orthonormalise_nd(vectors: &nd::Array2<f64>) -> nd::Array2<f64> {
    let mut q = vectors.clone();
    for j in 0..q.ncols() {
        let (done, mut rest) = q.view_mut().split_at(nd::Axis(1), j);
        let mut v = rest.column_mut(0);
        for u in done.columns() {
            let along = u.dot(&v);
            v.scaled_add(-along, &u);
        }
        v /= v.dot(&v).sqrt();
    }
    q
}

fn orthonormalise(vectors: &Array<f64>) -> Array<f64> {
    let mut q = vectors.clone();
    for j in 0..q.ncols() {
        let (done, mut rest) = q.view_mut().split_at(1, j);
        let mut v = rest.column_mut(0);
        for u in done.columns() {
            let along = u.dot(&v);
            blas::axpy(-along, &u, &mut v);
        }
        v /= v.dot(&v).sqrt();
    }
    q
}

pub fn run(score: &mut Score) {
    let (ap, an) = both(48, 49, 21);
    score.count(case("gauss-jordan 48, by rows", 1e-8, || eliminate_nd(&ap), || eliminate(&an)));
    let (ap, an) = both(120, 24, 22);
    score.count(case(
        "gram-schmidt 120x24, by columns",
        1e-10,
        || orthonormalise_nd(&ap),
        || orthonormalise(&an),
    ));
}
