//! Factorisations and triangular systems, which only the host can do.

use ndium_core::primitive::{Breakdown, Sparse, Triangle, Triangular};
use ndium_core::{Complex, DType, Error, Native, Op, Order, Primitive, Report, Result};
use ndium_runtime::devices::CPU;
use ndium_runtime::memory::lacking;
use ndium_runtime::{memory, opaque, store};
use ndium_sparse::{Fault, Matrix, Method, Solve};

use super::entries::Entries;
use super::{SparseMatrix, compressed};
use crate::number::spacing;
use crate::reduce::{all, is_finite};
use crate::{DynArray, DynRef, Formula, create, devices, elementwise, transfer};

/// Which factors to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factorisation {
    /// Of a Hermitian positive definite matrix.
    Cholesky,
    /// Of a square matrix.
    Lu,
    /// Cholesky's if there are any, and otherwise LU.
    Fastest,
    /// Of a matrix of any shape, and of full rank.
    Qr,
}

/// The factors of a sparse matrix. They are of double precision, whatever it was.
pub struct Factors {
    shape: [usize; 2],
    dtype: DType,
    /// A wide matrix has those of its adjoint.
    solver: Solver,
}

enum Solver {
    Empty,
    Real(Box<dyn Solve<f64>>),
    Complex(Box<dyn Solve<Complex<f64>>>),
}

fn breakdown(op: &'static str, why: Breakdown) -> Error {
    Error::breakdown(op, why, Vec::new())
}

fn explain(op: &'static str, fault: Fault) -> Error {
    match fault {
        Fault::Breakdown(why) => breakdown(op, why),
        Fault::NotHermitian([i, j]) => Error::argument(
            op,
            format!("the matrix is not symmetric or Hermitian at [{i}, {j}]; both triangles must be stored"),
        ),
        Fault::Unstable => Error::argument(
            op,
            "these factors are too inexact to meet every equation; try the other of LU and QR",
        ),
        Fault::OutOfMemory(lack) => lacking(lack),
    }
}

fn expect_finite_right_side(op: &'static str, b: &DynRef) -> Result<()> {
    if is_finite(b)? { Ok(()) } else { Err(Error::argument(op, "the right side holds NaN or infinity")) }
}

/// A solution in the type that it is wanted in, which it must fit.
fn narrowed(op: &'static str, x: DynArray, dtype: DType) -> Result<DynArray> {
    let x = elementwise::into_dtype(x, dtype)?;
    if is_finite(&x)? { Ok(x) } else { Err(breakdown(op, Breakdown::Overflow)) }
}

fn expect_right_side(op: &'static str, shape: [usize; 2], b: &DynRef) -> Result<()> {
    CPU.expect(op, b.device())?;
    match *b.shape() {
        [rows] | [rows, _] if rows == shape[0] => Ok(()),
        _ => Err(Error::shape(op, "the operands must be [m, n], and [m] or [m, k]", &[&shape, b.shape()])),
    }
}

/// The elements in C order, converted to `T`.
fn list<T: Native>(x: &DynRef) -> Result<Vec<T>> {
    if x.dtype() == T::TYPE { transfer::to_vec(x) } else { elementwise::cast(x, T::TYPE)?.into_vec() }
}

/// The matrix whose columns are the lines of `entries`.
fn columns<T: Native>(entries: &Entries) -> Result<Matrix<T>> {
    let widened =
        |x: &DynRef| list::<i64>(x).map(|list| list.into_iter().map(|index| index as usize).collect());
    let [lines, len] = entries.extents;
    Ok(Matrix {
        shape: [len, lines],
        starts: widened(entries.starts()?)?,
        rows: widened(&entries.indices)?,
        values: list(&entries.values)?,
    })
}

impl SparseMatrix {
    fn expect_solvable(&self, op: &'static str, must_be_square: bool) -> Result<()> {
        if devices::expect_host(op, self.device()).is_err() {
            let remedy = "copy the system to the CPU with `to_device`, or solve it by `cg` or `gmres`";
            return Err(Error::unsupported(op, self.device(), remedy));
        }
        match self.shape() {
            [rows, columns] if must_be_square && rows != columns => {
                Err(Error::shape(op, "the matrix must be square", &[&self.shape()]))
            }
            _ => Ok(()),
        }
    }

    /// Factors the matrix. It is an error if that breaks down, or if it is not square and of less than full rank.
    pub fn factor(&self, op: &'static str, kind: Factorisation) -> Result<Factors> {
        self.expect_solvable(op, kind != Factorisation::Qr)?;
        let (shape @ [rows, columns], dtype) = (self.shape(), self.dtype());
        let refusal = |fault| match (fault, kind) {
            (Fault::Breakdown(Breakdown::Singular), Factorisation::Cholesky) => {
                breakdown(op, Breakdown::NotPositiveDefinite)
            }
            _ => explain(op, fault),
        };
        // This also keeps a huge shape with few entries from taking memory by its shape.
        if self.nnz() < rows.min(columns) {
            return Err(refusal(Fault::Breakdown(Breakdown::Singular)));
        }
        let method = match kind {
            // Rounding may have left the last quarter of the digits lopsided.
            Factorisation::Cholesky => Method::Cholesky(spacing(dtype).powf(0.75)),
            Factorisation::Lu => Method::Lu,
            Factorisation::Fastest => Method::Fastest,
            Factorisation::Qr => Method::Qr,
        };
        let is_complex = dtype != dtype.real();
        let tall = match rows < columns {
            true if is_complex => self.transposed().map(Op::Conj)?,
            true => self.transposed(),
            false => self.clone(),
        };
        if shape.contains(&0) {
            return Ok(Factors { shape, dtype, solver: Solver::Empty });
        }
        let entries = tall.along(1)?;
        let epsilon = spacing(dtype.working());
        let attempt = || {
            match is_complex {
                true => ndium_sparse::factor_complex(method, self::columns(entries)?, epsilon)
                    .map(Solver::Complex),
                false => {
                    ndium_sparse::factor_real(method, self::columns(entries)?, epsilon).map(Solver::Real)
                }
            }
            .map_err(refusal)
        };
        // faer allocates by itself, and knows nothing of the cache.
        let run = || match attempt() {
            Err(Error::OutOfMemory { .. }) if memory::cached_bytes() > 0 => {
                memory::clear_cache();
                attempt()
            }
            outcome => outcome,
        };
        let solver = opaque("sparse_factor", CPU, &[&entries.values], run, None)?;
        Ok(Factors { shape, dtype, solver })
    }

    /// Solves `a x = b` once, by whichever factors are fastest.
    pub fn solve(&self, op: &'static str, b: &DynRef) -> Result<DynArray> {
        self.expect_solvable(op, true)?;
        expect_right_side(op, self.shape(), b)?;
        self.factor(op, Factorisation::Fastest)?.solve(op, false, b)
    }

    /// Solves `a x = b`, reading only one triangle of this matrix.
    pub fn solve_triangular(&self, op: &'static str, part: Triangular, b: &DynRef) -> Result<DynArray> {
        self.expect_solvable(op, true)?;
        self.expect_alike(op, b)?;
        expect_right_side(op, self.shape(), b)?;
        if b.layout().is_empty() {
            return elementwise::copy(b);
        }
        let mut x = elementwise::into_dtype(elementwise::to_order(b, Order::C)?, b.dtype().working())?;
        let rows = self.along(0)?;
        let substitution = Primitive::Sparse(Sparse::Substitute(part), rows.pattern()?.get());
        if let Report::Solved(Err((_, why))) =
            store(op, substitution, &[&*compressed::values(rows)?], x.target())?
        {
            return Err(breakdown(op, why));
        }
        // An input that is not finite always spoils the result, so only a failure needs a search for one.
        narrowed(op, x, b.dtype()).or_else(|overflow| {
            expect_finite_right_side(op, b)?;
            let entries = self.triplets()?;
            let beyond = if part.triangle == Triangle::Lower { Op::LessEqual } else { Op::GreaterEqual };
            let is_unread = Formula::from(entries.lines).binary(beyond, entries.indices)?;
            let is_clean =
                all(is_unread.binary(Op::Or, Formula::from(entries.values).unary(Op::IsFinite)?)?)?;
            Err(if is_clean { overflow } else { breakdown(op, Breakdown::NotFinite) })
        })
    }
}

impl Factors {
    /// The shape of the matrix.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// Solves `a x = b`, or `a^H x = b`: by least squares if that is tall, and for the shortest `x` if it is wide.
    ///
    /// `x` has the type of `b`, which may be of any precision, and must be complex if the matrix is.
    pub fn solve(&self, op: &'static str, adjoint: bool, b: &DynRef) -> Result<DynArray> {
        let [rows, columns] = self.shape;
        let system @ [_, unknowns] = if adjoint { [columns, rows] } else { self.shape };
        let is_complex = b.dtype() != b.dtype().real();
        if !b.dtype().is_field() || self.dtype != self.dtype.real() && !is_complex {
            return Err(Error::wrong_type(op, self.dtype, b.dtype()));
        }
        expect_right_side(op, system, b)?;
        expect_finite_right_side(op, b)?;
        let (adjoint, shape) = (adjoint != (rows < columns), [&[unknowns], &b.shape()[1..]].concat());
        let x = match &self.solver {
            Solver::Empty => return create::zeros(op, CPU, &shape, b.dtype()),
            Solver::Complex(solver) => solve_columns(op, &**solver, adjoint, b, &shape)?,
            Solver::Real(solver) if is_complex => {
                let part =
                    |part| solve_columns(op, &**solver, adjoint, &*elementwise::unary(part, b)?, &shape);
                elementwise::of_arrays(Op::Compose, &*part(Op::RealPart)?, &*part(Op::ImagPart)?)?
            }
            Solver::Real(solver) => solve_columns(op, &**solver, adjoint, b, &shape)?,
        };
        narrowed(op, x, b.dtype())
    }
}

/// The solutions, of this `shape`, for the columns of `b`.
fn solve_columns<T: Native>(
    op: &'static str,
    solver: &dyn Solve<T>,
    adjoint: bool,
    b: &DynRef,
    shape: &[usize],
) -> Result<DynArray> {
    let columns = list(&b.view().transposed())?;
    let run = || solver.solve(adjoint, &columns, spacing(b.dtype())).map_err(|fault| explain(op, fault));
    let x = opaque("sparse_solve", CPU, &[b], run, None)?;
    Ok(DynArray::from_vec(x, &shape.iter().rev().copied().collect::<Vec<_>>())?.transposed())
}
