//! When a thread can take several neighbouring elements in one access. See `pack.cuh`.

use ndium_core::Program;
use ndium_core::plan::{Addresses, Axis, Plan};

/// The widest access that a thread can make.
const PACK_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Packs {
    /// The elements in a pack.
    pub width: usize,
    /// Whether each pack starts on a multiple of its size.
    aligned: bool,
    /// A bit for each of the program's inputs that stays in place along the packs.
    repeated: usize,
}

impl Packs {
    /// One element at a time, with any strides.
    pub const NONE: Packs = Packs { width: 1, aligned: false, repeated: 0 };

    /// Packs along `inner`, the last loop of `plan`, if all that move along it are consecutive there, and start
    /// every row on a multiple of their pack's size.
    pub fn find(program: &Program, plan: &Plan, starts: &Addresses, inner: &Axis) -> Packs {
        let (inputs, size) =
            (|| program.inputs().map(|input| input.0), |operand: usize| usize::from(plan.sizes[operand]));
        // A stored output takes packs. A reduced one stays where it is.
        let stored = || {
            plan.outputs()
                .zip(program.outputs())
                .filter(|(_, output)| output.reduction.is_none())
                .map(|pair| pair.0)
        };
        let moving = || inputs().filter(|&input| inner.strides[input] != 0).chain(stored());
        // Each element of a pack has its own copy of the program, which costs time to compile.
        let most = if program.cost() > 32 || stored().count() < program.outputs().len() && program.cost() > 4
        {
            4
        } else {
            PACK_BYTES
        };
        let width = moving().map(size).max().map_or(1, |widest| most.min(PACK_BYTES / widest));
        let suits = |operand: usize| {
            let strides = plan.axes.iter().rev().skip(1).map(|axis| axis.strides[operand].unsigned_abs());
            let mut offsets = strides.chain([starts[operand].0.addr()]);
            (inner.extent == 1 || inner.strides[operand] == size(operand) as isize)
                && offsets.all(|offset| offset.is_multiple_of(width * size(operand)))
        };
        let repeated =
            inputs().enumerate().map(|(i, input)| usize::from(inner.strides[input] == 0) << i).sum();
        if moving().all(suits) { Packs { width, aligned: true, repeated } } else { Packs::NONE }
    }

    pub fn constants(self) -> [(&'static str, usize); 3] {
        [("PACKED", self.aligned.into()), ("WIDTH", self.width), ("REPEATED", self.repeated)]
    }

    /// The elements in the last pack of `inner`.
    pub fn last(self, inner: &Axis) -> usize {
        (inner.extent - 1) % self.width + 1
    }
}
