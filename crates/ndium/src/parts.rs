//! Cutting an array along an axis.

use ndium_core::layout::{Index, resolve_axis, unravel};
use ndium_ops::manipulate;
use ndium_runtime::DynRef;

use crate::{ArrayRef, Axes, Element, Error, OrPanic, Position, Result, View, ViewMut};

/// The axis as a number, and the start of each chunk of `size` along it.
fn cuts(
    op: &'static str,
    x: &DynRef,
    axis: i128,
    size: usize,
) -> Result<(usize, std::iter::StepBy<std::ops::Range<usize>>)> {
    let axis = resolve_axis(op, axis, x.shape())?;
    if size == 0 {
        return Err(Error::shape(op, "the size of a chunk is zero", &[x.shape()]));
    }
    Ok((axis, (0..x.shape()[axis]).step_by(size)))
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
    #[track_caller]
    pub fn split_at(&self, axis: impl Position, at: usize) -> (View<'_, T>, View<'_, T>) {
        self.view().split_at(axis, at)
    }

    /// Pieces of `size` positions along `axis`. The last may be shorter.
    ///
    /// ```
    /// # use ndium::array;
    /// let sums: Vec<_> = array![1, 2, 3, 4, 5].chunks(0, 2).map(|batch| batch.sum()).collect();
    /// assert_eq!(sums, [3i64, 7, 5]);
    /// ```
    #[doc(alias = "axis_chunks_iter")]
    #[track_caller]
    pub fn chunks<P: Position>(
        &self,
        axis: P,
        size: usize,
    ) -> impl ExactSizeIterator<Item = View<'_, T>> + DoubleEndedIterator {
        self.view().chunks(axis, size)
    }

    /// What each position along `axis` holds, without that axis: the rows of a matrix, for axis 0.
    #[doc(alias("outer_iter", "unstack"))]
    #[track_caller]
    pub fn axis_iter<P: Position>(
        &self,
        axis: P,
    ) -> impl ExactSizeIterator<Item = View<'_, T>> + DoubleEndedIterator {
        self.view().axis_iter(axis)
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
        manipulate::split(self.raw.view(), axis.widen(), count)
            .or_panic()
            .into_iter()
            .map(View::wrap)
            .collect()
    }

    /// Each part that spans `axes` and is at one position along the others, in C order.
    ///
    /// ```
    /// let cube = ndium::Array::<f32>::ones([2, 3, 4]);
    /// assert!(cube.sub_arrays([0, 2]).map(|part| part.sum()).eq([8.0; 3]));
    /// ```
    #[track_caller]
    pub fn sub_arrays<A: Axes>(
        &self,
        axes: A,
    ) -> impl ExactSizeIterator<Item = View<'_, T>> + DoubleEndedIterator {
        let spanned = axes.resolve("sub_arrays", self.shape()).or_panic();
        let extent = |(axis, &extent): (usize, &usize)| if spanned.contains(axis) { 1 } else { extent };
        let grid: Vec<_> = self.shape().iter().enumerate().map(extent).collect();
        (0..grid.iter().product()).map(move |number| {
            let index = |(axis, at)| if spanned.contains(axis) { Index::ALL } else { Index::At(at as i128) };
            self.slice(&unravel(number, &grid).into_iter().enumerate().map(index).collect::<Vec<_>>())
        })
    }

    /// Windows of `size` positions that start every `step` along `axis`, as a view whose new last axis runs through each.
    ///
    /// ```
    /// # use ndium::array;
    /// assert_eq!(array![1.0, 2.0, 6.0].windows(0, 2, 1).mean_axis(-1), array![1.5, 4.0]);
    /// ```
    #[doc(alias("sliding_window_view", "axis_windows"))]
    #[track_caller]
    pub fn windows(&self, axis: impl Position, size: usize, step: usize) -> View<'_, T> {
        View::wrap(self.raw.view().windows(axis.widen(), [size, 1, step]).or_panic())
    }
}

impl<'a, T: Element> View<'a, T> {
    /// [`ArrayRef::split_at`], borrowing from what this view borrows.
    #[track_caller]
    pub fn split_at(&self, axis: impl Position, at: usize) -> (View<'a, T>, View<'a, T>) {
        let before = self.raw.clone().slice_axis("split_at", axis.widen(), Index::between(0, at));
        (View::wrap(before.or_panic()), self.slice_axis(axis, at..))
    }

    /// [`ArrayRef::chunks`], borrowing from what this view borrows.
    #[track_caller]
    pub fn chunks<P: Position>(
        &self,
        axis: P,
        size: usize,
    ) -> impl ExactSizeIterator<Item = View<'a, T>> + DoubleEndedIterator + use<'a, T, P> {
        let ((axis, starts), whole) =
            (cuts("chunks", &self.raw, axis.widen(), size).or_panic(), self.clone());
        starts.map(move |start| {
            whole.slice_axis(axis, start..whole.shape()[axis].min(start.saturating_add(size)))
        })
    }

    /// [`ArrayRef::axis_iter`], borrowing from what this view borrows.
    #[track_caller]
    pub fn axis_iter<P: Position>(
        &self,
        axis: P,
    ) -> impl ExactSizeIterator<Item = View<'a, T>> + DoubleEndedIterator + use<'a, T, P> {
        let ((axis, positions), whole) =
            (cuts("axis_iter", &self.raw, axis.widen(), 1).or_panic(), self.clone());
        positions.map(move |position| whole.slice_axis(axis, position))
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// [`ArrayRef::split_at`], with parts that can both be written.
    #[track_caller]
    pub fn split_at(self, axis: impl Position, at: usize) -> (Self, Self) {
        let (before, after) = self.raw.split_at(axis.widen(), at).or_panic();
        (ViewMut::wrap(before), ViewMut::wrap(after))
    }

    /// [`ArrayRef::chunks`], with pieces that can all be written, from any thread.
    ///
    /// ```
    /// let mut a = ndium::Array::<u64>::zeros(5);
    /// std::thread::scope(|scope| {
    ///     for (i, mut part) in (1..).zip(a.view_mut().chunks(0, 2)) {
    ///         scope.spawn(move || part += i);
    ///     }
    /// });
    /// assert_eq!(a, ndium::array![1, 1, 2, 2, 3]);
    /// ```
    #[track_caller]
    pub fn chunks(self, axis: impl Position, size: usize) -> impl ExactSizeIterator<Item = Self> {
        let ((axis, starts), mut rest) =
            (cuts("chunks", &self.raw, axis.widen(), size).or_panic(), Some(self));
        starts.map(move |_| {
            let whole = rest.take().expect("each turn leaves the rest");
            let at = size.min(whole.shape()[axis]);
            let (chunk, after) = whole.split_at(axis, at);
            rest = Some(after);
            chunk
        })
    }

    /// [`ArrayRef::axis_iter`], with parts that can all be written.
    #[track_caller]
    pub fn axis_iter(self, axis: impl Position) -> impl ExactSizeIterator<Item = Self> {
        let axis = resolve_axis("axis_iter", axis.widen(), self.shape()).or_panic();
        self.chunks(axis, 1).map(move |chunk| chunk.into_squeezed(axis))
    }
}
