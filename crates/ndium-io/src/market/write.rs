//! Writing Matrix Market files, with the fewest digits that read back exactly as `f64`.

use std::io::{self, Write};
use std::path::Path;

use ndium_core::{Complex, DType, Error, Kind, Op, Result, Scalar};
use ndium_ops::reduce;
use ndium_ops::sparse::{Format, SparseMatrix};
use ndium_runtime::{DynRef, Formula, elementwise, transfer};

use super::Symmetry;
use crate::replace::replace_packing;

const OP: &str = "write_matrix_market";

/// How a Matrix Market file is written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Unless this is general, only the lower triangle is written. A matrix that lacks it is an error.
    pub symmetry: Symmetry,
    /// Whether to write a sparse matrix's positions alone.
    pub pattern: bool,
    /// Text for the head of the file. Each line of it becomes a comment.
    pub comment: String,
}

impl Options {
    /// Sets the symmetry.
    #[must_use]
    pub fn symmetry(self, symmetry: Symmetry) -> Options {
        Options { symmetry, ..self }
    }

    /// Sets whether to write positions alone.
    #[must_use]
    pub fn pattern(self, pattern: bool) -> Options {
        Options { pattern, ..self }
    }

    /// Sets the comment.
    #[must_use]
    pub fn comment(self, comment: impl Into<String>) -> Options {
        Options { comment: comment.into(), ..self }
    }

    fn lacks_symmetry(&self, shape: &[usize]) -> Error {
        Error::shape(OP, format!("the matrix is not {}", self.symmetry.name()), &[shape])
    }

    /// Checks that `transposed`, mirrored, is `x`, where NaN stands for itself.
    fn expect_mirrored(&self, x: &DynRef, transposed: &DynRef, shape: &[usize]) -> Result<()> {
        let other = Formula::from(transposed.view());
        let other = match self.symmetry {
            Symmetry::Skew => other.unary(Op::Negative)?,
            Symmetry::Hermitian if x.dtype().kind() == Kind::Complex => other.unary(Op::Conj)?,
            _ => other,
        };
        let is_nan = |x: Formula<'_>| x.clone().binary(Op::NotEqual, x)?.evaluate();
        let both_nan = Formula::from(is_nan(x.view().into())?).binary(Op::And, is_nan(other.clone())?)?;
        let agrees = other.binary(Op::Equal, x.view())?.binary(Op::Or, both_nan)?;
        if reduce::all(agrees)? { Ok(()) } else { Err(self.lacks_symmetry(shape)) }
    }

    /// A skew file has no diagonal, so that must be zero. Being its own mirror image does not show it for NaN,
    /// nor for the least integer.
    fn expect_hollow(&self, diagonal: &DynRef, shape: &[usize]) -> Result<()> {
        let is_zero = Formula::from(diagonal.view()).binary(Op::Equal, Scalar::zero(diagonal.dtype()))?;
        if reduce::all(is_zero)? { Ok(()) } else { Err(self.lacks_symmetry(shape)) }
    }

    /// Writes the banner and the comment, and then `body`. A name that ends in `.gz` is packed.
    fn write(
        &self,
        path: &Path,
        layout: &str,
        dtype: DType,
        body: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let field = match dtype.kind() {
            _ if self.pattern => "pattern",
            Kind::Complex => "complex",
            Kind::Float => "real",
            _ => "integer",
        };
        // The format has Hermitian matrices only of complex numbers.
        let symmetry = if self.symmetry == Symmetry::Hermitian && field != "complex" {
            Symmetry::Symmetric
        } else {
            self.symmetry
        };
        let lines = self.comment.lines().flat_map(|line| line.split('\r'));
        let head = format!("%%MatrixMarket matrix {layout} {field} {}\n", symmetry.name())
            + &lines.map(|line| format!("% {line}\n")).collect::<String>();
        replace_packing(path, |file| {
            file.write_all(head.as_bytes()).map_err(|cause| Error::io(path, cause))?;
            body(file)
        })
    }
}

fn spell(file: &mut dyn Write, value: Scalar) -> io::Result<()> {
    let Complex { re, im } = value.to_complex();
    match value.dtype().kind() {
        Kind::Complex => writeln!(file, "{re:?} {im:?}"),
        Kind::Float | Kind::Bool => writeln!(file, "{}", format!("{re:?}").trim_end_matches(".0")),
        _ => writeln!(file, "{value:?}"),
    }
}

/// Calls `visit` with each element of `x` in C order.
fn for_each(path: &Path, x: &DynRef, mut visit: impl FnMut(Scalar) -> io::Result<()>) -> Result<()> {
    transfer::for_each_piece(x, &mut |bytes| {
        let size = x.dtype().size();
        ndium_host::interrupt::pieces(0..bytes.len() / size)
            .flatten()
            .try_for_each(|i| visit(Scalar::from_bytes(x.dtype(), &bytes[i * size..][..size])))
            .map_err(|cause| Error::io(path, cause))
    })
}

/// Writes a matrix, or a vector as one column, in the array layout.
pub fn write_dense(path: &Path, x: &DynRef, options: &Options) -> Result<()> {
    let x = if x.layout().rank() == 1 { x.view().expand_dims(1)? } else { x.view() };
    let (&[rows, columns], false) = (x.shape(), options.pattern) else {
        return Err(Error::shape(
            OP,
            "an array must be a vector or a matrix, and cannot be a pattern",
            &[x.shape()],
        ));
    };
    let (by_columns, symmetry) = (x.view().transposed(), options.symmetry);
    if symmetry != Symmetry::General {
        // Negating an unsigned number wraps, and would make a matrix seem skew.
        if rows != columns
            || symmetry == Symmetry::Skew && matches!(x.dtype().kind(), Kind::Unsigned | Kind::Bool)
        {
            return Err(options.lacks_symmetry(x.shape()));
        }
        options.expect_mirrored(&x, &by_columns, x.shape())?;
        if symmetry == Symmetry::Skew {
            options.expect_hollow(&*x.view().diagonal()?, x.shape())?;
        }
    }
    options.write(path, "array", x.dtype(), |file| {
        writeln!(file, "{rows} {columns}").map_err(|cause| Error::io(path, cause))?;
        let mut is_stored = (0..x.layout().len()).map(|i| i % rows >= symmetry.first_row(i / rows));
        for_each(
            path,
            &by_columns,
            |value| if is_stored.next() == Some(true) { spell(file, value) } else { Ok(()) },
        )
    })
}

/// Writes a matrix in the coordinate layout.
pub fn write_sparse(path: &Path, a: &SparseMatrix, options: &Options) -> Result<()> {
    let ([rows, columns], symmetry) = (a.shape(), options.symmetry);
    let positions = |a: &SparseMatrix| -> Result<[Vec<i64>; 2]> {
        let [rows, columns] =
            [0, 1].map(|axis| elementwise::cast(&*a.coordinates(axis)?, DType::I64)?.into_vec());
        Ok([rows?, columns?])
    };
    if symmetry != Symmetry::General {
        // A stored zero needs no partner, except in a pattern. Building both anew puts them in one order.
        let own = if options.pattern { a.clone() } else { a.pruned()? };
        let (rows_of, columns_of) = (own.coordinates(0)?, own.coordinates(1)?);
        let build = |positions: [&DynRef; 2]| {
            SparseMatrix::from_triplets(Format::Coo, [rows.max(columns); 2], positions, &own.values())
        };
        let (own, transposed) = (build([&rows_of, &columns_of])?, build([&columns_of, &rows_of])?);
        let own_positions = positions(&own)?;
        let has_diagonal = own_positions[0].iter().zip(&own_positions[1]).any(|(row, column)| row == column);
        if rows != columns
            || own_positions != positions(&transposed)?
            || symmetry == Symmetry::Skew && (options.pattern || has_diagonal)
        {
            return Err(options.lacks_symmetry(&a.shape()));
        }
        if !options.pattern {
            options.expect_mirrored(&own.values(), &transposed.values(), &a.shape())?;
        }
    }
    let [entry_rows, entry_columns] = positions(a)?;
    let is_stored = |&(&row, &column): &(&i64, &i64)| row as usize >= symmetry.first_row(column as usize);
    let mut entries = entry_rows.iter().zip(&entry_columns);
    options.write(path, "coordinate", a.dtype(), |file| {
        writeln!(file, "{rows} {columns} {}", entries.clone().filter(is_stored).count())
            .map_err(|cause| Error::io(path, cause))?;
        for_each(path, &a.values(), |value| match entries.next().filter(is_stored) {
            Some((row, column)) if options.pattern => writeln!(file, "{} {}", row + 1, column + 1),
            Some((row, column)) => {
                write!(file, "{} {} ", row + 1, column + 1).and_then(|()| spell(file, value))
            }
            None => Ok(()),
        })
    })
}
