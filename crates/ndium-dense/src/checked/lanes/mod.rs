//! Stacks of small matrices, with one matrix in each SIMD lane.
//!
//! These kernels handle only the ordinary case. A lane that meets anything else (a non-finite element, an
//! extreme or suspect pivot, growth, an overflow) is marked as doubtful, and its matrix goes through the
//! general routine. So both paths give the same errors. No lane's result depends on its neighbours.

/// A `for` loop over a range within `0..6`, downwards if `reversed`. For a single lane of `$registers` it is written out,
/// since the compiler finds it too long to unroll, and would leave the matrix in memory.
macro_rules! unroll {
    ($registers:ty, for $i:ident in $range:expr, reversed => $body:block) => {
        unroll!($registers, $i, $range, $range.rev(), $body, 5 4 3 2 1 0)
    };
    ($registers:ty, for $i:ident in $range:expr => $body:block) => {
        unroll!($registers, $i, $range, $range, $body, 0 1 2 3 4 5)
    };
    ($registers:ty, $i:ident, $range:expr, $iterator:expr, $body:block, $($each:literal)+) => {
        if const { <$registers>::LANES == 1 } {
            $(if $range.contains(&$each) {
                let $i: usize = $each;
                $body
            })+
        } else {
            for $i in $iterator $body
        }
    };
}

mod cholesky;
mod eigh;
mod group;
mod lu;
mod number;
mod single;

use std::ops::Range;

use ndium_blas::{Mat, MatMut, Real, Scalar, Stack, StackMut};
use ndium_host::simd::Level;
use ndium_host::tuning::dense::{LANES_GRAIN, lanes_up_to};
use ndium_host::vector::{MOST_LANES, Registers, Simd, Vector};
use ndium_host::{multiversion, threads};

use self::group::Group;
use self::single::Single;
use crate::Triangle;
use crate::checked::Error;
use crate::checked::error::Checked;
use crate::checked::stacks::{self, Outputs, expect};
use crate::padded::order;
use crate::small::Out;

pub const SOLVE_ONE: u8 = 0;
pub const SOLVE: u8 = 1;
pub const INVERSE: u8 = 2;
pub const DETERMINANT: u8 = 3;
pub const CHOLESKY: u8 = 4;
pub const EIGH: u8 = 5;

/// The most parts (real numbers) that a matrix may have here. Its registers take 32 KiB of stack at most.
const CAPACITY: usize = 512;

/// The arguments of a routine. Those that it lacks are `None`.
pub struct Operands<'a, T: Scalar> {
    pub a: Stack<'a, T>,
    pub b: Option<Stack<'a, T>>,
    pub triangle: Triangle,
    /// The result (for `eigh`, the vectors), and the real result (eigenvalues, or a logarithm).
    pub outputs: (Option<StackMut<'a, T>>, Option<StackMut<'a, T::Real>>),
}

/// The general routine, for the matrix at an index.
pub type General<'a, T> =
    dyn Fn(usize, Option<MatMut<T>>, Option<MatMut<<T as Scalar>::Real>>) -> Checked + Sync + 'a;

/// A group that has doubtful lanes, and those lanes as bits.
type Doubts = Option<(Group, u32)>;

/// Runs `ROUTINE` on every matrix, in lanes if that is faster.
pub fn run<T: Scalar, const ROUTINE: u8>(operands: Operands<T>, general: &General<T>) -> Result<(), Error> {
    let (count, n) = (operands.a.count(), order(operands.a.shape()));
    let sides = operands.b.map_or(0, |b| b.shape()[1]);
    let [result, real] = shapes::<ROUTINE>(n, sides);
    operands.b.iter().for_each(|&b| expect("b", b, count, result));
    operands.outputs.0.iter().for_each(|x| expect("result", x.as_ref(), count, result));
    operands.outputs.1.iter().for_each(|x| expect("values", x.as_ref(), count, real));
    let cost = if ROUTINE == EIGH { 16 * n } else { n + sides };
    if n == 0
        || n > lanes_up_to(Level::active(), size_of::<T::Real>(), ROUTINE == EIGH)
        || n * n.max(sides) * T::PARTS > CAPACITY
        || (n > 4 && count < n)
    {
        return stacks::each(count, [cost, n], operands.outputs, |i, (result, real)| {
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
    let grain = (LANES_GRAIN / (cost * n * n + 32)).max(1).next_multiple_of(MOST_LANES);
    // SAFETY: the shapes and the sizes were checked above.
    unsafe { share(&operands, kernel, grain, general) }
}

/// The shapes of the result and of the real result.
#[inline(always)]
fn shapes<const ROUTINE: u8>(n: usize, sides: usize) -> [[usize; 2]; 2] {
    match ROUTINE {
        SOLVE_ONE => [[n, 1], [0; 2]],
        SOLVE => [[n, sides], [0; 2]],
        DETERMINANT => [[1; 2], [1; 2]],
        _ => [[n; 2], [n, 1]],
    }
}

/// Runs `ROUTINE` on one matrix of order 2 to 6, or to 4 for `EIGH`, and returns whether it is beyond doubt.
///
/// Only `EIGH` has `values`, and only it may have no `result`.
#[inline(always)]
pub fn alone<T: Real, const ROUTINE: u8>(
    a: &Mat<T>,
    b: Option<&Mat<T>>,
    triangle: Triangle,
    result: Out<T>,
    values: Out<T>,
) -> bool {
    let n = order(a.shape());
    let [[rows, cols], _] = shapes::<ROUTINE>(n, 1);
    assert!(b.map(Mat::shape) == (ROUTINE == SOLVE_ONE).then_some([n, 1]));
    assert!(result.len() == rows * cols || ROUTINE == EIGH && result.is_empty());
    assert!(ROUTINE != EIGH || values.len() == n);
    let kernel = match n {
        2 => alone_kernel::<T, ROUTINE, 2>(),
        3 => alone_kernel::<T, ROUTINE, 3>(),
        4 => alone_kernel::<T, ROUTINE, 4>(),
        5 if const { ROUTINE != EIGH } => alone_kernel::<T, ROUTINE, 5>(),
        6 if const { ROUTINE != EIGH } => alone_kernel::<T, ROUTINE, 6>(),
        _ => return false,
    };
    let result = if result.is_empty() { std::ptr::null_mut() } else { result.as_mut_ptr().cast() };
    // SAFETY: the shapes have just been checked.
    unsafe { kernel(a, b.unwrap_or(a), triangle, result, values.as_mut_ptr().cast()) }
}

/// # Safety
/// `a` is of order `N`, and the others are what the routine has for that. Eigenvectors that are not wanted are null.
#[inline(always)]
unsafe fn in_one_lane<I: Registers, T: Real, const ROUTINE: u8, const N: usize>(
    a: &Mat<T>,
    b: &Mat<T>,
    triangle: Triangle,
    result: *mut T,
    values: *mut T,
) -> bool {
    let [shape, real] = shapes::<ROUTINE>(N, 1);
    // SAFETY: the outputs are dense, and are the caller's.
    unsafe {
        let result = StackMut::from_raw(MatMut::from_raw(result, shape, [shape[1] as isize, 1]), 1, 0);
        let values = StackMut::from_raw(MatMut::from_raw(values, real, [1, 1]), 1, 0);
        let has_result = ROUTINE != EIGH || !result.as_ref().get(0).as_ptr().is_null();
        let operands = Operands {
            a: Stack::from_raw(*a, 1, 0),
            b: (ROUTINE == SOLVE_ONE).then_some(Stack::from_raw(*b, 1, 0)),
            triangle,
            outputs: (has_result.then_some(result), (ROUTINE == EIGH).then_some(values)),
        };
        groups::<Single<I>, T, ROUTINE, N>(&operands, 0..1).is_none()
    }
}

type Kernel<T> = unsafe fn(&Operands<T>, Range<usize>) -> Doubts;

/// Only the commonest cases are worth the time that unrolling takes to compile.
fn unrolled<T: Scalar, const ROUTINE: u8, const N: usize>() -> Kernel<T> {
    if const { T::COMPLEX || ROUTINE == SOLVE } {
        groups_kernel::<T, ROUTINE, 0>()
    } else {
        groups_kernel::<T, ROUTINE, N>()
    }
}

/// # Safety
/// The operands have the shapes that `kernel` takes, and fit its [`CAPACITY`].
unsafe fn share<T: Scalar>(
    operands: &Operands<T>,
    kernel: Kernel<T>,
    grain: usize,
    general: &General<T>,
) -> Result<(), Error> {
    threads::try_for_each_range(operands.a.count(), grain, &|mut range| {
        // SAFETY: the ranges are disjoint, the outputs are borrowed uniquely, and the caller checked the sizes.
        while let Some((Group { first, len }, doubts)) = unsafe { kernel(operands, range.clone()) } {
            for index in (first..first + len).filter(|index| doubts >> (index - first) & 1 == 1) {
                // SAFETY: the index is in this task's range.
                let (result, real) = unsafe { operands.outputs.one(index) };
                general(index, result, real).map_err(|fault| Error { fault, index })?;
            }
            range.start = first + len;
        }
        Ok(())
    })
}

multiversion! {
    fn groups_kernel[T, ROUTINE, N][T: Scalar, const ROUTINE: u8, const N: usize]
        = groups(operands: &Operands<T>, range: Range<usize>) -> Doubts;
    fn alone_kernel[T, ROUTINE, N][T: Real, const ROUTINE: u8, const N: usize]
        = in_one_lane(a: &Mat<T>, b: &Mat<T>, triangle: Triangle, result: *mut T, values: *mut T) -> bool;
}

/// Works through `range` until a group has doubts. `N` is the order of
/// the matrices, from 2 to 6, or 0 if that is not fixed.
///
/// # Safety
/// The outputs of `range` must be this call's alone, with the routine's shapes, and no matrix may exceed
/// [`CAPACITY`].
#[inline(always)]
unsafe fn groups<I: Registers, T: Scalar, const ROUTINE: u8, const N: usize>(
    operands: &Operands<T>,
    range: Range<usize>,
) -> Doubts {
    let (lanes, n) = (Simd::<T::Real, I>::LANES, if N > 0 { N } else { operands.a.shape()[0] });
    let mut first = range.start;
    while first < range.end {
        let group = Group { first, len: lanes.min(range.end - first) };
        // SAFETY: the caller has checked the level and the sizes, and owns the outputs of this group.
        let doubts = unsafe {
            if const { ROUTINE == CHOLESKY } {
                cholesky::factor::<I, T>(operands, group, n)
            } else if const { ROUTINE == EIGH } {
                eigh::decompose::<I, T>(operands, group, n)
            } else {
                lu::eliminate::<I, T, ROUTINE, N>(operands, group, n)
            }
        };
        first += group.len;
        if doubts != 0 {
            return Some((group, doubts));
        }
    }
    None
}
