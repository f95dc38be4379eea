//! Loops that do several steps of a program at once, and give the same bits as those steps.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use ndium_core::{DType, Op, with_type};
use ndium_host::simd::Isa;

use super::apply::{Function, Kernel, Lane, kernel};
use super::by_rows::{ByRows, table_kernel};
use crate::math::Real;

const ADD: u8 = 0;
const SUBTRACT: u8 = 1;
const SUBTRACT_FROM: u8 = 2;
const MULTIPLY: u8 = 3;

/// `(a FIRST b) SECOND c`, rounded twice as two separate steps would be.
struct Pair<T, const FIRST: u8, const SECOND: u8>(PhantomData<T>);

#[inline(always)]
fn arithmetic<T: Real, const OP: u8>(a: T, b: T) -> T {
    match OP {
        ADD => a + b,
        SUBTRACT => a - b,
        SUBTRACT_FROM => b - a,
        _ => a * b,
    }
}

impl<T: Real + Lane, const FIRST: u8, const SECOND: u8> Function for Pair<T, FIRST, SECOND> {
    type A = T;
    type B = T;
    type C = T;
    type Out = T;

    #[inline(always)]
    fn apply<I: Isa>(a: T, b: T, c: T) -> T {
        arithmetic::<T, SECOND>(arithmetic::<T, FIRST>(a, b), c)
    }
}

fn both<F: Function>() -> (Kernel, ByRows) {
    (kernel::<F>(), table_kernel::<F>())
}

/// One loop for `(a first b) second c`, or if `swapped` for `c second (a first b)`, where there is one, and the same by rows.
///
/// Cheap steps are bound by their loads and stores, and joining two halves those.
pub fn pair(first: Op, second: Op, swapped: bool, dtype: DType) -> Option<(Kernel, ByRows)> {
    fn then<T: Real + Lane, const FIRST: u8>(second: Op, swapped: bool) -> Option<(Kernel, ByRows)> {
        match second {
            Op::Add => Some(both::<Pair<T, FIRST, ADD>>()),
            Op::Subtract if swapped => Some(both::<Pair<T, FIRST, SUBTRACT_FROM>>()),
            Op::Subtract => Some(both::<Pair<T, FIRST, SUBTRACT>>()),
            Op::Multiply => Some(both::<Pair<T, FIRST, MULTIPLY>>()),
            _ => None,
        }
    }
    with_type!(real, dtype, T => match first {
        Op::Add => then::<T, ADD>(second, swapped),
        Op::Subtract => then::<T, SUBTRACT>(second, swapped),
        Op::Multiply => then::<T, MULTIPLY>(second, swapped),
        _ => None,
    })?
}

/// `a` where `a > b` (or with `LESS`, `a < b`) is `WHEN`, and elsewhere `c`.
struct Keep<T, const LESS: bool, const OR_EQUAL: bool, const WHEN: bool>(PhantomData<T>);

impl<T: Real + Lane, const LESS: bool, const OR_EQUAL: bool, const WHEN: bool> Function
    for Keep<T, LESS, OR_EQUAL, WHEN>
{
    type A = T;
    type B = T;
    type C = T;
    type Out = T;

    #[inline(always)]
    fn apply<I: Isa>(a: T, b: T, c: T) -> T {
        let (low, high) = if LESS { (a, b) } else { (b, a) };
        let holds = if OR_EQUAL { low <= high } else { low < high };
        select_unpredictable(holds == WHEN, a, c)
    }
}

/// One loop that gives `a` where `a comparison b`, or if `swapped` `b comparison a`, is `when`, and elsewhere `c`.
///
/// Thresholds, clamps and rectifiers are all of this form.
pub fn keep(comparison: Op, swapped: bool, when: bool, dtype: DType) -> Option<Kernel> {
    fn of<T: Real + Lane, const WHEN: bool>(comparison: Op, swapped: bool) -> Option<Kernel> {
        Some(match (comparison, swapped) {
            (Op::Less, false) | (Op::Greater, true) => kernel::<Keep<T, true, false, WHEN>>(),
            (Op::LessEqual, false) | (Op::GreaterEqual, true) => kernel::<Keep<T, true, true, WHEN>>(),
            (Op::Greater, false) | (Op::Less, true) => kernel::<Keep<T, false, false, WHEN>>(),
            (Op::GreaterEqual, false) | (Op::LessEqual, true) => kernel::<Keep<T, false, true, WHEN>>(),
            _ => return None,
        })
    }
    with_type!(real, dtype, T => if when { of::<T, true>(comparison, swapped) } else { of::<T, false>(comparison, swapped) })?
}
