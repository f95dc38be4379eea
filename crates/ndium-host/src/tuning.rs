//! The tuning table: the block sizes, grains and thresholds of every kernel.
//!
//! A number that follows a cache or the SIMD level is a function of the [`Processor`]. The others are constants,
//! which cost nothing to read. They suit both measured processors, and times are those of the Zen 5 unless another is
//! named. A *grain* is the least work that is worth a task or a thread.
//!
//! A number that cuts a sum, such as the depth of a product's block, decides its rounding. Changing one changes bits.

use crate::processor::Processor;
use crate::simd::Level;

/// Sharing work, and stopping it.
pub mod threads {
    use std::time::Duration;

    /// Enough tasks that a thread which starts late or runs slowly holds nobody up for long.
    pub const TASKS_PER_THREAD: usize = 16;
    /// The most grains between two checkpoints. Most kernels' grain is a few microseconds of work.
    pub const MOST_GRAINS: usize = 256;
    /// The steps of a plain loop between two checkpoints.
    pub const CHECKPOINT_STEPS: usize = 1 << 16;
    /// How long an idle helper waits for more work: a few times what waking one costs.
    pub const LINGER: Duration = Duration::from_micros(200);
    /// How long a helper stays at most. Its thread may have taken it up only to fill a wait of its own.
    pub const LIFETIME: Duration = Duration::from_millis(5);
}

/// The pool of working memory.
pub mod scratch {
    /// The bytes that a thread keeps in each size class. A packed block of a product fits.
    pub const KEPT_BYTES: usize = 2 << 20;
    /// The most blocks that it keeps in one class: as many as a small decomposition holds at once.
    pub const KEPT_BLOCKS: usize = 16;
    /// From this size, a block that a thread cannot keep goes to the cache, since `malloc` would unmap it.
    pub const CACHED_FROM: usize = 128 << 10;
    /// Up to this size, the classes are powers of two, so that the levels of a recursion reuse each other's blocks.
    pub const COARSE_UP_TO: usize = 32 << 20;
}

/// Level 1 of the BLAS.
pub mod level1 {
    /// The grain in bytes of one operand: about 4 us from the second-level cache.
    pub const GRAIN_BYTES: usize = 192 << 10;
    /// Elements that are converted at a time. The buffers stay in the first-level cache.
    pub const STAGE: usize = 512;
    /// The longest run for a kernel that sums. Each lane then adds at most a few hundred terms in order.
    pub const SUM_RUN: usize = 4096;
    /// The longest run for the kernel of `iamax`, which reads it a second time to find the index.
    pub const SEARCH_RUN: usize = 2048;
    /// Up to this many elements go one at a time, since masked loads and stores stall beside recent stores.
    pub const FEW: usize = 4;
    /// The most branches of a sum that threads share.
    pub const MOST_BRANCHES: usize = 64;
}

/// Level 2 of the BLAS.
pub mod level2 {
    /// The grain in bytes of the matrix: over 1 us from the second-level cache.
    pub const GRAIN_BYTES: usize = 128 << 10;
    /// The longest row or column for one call of a kernel. The vector beside it then stays in the first-level cache.
    pub const LONGEST_LINE: usize = 4096;
    /// Elements of the matrix that are converted at a time.
    pub const STAGE: usize = 4096;
    /// Up to this many rows, threads take columns instead: for a row-major matrix, and for a column-major one.
    pub const FEW_ROWS: [usize; 2] = [16, 512];
    /// From this length, `ger` adds line by line. Shorter lines are better served by the tiles of a product.
    pub const GER_FROM: usize = 96;
    /// From this order, `symv` of a full triangle has a kernel of its own.
    pub const SYMV_FROM: usize = 12;
    /// Columns in a panel of a triangle.
    pub const PANEL: usize = 16;
    /// Below this length a plain loop beats a kernel, whose partial stores the next line must wait for.
    pub const SHORT_LINE: usize = 16;
}

/// Level 3 of the BLAS.
pub mod level3 {
    use super::*;

    /// The rows and the depth of a packed block of `A` (BLIS's `MC` and `KC`), for elements of `size` bytes and an
    /// inner dimension `k`. The block takes half of the second-level cache, or less where a Zen 3 measured faster so.
    #[inline]
    pub fn block(processor: Processor, size: usize, k: usize, b_is_column_major: bool) -> [usize; 2] {
        if k >= 512 && b_is_column_major {
            // Passing over a `B` that needs no packing is cheap, so the block trades rows for fewer passes over `C`.
            return [processor.l2 / 2 / 512 / size, 512];
        }
        let bytes = if processor.level == Level::Avx512 { processor.l2 / 2 } else { processor.l2 / 8 * 3 };
        // With few terms, writing `C` is most of the work, and long columns are faster to write.
        let taller = if k <= 32 { 4 } else { 1 };
        [(bytes / 256 / size).min(384) * taller, if size > 8 { 192 } else { 256 }]
    }

    /// An operand that spans no more bytes than this stays in the first-level cache without packing.
    #[inline]
    pub fn resident_bytes(processor: Processor) -> usize {
        1 << processor.l1.ilog2()
    }

    /// Lines more bytes apart than this fall into few sets of the cache, and are beyond the prefetcher.
    pub const SCATTERED_BYTES: usize = 1024;
    /// Beyond this many columns of `B`, an `A` that is not resident is packed whatever its stride.
    pub const PACKED_BEYOND: usize = 128;
    /// Columns of an `A` that is used too little to pack, read at a time: as many as the prefetcher follows.
    pub const STREAMS: usize = 16;
    /// The most columns of `B` for which a shallow `A` is streamed so.
    pub const STREAMED_UP_TO: usize = 64;
    /// The rows of a streamed block: in general, and for a `B` of at most two tiles.
    pub const STREAMED_ROWS: [usize; 2] = [1024, 2048];
    /// Bytes in a row of a packed strip of `B`: whole tiles, and an odd number of cache lines. Three lines were 9%
    /// slower than these nine for complex products of order 1024.
    pub const STRIP_BYTES: usize = 576;
    /// The most columns between two checkpoints, in whole tiles of any width. The first pass over a new `C` faults in
    /// the pages of all its columns, which takes far longer than the arithmetic.
    pub const CHECKPOINT_COLS: usize = 48 << 4;
    /// From this depth, a tile prefetches its part of `C`, and threads prefer rows to columns.
    pub const PREFETCH_DEPTH: usize = 32;
    /// The grain in multiplications of whole registers: about 3.5 us.
    pub const GRAIN: usize = 24 << 10;
    /// What moving an element costs, in multiplications.
    pub const MOVE_COST: usize = 8;
    /// With every size below the first of these, a product needs no blocks. Below the second, its volume decides.
    pub const SMALL: [usize; 2] = [32, 128];
    /// The most rows, and the most columns and terms, of a real product that needs no tile.
    pub const NARROW: [usize; 2] = [16, 8];
    /// The side of a block that is converted, mirrored or computed in scratch memory.
    pub const STAGE: usize = 256;
    /// Up to this order of `C`, threads may share a long inner dimension.
    pub const SPLIT_ORDER: usize = 192;
    /// The least part of that dimension that one takes. It is twice this for 16-bit types.
    pub const SPLIT_DEPTH: usize = 1024;
    /// What the partial sums of such a product may take together.
    pub const PARTIAL_BYTES: usize = 2 << 20;
    /// Up to this many elements of `A`, a product of [few dots](is_few_dots) goes through `gemv`.
    pub const DOTS_UP_TO: usize = 1 << 16;

    /// Whether packing would be most of the work, given contiguous rows of `A` and columns of `B`.
    #[inline]
    pub fn is_few_dots([m, n, k]: [usize; 3]) -> bool {
        k >= 64 && (n <= 3 || m.max(n) <= 6)
    }

    /// From these `n` and `k`, a `C` whose columns fill half a register or less is computed transposed.
    pub const TRANSPOSED_FROM: [usize; 2] = [32, 16];
    /// From this shape of `A`, computing half of `A A'` and mirroring it pays.
    pub const GRAM_FROM: [usize; 2] = [16, 64];
    /// The largest triangle that is not halved. Its packed right sides fill a first-level cache.
    pub const TRIANGLE_LEAF: usize = 128;
    /// The grain of a stack in multiplications: about 5 us.
    pub const BATCH_GRAIN: usize = 256 << 10;
    /// What starting one product of a stack costs, in multiplications.
    pub const BATCH_OVERHEAD: usize = 256;
    /// Bytes of small matrices that go through a strip of columns together, and stay in the first-level cache.
    pub const BATCH_BYTES: usize = 8 << 10;
    /// The most columns, and the greatest depth, of a stack that takes that route.
    pub const BATCH_UP_TO: usize = 64;
    /// Fewer points than this are left to the kernels of small products, which take less to start.
    pub const FEWEST_POINTS: usize = 64;
    /// The grain in points: 2 to 7 us on a Zen 3.
    pub const POINTS_GRAIN: usize = 4096;
    /// The rows and the depth of a packed block of integers.
    pub const INTEGER_BLOCK: usize = 256;
    /// The grain in multiplications of integers.
    pub const INTEGER_GRAIN: usize = 128 << 10;
    /// Up to this many multiplications, integers are not packed.
    pub const INTEGER_SMALL: usize = 512;
}

/// Dense decompositions.
pub mod dense {
    use super::*;

    /// How many reflectors to apply at once to `cols` columns of so many `bytes` in all, or 1 if products do not pay.
    /// They do not while the matrix fits a Zen 5's first-level cache, and wider blocks need more columns to repay
    /// their triangular factor.
    #[inline]
    pub fn reflector_block(cols: usize, bytes: usize) -> usize {
        match cols {
            _ if cols < 16 || bytes <= 48 << 10 => 1,
            ..192 => 16,
            192..640 => 32,
            _ => WIDEST_REFLECTOR_BLOCK,
        }
    }

    /// About the largest order at which a matrix in each lane beats the general routine, for parts of `size` bytes.
    #[inline]
    pub fn lanes_up_to(level: Level, size: usize, is_eigenproblem: bool) -> usize {
        match (is_eigenproblem, level.vector_bytes() / size) {
            (true, 2) => 7,
            (true, 4) => 12,
            (true, _) | (false, 2) => 16,
            (false, _) => LARGEST_IN_LANES,
        }
    }

    /// Whether the SVD of a matrix that is not wide starts with a QR factorisation, which runs at the speed of
    /// products.
    #[inline]
    pub fn is_tall([m, n]: [usize; 2]) -> bool {
        2 * m > 3 * n && m * n > 2048
    }

    /// The number of shifts in a sweep of the QR iteration on a matrix of order `n`.
    #[inline]
    pub fn shift_count(n: usize) -> usize {
        (n / 10).clamp(16, 80) / 2 * 2
    }

    /// The widest block of reflectors, which is also the panel of a sparse QR factorisation.
    pub const WIDEST_REFLECTOR_BLOCK: usize = 64;
    /// Fewer reflectors than this are applied one by one.
    pub const FEWEST_BLOCKED: usize = 8;
    /// The largest order that any routine takes in lanes.
    pub const LARGEST_IN_LANES: usize = 22;
    /// The most rows, columns and right sides of a quick attempt at a solution or a decomposition.
    pub const SMALL_ORDER: usize = 32;
    /// The most rows, and the most columns with the right sides, of one at a fit.
    pub const SMALL_FIT: [usize; 2] = [256, 128];
    /// The largest order of one at an exponential.
    pub const SMALL_EXPONENTIAL: usize = 128;
    /// Up to this many bytes of their working memory are on the stack.
    pub const SMALL_STACK: usize = 7 << 10;
    /// The width of a recursion's base case: whole cache lines of every type.
    pub const PANEL: usize = 16;
    /// The bytes up to which LU takes a block whole: one that is wider than a panel, and one that is not.
    pub const LU_LEAF_BYTES: [usize; 2] = [8 << 10, 128 << 10];
    /// The same for Cholesky's factorisation of a block that is wider than a panel.
    pub const CHOLESKY_LEAF_BYTES: usize = 40 << 10;
    /// What exchanging two elements costs, in multiplications of a product.
    pub const EXCHANGE_COST: usize = 32;
    /// Right sides that are substituted together. They stay in the first-level cache.
    pub const SIDES_TOGETHER: usize = 32;
    /// Rows that are summed in the working precision, before their sum is added in `f64`. Like terms all round one
    /// way, so one sum over a million rows of `f32` would keep only three digits.
    pub const SUM_ROWS: usize = 1024;
    /// The largest tridiagonal or bidiagonal problem that QR steps solve. They cost its square in dependent steps.
    pub const QR_STEPS_UP_TO: usize = 24;
    /// The largest real and complex orders that chase one bulge at a time. At 128, windows are 20% faster for `f64`.
    pub const ONE_BULGE_UP_TO: [usize; 2] = [110, 75];
    /// An active block of this order is finished in one window.
    pub const LAST_WINDOW: usize = 48;
    /// The most bulges that travel together. The products cost the same for longer chains, and the windows more.
    pub const MOST_BULGES: usize = 10;
    /// Rows of the eigenvectors of a Schur form that are solved between two products.
    pub const EIGENVECTOR_ROWS: usize = 16;
    /// Threads take runs of this many columns of a sweep in rotation, so that each meets the same ones at every step.
    pub const SWEEP_RUN: usize = 16;
    /// The grain of a sweep in bytes: a few microseconds, where sharing costs one.
    pub const SWEEP_GRAIN: usize = 192 << 10;
    /// The grain of a copy or a search in bytes: about 10 us.
    pub const PASS_GRAIN: usize = 256 << 10;
    /// The grain of a factorisation's update in multiplications: about 10 us in `f64`.
    pub const UPDATE_GRAIN: usize = 400_000;
    /// The grain of a secular equation in terms: about 20 us.
    pub const SECULAR_GRAIN: usize = 8192;
    /// The grain of a stack in multiplications.
    pub const STACK_GRAIN: usize = 200_000;
    /// What starting on one matrix of a stack costs, in multiplications.
    pub const STACK_OVERHEAD: usize = 8_000;
    /// From this many multiplications, a few matrices do better one after another, each with every thread.
    pub const STACK_SERIAL_FROM: usize = 1 << 26;
    /// The grain of a stack in lanes, in multiplications: about 5 us.
    pub const LANES_GRAIN: usize = 100_000;
}

/// Fourier transforms.
pub mod fft {
    /// The longest line that rustfft takes whole. With its scratch and tables, it fills the second-level cache.
    pub const LONGEST_SHORT: usize = 1 << 14;
    /// Contiguous lines are taken by about this many bytes, which stay in the first-level cache.
    pub const PANEL_BYTES: usize = 8 << 10;
    /// Strided ones are taken so that each visit to memory has this many bytes.
    pub const VISIT_BYTES: usize = 256;
    /// Visits are shorter where a panel would otherwise exceed this, and leave the second-level cache.
    pub const MOST_PANEL_BYTES: usize = 512 << 10;
    /// The grain of transforms in numbers: about 5 us.
    pub const PANEL_GRAIN: usize = 4096;
    /// The grain in numbers of a pass that only streams through them.
    pub const PASS_GRAIN: usize = 1 << 13;
    /// How many elements ahead a strided line is fetched. The processor does not foresee strides beyond a page.
    pub const AHEAD: usize = 8;
    /// The most plans that a thread keeps for itself.
    pub const MOST_PLANS: usize = 32;
    /// The bytes of the largest of those.
    pub const SMALL_PLAN: usize = 128 << 10;
}

/// Sorting, searching and selection.
pub mod sort {
    /// The fewest keys that are shared among threads: some tens of microseconds of work.
    pub const SHARED_FROM: usize = 1 << 14;
    /// The grain of a plain pass in elements: a few microseconds.
    pub const PASS_GRAIN: usize = 1 << 14;
    /// About how many elements of short rows are sorted at a time. Their keys stay in the first-level cache.
    pub const ROWS_BLOCK: usize = 1 << 11;
    /// From this many keys, a better median saves more than a larger sample costs.
    pub const SAMPLED_FROM: usize = 1 << 12;
    /// From this length a row leaves the second-level cache, and fetching its ties again costs more than the sort.
    pub const UNCACHED_FROM: usize = 1 << 17;
    /// The slots of the table of a row's distinct values, which fills most of the first-level cache.
    pub const DISTINCT_SLOTS: usize = 1 << 12;
    /// Binary searches that go in step, so that their cache misses overlap.
    pub const SEARCH_BATCH: usize = 16;
    /// The grain in searches.
    pub const SEARCH_GRAIN: usize = 1 << 9;
    /// With fewer of 64 elements selected than this, it is quicker to visit them than to compress registers.
    pub const COMPRESSED_FROM: usize = 10;
}

/// Sparse products and factorisations.
pub mod sparse {
    use super::*;

    /// A larger output would not stay in the last cache anyway, so it is stored past the caches. That saves a quarter
    /// of a product with 32 columns.
    #[inline]
    pub fn streamed_bytes(processor: Processor) -> usize {
        2 * processor.l3
    }

    /// A longer row is cut into pieces of this many entries, which threads share.
    pub const ROW_PIECE: usize = 1 << 13;
    /// The grain of a product with a dense matrix, in multiplications: about 10 us.
    pub const PRODUCT_GRAIN: usize = 1 << 14;
    /// The grain of a sum or product of two sparse matrices, in entries.
    pub const COMBINE_GRAIN: usize = 1 << 13;
    /// Rows up to this length are added in one unrolled chain, which takes 0.7 of the time of adding in fours.
    pub const SHORT_ROW: usize = 8;
    /// Consecutive rows whose lengths are compared at once. It is a little faster than 16.
    pub const ROW_GROUP: usize = 8;
    /// The most rows between two looks for a group of one length.
    pub const MOST_RAGGED: usize = 256;
    /// A longer row's product with a vector is added pairwise.
    pub const PAIRWISE_LEAF: usize = 256;
    /// How many entries ahead a product with a vector prefetches. It saves a tenth beyond the second-level cache.
    pub const AHEAD: usize = 256;
    /// Supernodes pay from this many multiplications for each entry of the factors.
    pub const SUPERNODAL_FROM: f64 = 20.0;
    /// faer's threads lose on fewer multiplications than this.
    pub const THREADED_FROM: f64 = 2e9;
    /// The most right sides that one thread solves at once, which bounds the workspace.
    pub const SIDES_TOGETHER: usize = 32;
    /// Up to this many columns, even factors that fill in completely take a fraction of a second.
    pub const QUICK_UP_TO: usize = 1500;
}

#[test]
fn the_formulas_give_the_measured_values() {
    let cases = [(4, 100, false), (8, 100, false), (16, 32, false), (8, 512, true)];
    let blocks = |processor| cases.map(|(size, k, direct)| level3::block(processor, size, k, direct));
    assert_eq!(blocks(Processor::ZEN_3), [[192, 256], [96, 256], [192, 192], [64, 512]]);
    assert_eq!(blocks(Processor::ZEN_5), [[384, 256], [256, 256], [512, 192], [128, 512]]);
    for processor in [Processor::ZEN_3, Processor::ZEN_5] {
        assert_eq!(
            [level3::resident_bytes(processor), sparse::streamed_bytes(processor)],
            [32 << 10, 64 << 20]
        );
    }
}

/// The CPU's fused primitives.
pub mod fused {
    use super::*;

    /// The bytes in a block of a convolution's patches: half the second-level cache of a Zen 5, and no less on a Zen 3.
    #[inline]
    pub fn block_bytes(processor: Processor) -> usize {
        (processor.l2 / 2).max(512 << 10)
    }

    /// Longer rows leave the second-level cache between passes. The engine then does as well, and can share one among threads.
    pub const LONGEST_ROW: usize = 1 << 16;
    /// Shorter rows leave a register of a variance half empty, and the engine packs several into one.
    pub const SHORTEST_ROW: usize = 32;
    /// With fewer rows, what is kept of each block of columns would be large beside the input.
    pub const FEWEST_ROWS: usize = 64;
    /// The grain in elements of softmax, the norms and variance.
    pub const ROWS_GRAIN: usize = 1 << 13;
    /// The grain in terms of a panel's distances.
    pub const DISTANCE_GRAIN: usize = 1 << 12;
    /// The grain in elements of packing those panels.
    pub const PACKING_GRAIN: usize = 1 << 14;
    /// The fewest results along the last axis that repay a correlation's registers.
    pub const SHORTEST_TAPS_ROW: usize = 8;
    /// The grain in terms of a correlation.
    pub const TAPS_GRAIN: usize = 1 << 17;
    /// The values in a part of a grouped reduction that has totals of its own.
    pub const GROUPS_GRAIN: usize = 1 << 16;
    /// The most such parts.
    pub const MOST_GROUP_PARTS: usize = 16;
    /// The points that pass by a panel while it is in the first cache.
    pub const DISTANCE_BLOCK: usize = 32;
    /// The coordinates that are summed in registers before the sum joins the total.
    pub const DISTANCE_DEPTH: usize = 128;
    /// The terms that are summed in registers before the sum joins the total.
    pub const TAPS_DEPTH: usize = 256;
    /// The results in a task of a correlation: a whole number of tiles at every level.
    pub const TAPS_PIECE: usize = 1024;
    /// The elements that are exponentiated at a time. They and their results stay in the first cache.
    pub const SOFTMAX_RUN: usize = 1024;
    /// The elements that are read twice while they are in the first-level cache.
    pub const VARIANCE_BLOCK: usize = 1 << 10;
    /// A longer row of a variance is shared among threads, in parts.
    pub const VARIANCE_PART: usize = 1 << 16;
    /// The most such parts.
    pub const MOST_VARIANCE_PARTS: usize = 256;
}

/// Programs: their tiles, and the loops of the CPU's engine.
pub mod engine {
    /// In a reduction, a row of this many elements repays a tile of its own.
    pub const LONG_ROW: usize = 256;
    /// A shorter row does not fill the registers of a reduction's kernel.
    pub const SHORTEST_IN_PLACE: usize = 32;
    /// A transposed tile's lines, in bytes of the transposed operand.
    pub const TRANSPOSED_LINES: usize = 512;
    /// The same for its runs.
    pub const TRANSPOSED_RUN: usize = 2048;
    /// The size of a register. Smaller ones spend more on calls, and larger ones leave the first cache.
    pub const REGISTER_BYTES: usize = 4096;
    /// The size of a tile that is read where it lies.
    pub const TILE_BYTES: usize = 8 * REGISTER_BYTES;
    /// How many bytes ahead of a stencil's leading view its memory is fetched.
    pub const STENCIL_AHEAD: usize = 8 << 10;
    /// About how many roundings in sequence a leaf of a reduction adds.
    pub const LEAF_ROUNDINGS: usize = 16;
    /// A task can be the whole of a reduction, so it has checkpoints of its own.
    pub const LEAVES_PER_CHECKPOINT: usize = 4;
    /// Views that are further apart than this do not share the second cache.
    pub const STENCIL_NEAR: usize = 256 << 10;
    /// A shorter run is too near the processor, or too near itself, to gain from being read at two places.
    pub const TWO_PLACES_FROM: usize = 16 << 10;
    /// A row shorter than this costs more to start than to copy.
    pub const SHORT_COPY: usize = 8;
    /// The pieces in a group of a scan. Each level is a pass over memory, and one level serves a million elements.
    pub const SCAN_GROUP: usize = 64;
    /// The grain of a scan, in elements.
    pub const SCAN_GRAIN: usize = 1 << 13;
    /// The bytes of an element-wise operand times the cost of its steps that are worth a task: two to three microseconds.
    pub const GRAIN_BYTES: usize = 1 << 17;

    /// The bytes of a result, and of all the operands together, from which it is stored past the caches. That begins to
    /// pay at about twice the last cache on a Zen 3, and a little more than that cache on a Zen 5.
    #[inline]
    pub fn streamed_bytes(processor: super::Processor) -> [usize; 2] {
        [processor.l3 / 2, processor.l3 / 8 * if processor.level == super::Level::Avx512 { 10 } else { 15 }]
    }
}

/// Work on so few elements that the call would cost more than they do.
pub mod short {
    /// Up to so many consecutive bytes, a loop compiled for the baseline ends before a kernel has been found and started.
    pub const LOOP_BYTES: usize = 256;
    /// Up to so many bytes, `memcpy` and `memset` are as quick as a kernel.
    pub const COPIED_BYTES: usize = 4096;
    /// Up to so many elements, a plain loop takes a variance before a program has been built.
    pub const SCALAR_LOOP: usize = 64;
    /// Up to so many elements, `==` is a plain loop, which stops at the first difference. Larger arrays start with so many.
    pub const COMPARED: usize = 512;
    /// Up to so many strided elements, it ends before a plan has been found and the elements packed.
    pub const STRIDED: usize = 256;
    /// A longer vector with gaps is packed in pieces of so many bytes, three of which stay in the first cache.
    pub const LANE_BYTES: usize = 4096;
    /// Up to so many bytes in each operand, a formula is computed step by step. Its temporaries then stay in the first
    /// cache, and cost less than planning would.
    pub const STEPWISE_BYTES: usize = 16 << 10;
    /// From so many elements in a row, a loop over the user's closure repays a look at the processor's SIMD level.
    pub const WIDE_LOOP: usize = 16;
    /// A kernel takes a row of fewer elements one at a time, and of any type takes one of so many bytes in vectors.
    pub const CHUNK: usize = 16;
    /// See [`CHUNK`].
    pub const CHUNK_BYTES: usize = 128;
    /// Up to so many rows that fill a kernel's registers, a call for each costs less than finding a plan.
    pub const FEW_ROWS: usize = 32;
    /// The same for shorter rows, as a number of elements in all.
    pub const FEW_ELEMENTS: usize = 100;
    /// A plan too would call the kernel for each row of so many elements.
    pub const LONG_ROW: usize = 48;
}

/// Buffers for arrays, and the caches of the runtime.
pub mod memory {
    /// From this size a buffer starts on a cache line. Below it, aligning costs more than it saves.
    pub const ALIGNED_FROM: usize = 1 << 10;
    /// From this size a buffer is cached, since the system allocator may hand its pages back.
    pub const CACHED_FROM: usize = 1 << 15;
    /// The free blocks of each size that a thread keeps, below [`ALIGNED_FROM`] and from it: at most 1.7 MiB in all.
    pub const KEPT_BLOCKS: [usize; 2] = if EXACT { [0; 2] } else { [16, 4] };
    /// A build for a memory checker asks for exactly each buffer's bytes and keeps none, since padding would hide an
    /// overrun from it, and reuse a dangling view.
    pub const EXACT: bool = option_env!("NDIUM_EXACT_BUFFERS").is_some();
    /// The pairs of plans that each thread keeps.
    pub const PLAN_SETS: usize = 128;
    /// The formulas whose memory a thread keeps: as many as the operands of a deeply nested expression hold at once.
    pub const POOLED_FORMULAS: usize = 16;
}

/// Operations that choose between ways of composing primitives.
pub mod composed {
    /// The fewest positions in a block of a convolution, for the filters to be read seldom enough.
    pub const FEWEST_POSITIONS: usize = 192;
    /// Copying so many elements for `searchsorted` takes about as long as the calls of a search by rounds.
    pub const COPIED: usize = 1 << 15;
    /// The same for each step of each value's search.
    pub const COPIED_PER_STEP: usize = 32;
    /// A round gathers about so many elements, or at least [`FEWEST_PARTS`] for each value.
    pub const GATHERED: usize = 256;
    /// The fewest parts that a round cuts each value's stretch into.
    pub const FEWEST_PARTS: usize = 4;
}
