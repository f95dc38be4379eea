//! Zip archives of arrays: NumPy's .npz, and DL4J's models, whose members are in ND4J's format.

use std::cell::Cell;
use std::io::{self, Seek, Write};
use std::path::Path;

use ndium_core::{Error, Result};
use ndium_runtime::DynRef;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::archive::{self, Archive};
use crate::replace::replace;
use crate::zip_sink::ZipSink;
use crate::zipped::Zipped;
use crate::{nd4j, npy, quoted};

/// A DL4J model's description, which becomes metadata.
const CONFIGURATION: &str = "configuration.json";
const LONGEST_CONFIGURATION: u64 = 16 << 20;

pub(crate) fn read(zip: &mut Zipped<'_>, wanted: Option<&[String]>, max_unpacked: u64) -> Result<Archive> {
    let path = zip.path();
    let refuse = |problem: String| Error::format(path, ndium_core::Place::Byte(0), problem);
    let is_model = zip.find("coefficients.bin").is_some();
    let suffix = if is_model { ".bin" } else { ".npy" };
    let (mut archive, mut files) = (Archive::default(), zip.files.clone());
    if let Some(index) = zip.find(CONFIGURATION).filter(|_| is_model) {
        let text = zip.read(index, |_, source| match source.left() {
            len @ ..=LONGEST_CONFIGURATION => source.take(len as usize, "the text").map(Ok),
            _ => Ok(Err(source.refuse(0, "it is not an array"))),
        })?;
        if let Ok(text) = text {
            archive.metadata.insert(CONFIGURATION.into(), String::from_utf8_lossy(&text).into_owned());
            files.retain(|file| file.1 != index);
        }
    }
    for (name, _) in &mut files {
        name.truncate(name.strip_suffix(suffix).unwrap_or(name).len());
    }
    if let Some(name) = archive::repeated(files.iter().map(|file| &*file.0)) {
        return Err(refuse(format!("the archive has two members called {}", quoted(name))));
    }
    let files = archive::choose(files, wanted, |file| &file.0)?;
    zip.expect_within(files.iter().map(|file| file.1), max_unpacked)?;
    let mut strangers = 0;
    for (name, index) in files {
        let member = zip.read(index, |head, source| {
            if npy::recognises(head) {
                npy::member(source)
            } else if nd4j::recognises(head) {
                nd4j::member(source)
            } else {
                strangers += 1;
                Ok(Err(source.refuse(0, "it is not an array in NumPy's or ND4J's format")))
            }
        })?;
        archive.members.push((name, member));
    }
    if strangers == 0 || strangers < zip.files.len() {
        return Ok(archive);
    }
    let has = |ending: &str| zip.files.iter().any(|file| file.0.ends_with(ending));
    Err(refuse(if has("data.pkl") {
        "this is a PyTorch checkpoint, which is pickled; save it as safetensors".into()
    } else if has("xl/workbook.xml") || has("content.xml") {
        "this is a spreadsheet; save it as CSV".into()
    } else {
        format!("this zip archive holds no arrays, but files such as {}; unpack it", quoted(&zip.files[0].0))
    }))
}

/// What goes into one .npy member.
pub(crate) enum Part<'a> {
    Array(&'a DynRef),
    Bytes(&'a [u8]),
}

pub(crate) fn write(path: &Path, members: &[(&str, Part<'_>)], compressed: bool) -> Result<()> {
    replace(path, |file| write_to(path, file, members, compressed))
}

/// [`write()`] to something open and empty. Errors name `path`.
pub(crate) fn write_to(
    path: &Path,
    file: impl Write + Seek,
    members: &[(&str, Part<'_>)],
    compressed: bool,
) -> Result<()> {
    for (name, part) in members {
        // NumPy cuts a name at a null, and an unpacker would follow the others out of its folder.
        let escapes = name.starts_with('/') || name.split('/').rev().skip(1).any(|folder| folder == "..");
        if escapes || name.contains(['\0', '\\']) || name.len() > usize::from(u16::MAX) - ".npy".len() {
            return Err(Error::argument(
                "save",
                format!("{} cannot be a name in a zip archive", quoted(name)),
            ));
        }
        if let Part::Array(x) = part {
            npy::expect_writable(x)?;
        }
    }
    let method = if compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    let options = SimpleFileOptions::default().compression_method(method).large_file(true);
    let failed = |cause| Error::io(path, io::Error::from(cause));
    let failure = Cell::new(None);
    let check = || failure.take().map_or(Ok(()), |cause| Err(Error::io(path, cause)));
    let mut zip = ZipWriter::new(ZipSink::new(file, &failure));
    for (name, part) in members {
        zip.start_file(format!("{name}.npy"), options).map_err(failed)?;
        match part {
            Part::Array(x) => npy::write_to(path, &mut zip, x)?,
            Part::Bytes(bytes) => zip.write_all(bytes).map_err(|cause| Error::io(path, cause))?,
        }
        check()?;
    }
    zip.finish().map_err(failed)?;
    check()
}
