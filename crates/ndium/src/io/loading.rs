//! Loading a file of any format.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use ndium_io::load::{self, Content};
use ndium_io::no_such;
use ndium_runtime::{devices, transfer};

use super::LoadOptions;
use crate::sparse::SparseMatrix;
use crate::{AnyArray, Array, DType, Element, Error, Field, Kind, Result};

/// Reads a file in whichever format its content shows, packed with gzip or not.
///
/// Text gives a matrix of `f64`, or a complex one. The file is never mapped, so the result does not depend on
/// it afterwards. [The module](super) has an example.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded> {
    load_with(path, &LoadOptions::default())
}

/// [`load()`], with a choice of an archive's members or another limit on unpacking.
///
/// ```
/// use ndium::array;
/// use ndium::io::{self, Bundle, LoadOptions};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.npz");
/// io::save(&path, &Bundle::new().with("x", &array![1, 2]).with("y", &array![0.5]))?;
/// let only_y = io::load_with(&path, &LoadOptions::default().members(["y"]))?;
/// assert_eq!(only_y.into_array::<f64>()?, array![0.5]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Loaded> {
    let placed = |array| transfer::into_device(array, devices::current()).map(AnyArray);
    Ok(match load::load(path.as_ref(), options)? {
        Content::Dense(array) => Loaded::Array(placed(array)?),
        Content::Sparse(matrix) => Loaded::Sparse(AnySparse(matrix.to_device(devices::current())?)),
        Content::Archive(read) => {
            let mut archive = Archive { metadata: read.metadata, ..Archive::default() };
            for (name, member) in read.members {
                match member {
                    Ok(array) => {
                        archive.arrays.insert(name.clone(), placed(array)?);
                        archive.order.push(name);
                    }
                    Err(refusal) => archive.refused.push((name, refusal)),
                }
            }
            Loaded::Archive(archive)
        }
    })
}

/// What a file holds.
///
/// ```
/// use ndium::io::{self, Loaded};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.npy");
/// io::save(&path, &ndium::array![1u8, 2])?;
/// let Loaded::Array(any) = io::load(&path)? else { panic!() };
/// assert_eq!(any.cast::<f32>().sum(), 3.0);
/// # Ok::<(), ndium::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Loaded {
    /// One array.
    Array(AnyArray),
    /// A sparse matrix, from Matrix Market's coordinate layout or SciPy's .npz.
    Sparse(AnySparse),
    /// Named arrays, from .npz, safetensors or a DL4J model. ND4J arrays in a row are called `0`, `1` and so on.
    Archive(Archive),
}

impl Loaded {
    fn is_not(&self, op: &'static str, wanted: &str) -> Error {
        let found = match self {
            Loaded::Array(_) => "one array".into(),
            Loaded::Sparse(_) => "a sparse matrix".into(),
            Loaded::Archive(archive) => {
                format!("an archive of {}", archive.arrays.len() + archive.refused.len())
            }
        };
        Error::argument(op, format!("the file holds {found}, not {wanted}"))
    }

    /// The array, which may be an archive's only member.
    pub fn into_any(self) -> Result<AnyArray> {
        match self {
            Loaded::Array(array) => Ok(array),
            Loaded::Archive(mut archive) if archive.arrays.len() + archive.refused.len() == 1 => {
                archive.arrays.into_values().next().ok_or_else(|| archive.refused.remove(0).1)
            }
            other => Err(other.is_not("into_array", "one array")),
        }
    }

    /// [`into_any`](Self::into_any), if the elements are `T`.
    pub fn into_array<T: Element>(self) -> Result<Array<T>> {
        self.into_any()?.downcast()
    }

    /// The sparse matrix, as by [`AnySparse::cast`].
    pub fn into_sparse<T: Field>(self) -> Result<SparseMatrix<T>> {
        match self {
            Loaded::Sparse(matrix) => matrix.cast(),
            other => Err(other.is_not("into_sparse", "a sparse matrix")),
        }
    }

    /// The archive.
    pub fn into_archive(self) -> Result<Archive> {
        match self {
            Loaded::Archive(archive) => Ok(archive),
            other => Err(other.is_not("into_archive", "an archive")),
        }
    }
}

/// A sparse matrix whose element type is known only at run time.
///
/// ```
/// use ndium::io::{self, Loaded};
/// use ndium::sparse::{Format, SparseMatrix};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.npz");
/// io::save(&path, &SparseMatrix::from_dense(Format::Csr, &ndium::array![[0.0, 2f32]])?)?;
/// let Loaded::Sparse(any) = io::load(&path)? else { panic!() };
/// assert_eq!((any.dtype(), any.shape()), (ndium::DType::F32, [1, 2]));
/// assert_eq!(any.cast::<f64>()?.nnz(), 1);
/// # Ok::<(), ndium::Error>(())
/// ```
#[derive(Clone)]
pub struct AnySparse(pub(super) ndium_ops::sparse::SparseMatrix);

impl AnySparse {
    /// The type of the values.
    pub fn dtype(&self) -> DType {
        self.0.dtype()
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.0.shape()
    }

    /// The matrix with values of `T`. Complex ones need a complex `T`.
    pub fn cast<T: Field>(&self) -> Result<SparseMatrix<T>> {
        if self.dtype().kind() == Kind::Complex && T::DTYPE.kind() != Kind::Complex {
            return Err(Error::wrong_type("cast", T::DTYPE, self.dtype()));
        }
        self.0.cast(T::DTYPE).map(SparseMatrix::wrap)
    }
}

impl fmt::Debug for AnySparse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnySparse({:?} of {}, {} entries)", self.shape(), self.dtype(), self.0.nnz())
    }
}

/// Named arrays that were loaded, in the file's order.
///
/// A member that ndium cannot hold, such as pickled objects, does not block the rest. It is listed by
/// [`refused`](Self::refused), and asking for it gives the reason.
///
/// ```
/// use ndium::array;
/// use ndium::io::{self, Bundle};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("model.safetensors");
/// let (weight, steps) = (array![[0.5f32, 1.5]], array![100u32]);
/// io::save(&path, &Bundle::new().with("weight", &weight).with("steps", &steps).metadata("author", "me"))?;
///
/// let mut model = io::load(&path)?.into_archive()?;
/// assert_eq!(model.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["weight", "steps"]);
/// assert_eq!((model.get("steps")?.shape(), &*model.metadata()["author"]), (&[1][..], "me"));
/// assert_eq!(model.take::<f32>("weight")?, weight);
/// assert_eq!(model.refused().count(), 0);
/// # Ok::<(), ndium::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Archive {
    order: Vec<String>,
    arrays: HashMap<String, AnyArray>,
    refused: Vec<(String, Error)>,
    metadata: BTreeMap<String, String>,
}

impl Archive {
    /// The arrays that have not been taken, with their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &AnyArray)> {
        self.order.iter().filter_map(|name| Some((&**name, self.arrays.get(name)?)))
    }

    /// The members that could not be read, with the reasons.
    pub fn refused(&self) -> impl Iterator<Item = (&str, &Error)> {
        self.refused.iter().map(|(name, reason)| (&**name, reason))
    }

    /// A safetensors file's metadata, or a DL4J model's `configuration.json`.
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    /// The array of this name.
    pub fn get(&self, name: &str) -> Result<&AnyArray> {
        self.arrays.get(name).ok_or_else(|| match self.refused().find(|refused| refused.0 == name) {
            Some((_, reason)) => reason.clone(),
            None => Error::argument("get", no_such("array", name, self.iter().map(|named| named.0))),
        })
    }

    /// Moves the array of this name out, if its elements are `T`.
    pub fn take<T: Element>(&mut self, name: &str) -> Result<Array<T>> {
        match self.get(name).map_err(|error| error.during("take"))?.dtype() {
            dtype if dtype != T::DTYPE => Err(Error::wrong_type("take", T::DTYPE, dtype)),
            _ => self.arrays.remove(name).expect("it was just found").downcast(),
        }
    }
}
