//! Stacks of small matrices, with one matrix in each SIMD lane.
//!
//! These kernels handle only the ordinary case. A lane that meets anything else (a non-finite element, an
//! extreme or suspect pivot, growth, an overflow) is marked as doubtful, and its matrix goes through the
//! general routine. So both paths give the same errors. No lane's result depends on its neighbours.

mod cholesky;
mod eigh;
mod group;
mod lu;
mod number;

use std::ops::Range;

use ndium_blas::{MatMut, Stack, StackMut};
use ndium_host::multiversion;
use ndium_host::simd::Level;
use ndium_host::vector::{MOST_LANES, Registers, Simd, Vector};

use self::group::Group;
use crate::Triangle;
use crate::error::{Error, Outcome};
use crate::field::Field;
use crate::stacks::{self, Outputs};

pub const SOLVE_ONE: u8 = 0;
pub const SOLVE: u8 = 1;
pub const INVERSE: u8 = 2;
pub const DETERMINANT: u8 = 3;
pub const CHOLESKY: u8 = 4;
pub const EIGH: u8 = 5;

/// The most parts (real numbers) that a matrix may have here. Its registers take 32 KiB of stack at most.
const CAPACITY: usize = 512;

/// The largest order that any routine takes here.
const LARGEST_ORDER: usize = 22;

/// The arguments of a routine. Those that it lacks are `None`.
pub struct Job<'a, T: Field> {
    pub a: Stack<'a, T>,
    pub b: Option<Stack<'a, T>>,
    pub triangle: Triangle,
    /// The result (for `eigh`, the vectors), and the real result (eigenvalues, or a logarithm).
    pub outputs: (Option<StackMut<'a, T>>, Option<StackMut<'a, T::Real>>),
}

/// The general routine, for the matrix at an index.
pub type General<'a, T> =
    dyn Fn(usize, Option<MatMut<T>>, Option<MatMut<<T as ndium_blas::Scalar>::Real>>) -> Outcome + Sync + 'a;

/// A group that has doubtful lanes, and those lanes as bits.
type Doubts = Option<(Group, u32)>;

/// About the largest order at which lanes beat the general routine, from timing `f64` at each level on Zen 5.
fn limit<T: Field>(routine: u8) -> usize {
    let bytes = match Level::active() {
        Level::Avx512 => 64,
        Level::Avx2 => 32,
        Level::Baseline => 16,
    };
    match (routine, bytes / size_of::<T::Real>()) {
        (EIGH, 2) => 7,
        (EIGH, 4) => 12,
        (EIGH, _) => 16,
        (_, 2) => 16,
        _ => LARGEST_ORDER,
    }
}

/// Runs `ROUTINE` on every matrix, in lanes if that is faster.
pub fn run<T: Field, const ROUTINE: u8>(mut job: Job<T>, general: &General<T>) -> Result<(), Error> {
    let (count, n) = (job.a.count(), job.a.shape()[0]);
    let sides = job.b.map_or(0, |b| b.shape()[1]);
    let cost = if ROUTINE == EIGH { 16 * n } else { n + sides };
    if n == 0 || n > limit::<T>(ROUTINE) || n * n.max(sides) * T::PARTS > CAPACITY || (n > 4 && count < n) {
        return stacks::each(count, [cost, n], &mut job.outputs, |i, (result, real)| {
            general(i, result, real)
        });
    }
    // Unrolling the smallest orders keeps whole matrices in registers.
    let kernel = match n {
        2 => unrolled::<T, ROUTINE, 2>(),
        3 => unrolled::<T, ROUTINE, 3>(),
        4 => unrolled::<T, ROUTINE, 4>(),
        _ => groups_kernel::<T, ROUTINE, 0>(),
    };
    // About five microseconds.
    let grain = (100_000 / (cost * n * n + 32)).max(1).next_multiple_of(MOST_LANES);
    share(&job, kernel, grain, general)
}

type Kernel<T> = unsafe fn(&Job<T>, Range<usize>) -> Doubts;

/// Only the commonest cases are worth the time that unrolling takes to compile.
fn unrolled<T: Field, const ROUTINE: u8, const N: usize>() -> Kernel<T> {
    if const { T::COMPLEX || ROUTINE == SOLVE } {
        groups_kernel::<T, ROUTINE, 0>()
    } else {
        groups_kernel::<T, ROUTINE, N>()
    }
}

fn share<T: Field>(job: &Job<T>, kernel: Kernel<T>, grain: usize, general: &General<T>) -> Result<(), Error> {
    stacks::first_failure(job.a.count(), grain, &|mut range| {
        // SAFETY: the ranges are disjoint, the job owns its outputs, and `run` checked the sizes.
        while let Some((Group { first, len }, doubts)) = unsafe { kernel(job, range.clone()) } {
            for index in (first..first + len).filter(|index| doubts >> (index - first) & 1 == 1) {
                // SAFETY: the index is in this task's range.
                let (result, real) = unsafe { job.outputs.one(index) };
                general(index, result, real).map_err(|fault| Error { fault, index })?;
            }
            range.start = first + len;
        }
        Ok(())
    })
}

multiversion! {
    fn groups_kernel[T, ROUTINE, N][T: Field, const ROUTINE: u8, const N: usize]
        = groups(job: &Job<T>, range: Range<usize>) -> Doubts;
}

/// Works through `range` until a group has doubts. `N` is the order of
/// the matrices, from 2 to 4, or 0 if that is not fixed.
///
/// # Safety
/// The outputs of `range` must be this call's alone, with the routine's shapes, and no matrix may exceed
/// [`CAPACITY`].
#[inline(always)]
unsafe fn groups<I: Registers, T: Field, const ROUTINE: u8, const N: usize>(
    job: &Job<T>,
    range: Range<usize>,
) -> Doubts {
    let (lanes, n) = (Simd::<T::Real, I>::LANES, if N > 0 { N } else { job.a.shape()[0] });
    let mut first = range.start;
    while first < range.end {
        let group = Group { first, len: lanes.min(range.end - first) };
        // SAFETY: the conditions are the caller's.
        let doubts = unsafe {
            if const { ROUTINE == CHOLESKY } {
                cholesky::factor::<I, T>(job, group, n)
            } else if const { ROUTINE == EIGH } {
                eigh::decompose::<I, T>(job, group, n)
            } else {
                lu::eliminate::<I, T, ROUTINE, N>(job, group, n)
            }
        };
        first += group.len;
        if doubts != 0 {
            return Some((group, doubts));
        }
    }
    None
}
