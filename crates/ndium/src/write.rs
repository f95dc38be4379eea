//! Writing whole arrays.

use crate::arguments::assign;
use crate::{Array, ArrayRef, Element, Expr, Index, Operand, OrPanic, ViewMut};

/// Gives the methods to each kind of array that can be written.
///
/// [`Array`] and [`ViewMut`] would reach those of [`ArrayRef`] through `DerefMut`. But that borrows before the arguments are
/// evaluated, so `a.assign(a.sum())` would not compile.
macro_rules! impl_writable {
    ($($methods:tt)+) => {
        impl<T: Element> ArrayRef<T> { $($methods)+ }
        impl<T: Element> Array<T> { $($methods)+ }
        impl<T: Element> ViewMut<'_, T> { $($methods)+ }
    };
}
pub(crate) use impl_writable;

impl_writable! {
    /// A view that writes through to all the elements.
    #[doc(alias = "reborrow")]
    #[inline(always)]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::wrap(self.raw.view_mut())
    }

    /// Several [slices](Self::slice_mut) at once. It panics if two have an element in common.
    ///
    /// ```
    /// use ndium::{array, s};
    ///
    /// let mut a = array![1, 10, 2, 20];
    /// let [mut even, odd] = a.slices_mut([s![..;2], s![1..;2]]);
    /// even += &odd;
    /// assert_eq!(a, array![11, 10, 22, 20]);
    /// ```
    #[doc(alias = "multi_slice_mut")]
    #[track_caller]
    pub fn slices_mut<const N: usize>(&mut self, slices: [&[Index]; N]) -> [ViewMut<'_, T>; N] {
        self.raw.view_mut().slices(slices).or_panic().map(ViewMut::wrap)
    }

    /// Overwrites the elements with a scalar, an array or a formula, broadcast to this shape.
    ///
    /// ```
    /// use ndium::{array, s};
    ///
    /// let mut a = array![[1, 2], [3, 4]];
    /// a.slice_mut(s![.., 0]).assign(0);
    /// assert_eq!(a, array![[0, 2], [0, 4]]);
    /// ```
    #[doc(alias("assign_to", "copyto", "move_into"))]
    #[inline(always)]
    #[track_caller]
    pub fn assign(&mut self, source: impl Operand<T>) {
        assign("assign", self.raw.target(), source)
    }

    /// Overwrites every element with `value`.
    ///
    /// ```
    /// let mut a = ndium::array![[1, 2], [3, 4]];
    /// a.column_mut(0).fill(0);
    /// assert_eq!(a, ndium::array![[0, 2], [0, 4]]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn fill(&mut self, value: T) {
        assign::<T, _>("fill", self.raw.target(), value)
    }

    /// Replaces the elements with a formula of themselves, in one pass and on any device.
    ///
    /// A part of the formula that is kept beyond the closure may see either the old elements or the new.
    ///
    /// ```
    /// let mut a = ndium::array![1.0, 2.0, 4.0f64];
    /// a.update(|x| (4.0 / x).minimum(3.0));
    /// assert_eq!(a, ndium::array![3.0, 2.0, 1.0]);
    /// ```
    #[track_caller]
    pub fn update<'e, R: Operand<T>>(&'e mut self, formula: impl FnOnce(Expr<'e, T>) -> R) {
        let target = self.raw.target();
        let source = formula(Expr::wrap(Ok(target.formula())));
        assign("update", target, source)
    }
}
