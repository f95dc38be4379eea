//! Looking for NaN and infinity in what a call reads and writes.

use ndium_core::{DType, Op, Reduction, Result, Scalar};

use crate::DynRef;

/// What to stop at. By default, that is a call which makes NaN or infinity out of inputs that have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trap {
    kinds: Kinds,
    inherited: bool,
}

impl Default for Trap {
    fn default() -> Trap {
        Trap { kinds: Kinds { nan: true, infinity: true }, inherited: false }
    }
}

impl Trap {
    /// Whether to stop at NaN.
    #[must_use]
    pub fn nan(mut self, stop: bool) -> Trap {
        self.kinds.nan = stop;
        self
    }

    /// Whether to stop at infinity.
    #[must_use]
    pub fn infinity(mut self, stop: bool) -> Trap {
        self.kinds.infinity = stop;
        self
    }

    /// Whether to stop too at a call that only passes such a value on, as from a file or a mask of `-inf`.
    #[must_use]
    pub fn inherited(mut self, stop: bool) -> Trap {
        self.inherited = stop;
        self
    }

    pub(super) fn stops_at_nan(self) -> bool {
        self.kinds.nan
    }

    pub(super) fn stops_at_infinity(self) -> bool {
        self.kinds.infinity
    }

    /// The kinds that would be a call's own doing. A call in place overwrites its input, so this comes first.
    pub(super) fn wanted(self, inputs: &[&DynRef], scalars: &[Scalar]) -> Result<Kinds> {
        if self.inherited {
            return Ok(self.kinds);
        }
        let wanted = scalars.iter().fold(self.kinds, |wanted, &value| wanted.without(Kinds::of(value)));
        inputs.iter().try_fold(wanted, |wanted, input| Ok(wanted.without(wanted.among(input)?)))
    }
}

/// A set of the two kinds of value that are not finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Kinds {
    nan: bool,
    infinity: bool,
}

impl Kinds {
    fn of(value: Scalar) -> Kinds {
        let z = value.to_complex();
        Kinds { nan: z.is_nan(), infinity: z.re.is_infinite() || z.im.is_infinite() }
    }

    fn without(self, other: Kinds) -> Kinds {
        Kinds { nan: self.nan && !other.nan, infinity: self.infinity && !other.infinity }
    }

    /// Those of these kinds that `x` holds. The search runs on its device.
    fn among(self, x: &DynRef) -> Result<Kinds> {
        let test =
            |reduction, op| Ok(x.lazy().unary(op)?.reduce_whole("trap", reduction, DType::Bool)?.get());
        if self == Kinds::default()
            || !x.dtype().is_field()
            || x.layout().is_empty()
            || test(Reduction::Min, Op::IsFinite)?
        {
            return Ok(Kinds::default());
        }
        let nan = self.nan && test(Reduction::Max, Op::IsNan)?;
        Ok(Kinds { nan, infinity: self.infinity && test(Reduction::Max, Op::IsInfinite)? })
    }

    /// The name of the first of these kinds that is in a result, with that result's length and type.
    pub(super) fn first_in(
        self,
        outputs: &[&DynRef],
        value: Option<Scalar>,
    ) -> Result<Option<(&'static str, usize, DType)>> {
        let stored = outputs.iter().map(|x| Ok((self.among(x)?, x.layout().len(), x.dtype())));
        for result in value.map(|value| Ok((Kinds::of(value), 1, value.dtype()))).into_iter().chain(stored) {
            match result? {
                (Kinds { nan: true, .. }, len, dtype) if self.nan => return Ok(Some(("NaN", len, dtype))),
                (Kinds { infinity: true, .. }, len, dtype) if self.infinity => {
                    return Ok(Some(("infinity", len, dtype)));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}
