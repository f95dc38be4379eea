//! Element-wise work as a short straight-line program.

use std::cell::Cell;

use smallvec::SmallVec;

use crate::{DType, Error, Op, Result, Scalar};

/// The most arrays that a program reads. With [`MAX_STEPS`], it keeps a back end's tables on the
/// stack and a GPU kernel's arguments within their limit. Longer formulas are evaluated in parts.
pub const MAX_INPUTS: usize = 15;

/// The most steps in a program.
pub const MAX_STEPS: usize = 128;

/// One step of a [`Program`]. Its arguments are the numbers of earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An element of the input with this number.
    Input(u8),
    /// The scalar with this number. Its value is no part of the steps, which can thus key a cache.
    Scalar(u8),
    /// The argument, converted to this step's type.
    Cast(u8),
    /// An operation on one argument.
    Unary(Op, u8),
    /// An operation on two arguments.
    Binary(Op, [u8; 2]),
    /// An operation on three arguments.
    Ternary(Op, [u8; 3]),
    /// The second argument where the first is true, and the third elsewhere.
    Select([u8; 3]),
}

impl Step {
    /// The steps that this one reads.
    #[inline]
    pub fn arguments(&self) -> &[u8] {
        match self {
            Step::Input(_) | Step::Scalar(_) => &[],
            Step::Cast(argument) | Step::Unary(_, argument) => std::slice::from_ref(argument),
            Step::Binary(_, arguments) => arguments,
            Step::Ternary(_, arguments) | Step::Select(arguments) => arguments,
        }
    }

    /// The row of the op table that this step applies, if it is one.
    #[inline]
    pub fn op(self) -> Option<Op> {
        match self {
            Step::Unary(op, _) | Step::Binary(op, _) | Step::Ternary(op, _) => Some(op),
            _ => None,
        }
    }
}

/// The result of a step, while a program is being built.
///
/// A half-precision value may be held in an `f32` step, and is rounded only when it is stored or
/// cast. So no back end needs half-precision arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    step: u8,
    dtype: DType,
}

impl Value {
    /// The type that the value has for the user.
    #[inline]
    pub fn dtype(self) -> DType {
        self.dtype
    }

    /// The number of the step that holds it.
    #[inline]
    pub fn step(self) -> usize {
        self.step.into()
    }
}

/// A list of typed steps, run once per element. The last step is the result.
///
/// The building methods check types, and share a step that is already there. They panic beyond
/// [`MAX_STEPS`], so a builder of unbounded formulas must watch the length.
#[derive(Clone, Debug, Default)]
pub struct Program {
    steps: SmallVec<[(Step, DType); 12]>,
    scalars: SmallVec<[Scalar; 2]>,
    /// Tells, for each scalar, which call of [`Program::scalar`] it came from.
    origins: SmallVec<[u32; 2]>,
}

impl Program {
    /// Each step with the type of its result.
    #[inline]
    pub fn steps(&self) -> &[(Step, DType)] {
        &self.steps
    }

    /// The values that [`Step::Scalar`] refers to.
    #[inline]
    pub fn scalars(&self) -> &[Scalar] {
        &self.scalars
    }

    /// The type of the result.
    #[inline]
    pub fn result(&self) -> DType {
        self.steps.last().expect("a program has a step").1
    }

    /// Roughly the time per element, in additions.
    pub fn cost(&self) -> usize {
        let cost = |(step, _): &(Step, DType)| match step {
            Step::Input(_) | Step::Scalar(_) => 0,
            Step::Cast(_) | Step::Select(_) => 1,
            Step::Unary(op, _) | Step::Binary(op, _) | Step::Ternary(op, _) => op.cost(),
        };
        self.steps.iter().map(cost).sum::<usize>().max(1)
    }

    fn push(&mut self, step: Step, dtype: DType) -> u8 {
        let known = self.steps.iter().position(|known| *known == (step, dtype));
        known.unwrap_or_else(|| {
            assert!(self.steps.len() < MAX_STEPS, "a program has at most {MAX_STEPS} steps");
            self.steps.push((step, dtype));
            self.steps.len() - 1
        }) as u8
    }

    /// The step that holds `value` as a `dtype`.
    fn held_as(&mut self, value: Value, dtype: DType) -> u8 {
        let held = self.steps[usize::from(value.step)].1;
        if held == dtype {
            value.step
        } else if held != held.working() && dtype != DType::F32 {
            // Widening is exact, so half precision needs only the one conversion.
            let widened = self.push(Step::Cast(value.step), DType::F32);
            self.push(Step::Cast(widened), dtype)
        } else {
            self.push(Step::Cast(value.step), dtype)
        }
    }

    fn working(&mut self, value: Value) -> u8 {
        self.held_as(value, value.dtype.working())
    }

    /// Reads input number `index`.
    pub fn input(&mut self, index: usize, dtype: DType) -> Value {
        assert!(index < MAX_INPUTS, "a program has at most {MAX_INPUTS} inputs");
        Value { step: self.push(Step::Input(index as u8), dtype), dtype }
    }

    /// The same value for every element.
    ///
    /// Scalars that merely happen to be equal stay apart, so that the steps do not depend on values.
    pub fn scalar(&mut self, value: Scalar) -> Value {
        thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
        self.scalar_from(CALLS.replace(CALLS.get().wrapping_add(1)), value)
    }

    /// A scalar is shared when two copies of one formula are brought together.
    fn scalar_from(&mut self, origin: u32, value: Scalar) -> Value {
        let known = self.origins.iter().zip(&self.scalars).position(|known| known == (&origin, &value));
        let index = known.unwrap_or_else(|| {
            self.origins.push(origin);
            self.scalars.push(value);
            self.scalars.len() - 1
        });
        Value { step: self.push(Step::Scalar(index as u8), value.dtype()), dtype: value.dtype() }
    }

    /// Converts `value`, rounding it if `dtype` is half precision.
    pub fn cast(&mut self, value: Value, dtype: DType) -> Value {
        Value { step: self.held_as(value, dtype), dtype }
    }

    /// Applies an operation of one argument.
    pub fn unary(&mut self, op: Op, x: Value) -> Result<Value> {
        assert_eq!(op.arity(), 1);
        let dtype = op.result(x.dtype).ok_or_else(|| Error::unsupported_type(op.name(), x.dtype))?;
        let step = Step::Unary(op, self.working(x));
        Ok(Value { step: self.push(step, dtype.working()), dtype })
    }

    /// Applies an operation of two arguments of one type.
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Result<Value> {
        assert_eq!(op.arity(), 2);
        expect_type(op.name(), a.dtype, b)?;
        let dtype = op.result(a.dtype).ok_or_else(|| Error::unsupported_type(op.name(), a.dtype))?;
        let nudge = match (op, dtype) {
            (Op::NextAfter, DType::F16) => Some(Op::NudgeF16),
            (Op::NextAfter, DType::BF16) => Some(Op::NudgeBF16),
            _ => None,
        };
        if let Some(nudge) = nudge {
            // Neighbours are those in the narrow type, so the arguments and the result are rounded to it.
            let (a, b) = (self.cast(a, dtype), self.cast(b, dtype));
            let step = Step::Binary(nudge, [self.working(a), self.working(b)]);
            let nudged = Value { step: self.push(step, dtype.working()), dtype };
            return Ok(self.cast(nudged, dtype));
        }
        let step = Step::Binary(op, [self.working(a), self.working(b)]);
        Ok(Value { step: self.push(step, dtype.working()), dtype })
    }

    /// Applies an operation of three arguments of one type.
    pub fn ternary(&mut self, op: Op, arguments: [Value; 3]) -> Result<Value> {
        assert_eq!(op.arity(), 3);
        let given = arguments[0].dtype;
        arguments.iter().try_for_each(|&argument| expect_type(op.name(), given, argument))?;
        let dtype = op.result(given).ok_or_else(|| Error::unsupported_type(op.name(), given))?;
        let step = Step::Ternary(op, arguments.map(|argument| self.working(argument)));
        Ok(Value { step: self.push(step, dtype.working()), dtype })
    }

    /// `yes` where `condition` holds, and `no` elsewhere.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Result<Value> {
        expect_type("select", DType::Bool, condition)?;
        expect_type("select", yes.dtype, no)?;
        let step = Step::Select([condition.step, self.working(yes), self.working(no)]);
        Ok(Value { step: self.push(step, yes.dtype.working()), dtype: yes.dtype })
    }

    /// Adds the steps of `other`, whose input `i` is input `inputs[i]` here, and returns its `value`.
    pub fn append(&mut self, other: &Program, inputs: &[u8], value: Value) -> Value {
        let mut moved = [0; MAX_STEPS];
        for (i, &(step, dtype)) in other.steps.iter().enumerate() {
            let at = |step: u8| moved[usize::from(step)];
            moved[i] = match step {
                Step::Input(index) => self.input(inputs[usize::from(index)].into(), dtype).step,
                Step::Scalar(index) => {
                    self.scalar_from(other.origins[usize::from(index)], other.scalars[usize::from(index)])
                        .step
                }
                Step::Cast(x) => self.push(Step::Cast(at(x)), dtype),
                Step::Unary(op, x) => self.push(Step::Unary(op, at(x)), dtype),
                Step::Binary(op, arguments) => self.push(Step::Binary(op, arguments.map(at)), dtype),
                Step::Ternary(op, arguments) => self.push(Step::Ternary(op, arguments.map(at)), dtype),
                Step::Select(arguments) => self.push(Step::Select(arguments.map(at)), dtype),
            };
        }
        Value { step: moved[usize::from(value.step)], ..value }
    }

    /// Ends the program with `value`, converted to `dtype`.
    pub fn finish(&mut self, value: Value, dtype: DType) {
        let last = self.held_as(value, dtype);
        self.steps.truncate(usize::from(last) + 1);
    }
}

fn expect_type(op: &'static str, expected: DType, value: Value) -> Result<()> {
    if value.dtype == expected { Ok(()) } else { Err(Error::wrong_type(op, expected, value.dtype)) }
}
