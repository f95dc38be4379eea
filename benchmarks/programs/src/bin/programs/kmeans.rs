//! k-means, with a distance for each row and centre.

use ndarray as nd;
use ndium::distance::{Metric, cdist};
use ndium::{Array, ArrayRef, Zip, s};
use ndium_programs::{both, case};

use crate::Scores;

fn kmeans_nd(x: &nd::Array2<f64>, k: usize, turns: usize) -> nd::Array2<f64> {
    let mut centres = x.slice(nd::s![..k, ..]).to_owned();
    let mut labels = nd::Array1::<usize>::zeros(x.nrows());
    for _ in 0..turns {
        nd::Zip::from(&mut labels).and(x.rows()).for_each(|label, row| {
            let d = centres
                .rows()
                .into_iter()
                .map(|c| nd::Zip::from(&row).and(&c).fold(0.0, |s, a, b| s + (a - b) * (a - b)));
            *label = d.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
        });
        let (mut sums, mut counts) =
            (nd::Array2::<f64>::zeros(centres.dim()), nd::Array2::<f64>::zeros((k, 1)));
        for (row, &label) in x.rows().into_iter().zip(&labels) {
            let mut sum = sums.row_mut(label);
            sum += &row;
            counts[[label, 0]] += 1.0;
        }
        centres = sums / counts;
    }
    centres
}

fn kmeans_ported(x: &ArrayRef<f64>, k: usize, turns: usize) -> Array<f64> {
    let mut centres = x.slice(s![..k, ..]).to_owned();
    let mut labels = Array::<usize>::zeros(x.nrows());
    for _ in 0..turns {
        Zip::from(&mut labels).and(x.rows()).for_each(|label, row| {
            let d =
                centres.rows().map(|c| Zip::from(&row).and(&c).fold(0.0, |s, a, b| s + (a - b) * (a - b)));
            *label = d.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
        });
        let (mut sums, mut counts) = (Array::zeros_like(&centres), Array::<f64>::zeros((k, 1)));
        for (row, &label) in x.rows().zip(&labels) {
            let mut sum = sums.row_mut(label);
            sum += &row;
            counts[[label, 0]] += 1.0;
        }
        centres = sums / counts;
    }
    centres
}

fn kmeans_rows(
    x: &ArrayRef<f64>,
    k: usize,
    turns: usize,
    distance: impl Fn(&ArrayRef<f64>, &ArrayRef<f64>) -> f64,
) -> Array<f64> {
    let mut centres = x.slice(s![..k]).to_owned();
    let mut labels = vec![0usize; x.len_of(0)];
    for _ in 0..turns {
        for (label, row) in labels.iter_mut().zip(x.axis_iter(0)) {
            let d = centres.axis_iter(0).map(|c| distance(&row, &c));
            *label = d.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
        }
        let (mut sums, mut counts) = (Array::zeros_like(&centres), Array::<f64>::zeros([k, 1]));
        for (row, &label) in x.axis_iter(0).zip(&labels) {
            let mut sum = sums.slice_mut(s![label]);
            sum += &row;
            counts[[label, 0]] += 1.0;
        }
        centres = sums / counts;
    }
    centres
}

fn kmeans_whole(x: &ArrayRef<f64>, k: usize, turns: usize) -> Array<f64> {
    let mut centres = x.slice(s![..k]).to_owned();
    for _ in 0..turns {
        centres = x.segment_mean(&cdist(x, &centres, Metric::SquaredEuclidean).argmin_axis(1), k);
    }
    centres
}

pub fn run(scores: &mut Scores) {
    let (xp, xn) = both(5000, 8, 2);
    let peer = || kmeans_nd(&xp, 8, 3);
    let by_formula = || kmeans_rows(&xn, 8, 3, |a, b| (a.lazy() - b).square().sum());
    let by_iterators =
        || kmeans_rows(&xn, 8, 3, |a, b| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum());
    case("kmeans 5000x8, per row, lazy distance (ndarray Zip)", 1e-10, peer, by_formula);
    scores.plain.count(case(
        "kmeans 5000x8, per row, iterator distance (ndarray Zip)",
        1e-10,
        peer,
        by_iterators,
    ));
    scores
        .ported
        .count(case("kmeans 5000x8, ported (ndarray Zip)", 1e-10, peer, || kmeans_ported(&xn, 8, 3)));
    case("kmeans 5000x8, tuned: cdist + segment_mean (ndarray Zip)", 1e-10, peer, || kmeans_whole(&xn, 8, 3));
}
