//! Loops over the user's closures that are compiled for wider vectors than the user's crate is.
//!
//! A build for x86-64 has vectors of 16 bytes unless it is told otherwise, and nearly every processor has 32. Rust never
//! contracts or reorders floating-point arithmetic, so the width changes no result.

use ndium_host::simd::Level;
use ndium_host::tuning::short::WIDE_LOOP;

/// Whether a row of `len` is to run in a function from [`define`], which the processor then can.
#[inline(always)]
pub(crate) fn suits(len: usize) -> bool {
    len >= WIDE_LOOP && (cfg!(not(target_arch = "x86_64")) || Level::active() >= Level::Avx2)
}

/// Defines a function that may be called only if [`suits`] has said so.
///
/// It is never inlined. So the slices among its arguments still tell the compiler that writing them changes nothing that
/// a closure has captured, which would otherwise be read again for each element.
macro_rules! define {
    ($(#[$attribute:meta])* unsafe fn $name:ident[$($generics:tt)*] $arguments:tt $body:block) => {
        $(#[$attribute])*
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
        #[inline(never)]
        unsafe fn $name<$($generics)*> $arguments $body
    };
}
pub(crate) use define;
