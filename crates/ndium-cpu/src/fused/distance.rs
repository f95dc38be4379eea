//! Distances between all pairs of points, a tile of them at a time in registers.
//!
//! It is a matrix product with `(a - b)^2` in place of `a b`. That is one more instruction for each term, which
//! a processor with separate adders hides. In return nothing cancels, as it does in `|a|^2 + |b|^2 - 2 a.b`.

use std::ops::Range;

use ndium_core::primitive::{Distance, Map};
use ndium_core::{Address, DType, Operand, Primitive, Result};
use ndium_host::tuning::fused::{DISTANCE_BLOCK, DISTANCE_DEPTH, DISTANCE_GRAIN, PACKING_GRAIN};
use ndium_host::vector::{Registers, Simd, Vector, prefetch};
use ndium_host::{multiversion, threads};
use ndium_math::Real;

use crate::kernels::strided::{self, Side};
use crate::staging::{self, Staged};

/// A panel has as many points as fill this many bytes with one coordinate each.
const PANEL_BYTES: usize = 256;

/// The points of `a` in a tile.
const HEIGHT: usize = 4;

/// Two sets of points. No size is zero.
#[derive(Clone, Copy, Debug)]
pub struct Pairs {
    /// The type of the coordinates.
    pub dtype: DType,
    /// How many points are in `a` and in `b`.
    pub counts: [usize; 2],
    /// The coordinates in each point.
    pub depth: usize,
    /// The first set, one point after another.
    pub a: Address,
    /// The second set, padded to whole panels. A panel has the first coordinate of each point, then the second.
    pub b: Address,
    /// The output: a row for each point of `a`.
    pub to: Address,
}

/// Writes the distance from each row of `a` to each row of `b`.
///
/// # Safety
/// The operands are those of a valid call.
pub unsafe fn run(distance: Distance, a: &Operand, b: &Operand, output: &Operand) -> Result<()> {
    let (dtype, [rows, depth], columns) = (output.dtype, a.matrix().shape, b.shape()[0]);
    let (size, width) = (dtype.size(), PANEL_BYTES / dtype.size());
    // SAFETY: the points are live, each panel has room for its own, and the output has an element for each pair.
    unsafe {
        // A panel that is mostly padding wastes its lanes.
        if 2 * columns <= width && rows > columns {
            let transposed = Staged::new(dtype, &[columns, rows])?;
            run(distance, b, a, &transposed.operand)?;
            let back = Operand { layout: transposed.operand.layout.transposed(), ..transposed.operand };
            return staging::run(Primitive::Map(Map::Cast(dtype)), &[&back], output);
        }
        let (a, b) = (Staged::dense(a)?, Staged::unless(true, b, dtype)?);
        let (panels, [down, across]) =
            (Staged::new(dtype, &[columns.div_ceil(width), depth, width])?, b.operand.matrix().strides);
        threads::for_each_range(columns.div_ceil(width), PACKING_GRAIN.div_ceil(depth * width), &|some| {
            for (first, to) in some
                .map(|panel| (panel * width, panels.operand.address.at::<u8>(panel * depth * PANEL_BYTES)))
            {
                if first + width > columns {
                    to.write_bytes(0, depth * PANEL_BYTES);
                }
                let coordinates =
                    Side { extent: depth, to: PANEL_BYTES as isize, from: across * size as isize };
                let points = Side {
                    extent: width.min(columns - first),
                    to: size as isize,
                    from: down * size as isize,
                };
                strided::copy(
                    size,
                    to,
                    b.operand.address.offset(first as isize * points.from).0,
                    &[coordinates, points],
                );
            }
        });
        let (a, b, to) = (a.operand.address, panels.operand.address, output.address);
        distances(&Pairs { dtype, counts: [rows, columns], depth, a, b, to }, distance);
    }
    Ok(())
}

/// # Safety
/// The points are readable, and nothing else uses the output.
unsafe fn distances(pairs: &Pairs, distance: Distance) {
    let (kernel, width) = match (pairs.dtype, distance) {
        (DType::F32, Distance::Manhattan) => (kernel::<f32, Absolute>(), PANEL_BYTES / 4),
        (DType::F64, Distance::Manhattan) => (kernel::<f64, Absolute>(), PANEL_BYTES / 8),
        (DType::F32, _) => (kernel::<f32, Square>(), PANEL_BYTES / 4),
        (_, _) => (kernel::<f64, Square>(), PANEL_BYTES / 8),
    };
    let ([rows, columns], root) = (pairs.counts, distance == Distance::Euclidean);
    let panels = columns.div_ceil(width);
    let grain = DISTANCE_GRAIN.div_ceil(pairs.depth * DISTANCE_BLOCK.min(rows));
    threads::for_each_range(rows.div_ceil(DISTANCE_BLOCK) * panels, grain, &|tasks| {
        for task in tasks {
            let (top, left) = (task / panels * DISTANCE_BLOCK, task % panels * width);
            // SAFETY: the caller's conditions, and each task has a block of the output to itself.
            unsafe { kernel(pairs, top..rows.min(top + DISTANCE_BLOCK), left, root) };
        }
    });
}

trait Term {
    fn add<V: Vector>(difference: V, sum: V) -> V;
}

enum Square {}
enum Absolute {}

impl Term for Square {
    #[inline(always)]
    fn add<V: Vector>(difference: V, sum: V) -> V {
        difference.mul_add(difference, sum)
    }
}

impl Term for Absolute {
    #[inline(always)]
    fn add<V: Vector>(difference: V, sum: V) -> V {
        difference.abs() + sum
    }
}

multiversion! {
    fn kernel[T, F][T: Real, F: Term] = block(pairs: &Pairs, rows: Range<usize>, left: usize, root: bool);
}

/// Some `rows` of the output, in the columns of the panel that starts with point `left`.
#[inline(always)]
unsafe fn block<I: Registers, T: Real, F: Term>(pairs: &Pairs, rows: Range<usize>, left: usize, root: bool) {
    // SAFETY: the caller's conditions. The sums take half the registers.
    unsafe {
        if I::COUNT == 32 {
            tiles::<Simd<T, I>, F, 4>(pairs, rows, left, root);
        } else {
            tiles::<Simd<T, I>, F, 2>(pairs, rows, left, root);
        }
    }
}

#[inline(always)]
unsafe fn tiles<V: Vector, F: Term, const WIDE: usize>(
    pairs: &Pairs,
    rows: Range<usize>,
    left: usize,
    root: bool,
) {
    let (width, columns, depth) = (PANEL_BYTES / size_of::<V::Lane>(), pairs.counts[1], pairs.depth);
    for start in (0..depth).step_by(DISTANCE_DEPTH) {
        let end = depth.min(start + DISTANCE_DEPTH);
        for column in (left..columns.min(left + width)).step_by(WIDE * V::LANES) {
            let b = pairs.b.at::<V::Lane>(left * depth + column - left);
            for top in rows.clone().step_by(HEIGHT) {
                // A tile that overhangs repeats the last point, and does not store it.
                let a: [_; HEIGHT] =
                    std::array::from_fn(|i| pairs.a.at::<V::Lane>((top + i).min(rows.end - 1) * depth));
                // The output's lines arrive while the sums are made.
                for i in top..rows.end.min(top + HEIGHT) {
                    for j in 0..WIDE {
                        prefetch(pairs.to.at::<V::Lane>(i * columns + column + j * V::LANES));
                    }
                }
                // SAFETY: the panel is whole, and the stores are cut to the output.
                unsafe {
                    let mut sums = [[V::zero(); WIDE]; HEIGHT];
                    for k in start..end {
                        for (row, a) in sums.iter_mut().zip(a) {
                            let a = V::splat(*a.add(k));
                            for (j, sum) in row.iter_mut().enumerate() {
                                *sum = F::add(a - V::load(b.add(k * width + j * V::LANES)), *sum);
                            }
                        }
                    }
                    for (i, row) in sums.iter().enumerate() {
                        for (j, &(mut sum)) in row.iter().enumerate() {
                            let at = column + j * V::LANES;
                            if top + i < rows.end && at < columns {
                                let to = pairs.to.at((top + i) * columns + at);
                                if start > 0 {
                                    sum = sum + V::load_partial(to, columns - at);
                                }
                                if root && end == depth { sum.sqrt() } else { sum }
                                    .store_partial(to, columns - at);
                            }
                        }
                    }
                }
            }
        }
    }
}
