//! Reductions of the rows in each group. Their results repeat.

use ndium_core::primitive::Matrices;
use ndium_core::{Call, DType, Kind, Operand, Reduction, Result, Scalar};

use super::reduce::total_size;
use super::sort::{Items, Rows};
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// A row this wide is read in whole sectors wherever it lies, and sorting its number costs little beside it.
const NARROWEST_SORTED: usize = 8;
/// So few numbers are sorted in one launch, and their floats then add up nearly in the order of a plain loop.
const MOST_SORTED: usize = 4096;
/// The most shared memory for a block's own sums.
const PRIVATE_BYTES: usize = 48 << 10;
const THREADS: usize = 512;
/// The terms that a thread loads at once.
const AHEAD: usize = 4;
/// Each level of pieces has 2^5 of the one before.
const RADIX_BITS: usize = 5;

struct Grouping<'a> {
    gpu: &'a Gpu,
    numbers: &'a Operand,
    /// Without any, each row is a single 1.
    rows: Option<(DType, Matrices)>,
    output: &'a Operand,
}

pub unsafe fn run(gpu: &Gpu, reduction: Reduction, empty: Scalar, call: &Call<'_>) -> Result<()> {
    let rows = call.inputs.get(1).map(|rows| (rows.dtype, rows.matrix()));
    let job = Grouping { gpu, numbers: call.inputs[0], rows, output: call.outputs[0] };
    let suits_tally =
        |&(dtype, Matrices { shape: [count, width], .. }): &(DType, Matrices)| match dtype.kind() {
            Kind::Complex => false,
            Kind::Float => width < NARROWEST_SORTED && count > MOST_SORTED,
            _ => true,
        };
    // SAFETY: the caller's conditions.
    unsafe {
        if reduction == Reduction::Sum && rows.iter().all(suits_tally) && job.tally()? {
            return Ok(());
        }
        job.by_segments(reduction, empty)
    }
}

impl Grouping<'_> {
    /// The address of the rows, and their strides.
    fn values(&self) -> [usize; 3] {
        self.rows.map_or([0; 3], |(_, rows)| {
            [rows.address.0.addr(), rows.strides[0] as usize, rows.strides[1] as usize]
        })
    }

    /// Adds with atomics. It returns false if a sum of floats cancelled too far for that.
    unsafe fn tally(&self) -> Result<bool> {
        let Grouping { gpu, numbers, output, .. } = *self;
        let (dtype, [groups, width]) = (self.rows.map_or(DType::I64, |rows| rows.0), output.matrix().shape);
        let ((count, stride), cells) = (numbers.vector(), groups * width);
        let sum_bytes = cells * size_of::<u64>() * if dtype.is_field() { 2 } else { 1 };
        let (is_private, threads) = (sum_bytes <= PRIVATE_BYTES, gpu.block_of(THREADS));
        // A block with sums of its own must add many more terms than it hands on.
        let share = (AHEAD * threads).max(if is_private { 4 * cells } else { 0 });
        let blocks = (count * width).div_ceil(share).min(4 * gpu.multiprocessors());

        let types = [("T", dtype)];
        let constants =
            [("THREADS", threads), ("PRIVATE", is_private.into()), ("COUNTING", self.rows.is_none().into())];
        let file = include_str!("../kernels/tally.cu");
        let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };
        let terms = || {
            let terms = [count, width, groups, numbers.address.0.addr(), stride as usize];
            Arguments::default().sizes(terms.into_iter().chain(self.values())).shared(if is_private {
                sum_bytes
            } else {
                0
            })
        };
        // SAFETY: the caller's conditions. Each cell has its sums and its scale, and the kernels check each number.
        unsafe {
            if !dtype.is_field() {
                gpu.fill(output.address, sum_bytes, 0)?;
                let arguments = terms().address(output.address).size(0).size(0);
                return gpu.launch_blocks(&kernel("add_terms"), blocks, threads, arguments).map(|()| true);
            }
            // No limb overflows, even if one group has every term.
            let bits = (62 - count.next_power_of_two().ilog2() as usize).min(52);
            let zeros = gpu.take_filled(sum_bytes + cells * size_of::<u32>(), 0)?;
            let scales = zeros.start().offset(sum_bytes as isize);
            let tables = |arguments: Arguments| arguments.address(zeros.start()).address(scales).size(bits);
            gpu.launch_blocks(&kernel("find_scales"), blocks, threads, terms().address(scales))?;
            gpu.launch_blocks(&kernel("add_terms"), blocks, threads, tables(terms()))?;
            let rounding = tables(Arguments::default().size(cells)).address(output.address);
            Ok(!gpu.raises_flag(|flag| gpu.launch(&kernel("round_sums"), cells, rounding.address(flag)))?)
        }
    }

    /// Sorts the numbers, by as many digits as they have, and then reads each group's rows in their order.
    unsafe fn by_segments(&self, reduction: Reduction, empty: Scalar) -> Result<()> {
        let Grouping { gpu, numbers, output, .. } = *self;
        let (dtype, [groups, width]) = (self.rows.expect("counts are tallied").0, output.matrix().shape);
        let ((count, stride), word) = (numbers.vector(), size_of::<i64>());
        let number = if u32::try_from(groups).is_ok() { DType::U32 } else { DType::U64 };
        let mut order = Rows::new(gpu, number, [1, count], false);
        order.digits = (groups.ilog2() / 8 + 1) as usize;
        let levels = (count.ilog2() as usize).saturating_sub(1) / RADIX_BITS;
        let pieces = |level: usize| (count >> (level * RADIX_BITS)) * width;
        let piece_bytes = (1..=levels).map(pieces).sum::<usize>() * total_size(reduction, output.dtype);
        let held = [
            gpu.take(count * number.size())?,
            gpu.take(count * number.size())?,
            gpu.take(count * word)?,
            gpu.take(piece_bytes)?,
            gpu.take((groups + 1) * word)?,
        ];
        let [clamped, sorted, origins, pieces_at, starts] =
            held.each_ref().map(|buffer| buffer.start().0.addr());

        let types = [("T", dtype), ("Wide", output.dtype), ("Number", number)];
        let constants = [("REDUCTION", reduction as usize), ("RADIX_BITS", RADIX_BITS)];
        let file = concat!(
            include_str!("../kernels/order.cuh"),
            include_str!("../kernels/totals.cuh"),
            include_str!("../kernels/segments.cu")
        );
        let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };
        let segments = || {
            let rows = [count, width, sorted, origins].into_iter().chain(self.values());
            Arguments::default().sizes(rows.chain([pieces_at]))
        };
        // SAFETY: the caller's conditions, and each number, piece and group has its place.
        unsafe {
            let given = Arguments::default().size(count).address(numbers.address).size(stride as usize);
            gpu.launch(&kernel("clamp_numbers"), count, given.size(groups).size(clamped))?;
            let from = Items { values: clamped, ..Items::default() };
            order.sort(from, Items { values: sorted, places: 0, indices: origins }, count)?;
            gpu.launch(&kernel("find_starts"), groups + 1, segments().size(groups).size(starts))?;
            for level in 1..=levels {
                gpu.launch(&kernel("combine_pieces"), pieces(level), segments().size(level))?;
            }
            let arguments = segments().size(levels).size(groups).size(starts).scalars(&[empty]);
            gpu.launch(&kernel("combine_groups"), groups * width, arguments.address(output.address))
        }
    }
}
