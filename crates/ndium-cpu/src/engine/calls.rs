//! From a program's steps to calls of kernels, and the registers that hold their results.

use ndium_core::{Action, MAX_STEPS, Op, Program, Step};

use crate::kernels::{self, Kernel};

/// One call of a kernel. Its arguments and result are *slots*: the numbers of steps, or of copies after those.
#[derive(Clone, Copy)]
pub struct Call {
    pub kernel: Kernel,
    pub arguments: [u8; 3],
    /// Bit `i` is set if argument `i` is one value for a whole run.
    pub repeated: u8,
    /// Whether the result is too, so that one element is enough.
    pub uniform: bool,
    pub result: u8,
    /// Where the result is kept, unless it goes straight to an output.
    pub register: Option<u8>,
}

/// The calls that compute a program's steps.
pub struct Calls<'a> {
    steps: &'a [Step],
    /// How many steps and outputs need each step.
    uses: [u8; MAX_STEPS],
    /// Bit `i` is set if step `i` is one value for a whole run.
    uniform: u128,
    pub list: Vec<Call>,
}

impl<'a> Calls<'a> {
    /// `is_repeated` tells whether an input is one value for a whole run.
    pub fn new(program: &'a Program, is_repeated: impl Fn(usize) -> bool) -> Calls<'a> {
        let steps = program.steps();
        let mut calls = Calls { steps, uses: [0; _], uniform: 0, list: Vec::new() };
        let arguments = steps.iter().flat_map(|step| step.arguments().into_iter().take(step.arity()));
        for used in arguments.chain(program.outputs().iter().map(|output| output.step)).map(usize::from) {
            calls.uses[used] = calls.uses[used].saturating_add(1);
        }
        for (index, &step) in steps.iter().enumerate() {
            let (given, arguments) = (steps[usize::from(step.arguments()[0])].dtype(), step.arguments());
            let is_uniform = match step.action() {
                Action::Input(input) => is_repeated(input),
                action => {
                    matches!(action, Action::Scalar(_))
                        || arguments.iter().all(|&slot| calls.is_uniform(slot))
                }
            };
            calls.uniform |= u128::from(is_uniform) << index;
            let found = match step.action() {
                Action::Input(_) | Action::Scalar(_) => continue,
                Action::Cast => kernels::cast(given, step.dtype()).zip(Some(arguments)),
                Action::Select => {
                    calls.join_comparison(arguments).or(Some((kernels::select(step.dtype()), arguments)))
                }
                Action::Apply(op) => {
                    calls.join(op, arguments).or_else(|| kernels::op(op, given).zip(Some(arguments)))
                }
            };
            let (kernel, arguments) = found.expect("a program's builder admits only steps that are defined");
            calls.push(kernel, arguments, index as u8, is_uniform);
        }
        calls
    }

    pub fn is_uniform(&self, step: u8) -> bool {
        self.uniform >> step & 1 != 0
    }

    fn push(&mut self, kernel: Kernel, arguments: [u8; 3], result: u8, uniform: bool) {
        let repeated = (0..3).map(|i| u8::from(self.is_uniform(arguments[i])) << i).sum();
        self.list.push(Call { kernel, arguments, repeated, uniform, result, register: Some(0) });
    }

    /// Sends a whole run of `step` to output number `index`, and returns the slot that stands for that output.
    pub fn output(&mut self, index: usize, step: u8) -> u8 {
        let is_free = |call: &Call| call.result == step && !call.uniform && call.register.is_some();
        let call = self.list.iter().position(is_free).unwrap_or_else(|| {
            self.push(
                kernels::copy(self.steps[usize::from(step)].dtype()),
                [step; 3],
                (MAX_STEPS + index) as u8,
                false,
            );
            self.list.len() - 1
        });
        self.list[call].register = None;
        self.list[call].result
    }

    /// The call that does just this step, if only one other step needs its result.
    fn needless_call(&self, step: u8) -> Option<(usize, Op, [u8; 3])> {
        let own = self.steps[usize::from(step)];
        let (Action::Apply(op), 2, 1) = (own.action(), own.arity(), self.uses[usize::from(step)]) else {
            return None;
        };
        let is_plain =
            |call: &Call| call.result == step && !call.uniform && call.arguments == own.arguments();
        Some((self.list.iter().rposition(is_plain)?, op, own.arguments()))
    }

    /// Takes back the call that gives one of `op`'s arguments, if one kernel can do both steps.
    fn join(&mut self, op: Op, [a, b, _]: [u8; 3]) -> Option<(Kernel, [u8; 3])> {
        [(a, b, false), (b, a, true)].into_iter().find_map(|(inner, other, swapped)| {
            let (call, first, [x, y, _]) = self.needless_call(inner)?;
            let (kernel, _) = kernels::pair(first, op, swapped, self.steps[usize::from(inner)].dtype())?;
            self.list.remove(call);
            Some((kernel, [x, y, other]))
        })
    }

    /// The same for a selection's comparison, if one of the two choices is one of the two sides.
    fn join_comparison(&mut self, [test, yes, no]: [u8; 3]) -> Option<(Kernel, [u8; 3])> {
        let (call, comparison, [x, y, _]) = self.needless_call(test)?;
        let choices = [(yes, no, true), (no, yes, false)];
        let (kept, other, when) = choices.into_iter().find(|&(kept, ..)| kept == x || kept == y)?;
        let kernel = kernels::keep(comparison, kept != x, when, self.steps[usize::from(kept)].dtype())?;
        self.list.remove(call);
        Some((kernel, [kept, if kept == x { y } else { x }, other]))
    }

    /// Gives each result the lowest register that holds nothing needed by this call or a later one, and counts them.
    pub fn assign_registers(&mut self) -> usize {
        let (mut busy_until, mut count) = ([0u8; MAX_STEPS], 0);
        for index in 0..self.list.len() {
            let Call { result, register: Some(_), .. } = self.list[index] else { continue };
            let last_use = self.list.iter().rposition(|call| call.arguments.contains(&result));
            let register = busy_until.iter().position(|&until| usize::from(until) <= index);
            let register = register.expect("there are as many registers as steps");
            busy_until[register] = last_use.unwrap_or(index) as u8 + 1;
            self.list[index].register = Some(register as u8);
            count = count.max(register + 1);
        }
        count
    }
}
