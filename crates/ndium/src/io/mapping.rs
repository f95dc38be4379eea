//! Views of arrays that stay in their file.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use ndium_io::map::Mapping;
use ndium_io::no_such;

use crate::{DType, Element, Error, Result, View};

/// A view of the array in a .npy file, or of the only one in a safetensors file. It is on the CPU.
///
/// Only the header is read, and the system pages the elements in as they are used. Elements that cannot be
/// used where they lie are copied instead: see [`MappedArchive::is_in_place`].
///
/// ```
/// use ndium::{array, io};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.npy");
/// io::save(&path, &array![1.5f32, 2.0])?;
/// // SAFETY: no other program uses the file.
/// let view = unsafe { io::map::<f32>(&path)? };
/// assert_eq!(view.sum(), 3.5);
/// # Ok::<(), ndium::Error>(())
/// ```
///
/// # Safety
/// No process may write to the file or shorten it while the view, or one made from it, lives.
/// [`save`](super::save) to the same path is safe, since it makes a new file.
pub unsafe fn map<T: Element>(path: impl AsRef<Path>) -> Result<View<'static, T>> {
    // SAFETY: the caller's condition.
    let archive = unsafe { map_archive(path) }?;
    match archive.names().len() {
        1 => archive.view_at(0),
        count => Err(Error::argument("map", format!("the file holds {count} arrays; use `map_archive`"))),
    }
}

/// Maps a safetensors file, and reads only its header. [`MappedArchive`] has an example.
///
/// # Safety
/// As for [`map`], while the archive or any view from it lives.
pub unsafe fn map_archive(path: impl AsRef<Path>) -> Result<MappedArchive> {
    // SAFETY: the caller's condition.
    let mapping = unsafe { Mapping::open(path.as_ref(), None) }?;
    Ok(MappedArchive { indices: mapping.names().map(str::to_owned).zip(0..).collect(), mapping })
}

/// A mapped file of named arrays. Its views keep the mapping alive by themselves.
///
/// ```
/// use ndium::io::{self, Bundle};
/// use ndium::{DType, array};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("model.safetensors");
/// io::save(&path, &Bundle::new().with("bias", &array![1.5f32, 2.0]))?;
/// // SAFETY: no other program uses the file.
/// let model = unsafe { io::map_archive(&path)? };
/// assert_eq!(model.names().collect::<Vec<_>>(), ["bias"]);
/// assert!(model.dtype("bias")? == DType::F32 && model.is_in_place("bias") && model.metadata().is_empty());
/// assert_eq!(model.view::<f32>("bias")?, array![1.5, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub struct MappedArchive {
    mapping: Mapping,
    indices: HashMap<String, usize>,
}

impl MappedArchive {
    /// The arrays' names, in the file's order. The one array of a .npy file has an empty name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.mapping.names()
    }

    /// The text beside the arrays.
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.mapping.metadata
    }

    /// The element type of the array of this name.
    pub fn dtype(&self, name: &str) -> Result<DType> {
        self.mapping.dtype(self.place(name)?)
    }

    /// Whether a view of this array is of the file itself. It is of a copy if the elements are unaligned,
    /// in the other byte order, or `bool`s other than 0 and 1, which takes a pass over them to rule out.
    pub fn is_in_place(&self, name: &str) -> bool {
        self.indices.get(name).is_some_and(|&place| self.mapping.is_in_place(place))
    }

    /// A view of the array of this name, if its elements are `T`.
    pub fn view<T: Element>(&self, name: &str) -> Result<View<'static, T>> {
        self.view_at(self.place(name)?)
    }

    fn place(&self, name: &str) -> Result<usize> {
        self.indices
            .get(name)
            .copied()
            .ok_or_else(|| Error::argument("map", no_such("array", name, self.names())))
    }

    fn view_at<T: Element>(&self, place: usize) -> Result<View<'static, T>> {
        match self.mapping.dtype(place)? {
            dtype if dtype != T::DTYPE => Err(Error::wrong_type("map", T::DTYPE, dtype)),
            _ => self.mapping.view(place).map(View::wrap),
        }
    }
}

impl fmt::Debug for MappedArchive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MappedArchive")
            .field("names", &self.names().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
