//! When a thread can take several neighbouring elements in one access. See `pack.cuh`.

use ndium_core::Program;
use ndium_core::plan::{Addresses, Plan};

/// The widest access that a thread can make.
pub const PACK_BYTES: usize = 16;
/// The elements in a pack where each has much code or state of its own.
const FEW: usize = 4;

#[derive(Clone, Copy)]
pub struct Packs {
    /// The elements in a pack.
    pub width: usize,
    /// The elements in the last pack of the loop.
    pub last: usize,
    /// Whether each pack starts on a multiple of its size.
    aligned: bool,
    /// A bit for each of the program's inputs that stays in place along the packs.
    repeated: usize,
}

impl Packs {
    /// One element at a time, with any strides.
    pub const NONE: Packs = Packs { width: 1, last: 1, aligned: false, repeated: 0 };

    /// Packs `along` a loop of `plan`, if all that move along it are consecutive there, and start every row on a
    /// multiple of their pack's size.
    pub fn find(program: &Program, plan: &Plan, starts: &Addresses, along: usize) -> Packs {
        // Each element of a pack has its own copy of the program, which costs time to compile.
        let reduces = program.outputs().iter().any(|output| output.reduction.is_some());
        let most = if program.cost() > if reduces { 4 } else { 32 } { FEW } else { PACK_BYTES };
        Packs::of_at_most(most, program, plan, starts, along)
    }

    /// Whole packs `along` a loop that a reduction keeps.
    pub fn across(program: &Program, plan: &Plan, starts: &Addresses, along: usize) -> Packs {
        let packs = Packs::of_at_most(FEW, program, plan, starts, along);
        if packs.last == packs.width { packs } else { Packs::NONE }
    }

    fn of_at_most(most: usize, program: &Program, plan: &Plan, starts: &Addresses, along: usize) -> Packs {
        let (inner, size) = (&plan.axes[along], |operand: usize| usize::from(plan.sizes[operand]));
        let inputs = || program.inputs().map(|input| input.0);
        // A stored output takes packs. A reduced one is written an element at a time.
        let stored = || {
            plan.outputs()
                .zip(program.outputs())
                .filter(|(_, output)| output.reduction.is_none())
                .map(|pair| pair.0)
        };
        let moving = || inputs().filter(|&input| inner.strides[input] != 0).chain(stored());
        let width = moving().map(size).max().map_or(1, |widest| most.min(PACK_BYTES / widest));
        let suits = |operand: usize| {
            let others = plan.axes.iter().enumerate().filter(|&(index, _)| index != along);
            let strides = others.map(|(_, axis)| axis.strides[operand].unsigned_abs());
            let mut offsets = strides.chain([starts[operand].0.addr()]);
            inner.strides[operand] == size(operand) as isize
                && offsets.all(|offset| offset.is_multiple_of(width * size(operand)))
        };
        let repeated =
            inputs().enumerate().map(|(i, input)| usize::from(inner.strides[input] == 0) << i).sum();
        let last = (inner.extent - 1) % width + 1;
        if moving().all(suits) { Packs { width, last, aligned: true, repeated } } else { Packs::NONE }
    }

    pub fn constants(self) -> [(&'static str, usize); 4] {
        [
            ("PACKED", self.aligned.into()),
            ("WIDTH", self.width),
            ("REPEATED", self.repeated),
            ("RAGGED", (self.last != self.width).into()),
        ]
    }
}
