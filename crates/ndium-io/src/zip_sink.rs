//! A file for the zip library to write to, whose errors it never sees.
//!
//! A `ZipWriter` that is dropped after an error tries again, and prints the second failure on standard error.

use std::cell::Cell;
use std::io::{self, Seek, SeekFrom, Write};

use crate::input;

/// Writes an empty file. The first error goes to `failure`, and from then on only the position is kept.
pub(crate) struct ZipSink<'a, F> {
    file: Option<F>,
    failure: &'a Cell<Option<io::Error>>,
    at: u64,
    len: u64,
}

impl<'a, F> ZipSink<'a, F> {
    pub fn new(file: F, failure: &'a Cell<Option<io::Error>>) -> Self {
        ZipSink { file: Some(file), failure, at: 0, len: 0 }
    }

    fn attempt(&mut self, action: impl FnOnce(&mut F) -> io::Result<()>) {
        if let Some(Err(cause)) = self.file.as_mut().map(action) {
            self.file = None;
            self.failure.set(Some(cause));
        }
    }
}

impl<F: Write> Write for ZipSink<'_, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|file| file.write_all(bytes));
        self.at += bytes.len() as u64;
        self.len = self.len.max(self.at);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(F::flush);
        Ok(())
    }
}

impl<F: Seek> Seek for ZipSink<'_, F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = input::place(to, self.at, self.len)?;
        if at != self.at {
            self.attempt(|file| file.seek(SeekFrom::Start(at)).map(drop));
        }
        self.at = at;
        Ok(at)
    }
}
