//! Work on a few host elements whose type is known at compile time.
//!
//! [`dispatch`](crate::dispatch) would take longer to find a kernel than the elements take. So a front tries these first.
//! They are compiled in its user's crate, and each declines whatever is not small and plain, as well as every call that
//! diagnostics are to see. Their functions are rows of the op table, so they give the bits that the kernels do.

mod positions;

use ndium_core::primitive::{Map, Over};
use ndium_core::{Address, DType, Layout, Native, Order, Reduction, Result, with_type};
pub use ndium_cpu::inline as rows;
use ndium_cpu::{CPU, inline, memory};
use ndium_host::tuning::memory::CACHED_FROM;
use ndium_host::tuning::short::{COPIED_BYTES, LOOP_BYTES, STRIDED};

pub use self::positions::{put, take, take_pairs};
use crate::dispatch::direct;
use crate::{DynArray, DynRef, Target, diagnostics};

/// An array, or a value that stands for an array of any shape.
#[derive(Clone, Copy)]
pub enum Side<'a, T> {
    /// An array.
    Array(&'a DynRef),
    /// A value.
    Value(T),
}

/// Whether work on `x` may bypass `dispatch`.
#[inline(always)]
pub(crate) fn is_allowed(x: &DynRef) -> bool {
    x.device() == CPU && !diagnostics::is_on()
}

#[inline(always)]
fn first<T>(x: &DynRef) -> *mut T {
    x.address().0.cast()
}

/// Whether `x` and `other` are a few `T`s on the host, which are contiguous alike.
#[inline(always)]
fn are_consecutive<T: Native>(x: &DynRef, other: Side<'_, T>) -> bool {
    let is_alike = match other {
        Side::Array(y) => y.device() == CPU && y.dtype() == T::TYPE && x.layout().is_flat_like(y.layout()),
        Side::Value(_) => x.layout().is_flat(),
    };
    is_alike && x.layout().len() <= LOOP_BYTES / size_of::<T>() && x.dtype() == T::TYPE && is_allowed(x)
}

/// The length of `x` and `other` and their elements, if they are short vectors of `T` on the host and one has gaps.
#[inline(always)]
fn lanes<T: Native>(x: &DynRef, other: &Side<'_, T>) -> Option<(usize, [inline::Lane<T>; 2])> {
    let ([len], [stride]) = x.layout().as_fixed().filter(|_| x.dtype() == T::TYPE && is_allowed(x))?;
    let (second, is_consecutive) = match other {
        Side::Array(y) => {
            let (shape, [step]) =
                y.layout().as_fixed().filter(|_| y.device() == CPU && y.dtype() == T::TYPE)?;
            (shape == [len]).then_some(((first(y), step), step == 1))?
        }
        Side::Value(value) => ((std::ptr::from_ref(value).cast_mut(), 0), true),
    };
    (len <= STRIDED && !(stride == 1 && is_consecutive)).then_some((len, [(first(x), stride), second]))
}

/// # Safety
/// The inputs [`are_consecutive`], and `out` has room for as many elements and overlaps an input only if it is that input.
#[inline(always)]
unsafe fn run<T: Native>(out: *mut T, x: &DynRef, other: Side<'_, T>, function: impl Fn(T, T) -> T) {
    let (a, len) = (first::<T>(x), x.layout().len());
    // SAFETY: the caller's conditions.
    unsafe {
        match other {
            Side::Array(y) => {
                let b = first::<T>(y);
                inline::fill(out, len, |i| function(a.add(i).read(), b.add(i).read()))
            }
            Side::Value(b) => inline::fill(out, len, |i| function(a.add(i).read(), b)),
        }
    }
}

/// A copy of a dense layout. A vector's is built again, since it has often just been stored a word at a time.
#[inline(always)]
pub(crate) fn copy_of(layout: &Layout) -> Layout {
    if layout.rank() == 1 { Layout::fixed([layout.len()], [1]) } else { layout.clone() }
}

/// A host array of `T`, whose elements `fill` writes.
///
/// # Safety
/// The layout is dense, and `fill` writes all of its elements or panics.
#[inline(always)]
unsafe fn build<T: Native>(
    len: usize,
    layout: impl FnOnce() -> Layout,
    fill: impl FnOnce(*mut T),
) -> Option<DynArray> {
    let buffer = memory::try_allocate(len * size_of::<T>())?;
    fill(buffer.start().0.cast());
    // SAFETY: the caller's conditions.
    Some(unsafe { DynArray::from_buffer(buffer, CPU, T::TYPE, layout()) })
}

/// `function` of the elements of `x` and `other`, if those are consecutive.
#[inline(always)]
pub fn map<T: Native>(x: &DynRef, other: Side<'_, T>, function: impl Fn(T, T) -> T) -> Option<DynArray> {
    if !are_consecutive(x, other) {
        return None;
    }
    // SAFETY: the layout is flat, and the new array is filled.
    unsafe { build(x.layout().len(), || copy_of(x.layout()), |out| run(out, x, other, function)) }
}

/// [`map`] for vectors with gaps.
#[inline(always)]
pub fn map_strided<T: Native>(
    x: &DynRef,
    other: Side<'_, T>,
    function: impl Fn(T, T) -> T,
) -> Option<DynArray> {
    let (len, [a, b]) = lanes(x, &other)?;
    // SAFETY: each lane has `len` elements.
    unsafe { build(len, || Layout::fixed([len], [1]), |out| inline::map([(out, 1), a, b], len, function)) }
}

/// [`map`] with the target as `x` and as the result. It tells whether it has run.
#[inline(always)]
pub fn update<T: Native>(target: Target<'_>, other: Side<'_, T>, function: impl Fn(T, T) -> T) -> bool {
    // SAFETY: nothing else reaches the target.
    are_consecutive(&target, other)
        .then(|| unsafe { run(first(&target), &target, other, function) })
        .is_some()
}

/// [`update`] for vectors with gaps.
#[inline(always)]
pub fn update_strided<T: Native>(
    target: Target<'_>,
    other: Side<'_, T>,
    function: impl Fn(T, T) -> T,
) -> bool {
    // SAFETY: each lane has `len` elements, and nothing else reaches the target.
    lanes(&target, &other).map(|(len, [a, b])| unsafe { inline::map([a, a, b], len, function) }).is_some()
}

/// A map that is known only at run time, if it needs no plan.
#[inline(always)]
pub fn unplanned(map: Map<'_>, inputs: &[&DynRef]) -> Option<DynArray> {
    #[inline(never)]
    fn with_gaps(map: Map<'_>, inputs: &[&DynRef]) -> Option<DynArray> {
        direct::map_rows(map, DynRef::operands(inputs))
    }
    if diagnostics::is_on() || inputs.iter().any(|x| x.device() != CPU) {
        return None;
    }
    direct::map_flat(map, DynRef::operands(inputs)).or_else(|| with_gaps(map, inputs))
}

/// [`unplanned`] into a target.
#[inline(always)]
pub fn unplanned_into(map: Map<'_>, inputs: &[&DynRef], target: Target<'_>) -> Option<()> {
    if !is_allowed(&target) || inputs.iter().any(|x| x.device() != CPU) {
        return None;
    }
    let (inputs, target) = (DynRef::operands(inputs), target.operand());
    direct::map_flat_into(map, inputs, target).or_else(|| direct::map_rows_into(map, inputs, target))
}

/// A copy of `x`.
#[inline(always)]
pub fn copy<T: Native>(x: &DynRef) -> Option<DynArray> {
    let len = x.layout().len();
    if !(x.layout().is_flat()
        && len <= COPIED_BYTES / 4 / size_of::<T>()
        && x.dtype() == T::TYPE
        && is_allowed(x))
    {
        return map_strided(x, Side::Value(T::default()), |element, _| element);
    }
    // SAFETY: the elements are consecutive, and the new array gets them all.
    unsafe { build(len, || copy_of(x.layout()), |out: *mut T| out.copy_from_nonoverlapping(first(x), len)) }
}

/// `value` in `shape`, in C order.
#[inline(always)]
pub fn full<T: Native>(shape: &[usize], value: T) -> Option<DynArray> {
    let layout = Layout::packed(shape)
        .filter(|layout| layout.len() <= COPIED_BYTES / size_of::<T>() && !diagnostics::is_on())?;
    let len = layout.len();
    // SAFETY: the new array has room for `len` elements, and gets them all.
    unsafe { build(len, || layout, |out: *mut T| (0..len).for_each(|i| out.add(i).write(value))) }
}

/// A host array of any size in C order, whose elements `fill` writes.
///
/// # Safety
/// `fill` writes them all, or panics.
#[inline(always)]
pub unsafe fn filled<T: Native>(
    op: &'static str,
    shape: &[usize],
    fill: impl FnOnce(&mut [std::mem::MaybeUninit<T>]),
) -> Result<DynArray> {
    let layout = match Layout::packed(shape) {
        Some(layout) => layout,
        None => return Err(Layout::dense(op, shape, Order::C).expect_err("the shape is beyond the limits")),
    };
    let (len, buffer) = (layout.len(), memory::allocate(layout.len() * size_of::<T>())?);
    // SAFETY: the buffer is new and has room for the elements, and the caller vouches that they are written.
    unsafe {
        fill(std::slice::from_raw_parts_mut(buffer.start().0.cast(), len));
        Ok(DynArray::from_buffer(buffer, CPU, T::TYPE, layout))
    }
}

/// The `parts` one after another along their first axis, if they are contiguous vectors or matrices of one type.
#[inline(always)]
pub fn concat<'a>(parts: impl Iterator<Item = &'a DynRef> + Clone) -> Option<DynArray> {
    let model = parts.clone().next().filter(|model| is_allowed(model))?;
    let shape_of = |x: &DynRef| match (x.layout().as_fixed(), x.layout().as_fixed()) {
        (Some(([len], _)), _) => Some((len, None)),
        (_, matrix) => matrix.map(|([rows, columns], _)| (rows, Some(columns))),
    };
    let (dtype, columns, mut rows) = (model.dtype(), shape_of(model)?.1, 0usize);
    for part in parts.clone() {
        let is_alike = (part.device(), part.dtype()) == (CPU, dtype) && part.layout().is_contiguous(Order::C);
        rows = rows.checked_add(shape_of(part).filter(|shape| is_alike && shape.1 == columns)?.0)?;
    }
    let bytes = rows
        .checked_mul(columns.unwrap_or(1) * dtype.size())
        .filter(|bytes| (1..CACHED_FROM).contains(bytes))?;
    let (buffer, mut left) = (memory::try_allocate(bytes)?, bytes);
    for part in parts {
        // An iterator need not give the same parts twice.
        let (at, len) = (bytes - left, part.layout().len() * part.dtype().size());
        left = left
            .checked_sub(len)
            .filter(|_| (part.device(), part.dtype()) == (CPU, dtype) && part.layout().is_flat())?;
        // SAFETY: the part is so many consecutive bytes on the host, and the buffer has room for them.
        unsafe { buffer.start().0.add(at).copy_from_nonoverlapping(part.address().0, len) };
    }
    let layout = match columns {
        None => Layout::fixed([rows], [1]),
        Some(columns) => Layout::fixed([rows, columns], [columns as isize, 1]),
    };
    // SAFETY: the parts have filled the buffer.
    (left == 0).then(|| unsafe { DynArray::from_buffer(buffer, CPU, dtype, layout) })
}

/// The reduction of each row or column of a matrix.
#[inline(always)]
pub fn reduce_lines(reduction: Reduction, over: Over, x: &DynRef) -> Option<DynArray> {
    if is_allowed(x) { direct::reduce_lines(reduction, over, x.operand(), |_, _| true) } else { None }
}

/// The mean of each row or column of a matrix of real numbers, if their sums are finite.
#[inline(always)]
pub fn mean_lines(over: Over, x: &DynRef) -> Option<DynArray> {
    let divide = |sums: Address, len: usize| {
        with_type!(real, x.dtype(), T => {
            let count = (x.layout().len() / len) as T;
            // SAFETY: there are so many sums of this type, and one that called for no rescue is finite.
            unsafe { inline::fill(sums.at::<T>(0), len, |i| sums.at::<T>(i).read() / count) }
        })
        .is_some()
    };
    let is_real = matches!(x.dtype(), DType::F32 | DType::F64);
    if is_real && is_allowed(x) {
        direct::reduce_lines(Reduction::Sum, over, x.operand(), divide)
    } else {
        None
    }
}
