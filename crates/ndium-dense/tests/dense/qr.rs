use fastrand::Rng;
use ndium_blas::MatMut;
use ndium_dense::{Fault, Form, qr, qr_apply, qr_form};

use crate::support::*;

crate::for_each_type!(every_kind, threaded, non_finite);

pub fn check<T: Scalar>(cases: &[(Dense, String)], pivoted: bool, rng: &mut Rng) {
    let (count, m, n) = (cases.len(), cases[0].0.rows, cases[0].0.cols);
    let (k, mut columns) = (m.min(n), (0..count * n).map(|place| (place % n) as i64).collect::<Vec<_>>());
    let a = Stored::<T>::new(cases.iter().map(|(a, _)| a), Layout::any(rng));
    let (mut factors, mut taus) =
        (Stored::blank(count, [m, n], Layout::any(rng)), Stored::vectors(count, k, Layout::any(rng)));
    qr(
        a.stack(),
        factors.stack_mut(),
        taus.rows_mut(),
        pivoted.then(|| MatMut::row_major(&mut columns, [count, n])),
    )
    .unwrap();
    let (packed, taus, width) = (factors.stack(), taus.stack().get(0), if pivoted { k } else { m });
    let mut q = Stored::blank(count, [m, width], Layout::any(rng));
    qr_form(packed, taus, q.stack_mut()).unwrap();

    let (form, sides) =
        ([Form::Plain, Form::Transpose, Form::Adjoint][rng.usize(..3)], [1, 5, 70][rng.usize(..3)]);
    let b = Kind::Random.make::<T>(m, sides, rng).rounded::<T>();
    let mut x = Stored::blank(count, [m, sides], Layout::any(rng));
    qr_apply(packed, taus, form, Stored::new(vec![&b; count], Layout::any(rng)).stack(), x.stack_mut())
        .unwrap();

    for (index, (a, case)) in cases.iter().enumerate() {
        let (q, r) =
            (q.get(index), factors.get(index).corner(k, n).map(|i, j, x| if i <= j { x } else { C::ZERO }));
        let permuted = a.map(|i, j, _| a[[i, columns[index * n + j] as usize]]);
        assert_small::<T>(q.corner(m, k).times(&r).distance(&permuted), a.norm(), m, case);
        assert_orthonormal::<T>(&q, case);
        assert!((0..k).all(|i| r[[i, i]].im == 0.0), "{case}");
        if pivoted {
            // Norms that are updated are good to about the root of the precision.
            let (slack, noise) = (1.0 + 10.0 * eps::<T>().sqrt(), 10.0 * eps::<T>() * a.norm());
            assert!((1..k).all(|i| r[[i, i]].norm() <= slack * r[[i - 1, i - 1]].norm() + noise), "{case}");
        } else {
            let q = if form == Form::Plain {
                q
            } else {
                q.adjoint().map(|_, _, x| if form == Form::Transpose { x.conj() } else { x })
            };
            assert_small::<T>(q.times(&b).distance(&x.get(index)), b.norm(), m, case);
        }
    }
}

fn every_kind<T: Scalar>() {
    let rng = &mut Rng::with_seed(11);
    for [m, n] in SHAPES {
        [false, true].into_iter().for_each(|pivoted| check::<T>(&mixed_stack::<T>(m, n, rng), pivoted, rng));
    }
}

fn threaded<T: Scalar>() {
    let rng = &mut Rng::with_seed(12);
    let case = [(Kind::Random.make::<T>(350, 330, rng).rounded::<T>(), "random".into())];
    [false, true].into_iter().for_each(|pivoted| check::<T>(&case, pivoted, rng));
}

fn non_finite<T: Scalar>() {
    let (a, mut taus) =
        (single::<T>(&Dense::of(&[[1.0, f64::NAN]])), Stored::vectors(1, 1, Layout::RowMajor));
    let result = qr(a.stack(), Stored::blank(1, [1, 2], Layout::RowMajor).stack_mut(), taus.rows_mut(), None);
    assert_eq!(result.unwrap_err().fault, Fault::Breakdown(NotFinite));
}
