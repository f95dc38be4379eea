//! Element-wise work as a short straight-line program.

use std::cell::Cell;

use crate::{DType, Error, Op, Operand, Reduction, Result, Scalar};

/// The most arrays that a program reads. With [`MAX_STEPS`], it keeps a back end's tables on the
/// stack and a GPU kernel's arguments within their limit. Longer formulas are evaluated in parts.
pub const MAX_INPUTS: usize = 15;

/// The most arrays that a program writes. A GPU keeps a partial result of each in shared memory.
pub const MAX_OUTPUTS: usize = 4;

/// The most steps in a program.
pub const MAX_STEPS: usize = 128;

/// What a [`Step`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Reads an element of the input with this number.
    Input(usize),
    /// Gives the scalar with this number. Its value is no part of the steps, which can thus key a cache.
    Scalar(usize),
    /// Converts its argument to the step's type.
    Cast,
    /// Applies a row of the op table.
    Apply(Op),
    /// Gives its second argument where the first is true, and the third elsewhere.
    Select,
}

/// One step of a [`Program`]. It is packed into a word, since every call compares and hashes steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step(u64);

impl Step {
    #[inline(always)]
    fn new(action: Action, [a, b, c]: [u8; 3], dtype: DType) -> Step {
        let [kind, detail] = match action {
            Action::Input(index) => [0, index as u8],
            Action::Scalar(index) => [1, index as u8],
            Action::Cast => [2, 0],
            Action::Apply(op) => [3, op as u8],
            Action::Select => [4, 0],
        };
        Step(u64::from_le_bytes([a, b, c, kind, detail, dtype as u8, 0, 0]))
    }

    /// The word that it is packed into.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0
    }

    /// What it does.
    #[inline(always)]
    pub fn action(self) -> Action {
        let [_, _, _, kind, detail, ..] = self.0.to_le_bytes();
        match kind {
            0 => Action::Input(detail.into()),
            1 => Action::Scalar(detail.into()),
            2 => Action::Cast,
            3 => Action::Apply(Op::ALL[usize::from(detail)]),
            _ => Action::Select,
        }
    }

    /// The type of its result.
    #[inline(always)]
    pub fn dtype(self) -> DType {
        DType::numbered(self.0.to_le_bytes()[5])
    }

    /// How many arguments it has.
    #[inline]
    pub fn arity(self) -> usize {
        match self.action() {
            Action::Input(_) | Action::Scalar(_) => 0,
            Action::Cast => 1,
            Action::Apply(op) => op.arity(),
            Action::Select => 3,
        }
    }

    /// The numbers of the earlier steps that are its arguments. If there are fewer than three, the last is repeated.
    #[inline(always)]
    pub fn arguments(self) -> [u8; 3] {
        let [a, b, c, ..] = self.0.to_le_bytes();
        [a, b, c]
    }

    #[inline(always)]
    fn renumbered(self, numbers: &[u8; MAX_STEPS]) -> Step {
        let argument = |shift: u32| u64::from(numbers[usize::from((self.0 >> shift) as u8)]) << shift;
        Step(self.0 & !0xff_ffff | argument(0) | argument(8) | argument(16))
    }
}

/// The result of a step, while a program is being built.
///
/// A half-precision value may be held in an `f32` step, and is rounded only when it is stored or
/// cast. So no back end needs half-precision arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value(u64);

impl Value {
    #[inline(always)]
    fn new(step: u8, dtype: DType, held: DType) -> Value {
        Value(u64::from_le_bytes([step, dtype as u8, held as u8, 0, 0, 0, 0, 0]))
    }

    #[inline(always)]
    fn step(self) -> u8 {
        self.0 as u8
    }

    /// The type that the value has for the user.
    #[inline(always)]
    pub fn dtype(self) -> DType {
        DType::numbered(self.0.to_le_bytes()[1])
    }

    /// The type of the step.
    #[inline(always)]
    fn held(self) -> DType {
        DType::numbered(self.0.to_le_bytes()[2])
    }
}

/// One of the arrays that a program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    /// The number of the step whose values it gets.
    pub step: u8,
    /// The type of those.
    pub dtype: DType,
    /// How they are combined, unless each is stored.
    pub reduction: Option<Reduction>,
}

impl Output {
    /// The type of the array's elements.
    #[inline]
    pub fn result(self) -> DType {
        self.reduction.map_or(self.dtype, |reduction| reduction.result(self.dtype))
    }
}

/// A list of typed steps that is run once per element, and the outputs that some of them go to.
///
/// The building methods check types, and share a step that is already there. They panic beyond
/// [`MAX_STEPS`], so a builder of unbounded formulas must watch the length. A value belongs to the program that made it.
#[derive(Clone, Debug, Default)]
pub struct Program {
    steps: Vec<Step>,
    outputs: Vec<Output>,
    scalars: Vec<Scalar>,
    /// Tells, for each scalar, which call of [`Program::scalar`] it came from.
    origins: Vec<u32>,
    /// The step that reads each input, if there is one. The other entries mean nothing.
    reads: [u8; MAX_INPUTS],
}

impl Program {
    /// The steps, in order.
    #[inline]
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// What is written.
    #[inline]
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The values that [`Action::Scalar`] refers to.
    #[inline]
    pub fn scalars(&self) -> &[Scalar] {
        &self.scalars
    }

    /// The inputs that it reads, each as its number and its type, in the order of their steps.
    pub fn inputs(&self) -> impl Iterator<Item = (usize, DType)> + Clone {
        self.steps.iter().filter_map(|step| match step.action() {
            Action::Input(input) => Some((input, step.dtype())),
            _ => None,
        })
    }

    /// Roughly the time per element, in additions.
    pub fn cost(&self) -> usize {
        let cost = |step: &Step| match step.action() {
            Action::Input(_) | Action::Scalar(_) => 0,
            Action::Cast | Action::Select => 1,
            Action::Apply(op) => op.cost(),
        };
        self.steps.iter().map(cost).sum::<usize>().max(1)
    }

    /// Whether it can run on `inputs`: it has an output, and each step has arguments of the types that it needs. The
    /// building methods see to the latter, unless they were given a value of another program.
    pub(crate) fn suits(&self, inputs: &[&Operand]) -> bool {
        let type_of =
            |step: u8, before: usize| self.steps[..before].get(usize::from(step)).map(|step| step.dtype());
        let is_sound = |(index, step): (usize, &Step)| {
            let ([a, b, c], own) = (step.arguments().map(|step| type_of(step, index)), Some(step.dtype()));
            match step.action() {
                Action::Input(input) => inputs.get(input).map(|x| x.dtype) == own,
                Action::Scalar(scalar) => self.scalars.get(scalar).map(|value| value.dtype()) == own,
                Action::Cast => a.is_some(),
                Action::Apply(op) => a == b && b == c && a.and_then(|dtype| op.result(dtype)) == own,
                Action::Select => [a, b, c] == [Some(DType::Bool), own, own],
            }
        };
        !self.outputs.is_empty()
            && inputs.len() <= MAX_INPUTS
            && self.steps.iter().enumerate().all(is_sound)
            && self.outputs.iter().all(|output| type_of(output.step, self.steps.len()) == Some(output.dtype))
    }

    /// Removes everything, and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.outputs.clear();
        self.scalars.clear();
        self.origins.clear();
    }

    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Program) {
        self.steps.clone_from(&other.steps);
        self.outputs.clone_from(&other.outputs);
        self.scalars.clone_from(&other.scalars);
        self.origins.clone_from(&other.origins);
        self.reads = other.reads;
    }

    /// The number of `step`, which is added unless it is there.
    #[inline(always)]
    fn number(&mut self, step: Step) -> u8 {
        // A step comes after its arguments, and mostly one of those is the last step.
        let (count, first) = (self.steps.len(), step.arguments().into_iter().fold(0, u8::max));
        match (usize::from(first)..count).find(|&number| self.steps[number] == step) {
            Some(number) => number as u8,
            None => self.add(step),
        }
    }

    #[inline(always)]
    fn add(&mut self, step: Step) -> u8 {
        let number = self.steps.len();
        assert!(number < MAX_STEPS, "a program has at most {MAX_STEPS} steps");
        self.steps.push(step);
        number as u8
    }

    #[inline(always)]
    fn push(&mut self, action: Action, arguments: [u8; 3], dtype: DType, held: DType) -> Value {
        Value::new(self.number(Step::new(action, arguments, held)), dtype, held)
    }

    #[inline(always)]
    fn working(&mut self, value: Value) -> u8 {
        self.cast(value, value.dtype().working()).step()
    }

    /// Reads input number `index`.
    #[inline(always)]
    pub fn input(&mut self, index: usize, dtype: DType) -> Value {
        assert!(index < MAX_INPUTS, "a program has at most {MAX_INPUTS} inputs");
        let step = Step::new(Action::Input(index), [0; 3], dtype);
        if self.steps.get(usize::from(self.reads[index])) != Some(&step) {
            self.reads[index] = self.add(step);
        }
        Value::new(self.reads[index], dtype, dtype)
    }

    /// The same value for every element.
    ///
    /// Scalars that merely happen to be equal stay apart, so that the steps do not depend on values.
    #[inline(always)]
    pub fn scalar(&mut self, value: Scalar) -> Value {
        thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
        self.new_scalar(CALLS.replace(CALLS.get().wrapping_add(1)), value)
    }

    #[inline(always)]
    fn new_scalar(&mut self, origin: u32, value: Scalar) -> Value {
        self.origins.push(origin);
        self.scalars.push(value);
        let step = Step::new(Action::Scalar(self.scalars.len() - 1), [0; 3], value.dtype());
        Value::new(self.add(step), value.dtype(), value.dtype())
    }

    /// A scalar is shared when two copies of one formula are brought together.
    fn scalar_from(&mut self, origin: u32, value: Scalar) -> Value {
        match self.origins.iter().zip(&self.scalars).position(|known| known == (&origin, &value)) {
            Some(index) => self.push(Action::Scalar(index), [0; 3], value.dtype(), value.dtype()),
            None => self.new_scalar(origin, value),
        }
    }

    /// Converts `value`, rounding it if `dtype` is half precision.
    #[inline(always)]
    pub fn cast(&mut self, value: Value, dtype: DType) -> Value {
        if value.held() == dtype {
            Value::new(value.step(), dtype, dtype)
        } else {
            self.convert(value, dtype)
        }
    }

    fn convert(&mut self, mut value: Value, dtype: DType) -> Value {
        // Widening is exact, so half precision needs only the one conversion.
        if value.held() != value.held().working() && dtype != DType::F32 {
            value = self.convert(value, DType::F32);
        }
        self.push(Action::Cast, [value.step(); 3], dtype, dtype)
    }

    /// Applies a row of the op table to as many arguments as it takes, which are of one type.
    #[inline(always)]
    pub fn apply<const N: usize>(&mut self, op: Op, arguments: [Value; N]) -> Result<Value> {
        assert_eq!(op.arity(), N, "{} has another number of arguments", op.name());
        let given = arguments[0].dtype();
        if let Some(odd) = arguments.iter().find(|argument| argument.dtype() != given) {
            return Err(Error::wrong_type(op.name(), given, odd.dtype()));
        }
        let dtype = op.result(given).ok_or_else(|| Error::unsupported_type(op.name(), given))?;
        if op == Op::NextAfter && dtype != dtype.working() {
            return self.nudge([arguments[0], arguments[N - 1]]);
        }
        let mut steps = [0; 3];
        for index in 0..3 {
            steps[index] = if index < N { self.working(arguments[index]) } else { steps[N - 1] };
        }
        Ok(self.push(Action::Apply(op), steps, dtype, dtype.working()))
    }

    /// `nextafter` in half precision. Neighbours are those in the narrow type, so everything is rounded to it.
    #[cold]
    fn nudge(&mut self, arguments: [Value; 2]) -> Result<Value> {
        let dtype = arguments[0].dtype();
        let rounded = arguments.map(|argument| self.cast(argument, dtype));
        let nudged = self.apply(if dtype == DType::F16 { Op::NudgeF16 } else { Op::NudgeBF16 }, rounded)?;
        Ok(self.cast(nudged, dtype))
    }

    /// `yes` where `condition` holds, and `no` elsewhere.
    pub fn select(&mut self, [condition, yes, no]: [Value; 3]) -> Result<Value> {
        expect_type("select", DType::Bool, condition)?;
        expect_type("select", yes.dtype(), no)?;
        let arguments = [condition.step(), self.working(yes), self.working(no)];
        Ok(self.push(Action::Select, arguments, yes.dtype(), yes.dtype().working()))
    }

    /// Adds the steps of `other`, whose input `i` is input `inputs[i]` here, and returns its `value`.
    pub fn append(&mut self, other: &Program, inputs: &[u8], value: Value) -> Value {
        let mut moved = [0; MAX_STEPS];
        for (i, step) in other.steps.iter().enumerate() {
            moved[i] = match step.action() {
                Action::Input(index) => self.input(inputs[index].into(), step.dtype()).step(),
                Action::Scalar(index) => self.scalar_from(other.origins[index], other.scalars[index]).step(),
                _ => self.number(step.renumbered(&moved)),
            };
        }
        Value::new(moved[usize::from(value.step())], value.dtype(), value.held())
    }

    /// Adds an output: `value` converted to `dtype`, and then stored or reduced.
    #[inline(always)]
    pub fn output(&mut self, value: Value, dtype: DType, reduction: Option<Reduction>) {
        assert!(self.outputs.len() < MAX_OUTPUTS, "a program has at most {MAX_OUTPUTS} outputs");
        let step = self.cast(value, dtype).step();
        self.outputs.push(Output { step, dtype, reduction });
    }

    /// Drops the steps that follow the last one that an output needs.
    pub(crate) fn trim(&mut self) {
        self.steps
            .truncate(self.outputs.iter().map(|output| usize::from(output.step) + 1).max().unwrap_or(0));
    }
}

#[inline(always)]
fn expect_type(op: &'static str, expected: DType, value: Value) -> Result<()> {
    if value.dtype() == expected { Ok(()) } else { Err(Error::wrong_type(op, expected, value.dtype())) }
}
