//! From a program's steps to kernel calls and registers. The sizes here were measured on a Zen 3 and a Zen 5.

use ndium_core::plan::{OUTPUT, Plan, Tiling};
use ndium_core::{MAX_STEPS, Op, Program, Step};
use ndium_host::streaming::LINE;
use smallvec::SmallVec;

use super::{REGISTER_BYTES, TILE_BYTES, streaming};
use crate::kernels::fold::GROUPED;
use crate::kernels::{self, Kernel};

/// One call of a kernel. Its arguments and result are named by their steps.
#[derive(Clone, Copy)]
pub struct Call {
    pub kernel: Kernel,
    pub arguments: [u8; 3],
    /// Bit `i` is set if argument `i` is one value for a whole run.
    pub repeated: u8,
    /// Whether the result is too, so that one element is enough.
    pub uniform: bool,
    pub result: u8,
    /// Where the result is kept. The last call's goes where its caller says.
    pub register: u8,
}

/// A program made ready for one tiling. The threads share it.
pub struct Schedule<'a> {
    pub program: &'a Program,
    pub tiling: &'a Tiling<'a>,
    /// None, if the result is an input as it is.
    pub calls: SmallVec<[Call; 8]>,
    pub registers: usize,
    /// The most elements that go through the calls at once.
    pub piece: usize,
    /// Whether the results are stored past the caches.
    pub is_streamed: bool,
    /// The step that reads the foremost of several shifted views of one array, if that is to be fetched ahead.
    pub leader: Option<u8>,
    /// Bit `i` is set if operand `i` is not contiguous in a run, and must go through a packed copy.
    pub staged: u16,
    /// Bit `i` is set if input `i` is one value for a whole run.
    pub repeated: u16,
}

/// The size of the largest type in the program.
fn widest(program: &Program) -> usize {
    program.steps().iter().map(|(_, dtype)| dtype.size()).max().unwrap_or(1)
}

/// Whether a map's output is large, in long runs, and no input.
#[inline]
fn suits_streaming(tiling: &Tiling<'_>) -> bool {
    let (plan, written) = (tiling.plan, usize::from(tiling.plan.sizes[OUTPUT]));
    let whole = (0..plan.inputs).filter(|&input| plan.axes.iter().all(|axis| axis.strides[input] != 0));
    // A run's ends are stored in the usual way unless they fill their lines, and that takes a longer run to repay.
    let run = tiling.run * written;
    run >= if run.is_multiple_of(LINE) { 1 << 10 } else { 4 << 10 }
        && streaming::suits(plan.turns(), [whole.map(|input| usize::from(plan.sizes[input])).sum(), written])
        && !plan.addresses[..plan.inputs].contains(&plan.addresses[OUTPUT])
}

/// In a stencil one view meets new memory and the rest follow, which the processor's own prefetching takes badly.
///
/// Bit `i` of `excluded` is set if input `i` is not read where it lies.
fn leader(program: &Program, plan: &Plan, excluded: u16) -> Option<u8> {
    /// Views that are further apart than this do not share the second cache.
    const NEAR: usize = 256 << 10;

    let start = |input: usize| plan.addresses[input].0.addr();
    let inputs = || (0..plan.inputs).filter(|input| excluded >> input & 1 == 0);
    let is_followed =
        |&input: &usize| inputs().any(|other| (1..NEAR).contains(&start(input).wrapping_sub(start(other))));
    let input = inputs().filter(is_followed).max_by_key(|&input| start(input))?;
    program.steps().iter().position(|(step, _)| *step == Step::Input(input as u8)).map(|step| step as u8)
}

/// Whether the program gives its one input as it is. Storing that needs no packed copy.
#[inline]
pub fn is_plain(program: &Program) -> bool {
    matches!(program.steps(), [(Step::Input(0), _)])
}

/// The most elements in a tile: as many as a task has, within bounds.
#[inline]
fn capacity(program: &Program) -> usize {
    let size = widest(program);
    super::grain(program.cost(), size).clamp(REGISTER_BYTES / size, TILE_BYTES / size)
}

/// Cuts a map into the longest runs that its packed copies allow.
#[inline]
pub fn tile_map<'p>(program: &Program, plan: &'p Plan) -> Tiling<'p> {
    let (size, cost) = (widest(program), program.cost());
    // A costly function loses more on the ragged end of each row than packing the rows takes.
    let long_row = if cost >= 4 * plan.inputs { 256 } else { 48 };
    if plan.turns() * size > REGISTER_BYTES {
        let tiling = Tiling::for_map(plan, capacity(program), long_row);
        let staged = || plan.operands().filter(|&operand| needs_staging(&tiling, operand));
        if is_plain(program) || staged().next().is_none() {
            return tiling;
        }
        // Packed copies must stay in the first cache. That of a repeated row is made only once, so it limits the
        // tile but is not counted. On Zen 5, tiles of 8 KB take 0.8 of the time of those of 32.
        let is_constant = |operand: usize| plan.axes[0].strides[operand] == 0 && plan.axes.len() == 2;
        if staged().filter(|&operand| !is_constant(operand)).count() <= 1 {
            return Tiling::for_map(plan, capacity(program).min(2 * REGISTER_BYTES / size), long_row);
        }
    }
    Tiling::for_map(plan, REGISTER_BYTES / size, long_row)
}

/// Cuts a reduction into the largest tiles that its registers and packed copies allow.
#[inline]
pub fn tile_reduction<'p>(program: &Program, plan: &'p Plan) -> Tiling<'p> {
    let size = widest(program);
    if !is_plain(program) {
        return Tiling::for_reduction(plan, capacity(program).min(TILE_BYTES / 2 / size));
    }
    // Rows that are folded in groups add fewer roundings, and each tile ends by merging its groups.
    let is_grouped = plan.kept_is_fastest
        && matches!((plan.axes[..plan.kept].last(), plan.axes.last()), (Some(row), Some(down))
            if row.extent < GROUPED / 4 && down.strides[0] == (row.extent * size) as isize);
    let bytes = if is_grouped { 4 * TILE_BYTES } else { TILE_BYTES };
    Tiling::for_reduction_in_place(plan, bytes / size).unwrap_or_else(|| {
        let tiling = Tiling::for_reduction(plan, bytes / size);
        if needs_staging(&tiling, 0) { Tiling::for_reduction(plan, TILE_BYTES / 2 / size) } else { tiling }
    })
}

/// The fewest tiles worth a task of their own.
pub fn tiles_per_task(schedule: &Schedule<'_>) -> usize {
    let cost = schedule.program.cost() + schedule.staged.count_ones() as usize;
    let tile = schedule.tiling.len(0..schedule.tiling.axes.len());
    super::grain(cost, widest(schedule.program)).div_ceil(tile)
}

fn needs_staging(tiling: &Tiling<'_>, operand: usize) -> bool {
    !tiling.is_evenly_spaced(operand, tiling.plan.sizes[operand].into())
        && !tiling.is_evenly_spaced(operand, 0)
}

impl<'a> Schedule<'a> {
    /// `stored` tells whether the results go to the plan's output, and not into a reduction.
    #[inline]
    pub fn new(program: &'a Program, tiling: &'a Tiling<'a>, stored: bool) -> Schedule<'a> {
        let operands = (0..tiling.plan.inputs).chain(stored.then_some(OUTPUT));
        let staged: u16 = operands.map(|operand| u16::from(needs_staging(tiling, operand)) << operand).sum();
        let repeated: u16 =
            (0..tiling.plan.inputs).map(|input| u16::from(tiling.is_evenly_spaced(input, 0)) << input).sum();
        let is_streamed = stored && staged >> OUTPUT & 1 == 0 && suits_streaming(tiling);
        let mut schedule = Schedule {
            program,
            tiling,
            calls: SmallVec::new(),
            registers: 0,
            piece: tiling.run,
            is_streamed,
            leader: if is_streamed { leader(program, tiling.plan, staged | repeated) } else { None },
            staged,
            repeated,
        };
        schedule.choose_kernels(stored);
        schedule.assign_registers();
        if schedule.registers > 0 {
            // Short pieces keep the fetching of every input going at once.
            let bytes = match (is_streamed, schedule.leader) {
                (false, _) => REGISTER_BYTES,
                (true, Some(_)) => REGISTER_BYTES / 2,
                (true, None) => REGISTER_BYTES / 4,
            };
            schedule.piece = tiling.run.min(bytes / widest(program));
        }
        schedule
    }

    /// The size of each register.
    pub fn register_bytes(&self) -> usize {
        (self.piece * widest(self.program)).next_multiple_of(64)
    }

    #[inline]
    fn choose_kernels(&mut self, stored: bool) {
        let steps = self.program.steps();
        let mut uses = [0u8; MAX_STEPS];
        for &argument in steps.iter().flat_map(|(step, _)| step.arguments()) {
            uses[usize::from(argument)] = uses[usize::from(argument)].saturating_add(1);
        }
        let mut uniform = 0u128;
        for (index, &(step, dtype)) in steps.iter().enumerate() {
            let is_uniform = match step {
                Step::Input(input) => self.repeated >> input & 1 != 0,
                _ => step.arguments().iter().all(|&argument| uniform >> argument & 1 != 0),
            };
            uniform |= u128::from(is_uniform) << index;
            let type_of = |argument: u8| steps[usize::from(argument)].1;
            let (kernel, arguments) = match step {
                Step::Input(_) | Step::Scalar(_) => continue,
                Step::Cast(x) => (kernels::cast(type_of(x), dtype), [x; 3]),
                Step::Unary(op, x) => (kernels::op(op, type_of(x)), [x; 3]),
                Step::Ternary(op, arguments) => (kernels::op(op, type_of(arguments[0])), arguments),
                Step::Select(arguments) => match self.join_comparison(arguments, &uses) {
                    Some((kernel, arguments)) => (Some(kernel), arguments),
                    None => (Some(kernels::select(dtype)), arguments),
                },
                Step::Binary(op, [a, b]) => {
                    match self.join(op, [a, b], &uses).or_else(|| self.join_deviation(op, [a, b], &uses)) {
                        Some((kernel, arguments)) => (Some(kernel), arguments),
                        None => (kernels::op(op, type_of(a)), [a, b, b]),
                    }
                }
            };
            let kernel = kernel.expect("a program's builder admits only steps that are defined");
            self.push(kernel, arguments, index, is_uniform, uniform);
        }
        // The result must be a whole run, and in a map it must be written somewhere.
        let last = steps.len() - 1;
        if uniform >> last & 1 != 0 || (stored && steps[last].0.arguments().is_empty()) {
            self.push(kernels::copy(steps[last].1), [last as u8; 3], last, false, uniform);
        }
    }

    #[inline]
    fn push(
        &mut self,
        kernel: Kernel,
        arguments: [u8; 3],
        result: usize,
        uniform: bool,
        uniform_steps: u128,
    ) {
        let repeated = (0..3).map(|i| ((uniform_steps >> arguments[i] & 1) as u8) << i).sum();
        self.calls.push(Call { kernel, arguments, repeated, uniform, result: result as u8, register: 0 });
    }

    /// The call that does just this binary step, if only one other step needs its result.
    #[inline]
    fn needless_call(&self, step: u8, [x, y]: [u8; 2], uses: &[u8]) -> Option<usize> {
        let is_plain = |call: &Call| call.result == step && !call.uniform && call.arguments == [x, y, y];
        self.calls.iter().rposition(is_plain).filter(|_| uses[usize::from(step)] == 1)
    }

    /// Takes back the call that gives one of `op`'s arguments, if one kernel can do both steps.
    #[inline]
    fn join(&mut self, op: Op, [a, b]: [u8; 2], uses: &[u8]) -> Option<(Kernel, [u8; 3])> {
        [(a, b, false), (b, a, true)].into_iter().find_map(|(inner, other, swapped)| {
            let (Step::Binary(first, [x, y]), dtype) = self.program.steps()[usize::from(inner)] else {
                return None;
            };
            let call = self.needless_call(inner, [x, y], uses)?;
            let kernel = kernels::pair(first, op, swapped, dtype)?;
            self.calls.remove(call);
            Some((kernel, [x, y, other]))
        })
    }

    /// The same for a selection's comparison, if one of the two choices is one of the two sides.
    #[inline]
    fn join_comparison(&mut self, [test, yes, no]: [u8; 3], uses: &[u8]) -> Option<(Kernel, [u8; 3])> {
        let steps = self.program.steps();
        let Step::Binary(comparison, [x, y]) = steps[usize::from(test)].0 else { return None };
        let call = self.needless_call(test, [x, y], uses)?;
        let choices = [(yes, no, true), (no, yes, false)];
        let (kept, other, when) = choices.into_iter().find(|&(kept, ..)| kept == x || kept == y)?;
        let kernel = kernels::keep(comparison, kept != x, when, steps[usize::from(kept)].1)?;
        self.calls.remove(call);
        Some((kernel, [kept, if kept == x { y } else { x }, other]))
    }

    /// The same for the last two calls, if they give a difference and its square, which `op` composes.
    #[inline]
    fn join_deviation(&mut self, op: Op, [a, b]: [u8; 2], uses: &[u8]) -> Option<(Kernel, [u8; 3])> {
        let [square, difference] = [a, b].map(|step| self.program.steps()[usize::from(step)]);
        let ([.., first, second], Step::Binary(Op::Subtract, [x, y])) = (&self.calls[..], difference.0)
        else {
            return None;
        };
        let are_last = (first.result, first.arguments, second.result) == (b, [x, y, y], a) && !first.uniform;
        let are_needless = [uses[usize::from(a)], uses[usize::from(b)]] == [1, 2];
        let matches = op == Op::Compose && square.0 == Step::Unary(Op::Square, b) && are_last && are_needless;
        let kernel = kernels::deviation(difference.1).filter(|_| matches)?;
        self.calls.truncate(self.calls.len() - 2);
        Some((kernel, [x, y, y]))
    }

    /// Gives each result the lowest register that holds nothing needed by this call or a later one.
    #[inline]
    fn assign_registers(&mut self) {
        let mut busy_until = [0u8; MAX_STEPS];
        for index in 0..self.calls.len().saturating_sub(1) {
            let result = self.calls[index].result;
            let last_use = self.calls.iter().rposition(|call| call.arguments.contains(&result));
            let register = busy_until.iter().position(|&until| usize::from(until) <= index);
            let register = register.expect("there are as many registers as steps");
            busy_until[register] = last_use.unwrap_or(index) as u8 + 1;
            self.calls[index].register = register as u8;
            self.registers = self.registers.max(register + 1);
        }
    }
}
