//! Quick attempts at the variances of small host arrays, which take less time than building a program does.
//!
//! The method is that of [`centred_squares`](crate::moments::centred_squares). Each gives `None` for other arrays, and for a result
//! so large or small that digits may have been lost on the way.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::Over;
use ndium_core::{Op, Reduction, Scalar, with_type};
use ndium_host::tuning::fused::SHORTEST_ROW;
use ndium_host::tuning::short::SCALAR_LOOP;
use ndium_runtime::short;
use ndium_runtime::small::watched;

use crate::fold::Statistic;
use crate::{Arg, DynArray, DynRef, elementwise};

/// A variance or a standard deviation.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    op: &'static str,
    correction: f64,
    is_root: bool,
}

/// The result in the type of `$squares` and `$drift`, which are the sums of `$count` squared deviations and of the deviations, if it is an ordinary `$T`.
macro_rules! finished {
    ($spread:ident, $T:ident, $squares:ident, $drift:ident, $count:expr, $divisor:expr) => {{
        let variance = ($squares - $drift / $count * $drift) / $divisor;
        ($T::MIN_POSITIVE / $T::EPSILON..=$T::MAX)
            .contains(&(variance as $T))
            .then(|| if $spread.is_root { variance.sqrt() } else { variance })
    }};
}

impl Spread {
    /// The statistic, if it is one of these.
    #[inline(always)]
    pub fn of(statistic: Statistic) -> Option<Spread> {
        let (Statistic::Var(correction) | Statistic::Std(correction)) = statistic else { return None };
        Some(Spread { op: statistic.name(), correction, is_root: matches!(statistic, Statistic::Std(_)) })
    }

    fn divisor(self, count: usize) -> Option<f64> {
        (0.0..count as f64).contains(&self.correction).then_some(count as f64 - self.correction)
    }

    /// That of a few consecutive real numbers, in double precision.
    pub fn of_all(self, x: &DynRef) -> Option<Scalar> {
        fn sums<T: Copy + Into<f64>>(values: &[T]) -> (f64, f64) {
            let (values, count) = (values.iter().map(|&value| value.into()), values.len() as f64);
            let mean = values.clone().sum::<f64>() / count;
            values
                .map(|value| value - mean)
                .fold((0.0, 0.0), |(squares, drift), d| (squares + d * d, drift + d))
        }
        let count = Some(x.layout().len()).filter(|&count| count <= SCALAR_LOOP)?;
        let divisor = self.divisor(count)?;
        watched(self.op, &[x], || {
            with_type!(real, x.dtype(), T => {
                let (squares, drift) = sums(x.as_slice::<T>()?);
                Scalar::new(finished!(self, T, squares, drift, count as f64, divisor)? as T)
            })
        })
    }

    /// That of each column or each short row of a matrix. Longer rows have a kernel of their own.
    pub fn of_lines(self, x: &DynRef, axes: AxisSet, keep: bool) -> Option<DynArray> {
        let (shape, strides) = x.layout().as_fixed::<2>()?;
        let axis = usize::from(axes.contains(1));
        let count = Some(shape[axis]).filter(|&count| count < SHORTEST_ROW || strides[axis] != 1)?;
        let divisor = self.divisor(count)?;
        watched(self.op, &[x], || {
            let sum = |terms: &DynRef| short::reduce_lines(Reduction::Sum, Over { axes, keep }, terms);
            let means = short::mean_lines(Over { axes, keep: true }, x)?;
            let deviations = elementwise::binary(Op::Subtract, x, &Arg::Array(&means), false).ok()?;
            let drifts = sum(&deviations)?;
            let mut results = sum(&*elementwise::unary_reusing(Op::Square, deviations).ok()?)?;
            with_type!(real, x.dtype(), T => {
                for (result, &drift) in results.as_slice_mut::<T>()?.iter_mut().zip(drifts.as_slice::<T>()?) {
                    let squares = *result;
                    *result = finished!(self, T, squares, drift, count as T, divisor as T)?;
                }
            })?;
            Some(results)
        })
    }
}
