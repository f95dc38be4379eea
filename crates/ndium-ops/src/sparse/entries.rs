//! The entries of a sparse matrix, sorted into *lines*: its rows, or its columns.
//!
//! The invariants:
//!
//! 1. Entries ascend by line, and within a line strictly by their *place* across it.
//! 2. Every line and place is within the extents.
//! 3. The arrays are consecutive vectors on one device, and nothing ever writes them.

use ndium_core::layout::Index;
use ndium_core::{DType, Device, Op, Result, Scalar};
use ndium_runtime::SparsePattern;

use super::compressed;
use crate::once::{OnceBox, cached};
use crate::reduce::{self, Statistic, all};
use crate::{
    DynArray, DynRef, DynView, Formula, create, elementwise, manipulate, mask, order, take, transfer,
};

/// The name in errors that no user's mistake can cause.
pub const OP: &str = "sparse";

pub type List = DynView<'static>;

pub struct Entries {
    /// The number of lines, and their length.
    pub extents: [usize; 2],
    /// The line of each entry. It is absent only if `starts` is there.
    lines: Option<List>,
    /// The first entry of each line, and then the number of entries.
    starts: OnceBox<List>,
    pub indices: List,
    pub values: List,
    /// The starts and the indices, once they have been checked for the kernels.
    pattern: OnceBox<SparsePattern>,
    /// The same entries, sorted the other way.
    crossed: OnceBox<Entries>,
}

/// Entries in any order, within their extents. For arithmetic on them, lines and indices are `i64`.
pub struct Triplets {
    pub lines: List,
    pub indices: List,
    pub values: List,
}

/// `x` as consecutive elements of `dtype`, copied only if it is not.
pub fn listed(x: List, dtype: DType) -> Result<List> {
    Ok(if x.dtype() == dtype && x.layout().is_flat() { x } else { elementwise::cast(&x, dtype)?.into_view() })
}

pub fn number(value: usize) -> Scalar {
    Scalar::new(value as i64)
}

/// A vector without its last element, and without its first.
pub fn neighbours<'a>(x: &DynView<'a>) -> Result<[DynView<'a>; 2]> {
    let pairs = x.layout().len().saturating_sub(1);
    Ok([
        x.clone().slice(&[Index::between(0, pairs)])?,
        x.clone().slice(&[Index::between(x.layout().len() - pairs, x.layout().len())])?,
    ])
}

/// Where each run of equal elements starts, and then their number, given whether each `differs` from the next.
/// There is at least one element.
pub fn run_starts(differs: &DynRef) -> Result<DynArray> {
    let edge = create::full(OP, differs.device(), &[1], Default::default(), Scalar::new(true))?;
    mask::positions(&*manipulate::concat(OP, &[edge.view(), differs.view(), edge.view()], 0, DType::Bool)?)
}

impl Triplets {
    pub fn take(&self, chosen: &DynRef) -> Result<Triplets> {
        let part = |x: &DynRef| take(x, chosen, 0).map(DynArray::into_view);
        Ok(Triplets { lines: part(&self.lines)?, indices: part(&self.indices)?, values: part(&self.values)? })
    }

    pub fn swapped(self) -> Triplets {
        Triplets { lines: self.indices, indices: self.lines, values: self.values }
    }

    pub fn followed_by(self, other: Triplets) -> Result<Triplets> {
        let join =
            |a: List, b| manipulate::concat(OP, &[a.clone(), b], 0, a.dtype()).map(DynArray::into_view);
        Ok(Triplets {
            lines: join(self.lines, other.lines)?,
            indices: join(self.indices, other.indices)?,
            values: join(self.values, other.values)?,
        })
    }

    /// For each entry but the first, whether `op` holds between the one before and it, by line and then by place.
    pub fn compare_neighbours(&self, op: Op) -> Result<Formula<'static>> {
        let ([line, next_line], [place, next_place]) = (neighbours(&self.lines)?, neighbours(&self.indices)?);
        let same_line = Formula::from(line.clone()).binary(Op::Equal, next_line.clone())?;
        same_line
            .select(Formula::from(place).binary(op, next_place)?, Formula::from(line).binary(op, next_line)?)
    }

    /// A `pitch` with which `line * pitch + place` ascends as the entries should. A sort is several times faster if
    /// a key and its entry's number fit one word, so where they would not, this measures the width of the band.
    fn pitch(&self, [lines, len]: [usize; 2]) -> Result<usize> {
        if (lines as u128 * len as u128).saturating_mul(self.values.layout().len() as u128) < 1 << 62 {
            return Ok(len);
        }
        let offsets = Formula::from(self.indices.clone()).binary(Op::Subtract, self.lines.clone())?;
        let [least, most] = [Statistic::Min, Statistic::Max]
            .map(|extreme| reduce::whole_formula(extreme, offsets.clone()).map(Scalar::get::<i64>));
        Ok(most?.abs_diff(least?).min(len as u64) as usize)
    }

    /// In the order of lines and indices. Entries at one position keep their own.
    pub fn sorted(self, extents: [usize; 2]) -> Result<Triplets> {
        if all(self.compare_neighbours(Op::LessEqual)?)? {
            return Ok(self);
        }
        let pitch = self.pitch(extents)?;
        if extents[0] as u128 * pitch as u128 + extents[1] as u128 <= i64::MAX as u128 {
            let positions = Formula::from(self.lines.clone()).binary(Op::Multiply, number(pitch))?;
            return self.take(&*order::argsort(
                &*positions.binary(Op::Add, self.indices.clone())?.evaluate()?,
                0,
                false,
            )?);
        }
        let by_index = self.take(&*order::argsort(&self.indices, 0, false)?)?;
        by_index.take(&*order::argsort(&by_index.lines, 0, false)?)
    }

    /// The entries, with those at one position added together.
    pub fn summed(self, extents: [usize; 2]) -> Result<Entries> {
        let sorted = self.sorted(extents)?;
        let differs = sorted.compare_neighbours(Op::NotEqual)?.evaluate()?;
        if all(differs.view().into())? {
            return Entries::from_sorted(extents, sorted);
        }
        let starts = run_starts(&differs)?.into_view();
        let values = compressed::segment_sums(&starts, &sorted.values)?.into_view();
        let [firsts, _] = neighbours(&starts)?;
        let part = |x: &DynRef| take(x, &firsts, 0).map(DynArray::into_view);
        Entries::from_sorted(
            extents,
            Triplets { lines: part(&sorted.lines)?, indices: part(&sorted.indices)?, values },
        )
    }
}

impl Entries {
    /// Products are bound by memory, so indices have 32 bits where that is enough.
    fn index_type(extents: [usize; 2], len: usize) -> DType {
        if extents[0].max(extents[1]).max(len) <= i32::MAX as usize { DType::I32 } else { DType::I64 }
    }

    /// Of arrays that meet the invariants, but for their types and strides. `lines` or `starts` must be given.
    pub fn new(
        extents: [usize; 2],
        lines: Option<List>,
        starts: Option<List>,
        indices: List,
        values: List,
    ) -> Result<Entries> {
        let (index, dtype) = (Entries::index_type(extents, values.layout().len()), values.dtype());
        let [lines, starts] = [lines, starts].map(|list| list.map(|list| listed(list, index)).transpose());
        let starts = starts?.map(Box::new).map_or_else(OnceBox::new, OnceBox::with_value);
        Ok(Entries {
            extents,
            lines: lines?,
            starts,
            indices: listed(indices, index)?,
            values: listed(values, dtype)?,
            pattern: OnceBox::new(),
            crossed: OnceBox::new(),
        })
    }

    /// Where the entries are, as the primitives take that.
    pub fn pattern(&self) -> Result<&SparsePattern> {
        cached(&self.pattern, || self.pattern_of(self.indices.dtype()))
    }

    /// The same with indices of another type.
    pub fn pattern_of(&self, index: DType) -> Result<SparsePattern> {
        SparsePattern::new(
            OP,
            self.extents,
            listed(self.starts()?.clone(), index)?,
            listed(self.indices.clone(), index)?,
        )
    }

    /// Of triplets that are in order and distinct.
    pub fn from_sorted(
        extents: [usize; 2],
        Triplets { lines, indices, values }: Triplets,
    ) -> Result<Entries> {
        Entries::new(extents, Some(lines), None, indices, values)
    }

    pub fn len(&self) -> usize {
        self.values.layout().len()
    }

    pub fn device(&self) -> Device {
        self.values.device()
    }

    /// Whether having `starts` takes no more memory than the entries do, or they are there anyway.
    pub fn can_compress(&self) -> bool {
        self.starts.get().is_some() || self.extents[0] <= 4 * self.len() + 1024
    }

    /// The first entry of each line, and then the number of entries.
    pub fn starts(&self) -> Result<&List> {
        cached(&self.starts, || {
            let every_line =
                crate::ranges::progression(self.device(), self.indices.dtype(), 0, 1, self.extents[0] + 1)?;
            listed(
                crate::search::searchsorted(&*self.lines()?, &every_line, false)?.into_view(),
                self.indices.dtype(),
            )
        })
    }

    /// The line of each entry.
    pub fn lines(&self) -> Result<List> {
        if let Some(lines) = &self.lines {
            return Ok(lines.clone());
        }
        let (every_entry, [_, ends]) = (
            crate::ranges::progression(self.device(), self.indices.dtype(), 0, 1, self.len())?,
            neighbours(self.starts()?)?,
        );
        listed(crate::search::searchsorted(&ends, &every_entry, true)?.into_view(), self.indices.dtype())
    }

    pub fn triplets(&self) -> Result<Triplets> {
        Ok(Triplets {
            lines: listed(self.lines()?, DType::I64)?,
            indices: listed(self.indices.clone(), DType::I64)?,
            values: self.values.clone(),
        })
    }

    /// The same arrays, with the starts alone or with the lines alone.
    pub fn stored(&self, compressed: bool) -> Result<Entries> {
        let (lines, starts) =
            if compressed { (None, Some(self.starts()?.clone())) } else { (Some(self.lines()?), None) };
        Entries::new(self.extents, lines, starts, self.indices.clone(), self.values.clone())
    }

    /// The same indices, with other values.
    pub fn with_values(&self, values: List) -> Result<Entries> {
        Entries::new(
            self.extents,
            self.lines.clone(),
            self.starts.get().cloned(),
            self.indices.clone(),
            values,
        )
    }

    pub fn to_device(&self, device: Device) -> Result<Entries> {
        let moved = |x: &List| transfer::to_device(x, device).map(DynArray::into_view);
        let (lines, starts) =
            (self.lines.as_ref().map(moved).transpose()?, self.starts.get().map(moved).transpose()?);
        Entries::new(self.extents, lines, starts, moved(&self.indices)?, moved(&self.values)?)
    }

    /// The entries with their indices as lines. They are sorted once, and kept.
    pub fn crossed(&self) -> Result<&Entries> {
        let sort = || {
            // A stable sort by place leaves the lines in order within each.
            let by_index = order::argsort(&self.indices, 0, false)?;
            let own =
                Triplets { lines: self.lines()?, indices: self.indices.clone(), values: self.values.clone() };
            let crossed =
                Entries::from_sorted([self.extents[1], self.extents[0]], own.take(&by_index)?.swapped())?;
            if crossed.can_compress() { crossed.stored(true) } else { Ok(crossed) }
        };
        cached(&self.crossed, sort)
    }

    /// A copy of `count` lines from the `first`, at the cost of their own entries.
    pub fn between(&self, first: usize, count: usize) -> Result<Entries> {
        let part = |x: &List, from, to| x.clone().slice(&[Index::between(from, to)]);
        let lowered = |x: List, by: usize| -> Result<List> {
            Ok(Formula::from(x).cast(DType::I64)?.binary(Op::Subtract, number(by))?.evaluate()?.into_view())
        };
        let ends =
            crate::ranges::progression(self.device(), self.indices.dtype(), first as i128, count as i128, 2)?;
        let bounds = match &self.lines {
            Some(lines) => crate::search::searchsorted(lines, &ends, false)?,
            None => take(self.starts()?, &ends, 0)?,
        };
        let bounds = transfer::to_vec::<i64>(&*elementwise::into_dtype(bounds, DType::I64)?)?;
        let (from, to) = (bounds[0] as usize, bounds[1] as usize);
        let (lines, starts) = match &self.lines {
            Some(lines) => (Some(lowered(part(lines, from, to)?, first)?), None),
            None => (None, Some(lowered(part(self.starts()?, first, first + count + 1)?, from)?)),
        };
        let copied = |x| elementwise::copy(&*part(x, from, to)?).map(DynArray::into_view);
        Entries::new([count, self.extents[1]], lines, starts, copied(&self.indices)?, copied(&self.values)?)
    }

    /// For each of the `chosen` lines, its first entry and its number of entries, as `i64`.
    pub fn spans(&self, chosen: &DynRef) -> Result<[DynArray; 2]> {
        let [first, end] = if self.can_compress() {
            neighbours(self.starts()?)?
                .map(|bounds| elementwise::into_dtype(take(&bounds, chosen, 0)?, DType::I64))
        } else {
            let (lines, chosen) = (self.lines()?, elementwise::cast(chosen, self.indices.dtype())?);
            [false, true].map(|right| crate::search::searchsorted(&lines, &chosen, right))
        };
        let first = first?;
        let counts = Formula::from(end?).binary(Op::Subtract, first.view())?.evaluate()?;
        Ok([first, counts])
    }

    /// The entries of some lines one after another, given their [spans](Entries::spans). Each has the number
    /// of its span in place of its line.
    pub fn gathered(&self, [first, counts]: &[DynArray; 2]) -> Result<Triplets> {
        let spans = manipulate::repeat_by(&*create::numbers(OP, self.device(), counts.shape())?, counts, 0)?;
        let ends = crate::scan::cumulative(ndium_core::Reduction::Sum, counts, 0, DType::I64, false)?;
        let shifts = Formula::from(first.view())
            .binary(Op::Add, counts.view())?
            .binary(Op::Subtract, ends)?
            .evaluate()?;
        let entries = Formula::from(create::numbers(OP, self.device(), spans.shape())?)
            .binary(Op::Add, take(&shifts, &spans, 0)?)?
            .evaluate()?;
        let indices = listed(take(&self.indices, &entries, 0)?.into_view(), DType::I64)?;
        Ok(Triplets {
            lines: spans.into_view(),
            indices,
            values: take(&self.values, &entries, 0)?.into_view(),
        })
    }
}
