//! Reading a binary format from start to end, with every length checked before it is believed.

use std::io::Read;
use std::path::Path;

use ndium_core::{DType, Error, Layout, Order, Place, Result};
use ndium_host::shortage;
use ndium_runtime::DynArray;
use ndium_runtime::memory::lacking;

use crate::input::{Input, unreadable};
use crate::memory::{self, Filler};

pub(crate) struct Source<'a> {
    path: &'a Path,
    bytes: Bytes<'a>,
    at: u64,
    len: u64,
}

enum Bytes<'a> {
    Whole(&'a Input),
    Stream(&'a mut dyn Read),
}

/// Where and how an array's elements are stored.
#[derive(Clone)]
pub(crate) struct Stored {
    pub at: u64,
    pub dtype: DType,
    /// A dense one.
    pub layout: Layout,
    /// Whether the byte order is not the host's.
    pub swapped: bool,
}

impl Stored {
    pub fn bytes(&self) -> usize {
        self.layout.len() * self.dtype.size()
    }

    pub fn read(&self, input: &Input) -> Result<DynArray> {
        input.array_at(self.at, self.dtype, self.layout.clone(), self.swapped)
    }
}

impl<'a> Source<'a> {
    /// `input` from the offset `at`, which lies within it.
    pub fn at(input: &'a Input, at: u64) -> Source<'a> {
        Source { path: input.path(), bytes: Bytes::Whole(input), at, len: input.len() }
    }

    /// A stream that claims to have `len` bytes.
    pub fn stream(path: &'a Path, stream: &'a mut dyn Read, len: u64) -> Source<'a> {
        Source { path, bytes: Bytes::Stream(stream), at: 0, len }
    }

    pub fn position(&self) -> u64 {
        self.at
    }

    pub fn left(&self) -> u64 {
        self.len - self.at
    }

    pub fn refuse(&self, at: u64, problem: impl Into<String>) -> Error {
        Error::format(self.path, Place::Byte(at), problem)
    }

    /// Checks that the file has `bytes` more, before any memory is set aside for them.
    pub fn expect(&self, bytes: u128, what: &str) -> Result<()> {
        match bytes.saturating_sub(self.left().into()) {
            0 => Ok(()),
            missing => {
                Err(self
                    .refuse(self.len, format!("the file ends {missing} bytes short of the end of {what}")))
            }
        }
    }

    pub fn take(&mut self, len: usize, what: &str) -> Result<Vec<u8>> {
        self.expect(len as u128, what)?;
        let mut bytes = shortage::room(len).map_err(lacking)?;
        bytes.resize(len, 0);
        match &mut self.bytes {
            Bytes::Whole(input) => input.read_at(self.at, &mut bytes),
            Bytes::Stream(stream) => stream.read_exact(&mut bytes),
        }
        .map_err(|cause| unreadable(self.path, self.at, cause))?;
        self.at += len as u64;
        Ok(bytes)
    }

    /// An unsigned number of `width` bytes, the most significant first.
    pub fn big_endian(&mut self, width: usize, what: &str) -> Result<u64> {
        Ok(self.take(width, what)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// An unsigned number of `width` bytes, the least significant first.
    pub fn little_endian(&mut self, width: usize, what: &str) -> Result<u64> {
        Ok(self.big_endian(width, what)?.swap_bytes() >> (64 - 8 * width))
    }

    /// Describes the array that starts here, if the file is long enough to hold it.
    pub fn locate(&self, dtype: DType, shape: &[usize], order: Order, swapped: bool) -> Result<Stored> {
        let layout = Layout::dense("header", shape, order);
        let layout = layout.map_err(|error| self.refuse(self.at, error.to_string()))?;
        let stored = Stored { at: self.at, dtype, layout, swapped };
        self.expect(stored.bytes() as u128, &format!("its {shape:?} array of {dtype}"))?;
        Ok(stored)
    }

    /// Reads the array that was located here.
    pub fn array(&mut self, stored: &Stored) -> Result<DynArray> {
        let (path, start) = (self.path, self.at);
        self.at += stored.bytes() as u64;
        match &mut self.bytes {
            Bytes::Whole(input) => stored.read(input),
            Bytes::Stream(stream) => {
                let mut read = |offset: usize, piece: &mut [u8]| {
                    stream.read_exact(piece).map_err(|cause| unreadable(path, start + offset as u64, cause))
                };
                memory::filled(
                    stored.dtype,
                    stored.layout.clone(),
                    stored.swapped,
                    Filler::InOrder(&mut read),
                )
            }
        }
    }

    /// The next `len` elements.
    pub fn vector(&mut self, dtype: DType, len: u64, swapped: bool) -> Result<DynArray> {
        let stored = self.locate(dtype, &[len.try_into().unwrap_or(usize::MAX)], Order::C, swapped)?;
        self.array(&stored)
    }
}
