//! The public functions. Each jumps through a table, so that its code is compiled once, in this crate.

use ndium_blas::{Mat, MatMut, Scalar, Stack, StackMut, StridedMut};
use num_complex::Complex;

use crate::field::Field;
use crate::{Diag, Doubt, Error, Form, Triangle, routines};

/// `f32`, `f64`, or a complex number of either.
pub trait Solvable: Scalar {
    #[doc(hidden)]
    fn table() -> &'static Table<Self>;
}

macro_rules! solvable {
    ($($type:ty),*) => {$(
        impl Solvable for $type {
            #[inline(never)]
            fn table() -> &'static Table<Self> {
                static TABLE: Table<$type> = table();
                &TABLE
            }
        }
    )*};
}

solvable!(f32, f64, Complex<f32>, Complex<f64>);

/// Declares each function, with a row of the table that leads to its namesake in `routines`.
macro_rules! functions {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $output:ty;)*) => {
        /// The routines of one element type.
        pub struct Table<T: Scalar> {
            $($name: fn($($type),*) -> Result<$output, Error>,)*
        }

        const fn table<T: Field>() -> Table<T> {
            Table { $($name: routines::$name::<T>,)* }
        }

        $(
            $(#[$doc])*
            #[inline]
            pub fn $name<T: Solvable>($($argument: $type),*) -> Result<$output, Error> {
                (T::table().$name)($($argument),*)
            }
        )*
    };
}

functions! {
    /// Solves `A X = B`.
    ///
    /// A pivot of zero is [singular](crate::Fault::Singular). Where partial pivoting would be unstable or overflow,
    /// the matrix is equilibrated, and if need be its columns are exchanged too. Equilibration is
    /// [in doubt](Doubt::Scale) if both the rows and the columns need scales that differ widely.
    fn solve(a: Stack<T>, b: Stack<T>, x: StackMut<T>) -> Doubt;

    /// Inverts. No inverse survives a pivot that is no larger than its own rounding error, so that is singular too.
    fn inverse(a: Stack<T>, inverse: StackMut<T>) -> Doubt;

    /// Determinants. One that is out of range rounds to zero or infinity; the others are safe from both.
    fn det(a: Stack<T>, det: StridedMut<T>) -> Doubt;

    /// Determinants as `sign * exp(logarithm)`. A zero has sign 0 and logarithm minus infinity.
    fn slogdet(a: Stack<T>, sign: StridedMut<T>, logarithm: StridedMut<T::Real>) -> Doubt;

    /// `P A = L U` with partial pivoting, for any shape, packed as by LAPACK's `getrf`.
    ///
    /// Step `k` exchanges row `k` with row `pivots[k]`, counted from 0. A singular matrix has valid factors too, with
    /// a [`Doubt::Singular`]. Unlike [`solve`], this neither rescales nor avoids growth in `U`: where that would have
    /// been needed, it gives a [`Doubt::Scale`].
    fn lu(a: Stack<T>, factors: StackMut<T>, pivots: MatMut<i64>) -> Doubt;

    /// Solves `form(A) X = B` from the results of [`lu`]. Only a pivot of exactly zero is found singular here.
    fn lu_solve(factors: Stack<T>, pivots: Mat<i64>, form: Form, b: Stack<T>, x: StackMut<T>) -> ();

    /// `A = L L^H` or `A = U^H U`. Only `triangle` of `a` is used, and the other one of `factor` is zeroed.
    ///
    /// A pivot that is within two roundings of zero, relative to its diagonal element, is not positive. One
    /// under `epsilon^(1/4)` of that element is a [`Doubt::Pivot`], and under that much of another a [`Doubt::Scale`].
    fn cholesky(a: Stack<T>, triangle: Triangle, factor: StackMut<T>) -> Doubt;

    /// Solves `form(A) X = B`, where only `triangle` of `a` is used. A zero on the diagonal is singular.
    fn solve_triangular(a: Stack<T>, triangle: Triangle, diag: Diag, form: Form, b: Stack<T>, x: StackMut<T>) -> ();

    /// `A = Q R`, packed as by LAPACK's `geqrf`. The diagonal of `R` is real.
    ///
    /// With `columns`, they are pivoted so that the diagonal of `R` falls in size: column `j` of `Q R` is
    /// column `columns[j]` of `A`.
    fn qr(a: Stack<T>, factors: StackMut<T>, taus: MatMut<T>, columns: Option<MatMut<i64>>) -> ();

    /// The first columns of `Q`, as many as `q` has, from the results of [`qr`].
    fn qr_form(factors: Stack<T>, taus: Mat<T>, q: StackMut<T>) -> ();

    /// `X = form(Q) B` with the full `Q`, from the results of [`qr`].
    fn qr_apply(factors: Stack<T>, taus: Mat<T>, form: Form, b: Stack<T>, x: StackMut<T>) -> ();

    /// The eigenvalues of Hermitian matrices, ascending, and optionally orthonormal eigenvectors, in columns.
    ///
    /// Only `triangle` is used, and the imaginary parts of the diagonal are ignored.
    fn eigh(a: Stack<T>, triangle: Triangle, values: MatMut<T::Real>, vectors: Option<StackMut<T>>) -> ();

    /// Singular values, descending, and optionally `U` and `V^H`, whose shapes say if they are thin or full.
    fn svd(a: Stack<T>, values: MatMut<T::Real>, vectors: Option<(StackMut<T>, StackMut<T>)>) -> ();

    /// Eigenvalues, in no order, and optionally right eigenvectors, in columns.
    ///
    /// Each vector has unit length, and its largest element is real and positive. For a real matrix,
    /// conjugates are neighbours, with the positive imaginary part first.
    ///
    /// The matrix is balanced, unless that leaves vectors whose residual cannot be made small. Then a value
    /// far below the norm of the matrix is less accurate than it is when values alone are asked for.
    fn eig(a: Stack<T>, values: MatMut<Complex<T::Real>>, vectors: Option<StackMut<Complex<T::Real>>>) -> ();

    /// Principal square roots, by the Schur method, of matrices whose elements were rounded to `epsilon`.
    ///
    /// A real matrix with an eigenvalue that is negative beyond rounding is
    /// [not positive definite](crate::Fault::NotPositiveDefinite). One with no root whose square is close to it, as
    /// when a zero eigenvalue is defective, is [singular](crate::Fault::Singular).
    fn sqrtm(a: Stack<T>, epsilon: f64, root: StackMut<T>) -> ();
}
