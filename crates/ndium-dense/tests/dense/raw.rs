//! The raw layer, on matrices whose leading dimension leaves a margin.

use fastrand::Rng;
use ndium_blas::{Mat, MatMut, Side};
use ndium_dense::raw::{self, Failure};
use ndium_dense::{Diagonal, Form, Triangle};
use num_complex::Complex;

use crate::support::*;

crate::for_each_type!(lu, cholesky, qr, spectra, the_failing_pivot, nothing_else_is_refused);

/// Unblocked, ragged and blocked.
const ORDERS: [usize; 5] = [0, 1, 5, 37, 150];
const FORMS: [Form; 3] = [Form::Plain, Form::Transpose, Form::Adjoint];
const MARGIN: usize = 3;

/// A column-major matrix with NaN below each column, which would spoil any result that read it.
struct Margined<T>(Vec<T>, [usize; 2]);

impl<T: Scalar> Margined<T> {
    fn new(a: &Dense) -> Self {
        let element = |i, j| if i < a.rows { narrow(a[[i, j]]) } else { T::real(f64::NAN) };
        let lda = a.rows + MARGIN;
        Margined((0..lda * a.cols).map(|k| element(k % lda, k / lda)).collect(), [a.rows, a.cols])
    }

    fn mat(&self) -> Mat<'_, T> {
        Mat::new(&self.0, self.1, [1, (self.1[0] + MARGIN) as isize])
    }

    fn mat_mut(&mut self) -> MatMut<'_, T> {
        MatMut::new(&mut self.0, self.1, [1, (self.1[0] + MARGIN) as isize])
    }

    /// The elements, once the margins are seen to be untouched.
    fn get(&self) -> Dense {
        let mut margins = self.0.chunks(self.1[0] + MARGIN).flat_map(|column| &column[self.1[0]..]);
        assert!(margins.all(|x| x.complex().re.is_nan() && x.complex().im == 0.0), "a margin was written");
        Dense::from_fn(self.1[0], self.1[1], |i, j| widen(self.mat()[[i, j]]))
    }
}

fn random<T: Scalar>(m: usize, n: usize) -> Dense {
    Kind::Random.make::<T>(m, n, &mut Rng::with_seed((m + 2 * n) as u64)).rounded::<T>()
}

fn definite<T: Scalar>(n: usize) -> Dense {
    let root = random::<T>(n, n);
    root.times(&root.adjoint()).map(|i, j, x| if i == j { (x.re + 1.0).into() } else { x }).rounded::<T>()
}

/// `a` in `triangle`, and `rest` in the other.
fn half(a: &Dense, triangle: Triangle, rest: f64) -> Dense {
    a.map(|i, j, x| if i == j || (i > j) == (triangle == Triangle::Lower) { x } else { rest.into() })
}

fn formed(a: &Dense, form: Form) -> Dense {
    if form == Form::Plain {
        a.clone()
    } else {
        a.adjoint().map(|_, _, x| x.conj_if(form == Form::Transpose))
    }
}

#[track_caller]
fn assert_product<T: Scalar>(left: &Dense, right: &Dense, expected: &Dense) {
    let (error, n) = (left.times(right).distance(expected), left.rows.max(left.cols));
    assert_small::<T>(error, left.norm() * right.norm(), n, &format!("order {n}"));
}

fn lu<T: Scalar>() {
    for n in ORDERS {
        let (a, b, mut pivots) = (random::<T>(n, n), random::<T>(n, 3), vec![0; n]);
        let mut factors = Margined::<T>::new(&a);
        raw::getrf(factors.mat_mut(), &mut pivots).unwrap();
        for form in FORMS {
            let [mut x, mut y] = [&b; 2].map(Margined::new);
            raw::getrs(form, factors.mat(), &pivots, x.mat_mut());
            assert_product::<T>(&formed(&a, form), &x.get(), &b);
            raw::trtrs(Triangle::Upper, form, Diagonal::Stored, factors.mat(), y.mat_mut()).unwrap();
            assert_product::<T>(&formed(&half(&factors.get(), Triangle::Upper, 0.0), form), &y.get(), &b);
        }
        raw::getri(factors.mat_mut(), &pivots).unwrap();
        assert_product::<T>(&a, &factors.get(), &Dense::identity(n));
    }
}

fn cholesky<T: Scalar>() {
    for (n, triangle) in ORDERS.into_iter().flat_map(|n| [(n, Triangle::Lower), (n, Triangle::Upper)]) {
        let (a, b) = (definite::<T>(n), random::<T>(n, 3));
        let (mut factor, mut x) = (Margined::<T>::new(&half(&a, triangle, 7.0)), Margined::new(&b));
        raw::potrf(triangle, factor.mat_mut()).unwrap();
        assert_eq!(factor.get(), half(&factor.get(), triangle, 7.0), "the other triangle was written");
        raw::potrs(triangle, factor.mat(), x.mat_mut());
        assert_product::<T>(&a, &x.get(), &b);
    }
}

fn qr<T: Scalar>() {
    for [m, n] in [[0, 0], [5, 5], [40, 17], [170, 90]] {
        let (a, c, mut taus, mut columns) =
            (random::<T>(m, n), random::<T>(m, m), vec![T::ZERO; n], vec![0; n]);
        let [mut plain, mut pivoted] = [&a; 2].map(Margined::new);
        raw::geqp3(pivoted.mat_mut(), &mut columns, &mut taus).unwrap();
        let r = half(&pivoted.get().corner(n, n), Triangle::Upper, 0.0);
        raw::ungqr(pivoted.mat_mut(), &taus).unwrap();
        assert_product::<T>(&pivoted.get(), &r, &a.map(|i, j, _| a[[i, columns[j]]]));

        raw::geqrf(plain.mat_mut(), &mut taus).unwrap();
        let factors = plain.get();
        let mut q = Margined::new(&c.map(|i, j, x| if j < n { factors[[i, j]] } else { x }));
        raw::ungqr(q.mat_mut(), &taus).unwrap();
        assert_orthonormal::<T>(&q.get(), "Q");
        assert_product::<T>(&q.get(), &half(&factors, Triangle::Upper, 0.0), &a);
        for (form, q) in FORMS.map(|form| (form, formed(&q.get(), form))) {
            for (side, left, right) in [(Side::Left, &q, &c), (Side::Right, &c, &q)] {
                let mut product = Margined::new(&c);
                raw::unmqr(side, form, plain.mat(), &taus, product.mat_mut()).unwrap();
                assert_product::<T>(left, right, &product.get());
            }
        }
    }
}

fn spectra<T: Scalar>() {
    let widened = |values: &[T::Real]| values.iter().map(|&value| widen(value)).collect::<Vec<_>>();
    for n in [0, 1, 5, 37] {
        let (hermitian, a, mut values) = (definite::<T>(n), random::<T>(n, n), vec![Default::default(); n]);
        for triangle in [Triangle::Lower, Triangle::Upper] {
            let mut v = Margined::<T>::new(&half(&hermitian, triangle, f64::NAN));
            raw::heevd(triangle, v.mat_mut(), values.as_mut_slice().into(), true).unwrap();
            assert_orthonormal::<T>(&v.get(), "eigenvectors");
            assert_product::<T>(&hermitian, &v.get(), &v.get().times_diagonal(&widened(&values)));
        }
        let [input, mut u, mut vh] = [&a; 3].map(Margined::<T>::new);
        raw::gesdd(input.mat(), values.as_mut_slice().into(), Some((u.mat_mut(), vh.mat_mut()))).unwrap();
        assert_product::<T>(&u.get().times_diagonal(&widened(&values)), &vh.get(), &a);

        let mut values = vec![Complex::default(); n];
        raw::geev(input.mat(), &mut values, Some(u.mat_mut())).unwrap();
        let (values, packed) = (values.into_iter().map(widen).collect::<Vec<_>>(), u.get());
        let v = packed.map(|i, j, x| match values[j].im {
            im if T::COMPLEX || im == 0.0 => x,
            0.0.. => C::new(x.re, packed[[i, j + 1]].re),
            _ => C::new(packed[[i, j - 1]].re, -x.re),
        });
        assert_small::<T>((v.norm().powi(2) - n as f64).abs(), n as f64, n, "lengths");
        assert_product::<T>(&a, &v, &v.times_diagonal(&values));
    }
}

fn the_failing_pivot<T: Scalar>() {
    for (n, k) in [(1, 0), (5, 3), (150, 0), (150, 77), (150, 149)] {
        let (failure, mut pivots) = (Err(Failure::Pivot(k)), vec![0; n]);
        let a = random::<T>(n, n).map(|_, j, x| if j == k || j == k + 9 { C::ZERO } else { x });
        let [mut factors, mut b] = [&a; 2].map(Margined::<T>::new);
        assert_eq!(raw::getrf(factors.mat_mut(), &mut pivots), failure);
        let (packed, mut rows) = (factors.get(), (0..n).collect::<Vec<_>>());
        pivots.iter().enumerate().for_each(|(i, &row)| rows.swap(i, row));
        let l = packed.map(|i, j, x| if i > j { x } else { f64::from(i == j).into() });
        assert_product::<T>(&l, &half(&packed, Triangle::Upper, 0.0), &a.map(|i, j, _| a[[rows[i], j]]));
        assert_eq!(
            raw::trtrs(Triangle::Upper, Form::Plain, Diagonal::Stored, factors.mat(), b.mat_mut()),
            failure
        );
        assert_eq!(raw::getri(factors.mat_mut(), &pivots), failure);
        assert_eq!((factors.get(), b.get()), (packed, a));

        for spoilt in [0.0, f64::NAN] {
            let a = definite::<T>(n).map(|i, j, x| if [i, j] == [k, k] { spoilt.into() } else { x });
            let mut factor = Margined::<T>::new(&a);
            assert_eq!(raw::potrf(Triangle::Lower, factor.mat_mut()), failure);
            let l = half(&factor.get().corner(k, k), Triangle::Lower, 0.0);
            assert_product::<T>(&l, &l.adjoint(), &a.corner(k, k));
        }
    }
}

/// The checked layer refuses each of these.
fn nothing_else_is_refused<T: Scalar>() {
    let mut barely = Margined::<T>::new(&Dense::of(&[[1.0, 1.0], [1.0, 1.0 + eps::<T>()]]));
    assert_eq!(raw::potrf(Triangle::Lower, barely.mat_mut()), Ok(()));
    assert_small::<T>((barely.get()[[1, 1]].norm_sqr() - eps::<T>()).abs(), eps::<T>(), 2, "last pivot");

    let [mut lu, mut qr] = [&Dense::of(&[[1.0, f64::NAN], [2.0, 3.0]]); 2].map(Margined::<T>::new);
    assert_eq!(
        (raw::getrf(lu.mat_mut(), &mut [0; 2]), raw::geqrf(qr.mat_mut(), &mut [T::ZERO; 2])),
        (Ok(()), Ok(()))
    );
    assert!(lu.get()[[1, 1]].is_nan() && qr.get()[[1, 1]].is_nan());

    let (mut huge, mut values) =
        (Margined::<T>::new(&Dense::of(&[[T::LARGEST; 2]; 2])), [Default::default(); 2]);
    assert_eq!(raw::heevd(Triangle::Lower, huge.mat_mut(), values.as_mut_slice().into(), false), Ok(()));
    assert_eq!(widen(values[1]).re, f64::INFINITY);
}
