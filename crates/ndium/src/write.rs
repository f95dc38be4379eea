//! Writing whole arrays. There is no `DerefMut`, so [`Array`] and [`ViewMut`] each get these methods.

use crate::{Array, Element, Expr, Index, Operand, OrPanic, ViewMut};

/// Gives the methods to both kinds of array that can be written.
macro_rules! impl_writable {
    ($($methods:tt)+) => {
        impl<T: Element> Array<T> { $($methods)+ }
        impl<T: Element> ViewMut<'_, T> { $($methods)+ }
    };
}
pub(crate) use impl_writable;

impl_writable! {
    /// A view that writes through to all the elements.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::wrap(self.raw.view_mut())
    }

    /// A view that writes through to the elements that [`s!`](crate::s) selects.
    #[track_caller]
    pub fn slice_mut(&mut self, indices: &[Index]) -> ViewMut<'_, T> {
        self.view_mut().into_slice(indices)
    }

    /// Several such views at once. It panics if two have an element in common.
    ///
    /// ```
    /// use ndium::{array, s};
    ///
    /// let mut a = array![1, 10, 2, 20];
    /// let [mut even, odd] = a.slices_mut([s![..;2], s![1..;2]]);
    /// even += &odd;
    /// assert_eq!(a, array![11, 10, 22, 20]);
    /// ```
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
    #[doc(alias("fill", "copyto"))]
    #[track_caller]
    pub fn assign(&mut self, source: impl Operand<T>) {
        source.into_part().store("assign", self.raw.target()).or_panic()
    }

    /// Replaces the elements with a formula of themselves, in one pass and on any device.
    ///
    /// ```
    /// let mut a = ndium::array![1.0, 2.0, 4.0f64];
    /// a.update(|x| (4.0 / x).minimum(3.0));
    /// assert_eq!(a, ndium::array![3.0, 2.0, 1.0]);
    /// ```
    #[track_caller]
    pub fn update<'e, R: Operand<T>>(&'e mut self, formula: impl FnOnce(Expr<'e, T>) -> R) {
        let target = self.raw.target();
        formula(Expr::wrap(Ok(target.formula()))).into_part().store("update", target).or_panic()
    }
}
