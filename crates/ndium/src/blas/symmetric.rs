//! Symmetric and Hermitian matrices, of which one triangle is read or written.

use std::convert::identity;

use ndium_core::primitive::{Routine, Storage};

use super::{Factor, Output, Side, Triangle, promoted, run};
use crate::{ArrayRef, Field};

/// Each row is a routine's docs and name, whether it is Hermitian, and its storage.
macro_rules! vector_products {
    ($($(#[$doc:meta])+ $name:ident: $hermitian:literal, $storage:ident;)+) => {$(
        $(#[$doc])+
        #[track_caller]
        pub fn $name<T: Field>(
            triangle: Triangle,
            alpha: T,
            a: &ArrayRef<T>,
            x: &ArrayRef<T>,
            beta: T,
            mut y: impl Output<T>,
        ) {
            let routine = Routine::Symv { hermitian: $hermitian, storage: Storage::$storage, triangle };
            run(stringify!($name), routine, [alpha, beta], a.input(), Some(x.input()), y.target())
        }
    )+};
}

vector_products! {
    /// `y = alpha a x + beta y`, given one triangle of a symmetric `a`.
    ///
    /// ```
    /// use ndium::blas::{self, Triangle};
    /// use ndium::{Array, array};
    ///
    /// let (x, mut y) = (array![1.0, 10.0], Array::zeros(2));
    /// blas::symv(Triangle::Lower, 1.0, &array![[1.0, f64::NAN], [2.0, 3.0]], &x, 0.0, &mut y);
    /// assert_eq!(y, array![21.0, 32.0]);
    /// blas::spmv(Triangle::Lower, -1.0, &array![1.0, 2.0, 3.0], &x, 1.0, &mut y);
    /// assert_eq!(y, array![0.0, 0.0]);
    /// ```
    symv: false, Full;
    /// [`symv`] for a [banded](super#storage) triangle.
    sbmv: false, Band;
    /// [`symv`] for a [packed](super#storage) triangle.
    spmv: false, Packed;
    /// [`symv`] for a Hermitian `a`. The imaginary parts of its diagonal are not read.
    hemv: true, Full;
    /// [`hemv`] for a [banded](super#storage) triangle.
    hbmv: true, Band;
    /// [`hemv`] for a [packed](super#storage) triangle.
    hpmv: true, Packed;
}

/// As above, with the type of `alpha`, how it becomes a `T`, and the second vector if there is one.
macro_rules! vector_updates {
    ($($(#[$doc:meta])+ $name:ident($alpha:ty => $promote:path $(, $y:ident)?): $hermitian:literal, $storage:ident;)+) => {$(
        $(#[$doc])+
        #[track_caller]
        pub fn $name<T: Field>(
            triangle: Triangle,
            alpha: $alpha,
            x: &ArrayRef<T>,
            $($y: &ArrayRef<T>,)?
            mut a: impl Output<T>,
        ) {
            let routine = Routine::Syr { hermitian: $hermitian, storage: Storage::$storage, triangle };
            run(stringify!($name), routine, [$promote(alpha), T::one()], x.input(), None$(.or(Some($y.input())))?, a.target())
        }
    )+};
}

vector_updates! {
    /// `a += alpha x x^T`, on one triangle.
    ///
    /// ```
    /// use ndium::blas::{self, Triangle};
    /// use ndium::{Array, array};
    ///
    /// let mut a = Array::zeros([2, 2]);
    /// blas::syr(Triangle::Upper, 1.0, &array![2.0, 3.0], &mut a);
    /// assert_eq!(a, array![[4.0, 6.0], [0.0, 9.0]]);
    /// ```
    syr(T => identity): false, Full;
    /// [`syr`] on a [packed](super#storage) triangle.
    spr(T => identity): false, Packed;
    /// `a += alpha x x^H`, on one triangle.
    her(T::Real => promoted): true, Full;
    /// [`her`] on a [packed](super#storage) triangle.
    hpr(T::Real => promoted): true, Packed;
    /// `a += alpha x y^T + alpha y x^T`, on one triangle.
    syr2(T => identity, y): false, Full;
    /// [`syr2`] on a [packed](super#storage) triangle.
    spr2(T => identity, y): false, Packed;
    /// `a += alpha x y^H + conj(alpha) y x^H`, on one triangle.
    her2(T => identity, y): true, Full;
    /// [`her2`] on a [packed](super#storage) triangle.
    hpr2(T => identity, y): true, Packed;
}

macro_rules! matrix_products {
    ($($(#[$doc:meta])+ $name:ident: $hermitian:literal;)+) => {$(
        $(#[$doc])+
        #[track_caller]
        pub fn $name<T: Field>(
            side: Side,
            triangle: Triangle,
            alpha: T,
            a: &ArrayRef<T>,
            b: &ArrayRef<T>,
            beta: T,
            mut c: impl Output<T>,
        ) {
            let routine = Routine::Symm { hermitian: $hermitian, side, triangle };
            run(stringify!($name), routine, [alpha, beta], a.input(), Some(b.input()), c.target())
        }
    )+};
}

matrix_products! {
    /// `c = alpha a b + beta c`, or on the right `alpha b a + beta c`, given one triangle of a symmetric `a`.
    symm: false;
    /// [`symm`] for a Hermitian `a`. The imaginary parts of its diagonal are not read.
    hemm: true;
}

/// `c = alpha a a^T + beta c` on one triangle, at half the work of [`gemm`](super::gemm).
///
/// ```
/// use ndium::blas::{self, Triangle};
/// use ndium::{Array, array};
///
/// let (x, mut gram) = (array![[1.0, 2.0], [3.0, 4.0], [0.0, 1.0]], Array::zeros([2, 2]));
/// blas::syrk(Triangle::Lower, 1.0, x.t(), 0.0, &mut gram);
/// assert_eq!(gram, array![[10.0, 0.0], [14.0, 21.0]]);
/// ```
#[inline(never)]
#[track_caller]
pub fn syrk<T: Field>(triangle: Triangle, alpha: T, a: impl Factor<T>, beta: T, mut c: impl Output<T>) {
    run("syrk", Routine::Syrk { hermitian: false, triangle }, [alpha, beta], a.input(), None, c.target())
}

/// `c = alpha a a^H + beta c`, on one triangle. For `a^H a`, pass [`Adjoint(a)`](super::Adjoint).
#[track_caller]
pub fn herk<T: Field>(
    triangle: Triangle,
    alpha: T::Real,
    a: impl Factor<T>,
    beta: T::Real,
    mut c: impl Output<T>,
) {
    run(
        "herk",
        Routine::Syrk { hermitian: true, triangle },
        [alpha, beta].map(promoted::<T>),
        a.input(),
        None,
        c.target(),
    )
}

/// `c = alpha a b^T + alpha b a^T + beta c`, on one triangle.
#[track_caller]
pub fn syr2k<T: Field>(
    triangle: Triangle,
    alpha: T,
    a: impl Factor<T>,
    b: impl Factor<T>,
    beta: T,
    mut c: impl Output<T>,
) {
    run(
        "syr2k",
        Routine::Syrk { hermitian: false, triangle },
        [alpha, beta],
        a.input(),
        Some(b.input()),
        c.target(),
    )
}

/// `c = alpha a b^H + conj(alpha) b a^H + beta c`, on one triangle. Both factors are conjugated, or neither.
#[track_caller]
pub fn her2k<T: Field>(
    triangle: Triangle,
    alpha: T,
    a: impl Factor<T>,
    b: impl Factor<T>,
    beta: T::Real,
    mut c: impl Output<T>,
) {
    run(
        "her2k",
        Routine::Syrk { hermitian: true, triangle },
        [alpha, promoted(beta)],
        a.input(),
        Some(b.input()),
        c.target(),
    )
}
