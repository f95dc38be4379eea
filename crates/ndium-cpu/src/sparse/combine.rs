//! Sums and products of two sparse matrices, whose columns ascend within each row.
//!
//! Each is two passes over the rows: one counts the result's entries, and one writes them.

use std::ops::Range;
use std::slice;
use std::sync::{Mutex, PoisonError};

use ndium_core::primitive::{Compressed, Merge};
use ndium_core::{DType, Report, Result};
use ndium_host::scalar::Scalar;
use ndium_host::shortage;
use ndium_host::tuning::sparse::COMBINE_GRAIN;

use super::{Index, Rows, for_each_share, with_types};
use crate::memory;
use crate::memory::lacking;

/// What works out one row at a time. Each thread has its own.
trait Worker<T, X> {
    fn count(&mut self, row: usize) -> usize;
    fn write(&mut self, row: usize, columns: &mut [X], values: &mut [T]);
}

fn build<T: Scalar + ndium_core::Native, X: Index, W: Worker<T, X> + Send>(
    rows: usize,
    before: &(dyn Fn(usize) -> usize + Sync),
    new_worker: &(dyn Fn() -> Result<W> + Sync),
) -> Result<Report> {
    let (idle, failure) = (Mutex::new(Vec::new()), Mutex::new(Ok(())));
    let pass = |task: &(dyn Fn(&mut W, Range<usize>) + Sync)| {
        for_each_share(rows, before, COMBINE_GRAIN, &|share| {
            let found = idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
            match found.map_or_else(new_worker, Ok) {
                Ok(mut worker) => {
                    task(&mut worker, share);
                    idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
                }
                Err(error) => *failure.lock().unwrap_or_else(PoisonError::into_inner) = Err(error),
            }
        });
        failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    };
    let buffer = memory::allocate((rows + 1) * size_of::<i64>())?;
    let address = buffer.start();
    // SAFETY: the shares divide the rows between them, and so write every start after the first.
    let starts = unsafe {
        pass(&|worker, share| {
            share.for_each(|row| {
                address.offset(8 * (row as isize + 1)).0.cast::<i64>().write(worker.count(row) as i64)
            })
        })?;
        address.0.cast::<i64>().write(0);
        slice::from_raw_parts_mut(address.0.cast::<i64>(), rows + 1)
    };
    (0..rows).for_each(|row| starts[row + 1] += starts[row]);
    let (starts, entries) = (&*starts, starts[rows] as usize);
    let (columns, values) = (
        memory::allocate(entries.saturating_mul(size_of::<X>()))?,
        memory::allocate(entries.saturating_mul(size_of::<T>()))?,
    );
    let addresses = [columns.start(), values.start()];
    pass(&|worker, share| {
        let (first, len) = (starts[share.start] as usize, (starts[share.end] - starts[share.start]) as usize);
        // SAFETY: these are the entries of this share alone, and they are zeroed before they are lent.
        let (columns, values) = unsafe {
            let (columns, values) =
                (addresses[0].0.cast::<X>().add(first), addresses[1].0.cast::<T>().add(first));
            columns.write_bytes(0, len);
            values.write_bytes(0, len);
            (slice::from_raw_parts_mut(columns, len), slice::from_raw_parts_mut(values, len))
        };
        for row in share {
            let own = starts[row] as usize - first..starts[row + 1] as usize - first;
            worker.write(row, &mut columns[own.clone()], &mut values[own]);
        }
    })?;
    Ok(Report::Made(vec![
        (buffer, DType::I64, rows + 1),
        (columns, X::TYPE, entries),
        (values, T::TYPE, entries),
    ]))
}

struct Merger<'a, T, X>(Rows<'a, T, X>, Rows<'a, T, X>, Merge);

impl<T: Scalar, X: Index> Merger<'_, T, X> {
    #[inline(always)]
    fn visit(&self, row: usize, mut emit: impl FnMut(X, T)) {
        let Merger(a, b, merge) = self;
        let (mut own, mut theirs) = (a.entries(row), b.entries(row));
        while !own.is_empty() && !theirs.is_empty() {
            let ((i, x), (j, y)) = (
                (a.columns[own.start], a.values[own.start]),
                (b.columns[theirs.start], b.values[theirs.start]),
            );
            match merge {
                Merge::Union => emit(
                    i.min(j),
                    if i == j {
                        x + y
                    } else if i < j {
                        x
                    } else {
                        y
                    },
                ),
                Merge::Intersection if i == j => emit(i, x * y),
                Merge::Intersection => {}
            }
            own.start += usize::from(i <= j);
            theirs.start += usize::from(j <= i);
        }
        if *merge == Merge::Union {
            own.for_each(|entry| emit(a.columns[entry], a.values[entry]));
            theirs.for_each(|entry| emit(b.columns[entry], b.values[entry]));
        }
    }
}

impl<T: Scalar, X: Index> Worker<T, X> for Merger<'_, T, X> {
    fn count(&mut self, row: usize) -> usize {
        let mut count = 0;
        self.visit(row, |_, _| count += 1);
        count
    }

    fn write(&mut self, row: usize, columns: &mut [X], values: &mut [T]) {
        let mut next = 0;
        self.visit(row, |column, value| (columns[next], values[next], next) = (column, value, next + 1));
    }
}

/// # Safety
/// Both are on the host, with one shape and index type, and values of the `dtype`, which is not half precision.
pub unsafe fn merge(dtype: DType, a: &Compressed, b: &Compressed, merge: Merge) -> Result<Report> {
    with_types!(dtype, a.index, T, X => {
        // SAFETY: both matrices are on the host with these types, and outlive this call.
        let (a, b) = unsafe { (Rows::<T, X>::new(a), Rows::<T, X>::new(b)) };
        build(a.len(), &|row| a.starts[row].get() + b.starts[row].get(), &|| Ok(Merger(a, b, merge)))
    })
}

/// Gustavson's algorithm: each row of the product is gathered in a dense one.
struct Multiplier<'a, T, X> {
    a: Rows<'a, T, X>,
    b: Rows<'a, T, X>,
    /// For each column, the last visit that reached it, and its sum in that visit.
    slots: Vec<(usize, T)>,
    visit_number: usize,
}

impl<T: Scalar, X: Index> Multiplier<'_, T, X> {
    /// Calls `term(column, product, sum, is_first)` for each product in the row.
    #[inline(always)]
    fn visit(&mut self, row: usize, mut term: impl FnMut(X, T, &mut T, bool)) {
        let (a, b, own) = (self.a, self.b, self.a.entries(row));
        self.visit_number += 1;
        for (inner, &factor) in a.columns[own.clone()].iter().zip(&a.values[own]) {
            let theirs = b.entries(inner.get());
            for (&column, &value) in b.columns[theirs.clone()].iter().zip(&b.values[theirs]) {
                let (visit_number, sum) = &mut self.slots[column.get()];
                term(
                    column,
                    factor * value,
                    sum,
                    std::mem::replace(visit_number, self.visit_number) != self.visit_number,
                );
            }
        }
    }
}

impl<T: Scalar, X: Index> Worker<T, X> for Multiplier<'_, T, X> {
    fn count(&mut self, row: usize) -> usize {
        let mut count = 0;
        self.visit(row, |_, _, _, is_first| count += usize::from(is_first));
        count
    }

    fn write(&mut self, row: usize, columns: &mut [X], values: &mut [T]) {
        let mut next = 0;
        self.visit(row, |column, product, sum, is_first| match is_first {
            true => (columns[next], *sum, next) = (column, product, next + 1),
            false => *sum += product,
        });
        columns.sort_unstable();
        values.iter_mut().zip(columns).for_each(|(value, column)| *value = self.slots[column.get()].1);
    }
}

/// `a b`. Each thread needs memory for one dense row of it.
///
/// # Safety
/// As for [`merge`], but with shapes that can be multiplied.
pub unsafe fn product(dtype: DType, a: &Compressed, b: &Compressed) -> Result<Report> {
    let width = b.shape[1];
    with_types!(dtype, a.index, T, X => {
        // SAFETY: both matrices are on the host with these types, and outlive this call.
        let (a, b) = unsafe { (Rows::<T, X>::new(a), Rows::<T, X>::new(b)) };
        build(a.len(), &|row| a.starts[row].get(), &|| {
            let slots = shortage::filled(width, (0, T::default())).map_err(lacking)?;
            Ok(Multiplier { a, b, slots, visit_number: 0 })
        })
    })
}
