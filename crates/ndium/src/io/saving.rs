//! Saving in the format that an extension names.

use std::path::Path;

use ndium_io::Metadata;
use ndium_io::save::Content;
use ndium_runtime::DynRef;

use super::{AnySparse, Archive, Loaded};
use crate::sparse::SparseMatrix;
use crate::{AnyArray, Array, ArrayRef, Element, Error, Field, Result, View, ViewMut};

/// Writes `content`, from any device and in any layout, in the format that the extension names.
///
/// | extension | what it takes |
/// |---|---|
/// | .npy | An array |
/// | .npz | An array, named arrays, or a sparse matrix |
/// | .safetensors | An array, or named arrays with metadata |
/// | .bin or .nd4j | An array |
/// | .mtx | A matrix, dense or sparse |
/// | .csv, .tsv or .txt | A matrix, or a vector as one column |
///
/// A further `.gz` packs any but .npz. [The module](super) has an example.
pub fn save(path: impl AsRef<Path>, content: &(impl Savable + ?Sized)) -> Result<()> {
    content.save_to(path.as_ref())
}

mod sealed {
    use super::*;

    pub trait Save {
        fn save_to(&self, path: &Path) -> Result<()>;
    }

    pub trait Elements {
        fn elements(&self) -> &DynRef;
    }
}

use sealed::{Elements, Save};

/// What [`save`] takes: an array or view, a sparse matrix, a [`Bundle`], or anything that was loaded.
pub trait Savable: Save {}

impl<A: AsArray + ?Sized> Savable for A {}
impl<T: Field> Savable for SparseMatrix<T> {}
impl Savable for AnySparse {}
impl Savable for Archive {}
impl Savable for Loaded {}
impl Savable for Bundle<'_> {}

/// An array or view of any element type, or an [`AnyArray`].
pub trait AsArray: Elements {}

macro_rules! arrays {
    ($($type:ty),+) => {$(
        impl<T: Element> AsArray for $type {}

        impl<T: Element> Elements for $type {
            fn elements(&self) -> &DynRef {
                &self.raw
            }
        }
    )+};
}

arrays!(Array<T>, ArrayRef<T>, View<'_, T>, ViewMut<'_, T>);

impl AsArray for AnyArray {}

impl Elements for AnyArray {
    fn elements(&self) -> &DynRef {
        &self.0
    }
}

fn save_plain(path: &Path, content: Content<'_>) -> Result<()> {
    ndium_io::save::save(path, content, &Metadata::new(), false)
}

impl<A: Elements + ?Sized> Save for A {
    fn save_to(&self, path: &Path) -> Result<()> {
        save_plain(path, Content::Dense(self.elements()))
    }
}

impl<T: Field> Save for SparseMatrix<T> {
    fn save_to(&self, path: &Path) -> Result<()> {
        save_plain(path, Content::Sparse(&self.raw))
    }
}

impl Save for AnySparse {
    fn save_to(&self, path: &Path) -> Result<()> {
        save_plain(path, Content::Sparse(&self.0))
    }
}

impl Save for Archive {
    fn save_to(&self, path: &Path) -> Result<()> {
        if let Some((name, _)) = self.refused().next() {
            let problem =
                format!("the member {name:?} was not read, and would be lost; save a `Bundle` of the rest");
            return Err(Error::argument("save", problem));
        }
        let bundle = Bundle { metadata: self.metadata().clone(), ..Bundle::new() };
        self.iter().fold(bundle, |bundle, (name, x)| bundle.with(name, x)).save_to(path)
    }
}

impl Save for Loaded {
    fn save_to(&self, path: &Path) -> Result<()> {
        match self {
            Loaded::Array(array) => array.save_to(path),
            Loaded::Sparse(matrix) => matrix.save_to(path),
            Loaded::Archive(archive) => archive.save_to(path),
        }
    }
}

/// Borrowed arrays with names, to [`save`] as one .npz or safetensors file.
///
/// ```
/// use ndium::array;
/// use ndium::io::{self, Bundle};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("data.npz");
/// let (images, labels) = (array![[0.5f32, 1.5]], array![7u8]);
/// io::save(&path, &Bundle::new().with("images", &images.t()).with("labels", &labels).compressed(true))?;
/// assert_eq!(io::load(&path)?.into_archive()?.take::<u8>("labels")?, labels);
/// # Ok::<(), ndium::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Bundle<'a> {
    arrays: Vec<(String, &'a DynRef)>,
    metadata: Metadata,
    compressed: bool,
}

impl<'a> Bundle<'a> {
    /// One with no arrays.
    pub fn new() -> Self {
        Bundle::default()
    }

    /// Adds an array. Saving fails if two have one name.
    pub fn with(mut self, name: impl Into<String>, x: &'a (impl AsArray + ?Sized)) -> Self {
        self.arrays.push((name.into(), x.elements()));
        self
    }

    /// Adds text beside the arrays. Only safetensors holds it.
    pub fn metadata(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.insert(key.into(), value.into());
        self
    }

    /// Whether a .npz file is deflated.
    pub fn compressed(self, compressed: bool) -> Self {
        Bundle { compressed, ..self }
    }
}

impl Save for Bundle<'_> {
    fn save_to(&self, path: &Path) -> Result<()> {
        let arrays: Vec<_> = self.arrays.iter().map(|(name, x)| (&**name, *x)).collect();
        ndium_io::save::save(path, Content::Named(&arrays), &self.metadata, self.compressed)
    }
}
