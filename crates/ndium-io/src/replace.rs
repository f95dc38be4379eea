//! Writing a file so that a failure leaves the old one whole, and success changes nothing but its content.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::Compression;
use flate2::write::GzEncoder;
use ndium_core::{Error, Result};
use ndium_host::interrupt;
use ndium_runtime::{DynRef, transfer};

use crate::memory;
use crate::name::is_packed;
#[cfg(unix)]
use crate::ownership;

const BUFFER: usize = 1 << 16;

/// A slow disk takes a good part of a second to store this much.
const LONG_TO_SYNC: u64 = 32 << 20;

/// Gives `path` the content that `write` produces, by way of a temporary file beside it.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let failed = |cause| Error::io(path, cause);
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(BUFFER, file);
        write(&mut writer)?;
        writer.flush().map_err(failed)
    };
    // A rename would get around the old file's permissions, and would destroy a pipe or a device.
    let old = match File::options().write(true).open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened.and_then(|file| Ok((file.metadata()?, file))).map_err(failed)?),
    };
    if let Some((metadata, file)) = &old
        && !metadata.is_file()
    {
        return fill(file);
    }
    // Through a symbolic link, it is the file at its end that is replaced.
    let destination = end_of_links(path);
    let (temporary, file) = create_beside(&destination, old.is_some()).map_err(failed)?;
    let temporary = Temporary(temporary);
    #[cfg(unix)]
    if let Some((metadata, old)) = &old {
        ownership::inherit(&file, old, metadata).map_err(failed)?;
    }
    fill(&file)?;
    // The mode comes last, since writing and a change of owner clear its set-ID bits.
    old.map_or(Ok(()), |(metadata, _)| file.set_permissions(metadata.permissions())).map_err(failed)?;
    let is_long = file.metadata().map_err(failed)?.len() >= LONG_TO_SYNC;
    let sync = move || file.sync_all();
    if is_long { interrupt::aside(sync) } else { sync() }.map_err(failed)?;
    fs::rename(&temporary.0, &destination).map_err(failed)
}

/// A file that is removed after an error or an interruption. Once it has been renamed there is none to remove.
struct Temporary(PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// [`replace`], packed with gzip if the name ends in `.gz`.
pub(crate) fn replace_packing(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    replace(path, |file| {
        if !is_packed(path) {
            return write(file);
        }
        let mut packer = BufWriter::with_capacity(BUFFER, GzEncoder::new(file, Compression::default()));
        write(&mut packer)?;
        packer.flush().and_then(|()| packer.get_mut().try_finish()).map_err(|cause| Error::io(path, cause))
    })
}

/// Writes the elements in logical C order, and in the other byte order than the host's if `swapped`.
pub(crate) fn write_elements(path: &Path, file: &mut dyn Write, x: &DynRef, swapped: bool) -> Result<()> {
    /// It takes some 50 ms to compress, and every element size divides it.
    const PIECE: usize = 1 << 20;

    let mut put = |bytes: &[u8]| file.write_all(bytes).map_err(|cause| Error::io(path, cause));
    transfer::for_each_piece(x, &mut |bytes| {
        bytes.chunks(if swapped { BUFFER } else { PIECE }).try_for_each(|piece| {
            interrupt::checkpoint();
            if !swapped {
                return put(piece);
            }
            let mut piece = piece.to_vec();
            memory::swap(x.dtype(), &mut piece);
            put(&piece)
        })
    })
}

/// Where `path` leads, even if there is no file there yet.
fn end_of_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow)
        .take(MOST_LINKS + 1)
        .last()
        .expect("there is a first")
}

fn create_beside(destination: &Path, is_private: bool) -> io::Result<(PathBuf, File)> {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let mut options = File::options();
    options.write(true).create_new(true);
    if is_private {
        #[cfg(unix)]
        ownership::make_private(&mut options);
    }
    loop {
        let name = format!(".ndium-{}-{}.tmp", std::process::id(), SERIAL.fetch_add(1, Ordering::Relaxed));
        let path = destination.with_file_name(name);
        match options.open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            opened => return opened.map(|file| (path, file)),
        }
    }
}
