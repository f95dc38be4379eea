//! Reading and writing files.
//!
//! [`load`] knows a file by its content, and [`save`] picks the format by the extension: .npy, .npz,
//! safetensors, ND4J's binary format, Matrix Market and delimited text.
//!
//! A damaged file is an error that gives the line and column, or the byte. A writer fills a temporary
//! file and then renames it, so a failure leaves the old file whole. On Unix the new file keeps the old
//! one's owner, group, mode and extended attributes. If it cannot, or the old one has hard links, that is an error.
//!
//! ```
//! use ndium::{array, io};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! let a = array![[0.1, 2.0], [3.0, 4e-20]];
//! for name in ["a.npy", "a.safetensors", "a.bin", "a.csv.gz"] {
//! #   let name = folder.path().join(name);
//!     io::save(&name, &a)?;
//!     assert_eq!(io::load(&name)?.into_array::<f64>()?, a);
//! }
//! # Ok::<(), ndium::Error>(())
//! ```

mod loading;
#[allow(unsafe_code)]
mod mapping;
mod saving;
mod sparse;
mod text;

use std::path::Path;

pub use loading::{AnySparse, Archive, Loaded, load, load_with};
pub use mapping::{MappedArchive, map, map_archive};
pub use ndium_io::load::Options as LoadOptions;
pub use ndium_io::market::{Options as MarketOptions, Symmetry};
use ndium_io::npy;
pub use ndium_io::text::{Column, Options as TextOptions, Style as TextStyle};
use ndium_runtime::{devices, transfer};
pub use saving::{AsArray, Bundle, Savable, save};
pub use sparse::*;
pub use text::{Table, read_csv, read_table, write_csv, write_table};

use crate::{AnyArray, ArrayRef, Element, Result};

/// Reads a NumPy .npy file of numbers, in any version, byte order and memory order, and no other format.
///
/// ```
/// use ndium::{array, io};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a");
/// io::write_npy(&path, &array![1u8, 2])?;
/// assert_eq!(io::read_npy(&path)?.downcast::<u8>()?, array![1, 2]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn read_npy(path: impl AsRef<Path>) -> Result<AnyArray> {
    transfer::into_device(npy::read(path.as_ref())?, devices::current()).map(AnyArray)
}

/// Writes a NumPy .npy file under any name. The format has every element type but `bf16`. See [`read_npy`].
pub fn write_npy<T: Element>(path: impl AsRef<Path>, x: &ArrayRef<T>) -> Result<()> {
    npy::write(path.as_ref(), &x.raw).map_err(|error| error.during("write_npy"))
}
