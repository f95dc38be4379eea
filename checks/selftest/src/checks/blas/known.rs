//! Small cases with known answers, each of a kind that has been reported against some library.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{Complex, DType, Native, Result, Scalar, f16};
use ndium_ops::blas;
use ndium_ops::sparse::SparseVector;
use ndium_runtime::{DynArray, DynRef, transfer};

use crate::checks::checks;
use crate::trial::{Form, Trial};

checks!(Nothing: known_products, known_level_1, known_sparse_level_1);

const F64: DType = DType::F64;
const C64: DType = DType::ComplexF64;

fn array<T: Native>(trial: &mut Trial, values: &[T], shape: &[usize], form: Form) -> Result<DynArray> {
    trial.place(&*DynArray::from_vec(values.to_vec(), shape)?, form)
}

fn reals(x: &DynRef) -> Result<Vec<f64>> {
    transfer::to_vec(x)
}

fn known_products(trial: &mut Trial) -> Result<()> {
    let (one, zero) = (Scalar::one(F64), Scalar::zero(F64));
    let a = array(trial, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3], Form::C)?;
    let x = array(trial, &[1.0, 10.0, 100.0], &[3], Form::C)?.flip(AxisSet::ALL)?;
    assert_eq!(reals(&*blas::matmul(F64, &a, &x)?)?, [123.0, 456.0]);

    let a = array(trial, &[1.0, 2.0, 3.0, 4.0], &[2, 2], Form::C)?;
    let b = array(trial, &[1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0], &[2, 2, 2], Form::C)?;
    let product = blas::matmul(F64, &*a.view().broadcast_to(&[2, 2, 2])?, &b)?;
    assert_eq!(reals(&product)?, [1.0, 2.0, 3.0, 4.0, 2.0, 1.0, 4.0, 3.0]);

    let (b, mut z) =
        (array(trial, &[0.0, 1.0, 2.0, 0.0], &[2, 2], Form::C)?, array(trial, &[0.0; 8], &[2; 3], Form::F)?);
    blas::gemm(one, (&*a).into(), (&*b).into(), zero, z.view_mut().slice(&[Index::At(0)])?.target())?;
    assert_eq!(reals(&z)?, [4.0, 1.0, 8.0, 3.0, 0.0, 0.0, 0.0, 0.0]);

    let (a, b) = (array::<f64>(trial, &[], &[2, 0], Form::C)?, array::<f64>(trial, &[], &[0, 3], Form::C)?);
    assert_eq!(reals(&*blas::matmul(F64, &a, &b)?)?, [0.0; 6]);

    let (a, alpha) =
        (array(trial, &[Complex::<f64>::ONE], &[1, 1], Form::C)?, Scalar::new(Complex::new(2.0, 3.0)));
    let mut c = array(trial, &[Complex::new(7.0, 9.0)], &[1, 1], Form::C)?;
    blas::gemm(alpha, (&*a).into(), (&*a).into(), Scalar::zero(C64), c.target())?;
    assert_eq!(transfer::item(&c)?, alpha);

    let (x, y) =
        (array(trial, &[1.0, 2.0], &[2], Form::Stepped)?, array(trial, &[3.0, 4.0], &[2], Form::Stepped)?);
    let mut a = array(trial, &[0.0; 4], &[2, 2], Form::C)?;
    blas::ger("ger", one, &x, &y, false, a.target())?;
    assert_eq!(reals(&a)?, [3.0, 4.0, 6.0, 8.0]);
    Ok(())
}

fn known_level_1(trial: &mut Trial) -> Result<()> {
    for unit in [1e200, 1e-200] {
        let norm = blas::nrm2(F64, &*array(trial, &[3.0 * unit, 4.0 * unit], &[2], Form::C)?)?.get::<f64>();
        assert!((norm / (5.0 * unit) - 1.0).abs() <= 2.0 * f64::EPSILON, "{norm}");
    }
    let x = array(trial, &[2.0, f64::NAN, 7.0, -f64::NAN, 1.0], &[5], Form::C)?;
    assert_eq!([blas::extreme(F64, &x, true)?, blas::extreme(F64, &x, false)?], [Some(1); 2]);

    let (mut x, mut y) =
        (array(trial, &[1.0, 2.0], &[2], Form::C)?, array(trial, &[3.0, 4.0], &[2], Form::C)?);
    blas::swap(F64, x.target(), y.target())?;
    assert_eq!([reals(&x)?, reals(&y)?], [[3.0, 4.0], [1.0, 2.0]]);

    let both = [Complex::new(1.0, 2.0), Complex::new(3.0, 4.0)];
    let (x, mut y) =
        (array(trial, &both, &[2], Form::C)?, array(trial, &[Complex::<f64>::ZERO; 2], &[2], Form::C)?);
    blas::copy(C64, &x, y.target())?;
    assert_eq!(transfer::to_vec::<Complex<f64>>(&y)?, both);

    let (x, y) = (array(trial, &both[..1], &[1], Form::C)?, array(trial, &both[1..], &[1], Form::C)?);
    assert_eq!(blas::dot("dotc", C64, &x, true, &y)?.to_complex(), Complex::new(11.0, -2.0));
    assert_eq!(blas::dot("dot", C64, &x, false, &y)?.to_complex(), Complex::new(-5.0, 10.0));
    assert_eq!(blas::asum(C64, &y)?, Scalar::new(7.0));

    let mut a = array(trial, &[1.0, 4.0, 7.0, 2.0, 5.0, 8.0, 3.0, 6.0, 9.0], &[3, 3], Form::F)?;
    blas::scal(F64, Scalar::new(10.0), a.view_mut().slice(&[Index::between(0, 2); 2])?.target())?;
    assert_eq!(reals(&a.transposed())?, [10.0, 20.0, 3.0, 40.0, 50.0, 6.0, 7.0, 8.0, 9.0]);
    Ok(())
}

fn known_sparse_level_1(trial: &mut Trial) -> Result<()> {
    fn sparse<T: Native>(trial: &mut Trial, values: &[T]) -> Result<SparseVector> {
        SparseVector::from_dense(&*array(trial, values, &[values.len()], Form::C)?)
    }

    let x = sparse(trial, &[1.0, 2.0, 0.0, 4.0])?;
    assert_eq!([x.extreme(true)?, x.extreme(false)?], [Some(3), Some(2)]);

    let column = array(trial, &[1.0, 2.0, 3.0, 4.0], &[2, 2], Form::C)?.slice(&[Index::ALL, Index::At(0)])?;
    assert_eq!(sparse(trial, &[0.0, 1.0])?.dot("dot", false, &column)?, Scalar::new(3.0));

    let (mut x, mut y) = (sparse(trial, &[1.0, 0.0])?, array(trial, &[2.0, 3.0], &[2], Form::C)?);
    x.rot(y.target(), [[0.0, 1.0], [-1.0, 0.0]])?;
    assert_eq!([reals(&*x.to_dense()?)?, reals(&y)?], [[2.0, 0.0], [-1.0, 3.0]]);

    let x = sparse(trial, &[3.0, 0.0, 4.0].map(f16::from_f32))?;
    assert_eq!(blas::nrm2(DType::F16, x.values())?, Scalar::from_f64(DType::F16, 5.0));
    Ok(())
}
