//! Dropout.

use ndium_core::{Error, Op, Result, Scalar};

use crate::random::Generator;
use crate::statistics::floating;
use crate::{DynArray, DynRef, Formula, expect};

/// `x` with each element zeroed with probability `rate`, and the rest scaled so that the mean is kept.
///
/// It takes one uniform `f32` from the generator for each element, in C order.
pub fn dropout(x: &DynRef, rate: f64, generator: &mut Generator) -> Result<DynArray> {
    const OP: &str = "dropout";
    expect::float(OP, x.dtype())?;
    if !(0.0..=1.0).contains(&rate) {
        return Err(Error::argument(OP, format!("the rate must be from 0 to 1, not {rate}")));
    }
    let draws = generator.uniform(x.device(), x.shape(), Scalar::new(0f32), Scalar::new(1f32))?;
    let kept = floating(x)?.with_constant(Op::Multiply, 1.0 / (1.0 - rate))?.cast(x.dtype())?;
    Formula::from(draws).with_constant(Op::Less, rate)?.select(Scalar::zero(x.dtype()), kept)?.evaluate()
}
