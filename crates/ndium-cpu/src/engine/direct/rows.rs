//! A map of vectors and matrices that is a call of one loop for each row.

use ndium_core::primitive::Map;
use ndium_core::{Address, DType, Layout, Op, Operand};
use ndium_host::tuning::short::{CHUNK, CHUNK_BYTES, FEW_ELEMENTS, FEW_ROWS, LONG_ROW};

use super::Loop;
use crate::kernels::{self, ByRows, Table};

/// Such a map. Each operand is consecutive along a row, or is one value for all of it.
pub struct Rows {
    single: &'static Loop,
    /// The loop for two steps, which then stands for that of the first, and its third argument.
    joined: Option<(ByRows, Side)>,
    arguments: [Side; 2],
    shape: [usize; 2],
    rank: usize,
}

/// An operand as a matrix. An axis that it lacks has extent 1, and an axis of extent 1 has stride 0.
#[derive(Clone, Copy)]
struct Side {
    start: Address,
    shape: [usize; 2],
    strides: [isize; 2],
    rank: usize,
}

impl Side {
    #[inline(always)]
    fn value(start: Address) -> Side {
        Side { start, shape: [1; 2], strides: [0; 2], rank: 0 }
    }

    #[inline(always)]
    fn of(x: &Operand) -> Option<Side> {
        let rank = x.layout.rank();
        let (shape, [down, across]) = match (x.layout.as_fixed(), x.layout.as_fixed()) {
            (Some(matrix), _) => matrix,
            (_, Some(([len], [stride]))) => ([1, len], [0, stride]),
            _ => return (rank == 0).then(|| Side::value(x.address)),
        };
        let strides = [if shape[0] == 1 { 0 } else { down }, if shape[1] == 1 { 0 } else { across }];
        (0..=1).contains(&strides[1]).then_some(Side { start: x.address, shape, strides, rank })
    }

    /// Whether it broadcasts to the results.
    #[inline(always)]
    fn fits(self, [rows, len]: [usize; 2], rank: usize) -> bool {
        self.rank <= rank
            && (self.shape[0] == 1 || self.shape[0] == rows)
            && (self.shape[1] == 1 || self.shape[1] == len)
    }
}

impl Rows {
    /// `map` as such calls, if they are quicker than a plan. The results go to `target`, or without one to a new array.
    #[inline(always)]
    pub fn find(map: Map<'_>, inputs: &[&Operand], target: Option<&Operand>) -> Option<Rows> {
        let (single, arguments @ [a, b], _) = Loop::of(map, inputs, Side::of, Side::value)?;
        let (shape @ [rows, len], rank) = match target {
            Some(target) if target.dtype == single.result => {
                Side::of(target).map(|out| (out.shape, out.rank))?
            }
            Some(_) => return None,
            None => ([a.shape[0].max(b.shape[0]), a.shape[1].max(b.shape[1])], a.rank.max(b.rank)),
        };
        let total = rows.checked_mul(len).filter(|total| (1..single.grain as usize).contains(total))?;
        // A plan packs many short rows into long ones.
        let has_long_rows =
            len >= LONG_ROW || single.by_rows.is_some() && len * usize::from(single.sizes[0]) >= CHUNK_BYTES;
        let is_quick = total <= FEW_ELEMENTS || has_long_rows || rows <= FEW_ROWS && len >= CHUNK;
        (a.fits(shape, rank) && b.fits(shape, rank) && is_quick).then_some(Rows {
            single,
            joined: None,
            arguments,
            shape,
            rank,
        })
    }

    /// This map of `first`, and then `second` of its results and `other`, or if `swapped` of those in the other order. It is
    /// `None` unless one loop does both, and `other` broadcasts to the results.
    #[inline(always)]
    pub fn then(self, [first, second]: [Op; 2], other: &Operand, swapped: bool) -> Option<Rows> {
        let side =
            Side::of(other).filter(|side| other.dtype == self.dtype() && side.fits(self.shape, self.rank))?;
        Some(Rows { joined: Some((kernels::pair(first, second, swapped, other.dtype)?.1, side)), ..self })
    }

    /// The type of the results.
    #[inline(always)]
    pub fn dtype(&self) -> DType {
        self.single.result
    }

    /// The layout of a new array for them.
    #[inline(always)]
    pub fn layout(&self) -> Layout {
        let [_, len] = self.shape;
        match self.rank {
            0 => Layout::SCALAR,
            1 => Layout::fixed([len], [1]),
            _ => Layout::fixed(self.shape, [len as isize, 1]),
        }
    }

    /// Writes the results, whose rows are `pitch` elements apart.
    ///
    /// # Safety
    /// As for [`Direct::run`](super::Direct::run), with `out` as the target or a new array of the [`layout`](Self::layout).
    #[inline(always)]
    pub unsafe fn run(&self, out: Address, pitch: isize) {
        let ([a, b], [mut rows, mut len]) = (self.arguments, self.shape);
        let (c, [size, written]) = (self.joined.map_or(b, |(_, c)| c), self.single.sizes.map(isize::from));
        let repeated =
            u8::from(a.strides[1] == 0) | u8::from(b.strides[1] == 0) << 1 | u8::from(c.strides[1] == 0) << 2;
        let continues = |x: Side| x.strides[0] == x.strides[1] * len as isize;
        if pitch == len as isize && continues(a) && continues(b) && continues(c) {
            (rows, len) = (1, rows * len);
        }
        let pitches = [pitch * written, a.strides[0] * size, b.strides[0] * size, c.strides[0] * size];
        let table = Table { starts: [out.0, a.start.0, b.start.0, c.start.0], pitches, rows, len, repeated };
        // SAFETY: each operand has these rows.
        unsafe {
            match self.joined.map(|(kernel, _)| kernel).or(self.single.by_rows) {
                Some(by_rows) => by_rows(&table),
                None => table.for_each(|[out, a, b, c]| (self.single.kernel)(out, a, b, c, len, repeated)),
            }
        }
    }
}
