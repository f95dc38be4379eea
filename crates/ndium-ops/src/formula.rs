//! Element-wise formulas that are evaluated in one pass.

use std::marker::PhantomData;

use ndium_core::layout::{AxisSet, PerAxis, broadcast_shapes};
use ndium_core::{DType, Device, MAX_INPUTS, MAX_STEPS, Op, Program, Reduction, Result, Scalar, Step, Value};
use smallvec::SmallVec;

use crate::launch::{self, Work};
use crate::{DynArray, DynRef, DynView, Target, devices};

/// The most steps that one operation adds, with the casts around it and those that end a program.
const HEADROOM: usize = 8;

/// A program under construction, with the arrays that it reads.
///
/// It may read an array that is being updated in place, so it cannot be sent to another thread.
#[derive(Clone)]
pub struct Formula<'a>(Box<Parts<'a>>, PhantomData<*const ()>);

#[derive(Clone)]
struct Parts<'a> {
    program: Program,
    value: Value,
    inputs: Vec<DynView<'a>>,
    shape: PerAxis<usize>,
}

impl<'a> From<DynView<'a>> for Formula<'a> {
    fn from(input: DynView<'a>) -> Self {
        let mut program = Program::default();
        let (value, shape) = (program.input(0, input.dtype()), input.shape().into());
        let mut inputs = Vec::with_capacity(4);
        inputs.push(input);
        Formula(Box::new(Parts { program, value, inputs, shape }), PhantomData)
    }
}

impl DynRef {
    /// The elements as the start of a formula.
    pub fn lazy(&self) -> Formula<'_> {
        self.view().into()
    }
}

impl From<DynArray> for Formula<'_> {
    fn from(input: DynArray) -> Self {
        input.into_view().into()
    }
}

impl From<Scalar> for Formula<'_> {
    fn from(value: Scalar) -> Self {
        let mut program = Program::default();
        let value = program.scalar(value);
        Formula(Box::new(Parts { program, value, inputs: Vec::new(), shape: PerAxis::new() }), PhantomData)
    }
}

impl<'a> Formula<'a> {
    /// The type of the result.
    pub fn dtype(&self) -> DType {
        self.0.value.dtype()
    }

    /// The shape of the result.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// The device of the result.
    pub fn device(&self) -> Device {
        self.0.inputs.first().map_or_else(devices::current, |input| input.device())
    }

    /// Whether writing to `x` could change the result.
    pub fn may_read(&self, x: &DynRef) -> bool {
        self.0.inputs.iter().any(|input| input.may_overlap(x))
    }

    /// Whether another library could change the result, by writing to an input.
    pub fn is_exposed(&self) -> bool {
        self.0.inputs.iter().any(DynView::is_exposed)
    }

    /// `op(self)`.
    pub fn unary(self, op: Op) -> Result<Self> {
        self.combine(op.name(), [], |program, x, []| program.unary(op, x))
    }

    /// `op(self, other)`.
    pub fn binary(self, op: Op, other: impl Into<Self>) -> Result<Self> {
        self.combine(op.name(), [other.into()], |program, a, [b]| program.binary(op, a, b))
    }

    /// `op(self, second, third)`.
    pub fn ternary(self, op: Op, second: impl Into<Self>, third: impl Into<Self>) -> Result<Self> {
        self.combine(op.name(), [second.into(), third.into()], |program, a, [b, c]| {
            program.ternary(op, [a, b, c])
        })
    }

    /// `op(self, constant)`, with the constant in this formula's type.
    pub fn with_constant(self, op: Op, constant: f64) -> Result<Self> {
        let constant = Scalar::from_f64(self.dtype(), constant);
        self.binary(op, constant)
    }

    /// `yes` where this formula is true, and `no` elsewhere.
    pub fn select(self, yes: impl Into<Self>, no: impl Into<Self>) -> Result<Self> {
        self.combine("select", [yes.into(), no.into()], |program, condition, [yes, no]| {
            program.select(condition, yes, no)
        })
    }

    /// The array that this is, or else the array and the single step that make it.
    pub(crate) fn as_one_step(&self) -> Option<(&DynRef, Option<Step>)> {
        let (x, step, dtype) = match (&self.0.inputs[..], self.0.program.steps()) {
            ([x], [_]) => (x, None, x.dtype()),
            ([x], &[(Step::Input(_), _), (step, dtype)]) if self.0.value.step() == 1 => {
                (x, Some(step), dtype)
            }
            _ => return None,
        };
        (dtype == self.dtype() && x.shape() == self.shape()).then_some((x, step))
    }

    /// The result converted to `dtype`.
    pub fn cast(self, dtype: DType) -> Result<Self> {
        self.combine("cast", [], |program, x, []| Ok(program.cast(x, dtype)))
    }

    /// Brings `others` into this program, and lets `step` combine all the values.
    fn combine<const N: usize>(
        mut self,
        op: &'static str,
        mut others: [Self; N],
        step: impl FnOnce(&mut Program, Value, [Value; N]) -> Result<Value>,
    ) -> Result<Self> {
        if others.iter().any(|other| !other.shape().is_empty() && other.shape() != self.shape()) {
            let shapes: SmallVec<[_; 3]> = [&self].into_iter().chain(&others).map(Formula::shape).collect();
            let shape = broadcast_shapes(op, &shapes)?;
            drop(shapes);
            self.make_room(&mut others)?;
            self.0.shape = shape;
        } else {
            self.make_room(&mut others)?;
        }
        let mut values = [self.0.value; N];
        for (value, other) in values.iter_mut().zip(others) {
            *value = self.0.absorb(op, *other.0)?;
        }
        let Parts { program, value, .. } = &mut *self.0;
        *value = step(program, *value, values)?;
        Ok(self)
    }

    /// Evaluates the longest of the formulas early, until together they fit in one program.
    fn make_room(&mut self, others: &mut [Self]) -> Result<()> {
        loop {
            let all = || [&*self].into_iter().chain(&*others);
            let steps = |formula: &Self| formula.0.program.steps().len();
            let inputs = || all().flat_map(|formula| &formula.0.inputs);
            let is_new =
                |&(i, input): &(usize, &DynView<'_>)| !inputs().take(i).any(|earlier| earlier.is(input));
            if all().map(steps).sum::<usize>() + HEADROOM <= MAX_STEPS
                && (inputs().count() <= MAX_INPUTS
                    || inputs().enumerate().filter(is_new).count() <= MAX_INPUTS)
            {
                return Ok(());
            }
            let longest = [&mut *self].into_iter().chain(&mut *others).max_by_key(|formula| steps(formula));
            let longest = longest.expect("there is this formula");
            *longest = longest.clone().evaluate()?.into();
        }
    }

    fn run<R>(mut self, op: &'static str, dtype: DType, run: impl FnOnce(Work<'_>, &[usize]) -> R) -> R {
        let Parts { program, value, inputs, shape } = &mut *self.0;
        program.finish(*value, dtype);
        let inputs: SmallVec<[&DynRef; MAX_INPUTS]> = inputs.iter().map(|input| &**input).collect();
        run(Work { op, program, inputs: &inputs }, shape)
    }

    /// The result, in a new array.
    pub fn evaluate(self) -> Result<DynArray> {
        let dtype = self.dtype();
        self.run("eval", dtype, |work, shape| work.evaluate(shape))
    }

    /// Writes the result into `target`, broadcasting it.
    pub fn store(self, op: &'static str, target: Target<'_>) -> Result<()> {
        launch::expect_broadcast(op, self.shape(), target.shape())?;
        let dtype = self.dtype();
        self.run(op, dtype, |work, _| work.store(target))
    }

    /// Replaces `target` with `op(target, self)`.
    pub fn update(self, op: Op, target: Target<'a>) -> Result<()> {
        launch::expect_broadcast(op.name(), self.shape(), target.shape())?;
        target.formula().binary(op, self)?.store(op.name(), target)
    }

    /// Reduces the non-empty result, converted to `dtype`. The `axes` are left with extent 1.
    pub(crate) fn reduce(
        self,
        op: &'static str,
        reduction: Reduction,
        dtype: DType,
        axes: AxisSet,
    ) -> Result<DynArray> {
        self.run(op, dtype, |work, shape| work.reduce(reduction, shape, axes))
    }
}

impl<'a> Parts<'a> {
    /// Takes over the steps and inputs of `other`, and returns its value.
    fn absorb(&mut self, op: &'static str, other: Parts<'a>) -> Result<Value> {
        let mut places = [0; MAX_INPUTS];
        for (place, input) in places.iter_mut().zip(other.inputs) {
            if let Some(first) = self.inputs.first() {
                devices::expect_same(op, first.device(), input.device())?;
            }
            *place = self.inputs.iter().position(|known| known.is(&input)).unwrap_or_else(|| {
                self.inputs.push(input);
                self.inputs.len() - 1
            }) as u8;
        }
        Ok(self.program.append(&other.program, &places, other.value))
    }
}
