//! Loading, mapping and saving a file of any format.

use std::path::PathBuf;

use ndium_io::load::{Content, Options};
use ndium_io::map::Mapping;
use ndium_io::{Metadata, save};
use ndium_runtime::transfer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use super::sparse_matrix::Matrix;
use super::tables::{Source, in_python_s_words};
use crate::array::{Array, AsArray};
use crate::device::{PyDevice, or_cpu};
use crate::errors::Result;
use crate::gil::{UNKNOWN, compute};

#[derive(IntoPyObject)]
pub enum Loaded {
    Dense(AsArray),
    Sparse(Matrix),
    /// The members, and the metadata.
    Archive(Vec<(String, Member)>, Metadata),
}

#[derive(IntoPyObject)]
pub enum Member {
    Read(AsArray),
    /// The reason.
    Refused(String),
}

#[pyfunction]
pub fn load_file(
    py: Python<'_>,
    source: Source,
    members: Option<Vec<String>>,
    max_unpacked: u64,
    device: Option<PyDevice>,
) -> Result<Loaded> {
    let (mut options, device) = (Options::default().max_unpacked(max_unpacked), or_cpu(device));
    options.members = members;
    let placed = |array| transfer::into_device(array, device).map(|array| AsArray(array.into()));
    compute(py, UNKNOWN, || {
        Ok(match ndium_io::load::parse(source.open()?, &options).map_err(in_python_s_words)? {
            Content::Dense(array) => Loaded::Dense(placed(array)?),
            Content::Sparse(matrix) => Loaded::Sparse(Matrix(matrix.to_device(device)?)),
            Content::Archive(archive) => {
                let members = archive.members.into_iter().map(|(name, member)| match member {
                    Ok(array) => Ok((name, Member::Read(placed(array)?))),
                    Err(refusal) => Ok((name, Member::Refused(refusal.to_string()))),
                });
                Loaded::Archive(members.collect::<ndium_core::Result<_>>()?, archive.metadata)
            }
        })
    })
}

/// What the file holds, and how many of its arrays had to be copied.
#[pyfunction]
pub fn map_file(py: Python<'_>, path: PathBuf, members: Option<Vec<String>>) -> Result<(Loaded, usize)> {
    compute(py, UNKNOWN, || {
        // SAFETY: nothing may write or shorten the file while it is mapped. Python has no `unsafe`, so `load` states
        // that condition for `mmap_mode`, and the user who passes it answers for it.
        let mapping = unsafe { Mapping::open(&path, members.as_deref()) }?;
        let (mut members, mut copied) = (Vec::new(), 0);
        for (index, name) in mapping.names().enumerate() {
            if let Err(refusal) = mapping.dtype(index) {
                members.push((name.to_owned(), Member::Refused(refusal.to_string())));
                continue;
            }
            copied += usize::from(!mapping.is_in_place(index));
            let array = AsArray(Array::read_only(mapping.view(index)?));
            if !mapping.is_archive {
                return Ok((Loaded::Dense(array), copied));
            }
            members.push((name.to_owned(), Member::Read(array)));
        }
        Ok((Loaded::Archive(members, mapping.metadata), copied))
    })
}

/// The bytes of elements that follow this start of a .npy file.
#[pyfunction]
pub fn npy_length(head: Source) -> Result<usize> {
    Ok(ndium_io::npy::length_after(&head.open()?)?)
}

/// Runs `work` on an array, a sparse matrix, or a list of names and arrays.
fn with_content<R>(
    content: &Bound<'_, PyAny>,
    work: impl FnOnce(save::Content<'_>) -> ndium_core::Result<R> + Send,
) -> Result<R> {
    let py = content.py();
    let write = |content: save::Content<'_>| compute(py, UNKNOWN, || work(content));
    if let Ok(matrix) = content.cast_exact::<Matrix>() {
        return write(save::Content::Sparse(&matrix.get().0));
    }
    if let Some(array) = Array::of(content) {
        return write(save::Content::Dense(array));
    }
    let arrays: Vec<(String, Array)> = content.extract()?;
    write(save::Content::Named(&arrays.iter().map(|(name, x)| (&**name, &**x)).collect::<Vec<_>>()))
}

#[pyfunction]
pub fn save_file(
    path: PathBuf,
    content: &Bound<'_, PyAny>,
    metadata: Metadata,
    compressed: bool,
) -> Result<()> {
    with_content(content, |content| save::save(&path, content, &metadata, compressed))
}

/// The bytes of a .npy or .npz file.
#[pyfunction]
pub fn save_bytes<'py>(
    name: PathBuf,
    content: &Bound<'py, PyAny>,
    compressed: bool,
) -> Result<Bound<'py, PyBytes>> {
    Ok(PyBytes::new(
        content.py(),
        &with_content(content, |content| save::to_bytes(&name, content, compressed))?,
    ))
}

#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, bytes: PyBackedBytes, pack: bool) -> Result<()> {
    compute(py, UNKNOWN, || save::write_bytes(&path, &bytes, pack))
}
