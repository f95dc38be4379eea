//! Combining a program's results.
//!
//! Each tile of outputs has a row of tiles to reduce. A few consecutive ones are folded into a
//! *leaf*, and leaves are merged pairwise. The tree depends only on the plan, and threads take whole
//! subtrees, so the result is the same bits however many there are. Rounding error grows with the
//! logarithm of the length, along any axis.
//!
//! If a result may have left the range on the way, the job runs again with a [`Rescue`], which replaces only those.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use ndium_core::plan::{Cursor, OUTPUT, Plan};
use ndium_core::{Program, Reduction, Result};
use ndium_host::{interrupt, threads};
use smallvec::SmallVec;

use super::evaluator::{self, Evaluator, Places};
use super::schedule::{self, Schedule};
use super::scratch::with_scratch;
use crate::kernels::fold::{Folder, Matrix, Rescue};
use crate::kernels::strided::{self, Side};
use crate::{kernels, memory};

/// About how many roundings in sequence a leaf adds.
const ROUNDINGS: usize = 16;

/// A task can be the whole of a reduction, so it has checkpoints of its own.
const LEAVES_PER_CHECKPOINT: usize = 4;

struct Job<'a> {
    schedule: &'a Schedule<'a>,
    folder: Folder,
    /// The tiles to reduce for each tile of outputs.
    depth: usize,
    /// The tiles in a leaf.
    leaf: usize,
    /// The size of the partials for one tile of outputs.
    slot: usize,
    /// Whether a tile's partials are one leaf, and look just like its outputs, and so can be them.
    in_output: bool,
    /// Whether each tile is transposed, so that its short rows can be folded across.
    transposes: bool,
    /// Whether any result calls for the folder's rescue.
    needs_rescue: AtomicBool,
    /// The rescue that this job is, whose output holds the results of the first attempt.
    as_rescue: Option<&'static Rescue>,
}

/// # Safety
/// The conditions of `Backend::reduce`.
pub unsafe fn reduce(reduction: Reduction, program: &Program, plan: &Plan) -> Result<()> {
    let folder = kernels::folder(reduction, program.result()).expect("the reduction is defined for the type");
    let tiling = schedule::tile_reduction(program, plan);
    let schedule = Schedule::new(program, &tiling, false);
    // SAFETY: the caller's conditions, and the first attempt has filled the output before a rescue reads it.
    unsafe {
        if let Some(rescue) = attempt(reduction, &schedule, folder, None)? {
            attempt(reduction, &schedule, (rescue.folder)(), Some(rescue))?;
        }
    }
    Ok(())
}

/// Fills the output, and returns the rescue that it needs, if any.
unsafe fn attempt(
    reduction: Reduction,
    schedule: &Schedule<'_>,
    folder: Folder,
    as_rescue: Option<&'static Rescue>,
) -> Result<Option<&'static Rescue>> {
    let (tiling, plan) = (schedule.tiling, schedule.tiling.plan);
    let (outputs, depth) = (tiling.count(0..plan.kept), tiling.count(plan.kept..plan.axes.len()));
    // A tile adds one rounding if it is folded along its rows, and at most one for every four if across them.
    let per_tile = if plan.kept_is_fastest { tiling.len(plan.kept..plan.axes.len()).div_ceil(4) } else { 1 };
    let leaf = (ROUNDINGS / per_tile).max(1);
    let slot = (tiling.len(0..plan.kept) * folder.size).next_multiple_of(64);
    let dense = |axis: usize| {
        let pitch = tiling.len(axis + 1..plan.kept) * folder.size;
        tiling.axes[axis].tile == 1 || plan.axes[axis].strides[OUTPUT] == pitch as isize
    };
    let are_results = !reduction.is_positional() && folder.finish.is_none();
    let in_output = depth <= leaf && are_results && (0..plan.kept).all(dense);
    let (rows, len) = (tiling.len(0..plan.kept), tiling.len(plan.kept..plan.axes.len()));
    let is_short = folder.transposed.as_ref().is_some_and(|lengths| lengths.contains(&len));
    let transposes = !plan.kept_is_fastest && rows >= 8 && is_short;
    let needs_rescue = AtomicBool::new(false);
    let job = Job { schedule, folder, depth, leaf, slot, in_output, transposes, needs_rescue, as_rescue };

    let grain = if outputs * depth > 1 { schedule::tiles_per_task(schedule) } else { 1 };
    let threads = if depth > leaf && outputs * depth >= 2 * grain { threads::count() } else { 1 };
    // Threads divide the outputs, unless there are too few to keep them evenly busy.
    let wanted = 8 * threads;
    if threads == 1 || outputs >= wanted {
        // SAFETY: the caller's conditions. Tiles do not share output elements.
        threads::for_each_range(outputs, grain.div_ceil(depth), &|tiles| unsafe { job.whole(tiles) });
    } else {
        let span = depth.div_ceil(wanted / outputs).div_ceil(leaf).next_power_of_two() * leaf;
        // SAFETY: the caller's conditions.
        unsafe { job.in_subtrees(outputs, span)? };
    }
    Ok(job.folder.rescue.filter(|_| job.needs_rescue.into_inner()))
}

impl Job<'_> {
    /// Reduces and stores whole tiles of outputs.
    unsafe fn whole(&self, outputs: Range<usize>) {
        self.with_worker(outputs.start * self.depth, |worker| {
            for _ in outputs {
                // SAFETY: the cursor is at the first tile for these outputs.
                unsafe {
                    if self.in_output {
                        let len = worker.cursor.len(0..self.schedule.tiling.plan.kept);
                        worker.stack = worker.cursor.address(OUTPUT).0;
                        self.check(worker.fold(self.depth), len);
                    } else {
                        let place = self.place(&worker.cursor);
                        self.store(place, worker.fold(self.depth));
                    }
                }
            }
        });
    }

    /// Shares out subtrees of `span` tiles, a power of two of leaves, and then merges their roots.
    unsafe fn in_subtrees(&self, outputs: usize, span: usize) -> Result<()> {
        let subtrees = self.depth.div_ceil(span);
        let roots = memory::allocate(outputs * subtrees * self.slot)?;
        let root = |task: usize| roots.start().offset((task * self.slot) as isize).0;
        threads::for_each(outputs * subtrees, &|task| {
            let (output, first) = (task / subtrees, task % subtrees * span);
            // SAFETY: the tiles exist, and each task has a slot of its own.
            self.with_worker(output * self.depth + first, |worker| unsafe {
                root(task).copy_from_nonoverlapping(worker.fold(span.min(self.depth - first)), self.slot);
            });
        });
        for output in 0..outputs {
            let cursor = self.schedule.tiling.cursor(output * self.depth);
            let mut tree = self.tree(root(output * subtrees), &cursor);
            // SAFETY: the tree's stack never reaches past the root that is being added.
            unsafe {
                for subtree in 0..subtrees {
                    tree.next().copy_from(root(output * subtrees + subtree), self.slot);
                    tree.push();
                }
                self.store(self.place(&cursor), tree.finish());
            }
        }
        Ok(())
    }

    #[inline]
    fn with_worker(&self, first_tile: usize, work: impl FnOnce(&mut Worker<'_>)) {
        let levels = self.depth.div_ceil(self.leaf).ilog2() as usize + 1;
        let stack = levels * self.slot + if levels > 1 { self.slot } else { 0 };
        let tile = self.schedule.tiling.packed_len() * self.schedule.program.result().size();
        let tile = tile.next_multiple_of(64);
        let results = if self.schedule.calls.is_empty() { 0 } else { tile };
        let own = stack + results + if self.transposes { tile } else { 0 };
        with_scratch(own + Evaluator::scratch_bytes(self.schedule), |scratch| {
            let mut places = Places::UNSET;
            work(&mut Worker {
                job: self,
                evaluator: Evaluator::new(self.schedule, &mut places, scratch.wrapping_add(own)),
                cursor: self.schedule.tiling.cursor(first_tile),
                stack: scratch,
                results: scratch.wrapping_add(stack),
                transposed: scratch.wrapping_add(stack + results),
            });
        });
    }

    #[inline]
    fn tree(&self, stack: *mut u8, cursor: &Cursor<'_>) -> Tree<'_> {
        Tree { job: self, stack, len: cursor.len(0..self.schedule.tiling.plan.kept), leaves: 0 }
    }

    /// The cursor's tile of outputs, as a copy from its partials.
    #[inline]
    fn place(&self, cursor: &Cursor<'_>) -> (*mut u8, SmallVec<[Side; 4]>) {
        let plan = self.schedule.tiling.plan;
        let side = |axis: usize| Side {
            extent: cursor.extent(axis),
            to: plan.axes[axis].strides[OUTPUT],
            from: (cursor.len(axis + 1..plan.kept) * usize::from(plan.sizes[OUTPUT])) as isize,
        };
        (cursor.address(OUTPUT).0, (0..plan.kept).map(side).collect())
    }

    #[inline]
    unsafe fn store(&self, (output, mut sides): (*mut u8, SmallVec<[Side; 4]>), partials: *mut u8) {
        let len = sides.iter().map(|side| side.extent).product();
        // SAFETY: there is a partial for each output of the tile, and once finished they start with its results.
        unsafe {
            self.folder.finish.inspect(|finish| finish(partials, len));
            self.check(partials, len);
            self.as_rescue.inspect(|rescue| self.mend(rescue, (output, sides.clone()), partials, len));
            strided::copy(self.schedule.tiling.plan.sizes[OUTPUT].into(), output, partials, &mut sides);
        }
    }

    /// Notes whether any of `len` consecutive results needs a rescue.
    #[inline]
    unsafe fn check(&self, results: *const u8, len: usize) {
        // SAFETY: the caller has those results.
        if self.folder.rescue.is_some_and(|rescue| unsafe { (rescue.is_needed)(results, len) }) {
            self.needs_rescue.store(true, Ordering::Relaxed);
        }
    }

    /// Puts what is sound in a tile of the output back among its new `results`.
    #[inline(never)]
    unsafe fn mend(
        &self,
        rescue: &Rescue,
        (output, mut sides): (*mut u8, SmallVec<[Side; 4]>),
        results: *mut u8,
        len: usize,
    ) {
        sides.iter_mut().for_each(|side| std::mem::swap(&mut side.to, &mut side.from));
        // SAFETY: the tile has `len` outputs, which the first attempt wrote, and a slot has room for them.
        with_scratch(self.slot, |earlier| unsafe {
            strided::copy(self.schedule.tiling.plan.sizes[OUTPUT].into(), earlier, output, &mut sides);
            (rescue.mend)(results, earlier, len);
        });
    }
}

/// One thread's state.
struct Worker<'a> {
    job: &'a Job<'a>,
    evaluator: Evaluator<'a>,
    cursor: Cursor<'a>,
    stack: *mut u8,
    results: *mut u8,
    transposed: *mut u8,
}

impl Worker<'_> {
    /// Reduces the next `tiles` tiles, which have the same outputs, and returns their partials.
    #[inline]
    unsafe fn fold(&mut self, tiles: usize) -> *mut u8 {
        let (plan, folder) = (self.job.schedule.tiling.plan, &self.job.folder);
        let reduced = plan.kept..plan.axes.len();
        let fold = if plan.kept_is_fastest || self.job.transposes { folder.across } else { folder.along };
        let mut tree = self.job.tree(self.stack, &self.cursor);
        // SAFETY: `with_worker` made room for the tallest tree, a tile's results and the evaluator.
        unsafe {
            for first in (0..tiles).step_by(self.job.leaf) {
                let leaf = tree.next();
                for tile in first..tiles.min(first + self.job.leaf) {
                    let (count, position) =
                        (self.cursor.len(reduced.clone()), self.cursor.position(reduced.clone()));
                    fold(leaf, &self.matrix(tree.len, count), position, tile == first);
                    self.cursor.advance();
                }
                tree.push();
                if tree.leaves.is_multiple_of(LEAVES_PER_CHECKPOINT) {
                    interrupt::checkpoint();
                }
            }
            tree.finish()
        }
    }

    /// The values of the cursor's tile, which has `count` for each of its `outputs`.
    #[inline]
    unsafe fn matrix(&mut self, outputs: usize, count: usize) -> Matrix {
        let schedule = self.job.schedule;
        let size = schedule.program.result().size();
        let (rows, len) =
            if schedule.tiling.plan.kept_is_fastest { (count, outputs) } else { (outputs, count) };
        // SAFETY: as in `fold`.
        unsafe {
            self.evaluator.load(&self.cursor, (rows, len));
            let start = if schedule.calls.is_empty() {
                self.evaluator.input()
            } else {
                self.evaluator.store(0, 0..rows * len, self.results, 0);
                self.results
            };
            let mut matrix = Matrix::dense(start, rows, len, size);
            // Only a plain input, read where it lies, is cut into lines.
            if schedule.tiling.lines.is_some() {
                matrix.pitch = evaluator::line_stride(schedule, 0);
            }
            if !self.job.transposes {
                return matrix;
            }
            let turned = Matrix::dense(self.transposed, len, rows, size);
            let down = Side { extent: len, to: turned.pitch, from: size as isize };
            let across = Side { extent: rows, to: size as isize, from: matrix.pitch };
            strided::copy(size, self.transposed, matrix.start, &mut [down, across]);
            turned
        }
    }
}

/// Pairwise merging of a stream of leaves. The stack holds one subtree for each set bit of `leaves`.
struct Tree<'a> {
    job: &'a Job<'a>,
    stack: *mut u8,
    /// The partials in each leaf.
    len: usize,
    leaves: usize,
}

impl Tree<'_> {
    /// Where to write the next leaf.
    #[inline]
    fn next(&self) -> *mut u8 {
        self.stack.wrapping_add(self.leaves.count_ones() as usize * self.job.slot)
    }

    /// Adds that leaf, merging subtrees of equal size as a binary counter carries.
    #[inline]
    unsafe fn push(&mut self) {
        // SAFETY: the caller wrote the leaf.
        unsafe { self.merge_down(self.next(), self.leaves.trailing_ones()) };
        self.leaves += 1;
    }

    /// Merges what is left, after at least one leaf.
    #[inline]
    unsafe fn finish(self) -> *mut u8 {
        // SAFETY: the stack holds this many subtrees below its top one.
        unsafe { self.merge_down(self.next().wrapping_sub(self.job.slot), self.leaves.count_ones() - 1) };
        self.stack
    }

    #[inline]
    unsafe fn merge_down(&self, mut top: *mut u8, times: u32) {
        for _ in 0..times {
            // SAFETY: the caller has `times` subtrees below `top`.
            unsafe {
                (self.job.folder.merge)(top.sub(self.job.slot), top, self.len);
                top = top.sub(self.job.slot);
            }
        }
    }
}
