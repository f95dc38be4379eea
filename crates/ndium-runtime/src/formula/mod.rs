//! Element-wise formulas that are evaluated in one pass.

mod evaluation;
mod parts;

use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;
use std::sync::Arc;

use ndium_core::layout::broadcast_shapes;
use ndium_core::{DType, Device, MAX_INPUTS, MAX_STEPS, Op, Program, Result, Scalar, Value};
use smallvec::SmallVec;

use self::parts::{Input, Node, Pooled};
use crate::{DynArray, DynRef, DynView, devices};

/// The most steps that one operation adds, with the casts around it and those that end a program.
const HEADROOM: usize = 8;

/// A program under construction, with the arrays that it reads.
///
/// It may read an array that is being updated in place, so it cannot be sent to another thread.
#[derive(Clone)]
pub struct Formula<'a>(Node, PhantomData<(&'a DynRef, *const ())>);

impl UnwindSafe for Formula<'_> {}
impl RefUnwindSafe for Formula<'_> {}

impl<'a> From<&'a DynRef> for Formula<'a> {
    #[inline(always)]
    fn from(input: &'a DynRef) -> Self {
        Formula(Node::Array(Input::Borrowed(NonNull::from(input))), PhantomData)
    }
}

impl<'a> From<DynView<'a>> for Formula<'a> {
    fn from(input: DynView<'a>) -> Self {
        // SAFETY: only the lifetime changes, and the formula keeps it.
        let input = unsafe { std::mem::transmute::<DynView<'a>, DynView<'static>>(input) };
        Formula(Node::Array(Input::View(Arc::new(input))), PhantomData)
    }
}

impl From<DynArray> for Formula<'_> {
    fn from(input: DynArray) -> Self {
        Formula(Node::Array(Input::Owned(Arc::new(input))), PhantomData)
    }
}

impl From<Scalar> for Formula<'_> {
    #[inline(always)]
    fn from(value: Scalar) -> Self {
        Formula(Node::Scalar(value), PhantomData)
    }
}

impl DynRef {
    /// The elements as the start of a formula.
    #[inline(always)]
    pub fn lazy(&self) -> Formula<'_> {
        self.into()
    }
}

impl<'a> Formula<'a> {
    /// The type of the result.
    #[inline]
    pub fn dtype(&self) -> DType {
        match &self.0 {
            Node::Array(input) => input.dtype(),
            Node::Scalar(value) => value.dtype(),
            Node::Steps(_, value) => value.dtype(),
        }
    }

    /// The shape of the result.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        match &self.0 {
            Node::Array(input) => input.shape(),
            Node::Scalar(_) => &[],
            Node::Steps(parts, _) => &parts.shape,
        }
    }

    #[inline]
    fn inputs(&self) -> &[Input] {
        match &self.0 {
            Node::Array(input) => std::slice::from_ref(input),
            Node::Scalar(_) => &[],
            Node::Steps(parts, _) => &parts.inputs,
        }
    }

    #[inline]
    fn steps(&self) -> usize {
        if let Node::Steps(parts, _) = &self.0 { parts.program.steps().len() } else { 1 }
    }

    /// The device of the result.
    pub fn device(&self) -> Device {
        self.inputs().first().map_or_else(devices::current, |input| input.device())
    }

    /// Whether writing to `x` could change the result.
    pub fn may_read(&self, x: &DynRef) -> bool {
        self.inputs().iter().any(|input| input.may_overlap(x))
    }

    /// Whether another library could change the result, by writing to an input.
    pub fn is_exposed(&self) -> bool {
        self.inputs().iter().any(|input| matches!(input, Input::View(view) if view.is_exposed()))
    }

    /// `op(self)`.
    pub fn unary(self, op: Op) -> Result<Self> {
        self.combine(op.name(), [], |program, x, []| program.apply(op, [x]))
    }

    /// `op(self, other)`.
    #[inline]
    pub fn binary(self, op: Op, other: impl Into<Self>) -> Result<Self> {
        self.with_formula(op, other.into())
    }

    fn with_formula(self, op: Op, other: Self) -> Result<Self> {
        self.combine(op.name(), [other], |program, a, [b]| program.apply(op, [a, b]))
    }

    /// `op(self, second, third)`.
    pub fn ternary(self, op: Op, second: impl Into<Self>, third: impl Into<Self>) -> Result<Self> {
        self.with_two(Some(op), [second.into(), third.into()])
    }

    /// `op(self, constant)`, with the constant in this formula's type.
    pub fn with_constant(self, op: Op, constant: f64) -> Result<Self> {
        let constant = Scalar::from_f64(self.dtype(), constant);
        self.binary(op, constant)
    }

    /// `yes` where this formula is true, and `no` elsewhere.
    #[inline]
    pub fn select(self, yes: impl Into<Self>, no: impl Into<Self>) -> Result<Self> {
        self.with_two(None, [yes.into(), no.into()])
    }

    /// An operation of three arguments, or without one a selection.
    fn with_two(self, op: Option<Op>, others: [Self; 2]) -> Result<Self> {
        self.combine(op.map_or("select", Op::name), others, |program, a, [b, c]| match op {
            Some(op) => program.apply(op, [a, b, c]),
            None => program.select([a, b, c]),
        })
    }

    /// The result converted to `dtype`.
    pub fn cast(self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() && !matches!(self.0, Node::Steps(..)) {
            return Ok(self);
        }
        self.combine("cast", [], |program, x, []| Ok(program.cast(x, dtype)))
    }

    /// Lets `step` combine the values of this formula and `others`, in one program.
    #[inline(always)]
    fn combine<const N: usize>(
        self,
        op: &'static str,
        others: [Self; N],
        step: impl FnOnce(&mut Program, Value, [Value; N]) -> Result<Value>,
    ) -> Result<Self> {
        let (mut parts, first, values) = self.join(op, others)?;
        let value = step(&mut parts.program, first, values)?;
        Ok(Formula(Node::Steps(parts, value), PhantomData))
    }

    /// This formula and `others` as one program, and the value of each.
    #[inline(always)]
    fn join<const N: usize>(
        mut self,
        op: &'static str,
        mut others: [Self; N],
    ) -> Result<(Pooled, Value, [Value; N])> {
        let widest = others
            .iter()
            .fold(self.shape(), |widest, other| if widest.is_empty() { other.shape() } else { widest });
        let are_alike =
            others.iter().all(|other| other.shape().is_empty() || other.shape().iter().eq(widest));
        let shape = if are_alike && (self.shape().len() == widest.len() || !matches!(self.0, Node::Steps(..)))
        {
            None
        } else {
            Some(broadcast_shapes(
                op,
                &[&self].into_iter().chain(&others).map(Formula::shape).collect::<SmallVec<[_; 4]>>(),
            )?)
        };
        let (steps, inputs) =
            others.iter().fold((self.steps(), self.inputs().len()), |(steps, inputs), other| {
                (steps + other.steps(), inputs + other.inputs().len())
            });
        let parts = (!matches!(self.0, Node::Steps(..))).then(|| Pooled::new(widest));
        if steps + HEADROOM > MAX_STEPS || inputs > MAX_INPUTS {
            self.make_room(&mut others)?;
        }
        let (mut parts, first) = self.into_parts(op, parts)?;
        if let Some(shape) = shape {
            parts.shape = shape;
        }
        let mut values = [first; N];
        for (value, other) in values.iter_mut().zip(others) {
            *value = parts.absorb(op, other.0)?;
        }
        Ok((parts, first, values))
    }

    /// This formula's own program if it has one, and otherwise `fresh` parts or new ones, with its value there.
    #[inline(always)]
    fn into_parts(self, op: &'static str, fresh: Option<Pooled>) -> Result<(Pooled, Value)> {
        if let Node::Steps(parts, value) = self.0 {
            return Ok((parts, value));
        }
        let mut parts = fresh.unwrap_or_else(|| Pooled::new(self.shape()));
        let value = parts.absorb(op, self.0)?;
        Ok((parts, value))
    }

    /// Evaluates the longest of the formulas early, until together they fit in one program.
    #[cold]
    fn make_room(&mut self, others: &mut [Self]) -> Result<()> {
        loop {
            let all = || [&*self].into_iter().chain(&*others);
            let inputs = || all().flat_map(Formula::inputs);
            let is_new = |&(i, input): &(usize, &Input)| !inputs().take(i).any(|earlier| earlier.is(input));
            if all().map(Formula::steps).sum::<usize>() + HEADROOM <= MAX_STEPS
                && inputs().enumerate().filter(is_new).count() <= MAX_INPUTS
            {
                return Ok(());
            }
            let longest = [&mut *self].into_iter().chain(&mut *others).max_by_key(|formula| formula.steps());
            let longest = longest.expect("there is this formula");
            *longest = longest.clone().evaluate()?.into();
        }
    }
}
