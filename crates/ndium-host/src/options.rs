//! The choices that routines take. Transposition is not among them: views do that.

use std::ops::Range;

/// Whether an operand stands for its complex conjugate. Real types ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conj {
    /// The operand as it is stored.
    No,
    /// Its conjugate.
    Yes,
}

impl From<bool> for Conj {
    #[inline]
    fn from(conj: bool) -> Self {
        if conj { Conj::Yes } else { Conj::No }
    }
}

/// Which half of a square matrix holds its values. The diagonal belongs to both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// The diagonal and what is below it.
    #[default]
    Lower,
    /// The diagonal and what is above it.
    Upper,
}

impl Triangle {
    /// Where these elements lie in the transposed view.
    #[doc(hidden)]
    #[inline]
    pub fn t(self) -> Self {
        match self {
            Triangle::Lower => Triangle::Upper,
            Triangle::Upper => Triangle::Lower,
        }
    }
}

/// The diagonal of a triangular matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// The one that is stored.
    #[default]
    Stored,
    /// Ones. The stored diagonal is not read.
    Unit,
}

/// The side on which a symmetric or triangular factor stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `a b`.
    Left,
    /// `b a`.
    Right,
}

/// How one triangle determines the other. For real types the two are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// `A = A'`, where `'` transposes.
    Symmetric,
    /// `A = A'`, where `'` transposes and conjugates. The diagonal's imaginary parts are taken as zero.
    Hermitian,
}

/// Which Fourier transform. None divides by the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Complex to complex, with a negative exponent.
    Forward,
    /// Complex to complex, with a positive exponent.
    Inverse,
    /// Forward, from `len` real numbers to the first `len / 2 + 1` of their spectrum.
    FromReal,
    /// Inverse, from those back to real numbers. The imaginary parts that symmetry makes zero are ignored.
    ToReal,
}

impl Direction {
    /// How many elements a line of the input and of the output has, in a transform of length `len`.
    pub const fn extents(self, len: usize) -> [usize; 2] {
        match self {
            Direction::Forward | Direction::Inverse => [len, len],
            Direction::FromReal => [len, len / 2 + 1],
            Direction::ToReal => [len / 2 + 1, len],
        }
    }
}

/// The elements `(i, j)` with `low <= i - j <= high`: everything, a triangle or a band.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    /// The least `i - j`.
    pub low: isize,
    /// The greatest.
    pub high: isize,
}

impl Band {
    /// Beyond every index, with room to add one.
    pub const FAR: isize = isize::MAX / 2;
    /// Every element.
    pub const ALL: Self = Band { low: -Self::FAR, high: Self::FAR };

    /// The elements of a triangle.
    #[inline]
    pub fn of(triangle: Triangle) -> Self {
        match triangle {
            Triangle::Lower => Band { low: 0, ..Self::ALL },
            Triangle::Upper => Band { high: 0, ..Self::ALL },
        }
    }

    /// Where these elements lie in the transposed view.
    #[inline]
    pub fn t(self) -> Self {
        Band { low: -self.high, high: -self.low }
    }

    /// The same elements, in the block that starts at `(i, j)`.
    #[inline]
    pub fn seen_from(self, i: usize, j: usize) -> Self {
        let shift = j as isize - i as isize;
        Band { low: self.low + shift, high: self.high + shift }
    }

    /// Whether these are all the elements of a matrix of this shape.
    #[inline]
    pub fn cover(self, [m, n]: [usize; 2]) -> bool {
        self.low <= 1 - n as isize && self.high >= m as isize - 1
    }

    /// The rows, out of `m`, that have an element in one of `cols`.
    #[inline]
    pub fn rows(self, cols: Range<usize>, m: usize) -> Range<usize> {
        let clamp = |i: isize| i.max(0).min(m as isize) as usize;
        clamp(cols.start as isize + self.low)..clamp(cols.end as isize + self.high)
    }
}
