//! Copying from, or to, the elements that indices choose.

use ndium_core::plan::{Addresses, Axis, Plan};
use ndium_core::primitive::Rule;
use ndium_core::{Address, Call, Report, Result};

use super::loops::{self, Operands};
use super::packs::PACK_BYTES;
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The operands of `gather.cu`. Only a scatter that may name an element twice has a use for the last two.
const SOURCE: usize = 0;
const INDICES: usize = 1;
const OUTPUT: usize = 2;
const ITERATION: usize = 3;
const LANE: usize = 4;
/// The elements that a thread of a gather loads at once.
const AHEAD: usize = 4;

/// A gather or a scatter, with loops over all five operands.
#[derive(Clone)]
struct Copying {
    rule: Rule,
    /// The bytes that a thread copies at a time, and their alignment.
    size: usize,
    alignment: usize,
    axes: Vec<Axis>,
    starts: Addresses,
}

impl Copying {
    fn new(rule: Rule, call: &Call<'_>) -> Copying {
        let plan = Plan::map(call.inputs, call.outputs);
        let (mut axes, mut starts) = (plan.axes.to_vec(), plan.starts(call.inputs, call.outputs));
        axes.iter_mut().for_each(|axis| axis.strides.extend([0; 2]));
        starts[ITERATION..=LANE].fill(Address(std::ptr::null_mut()));
        let dtype = call.outputs[0].dtype;
        let mut copying = Copying { rule, size: dtype.size(), alignment: dtype.real().size(), axes, starts };
        copying.widen();
        copying
    }

    /// Takes neighbours that one index chooses as one element, as far as they are aligned.
    fn widen(&mut self) {
        let Some((inner, outer)) = self.axes.split_last_mut() else { return };
        if inner.strides[..ITERATION] != [self.size as isize, 0, self.size as isize] {
            return;
        }
        let strides =
            outer.iter().flat_map(|axis| [SOURCE, OUTPUT].map(|operand| axis.strides[operand] as usize));
        let starts = [SOURCE, OUTPUT].map(|operand| self.starts[operand].0.addr());
        let all = strides
            .chain(starts)
            .fold(PACK_BYTES | (inner.extent * self.size) | self.rule.stride as usize, |a, b| a | b);
        let widest = 1 << all.trailing_zeros();
        if widest > self.size {
            *inner = loops::in_steps(inner, widest / self.size);
            (self.size, self.alignment) = (widest, widest);
        }
    }
}

/// Launches one of the file's kernels. `more` adds the arguments that follow the copying.
unsafe fn launch(
    gpu: &Gpu,
    name: &'static str,
    copying: &Copying,
    more: impl FnOnce(Arguments) -> Arguments,
) -> Result<()> {
    let (Copying { rule, size, alignment, axes, starts }, operands) =
        (copying, Operands((SOURCE..=LANE).collect()));
    let kernel = Kernel {
        name,
        file: include_str!("../kernels/gather.cu"),
        types: &[],
        constants: &[
            ("AHEAD", AHEAD),
            ("SIZE", *size),
            ("ALIGNMENT", *alignment),
            ("RANK", loops::rank(axes)),
            ("WIDE", operands.are_wide(axes).into()),
        ],
        program: None,
    };
    let rest = [
        loops::iterations(axes),
        rule.extent,
        rule.stride as usize,
        if rule.wraps { rule.extent } else { 0 },
    ];
    let words = operands.pointers(starts).chain(operands.loops(axes)).chain(rest.map(|word| word as u64));
    let threads = if name == "gather" { rest[0].div_ceil(AHEAD) } else { rest[0] };
    // SAFETY: the caller's conditions, and the kernels check each index.
    unsafe { gpu.launch(&kernel, threads, more(Arguments::default().structure(words))) }
}

/// Runs a kernel that raises a flag at an index out of range, and only then looks for the least.
unsafe fn checked(gpu: &Gpu, name: &'static str, copying: &Copying, claims: &[u64]) -> Result<Report> {
    // SAFETY: the caller's conditions, and `least` is one `i64`.
    unsafe {
        let run = |flag| {
            launch(gpu, name, copying, |arguments| arguments.address(flag).structure(claims.iter().copied()))
        };
        if !gpu.raises_flag(run)? {
            return Ok(Report::Done);
        }
        let least = gpu.take(size_of::<i64>())?;
        gpu.copy_in(i64::MAX.to_ne_bytes().as_ptr(), least.start(), size_of::<i64>())?;
        launch(gpu, "least_outside", copying, |arguments| arguments.address(least.start()))?;
        gpu.read(least.start()).map(Report::OutOfRange)
    }
}

pub unsafe fn gather(gpu: &Gpu, rule: Rule, call: &Call<'_>) -> Result<Report> {
    // SAFETY: the caller's conditions.
    unsafe { checked(gpu, "gather", &Copying::new(rule, call), &[]) }
}

/// Where several iterations may choose one place, a first pass finds the last of them, which alone then writes.
pub unsafe fn scatter(gpu: &Gpu, rule: Rule, call: &Call<'_>) -> Result<Report> {
    let mut copying = Copying::new(rule, call);
    // A loop that moves the output and not the indices repeats the same contest, so it is left out of it.
    let is_contested = |axis: &Axis| axis.strides[INDICES] != 0 || axis.strides[OUTPUT] == 0;
    let all_write_alike = copying.axes.iter().all(|axis| !is_contested(axis) || axis.strides[SOURCE] == 0);
    if rule.is_unordered || all_write_alike {
        // SAFETY: the caller's conditions.
        return unsafe { checked(gpu, "scatter", &copying, &[0, 0]) };
    }
    let mut iterations = 1;
    for axis in copying.axes.iter_mut().rev().filter(|axis| is_contested(axis)) {
        (axis.strides[ITERATION], axis.strides[LANE]) = (iterations as isize, axis.strides[OUTPUT]);
        iterations *= axis.extent;
    }
    let mut contest = copying.clone();
    contest.axes.iter_mut().filter(|axis| !is_contested(axis)).for_each(|axis| axis.extent = 1);

    let size = (2 * iterations).next_power_of_two();
    let table = gpu.take_filled(size.saturating_mul(16), 0xff)?;
    let claims = [table.start().0.addr() as u64, size as u64];
    // SAFETY: the caller's conditions. The table is never more than half full.
    unsafe {
        launch(gpu, "claim_elements", &contest, |arguments| arguments.structure(claims))?;
        checked(gpu, "scatter", &copying, &claims)
    }
}
