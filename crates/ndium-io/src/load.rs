//! Reading any file, in the format that its content shows.

use std::path::Path;

use ndium_core::{Error, Result};
use ndium_ops::sparse::SparseMatrix;
use ndium_runtime::DynArray;

use crate::archive::{self, Archive};
use crate::format::Format;
use crate::name::extension;
use crate::source::Source;
use crate::zipped::Zipped;
use crate::{Input, MAX_UNPACKED, gzip, market, nd4j, npy, npz, safetensors, sparse_npz, text};

/// What a file holds.
pub enum Content {
    /// One array.
    Dense(DynArray),
    /// One sparse matrix.
    Sparse(SparseMatrix),
    /// Named arrays.
    Archive(Archive),
}

/// Choices for `load_with`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The members of an archive to read, or all of them.
    pub members: Option<Vec<String>>,
    /// The most bytes that compressed data may unpack to: 16 GiB at first.
    pub max_unpacked: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options { members: None, max_unpacked: MAX_UNPACKED }
    }
}

impl Options {
    /// Reads only these members of an archive.
    pub fn members(self, names: impl IntoIterator<Item = impl Into<String>>) -> Options {
        Options { members: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Sets the most bytes that compressed data may unpack to.
    pub fn max_unpacked(self, max_unpacked: u64) -> Options {
        Options { max_unpacked, ..self }
    }
}

/// Reads the file at `path`.
pub fn load(path: &Path, options: &Options) -> Result<Content> {
    parse(Input::open(path)?, options)
}

/// Reads `input`.
pub fn parse(input: Input, options: &Options) -> Result<Content> {
    gzip::parse(input, options.max_unpacked, |input| parse_unpacked(input, options))
}

fn parse_unpacked(input: Input, options: &Options) -> Result<Content> {
    let wanted = options.members.as_deref();
    Ok(match Format::of(&input)? {
        Format::Foreign(what) => return Err(input.refuse(0, format!("the file is {what}"))),
        Format::Zip => {
            let mut zip = Zipped::open(&input)?;
            if wanted.is_none() && sparse_npz::recognises(&mut zip) {
                Content::Sparse(sparse_npz::matrix(zip, options.max_unpacked)?)
            } else {
                Content::Archive(npz::read(&mut zip, wanted, options.max_unpacked)?)
            }
        }
        Format::Safetensors => {
            let directory = safetensors::directory(&input)?;
            let members = archive::read(directory.tensors, wanted, |stored| stored.read(&input))?;
            Content::Archive(Archive { members, metadata: directory.metadata })
        }
        Format::Nd4j => match nd4j::files::content(&input)? {
            nd4j::files::Content::One(only) if wanted.is_none() => Content::Dense(only.read(&input)?),
            content => {
                let all = match content {
                    nd4j::files::Content::One(only) => vec![("0".into(), Ok(only))],
                    nd4j::files::Content::Named(all) => all,
                };
                let members = archive::read(all, wanted, |located| located.read(&input))?;
                Content::Archive(Archive { members, ..Archive::default() })
            }
        },
        _ if wanted.is_some() => {
            let problem =
                format!("{} is not an archive, so it has no members to choose", input.path().display());
            return Err(Error::argument("load", problem));
        }
        Format::Npy => Content::Dense(npy::member(&mut Source::at(&input, 0))??),
        Format::Market => match market::parse(input, None)? {
            market::Content::Dense(array) => Content::Dense(array),
            market::Content::Sparse(matrix) => Content::Sparse(matrix),
        },
        // Entries with no banner would pass for a table.
        Format::Text if extension(input.path()) == "mtx" => {
            return Err(
                input.refuse(0, "there is no %%MatrixMarket banner; if the file is a table, read it as text")
            );
        }
        Format::Text => Content::Dense(text::parse(input, None, &text::Options::default())?.values),
    })
}
