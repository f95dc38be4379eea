//! The ways that an operation of two operands runs.
//!
//! What is inlined at each use only sorts the operands by their kinds, which are constants. It ends in one call of a function
//! that is compiled once for each element type and operation, which tries the [`short`] loops before it dispatches.

use ndium_core::Scalar;
use ndium_runtime::short::rows::Row;
use ndium_runtime::short::{self, Side};
use ndium_runtime::{Arg, Draft, DynRef, Target, elementwise};

use super::Operand;
use crate::{Array, Element, OrPanic};

#[inline(always)]
fn erased<T: Element>(side: Side<'_, T>) -> Arg<'_> {
    match side {
        Side::Array(elements) => Arg::Array(elements),
        Side::Value(value) => Arg::Scalar(Scalar::new(value)),
    }
}

/// `R` on two elements, or if `REVERSED` on them in the other order. It must take their type.
#[inline(always)]
fn row<T: Element, R: Row, const REVERSED: bool>(a: T, b: T) -> T {
    let result = if REVERSED { R::apply(b, a) } else { R::apply(a, b) };
    result.expect("the row takes the type")
}

/// Defines a function for an array as `$other`, and one for a value, so that neither tests which it has. `$name` calls the one
/// for the operand `O`.
macro_rules! for_each_side {
    ($(
        $(#[$doc:meta])+
        fn $name:ident<$($generic:ident $(: $bound:ident)?),*; $(const $constant:ident)?>($($argument:ident: $type:ty),+; $other:ident)
            $(-> $output:ty)? $body:block
    )+) => {$(
        $(#[$doc])+
        #[inline(always)]
        #[track_caller]
        fn $name<O: Operand<T>, $($generic $(: $bound)?,)* $(const $constant: bool)?>($($argument: $type),+, $other: Side<'_, T>) $(-> $output)? {
            #[inline(never)]
            #[track_caller]
            fn with_array<$($generic $(: $bound)?,)* $(const $constant: bool)?>($($argument: $type),+, $other: &DynRef) $(-> $output)? {
                let $other = Side::<T>::Array($other);
                $body
            }
            #[inline(never)]
            #[track_caller]
            fn with_value<$($generic $(: $bound)?,)* $(const $constant: bool)?>($($argument: $type),+, $other: T) $(-> $output)? {
                let $other = Side::Value($other);
                $body
            }
            match $other {
                Side::Array(other) if const { !O::IS_VALUE } => with_array::<$($generic,)* $($constant)?>($($argument),+, other),
                Side::Value(other) if O::IS_VALUE => with_value::<$($generic,)* $($constant)?>($($argument),+, other),
                _ => unreachable!("the side is an `O`'s"),
            }
        }
    )+};
}

for_each_side! {
    /// `R(x, other)` in a new array.
    fn fresh<T: Element, U: Element, R: Row; const REVERSED>(x: &DynRef; other) -> Array<U> {
        if R::takes::<T>() {
            if let Some(result) = short::map(x, other, row::<T, R, REVERSED>) {
                return Array::wrap(result);
            }
            if let Some(result) = short::map_strided(x, other, row::<T, R, REVERSED>) {
                return Array::wrap(result);
            }
        }
        Array::wrap(elementwise::binary_or_panic(R::OP, x, &erased(other), REVERSED))
    }

    /// `x = R(x, other)`, in the memory of `x` if that can hold the result.
    fn absorb<T: Element, R: Row; const REVERSED>(x: &mut Array<T>; other) {
        if !(R::takes::<T>() && short::update(x.raw.target(), other, row::<T, R, REVERSED>)) {
            elementwise::absorb(R::OP, &mut x.raw, &erased(other), REVERSED).or_panic()
        }
    }

    /// `target = R(target, other)`.
    fn in_place<T: Element, R: Row;>(target: Target<'_>; other) {
        let mut target = target;
        if !(R::takes::<T>() && short_update(target.reborrow(), other, row::<T, R, false>)) {
            elementwise::update(R::OP, target, &erased(other), false).or_panic()
        }
    }

    /// `target = other`.
    fn overwrite<T: Element;>(op: &'static str, target: Target<'_>; other) {
        let mut target = target;
        if !short_update(target.reborrow(), other, |_, new| new) {
            elementwise::assign(target, erased(other)).map_err(|error| error.during(op)).or_panic()
        }
    }
}

#[inline(always)]
fn short_update<T: Element>(
    mut target: Target<'_>,
    other: Side<'_, T>,
    function: impl Fn(T, T) -> T + Copy,
) -> bool {
    short::update(target.reborrow(), other, function) || short::update_strided(target, other, function)
}

/// `R(left, right)`, in the memory of an owned operand if that has the result's shape.
#[inline(always)]
#[track_caller]
pub(crate) fn apply<T: Element, U: Element, R: Row, A: Operand<T>, B: Operand<T>>(
    mut left: A,
    mut right: B,
) -> Array<U> {
    let (Some(_), Some(second)) = (left.computed(), right.computed()) else {
        return Array::wrap(left.into_draft().binary(R::OP, right.into_draft()).evaluate_or_panic());
    };
    // Of two owned operands, the left one is reused unless it is the smaller.
    let is_smaller = |x: &Array<T>| matches!(second, Side::Array(other) if x.len() < other.layout().len());
    if A::IS_OWNED
        && let Some(x) = left.owned().filter(|x| !is_smaller(x))
    {
        absorb::<B, T, R, false>(x, second);
        return Array::wrap(left.into_owned().raw);
    }
    let first = left.computed().expect("it was tested above");
    if B::IS_OWNED
        && let Some(x) = right.owned()
    {
        absorb::<A, T, R, true>(x, first);
        return Array::wrap(right.into_owned().raw);
    }
    match (first, right.computed().expect("it was tested above")) {
        (Side::Array(x), second) if const { !A::IS_VALUE } => fresh::<B, T, U, R, false>(x, second),
        (_, Side::Array(x)) if A::IS_VALUE => fresh::<A, T, U, R, true>(x, first),
        _ => unreachable!("one operand is an array"),
    }
}

/// `target = R(target, right)`.
#[inline(always)]
#[track_caller]
pub(crate) fn update<T: Element, R: Row, B: Operand<T>>(target: Target<'_>, right: B) {
    match right.computed() {
        Some(other) => in_place::<B, T, R>(target, other),
        None => right.into_draft().update(R::OP, target).or_panic(),
    }
}

/// `target = source`.
#[inline(always)]
#[track_caller]
pub(crate) fn assign<T: Element, B: Operand<T>>(op: &'static str, target: Target<'_>, source: B) {
    match source.computed() {
        Some(source) => overwrite::<B, T>(op, target, source),
        None => source.into_draft().store(op, target).or_panic(),
    }
}

/// `R(left, right)` as a step of a formula.
#[inline(always)]
pub(crate) fn combine<'a, T: Element, R: Row, A: Operand<T> + 'a, B: Operand<T> + 'a>(
    left: A,
    right: B,
) -> Draft<'a> {
    #[inline(never)]
    fn with_value<T: Element, R: Row, const REVERSED: bool>(x: Draft<'_>, value: T) -> Draft<'_> {
        let short =
            if R::takes::<T>() { x.short_step(Side::Value(value), row::<T, R, REVERSED>) } else { Err(x) };
        short.unwrap_or_else(|x| x.with_scalar(R::OP, &Scalar::new(value), REVERSED))
    }
    #[inline(never)]
    fn with_draft<'a, T: Element, R: Row>(left: Draft<'a>, right: Draft<'a>) -> Draft<'a> {
        let short = match right.elements().filter(|_| R::takes::<T>()) {
            Some(other) => left.short_step(Side::Array(other), row::<T, R, false>),
            None => Err(left),
        };
        match short {
            Ok(result) => {
                right.discard();
                result
            }
            Err(left) => left.binary(R::OP, right),
        }
    }
    match (left.computed(), right.computed()) {
        (_, Some(Side::Value(value))) if B::IS_VALUE => with_value::<T, R, false>(left.into_draft(), value),
        (Some(Side::Value(value)), _) if A::IS_VALUE => with_value::<T, R, true>(right.into_draft(), value),
        _ if const { !(A::IS_VALUE || B::IS_VALUE) } => {
            with_draft::<T, R>(left.into_draft(), right.into_draft())
        }
        _ => unreachable!("a value is computed"),
    }
}
