//! Cutting an array into parts.

use ndium_core::Layout;
use ndium_core::layout::{AxisSet, PerAxis};
use ndium_ops::manipulate;

use crate::iter::{Chunks, Parts};
use crate::mistakes::{expect_axis, misshapen, out_of_range};
use crate::view::Viewer;
use crate::write::impl_writable;
use crate::{Array, ArrayRef, Axes, Element, Error, OrPanic, Position, Result, Shape, View, ViewMut};

/// The lanes along `axis`, or unless `are_lanes` what each position along it holds.
///
/// # Safety
/// If `whole` can be written, it is not used afterwards. The same holds for each function here that takes a reference to it.
#[inline(always)]
#[track_caller]
unsafe fn along<V: Viewer>(op: &'static str, whole: &V, axis: impl Position, are_lanes: bool) -> Parts<V> {
    #[cold]
    #[inline(never)]
    fn general<V: Viewer>(whole: V, axis: usize, are_lanes: bool) -> Parts<V> {
        let layout = whole.raw.layout();
        let (lane, others) =
            (Layout::fixed([layout.shape()[axis]], [layout.strides()[axis]]), layout.without(axis));
        // SAFETY: each element is in one lane, and at one position.
        unsafe { if are_lanes { Parts::new(whole, others, lane) } else { Parts::new(whole, lane, others) } }
    }
    let axis = expect_axis(op, axis, whole.raw.layout());
    // SAFETY: the caller's condition.
    unsafe {
        if let Some(parts) = Parts::of_matrix(whole, are_lanes == (axis == 1)) {
            return parts;
        }
        general(whole.again(), axis, are_lanes).in_registers()
    }
}

#[inline(always)]
#[track_caller]
unsafe fn chunks<V: Viewer>(whole: &V, axis: impl Position, size: usize) -> Chunks<V> {
    let axis = expect_axis("chunks", axis, whole.raw.layout());
    if size == 0 {
        misshapen("chunks", "the size of a chunk is zero", whole.raw.layout().snapshot());
    }
    // SAFETY: the caller's condition.
    Chunks::new(unsafe { whole.again() }, axis, size)
}

#[inline(always)]
#[track_caller]
unsafe fn sub_arrays<V: Viewer>(whole: &V, axes: impl Axes) -> Parts<V> {
    const OP: &str = "sub_arrays";
    fn sorted(layout: &Layout, spanned: AxisSet) -> Result<(Layout, Layout)> {
        let [part, grid] = [true, false].map(|is_spanned| {
            let axes = layout.axes().enumerate().filter(|&(axis, _)| spanned.contains(axis) == is_spanned);
            let (shape, strides): (PerAxis<_>, PerAxis<_>) = axes.map(|(_, axis)| axis).unzip();
            Layout::strided(OP, &shape, &strides)
        });
        Ok((part?, grid?))
    }
    if let Some(axis) = axes.single() {
        // SAFETY: the caller's condition.
        return unsafe { along(OP, whole, axis, true) };
    }
    let (part, grid) = sorted(whole.raw.layout(), axes.resolve(OP, whole.shape()).or_panic()).or_panic();
    // SAFETY: each element is in one part.
    unsafe { Parts::new(whole.again(), grid, part) }
}

/// The layouts of a block of `shape`, and of where such blocks start if they do so every `steps`.
fn blocks(op: &'static str, layout: &Layout, shape: &[usize], steps: &[usize]) -> Result<(Layout, Layout)> {
    for (name, numbers) in [("shape", shape), ("steps", steps)] {
        if numbers.len() != layout.rank() || numbers.contains(&0) {
            let problem = format!("the {name} {numbers:?} must have a positive number for each axis");
            return Err(Error::shape(op, problem, &[layout.shape()]));
        }
    }
    let start = |((extent, stride), (&size, &step)): ((usize, isize), (&usize, &usize))| {
        extent.checked_sub(size).map_or((0, 0), |room| (room / step + 1, stride * step.min(room) as isize))
    };
    let (counts, strides): (PerAxis<_>, PerAxis<_>) =
        layout.axes().zip(shape.iter().zip(steps)).map(start).unzip();
    // A block that does not fit is never made, and must not reach beyond the limits.
    let fitting: PerAxis<_> =
        shape.iter().zip(layout.shape()).map(|(&size, &extent)| size.min(extent)).collect();
    Ok((Layout::strided(op, &fitting, layout.strides())?, Layout::strided(op, &counts, &strides)?))
}

#[inline(always)]
#[track_caller]
unsafe fn exact_chunks<V: Viewer>(whole: &V, shape: impl Shape) -> Parts<V> {
    let shape = shape.extents();
    let (block, grid) = blocks("exact_chunks", whole.raw.layout(), &shape, &shape).or_panic();
    // SAFETY: the blocks fit, and each starts where the one before it ends.
    unsafe { Parts::new(whole.again(), grid, block) }
}

/// Each row is the docs and example, the names that borrow, borrow to write and consume, and the parts of the view `$whole`.
macro_rules! divisions {
    ($(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        $(#[alias $aliases:tt, $mutable_aliases:tt])?
        fn $name:ident, $mutable:ident, $into:ident($($argument:ident: $type:ty),*) -> $iterator:ident = |$whole:ident| $parts:expr;
    )+) => {$(
        impl<T: Element> ArrayRef<T> {
            $(#[doc = $doc])+
            ///
            #[doc = concat!("```\n# use ndium::{Array, array};\n", $example, "\n```")]
            $(#[doc(alias $aliases)])?
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> $iterator<View<'_, T>> {
                // SAFETY: the view is only read here, and what is made of it cannot be written.
                unsafe {
                    let $whole = &*self.lent::<View<'_, T>>();
                    $parts
                }
            }
        }

        impl<'a, T: Element> View<'a, T> {
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`], borrowing from what this view borrows.")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> $iterator<View<'a, T>> {
                let $whole = self;
                // SAFETY: a view cannot be written.
                unsafe { $parts }
            }
        }

        impl_writable! {
            #[doc = concat!("[`", stringify!($name), "`](ArrayRef::", stringify!($name), "), with parts that can all be written, from any thread.")]
            $(#[doc(alias $mutable_aliases)])?
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $mutable(&mut self, $($argument: $type),*) -> $iterator<ViewMut<'_, T>> {
                // SAFETY: the view is only read here, and the elements stay borrowed exclusively.
                unsafe {
                    let $whole = &*self.lent::<ViewMut<'_, T>>();
                    $parts
                }
            }
        }

        impl<T: Element> ViewMut<'_, T> {
            #[doc = concat!("[`", stringify!($mutable), "`](Self::", stringify!($mutable), "), consuming `self`, so that the parts may outlive it.")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $into(self, $($argument: $type),*) -> $iterator<Self> {
                let $whole = &self;
                // SAFETY: the view is given up.
                unsafe { $parts }
            }
        }
    )+};
}

divisions! {
    /// The lanes along the last axis: the rows of a matrix.
    #[example = "assert!(array![[1, 2], [3, 4i32]].rows().map(|row| row.sum()).eq([3, 7]));"]
    fn rows, rows_mut, into_rows() -> Parts = |whole| along("rows", whole, -1, true);

    /// The lanes along the first axis: the columns of a matrix.
    #[example = "assert!(array![[1, 2], [3, 4i32]].columns().map(|column| column.sum()).eq([4, 6]));"]
    fn columns, columns_mut, into_columns() -> Parts = |whole| along("columns", whole, 0, true);

    /// The vectors that run along `axis`, one for each position along the other axes.
    #[example = "assert!(Array::<f32>::ones([2, 3, 4]).lanes(1).map(|lane| lane.sum()).eq([3.0; 8]));"]
    fn lanes, lanes_mut, into_lanes(axis: impl Position) -> Parts = |whole| along("lanes", whole, axis, true);

    /// What each position along `axis` holds, without that axis: the rows of a matrix, for axis 0.
    #[example = "assert_eq!(array![[[1, 2]], [[3, 4]]].axis_iter(0).last().unwrap(), array![[3, 4]]);"]
    #[alias("outer_iter", "unstack"), ("outer_iter_mut")]
    fn axis_iter, axis_iter_mut, axis_iter(axis: impl Position) -> Parts = |whole| along("axis_iter", whole, axis, false);

    /// Pieces of `size` positions along `axis`. The last may be shorter.
    #[example = "assert!(array![1, 2, 3, 4, 5i32].chunks(0, 2).map(|batch| batch.sum()).eq([3, 7, 5]));"]
    #[alias("axis_chunks_iter"), ("axis_chunks_iter_mut")]
    fn chunks, chunks_mut, chunks(axis: impl Position, size: usize) -> Chunks = |whole| chunks(whole, axis, size);

    /// Blocks of `shape`, side by side. What is left over at the end of an axis is in none of them.
    #[example = "assert!(array![[1, 2, 3], [4, 5, 6]].exact_chunks((2, 2)).eq([array![[1, 2], [4, 5]]]));"]
    fn exact_chunks, exact_chunks_mut, into_exact_chunks(shape: impl Shape) -> Parts = |whole| exact_chunks(whole, shape);

    /// Each part that spans `axes` and is at one position along the others, in C order.
    #[example = "assert!(Array::<f32>::ones([2, 3, 4]).sub_arrays([0, 2]).map(|part| part.sum()).eq([8.0; 3]));"]
    fn sub_arrays, sub_arrays_mut, into_sub_arrays(axes: impl Axes) -> Parts = |whole| sub_arrays(whole, axes);
}

impl<T: Element> ArrayRef<T> {
    /// The positions along `axis` before `at`, and the rest.
    ///
    /// ```
    /// # use ndium::array;
    /// let table = array![[1, 2, 3], [4, 5, 6]];
    /// let (features, label) = table.split_at(1, 2);
    /// assert_eq!(features, array![[1, 2], [4, 5]]);
    /// assert_eq!(label, array![[3], [6]]);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn split_at(&self, axis: impl Position, at: usize) -> (View<'_, T>, View<'_, T>) {
        halves(self.view(), axis, at)
    }

    /// `count` pieces along `axis`, as equal as can be. The longer ones come first.
    ///
    /// ```
    /// # use ndium::array;
    /// assert_eq!(array![1, 2, 3, 4, 5].split(0, 2), [array![1, 2, 3], array![4, 5]]);
    /// ```
    #[doc(alias = "array_split")]
    #[track_caller]
    pub fn split(&self, axis: impl Position, count: usize) -> Vec<View<'_, T>> {
        self.view().split(axis, count)
    }

    /// Windows of `size` positions that start every `step` along `axis`, as a view whose new last axis runs through each.
    ///
    /// ```
    /// # use ndium::array;
    /// assert_eq!(array![1.0, 2.0, 6.0].windows(0, 2, 1).mean_axis(-1), array![1.5, 4.0]);
    /// ```
    ///
    /// To take windows one by one, over any axes, there is [`windows_with_stride`](Self::windows_with_stride).
    #[doc(alias("sliding_window_view", "axis_windows", "axis_windows_with_stride"))]
    #[track_caller]
    pub fn windows(&self, axis: impl Position, size: usize, step: usize) -> View<'_, T> {
        self.view().windows(axis, size, step)
    }

    /// Each window of `shape` that fits, of those that start every `steps` positions.
    ///
    /// ```
    /// let image = ndium::array![[1, 2, 3], [4, 5, 6i32]];
    /// assert!(image.windows_with_stride((2, 2), (1, 1)).map(|window| window.sum()).eq([12, 16]));
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn windows_with_stride(&self, shape: impl Shape, steps: impl Shape) -> Parts<View<'_, T>> {
        self.view().windows_with_stride(shape, steps)
    }
}

#[inline(always)]
#[track_caller]
fn halves<V: Viewer>(whole: V, axis: impl Position, at: usize) -> (V, V) {
    const OP: &str = "split_at";
    let (layout, first) = (whole.raw.layout(), whole.first_address());
    let axis = expect_axis(OP, axis, layout);
    let Some(rest) = layout.shape()[axis].checked_sub(at) else {
        out_of_range(OP, at as i128, axis, layout.snapshot())
    };
    let (before, after) = (layout.resized(axis, at), layout.resized(axis, rest));
    let offset = if after.is_empty() { 0 } else { at as isize * layout.strides()[axis] };
    // SAFETY: each position is in one of the two.
    unsafe { (whole.part(first, before), whole.part(first.wrapping_offset(offset), after)) }
}

impl<'a, T: Element> View<'a, T> {
    /// [`ArrayRef::split_at`], borrowing from what this view borrows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn split_at(&self, axis: impl Position, at: usize) -> (View<'a, T>, View<'a, T>) {
        halves(self.clone(), axis, at)
    }

    /// [`ArrayRef::split`], borrowing from what this view borrows.
    #[track_caller]
    pub fn split(&self, axis: impl Position, count: usize) -> Vec<View<'a, T>> {
        manipulate::split(self.raw.clone(), axis.widen(), count)
            .or_panic()
            .into_iter()
            .map(View::wrap)
            .collect()
    }

    /// [`ArrayRef::windows`], borrowing from what this view borrows.
    #[track_caller]
    pub fn windows(&self, axis: impl Position, size: usize, step: usize) -> View<'a, T> {
        View::wrap(self.raw.clone().windows(axis.widen(), [size, 1, step]).or_panic())
    }

    /// [`ArrayRef::windows_with_stride`], borrowing from what this view borrows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn windows_with_stride(&self, shape: impl Shape, steps: impl Shape) -> Parts<View<'a, T>> {
        let found = blocks("windows_with_stride", self.raw.layout(), &shape.extents(), &steps.extents());
        let (window, grid) = found.or_panic();
        // SAFETY: the windows fit, and cannot be written.
        unsafe { Parts::new(self.clone(), grid, window) }
    }
}

impl<T: Element> ViewMut<'_, T> {
    /// [`ArrayRef::split_at`], with parts that can both be written.
    ///
    /// ```
    /// let mut a = ndium::array![[1, 2], [3, 4]];
    /// let (top, mut bottom) = a.view_mut().split_at(0, 1);
    /// bottom -= &top;
    /// assert_eq!(a, ndium::array![[1, 2], [2, 2]]);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn split_at(self, axis: impl Position, at: usize) -> (Self, Self) {
        halves(self, axis, at)
    }
}
