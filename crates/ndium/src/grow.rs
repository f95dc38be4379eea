//! Arrays that grow.

use crate::mistakes::expect_matrix;
use crate::{Array, ArrayRef, Element, Position, Result};

/// Each takes amortised constant time for each element that it adds, on any device, as long as the array grows along one
/// axis. That axis becomes the outermost in memory. After an error the elements are as they were.
impl<T: Element> Array<T> {
    /// Adds the positions of `other` after those along `axis`. It is an error if the two differ along another axis, or in device.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let mut a = array![[1], [2]];
    /// a.append(1, array![[3, 4], [5, 6]])?;
    /// assert_eq!(a, array![[1, 3, 4], [2, 5, 6]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn append(&mut self, axis: impl Position, other: impl AsRef<ArrayRef<T>>) -> Result<()> {
        self.raw.append("append", axis.widen(), &other.as_ref().raw)
    }

    /// Adds one position along `axis`. It is an error unless `part` has this shape without that axis, and this device.
    #[inline]
    pub fn push(&mut self, axis: impl Position, part: impl AsRef<ArrayRef<T>>) -> Result<()> {
        self.raw.push("push", axis.widen(), part.as_ref().typed())
    }

    /// Adds a row to a matrix.
    ///
    /// ```
    /// use ndium::{Array, array};
    ///
    /// let mut table = Array::zeros((0, 2));
    /// table.push_row(array![1.0, 2.0])?;
    /// assert!(table.push_row(array![3.0]).is_err());
    /// assert_eq!(table, array![[1.0, 2.0]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    ///
    /// # Panics
    /// Unless the array has two axes.
    #[inline]
    #[track_caller]
    pub fn push_row(&mut self, row: impl AsRef<ArrayRef<T>>) -> Result<()> {
        expect_matrix("push_row", self.raw.layout());
        self.raw.push("push_row", 0, row.as_ref().typed())
    }

    /// [`push_row`](Self::push_row) for a column.
    #[track_caller]
    pub fn push_column(&mut self, column: impl AsRef<ArrayRef<T>>) -> Result<()> {
        expect_matrix("push_column", self.raw.layout());
        self.raw.push("push_column", 1, column.as_ref().typed())
    }

    /// Makes room for `more` positions along `axis`, so that adding them moves no element.
    #[doc(alias("reserve_rows", "reserve_columns"))]
    pub fn reserve(&mut self, axis: impl Position, more: usize) -> Result<()> {
        self.raw.reserve("reserve", axis.widen(), more)
    }
}
