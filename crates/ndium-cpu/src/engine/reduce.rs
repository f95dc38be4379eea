//! Combining a program's results.
//!
//! Each tile of outputs has a row of tiles to reduce. A few consecutive ones are folded into a
//! *leaf*, and leaves are merged pairwise. The tree depends only on the plan, and threads take whole
//! subtrees, so the result is the same bits however many there are. Rounding error grows with the
//! logarithm of the length, along any axis.
//!
//! If a result may have left the range on the way, the call runs again with a [`Rescue`], which replaces only those.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering};

use ndium_core::plan::{Addresses, Cursor, Plan};
use ndium_core::{Address, Call, Kernel, Program, Result, Scalar};
use ndium_host::tuning::engine::{LEAF_ROUNDINGS, LEAVES_PER_CHECKPOINT};
use ndium_host::{interrupt, threads};
use smallvec::SmallVec;

use super::evaluator::{At, Evaluator, with_evaluator};
use super::schedule::Schedule;
use super::scratch::with_scratch;
use super::tiles;
use crate::kernels::fold::{Folder, Matrix, Rescue};
use crate::kernels::strided::{self, BoxCopy, Side};
use crate::{kernels, memory};

pub fn prepare(program: &Program, plan: Plan) -> Box<dyn Kernel> {
    let tiling = tiles::for_reduction(program, &plan);
    let (outputs, depth) = (tiling.count(0..plan.kept), tiling.count(plan.kept..plan.axes.len()));
    let schedule = Schedule::new(program, plan, tiling);
    // A tile adds one rounding if it is folded along its rows, and at most one for every four if across them.
    let per_tile = if schedule.plan.kept_is_fastest { schedule.tile.reduced.div_ceil(4) } else { 1 };
    let leaf = (LEAF_ROUNDINGS / per_tile).max(1);
    let fold = |(output, described): (usize, &ndium_core::Output)| {
        let (reduction, size) = (described.reduction?, described.dtype.size());
        let folder =
            kernels::folder(reduction, described.dtype).expect("the reduction is defined for the type");
        Some(Fold { output, size, folder, is_positional: reduction.is_positional(), offset: 0, rescue: None })
    };
    let folding = Folding::new(
        &schedule,
        program.outputs().iter().enumerate().filter_map(fold).collect(),
        depth <= leaf,
    );
    Box::new(Reducing { schedule, outputs, depth, leaf, folding })
}

struct Reducing {
    schedule: Schedule,
    /// The tiles of outputs.
    outputs: usize,
    /// The tiles to reduce for each of those.
    depth: usize,
    /// The tiles in a leaf.
    leaf: usize,
    folding: Folding,
}

/// One reduced output.
#[derive(Clone)]
struct Fold {
    /// Its number among the outputs.
    output: usize,
    /// The size of the values that are combined.
    size: usize,
    folder: Folder,
    is_positional: bool,
    /// Where its partials are within a slot.
    offset: usize,
    /// The rescue that the folder is, if the output holds the results of a first attempt.
    rescue: Option<&'static Rescue>,
}

/// How the tiles are folded.
struct Folding {
    folds: SmallVec<[Fold; 1]>,
    /// The size of the partials of every fold for one tile of outputs.
    slot: usize,
    /// Whether a tile's partials are one leaf, and look just like its outputs, and so can be them.
    in_output: bool,
    /// The room that a tile takes when it is transposed, if it is, so that its short rows can be folded across.
    transposed: usize,
}

impl Folding {
    fn new(schedule: &Schedule, mut folds: SmallVec<[Fold; 1]>, is_one_leaf: bool) -> Folding {
        let (Schedule { plan, tiling, tile, .. }, mut slot) = (schedule, 0);
        for fold in &mut folds {
            fold.offset = slot;
            slot += (tile.kept * fold.folder.size).next_multiple_of(64);
        }
        let [Fold { output, size, ref folder, is_positional, .. }] = folds[..] else {
            return Folding { folds, slot, in_output: false, transposed: 0 };
        };
        let is_dense = |axis: usize| {
            let pitch = tiling.len(axis + 1..plan.kept) * folder.size;
            tiling.axes[axis].tile == 1 || plan.axes[axis].strides[plan.inputs + output] == pitch as isize
        };
        let in_output =
            is_one_leaf && !is_positional && folder.finish.is_none() && (0..plan.kept).all(is_dense);
        let is_short = folder.transposed.as_ref().is_some_and(|lengths| lengths.contains(&tile.reduced));
        let transposes = !plan.kept_is_fastest && tile.kept >= 8 && is_short;
        let transposed = if transposes { (tiling.packed_len() * size).next_multiple_of(64) } else { 0 };
        Folding { folds, slot, in_output, transposed }
    }
}

impl Kernel for Reducing {
    unsafe fn run(&self, call: &Call<'_>) -> Result<()> {
        let mut starts = [Address::NOWHERE; _];
        self.schedule.plan.locate(call.inputs, call.outputs, &mut starts);
        let (starts, scalars) = (&starts, call.primitive.scalars());
        let attempt = |folding| {
            let pass = Pass { kernel: self, folding, starts, scalars, doubted: AtomicU8::new(0) };
            // SAFETY: the call is valid, and the first attempt has filled the outputs before a rescue reads them.
            unsafe { pass.run() }.map(|()| pass.doubted.into_inner())
        };
        let doubted = attempt(&self.folding)?;
        if doubted != 0 {
            let rescued = |fold: &Fold| match fold.folder.rescue.filter(|_| doubted >> fold.output & 1 != 0) {
                Some(rescue) => Fold { folder: (rescue.folder)(), rescue: Some(rescue), ..*fold },
                None => fold.clone(),
            };
            let folds = self.folding.folds.iter().map(rescued).collect();
            attempt(&Folding::new(&self.schedule, folds, false))?;
        }
        Ok(())
    }
}

/// One attempt at a valid call. Its `unsafe` methods also need tiles that no other thread has.
struct Pass<'a> {
    kernel: &'a Reducing,
    folding: &'a Folding,
    starts: &'a Addresses,
    scalars: &'a [Scalar],
    /// Bit `i` is set if a result of output `i` calls for its folder's rescue.
    doubted: AtomicU8,
}

impl Pass<'_> {
    #[inline(always)]
    unsafe fn run(&self) -> Result<()> {
        let Reducing { ref schedule, outputs, depth, leaf, .. } = *self.kernel;
        if outputs * depth == 1 {
            // SAFETY: this is the call's one tile, and there is room for its partials.
            self.with_memory(
                1,
                #[inline(always)]
                |evaluator, stack, transposed| unsafe {
                    let at = At::Only(self.starts);
                    let partials = self.home(at, stack);
                    self.fold(evaluator, at, [partials, transposed], 0, true);
                    self.store(at, partials, evaluator.tile.kept);
                },
            );
            return Ok(());
        }
        let threads =
            if depth > leaf && outputs * depth >= 2 * schedule.grain { threads::count() } else { 1 };
        // Threads divide the outputs, unless there are too few to keep them evenly busy.
        let wanted = 8 * threads;
        // SAFETY: the tasks divide the tiles between them, and tiles of outputs have no element in common.
        unsafe {
            if threads > 1 && outputs < wanted {
                return self
                    .in_subtrees(depth.div_ceil(wanted / outputs).div_ceil(leaf).next_power_of_two() * leaf);
            }
            threads::for_each_range(outputs, schedule.grain.div_ceil(depth), &|tiles| self.whole(tiles));
        }
        Ok(())
    }

    fn cursor(&self, tile: usize) -> Cursor<'_> {
        Cursor::new(&self.kernel.schedule.plan, &self.kernel.schedule.tiling, self.starts, tile)
    }

    /// Lends `work` an evaluator, a stack for a tree of so many `leaves`, and room for a transposed tile.
    #[inline(always)]
    fn with_memory(&self, leaves: usize, work: impl FnOnce(&mut Evaluator<'_>, *mut u8, *mut u8)) {
        let (schedule, slots) =
            (&self.kernel.schedule, leaves.ilog2() as usize + 1 + usize::from(leaves > 1));
        let stack = if self.folding.in_output { 0 } else { slots * self.folding.slot };
        with_evaluator(
            schedule,
            &schedule.pace(self.starts),
            self.scalars,
            stack + self.folding.transposed,
            #[inline(always)]
            |evaluator, spare| work(evaluator, spare, spare.wrapping_add(stack)),
        );
    }

    /// Where the partials for a tile of outputs are to be gathered.
    #[inline(always)]
    fn home(&self, at: At<'_>, stack: *mut u8) -> *mut u8 {
        if self.folding.in_output { at.address(self.operand(&self.folding.folds[0])).0 } else { stack }
    }

    #[inline(always)]
    fn operand(&self, fold: &Fold) -> usize {
        self.kernel.schedule.plan.inputs + fold.output
    }

    /// Reduces and stores whole tiles of outputs.
    unsafe fn whole(&self, outputs: Range<usize>) {
        let Reducing { depth, leaf, .. } = *self.kernel;
        let mut cursor = self.cursor(outputs.start * depth);
        self.with_memory(depth.div_ceil(leaf), |evaluator, stack, transposed| {
            for _ in outputs {
                // SAFETY: the cursor is at the first tile for these outputs, and ends at their last.
                unsafe {
                    let stack = self.home(At::Cursor(&cursor), stack);
                    self.fold_tiles(evaluator, &mut cursor, depth, [stack, transposed]);
                    self.store(At::Cursor(&cursor), stack, evaluator.tile.kept);
                }
                cursor.advance();
            }
        });
    }

    /// Shares out subtrees of `span` tiles, a power of two of leaves, and then merges their roots.
    unsafe fn in_subtrees(&self, span: usize) -> Result<()> {
        let (Reducing { outputs, depth, leaf, .. }, slot) = (self.kernel, self.folding.slot);
        let subtrees = depth.div_ceil(span);
        let roots = memory::allocate(outputs * subtrees * slot)?;
        let root = |task: usize| roots.start().offset((task * slot) as isize).0;
        threads::for_each(outputs * subtrees, &|task| {
            let (output, first) = (task / subtrees, task % subtrees * span);
            // SAFETY: the tiles exist, and each task has a root of its own.
            self.with_memory(span / leaf, |evaluator, stack, transposed| unsafe {
                let mut cursor = self.cursor(output * depth + first);
                self.fold_tiles(evaluator, &mut cursor, span.min(depth - first), [stack, transposed]);
                root(task).copy_from_nonoverlapping(stack, slot);
            });
        });
        for output in 0..*outputs {
            let cursor = self.cursor(output * depth);
            let mut tree = Tree {
                folding: self.folding,
                stack: root(output * subtrees),
                len: cursor.tile().kept,
                leaves: 0,
            };
            // SAFETY: the tree's stack never reaches past the root that is being added.
            unsafe {
                for subtree in 0..subtrees {
                    tree.next().copy_from(root(output * subtrees + subtree), slot);
                    tree.push();
                }
                tree.finish();
                self.store(At::Cursor(&cursor), tree.stack, tree.len);
            }
        }
        Ok(())
    }

    /// Reduces `count` tiles that have the same outputs to the bottom of the stack. The cursor is left at the last.
    unsafe fn fold_tiles(
        &self,
        evaluator: &mut Evaluator<'_>,
        cursor: &mut Cursor<'_>,
        count: usize,
        [stack, transposed]: [*mut u8; 2],
    ) {
        let (plan, leaf) = (&self.kernel.schedule.plan, self.kernel.leaf);
        let mut tree = Tree { folding: self.folding, stack, len: 0, leaves: 0 };
        // SAFETY: `with_memory` made room for a tree of so many leaves.
        unsafe {
            for first in (0..count).step_by(leaf) {
                for tile in first..count.min(first + leaf) {
                    if tile > 0 {
                        cursor.advance();
                    }
                    let position = cursor.position(plan.kept..plan.axes.len());
                    self.fold(
                        evaluator,
                        At::Cursor(cursor),
                        [tree.next(), transposed],
                        position,
                        tile == first,
                    );
                }
                tree.len = evaluator.tile.kept;
                tree.push();
                if tree.leaves.is_multiple_of(LEAVES_PER_CHECKPOINT) {
                    interrupt::checkpoint();
                }
            }
            tree.finish();
        }
    }

    /// Computes a tile and merges it into a slot of `partials`. The last two arguments are those of the folder's loops.
    #[inline(always)]
    unsafe fn fold(
        &self,
        evaluator: &mut Evaluator<'_>,
        at: At<'_>,
        [partials, transposed]: [*mut u8; 2],
        position: usize,
        fresh: bool,
    ) {
        let is_across = self.kernel.schedule.plan.kept_is_fastest;
        // SAFETY: the tile's values are a matrix of kept by reduced elements or its transpose, and the caller has room
        // for its partials and for a transposed copy.
        unsafe {
            evaluator.compute(at);
            let tile = evaluator.tile;
            let (rows, len) = if is_across { (tile.reduced, tile.kept) } else { (tile.kept, tile.reduced) };
            for Fold { output, size, folder, offset, .. } in &self.folding.folds {
                let (start, pitch) = evaluator.values(*output);
                let mut matrix = Matrix { start, rows, len, pitch: pitch.unwrap_or((len * size) as isize) };
                if self.folding.transposed > 0 {
                    let down = Side { extent: len, to: (rows * size) as isize, from: *size as isize };
                    let across = Side { extent: rows, to: *size as isize, from: matrix.pitch };
                    strided::copy(*size, transposed, start, &[down, across]);
                    matrix = Matrix::dense(transposed, len, rows, *size);
                }
                let fold =
                    if is_across || self.folding.transposed > 0 { folder.across } else { folder.along };
                fold(partials.add(*offset), &matrix, position, fresh);
            }
        }
    }

    /// Finishes a slot of `len` partials for each fold, and writes them to a tile of the outputs.
    #[inline(always)]
    unsafe fn store(&self, at: At<'_>, partials: *mut u8, len: usize) {
        for fold in &self.folding.folds {
            // SAFETY: there is a partial for each output of the tile, and once finished they start with its results.
            unsafe {
                let results = partials.add(fold.offset);
                fold.folder.finish.inspect(|finish| finish(results, len));
                if fold.folder.rescue.is_some_and(|rescue| (rescue.is_needed)(results, len)) {
                    self.doubted.fetch_or(1 << fold.output, Ordering::Relaxed);
                }
                if !self.folding.in_output {
                    self.copy_out(fold, at, results, len);
                }
            }
        }
    }

    /// Copies a tile's `len` consecutive `results` to the output. A rescue leaves what was sound there as it was.
    #[inline(never)]
    unsafe fn copy_out(&self, fold: &Fold, at: At<'_>, results: *mut u8, len: usize) {
        let (schedule, operand) = (&self.kernel.schedule, self.operand(fold));
        let (size, output, mut pitch) =
            (usize::from(schedule.plan.sizes[operand]), at.address(operand).0, len);
        let side = |axis: usize| {
            let extent = at.extent(schedule, axis);
            pitch /= extent;
            Side { extent, to: schedule.plan.axes[axis].strides[operand], from: (pitch * size) as isize }
        };
        let sides: SmallVec<[Side; 4]> = (0..schedule.plan.kept).map(side).collect();
        // SAFETY: the tile has `len` outputs, which a first attempt has written if this is a rescue.
        unsafe {
            if let Some(rescue) = fold.rescue {
                let mut back = sides.clone();
                back.iter_mut().for_each(Side::reverse);
                with_scratch(len * size, |earlier| {
                    BoxCopy::new(size, back).run(earlier, output);
                    (rescue.mend)(results, earlier, len);
                });
            }
            BoxCopy::new(size, sides).run(output, results);
        }
    }
}

/// Pairwise merging of a stream of leaves. The stack holds one subtree for each set bit of `leaves`.
struct Tree<'a> {
    folding: &'a Folding,
    stack: *mut u8,
    /// The partials of each fold in a leaf.
    len: usize,
    leaves: usize,
}

impl Tree<'_> {
    /// Where to write the next leaf.
    #[inline]
    fn next(&self) -> *mut u8 {
        self.stack.wrapping_add(self.leaves.count_ones() as usize * self.folding.slot)
    }

    /// Adds that leaf, merging subtrees of equal size as a binary counter carries.
    #[inline]
    unsafe fn push(&mut self) {
        // SAFETY: the caller wrote the leaf, and below it is a subtree for each trailing one.
        unsafe { self.merge_down(self.next(), self.leaves.trailing_ones()) };
        self.leaves += 1;
    }

    /// Merges what is left into the bottom of the stack, after at least one leaf.
    #[inline]
    unsafe fn finish(&self) {
        // SAFETY: the stack holds this many subtrees below its top one.
        unsafe { self.merge_down(self.next().wrapping_sub(self.folding.slot), self.leaves.count_ones() - 1) };
    }

    #[inline]
    unsafe fn merge_down(&self, mut top: *mut u8, times: u32) {
        for _ in 0..times {
            let below = top.wrapping_sub(self.folding.slot);
            for Fold { folder, offset, .. } in &self.folding.folds {
                // SAFETY: the caller has `times` subtrees below `top`.
                unsafe { (folder.merge)(below.add(*offset), top.add(*offset), self.len) };
            }
            top = below;
        }
    }
}
