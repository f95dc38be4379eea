//! A closure for each row, on all threads, and a table that grows by rows.

use ndarray as nd;
use ndium::{Array, Keep, Zip, s};
use ndium_programs::{both, case};
use rayon::prelude::*;

use crate::Scores;

fn slope<'a>(row: impl Iterator<Item = &'a f64>) -> f64 {
    row.enumerate().fold(0.0, |s, (i, y)| s + i as f64 * y)
}

pub fn run(scores: &mut Scores) {
    let (xp, xn) = both(100_000, 16, 12);
    let peer = || nd::Zip::from(xp.rows()).par_map_collect(|row| slope(row.iter()));
    let by_slices = || {
        Array::from(
            (0..xn.len_of(0)).into_par_iter().map(|i| slope(xn.slice(s![i]).iter())).collect::<Vec<_>>(),
        )
    };
    let ported = || Zip::from(xn.rows()).par_map_collect(|row| slope(row.iter()));
    scores.plain.count(case(
        "par rows 100000x16 -> value, par_iter + slice (ndarray par)",
        1e-12,
        peer,
        by_slices,
    ));
    scores.ported.count(case("par rows 100000x16 -> value, ported (ndarray par)", 1e-12, peer, ported));

    let peer = || {
        let mut x = xp.clone();
        x.axis_iter_mut(nd::Axis(0)).into_par_iter().for_each(|mut row| {
            let total = row.sum();
            row /= total;
        });
        x
    };
    let ported = || {
        let mut x = xn.clone();
        x.axis_iter_mut(0).into_par_iter().for_each(|mut row| {
            let total = row.sum();
            row /= total;
        });
        x
    };
    scores.ported.count(case("par rows 100000x16 scaled, ported (ndarray par)", 1e-12, peer, ported));
    case("par rows 100000x16 scaled, tuned: x / sum_axis (ndarray par)", 1e-12, peer, || {
        &xn / xn.sum_axis(Keep(1))
    });

    let (xp, xn) = both(10_000, 16, 13);
    let peer = || {
        let mut table = nd::Array2::<f64>::zeros((0, 16));
        xp.rows().into_iter().for_each(|row| table.push_row(row).unwrap());
        table
    };
    let by_vector = || {
        let mut flat = Vec::<f64>::new();
        xn.axis_iter(0).for_each(|row| flat.extend_from_slice(row.as_slice().unwrap()));
        Array::from_vec(flat, [10_000, 16]).unwrap()
    };
    let ported = || {
        let mut table = Array::<f64>::zeros((0, 16));
        xn.rows().for_each(|row| table.push_row(row).unwrap());
        table
    };
    scores.plain.count(case("push 10000 rows of 16, through a Vec (ndarray push_row)", 0.0, peer, by_vector));
    scores.ported.count(case("push 10000 rows of 16, ported (ndarray push_row)", 0.0, peer, ported));
}
