//! Ten programs of other kinds than `programs` has, each written in the same way in ndium and in ndarray. An argument filters them by name.

mod algebra;
mod inference;
mod lattices;
mod learning;
mod series;

use std::process::ExitCode;

use ndium_programs::{Score, heading};

fn main() -> ExitCode {
    let mut score = Score::default();
    heading();
    [algebra::run, inference::run, lattices::run, learning::run, series::run]
        .iter()
        .for_each(|run| run(&mut score));
    score.verdict("programs", 1.2, 0.7)
}
