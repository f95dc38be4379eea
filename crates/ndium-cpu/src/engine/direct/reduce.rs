//! Reductions that are one call of one loop.

use std::array;

use ndium_core::primitive::Over;
use ndium_core::{Address, DType, Layout, Operand, Order, Reduction, Scalar};
use ndium_host::tuning::engine::{LEAF_ROUNDINGS, TILE_BYTES};
use once_cell::race::OnceBox;

use crate::kernels::fold::{Folder, Matrix};
use crate::kernels::{self, FEW, with_word};

/// [`kernels::folder`], from a table.
#[inline(always)]
fn folder(reduction: Reduction, dtype: DType) -> Option<&'static Folder> {
    use Reduction::*;
    const REDUCTIONS: [Reduction; 6] = [Sum, Product, Min, Max, ArgMin, ArgMax];
    type Table = [[Option<Folder>; DType::ALL.len()]; REDUCTIONS.len()];
    // Threads that race each make one. A lock could be left held by a fork.
    static TABLE: OnceBox<Table> = OnceBox::new();
    #[cold]
    fn table() -> Box<Table> {
        Box::new(
            REDUCTIONS.map(|reduction| array::from_fn(|dtype| kernels::folder(reduction, DType::ALL[dtype]))),
        )
    }
    TABLE.get_or_init(table)[REDUCTIONS.iter().position(|&known| known == reduction)?][dtype as usize]
        .as_ref()
}

/// Reduces all of `x`, if it is a few evenly spaced elements or is contiguous within one tile, is in a type that the
/// reduction takes, and needs no rescue.
///
/// # Safety
/// `x` is a valid host array.
#[inline(always)]
pub unsafe fn reduce(reduction: Reduction, x: &Operand) -> Option<Scalar> {
    // SAFETY: the caller's condition.
    unsafe {
        if let Some((len @ 1.., stride @ 1..)) = x.layout.as_lane()
            && len <= if stride == 1 { TILE_BYTES / x.dtype.size() } else { FEW }
            && let found @ Some(_) = kernels::fold_lane(reduction, x.dtype, x.address.0, stride, len)
        {
            return found;
        }
        let mut result = Scalar::zero(reduction.result(x.dtype));
        reduce_tile(reduction, x, result.as_mut_ptr()).then_some(result)
    }
}

/// # Safety
/// `x` is a valid host array, and `result` has room for one.
#[inline(never)]
unsafe fn reduce_tile(reduction: Reduction, x: &Operand, result: *mut u8) -> bool {
    let (dtype, len) = (x.dtype, x.layout.len());
    let is_in_order =
        if reduction.is_positional() { x.layout.is_contiguous(Order::C) } else { x.layout.is_flat() };
    let is_tile = is_in_order && len > 0 && len * dtype.size() <= TILE_BYTES;
    let Some(folder) = folder(reduction, dtype).filter(|_| is_tile) else { return false };
    let mut partial = [0u64; 2];
    let partial = partial.as_mut_ptr().cast();
    // SAFETY: no partial is larger than two words, and each starts with the result.
    unsafe {
        (folder.along)(partial, &Matrix::dense(x.address.0, 1, len, dtype.size()), 0, true);
        with_word!(reduction.result(dtype).size(), T => result.cast::<T>().write(partial.cast::<T>().read()));
        !folder.rescue.is_some_and(|rescue| (rescue.is_needed)(partial, 1))
    }
}

/// A reduction of each row or each column of a matrix that is within one tile, and is consecutive along one axis.
pub struct Lines {
    folder: &'static Folder,
    matrix: Matrix,
    /// Whether there is a result for each of the consecutive elements, rather than for each run of them.
    is_across: bool,
    /// The axis that is reduced, if it stays in the result.
    kept: Option<usize>,
}

impl Lines {
    /// The reduction as such a one, if its partial results are its results.
    #[inline(always)]
    pub fn find(reduction: Reduction, over: Over, x: &Operand) -> Option<Lines> {
        let (shape, strides) = x.layout.as_fixed::<2>()?;
        let (axis, size) = (usize::from(over.axes.contains(1)), x.dtype.size());
        let (rows, len, pitch, is_across) = match strides {
            [pitch, 1] => (shape[0], shape[1], pitch, axis == 0),
            [1, pitch] => (shape[1], shape[0], pitch, axis == 1),
            _ => return None,
        };
        let suits = over.axes.contains(0) != over.axes.contains(1)
            && !reduction.is_positional()
            && (1..=TILE_BYTES).contains(&(x.layout.len() * size))
            // Folding across adds a rounding for every four rows.
            && rows <= 4 * LEAF_ROUNDINGS;
        let folder = folder(reduction, x.dtype)
            .filter(|folder| suits && folder.finish.is_none() && folder.size == size)?;
        let matrix = Matrix { start: x.address.0, rows, len, pitch: pitch * size as isize };
        Some(Lines { folder, matrix, is_across, kept: over.keep.then_some(axis) })
    }

    #[inline(always)]
    fn count(&self) -> usize {
        if self.is_across { self.matrix.len } else { self.matrix.rows }
    }

    /// The layout of a new array for the results.
    #[inline(always)]
    pub fn layout(&self) -> Layout {
        let count = self.count();
        match self.kept {
            None => Layout::fixed([count], [1]),
            Some(0) => Layout::fixed([1, count], [count as isize, 1]),
            Some(_) => Layout::fixed([count, 1], [1, 1]),
        }
    }

    /// Writes the results, and tells whether they need no rescue.
    ///
    /// # Safety
    /// The input is a valid host array, and `out` is a new one of its type and the [`layout`](Self::layout).
    #[inline(always)]
    pub unsafe fn run(&self, out: Address) -> bool {
        let fold = if self.is_across { self.folder.across } else { self.folder.along };
        // SAFETY: the caller's conditions.
        unsafe {
            fold(out.0, &self.matrix, 0, true);
            !self.folder.rescue.is_some_and(|rescue| (rescue.is_needed)(out.0, self.count()))
        }
    }
}
