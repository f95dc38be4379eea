//! Sparse matrices, against the same operation on dense ones.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Op, Result, Scalar};
use ndium_ops::linalg::{self, Norm};
use ndium_ops::reduce::{self, Statistic};
use ndium_ops::sparse::iterative::{Method, Settings};
use ndium_ops::sparse::{Format, SparseMatrix};
use ndium_ops::{blas, create};
use ndium_runtime::{Arg, DynArray, DynRef, devices, elementwise, transfer};

use crate::compare::{close, spacing};
use crate::trial::{Form, Trial, Values};

super::checks!(Nothing: sparse_times_dense, sparse_with_sparse, sparse_selection, sparse_with_huge_rows, sparse_iterative);

const FORMATS: &[Format] = &[Format::Coo, Format::Csr, Format::Csc];
const FIELDS: &[DType] =
    &[DType::F32, DType::ComplexF64, DType::F16, DType::F64, DType::BF16, DType::ComplexF32];

/// A matrix on the device, and its dense form on the host. The triplets are unsorted, with repeats and zeros.
fn pair(
    trial: &mut Trial,
    dtype: DType,
    format: Format,
    shape: [usize; 2],
    len: usize,
) -> Result<(SparseMatrix, DynArray)> {
    let len = if shape.contains(&0) { 0 } else { len };
    let [rows, columns] =
        shape.map(|extent| (0..len).map(|_| trial.rng.i64(0..extent as i64)).collect::<Vec<_>>());
    let (values, mut dense) = (
        trial.twin(dtype, &[len], Form::Stepped, Values::Small)?,
        create::zeros("zeros", devices::CPU, &shape, dtype)?,
    );
    for (i, (&row, &column)) in rows.iter().zip(&columns).enumerate() {
        let (mut place, value) = (
            dense.view_mut().slice(&[Index::At(row.into()), Index::At(column.into())])?,
            values.host.view().slice(&[Index::At(i as i128)])?,
        );
        elementwise::update(Op::Add, place.target(), &Arg::Array(&value), false)?;
    }
    let [rows, columns] =
        [rows, columns].map(|list| trial.place(&*DynArray::from_vec(list, &[len])?, Form::C));
    Ok((SparseMatrix::from_triplets(format, shape, [&*rows?, &*columns?], &values.device)?, dense))
}

/// Equal, but for the signs of zeros. Small whole numbers make every order of adding exact.
#[track_caller]
fn equal(what: &str, case: (DType, Format), got: &DynRef, expected: &DynRef) -> Result<()> {
    close(format!("{what}, {case:?}"), got, expected, 0.0, 0.0)
}

fn binary(op: Op, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    elementwise::binary(op, a, &Arg::Array(b), false)
}

fn sparse_times_dense(trial: &mut Trial) -> Result<()> {
    for case @ (dtype, format) in trial.each(FIELDS, FORMATS) {
        for (shape, len) in [([23, 17], 60), ([4, 0], 0), ([3, 90], 200)] {
            let (a, dense) = pair(trial, dtype, format, shape, len)?;
            equal("to_dense", case, &*a.to_dense()?, &dense)?;
            for (width, form) in trial.some(&[None, Some(1), Some(7), Some(47), Some(0)], Form::ALL) {
                let extents = |extent: usize| [extent].into_iter().chain(width).collect::<Vec<_>>();
                let (b, mut c) = (
                    trial.twin(dtype, &extents(shape[1]), form, Values::Small)?,
                    trial.twin(dtype, &extents(shape[0]), form, Values::Small)?,
                );
                equal("matmul", case, &*a.matmul(&b.device)?, &*blas::matmul(dtype, &dense, &b.host)?)?;
                let left = c.host.view().transposed();
                equal(
                    "left_matmul",
                    case,
                    &*a.left_matmul(&c.device.view().transposed())?,
                    &*blas::matmul(dtype, &left, &dense)?,
                )?;

                let [alpha, beta] = [(); 2].map(|()| trial.scalar(dtype, Values::Small));
                a.gemm(alpha, true, &b.device, beta, c.device.target())?;
                let factor = blas::Input { conjugated: true, ..(&*dense).into() };
                match width {
                    None => blas::gemv(alpha, factor, &b.host, beta, c.host.target())?,
                    Some(_) => blas::gemm(alpha, factor, (&*b.host).into(), beta, c.host.target())?,
                }
                equal("gemm", case, &c.device, &c.host)?;
            }
        }
    }
    Ok(())
}

fn sparse_with_sparse(trial: &mut Trial) -> Result<()> {
    for case @ (dtype, format) in trial.each(FIELDS, FORMATS) {
        for (_, other) in trial.some(&[()], FORMATS) {
            let ((a, x), (b, y)) =
                (pair(trial, dtype, format, [13, 9], 40)?, pair(trial, dtype, other, [13, 9], 30)?);
            let results = [
                ("add", a.add(&b)?, binary(Op::Add, &x, &y)?),
                ("subtract", a.subtract(&b)?, binary(Op::Subtract, &x, &y)?),
                ("multiply", a.multiply(&b)?, binary(Op::Multiply, &x, &y)?),
                (
                    "matmul",
                    a.matmul_sparse(&b.transposed())?,
                    blas::matmul(dtype, &x, &y.view().transposed())?,
                ),
                (
                    "kron",
                    a.kron(&b)?,
                    binary(
                        Op::Multiply,
                        &*x.view().reshape(&[13, 1, 9, 1])?,
                        &*y.view().reshape(&[13, 1, 9])?,
                    )?
                    .reshape(&[169, 81])?,
                ),
            ];
            for (what, got, expected) in results {
                assert_eq!(got.format(), format, "{what}");
                equal(what, case, &*got.to_dense()?, &expected)?;
            }
            equal(
                "conversion",
                case,
                &*a.transposed().to_format(other)?.pruned()?.to_dense()?,
                &x.view().transposed(),
            )?;
        }
    }
    Ok(())
}

fn sparse_selection(trial: &mut Trial) -> Result<()> {
    for case @ (dtype, format) in trial.each(FIELDS, FORMATS) {
        let (a, x) = pair(trial, dtype, format, [11, 14], 50)?;
        for axis in [0, 1] {
            let chosen = trial.twin(DType::I16, &[12], Form::C, Values::Small)?;
            equal(
                "take",
                case,
                &*a.take(&chosen.device, axis)?.to_dense()?,
                &*ndium_ops::take(&x, &chosen.host, axis)?,
            )?;
            let range =
                Index::Range { start: 1, end: std::ops::Bound::Excluded(-1), step: [2, -3][axis as usize] };
            equal(
                "slice",
                case,
                &*a.slice(range, axis)?.to_dense()?,
                &*x.view().slice_axis("slice", axis, range)?,
            )?;
            let sums = reduce::over(
                Statistic::Sum,
                x.view().into(),
                AxisSet::resolve("sum", [axis], x.shape())?,
                false,
            )?;
            equal("sum", case, &*a.sum_along(axis)?, &sums)?;
            let scales = trial.twin(dtype, [&[14][..], &[11, 1]][axis as usize], Form::C, Values::Small)?;
            equal(
                "scaling",
                case,
                &*a.scaled(Op::Multiply, Arg::Array(&scales.device))?.to_dense()?,
                &*binary(Op::Multiply, &x, &scales.host)?,
            )?;
        }
        for offset in [-20, -3, 0, 5] {
            equal("diagonal", case, &*a.diagonal(offset)?, &*x.view().diagonal_at(offset)?)?;
        }
        for norm in [Norm::Frobenius, Norm::One, Norm::MinusInfinity] {
            close(
                format!("{norm:?} norm, {case:?}"),
                &*a.norm(norm)?,
                &*linalg::matrix_norm(&x, norm)?,
                4.0,
                0.0,
            )?;
        }
    }
    Ok(())
}

/// Rows that are cut into pieces, among short and empty ones, over an output full of NaN.
fn sparse_with_huge_rows(trial: &mut Trial) -> Result<()> {
    let mut dense = trial.draw(DType::F64, &[5, 21_000], Values::Small)?;
    for (row, from) in [(0, 3), (2, 0)] {
        elementwise::assign(
            dense.view_mut().slice(&[Index::At(row), Index::between(from, 21_000)])?.target(),
            Arg::Scalar(Scalar::new(0f64)),
        )?;
    }
    let a = SparseMatrix::from_dense(Format::Csr, &*trial.place(&dense, Form::F)?)?;
    for width in [1, 3] {
        let b = trial.twin(DType::F64, &[21_000, width], Form::C, Values::Small)?;
        let mut c =
            create::full("full", trial.device, &[5, width], Default::default(), Scalar::new(f64::NAN))?;
        a.gemm(Scalar::new(1f64), false, &b.device, Scalar::new(0f64), c.target())?;
        equal("huge rows", (DType::F64, Format::Csr), &c, &*blas::matmul(DType::F64, &dense, &b.host)?)?;
    }
    Ok(())
}

/// Both solvers must find the `x` that made their right side. The matrix is `a' a` plus its own norm, so it is
/// Hermitian with a condition number of at most 2.
fn sparse_iterative(trial: &mut Trial) -> Result<()> {
    let dtypes = [DType::F64, DType::ComplexF32, DType::F32, DType::ComplexF64];
    for (dtype, method) in trial.each(&dtypes, &[Method::Cg, Method::Gmres(8)]) {
        let (a, _) = pair(trial, dtype, Format::Csr, [12, 12], 20)?;
        let gram = a.transposed().map(Op::Conj)?.matmul_sparse(&a)?;
        let shift = transfer::item(&*gram.norm(Norm::One)?)?.to_complex();
        let identity = SparseMatrix::identity(Format::Csr, trial.device, dtype, 12)?;
        let a = gram.add(&identity.scaled(Op::Multiply, Arg::Scalar(Scalar::from_complex(dtype, shift)))?)?;
        let (x, jacobi) = (trial.twin(dtype, &[12], Form::Stepped, Values::Small)?, a.jacobi()?);
        let settings = Settings {
            relative: 16.0 * spacing(dtype).0,
            absolute: 0.0,
            max_iterations: None,
            strict: true,
            start: None,
            preconditioner: Some(&|r| jacobi.matmul(r)),
        };
        let solution = method.solve(&|v| a.matmul(v), &*a.matmul(&x.device)?, settings)?;
        let size = blas::nrm2(dtype, &x.host)?.to_complex().re;
        close(format!("{method:?}, {dtype}"), &solution.x, &x.host, 64.0, size)?;
    }
    Ok(())
}
