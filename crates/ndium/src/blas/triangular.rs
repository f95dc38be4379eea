//! Triangular matrices.

use ndium_core::primitive::{Routine, Storage};

use super::{Diagonal, Factor, Output, Side, Triangle, run};
use crate::Field;

/// Each row is a routine's docs and name, whether it solves, and its storage.
macro_rules! on_vectors {
    ($($(#[$doc:meta])+ $name:ident: $solve:literal, $storage:ident;)+) => {$(
        $(#[$doc])+
        #[track_caller]
        pub fn $name<T: Field>(triangle: Triangle, diagonal: Diagonal, a: impl Factor<T>, mut x: impl Output<T>) {
            let routine = Routine::Trmv { solve: $solve, storage: Storage::$storage, triangle, diagonal };
            run(stringify!($name), routine, [T::one(), T::zero()], a.input(), None, x.target())
        }
    )+};
}

on_vectors! {
    /// `x = a x`, for a triangular `a`.
    trmv: false, Full;
    /// [`trmv`] for a [banded](super#storage) triangle.
    tbmv: false, Band;
    /// [`trmv`] for a [packed](super#storage) triangle.
    tpmv: false, Packed;
    /// `x = a^-1 x`, for a triangular `a`.
    ///
    /// ```
    /// use ndium::array;
    /// use ndium::blas::{self, Diagonal, Transpose, Triangle};
    ///
    /// let (l, mut x) = (array![[2.0, 0.0], [1.0, 4.0]], array![4.0, 8.0]);
    /// blas::trsv(Triangle::Lower, Diagonal::Stored, Transpose(&l), &mut x);
    /// assert_eq!(x, array![1.0, 2.0]);
    /// ```
    trsv: true, Full;
    /// [`trsv`] for a [banded](super#storage) triangle.
    tbsv: true, Band;
    /// [`trsv`] for a [packed](super#storage) triangle.
    tpsv: true, Packed;
}

macro_rules! on_matrices {
    ($($(#[$doc:meta])+ $name:ident: $solve:literal;)+) => {$(
        $(#[$doc])+
        #[inline(never)]
        #[track_caller]
        pub fn $name<T: Field>(
            side: Side,
            triangle: Triangle,
            diagonal: Diagonal,
            alpha: T,
            a: impl Factor<T>,
            mut b: impl Output<T>,
        ) {
            let routine = Routine::Trmm { solve: $solve, side, triangle, diagonal };
            run(stringify!($name), routine, [alpha, T::zero()], a.input(), None, b.target())
        }
    )+};
}

on_matrices! {
    /// `b = alpha a b`, or on the right `alpha b a`, for a triangular `a`.
    trmm: false;
    /// `b = alpha a^-1 b`, or on the right `alpha b a^-1`, for a triangular `a`.
    ///
    /// ```
    /// use ndium::blas::{self, Diagonal, Side, Triangle};
    /// use ndium::{Array, array};
    ///
    /// let mut inverse = Array::eye(2);
    /// blas::trsm(Side::Left, Triangle::Upper, Diagonal::Unit, 1.0, &array![[9.0, 3.0], [9.0, 9.0]], &mut inverse);
    /// assert_eq!(inverse, array![[1.0, -3.0], [0.0, 1.0]]);
    /// ```
    trsm: true;
}
