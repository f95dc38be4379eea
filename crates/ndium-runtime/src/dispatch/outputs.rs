//! The places that a primitive's results can go.

use ndium_core::{Operand, Report, Result, Scalar};

use super::{Outcome, Request, algebra, direct, general};
use crate::{DynArray, Target, transfer};

/// Where the results go: [`New`], [`Several`], some [`Target`]s, or a [`Value`].
///
/// It is a trait so that each use of `dispatch` returns just what it wants. Unpacking one type for them all would take
/// as long as a small `a + b`. Other crates cannot name it, and so cannot make up targets.
pub trait Outputs: Sized {
    /// What the call gives.
    type Made;

    const IS_VALUE: bool = false;

    #[inline(always)]
    fn targets(&self) -> &[&Operand] {
        &[]
    }

    /// The fast path of a map or a reduction, if it applies.
    #[inline(always)]
    fn direct(_: Request<'_>) -> Option<Self::Made> {
        None
    }

    /// What the call gives, out of what the fast path of the BLAS has made.
    fn of_blas(made: algebra::Made) -> Self::Made;

    fn general(request: &Request<'_>) -> Result<Self::Made>;
}

/// One new array, or `None` if a fused primitive is declined.
pub struct New;

impl Outputs for New {
    type Made = Option<DynArray>;

    #[inline(always)]
    fn direct(request: Request<'_>) -> Option<Self::Made> {
        direct::map(request).map(Some)
    }

    #[inline(always)]
    fn of_blas((array, _): algebra::Made) -> Self::Made {
        array
    }

    #[inline(always)]
    fn general(request: &Request<'_>) -> Result<Self::Made> {
        let mut slot = None;
        general(request, std::slice::from_mut(&mut slot), &mut Report::Done).map_err(|error| *error)?;
        Ok(slot)
    }
}

/// Up to `N` new arrays and then `None`, with the report. There are no arrays unless that is complete.
pub struct Several<const N: usize>;

impl<const N: usize> Outputs for Several<N> {
    type Made = ([Option<DynArray>; N], Report);

    #[inline(always)]
    fn of_blas((mut array, value): algebra::Made) -> Self::Made {
        (std::array::from_fn(|_| array.take()), value.map_or(Report::Done, Report::Value))
    }

    #[inline(always)]
    fn general(request: &Request<'_>) -> Result<Self::Made> {
        let mut made = ([const { None }; N], Report::Done);
        general(request, &mut made.0, &mut made.1).map_err(|error| *error)?;
        Ok(made)
    }
}

impl<const N: usize> Outputs for [Target<'_>; N] {
    type Made = Report;

    #[inline(always)]
    fn targets(&self) -> &[&Operand] {
        Target::operands(self)
    }

    #[inline(always)]
    fn direct(request: Request<'_>) -> Option<Report> {
        direct::map_into(request).map(|()| Report::Done)
    }

    #[inline(always)]
    fn of_blas(_: algebra::Made) -> Report {
        Report::Done
    }

    #[inline(always)]
    fn general(request: &Request<'_>) -> Result<Report> {
        let mut report = Report::Done;
        general(request, &mut [], &mut report).map_err(|error| *error)?;
        Ok(report)
    }
}

/// A value on the host. The primitive must give a single element.
pub struct Value;

impl Outputs for Value {
    type Made = Scalar;

    const IS_VALUE: bool = true;

    #[inline(always)]
    fn direct(request: Request<'_>) -> Option<Scalar> {
        direct::value(request)
    }

    #[inline(always)]
    fn of_blas((_, value): algebra::Made) -> Scalar {
        value.expect("the routine gives a value")
    }

    #[inline(always)]
    fn general(request: &Request<'_>) -> Result<Scalar> {
        // If this returned the value, the fast path's would go through the same memory, and not stay in a register.
        #[inline(never)]
        fn find(request: &Request<'_>, value: &mut Scalar) -> Outcome {
            let (mut arrays, mut report) = ([None], Report::Done);
            general(request, &mut arrays, &mut report)?;
            *value = match (&arrays, &report) {
                (_, Report::Value(value)) => *value,
                ([Some(array)], _) => transfer::item(array)?,
                _ => unreachable!("the primitive gives a value"),
            };
            Ok(())
        }
        let mut value = Scalar::new(false);
        find(request, &mut value).map(|()| value).map_err(|error| *error)
    }
}
