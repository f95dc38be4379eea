//! The ways to spell a factor and an output.

use ndium_ops::blas::Input;
use ndium_runtime::Target;

use crate::arguments::Sealed;
use crate::{Array, ArrayRef, Element, View, ViewMut};

#[derive(Debug)]
pub enum AsFactor {}
#[derive(Debug)]
pub enum AsOutput {}

/// Elements to write: a [`ViewMut`], or `&mut` of one or of an [`Array`].
pub trait Output<T>: Sealed<(AsOutput, T)> {
    #[doc(hidden)]
    fn target(&mut self) -> Target<'_>;
}

macro_rules! outputs {
    ($($type:ty),+) => {$(
        impl<T: Element> Sealed<(AsOutput, T)> for $type {}

        impl<T: Element> Output<T> for $type {
            #[inline(always)]
            fn target(&mut self) -> Target<'_> {
                self.raw.target()
            }
        }
    )+};
}

outputs!(&mut ArrayRef<T>, &mut Array<T>, &mut ViewMut<'_, T>, ViewMut<'_, T>);

/// A matrix to multiply by: `&` of any array, a [`View`], or one of those in [`Conj`], [`Transpose`] or
/// [`Adjoint`]. A `triangle` argument beside it always names the half that is stored.
pub trait Factor<T>: Sealed<(AsFactor, T)> {
    #[doc(hidden)]
    fn input(&self) -> Input<'_>;
}

macro_rules! plain {
    ($($type:ty),+) => {$(
        impl<T: Element> Sealed<(AsFactor, T)> for $type {}

        impl<T: Element> Factor<T> for $type {
            #[inline(always)]
            fn input(&self) -> Input<'_> {
                let elements: &ArrayRef<T> = self;
                (&elements.raw).into()
            }
        }
    )+};
}

plain!(&ArrayRef<T>, &Array<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);

macro_rules! wrappers {
    ($($(#[$doc:meta])+ $name:ident: transposed $transposed:literal, conjugated $conjugated:literal;)+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug)]
        pub struct $name<F>(pub F);

        impl<T, F: Factor<T>> Sealed<(AsFactor, T)> for $name<F> {}

        impl<T, F: Factor<T>> Factor<T> for $name<F> {
            #[inline(always)]
            fn input(&self) -> Input<'_> {
                let Input { array, transposed, conjugated } = self.0.input();
                Input { array, transposed: transposed ^ $transposed, conjugated: conjugated ^ $conjugated }
            }
        }
    )+};
}

wrappers! {
    /// The complex conjugate of a matrix.
    Conj: transposed false, conjugated true;
    /// The transpose of the matrix that an array stores, in whatever form.
    Transpose: transposed true, conjugated false;
    /// The conjugate transpose of the matrix that an array stores, in whatever form.
    Adjoint: transposed true, conjugated true;
}
