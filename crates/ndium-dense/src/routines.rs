//! The routines on stacks: each checks its shapes and picks a path.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use ndium_blas::{Mat, MatMut, Real, Stack, StackMut, StridedMut};
use num_complex::Complex;

use crate::field::Field;
use crate::lanes::{self, CHOLESKY, DETERMINANT, EIGH, INVERSE, Job, SOLVE, SOLVE_ONE};
use crate::solve::{self, Determinant};
use crate::stacks::{each, rows, rows_mut, write};
use crate::{Diag, Doubt, Error, Form, Triangle, packed, spectral};

type Done = Result<(), Error>;
type Doubted = Result<Doubt, Error>;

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

/// The order of the matrices of a stack, which must be square.
#[track_caller]
fn order<T>(a: Stack<T>) -> usize {
    let [rows, cols] = a.shape();
    assert!(rows == cols, "the matrices must be square, but are {rows}x{cols}");
    rows
}

#[track_caller]
fn expect<T>(name: &str, stack: Stack<T>, count: usize, shape: [usize; 2]) {
    let found = (stack.count(), stack.shape());
    assert!(
        found == (count, shape),
        "`{name}` must have count and shape {:?}, but has {found:?}",
        (count, shape)
    );
}

fn job<'a, T: Field>(a: Stack<'a, T>, result: StackMut<'a, T>) -> Job<'a, T> {
    Job { a, b: None, triangle: Triangle::Lower, outputs: (Some(result), None) }
}

/// Checks the right sides and the solutions of `count` systems of order `n`, and returns the cost of one.
#[track_caller]
fn expect_sides<T>(b: Stack<T>, x: &StackMut<T>, count: usize, n: usize) -> [usize; 2] {
    let sides = b.shape()[1];
    expect("b", b, count, [n, sides]);
    expect("x", x.as_ref(), count, [n, sides]);
    [n, n.min(sides + 16)]
}

pub fn solve<T: Field>(a: Stack<T>, b: Stack<T>, mut x: StackMut<T>) -> Doubted {
    expect_sides(b, &x, a.count(), order(a));
    let run = if b.shape()[1] == 1 { lanes::run::<T, SOLVE_ONE> } else { lanes::run::<T, SOLVE> };
    doubting(|note| {
        run(Job { b: Some(b), ..job(a, x.as_mut()) }, &|i, x, _| {
            x.map_or(Ok(()), |x| solve::solve(a.get(i), b.get(i), x).map(note))
        })
    })
}

pub fn inverse<T: Field>(a: Stack<T>, mut inverse: StackMut<T>) -> Doubted {
    expect("inverse", inverse.as_ref(), a.count(), [order(a); 2]);
    doubting(|note| {
        lanes::run::<T, INVERSE>(job(a, inverse.as_mut()), &|i, x, _| {
            x.map_or(Ok(()), |x| solve::inverse(a.get(i), x).map(note))
        })
    })
}

pub fn det<T: Field>(a: Stack<T>, det: StridedMut<T>) -> Doubted {
    determinants(a, det, None)
}

pub fn slogdet<T: Field>(a: Stack<T>, sign: StridedMut<T>, logarithm: StridedMut<T::Real>) -> Doubted {
    determinants(a, sign, Some(logarithm))
}

fn determinants<T: Field>(
    a: Stack<T>,
    values: StridedMut<T>,
    logarithms: Option<StridedMut<T::Real>>,
) -> Doubted {
    order(a);
    let (mut values, mut logarithms) =
        (rows_mut(values.into_col()), logarithms.map(|x| rows_mut(x.into_col())));
    expect("det", values.as_ref(), a.count(), [1, 1]);
    logarithms.iter().for_each(|x| expect("logarithm", x.as_ref(), a.count(), [1, 1]));
    let outputs = (Some(values.as_mut()), logarithms.as_mut().map(StackMut::as_mut));
    doubting(|note| {
        lanes::run::<T, DETERMINANT>(
            Job { a, b: None, triangle: Triangle::Lower, outputs },
            &|i, value, logarithm| {
                let (determinant, doubt) = Determinant::of(a.get(i))?;
                note(doubt);
                let result = logarithm.map_or(determinant.value(), |mut logarithm| {
                    let (sign, size) = determinant.logarithm();
                    write(&mut logarithm, [0, 0], T::Real::from_f64(size));
                    sign
                });
                value.into_iter().for_each(|mut value| write(&mut value, [0, 0], result));
                Ok(())
            },
        )
    })
}

pub fn lu<T: Field>(a: Stack<T>, factors: StackMut<T>, pivots: MatMut<i64>) -> Doubted {
    let (count, [m, n], pivots) = (a.count(), a.shape(), rows_mut(pivots));
    expect("factors", factors.as_ref(), count, [m, n]);
    expect("pivots", pivots.as_ref(), count, [m.min(n), 1]);
    doubting(|note| {
        each(count, [m, n], &mut (factors, pivots), |i, (factors, pivots)| {
            packed::lu(a.get(i), factors, pivots).map(note)
        })
    })
}

pub fn lu_solve<T: Field>(
    factors: Stack<T>,
    pivots: Mat<i64>,
    form: Form,
    b: Stack<T>,
    mut x: StackMut<T>,
) -> Done {
    let (count, n, pivots) = (factors.count(), order(factors), rows(pivots));
    expect("pivots", pivots, count, [n, 1]);
    let cost = expect_sides(b, &x, count, n);
    each(count, cost, &mut x, |i, x| packed::lu_solve(factors.get(i), pivots.get(i), form, b.get(i), x))
}

pub fn cholesky<T: Field>(a: Stack<T>, triangle: Triangle, mut factor: StackMut<T>) -> Doubted {
    expect("factor", factor.as_ref(), a.count(), [order(a); 2]);
    doubting(|note| {
        lanes::run::<T, CHOLESKY>(Job { triangle, ..job(a, factor.as_mut()) }, &|i, factor, _| {
            factor.map_or(Ok(()), |factor| packed::cholesky(a.get(i), triangle, factor).map(note))
        })
    })
}

pub fn solve_triangular<T: Field>(
    a: Stack<T>,
    triangle: Triangle,
    diag: Diag,
    form: Form,
    b: Stack<T>,
    mut x: StackMut<T>,
) -> Done {
    let cost = expect_sides(b, &x, a.count(), order(a));
    each(a.count(), cost, &mut x, |i, x| {
        packed::solve_triangular(a.get(i), triangle, diag, form, b.get(i), x)
    })
}

pub fn qr<T: Field>(
    a: Stack<T>,
    factors: StackMut<T>,
    taus: MatMut<T>,
    columns: Option<MatMut<i64>>,
) -> Done {
    let (count, [m, n], taus, columns) = (a.count(), a.shape(), rows_mut(taus), columns.map(rows_mut));
    expect("factors", factors.as_ref(), count, [m, n]);
    expect("taus", taus.as_ref(), count, [m.min(n), 1]);
    columns.iter().for_each(|columns| expect("columns", columns.as_ref(), count, [n, 1]));
    each(count, [m, n], &mut (factors, (taus, columns)), |i, (factors, (taus, columns))| {
        packed::qr(a.get(i), factors, taus, columns)
    })
}

pub fn qr_form<T: Field>(factors: Stack<T>, taus: Mat<T>, mut q: StackMut<T>) -> Done {
    let (count, [m, n], taus) = (factors.count(), factors.shape(), rows(taus));
    let cols = q.as_ref().shape()[1].min(m);
    expect("taus", taus, count, [m.min(n), 1]);
    expect("q", q.as_ref(), count, [m, cols]);
    each(count, [m, cols], &mut q, |i, q| packed::qr_form(factors.get(i), taus.get(i), q))
}

pub fn qr_apply<T: Field>(
    factors: Stack<T>,
    taus: Mat<T>,
    form: Form,
    b: Stack<T>,
    mut x: StackMut<T>,
) -> Done {
    let (count, [m, n], taus) = (factors.count(), factors.shape(), rows(taus));
    expect("taus", taus, count, [m.min(n), 1]);
    expect_sides(b, &x, count, m);
    each(count, [m, n], &mut x, |i, x| packed::qr_apply(factors.get(i), taus.get(i), form, b.get(i), x))
}

pub fn eigh<T: Field>(
    a: Stack<T>,
    triangle: Triangle,
    values: MatMut<T::Real>,
    mut vectors: Option<StackMut<T>>,
) -> Done {
    let (count, n, mut values) = (a.count(), order(a), rows_mut(values));
    expect("values", values.as_ref(), count, [n, 1]);
    vectors.iter().for_each(|vectors| expect("vectors", vectors.as_ref(), count, [n, n]));
    let outputs = (vectors.as_mut().map(StackMut::as_mut), Some(values.as_mut()));
    lanes::run::<T, EIGH>(Job { a, b: None, triangle, outputs }, &|i, vectors, values| {
        values.map_or(Ok(()), |values| spectral::eigh::eigh(a.get(i), triangle, values, vectors))
    })
}

pub fn svd<T: Field>(
    a: Stack<T>,
    values: MatMut<T::Real>,
    vectors: Option<(StackMut<T>, StackMut<T>)>,
) -> Done {
    let (count, [m, n], values) = (a.count(), a.shape(), rows_mut(values));
    expect("values", values.as_ref(), count, [m.min(n), 1]);
    if let Some((u, vh)) = &vectors {
        let (u, vh) = (u.as_ref(), vh.as_ref());
        expect("u", u, count, [m, if u.shape()[1] == m { m } else { m.min(n) }]);
        expect("vh", vh, count, [if vh.shape()[0] == n { n } else { m.min(n) }, n]);
    }
    each(count, [8 * m, n], &mut (values, vectors), |i, (values, vectors)| {
        spectral::svd::svd(a.get(i), values, vectors)
    })
}

pub fn eig<T: Field>(
    a: Stack<T>,
    values: MatMut<Complex<T::Real>>,
    vectors: Option<StackMut<Complex<T::Real>>>,
) -> Done {
    let (count, n, values) = (a.count(), order(a), rows_mut(values));
    expect("values", values.as_ref(), count, [n, 1]);
    vectors.iter().for_each(|vectors| expect("vectors", vectors.as_ref(), count, [n, n]));
    each(count, [16 * n, n], &mut (values, vectors), |i, (values, vectors)| {
        spectral::eig::eig(a.get(i), values, vectors)
    })
}

pub fn sqrtm<T: Field>(a: Stack<T>, epsilon: f64, mut root: StackMut<T>) -> Done {
    let (count, n) = (a.count(), order(a));
    expect("root", root.as_ref(), count, [n, n]);
    each(count, [32 * n, n], &mut root, |i, root| spectral::root::sqrtm(a.get(i), epsilon, root))
}
