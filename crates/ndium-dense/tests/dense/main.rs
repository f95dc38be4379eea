//! Every decomposition, by residual and orthogonality.

mod cholesky;
mod eig;
mod eigh;
mod lu;
mod qr;
mod raw;
mod repeated;
mod solve;
mod support;
mod svd;

use std::env;
use std::process::Command;

use ndium_host::simd::Level;

/// The level and the threads are fixed when a process starts, so the other settings get their own.
#[test]
fn the_lower_simd_levels_pass_too() {
    if env::var_os("NDIUM_SIMD").is_some() {
        return;
    }
    for (level, threads) in Level::ALL.into_iter().filter(|&level| level < Level::detect()).zip(["1", "3"]) {
        let settings = [("NDIUM_SIMD", level.name()), ("NDIUM_NUM_THREADS", threads)];
        let run = Command::new(env::current_exe().unwrap()).envs(settings).output().unwrap();
        assert!(run.status.success(), "at {level}:\n{}", String::from_utf8_lossy(&run.stdout));
    }
}
