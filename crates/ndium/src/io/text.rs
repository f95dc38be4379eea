//! Delimited text.

use std::path::Path;

use ndium_io::text;

use super::{TextOptions, TextStyle};
use crate::{Array, ArrayRef, Element, Result};

/// What [`read_table`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table<T: Element> {
    /// A matrix, with one row for each line of data.
    pub values: Array<T>,
    /// A name for each column, or none if the file has none.
    pub names: Vec<String>,
}

/// Reads delimited text as a matrix, with one row for each line of data.
///
/// The delimiter and decimal mark are detected, and titles, a header, comments and blank lines
/// are passed over. An empty cell or `NA` is NaN in a float array. Anything else that `T` cannot hold,
/// a line of another length, and text with two readings are errors. [`read_table`] has the options.
///
/// ```
/// use ndium::{array, io};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.csv");
/// io::write_csv(&path, &array![[0.1, 2.0], [3.0, 4e-20]])?;
/// assert_eq!(io::read_csv::<f64>(&path)?, array![[0.1, 2.0], [3.0, 4e-20]]);
/// # Ok::<(), ndium::Error>(())
/// ```
#[doc(alias("loadtxt", "genfromtxt"))]
pub fn read_csv<T: Element>(path: impl AsRef<Path>) -> Result<Array<T>> {
    Array::placed(text::read(path.as_ref(), T::DTYPE, &TextOptions::default())?.values)
}

/// [`read_csv`] with the columns' names, a choice of columns, and a way to override what is detected. The name of a
/// chosen column must decode: as UTF-8, unless the file has a byte-order mark or the options name an encoding.
///
/// ```
/// use ndium::array;
/// use ndium::io::{self, TextOptions};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.csv");
/// std::fs::write(&path, "Survey\n\ntown;area;people\nAlby;12,5;1.200\nBeck;7,25;830\n").unwrap();
/// let table = io::read_table::<f64>(&path, &TextOptions::default().columns(["people", "area"]))?;
/// assert_eq!(table.values, array![[1200.0, 12.5], [830.0, 7.25]]);
/// assert_eq!(table.names, ["people", "area"]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn read_table<T: Element>(path: impl AsRef<Path>, options: &TextOptions) -> Result<Table<T>> {
    let text::Table { values, names } = text::read(path.as_ref(), T::DTYPE, options)?;
    Ok(Table { values: Array::placed(values)?, names: names? })
}

/// Writes a matrix, or a vector as one column, with commas and just enough digits for [`read_csv`] to read
/// it back exactly.
#[doc(alias = "savetxt")]
pub fn write_csv<T: Element>(path: impl AsRef<Path>, x: &ArrayRef<T>) -> Result<()> {
    write_table(path, x, &TextStyle::default().delimiter(',')).map_err(|error| error.during("write_csv"))
}

/// [`write_csv`] with names, a comment, or other marks. It is packed with gzip if the name ends in `.gz`.
///
/// ```
/// use ndium::io::{self, TextStyle};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.csv");
/// io::write_table(&path, &ndium::array![[0.5, 2.0]], &TextStyle::default().decimal(',').names(["x", "y"]))?;
/// assert_eq!(std::fs::read_to_string(&path).unwrap(), "x;y\n0,5;2,0\n");
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn write_table<T: Element>(path: impl AsRef<Path>, x: &ArrayRef<T>, style: &TextStyle) -> Result<()> {
    text::write(path.as_ref(), &x.raw, style)
}
