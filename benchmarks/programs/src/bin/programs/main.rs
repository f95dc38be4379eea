//! Whole programs, each written in ndium and in a peer. An argument filters them by name.

// ndarray's `s!` takes ranges such as `1..-1`.
#![allow(clippy::reversed_empty_ranges)]

mod bodies;
mod grids;
mod kalman;
mod kmeans;
mod lasso;
mod lorenz;
mod network;
mod particles;
mod rows;
mod tables;

use std::process::ExitCode;

use ndium_programs::Score;

/// Some cases count towards neither: rewrites for speed, whose names say "tuned", peers whose sizes are fixed at compile time,
/// and a formula on 8 elements.
#[derive(Default)]
struct Scores {
    /// Programs that use slices, iterators and whole-array calls.
    plain: Score,
    /// Programs that follow ndarray's line by line, with `Zip`, `row` and their like. Their names say "ported".
    ported: Score,
}

fn main() -> ExitCode {
    let mut scores = Scores::default();
    ndium_programs::heading();
    let programs = [
        kalman::run,
        kmeans::run,
        bodies::run,
        grids::run,
        tables::run,
        particles::run,
        rows::run,
        lorenz::run,
        lasso::run,
        network::run,
    ];
    programs.iter().for_each(|run| run(&mut scores));
    scores.ported.report("ports");
    scores.plain.verdict("programs", 1.3, 0.8)
}
