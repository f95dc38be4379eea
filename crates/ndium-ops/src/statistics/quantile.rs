//! Medians and other quantiles.

use ndium_core::layout::{AxisSet, Index, PerAxis};
use ndium_core::primitive::Over;
use ndium_core::{DType, Error, Op, Order, Result, Scalar};
use ndium_runtime::devices::CPU;

use crate::reduce::total;
use crate::{DynArray, DynRef, Formula, create, expect, order, take_along_axis, transfer};

/// Where the quantile `q` lies among `n` sorted values, counting from 0. They are NumPy's methods.
///
/// Between two positions it is interpolated, and beyond the ends it is the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// At `q (n - 1)`.
    #[default]
    Linear,
    /// At that position rounded down.
    Lower,
    /// At that position rounded up.
    Higher,
    /// At that position rounded to the nearest, with ties to even.
    Nearest,
    /// Half way from `Lower` to `Higher`.
    Midpoint,
    /// At `q n - 1` rounded up.
    InvertedCdf,
    /// The same, but half a step on where nothing was rounded.
    AveragedInvertedCdf,
    /// One before `q n` rounded to the nearest.
    ClosestObservation,
    /// At `q n - 1`.
    InterpolatedInvertedCdf,
    /// At `q n - 1/2`.
    Hazen,
    /// At `q (n + 1) - 1`, as in ND4J.
    Weibull,
    /// At `q (n + 1/3) - 2/3`.
    MedianUnbiased,
    /// At `q (n + 1/4) - 5/8`.
    NormalUnbiased,
}

impl Interpolation {
    /// Whether it always gives one of the elements, and never a value between two.
    pub fn picks_element(self) -> bool {
        use Interpolation::*;
        matches!(self, Lower | Higher | Nearest | InvertedCdf | ClosestObservation)
    }

    fn position<'a>(self, q: Formula<'a>, n: Formula<'a>) -> Result<Formula<'a>> {
        use Interpolation::*;
        let (more, shift) = match self {
            Linear | Lower | Higher | Nearest | Midpoint => (-1.0, 0.0),
            InvertedCdf | AveragedInvertedCdf | InterpolatedInvertedCdf => (0.0, -1.0),
            ClosestObservation => (0.0, 0.0),
            Hazen => (0.0, -0.5),
            Weibull => (1.0, -1.0),
            MedianUnbiased => (1.0 / 3.0, -2.0 / 3.0),
            NormalUnbiased => (0.25, -0.625),
        };
        let exact =
            n.clone().with_constant(Op::Add, more)?.binary(Op::Multiply, q)?.with_constant(Op::Add, shift)?;
        let [down, up] = [exact.clone().unary(Op::Floor)?, exact.clone().unary(Op::Ceil)?];
        let position = match self {
            Lower => down,
            Higher | InvertedCdf => up,
            Nearest => exact.unary(Op::Round)?,
            Midpoint => down.binary(Op::Add, up)?.with_constant(Op::Multiply, 0.5)?,
            AveragedInvertedCdf => {
                down.with_constant(Op::Add, 1.0)?.binary(Op::Add, up)?.with_constant(Op::Multiply, 0.5)?
            }
            ClosestObservation => exact.unary(Op::Round)?.with_constant(Op::Subtract, 1.0)?,
            _ => exact,
        };
        position.binary(Op::Minimum, n.with_constant(Op::Subtract, 1.0)?)?.with_constant(Op::Maximum, 0.0)
    }
}

/// Quantiles to compute.
#[derive(Clone, Copy, Debug)]
pub struct Quantiles<'a> {
    /// The operation that the user called.
    pub op: &'static str,
    /// Fractions from 0 to 1.
    pub levels: &'a [f64],
    /// How they are found.
    pub method: Interpolation,
    /// Whether NaN is left out. Otherwise it makes the result NaN.
    pub skip_nan: bool,
}

impl Quantiles<'_> {
    /// The quantiles over `axes`, along a new first axis, in the type of a mean. Those of no elements are NaN.
    pub fn over(&self, x: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
        self.in_type(x.dtype().mean(), x, axes, keep)
    }

    /// [`Quantiles::over`] in the type of `x`, so that no integer is rounded. The method must pick an element.
    pub fn elements(&self, x: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
        if !self.method.picks_element() {
            let problem =
                format!("{:?} can fall between two elements; use a method such as Lower", self.method);
            return Err(Error::argument(self.op, problem));
        } else if axes.len_in(x.shape()) == 0 {
            return Err(Error::shape(self.op, "there are no elements to choose from", &[x.shape()]));
        }
        self.in_type(x.dtype(), x, axes, keep)
    }

    fn in_type(&self, dtype: DType, x: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
        let op = self.op;
        expect::real(op, dtype)?;
        if let Some(level) = self.levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
            return Err(Error::argument(op, format!("a quantile must be from 0 to 1, not {level}")));
        }
        let (reduced, others): (PerAxis<_>, PerAxis<_>) =
            (0..x.layout().rank()).partition(|&axis| axes.contains(axis));
        let mut shape = PerAxis::from_elem(self.levels.len(), 1);
        shape.extend_from_slice(&Over { axes, keep }.shape(x.shape()));
        if x.layout().is_empty() || self.levels.is_empty() {
            let nan = if self.levels.is_empty() {
                f64::NAN
            } else {
                crate::diagnostics::undefined(op, &x.lazy(), axes)?
            };
            return create::full(op, x.device(), &shape, Order::C, Scalar::from_f64(dtype, nan));
        }
        let (len, order) = (axes.len_in(x.shape()), others.iter().chain(&reduced).map(|&axis| axis as i128));
        let rows =
            x.view().permute(&order.collect::<PerAxis<_>>())?.reshape(&[x.layout().len() / len, len])?;
        let result = || self.of_rows(&rows, dtype)?.transposed().reshape(&shape);
        result().map_err(|error| error.during(op))
    }

    fn of_rows(&self, rows: &DynRef, dtype: DType) -> Result<DynArray> {
        let (device, len, may_be_nan) = (rows.device(), rows.shape()[1], rows.dtype().is_field());
        let levels = DynArray::from_vec(self.levels.to_vec(), &[1, self.levels.len()])?;
        let (mut ranks, mut only) = (Vec::new(), None);
        let positions = if self.skip_nan && may_be_nan {
            let present = rows.lazy().unary(Op::IsNan)?.unary(Op::Not)?;
            let counts = total(present, AxisSet::resolve(self.op, [1], rows.shape())?)?;
            let levels = transfer::into_device(levels, device)?;
            self.method.position(levels.into(), Formula::from(counts).cast(DType::F64)?)?.evaluate()?.into()
        } else {
            // The positions are the same in every row, and only they need to be sorted. A NaN would be in the last.
            let count = create::full(self.op, CPU, &[], Order::C, Scalar::new(len as f64))?;
            let positions = self.method.position(levels.into(), count.into())?.evaluate()?;
            let known = transfer::to_vec::<f64>(&positions)?;
            ranks.extend(
                known.iter().flat_map(|position| [position.floor() as usize, position.ceil() as usize]),
            );
            ranks.extend(may_be_nan.then_some(len - 1));
            ranks.sort_unstable();
            // A single position chooses a column, with no indices to send to the device and to check there.
            only = known.first().copied().filter(|_| known.len() == 1);
            match only {
                Some(position) => Formula::from(Scalar::new(position)),
                None => transfer::into_device(positions, device)?.into(),
            }
        };
        let sorted = order::along(self.op, rows, 1, false, false, &ranks)?;
        let column = |rank: usize| {
            sorted.view().slice_axis(self.op, 1, Index::between(rank, rank + 1)).map(Formula::from)
        };
        let at = |rounding| match only {
            Some(position) => {
                column(if rounding == Op::Floor { position.floor() } else { position.ceil() } as usize)
            }
            None => {
                let indices = positions.clone().unary(rounding)?.cast(DType::I64)?.evaluate()?;
                take_along_axis(&sorted, &indices, 1).map(Formula::from)
            }
        };
        if self.method.picks_element() && !may_be_nan {
            return at(Op::Floor)?.cast(dtype)?.evaluate();
        }
        let (low, high) = (at(Op::Floor)?.cast(DType::F64)?, at(Op::Ceil)?.cast(DType::F64)?);
        let values =
            between(low, high, positions.clone().binary(Op::Subtract, positions.unary(Op::Floor)?)?)?;
        if self.skip_nan || !may_be_nan {
            return values.cast(dtype)?.evaluate();
        }
        column(len - 1)?.unary(Op::IsNan)?.select(Scalar::new(f64::NAN), values)?.cast(dtype)?.evaluate()
    }
}

/// The point that is `share` of the way from `low` to `high`.
///
/// It is measured from the nearer end, which keeps it between them. Where the gap is not finite, the ends are weighed.
fn between<'a>(low: Formula<'a>, high: Formula<'a>, share: Formula<'a>) -> Result<Formula<'a>> {
    let (gap, rest) =
        (high.clone().binary(Op::Subtract, low.clone())?, share.clone().with_constant(Op::Subtract, 1.0)?);
    let from = |end: &Formula<'a>, way: &Formula<'a>| {
        gap.clone().binary(Op::Multiply, way.clone())?.binary(Op::Add, end.clone())
    };
    let near =
        share.clone().with_constant(Op::Less, 0.5)?.select(from(&low, &share)?, from(&high, &rest)?)?;
    let far = high
        .binary(Op::Multiply, share.clone())?
        .binary(Op::Subtract, low.clone().binary(Op::Multiply, rest)?)?;
    share.with_constant(Op::Equal, 0.0)?.select(low, gap.unary(Op::IsFinite)?.select(near, far)?)
}
