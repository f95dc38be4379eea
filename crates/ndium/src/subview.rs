//! Views of one part of an array, which are made inline and cost a few instructions.

use ndium_core::Layout;
use ndium_core::layout::{Index, wrap};

use crate::mistakes::{expect_axis, expect_matrix, out_of_range};
use crate::view::Viewer;
use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, IntoIndex, Position, View, ViewMut};

/// The offset of a part's first element, and its layout. An empty part has no offset, since it may have no memory.
type Cut = (isize, Layout);

/// What `position` holds along `axis` of a matrix.
#[inline(always)]
#[track_caller]
fn line(op: &'static str, layout: &Layout, axis: usize, position: impl Position) -> Cut {
    let (shape, strides) = expect_matrix(op, layout);
    let found = match wrap(position.widen(), shape[axis]) {
        Some(found) if found < shape[axis] => found as isize,
        _ => out_of_range(op, position.widen(), axis, layout.snapshot()),
    };
    let offset = if layout.is_empty() { 0 } else { found * strides[axis] };
    (offset, Layout::fixed([shape[1 - axis]], [strides[1 - axis]]))
}

/// Each row is the docs and example, the names that borrow, borrow to write and consume, and the cut of `$layout`.
///
/// A cut is of some of the layout's elements, each once, which is what the `unsafe` blocks here rest on.
macro_rules! subviews {
    ($(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        $(#[alias $aliases:tt $(, $mutable_aliases:tt, $consuming_aliases:tt)?])?
        fn $name:ident, $mutable:ident, $into:ident($($argument:ident: $type:ty),*) = |$layout:ident| $cut:expr;
    )+) => {$(
        impl<T: Element> ArrayRef<T> {
            $(#[doc = $doc])+
            ///
            #[doc = concat!("```\n# use ndium::{array, s};\n", $example, "\n```")]
            $(#[doc(alias $aliases)])?
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> View<'_, T> {
                let $layout = self.raw.layout();
                let (offset, layout) = $cut;
                // SAFETY: the cut is of these elements, which stay borrowed.
                unsafe { View::borrowing(self.operand(self.first_address().wrapping_offset(offset), layout)) }
            }
        }

        impl<'a, T: Element> View<'a, T> {
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`], borrowing from what this view borrows.")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $name(&self, $($argument: $type),*) -> View<'a, T> {
                let $layout = self.raw.layout();
                let (offset, layout) = $cut;
                // SAFETY: the cut is of these elements.
                unsafe { self.part(self.first_address().wrapping_offset(offset), layout) }
            }
        }

        impl_writable! {
            #[doc = concat!("[`", stringify!($name), "`](ArrayRef::", stringify!($name), "), to write through.")]
            $($(#[doc(alias $mutable_aliases)])?)?
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $mutable(&mut self, $($argument: $type),*) -> ViewMut<'_, T> {
                let $layout = self.raw.layout();
                let (offset, layout) = $cut;
                // SAFETY: the cut is of these elements, each once, and they stay borrowed exclusively.
                unsafe { ViewMut::borrowing(self.operand(self.first_address().wrapping_offset(offset), layout)) }
            }
        }

        impl<T: Element> ViewMut<'_, T> {
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`], consuming `self`.")]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            pub fn $into(self, $($argument: $type),*) -> Self {
                let $layout = self.raw.layout();
                let (offset, layout) = $cut;
                // SAFETY: the cut is of these elements, each once, and this view is given up.
                unsafe { self.part(self.first_address().wrapping_offset(offset), layout) }
            }
        }

        impl<T: Element> Array<T> {
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`], consuming `self`.")]
            $($(#[doc(alias $consuming_aliases)])?)?
            #[track_caller]
            pub fn $into(self, $($argument: $type),*) -> Self {
                let $layout = self.raw.layout();
                let (offset, layout) = $cut;
                // SAFETY: the cut is of these elements, each once.
                Array::wrap(unsafe { self.raw.narrowed(offset, layout) })
            }
        }
    )+};
}

subviews! {
    /// The elements that [`s!`](crate::s) selects. It panics if a position is out of range.
    #[example = "assert_eq!(array![[1, 2, 3], [4, 5, 6]].slice(s![.., 1..]), array![[2, 3], [5, 6]]);"]
    #[alias("slice_each_axis"), ("slice_each_axis_mut"), ("slice_move", "slice_collapse")]
    fn slice, slice_mut, into_slice(indices: &[Index]) = |layout| layout.slice_or_panic("slice", indices);

    /// A position or a range along one axis, with the others whole.
    #[example = "assert_eq!(array![[1, 2, 3], [4, 5, 6]].slice_axis(-1, 2), array![3, 6]);"]
    #[alias("index_axis"), ("index_axis_mut"), ("index_axis_move", "slice_axis_move", "slice_axis_inplace", "collapse_axis")]
    fn slice_axis, slice_axis_mut, into_slice_axis(axis: impl Position, index: impl IntoIndex) =
        |layout| layout.slice_axis_or_panic("slice_axis", expect_axis("slice_axis", axis, layout), index.into_index());

    /// A row of a matrix, counted from the end if `index` is negative. It panics unless there are two axes and such a row.
    #[example = "assert_eq!(array![[1, 2], [3, 4]].row(1), array![3, 4]);"]
    fn row, row_mut, into_row(index: impl Position) = |layout| line("row", layout, 0, index);

    /// A column of a matrix, counted from the end if `index` is negative. It panics unless there are two axes and such a column.
    #[example = "assert_eq!(array![[1, 2], [3, 4]].column(-1), array![2, 4]);"]
    fn column, column_mut, into_column(index: impl Position) = |layout| line("column", layout, 1, index);

    /// The last two axes swapped, which transposes each matrix. With fewer axes nothing changes.
    #[example = "assert_eq!(array![[1, 2], [3, 4]].t(), array![[1, 3], [2, 4]]);"]
    #[alias("matrix_transpose", "mT"), ("transpose_mut"), ("reversed_axes", "reverse_axes")]
    fn t, t_mut, into_t() = |layout| (0, layout.transposed());
}
