//! The BLAS routines on symmetric, Hermitian, triangular, banded and packed matrices.

pub use ndium_host::options::{Diagonal, Side, Triangle};

use super::Trans;
use crate::Operand;

/// How a triangle of a square matrix of order `n` is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In its place in an `n` by `n` matrix.
    Full,
    /// With each diagonal in a row of `n`, the highest first, and each element in its own column.
    Band,
    /// With its columns one after another, in a single column.
    Packed,
}

/// A routine on a matrix with structure, in terms of its inputs `a` and `b` and its target `c`.
///
/// With `hermitian`, each transpose `'` conjugates too, and the diagonal is real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are the BLAS's own arguments")]
pub enum Routine {
    /// `c = alpha a b + beta c`, for vectors `b` and `c`, and a band with `above` diagonals above the main one.
    Gbmv { above: usize },
    /// `c = alpha a b + beta c`, for vectors `b` and `c`, and `a = a'`.
    Symv { hermitian: bool, storage: Storage, triangle: Triangle },
    /// `c = a c`, or with `solve` `c = a^-1 c`, for a vector `c` and a triangular `a`.
    Trmv { solve: bool, storage: Storage, triangle: Triangle, diagonal: Diagonal },
    /// `c += alpha a a'` for a vector `a`, or with a vector `b`, `c += alpha a b' + (alpha a b')'`.
    Syr { hermitian: bool, storage: Storage, triangle: Triangle },
    /// `c = alpha a b + beta c`, on one triangle of `c`.
    Gemmt { triangle: Triangle },
    /// `c = alpha a b + beta c` or `alpha b a + beta c`, for `a = a'`.
    Symm { hermitian: bool, side: Side, triangle: Triangle },
    /// `c = alpha a a' + beta c`, or with `b`, `c = alpha a b' + (alpha a b')' + beta c`, on one triangle.
    Syrk { hermitian: bool, triangle: Triangle },
    /// `c = alpha a c` or `alpha c a` for a triangular `a`, or with `solve` for its inverse.
    Trmm { solve: bool, side: Side, triangle: Triangle, diagonal: Diagonal },
}

impl Routine {
    /// The name of its form for real numbers in full storage.
    pub fn name(self) -> &'static str {
        match self {
            Routine::Gbmv { .. } => "gbmv",
            Routine::Symv { .. } => "symv",
            Routine::Trmv { solve: false, .. } => "trmv",
            Routine::Trmv { solve: true, .. } => "trsv",
            Routine::Syr { .. } => "syr",
            Routine::Gemmt { .. } => "gemmt",
            Routine::Symm { .. } => "symm",
            Routine::Syrk { .. } => "syrk",
            Routine::Trmm { solve: false, .. } => "trmm",
            Routine::Trmm { solve: true, .. } => "trsm",
        }
    }
}

/// Checks the shapes of the factors and the output, or says what they must be.
#[inline]
pub(super) fn check_shapes(
    routine: Routine,
    a: (&Operand, Trans),
    b: Option<(&Operand, Trans)>,
    c: &[usize],
) -> Result<(), &'static str> {
    let meant = |(x, trans): (&Operand, Trans)| (x.layout.rank() == 2).then(|| trans.of(x).meant().shape);
    let (raw, other) = (a.0.shape(), b.map(|b| b.0.shape()));
    let holds = |storage, shape: &[usize], n: usize| match (storage, shape) {
        (Storage::Full, &[rows, columns]) => rows == n && columns == n,
        (Storage::Band, &[diagonals, columns]) => diagonals > 0 && columns == n,
        (Storage::Packed, &[len]) => len as u128 == n as u128 * (n as u128 + 1) / 2,
        _ => false,
    };
    let by_storage = |storage, [full, band, packed]: [&'static str; 3]| match storage {
        Storage::Full => full,
        Storage::Band => band,
        Storage::Packed => packed,
    };
    let beside = |side| match (side, c) {
        (Side::Left, &[n, _]) | (Side::Right, &[_, n]) => raw == [n, n],
        _ => false,
    };
    let square = if let [m, n] = *c { Some(n).filter(|_| m == n) } else { None };

    let (fits, expected) = match routine {
        Routine::Gbmv { above } => {
            let along_columns = if a.1.transposed { Some(c) } else { other };
            let band = matches!(*raw, [diagonals, n] if diagonals > above && along_columns == Some(&[n]));
            (
                band && c.len() == 1 && other.is_some_and(|b| b.len() == 1),
                "[more than `above`, n], [n] and [m]",
            )
        }
        Routine::Symv { storage, .. } => (
            matches!(*c, [n] if holds(storage, raw, n)) && other == Some(c),
            by_storage(
                storage,
                ["[n, n], [n] and [n]", "[diagonals, n], [n] and [n]", "[n (n + 1) / 2], [n] and [n]"],
            ),
        ),
        Routine::Trmv { storage, .. } => (
            matches!(*c, [n] if holds(storage, raw, n)),
            by_storage(storage, ["[n, n] and [n]", "[diagonals, n] and [n]", "[n (n + 1) / 2] and [n]"]),
        ),
        Routine::Syr { storage, .. } => (
            matches!(*raw, [n] if storage != Storage::Band && holds(storage, c, n))
                && other.is_none_or(|b| b == raw),
            by_storage(
                storage,
                [
                    "[n] for each vector, and [n, n]",
                    "full or packed",
                    "[n] for each vector, and [n (n + 1) / 2]",
                ],
            ),
        ),
        Routine::Gemmt { .. } => (
            matches!(meant(a), Some([n, k]) if square == Some(n) && b.and_then(meant) == Some([k, n])),
            "[n, k], [k, n] and [n, n]",
        ),
        Routine::Symm { side, .. } => {
            (beside(side) && other == Some(c), "a square matrix, and two of one shape that it can multiply")
        }
        Routine::Syrk { .. } => (
            matches!(meant(a), Some([n, _]) if square == Some(n)) && b.is_none_or(|b| meant(b) == meant(a)),
            "[n, k] for each factor, and [n, n]",
        ),
        Routine::Trmm { side, .. } => (beside(side), "a square matrix, and one that it can multiply"),
    };
    if fits { Ok(()) } else { Err(expected) }
}
