//! The loops of a reduction, over a matrix of elements.
//!
//! The numbers of lanes are fixed, not a register's width, so a result is the same at every SIMD level.
//! The lengths at which one loop gives way to another were measured on a Zen 3 and a Zen 5.

#![expect(clippy::extra_unused_type_parameters, reason = "the SIMD level only guides the vectoriser")]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use ndium_host::multiversion;
use ndium_host::simd::Isa;
use ndium_host::vector::prefetch;

use super::ChunkOrder;
use super::apply::{Lane, opaque};

/// A way to combine elements, whose positions do not matter.
pub trait Reducer: Sized {
    type T: Lane;

    /// The result for no elements.
    const START: Self::T;
    /// Whether the compiler knows that the order does not matter, and so vectorises a plain loop.
    const ASSOCIATIVE: bool;
    /// Whether taking an element twice changes nothing.
    const IDEMPOTENT: bool;

    fn merge(a: Self::T, b: Self::T) -> Self::T;

    /// Combines most of a row, unless it is too short for vectors, and tells how many elements that was.
    ///
    /// # Safety
    /// `row` has `len` elements.
    #[inline(always)]
    unsafe fn bulk(row: *const Self::T, len: usize) -> Option<(Self::T, usize)> {
        // SAFETY: the caller's conditions.
        let ([even, odd], taken) = unsafe { in_lanes::<Self>(row, len) }?;
        Some((Self::merge(even, odd), taken))
    }
}

/// Rows of `len` consecutive elements, which start `pitch` bytes apart.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub start: *const u8,
    pub rows: usize,
    pub len: usize,
    pub pitch: isize,
}

impl Matrix {
    #[inline(always)]
    pub fn dense(start: *const u8, rows: usize, len: usize, size: usize) -> Matrix {
        Matrix { start, rows, len, pitch: (len * size) as isize }
    }

    #[inline(always)]
    pub fn is_dense<T>(&self) -> bool {
        self.pitch == (self.len * size_of::<T>()) as isize
    }

    #[inline(always)]
    pub fn row<T>(&self, index: usize) -> *const T {
        self.start.wrapping_offset(index as isize * self.pitch).cast()
    }

    /// Four rows that are `step` apart. The last row stands in for any that are beyond it.
    #[inline(always)]
    pub fn four_rows<T>(&self, first: usize, step: usize) -> [*const T; 4] {
        [0, 1, 2, 3].map(|i| self.row((first + i * step).min(self.rows - 1)))
    }

    /// As many rows as can be, taken `group` at a time as one, and the rest. With no `group`, all are the rest.
    #[inline(always)]
    pub fn grouped(&self, group: Option<usize>) -> [Matrix; 2] {
        let (rows, group) = group.map_or((0, 0), |group| (self.rows / group, group));
        let groups = Matrix { rows, len: self.len * group, pitch: self.pitch * group as isize, ..*self };
        [groups, Matrix { start: self.row(rows * group), rows: self.rows - rows * group, ..*self }]
    }
}

/// `fold(partials, matrix, position, fresh)` merges a matrix into one partial per row, or per column.
/// `position` is that of the first element along the direction that is folded.
/// With `fresh`, the partials are uninitialised and stand for no elements.
pub type Fold = unsafe fn(*mut u8, &Matrix, usize, bool);

/// The loops of one reduction, with its types erased.
///
/// A *partial* is what is kept of the elements so far. Once finished, some partials start with the results of them all.
#[derive(Clone)]
pub struct Folder {
    /// The size of a partial.
    pub size: usize,
    /// The lengths at which it is faster to transpose rows, and fold across, than to fold along them.
    pub transposed: Option<Range<usize>>,
    /// Gives one partial per row.
    pub along: Fold,
    /// Gives one partial per column.
    pub across: Fold,
    /// `merge(partials, later, len)` takes in as many others.
    pub merge: unsafe fn(*mut u8, *const u8, usize),
    /// `finish(partials, len)` finishes them, if they are not so already.
    pub finish: Option<unsafe fn(*mut u8, usize)>,
    /// What to do if a partial may have left the range.
    pub rescue: Option<&'static Rescue>,
}

/// A slower way to the same results, whose partials cannot overflow or underflow.
pub struct Rescue {
    /// `is_needed(results, len)` tells whether any shows signs of that.
    pub is_needed: unsafe fn(*const u8, usize) -> bool,
    pub folder: fn() -> Folder,
    /// `mend(results, earlier, len)` puts back those of the earlier results that showed none.
    pub mend: unsafe fn(*mut u8, *const u8, usize),
}

impl Folder {
    #[inline]
    pub fn of<R: Reducer>() -> Folder {
        Folder {
            size: size_of::<R::T>(),
            // Along a row of bytes, the compiler leaves up to half of 64 to a scalar loop.
            transposed: (R::IDEMPOTENT && R::ASSOCIATIVE).then_some(5..WIDE.max(64 / size_of::<R::T>())),
            along: along_kernel::<R>(),
            across: across::<R>,
            merge: merge_kernel::<R>(),
            finish: None,
            rescue: None,
        }
    }
}

/// Independent accumulators for a long row, enough to hide an addition's latency, and for its rest.
pub const WIDE: usize = 32;
const NARROW: usize = 8;
/// The sets that go through those accumulators before they are emptied: so many roundings in sequence.
const STRETCH: usize = 16;

/// The longest row that is one stretch.
const SHORT_ROW: usize = STRETCH * WIDE;

/// Short dense rows are folded across at least four at a time, as one row that is shorter than this.
pub const GROUPED: usize = 512;

/// Reading part of a store that is not aligned stalls.
#[repr(align(64))]
struct Aligned<T>(T);

/// The same lanes. Seeing them merged would tempt the compiler to vectorise their loop two lanes wide.
#[inline(always)]
fn hidden<Lanes>(lanes: Lanes) -> Lanes {
    std::hint::black_box(Aligned(lanes)).0
}

/// Merges the upper half of the first `len` lanes into the lower.
#[inline(always)]
fn halve<R: Reducer>(lanes: &mut [R::T], len: usize) {
    for i in 0..len / 2 {
        lanes[i] = R::merge(lanes[i], lanes[i + len / 2]);
    }
}

/// Merges an element into each lane.
#[inline(always)]
unsafe fn take<R: Reducer>(lanes: &mut [R::T], from: *const R::T) {
    for (i, lane) in lanes.iter_mut().enumerate() {
        // SAFETY: the caller has as many elements as lanes.
        *lane = R::merge(*lane, unsafe { R::T::load(from.add(i)) });
    }
}

/// Combines a row.
///
/// # Safety
/// `row` has `len` elements.
#[inline(always)]
pub unsafe fn total<R: Reducer>(row: *const R::T, len: usize) -> R::T {
    // SAFETY: every index is below `len`.
    unsafe {
        let (mut partial, next) =
            if R::ASSOCIATIVE { None } else { R::bulk(row, len) }.unwrap_or((R::START, 0));
        for i in next..len {
            partial = R::merge(partial, R::T::load(row.add(i)));
        }
        partial
    }
}

/// Combines most of a row in vectors, unless it is too short. It gives two partials, and the number of elements taken.
///
/// Unless the reducer is idempotent, that number is even, and the partials are of the even places and of the odd.
///
/// # Safety
/// `row` has `len` elements.
#[inline(always)]
pub unsafe fn in_lanes<R: Reducer>(row: *const R::T, len: usize) -> Option<([R::T; 2], usize)> {
    if len < NARROW {
        return None;
    }
    let (mut lanes, mut next) = ([R::START; NARROW], 0);
    // SAFETY: every index is below `len`.
    unsafe {
        if len >= WIDE {
            let (mut wide, mut sets) = ([R::START; WIDE], len / WIDE);
            next = sets * WIDE;
            if sets <= STRETCH {
                for set in 0..sets {
                    take::<R>(&mut wide, row.add(opaque(set) * WIDE));
                }
                sets = 0;
            }
            let mut order = match R::IDEMPOTENT {
                // On a Zen 5, two places cost a search for an extreme a third of its speed.
                true => ChunkOrder::in_order(WIDE / 2),
                false => ChunkOrder::new(2 * sets, WIDE / 2, size_of::<R::T>()),
            };
            while sets > 0 {
                let mut stretch = [R::START; WIDE];
                for _ in 0..sets.min(STRETCH) {
                    take::<R>(&mut stretch[..WIDE / 2], row.add(order.next()));
                    take::<R>(&mut stretch[WIDE / 2..], row.add(order.next()));
                }
                take::<R>(&mut wide, stretch.as_ptr());
                sets = sets.saturating_sub(STRETCH);
            }
            let mut wide = hidden(wide);
            halve::<R>(&mut wide, WIDE);
            halve::<R>(&mut wide, WIDE / 2);
            lanes.copy_from_slice(&wide[..NARROW]);
        }
        while len - next >= if R::IDEMPOTENT { 1 } else { NARROW } {
            next = len.min(next + NARROW);
            take::<R>(&mut lanes, row.add(next - NARROW));
        }
    }
    let mut lanes = hidden(lanes);
    halve::<R>(&mut lanes, NARROW);
    halve::<R>(&mut lanes, NARROW / 2);
    Some(([lanes[0], lanes[1]], next))
}

#[inline(always)]
unsafe fn merge<I: Isa, R: Reducer>(partials: *mut u8, later: *const u8, len: usize) {
    // SAFETY: both are `len` partials, and apart.
    unsafe { take::<R>(slice::from_raw_parts_mut(partials.cast(), len), later.cast()) }
}

#[inline(always)]
unsafe fn along<I: Isa, R: Reducer>(partials: *mut u8, matrix: &Matrix, _position: usize, fresh: bool) {
    // SAFETY: the conditions of `Fold`.
    unsafe {
        let (matrix, partials) = (*matrix, slice::from_raw_parts_mut(partials.cast(), matrix.rows));
        let is_plain = fresh && matrix.is_dense::<R::T>();
        match matrix.len {
            2 if is_plain => along_short::<R, 2>(partials, matrix.row(0)),
            3 if is_plain => along_short::<R, 3>(partials, matrix.row(0)),
            4 if is_plain => along_short::<R, 4>(partials, matrix.row(0)),
            WIDE..=SHORT_ROW if fresh && !R::IDEMPOTENT && !R::ASSOCIATIVE => {
                // Told of the bounds, the compiler leaves out what longer rows need.
                for (row, partial) in partials.iter_mut().enumerate() {
                    partial.write(R::merge(
                        R::START,
                        total::<R>(matrix.row(row), matrix.len.clamp(WIDE, SHORT_ROW)),
                    ));
                }
            }
            5..64 if fresh && R::IDEMPOTENT && !R::ASSOCIATIVE => along_middling::<R>(partials, matrix),
            _ => {
                for (row, partial) in partials.iter_mut().enumerate() {
                    let earlier = if fresh { R::START } else { partial.assume_init() };
                    partial.write(R::merge(earlier, total::<R>(matrix.row(row), matrix.len)));
                }
            }
        }
    }
}

/// With the length known, the compiler vectorises across the rows.
#[inline(always)]
unsafe fn along_short<R: Reducer, const N: usize>(partials: &mut [MaybeUninit<R::T>], matrix: *const R::T) {
    for (row, partial) in partials.iter_mut().enumerate() {
        let mut own = R::START;
        for i in 0..N {
            // SAFETY: there is a row of `N` for each partial.
            own = R::merge(own, unsafe { R::T::load(matrix.add(row * N + i)) });
        }
        partial.write(own);
    }
}

/// Merges each row into four lanes, taking some elements twice, and then the lanes of many rows at once.
#[inline(always)]
unsafe fn along_middling<R: Reducer>(partials: &mut [MaybeUninit<R::T>], matrix: Matrix) {
    const BATCH: usize = 128;
    let mut rows = [MaybeUninit::<[R::T; 4]>::uninit(); BATCH];
    for (batch, partials) in partials.chunks_mut(BATCH).enumerate() {
        // SAFETY: each row has at least four elements, and the buffer is read only as far as it is filled.
        unsafe {
            for (i, lanes) in rows[..partials.len()].iter_mut().enumerate() {
                let row = matrix.row::<R::T>(batch * BATCH + i);
                prefetch(matrix.row::<R::T>((batch + 1) * BATCH + i));
                let mut own = row.cast::<[R::T; 4]>().read();
                take::<R>(&mut own, row.add(matrix.len - 4));
                take::<R>(&mut own, row.add(4.min(matrix.len - 4)));
                let mut next = 8;
                while next + 4 < matrix.len {
                    take::<R>(&mut own, row.add(next));
                    next = opaque(next + 4);
                }
                lanes.write(own);
            }
            along_short::<R, 4>(partials, rows.as_ptr().cast());
        }
    }
}

unsafe fn across<R: Reducer>(partials: *mut u8, matrix: &Matrix, _position: usize, fresh: bool) {
    // SAFETY: the conditions of `Fold`.
    unsafe {
        if !(fresh && matrix.len <= NARROW && matrix.rows <= NARROW) {
            return across_in_vectors::<R>(partials, matrix, fresh);
        }
        // So few are combined one at a time before a vector loop has started.
        for column in 0..matrix.len {
            let element = |row: usize| R::T::load(matrix.row::<R::T>(opaque(row)).add(column));
            let partial = (0..matrix.rows).fold(R::START, |partial, row| R::merge(partial, element(row)));
            partials.cast::<R::T>().add(opaque(column)).write(partial);
        }
    }
}

#[inline(never)]
unsafe fn across_in_vectors<R: Reducer>(partials: *mut u8, matrix: &Matrix, fresh: bool) {
    let mut grouped = MaybeUninit::<Aligned<[R::T; GROUPED]>>::uninit();
    let (grouped, len) = (grouped.as_mut_ptr().cast::<u8>(), matrix.len);
    // The groups are merged at the end, so large ones must have many rows to repay that.
    let repays = |group: usize| matrix.rows >= group * if group > 16 { 16 } else { 4 };
    let group = [128, 64, 32, 16, 8, 4].into_iter().find(|&group| group * len < GROUPED && repays(group));
    let [groups, rest] = matrix.grouped(group.filter(|_| matrix.is_dense::<R::T>()));
    // SAFETY: the conditions of `Fold`, and `grouped` is started before it is read.
    unsafe {
        let (accumulate, merge) = (accumulate_kernel::<R>(), merge_kernel::<R>());
        accumulate(slice::from_raw_parts_mut(partials.cast(), len), &rest, fresh);
        if groups.rows > 0 {
            accumulate(slice::from_raw_parts_mut(grouped.cast(), groups.len), &groups, true);
            let mut left = groups.len;
            while left > len {
                left /= 2;
                merge(grouped, grouped.add(left * size_of::<R::T>()), left);
            }
            merge(partials, grouped, len);
        }
    }
}

/// Merges rows into `partials`, four at a time so that those are loaded and stored less often.
#[inline(always)]
unsafe fn accumulate<I: Isa, R: Reducer>(partials: &mut [MaybeUninit<R::T>], &matrix: &Matrix, fresh: bool) {
    if fresh {
        partials.fill(MaybeUninit::new(R::START));
    }
    // The four are far apart, for the reason that `ChunkOrder` gives.
    let quarter = if R::IDEMPOTENT { matrix.rows.div_ceil(4) } else { matrix.rows / 4 };
    // SAFETY: each row has an element for each partial, and those are set.
    unsafe {
        for row in 0..quarter {
            let rows = matrix.four_rows::<R::T>(row, quarter);
            for (column, partial) in partials.iter_mut().enumerate() {
                let at = |i: usize| R::T::load(rows[i].add(column));
                let (earlier, upper, lower) =
                    (partial.assume_init(), R::merge(at(0), at(1)), R::merge(at(2), at(3)));
                // A last choice between the old value and a new one would become a masked store, which is slow.
                partial.write(match R::IDEMPOTENT {
                    true => R::merge(R::merge(earlier, upper), lower),
                    false => R::merge(earlier, R::merge(upper, lower)),
                });
            }
        }
        for row in (4 * quarter..matrix.rows).filter(|_| !R::IDEMPOTENT) {
            take::<R>(
                slice::from_raw_parts_mut(partials.as_mut_ptr().cast(), partials.len()),
                matrix.row(row),
            );
        }
    }
}

#[inline(always)]
unsafe fn whole<I: Isa, R: Reducer>(row: *const R::T, len: usize) -> R::T {
    // SAFETY: the caller has `len` elements.
    unsafe { total::<R>(row, len) }
}

multiversion! {
    pub fn total_kernel[R][R: Reducer] = whole(row: *const R::T, len: usize) -> R::T;
    fn along_kernel[R][R: Reducer] = along(partials: *mut u8, matrix: &Matrix, position: usize, fresh: bool);
    fn accumulate_kernel[R][R: Reducer] = accumulate(partials: &mut [MaybeUninit<R::T>], matrix: &Matrix, fresh: bool);
    fn merge_kernel[R][R: Reducer] = merge(partials: *mut u8, later: *const u8, len: usize);
}
