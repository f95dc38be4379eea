//! The n-body problem, with a 3-vector for each body.

use nalgebra as na;
use ndarray as nd;
use ndium::{Array, Keep, NewAxis, blas, s};
use ndium_programs::{both, case};

use crate::Scores;

fn nbody_static(start: &[f64], steps: usize) -> Vec<f64> {
    let mut x: Vec<_> = start.chunks(3).map(na::Vector3::from_column_slice).collect();
    let mut v = vec![na::Vector3::zeros(); x.len()];
    for _ in 0..steps {
        for i in 0..x.len() {
            for j in 0..i {
                let d = x[j] - x[i];
                let r2 = d.dot(&d) + 0.01;
                let f = d * (1e-3 / (r2 * r2.sqrt()));
                v[i] += f;
                v[j] -= f;
            }
        }
        x.iter_mut().zip(&v).for_each(|(x, v)| *x += v * 1e-3);
    }
    x.iter().flat_map(|x| [x.x, x.y, x.z]).collect()
}

fn nbody_nd(start: &nd::Array2<f64>, steps: usize) -> nd::Array2<f64> {
    let (mut x, mut v) = (start.clone(), nd::Array2::<f64>::zeros(start.dim()));
    for _ in 0..steps {
        for i in 0..x.nrows() {
            for j in 0..i {
                let d = &x.row(j) - &x.row(i);
                let r2 = d.dot(&d) + 0.01;
                let f = 1e-3 / (r2 * r2.sqrt());
                v.row_mut(i).scaled_add(f, &d);
                v.row_mut(j).scaled_add(-f, &d);
            }
        }
        x.scaled_add(1e-3, &v);
    }
    x
}

fn nbody_rows(start: &Array<f64>, steps: usize) -> Array<f64> {
    let (mut x, mut v) = (start.clone(), Array::zeros_like(start));
    for _ in 0..steps {
        for i in 0..x.len_of(0) {
            for j in 0..i {
                let d = x.slice(s![j]) - x.slice(s![i]);
                let r2 = blas::dot(&d, &d) + 0.01;
                let f = 1e-3 / (r2 * r2.sqrt());
                blas::axpy(f, &d, v.slice_mut(s![i]));
                blas::axpy(-f, &d, v.slice_mut(s![j]));
            }
        }
        blas::axpy(1e-3, &v, &mut x);
    }
    x
}

fn nbody_ported(start: &Array<f64>, steps: usize) -> Array<f64> {
    let (mut x, mut v) = (start.clone(), Array::zeros_like(start));
    for _ in 0..steps {
        for i in 0..x.nrows() {
            for j in 0..i {
                let d = &x.row(j) - &x.row(i);
                let r2 = d.dot(&d) + 0.01;
                let f = 1e-3 / (r2 * r2.sqrt());
                blas::axpy(f, &d, v.row_mut(i));
                blas::axpy(-f, &d, v.row_mut(j));
            }
        }
        blas::axpy(1e-3, &v, &mut x);
    }
    x
}

fn nbody_whole(start: &Array<f64>, steps: usize) -> Array<f64> {
    let (mut x, mut v) = (start.clone(), Array::zeros_like(start));
    for _ in 0..steps {
        let d = x.slice(s![NewAxis]) - x.slice(s![.., NewAxis]);
        let r2 = d.lazy().square().sum_axis(Keep(-1)) + 0.01;
        let f = (1e-3 / (r2.lazy() * r2.lazy().sqrt())).eval();
        v += (d.lazy() * &f).sum_axis(1);
        x += 1e-3 * v.lazy();
    }
    x
}

pub fn run(scores: &mut Scores) {
    let (xp, xn) = both(100, 3, 3);
    let start = xn.to_vec();
    let (peer, fixed, ours) = (|| nbody_nd(&xp, 5), || nbody_static(&start, 5), || nbody_rows(&xn, 5));
    scores.plain.count(case("nbody 100, per pair (ndarray rows)", 1e-10, peer, ours));
    scores.ported.count(case("nbody 100, ported (ndarray rows)", 1e-10, peer, || nbody_ported(&xn, 5)));
    case("nbody 100, per pair (nalgebra Vector3)", 1e-10, fixed, ours);
    case("nbody 100, tuned: broadcast (nalgebra Vector3)", 1e-10, fixed, || nbody_whole(&xn, 5));
}
