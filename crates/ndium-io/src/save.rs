//! Writing any file, in the format that its extension names.

use std::io::Cursor;
use std::path::Path;

use ndium_core::{Error, Result};
use ndium_ops::sparse::SparseMatrix;
use ndium_runtime::DynRef;

use crate::archive::{self, Metadata};
use crate::name::{extension, is_packed};
use crate::npz::Part;
use crate::replace::{replace, replace_packing};
use crate::{market, nd4j, npy, npz, quoted, safetensors, sparse_npz, text};

/// What is to be written.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// One array.
    Dense(&'a DynRef),
    /// One sparse matrix.
    Sparse(&'a SparseMatrix),
    /// Named arrays.
    Named(&'a [(&'a str, &'a DynRef)]),
}

/// The name that one array gets in an archive. It is NumPy's.
const UNNAMED: &str = "arr_0";

/// Writes `content`. Only safetensors takes `metadata`, and only .npz can be `compressed`.
pub fn save(path: &Path, content: Content<'_>, metadata: &Metadata, compressed: bool) -> Result<()> {
    let refuse = |problem: &str| Err(Error::argument("save", format!("{}: {problem}", path.display())));
    if let Content::Named(arrays) = content
        && let Some(name) = archive::repeated(arrays.iter().map(|named| named.0))
    {
        return refuse(&format!("two arrays are called {}", quoted(name)));
    }
    match (&*extension(path), content) {
        (other, _)
            if !["npy", "npz", "safetensors", "bin", "nd4j", "mtx", "csv", "tsv", "txt"].contains(&other) =>
        {
            refuse("the name must end in .npy, .npz, .safetensors, .bin or .nd4j, .mtx, .csv, .tsv or .txt")
        }
        (other, _) if other != "safetensors" && !metadata.is_empty() => {
            refuse("only .safetensors holds metadata; to leave it out, give empty `metadata`")
        }
        (other, _) if other != "npz" && compressed => {
            refuse("only .npz is `compressed`; add .gz to this name")
        }
        ("npz", _) if is_packed(path) => refuse("a zip archive is not packed with gzip; set `compressed`"),
        ("npz", Content::Sparse(a)) => sparse_npz::write(path, a, compressed),
        ("mtx", Content::Sparse(a)) => market::write_sparse(path, a, &market::Options::default()),
        (_, Content::Sparse(_)) => refuse("a sparse matrix needs .npz or .mtx"),
        ("npz" | "safetensors", Content::Dense(x)) => {
            save(path, Content::Named(&[(UNNAMED, x)]), metadata, compressed)
        }
        ("npz", Content::Named(arrays)) => npz::write(
            path,
            &arrays.iter().map(|&(name, x)| (name, Part::Array(x))).collect::<Vec<_>>(),
            compressed,
        ),
        ("safetensors", Content::Named(arrays)) => {
            replace_packing(path, |file| safetensors::write_to(path, file, arrays, metadata))
        }
        ("bin" | "nd4j", Content::Named(arrays)) if arrays.len() > nd4j::files::MOST_ARRAYS => {
            refuse("there are too many arrays for ND4J's format; use .npz")
        }
        ("bin" | "nd4j", Content::Named(arrays @ [_, ..]))
            if arrays.iter().enumerate().all(|(i, named)| named.0 == i.to_string()) =>
        {
            replace_packing(path, |file| {
                arrays.iter().try_for_each(|named| nd4j::write_to(path, file, named.1))
            })
        }
        (_, Content::Named(_)) => refuse("named arrays need .npz or .safetensors"),
        ("bin" | "nd4j", Content::Dense(x)) => replace_packing(path, |file| nd4j::write_to(path, file, x)),
        ("npy", Content::Dense(x)) => npy::write(path, x),
        ("mtx", Content::Dense(x)) => market::write_dense(path, x, &market::Options::default()),
        (_, Content::Dense(x)) => {
            text::write(path, x, &text::Style::default()).map_err(|error| error.during("save"))
        }
    }
}

/// The bytes of a .npy file for one array, or of a .npz file for named ones. Errors call the file `name`.
pub fn to_bytes(name: &Path, content: Content<'_>, compressed: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match content {
        Content::Dense(x) if !compressed => npy::write_to(name, &mut bytes, x)?,
        Content::Dense(x) => return to_bytes(name, Content::Named(&[(UNNAMED, x)]), compressed),
        Content::Named(arrays) => {
            let members: Vec<_> = arrays.iter().map(|&(name, x)| (name, Part::Array(x))).collect();
            npz::write_to(name, Cursor::new(&mut bytes), &members, compressed)?;
        }
        Content::Sparse(_) => {
            return Err(Error::argument("save", "a sparse matrix needs a path, not an open file"));
        }
    }
    Ok(bytes)
}

/// Gives the file these bytes, as safely as [`save`] does. They are packed with gzip if it may `pack` and the name asks.
pub fn write_bytes(path: &Path, bytes: &[u8], pack: bool) -> Result<()> {
    let put = |file: &mut dyn std::io::Write| file.write_all(bytes).map_err(|cause| Error::io(path, cause));
    if pack { replace_packing(path, put) } else { replace(path, |file| put(file)) }
}
