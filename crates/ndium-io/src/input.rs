//! The bytes of a file, wherever they are.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use ndium_core::{DType, Error, Layout, Order, Place, Result};
use ndium_runtime::DynArray;

use crate::memory::{self, Filler};

/// Bytes of a known length that can be read in any order, and the name that errors give them.
pub struct Input {
    path: PathBuf,
    len: u64,
    store: Store,
}

enum Store {
    File(File),
    /// All the bytes, or for a trial only the first.
    Memory(DynArray),
}

/// How a read fails that goes beyond what is held of a file.
const UNFINISHED: io::ErrorKind = io::ErrorKind::WouldBlock;

/// Whether a reader stopped only since it needs more than the start of its file.
pub(crate) fn is_unfinished(error: &Error) -> bool {
    matches!(error, Error::Io { cause, .. } if cause.kind() == UNFINISHED)
}

/// The error for a failed read. What the system did not report, a decompressor did.
pub(crate) fn unreadable(path: &Path, at: u64, cause: io::Error) -> Error {
    if cause.raw_os_error().is_some() || cause.kind() == UNFINISHED {
        return Error::io(path, cause);
    }
    Error::format(path, Place::Byte(at), format!("the data is damaged or cut short: {cause}"))
}

impl Input {
    /// The file at `path`.
    pub fn open(path: &Path) -> Result<Input> {
        let failed = |cause| Error::io(path, cause);
        let mut file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if metadata.is_file() && metadata.len() > 0 {
            return Ok(Input { path: path.to_owned(), len: metadata.len(), store: Store::File(file) });
        }
        // A pipe has no length to check a header's claim against, until it has been read.
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        Input::from_bytes(path, bytes)
    }

    /// Bytes that stand for the file at `path`.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Input> {
        let len = bytes.len();
        Ok(Input::from_array(path, DynArray::from_vec(bytes, &[len])?))
    }

    pub(crate) fn from_array(path: &Path, bytes: DynArray) -> Input {
        Input { path: path.to_owned(), len: bytes.layout().len() as u64, store: Store::Memory(bytes) }
    }

    /// A file of `len` bytes, of which only the `start` is held.
    pub(crate) fn from_start(path: &Path, start: Vec<u8>, len: u64) -> Result<Input> {
        Ok(Input { len, ..Input::from_bytes(path, start)? })
    }

    fn holds(&self, end: u64) -> bool {
        !matches!(&self.store, Store::Memory(held) if end > held.layout().len() as u64)
    }

    /// If only the start is held, the error that asks for the rest.
    pub(crate) fn unfinished(&self) -> Option<Error> {
        (!self.holds(self.len)).then(|| Error::io(&self.path, UNFINISHED.into()))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn file(&self) -> Option<&File> {
        if let Store::File(file) = &self.store { Some(file) } else { None }
    }

    pub(crate) fn refuse(&self, at: u64, problem: impl Into<String>) -> Error {
        Error::format(&self.path, Place::Byte(at), problem)
    }

    /// Fills `bytes` from the offset `at`. They must lie within the length.
    pub(crate) fn read_at(&self, at: u64, bytes: &mut [u8]) -> io::Result<()> {
        match &self.store {
            Store::File(file) => read_file_at(file, at, bytes),
            _ if !self.holds(at + bytes.len() as u64) => Err(UNFINISHED.into()),
            Store::Memory(all) => {
                bytes.copy_from_slice(&memory::elements(all)[at as usize..][..bytes.len()]);
                Ok(())
            }
        }
    }

    /// As many as there are of the `most` bytes from `at`.
    pub(crate) fn peek(&self, at: u64, most: usize) -> Result<Vec<u8>> {
        let at = at.min(self.len);
        let mut bytes = vec![0; (self.len - at).min(most as u64) as usize];
        self.read_at(at, &mut bytes).map_err(|cause| unreadable(&self.path, at, cause))?;
        Ok(bytes)
    }

    /// The bytes, in memory. They are all there, unless it is [`unfinished`](Self::unfinished).
    pub(crate) fn into_array(self) -> Result<DynArray> {
        if let Store::Memory(bytes) = self.store {
            return Ok(bytes);
        }
        let layout = Layout::dense("load", &[self.len.try_into().unwrap_or(usize::MAX)], Order::C)?;
        self.array_at(0, DType::U8, layout, false)
    }

    /// The array whose elements start at `at`. They must lie within the length.
    pub(crate) fn array_at(&self, at: u64, dtype: DType, layout: Layout, swapped: bool) -> Result<DynArray> {
        if !self.holds(at + (layout.len() * dtype.size()) as u64) {
            return Err(Error::io(&self.path, UNFINISHED.into()));
        }
        let read = |offset: usize, piece: &mut [u8]| {
            let at = at + offset as u64;
            self.read_at(at, piece).map_err(|cause| unreadable(&self.path, at, cause))
        };
        memory::filled(dtype, layout, swapped, Filler::AnyOrder(&read))
    }

    pub(crate) fn reader(&self) -> io::BufReader<Reader<'_>> {
        io::BufReader::new(Reader { input: self, at: 0 })
    }
}

#[cfg(unix)]
fn read_file_at(file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, at)
}

#[cfg(windows)]
fn read_file_at(file: &File, at: u64, bytes: &mut [u8]) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut bytes[done..], at + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// An [`Input`] for the libraries that want a stream.
pub(crate) struct Reader<'a> {
    input: &'a Input,
    at: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.input.len.saturating_sub(self.at).min(bytes.len() as u64) as usize;
        if count > 0 {
            self.input.read_at(self.at, &mut bytes[..count])?;
        }
        self.at += count as u64;
        Ok(count)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at = place(to, self.at, self.input.len)?;
        Ok(self.at)
    }
}

/// Where a seek from `at` leads, in a file of `len` bytes.
pub(crate) fn place(to: SeekFrom, at: u64, len: u64) -> io::Result<u64> {
    let place = match to {
        SeekFrom::Start(place) => Some(place),
        SeekFrom::End(step) => len.checked_add_signed(step),
        SeekFrom::Current(step) => at.checked_add_signed(step),
    };
    Ok(place.ok_or(io::ErrorKind::InvalidInput)?)
}
