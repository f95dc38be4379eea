//! Matrices of which only some diagonals are stored: triangles, bands and packed triangles.
//!
//! All three are one scheme. Element `(i, j)` lies `i * down + j * right + bend * j (j - 1) / 2`
//! elements from the first, where `bend` is how much longer each packed column is than the one
//! before. A band is a strided matrix whose columns have been slid down.

use std::marker::PhantomData;
use std::ops::Range;

use super::{MatrixView, VectorView, step};
use crate::options::{Band, Triangle};

/// A triangle, a band or a packed triangle under the borrow `B`.
#[derive(Debug)]
pub struct StoredView<T, B> {
    first: *const T,
    /// The shape and diagonals are those of the lines, which are rows if `transposed` is set.
    shape: [usize; 2],
    diagonals: Band,
    strides: [isize; 2],
    bend: isize,
    transposed: bool,
    /// Whether the other triangle is stored too, so that blocks are ordinary matrices.
    full: bool,
    borrow: PhantomData<B>,
}

views!(StoredView: Stored, StoredMut { first, shape, diagonals, strides, bend, transposed, full });

impl<T, B> StoredView<T, B> {
    fn strided(first: *const T, shape: [usize; 2], diagonals: Band, strides: [isize; 2]) -> Self {
        let (bend, transposed, full, borrow) = (0, false, false, PhantomData);
        let by_columns = StoredView { first, shape, diagonals, strides, bend, transposed, full, borrow };
        if strides[0].unsigned_abs() <= strides[1].unsigned_abs() {
            return by_columns;
        }
        let (shape, strides) = ([shape[1], shape[0]], [strides[1], strides[0]]);
        StoredView { shape, diagonals: diagonals.t(), strides, transposed: true, ..by_columns }
    }

    /// One triangle of `a`. Panics unless `a` is square.
    #[track_caller]
    pub fn triangle(a: MatrixView<T, B>, triangle: Triangle) -> Self {
        let [m, n] = a.shape();
        assert!(m == n, "a {m}x{n} matrix is not square");
        StoredView { full: true, ..Self::strided(a.as_ptr(), [n, n], Band::of(triangle), a.strides()) }
    }

    /// The matrix of `rows` rows whose diagonals are the rows of `bands`, with `above` of them above
    /// the main one: `A(i, j) = bands(above + i - j, j)`. Panics if the main diagonal is missing.
    #[track_caller]
    pub fn band(bands: MatrixView<T, B>, rows: usize, above: usize) -> Self {
        let ([count, n], [down, right]) = (bands.shape(), bands.strides());
        assert!(above < count, "{count} diagonals cannot hold the main one and {above} above it");
        assert!(rows.max(n) < Band::FAR as usize, "a {rows}x{n} band matrix is too large");
        let diagonals = Band { low: -(above.min(n) as isize), high: (count - 1 - above).min(rows) as isize };
        Self::strided(bands.ptr_at(above, 0), [rows, n], diagonals, [down, right.wrapping_sub(down)])
    }

    /// The square [`Self::band`] whose diagonals are all in `triangle`.
    #[track_caller]
    pub fn band_triangle(bands: MatrixView<T, B>, triangle: Triangle) -> Self {
        let [count, n] = bands.shape();
        Self::band(bands, n, if triangle == Triangle::Upper { count.saturating_sub(1) } else { 0 })
    }

    /// The triangle of order `n` whose columns follow each other in `data`. Panics unless that has
    /// `n (n + 1) / 2` elements.
    #[track_caller]
    pub fn packed(data: VectorView<T, B>, n: usize, triangle: Triangle) -> Self {
        let (len, unit) = (data.len(), data.stride());
        let fits = n < Band::FAR as usize && n as u128 * (n as u128 + 1) / 2 == len as u128;
        assert!(fits, "{len} elements are not a packed triangle of order {n}");
        let (right, bend) = match triangle {
            Triangle::Upper => (unit, unit),
            Triangle::Lower => (unit.wrapping_mul(n as isize - 1), unit.wrapping_neg()),
        };
        let by_columns = Self::strided(data.as_ptr(), [n, n], Band::of(triangle), [unit, unit]);
        StoredView { strides: [unit, right], bend, ..by_columns }
    }

    /// The transpose.
    pub fn t(self) -> Self {
        StoredView { transposed: !self.transposed, ..self }
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        if self.transposed { [self.shape[1], self.shape[0]] } else { self.shape }
    }

    /// The matrix whose columns are the stored lines, and whether `self` is its transpose.
    pub fn by_lines(self) -> (Self, bool) {
        (StoredView { transposed: false, ..self }, self.transposed)
    }

    /// Whether the lines run from the diagonal down. Panics unless they form a square triangle.
    pub fn is_lower(&self, routine: &str) -> bool {
        let one_sided = self.diagonals.low == 0 || self.diagonals.high == 0;
        assert!(
            self.shape[0] == self.shape[1] && one_sided,
            "{routine}: the matrix is not a square triangle"
        );
        self.diagonals.low == 0
    }

    /// The lines as the columns of an ordinary matrix, if they are part of one.
    pub fn as_full(self) -> Option<MatrixView<T, B>> {
        self.full.then(|| MatrixView::at(self.first, self.shape, self.strides))
    }

    /// The rows that line `j` has, and its elements there.
    #[inline(always)]
    pub fn line(self, j: usize) -> (Range<usize>, VectorView<T, B>) {
        assert!(j < self.shape[1]);
        let rows = self.diagonals.rows(j..j + 1, self.shape[0]);
        let start =
            step(step(self.first, j, self.strides[1]), j.wrapping_mul(j.wrapping_sub(1)) / 2, self.bend);
        // Each constructor has checked that the elements on its diagonals exist.
        let line = VectorView::at(step(start, rows.start, self.strides[0]), rows.len(), self.strides[0]);
        (rows, line)
    }
}
