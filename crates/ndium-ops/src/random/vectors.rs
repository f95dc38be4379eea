//! Distributions of vectors. Each result has the request's shape, and then an axis for the vector.

use ndium_core::layout::{AxisSet, Index, PerAxis};
use ndium_core::primitive::Sampler;
use ndium_core::{DType, Error, Op, Result};

use super::parameter::{Domain, POPULATION, POSITIVE, Parameter, SIZE};
use super::{Generator, Request};
use crate::reduce::{self, Statistic};
use crate::term::Term;
use crate::{Arg, DynArray, DynRef, DynView, create, elementwise, expect, transfer};

/// The elements at one position of the last axis.
pub(super) fn column(x: DynView<'_>, position: usize) -> Result<DynView<'_>> {
    x.slice_axis("random", -1, Index::At(position as i128))
}

/// The vector called `name` as a parameter, and the shape of the result.
pub(super) fn vector(
    request: Request<'_>,
    (name, x): (&str, &DynRef),
    domain: Domain,
) -> Result<(Parameter, PerAxis<usize>)> {
    let &[len] = x.shape() else {
        return Err(Error::shape(request.op, format!("{name} must be a vector"), &[x.shape()]));
    };
    let checked = Parameter::new(Request { shape: &[len], ..request }, (name, Arg::Array(x)), domain)?;
    Ok((checked, request.shape.iter().copied().chain([len]).collect()))
}

impl Generator {
    /// Vectors that add up to 1: gamma values with the shapes `alpha`, over their sum.
    pub fn dirichlet(
        &mut self,
        request: Request<'_>,
        alpha: (&str, &DynRef),
        dtype: DType,
    ) -> Result<DynArray> {
        expect::float(request.op, dtype)?;
        let (shapes, shape) = vector(request, alpha, SIZE)?;
        if shape.contains(&0) {
            return create::zeros(request.op, request.device, &shape, dtype);
        }
        let greatest = reduce::whole_formula(Statistic::Max, shapes.formula(DType::F64)?)?.get();
        let domain = Domain(1e-300, POSITIVE.1, "above 0 (at least 1e-300)");
        Parameter::Same(greatest).expect(request.op, || format!("the greatest of {}", alpha.0), domain)?;
        let logarithms =
            self.draw_with(Request { shape: &shape, ..request }, Sampler::LogGamma, &[shapes.arg()])?;
        let last = AxisSet::resolve(request.op, [-1], &shape)?;
        let greatest = reduce::over(Statistic::Max, logarithms.lazy(), last, true)?;
        let weights = logarithms.lazy().binary(Op::Subtract, greatest)?.unary(Op::Exp)?.evaluate()?;
        weights.lazy().binary(Op::Divide, reduce::total(weights.lazy(), last)?)?.cast(dtype)?.evaluate()
    }

    /// How many of each kind are in a `sample` that is taken without replacement, where there are `counts` of each.
    ///
    /// Each kind in turn is a hypergeometric draw against those after it.
    pub fn multivariate_hypergeometric(
        &mut self,
        request: Request<'_>,
        counts: (&str, &DynRef),
        (name, sample): (&str, u64),
    ) -> Result<DynArray> {
        let (op, (each, shape)) = (request.op, vector(request, counts, POPULATION)?);
        each.expect_whole(op, counts.0)?;
        let each: Vec<f64> = transfer::to_vec(&*each.term().evaluate()?)?;
        let mut later = each.iter().sum();
        Parameter::Same(later).expect(op, || format!("the sum of {}", counts.0), POPULATION)?;
        Parameter::Same(later - sample as f64).expect(
            op,
            || format!("the sum of {} - {name}", counts.0),
            SIZE,
        )?;
        let mut drawn = create::zeros(op, request.device, &shape, DType::I64)?;
        let mut wanted = Parameter::Same(sample as f64);
        for (kind, &count) in each.iter().enumerate() {
            later -= count;
            let found =
                self.hypergeometric(request, [&Parameter::Same(count), &Parameter::Same(later), &wanted])?;
            let found = found.evaluate()?;
            let mut place = drawn.view_mut().slice_axis(op, -1, Index::At(kind as i128))?;
            elementwise::assign_cast(place.target(), Arg::Array(&found))?;
            wanted = Parameter::computed(request, wanted.term().with(Op::Subtract, Term::of(found)))?;
        }
        Ok(drawn)
    }
}
