//! The checks, by topic.

mod blas;
mod composed;
mod elementwise;
mod families;
mod fourier;
mod indexing;
mod order;
mod programs;
mod reductions;
mod runtime;
mod solvers;
mod sparse;
mod tiled;
mod training;
#[allow(unsafe_code)]
mod transfers;
#[allow(unsafe_code)]
mod wide;

use ndium_core::Result;

use crate::trial::Trial;

/// What a check needs, beyond a device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// A GPU to itself, since it changes settings or reads counters.
    Gpu,
}

#[derive(Clone, Copy)]
pub struct Check {
    pub name: &'static str,
    pub needs: Needs,
    /// It fails by an error or a panic.
    pub run: fn(&mut Trial) -> Result<()>,
}

/// Lists a module's checks as `CHECKS`.
macro_rules! checks {
    ($needs:ident: $($name:ident),+ $(,)?) => {
        pub const CHECKS: &[$crate::checks::Check] =
            &[$($crate::checks::Check { name: stringify!($name), needs: $crate::checks::Needs::$needs, run: $name }),+];
    };
}
use checks;

pub fn all() -> impl Iterator<Item = Check> {
    [
        &blas::checks()[..],
        composed::CHECKS,
        programs::CHECKS,
        elementwise::CHECKS,
        families::CHECKS,
        families::on_gpus::CHECKS,
        fourier::CHECKS,
        fourier::on_gpus::CHECKS,
        indexing::CHECKS,
        order::CHECKS,
        reductions::CHECKS,
        runtime::CHECKS,
        solvers::CHECKS,
        solvers::on_gpus::CHECKS,
        sparse::CHECKS,
        tiled::CHECKS,
        training::CHECKS,
        transfers::CHECKS,
        wide::CHECKS,
    ]
    .concat()
    .into_iter()
}
