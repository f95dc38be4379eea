//! Element-wise formulas that are evaluated in one pass.

mod draft;
mod evaluation;
mod parts;

use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;

use ndium_core::layout::broadcast_shapes;
use ndium_core::{DType, Device, Error, MAX_INPUTS, MAX_STEPS, Op, Program, Result, Scalar, Value};
use smallvec::SmallVec;

pub use self::draft::Draft;
use self::parts::{Input, Node, Owner, Pooled};
use crate::{DynArray, DynRef, DynView, devices};

/// The most steps that one operation adds, with the casts around it and those that end a program.
const HEADROOM: usize = 8;

/// A program under construction, with the arrays that it reads.
///
/// It may read an array that is being updated in place, so it cannot be sent to another thread.
#[derive(Clone)]
pub struct Formula<'a>(Node, PhantomData<(&'a DynRef, *const ())>);

/// A formula that an operation has extended. Unlike a `Result<Formula>`, it is returned in registers.
type Extended = Result<Pooled, Box<Error>>;

impl UnwindSafe for Formula<'_> {}
impl RefUnwindSafe for Formula<'_> {}

impl<'a> From<&'a DynRef> for Formula<'a> {
    #[inline(always)]
    fn from(input: &'a DynRef) -> Self {
        Formula(Node::Array(Input { elements: NonNull::from(input), owner: None }), PhantomData)
    }
}

impl<'a> From<DynView<'a>> for Formula<'a> {
    fn from(input: DynView<'a>) -> Self {
        // SAFETY: only the lifetime changes, and the formula keeps it.
        let input = unsafe { std::mem::transmute::<DynView<'a>, DynView<'static>>(input) };
        Formula(Node::Array(Owner::View(input).into()), PhantomData)
    }
}

impl From<DynArray> for Formula<'_> {
    fn from(input: DynArray) -> Self {
        Formula(Node::Array(Owner::Array(input).into()), PhantomData)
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
            Node::Steps(parts) => parts.value.dtype(),
        }
    }

    /// The shape of the result.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        match &self.0 {
            Node::Array(input) => input.shape(),
            Node::Scalar(_) => &[],
            Node::Steps(parts) => &parts.shape,
        }
    }

    #[inline]
    fn inputs(&self) -> &[Input] {
        match &self.0 {
            Node::Array(input) => std::slice::from_ref(input),
            Node::Scalar(_) => &[],
            Node::Steps(parts) => &parts.inputs,
        }
    }

    #[inline]
    fn steps(&self) -> usize {
        if let Node::Steps(parts) = &self.0 { parts.program.steps().len() } else { 1 }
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
        self.inputs()
            .iter()
            .any(|input| matches!(input.owner.as_deref(), Some(Owner::View(view)) if view.is_exposed()))
    }

    /// `op(self)`.
    pub fn unary(mut self, op: Op) -> Result<Self> {
        Formula::of(self.extend_unary(op))
    }

    fn extend_unary(&mut self, op: Op) -> Extended {
        self.combine(op.name(), [], |program, x, []| program.apply(op, [x]))
    }

    /// `op(self, other)`.
    #[inline]
    pub fn binary(self, op: Op, other: impl Into<Self>) -> Result<Self> {
        self.with_formula(op, other.into())
    }

    fn with_formula(mut self, op: Op, mut other: Self) -> Result<Self> {
        Formula::of(self.extend_binary(op, &mut other))
    }

    #[inline(always)]
    fn extend_binary(&mut self, op: Op, other: &mut Self) -> Extended {
        self.combine(
            op.name(),
            [other],
            #[inline(always)]
            |program, a, [b]| program.apply(op, [a, b]),
        )
    }

    /// `op(self, second, third)`.
    pub fn ternary(mut self, op: Op, second: impl Into<Self>, third: impl Into<Self>) -> Result<Self> {
        Formula::of(self.with_two(Some(op), [&mut second.into(), &mut third.into()]))
    }

    /// `op(self, constant)`, with the constant in this formula's type.
    pub fn with_constant(self, op: Op, constant: f64) -> Result<Self> {
        let constant = Scalar::from_f64(self.dtype(), constant);
        self.binary(op, constant)
    }

    /// `yes` where this formula is true, and `no` elsewhere.
    #[inline]
    pub fn select(mut self, yes: impl Into<Self>, no: impl Into<Self>) -> Result<Self> {
        Formula::of(self.with_two(None, [&mut yes.into(), &mut no.into()]))
    }

    /// An operation of three arguments, or without one a selection.
    fn with_two(&mut self, op: Option<Op>, others: [&mut Self; 2]) -> Extended {
        self.combine(op.map_or("select", Op::name), others, |program, a, [b, c]| match op {
            Some(op) => program.apply(op, [a, b, c]),
            None => program.select([a, b, c]),
        })
    }

    /// The result converted to `dtype`.
    pub fn cast(mut self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() && !matches!(self.0, Node::Steps(..)) {
            return Ok(self);
        }
        Formula::of(self.combine("cast", [], |program, x, []| Ok(program.cast(x, dtype))))
    }

    #[inline(always)]
    fn of(extended: Extended) -> Result<Self> {
        extended.map(|parts| Formula(Node::Steps(parts), PhantomData)).map_err(|error| *error)
    }

    /// Lets `step` combine the values of this formula and `others`, in one program.
    #[inline(always)]
    fn combine<const N: usize>(
        &mut self,
        op: &'static str,
        others: [&mut Self; N],
        step: impl FnOnce(&mut Program, Value, [Value; N]) -> Result<Value>,
    ) -> Extended {
        let (mut pooled, values) = self.join(op, others)?;
        let parts = &mut *pooled;
        parts.value = step(&mut parts.program, parts.value, values)?;
        Ok(pooled)
    }

    /// This formula with `others` taken into its program, and their values there.
    #[inline(always)]
    fn join<const N: usize>(
        &mut self,
        op: &'static str,
        mut others: [&mut Self; N],
    ) -> Result<(Pooled, [Value; N])> {
        let (mut steps, mut inputs, mut widest) = (self.steps(), self.inputs().len(), self.shape());
        let mut are_alike = true;
        for other in &others {
            (steps, inputs) = (steps + other.steps(), inputs + other.inputs().len());
            match other.shape() {
                [] => {}
                shape if widest.is_empty() && !matches!(self.0, Node::Steps(_)) => widest = shape,
                shape => are_alike &= shape.iter().eq(widest),
            }
        }
        let mut parts = if are_alike && steps + HEADROOM <= MAX_STEPS && inputs <= MAX_INPUTS {
            match self.0 {
                Node::Steps(ref mut parts) => parts.take(),
                ref node => Pooled::of(op, node, widest)?,
            }
        } else {
            self.make_ready(op, &mut others)?
        };
        let mut values = [parts.value; N];
        for (value, other) in values.iter_mut().zip(&others) {
            *value = parts.absorb(op, &other.0)?;
        }
        Ok((parts, values))
    }

    /// This formula as a program, after which it may only be dropped. Moving it instead would take as long as a step.
    #[inline(always)]
    fn take_parts(&mut self, op: &'static str) -> Result<Pooled> {
        match self.0 {
            Node::Steps(ref mut parts) => Ok(parts.take()),
            ref node => Pooled::of(op, node, self.shape()),
        }
    }

    /// [`take_parts`](Self::take_parts), broadcast with `others` and with room for them.
    #[inline(never)]
    fn make_ready(&mut self, op: &'static str, others: &mut [&mut Self]) -> Result<Pooled> {
        let shapes = [self.shape()].into_iter().chain(others.iter().map(|other| other.shape()));
        let shape = broadcast_shapes(op, &shapes.collect::<SmallVec<[_; 3]>>())?;
        self.make_room(others)?;
        let mut parts = self.take_parts(op)?;
        parts.shape.clear();
        parts.shape.extend(shape);
        Ok(parts)
    }

    /// Evaluates the longest of the formulas early, until together they fit in one program.
    fn make_room(&mut self, others: &mut [&mut Self]) -> Result<()> {
        loop {
            let all = || [&*self].into_iter().chain(others.iter().map(|other| &**other));
            let inputs = || all().flat_map(Formula::inputs);
            let is_new = |&(i, input): &(usize, &Input)| !inputs().take(i).any(|earlier| earlier.is(input));
            if all().map(Formula::steps).sum::<usize>() + HEADROOM <= MAX_STEPS
                && (inputs().count() <= MAX_INPUTS
                    || inputs().enumerate().filter(is_new).count() <= MAX_INPUTS)
            {
                return Ok(());
            }
            let longest = [&mut *self]
                .into_iter()
                .chain(others.iter_mut().map(|other| &mut **other))
                .max_by_key(|formula| formula.steps());
            let longest = longest.expect("there is this formula");
            *longest = longest.clone().evaluate()?.into();
        }
    }
}
