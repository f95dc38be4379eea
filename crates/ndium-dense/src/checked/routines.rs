//! The routines on stacks: each checks its shapes and picks a path.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use ndium_blas::{Magnitude, Mat, MatMut, Real, Scalar, Stack, StackMut, StridedMut};
use ndium_host::compiled;
use num_complex::Complex;

use super::{Error, packed, root, spectral};
use crate::checked::lanes::{self, CHOLESKY, DETERMINANT, EIGH, INVERSE, Operands, SOLVE, SOLVE_ONE};
use crate::checked::solve::{self, Determinant};
use crate::checked::stacks::{each, expect};
use crate::padded::order;
use crate::{Diagonal, Doubt, Form, Triangle};

type Done = Result<(), Error>;
type Doubted = Result<Doubt, Error>;

compiled! {
    T: Scalar in [f32, f64, Complex<f32>, Complex<f64>];

    /// Solves `A X = B`.
    ///
    /// A pivot of zero is [singular](crate::Breakdown::Singular). Where partial pivoting would be unstable or overflow,
    /// the matrix is equilibrated, and if need be its columns are exchanged too. Equilibration is
    /// [in doubt](Doubt::Scale) if both the rows and the columns need scales that differ widely.
    fn solve(a: Stack<T>, b: Stack<T>, x: StackMut<T>) -> Doubted = {
        let run = if b.shape()[1] == 1 { lanes::run::<T, SOLVE_ONE> } else { lanes::run::<T, SOLVE> };
        doubting(|note| {
            run(Operands { b: Some(b), ..operands(a, x) }, &|i, x, _| {
                x.map_or(Ok(()), |x| solve::solve(a.get(i), b.get(i), x).map(note))
            })
        })
    };

    /// Inverts. No inverse survives a pivot that is no larger than its own rounding error, so that is singular too.
    fn inverse(a: Stack<T>, inverse: StackMut<T>) -> Doubted = {
        doubting(|note| {
            lanes::run::<T, INVERSE>(operands(a, inverse), &|i, x, _| {
                x.map_or(Ok(()), |x| solve::inverse(a.get(i), x).map(note))
            })
        })
    };

    /// Determinants. One that is out of range rounds to zero or infinity; the others are safe from both.
    fn det(a: Stack<T>, det: StridedMut<T>) -> Doubted = determinants(a, det, None);

    /// Determinants as `sign * exp(logarithm)`. A zero has sign 0 and logarithm minus infinity.
    fn slogdet(a: Stack<T>, sign: StridedMut<T>, logarithm: StridedMut<Magnitude<T>>) -> Doubted =
        determinants(a, sign, Some(logarithm));

    /// `P A = L U` with partial pivoting, for any shape, packed as by LAPACK's `getrf`.
    ///
    /// Step `k` exchanges row `k` with row `pivots[k]`, counted from 0. A singular matrix has valid factors too, with
    /// a [`Doubt::Singular`]. Unlike [`solve`], this neither rescales nor avoids growth in `U`: where that would have
    /// been needed, it gives a [`Doubt::Scale`].
    fn lu(a: Stack<T>, factors: StackMut<T>, pivots: MatMut<i64>) -> Doubted = {
        let (count, [m, n], pivots) = (a.count(), a.shape(), pivots.into_rows());
        expect("factors", factors.as_ref(), count, [m, n]);
        expect("pivots", pivots.as_ref(), count, [m.min(n), 1]);
        doubting(|note| {
            each(count, [m, n], (factors, pivots), |i, (factors, pivots)| {
                packed::lu(a.get(i), factors, pivots).map(note)
            })
        })
    };

    /// Solves `form(A) X = B` from the results of [`lu`]. Only a pivot of exactly zero is found singular here.
    fn lu_solve(factors: Stack<T>, pivots: Mat<i64>, form: Form, b: Stack<T>, x: StackMut<T>) -> Done = {
        let (count, n, pivots) = (factors.count(), order(factors.shape()), pivots.into_rows());
        expect("pivots", pivots, count, [n, 1]);
        let cost = expect_sides(b, &x, count, n);
        each(count, cost, x, |i, x| packed::lu_solve(factors.get(i), pivots.get(i), form, b.get(i), x))
    };

    /// `A = L L^H` or `A = U^H U`. Only `triangle` of `a` is used, and the other one of `factor` is zeroed.
    ///
    /// A pivot that is within two roundings of zero, relative to its diagonal element, is not positive. One
    /// under `epsilon^(1/4)` of that element is a [`Doubt::Pivot`], and under that much of another a [`Doubt::Scale`].
    fn cholesky(a: Stack<T>, triangle: Triangle, factor: StackMut<T>) -> Doubted = {
        doubting(|note| {
            lanes::run::<T, CHOLESKY>(Operands { triangle, ..operands(a, factor) }, &|i, factor, _| {
                factor.map_or(Ok(()), |factor| packed::cholesky(a.get(i), triangle, factor).map(note))
            })
        })
    };

    /// Solves `form(A) X = B`, where only `triangle` of `a` is used. A zero on the diagonal is singular.
    fn solve_triangular(
        a: Stack<T>, triangle: Triangle, diag: Diagonal, form: Form, b: Stack<T>, x: StackMut<T>,
    ) -> Done = {
        let cost = expect_sides(b, &x, a.count(), order(a.shape()));
        each(a.count(), cost, x, |i, x| {
            packed::solve_triangular(a.get(i), triangle, diag, form, b.get(i), x)
        })
    };

    /// `A = Q R`, packed as by LAPACK's `geqrf`. The diagonal of `R` is real.
    ///
    /// With `columns`, they are pivoted so that the diagonal of `R` falls in size: column `j` of `Q R` is
    /// column `columns[j]` of `A`.
    fn qr(a: Stack<T>, factors: StackMut<T>, taus: MatMut<T>, columns: Option<MatMut<i64>>) -> Done = {
        let (count, [m, n], taus, columns) =
            (a.count(), a.shape(), taus.into_rows(), columns.map(MatMut::into_rows));
        expect("factors", factors.as_ref(), count, [m, n]);
        expect("taus", taus.as_ref(), count, [m.min(n), 1]);
        columns.iter().for_each(|columns| expect("columns", columns.as_ref(), count, [n, 1]));
        each(count, [m, n], (factors, (taus, columns)), |i, (factors, (taus, columns))| {
            packed::qr(a.get(i), factors, taus, columns)
        })
    };

    /// The first columns of `Q`, as many as `q` has, from the results of [`qr`].
    fn qr_form(factors: Stack<T>, taus: Mat<T>, q: StackMut<T>) -> Done = {
        let (count, [m, n], taus) = (factors.count(), factors.shape(), taus.into_rows());
        let cols = q.shape()[1].min(m);
        expect("taus", taus, count, [m.min(n), 1]);
        expect("q", q.as_ref(), count, [m, cols]);
        each(count, [m, cols], q, |i, q| packed::qr_form(factors.get(i), taus.get(i), q))
    };

    /// `X = form(Q) B` with the full `Q`, from the results of [`qr`].
    fn qr_apply(factors: Stack<T>, taus: Mat<T>, form: Form, b: Stack<T>, x: StackMut<T>) -> Done = {
        let (count, [m, n], taus) = (factors.count(), factors.shape(), taus.into_rows());
        expect("taus", taus, count, [m.min(n), 1]);
        expect_sides(b, &x, count, m);
        each(count, [m, n], x, |i, x| packed::qr_apply(factors.get(i), taus.get(i), form, b.get(i), x))
    };

    /// The eigenvalues of Hermitian matrices, ascending, and optionally orthonormal eigenvectors, in columns.
    ///
    /// Only `triangle` is used, and the imaginary parts of the diagonal are ignored.
    fn eigh(
        a: Stack<T>, triangle: Triangle, values: MatMut<Magnitude<T>>, vectors: Option<StackMut<T>>,
    ) -> Done = {
        let outputs = (vectors, Some(values.into_rows()));
        lanes::run::<T, EIGH>(Operands { a, b: None, triangle, outputs }, &|i, vectors, values| {
            values.map_or(Ok(()), |values| spectral::eigh(a.get(i), triangle, values, vectors))
        })
    };

    /// Singular values, descending, and optionally `U` and `V^H`, whose shapes say if they are thin or full.
    fn svd(a: Stack<T>, values: MatMut<Magnitude<T>>, vectors: Option<(StackMut<T>, StackMut<T>)>) -> Done = {
        let (count, [m, n], values) = (a.count(), a.shape(), values.into_rows());
        expect("values", values.as_ref(), count, [m.min(n), 1]);
        if let Some((u, vh)) = &vectors {
            let (u, vh) = (u.as_ref(), vh.as_ref());
            expect("u", u, count, [m, if u.shape()[1] == m { m } else { m.min(n) }]);
            expect("vh", vh, count, [if vh.shape()[0] == n { n } else { m.min(n) }, n]);
        }
        each(count, [8 * m, n], (values, vectors), |i, (values, vectors)| {
            spectral::svd(a.get(i), values, vectors)
        })
    };

    /// Eigenvalues, in no order, and optionally right eigenvectors, in columns.
    ///
    /// Each vector has unit length, and its largest element is real and positive. For a real matrix,
    /// conjugates are neighbours, with the positive imaginary part first.
    ///
    /// The matrix is balanced, unless that leaves vectors whose residual cannot be made small. Then a value
    /// far below the norm of the matrix is less accurate than it is when values alone are asked for.
    fn eig(
        a: Stack<T>, values: MatMut<Complex<Magnitude<T>>>, vectors: Option<StackMut<Complex<Magnitude<T>>>>,
    ) -> Done = {
        let (count, n, values) = (a.count(), order(a.shape()), values.into_rows());
        expect("values", values.as_ref(), count, [n, 1]);
        vectors.iter().for_each(|vectors| expect("vectors", vectors.as_ref(), count, [n, n]));
        each(count, [16 * n, n], (values, vectors), |i, (values, vectors)| {
            spectral::eig(a.get(i), values, vectors)
        })
    };

    /// Principal square roots, by the Schur method, of matrices whose elements were rounded to `epsilon`.
    ///
    /// A real matrix with an eigenvalue that is negative beyond rounding is
    /// [not positive definite](crate::Breakdown::NotPositiveDefinite). One with no root whose square is close to it, as
    /// when a zero eigenvalue is defective, is [singular](crate::Breakdown::Singular).
    fn sqrtm(a: Stack<T>, epsilon: f64, root: StackMut<T>) -> Done = {
        let (count, n) = (a.count(), order(a.shape()));
        expect("root", root.as_ref(), count, [n, n]);
        each(count, [32 * n, n], root, |i, root| root::sqrtm(a.get(i), epsilon, root))
    };
}

/// Runs `work`, which tells of each matrix's doubt from any thread, and returns the greatest.
fn doubting(work: impl FnOnce(&(dyn Fn(Doubt) + Sync)) -> Done) -> Doubted {
    let greatest = AtomicU8::new(Doubt::None as u8);
    work(&|doubt| {
        if doubt != Doubt::None {
            greatest.fetch_max(doubt as u8, Relaxed);
        }
    })?;
    Ok([Doubt::None, Doubt::Scale, Doubt::Pivot, Doubt::Singular][usize::from(greatest.into_inner())])
}

fn operands<'a, T: Scalar>(a: Stack<'a, T>, result: StackMut<'a, T>) -> Operands<'a, T> {
    Operands { a, b: None, triangle: Triangle::Lower, outputs: (Some(result), None) }
}

/// Checks the right sides and the solutions of `count` systems of order `n`, and returns the cost of one.
#[track_caller]
fn expect_sides<T>(b: Stack<T>, x: &StackMut<T>, count: usize, n: usize) -> [usize; 2] {
    let sides = b.shape()[1];
    expect("b", b, count, [n, sides]);
    expect("x", x.as_ref(), count, [n, sides]);
    [n, n.min(sides + 16)]
}

fn determinants<'a, T: Scalar>(
    a: Stack<'a, T>,
    values: StridedMut<'a, T>,
    logarithms: Option<StridedMut<'a, T::Real>>,
) -> Doubted {
    let outputs = (Some(values.into_col().into_rows()), logarithms.map(|x| x.into_col().into_rows()));
    doubting(|note| {
        lanes::run::<T, DETERMINANT>(
            Operands { a, b: None, triangle: Triangle::Lower, outputs },
            &|i, value, logarithm| {
                let (determinant, doubt) = Determinant::of(a.get(i))?;
                note(doubt);
                let result = logarithm.map_or(determinant.value(), |mut logarithm| {
                    let (sign, size) = determinant.logarithm();
                    logarithm.write([0, 0], T::Real::of(size));
                    sign
                });
                value.into_iter().for_each(|mut value| value.write([0, 0], result));
                Ok(())
            },
        )
    })
}
