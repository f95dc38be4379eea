//! Changes of shape: borrowing on [`ArrayRef`] and [`View`], and consuming on the others.

use ndium_core::layout::{AxisSet, PerAxis};
use ndium_runtime::Dyn;

use crate::{Array, ArrayRef, Axes, Element, INFER, OrPanic, Position, Result, Shape, View, ViewMut};

fn permute<O>(x: Dyn<O>, order: &[impl Position]) -> Result<Dyn<O>> {
    x.permute(&order.iter().map(|axis| axis.widen()).collect::<PerAxis<_>>())
}

fn squeeze<O>(x: Dyn<O>, axes: impl Axes) -> Result<Dyn<O>> {
    let axes = match axes.resolve("squeeze", x.shape())? {
        AxisSet::ALL => AxisSet::resolve(
            "squeeze",
            (0..).zip(x.shape()).filter(|axis| *axis.1 == 1).map(|axis| axis.0),
            x.shape(),
        )?,
        named => named,
    };
    x.squeeze(axes)
}

/// Each row is the docs and example, the borrowing and consuming names, and what becomes of `$x`.
macro_rules! rearrangements {
    ($(
        $(#[doc = $doc:literal])+
        #[example = $example:literal]
        $(#[alias $aliases:tt])?
        fn $name:ident, $into:ident $(<$P:ident>)? ($($argument:ident: $type:ty),*) = |$x:ident| $body:expr;
    )+) => {
        impl<T: Element> ArrayRef<T> {$(
            $(#[doc = $doc])+
            ///
            #[doc = concat!("```\n# use ndium::{Array, INFER, array, s};\n", $example, "\n```")]
            $(#[doc(alias $aliases)])?
            #[inline]
            #[track_caller]
            pub fn $name $(<$P: Position>)? (&self, $($argument: $type),*) -> View<'_, T> {
                let $x = self.raw.view();
                View::wrap($body.or_panic())
            }
        )+}

        impl<'a, T: Element> View<'a, T> {$(
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`], borrowing from what this view borrows.")]
            #[inline]
            #[track_caller]
            pub fn $name $(<$P: Position>)? (&self, $($argument: $type),*) -> View<'a, T> {
                let $x = self.raw.clone();
                View::wrap($body.or_panic())
            }
        )+}

        rearrangements!(@consuming [Array<T>, ViewMut<'_, T>] {$(
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`], consuming `self`.")]
            #[track_caller]
            pub fn $into $(<$P: Position>)? (self, $($argument: $type),*) -> Self {
                let $x = self.raw;
                Self::wrap($body.or_panic())
            }
        )+});
    };
    (@consuming [$($owner:ty),+] $methods:tt) => { $(impl<T: Element> $owner $methods)+ };
}

rearrangements! {
    /// Turned by quarter `turns`, from the first of two axes towards the second.
    #[example = "assert_eq!(array![[1, 2], [3, 4]].rot90(1, [0, 1]), array![[2, 4], [1, 3]]);"]
    fn rot90, into_rot90<P>(turns: i32, axes: [P; 2]) = |x| x.rot90(turns.into(), axes.map(Position::widen));

    /// Two axes swapped.
    #[example = "assert_eq!(Array::<u8>::zeros([2, 3, 4]).swap_axes(0, -1).shape(), [4, 3, 2]);"]
    #[alias("swapaxes")]
    fn swap_axes, into_swapped(a: impl Position, b: impl Position) = |x| x.swap_axes(a.widen(), b.widen());

    /// The axes in a new order: axis `i` of the result is axis `order[i]`.
    #[example = "assert_eq!(Array::<u8>::zeros([2, 3, 4]).permute([2, 0, 1]).shape(), [4, 2, 3]);"]
    #[alias("transpose", "permute_dims", "permuted_axes", "permute_axes")]
    fn permute, into_permuted<P>(order: impl AsRef<[P]>) = |x| permute(x, order.as_ref());

    /// The same elements, in logical C order, with another shape. One extent may be [`INFER`].
    ///
    /// If strides cannot express the new shape, the elements are copied, and the view keeps the copy.
    /// A [`ViewMut`] panics there instead, since writes to a copy would be lost.
    #[example = "assert_eq!(array![1, 2, 3, 4].reshape([INFER, 2]), array![[1, 2], [3, 4]]);"]
    #[alias("to_shape", "into_shape_with_order", "into_shape_clone")]
    fn reshape, into_shape(shape: impl Shape) = |x| x.reshape(&shape.extents());

    /// A [`reshape`](ArrayRef::reshape) to one axis.
    #[example = "assert_eq!(array![[1, 2], [3, 4]].t().flatten(), array![1, 3, 2, 4]);"]
    #[alias("ravel")]
    fn flatten, into_flat() = |x| x.reshape(&[INFER]);

    /// With a new axis of extent 1, which is axis `axis` of the result.
    #[example = "assert_eq!(array![1, 2].expand_dims(-1), array![[1], [2]]);"]
    #[alias("insert_axis", "unsqueeze")]
    fn expand_dims, into_expanded(axis: impl Position) = |x| x.expand_dims(axis.widen());

    /// Without `axes`. It panics unless each has extent 1. Here `..` means all that have.
    #[example = "assert_eq!(array![[1], [2]].squeeze(1), array![1, 2]);"]
    #[alias("remove_axis")]
    fn squeeze, into_squeezed(axes: impl Axes) = |x| squeeze(x, axes);

    /// The main diagonal of the last two axes.
    #[example = "assert_eq!(array![[1, 2, 3], [4, 5, 6]].diagonal(), array![1, 5]);"]
    #[alias("diag", "diag_mut", "into_diag")]
    fn diagonal, into_diagonal() = |x| x.diagonal();

    /// The diagonal of the last two axes that lies `offset` above the main one, or below if that is negative.
    #[example = "assert_eq!(array![[1, 2, 3], [4, 5, 6]].diagonal_at(1), array![2, 6]);"]
    fn diagonal_at, into_diagonal_at(offset: isize) = |x| x.diagonal_at(offset as i128);

    /// Axis `from` moved to the place `to`, with the others in their order.
    #[example = "assert_eq!(Array::<u8>::zeros([2, 3, 4]).move_axis(0, -1).shape(), [3, 4, 2]);"]
    #[alias("moveaxis")]
    fn move_axis, into_moved(from: impl Position, to: impl Position) =
        |x| x.move_axes(&[from.widen()], &[to.widen()]);

    /// The positions along `axes` in reverse order.
    #[example = "assert_eq!(array![[1, 2], [3, 4]].flip(-1), array![[2, 1], [4, 3]]);"]
    #[alias("invert_axis", "fliplr", "flipud")]
    fn flip, into_flipped(axes: impl Axes) = |x| axes.resolve("flip", x.shape()).and_then(|axes| x.flip(axes));
}

impl<T: Element> ArrayRef<T> {
    /// [`reshape`](Self::reshape), with an error in place of a panic.
    pub fn try_reshape(&self, shape: impl Shape) -> Result<View<'_, T>> {
        self.view().try_reshape(shape)
    }

    /// The elements repeated to fill `shape`, without a copy.
    ///
    /// ```
    /// # use ndium::array;
    /// assert_eq!(array![1, 2].broadcast_to([2, 2]), array![[1, 2], [1, 2]]);
    /// ```
    #[doc(alias = "broadcast")]
    #[track_caller]
    pub fn broadcast_to(&self, shape: impl Shape) -> View<'_, T> {
        self.view().broadcast_to(shape)
    }
}

impl<'a, T: Element> View<'a, T> {
    /// [`ArrayRef::try_reshape`], borrowing from what this view borrows.
    pub fn try_reshape(&self, shape: impl Shape) -> Result<View<'a, T>> {
        self.raw.clone().reshape(&shape.extents()).map(View::wrap)
    }

    /// [`ArrayRef::broadcast_to`], borrowing from what this view borrows.
    #[track_caller]
    pub fn broadcast_to(&self, shape: impl Shape) -> View<'a, T> {
        View::wrap(self.raw.clone().broadcast_to(&shape.extents()).or_panic())
    }
}
