//! Zip archives, whose claims about their members' sizes are checked first.

use std::io::{self, BufReader, Read};
use std::path::Path;

use ndium_core::{Error, Place, Result};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::archive::Member;
use crate::input::{Input, Reader, unreadable};
use crate::source::Source;
use crate::{gzip, quoted};

/// What a zip archive's last record starts with. At most a comment of 64 KiB comes after that record.
pub(crate) const END: &[u8] = b"PK\x05\x06";
const LONGEST_END: usize = 22 + u16::MAX as usize;
/// Deflate spends at least two bits on a run of 258 bytes.
const BEST_RATIO: u64 = 1032;
/// Enough of a member to tell its format.
const HEAD: u64 = 32;

pub(crate) struct Zipped<'a> {
    input: &'a Input,
    zip: ZipArchive<BufReader<Reader<'a>>>,
    /// The names of the files in it, with their numbers.
    pub files: Vec<(String, usize)>,
}

fn damaged(path: &Path, cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) => unreadable(path, 0, cause),
        other => Error::format(path, Place::Byte(0), format!("the zip archive is damaged: {other}")),
    }
}

impl<'a> Zipped<'a> {
    pub fn open(input: &'a Input) -> Result<Zipped<'a>> {
        // The library would search the whole of a truncated file for its directory.
        let tail = input.peek(input.len().saturating_sub(LONGEST_END as u64), LONGEST_END)?;
        if memchr::memmem::rfind(&tail, END).is_none() {
            let problem = "this is not a whole .npz file or zip archive: the directory at its end is missing";
            return Err(input.refuse(input.len(), problem));
        }
        let damaged = |cause| damaged(input.path(), cause);
        let zip = ZipArchive::new(input.reader()).map_err(damaged)?;
        if zip.has_duplicate_names() {
            return Err(input.refuse(0, "the archive has two members of one name"));
        }
        let (mut files, mut packed) = (Vec::new(), 0u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(damaged)?;
            packed = packed.saturating_add(entry.compressed_size());
            if !entry.is_dir() {
                files.push((entry.name().map_err(damaged)?.into_owned(), index));
            }
        }
        // This also rules out members that share their bytes, and so unpack without bound.
        if packed > input.len() {
            let problem = format!("the members claim {packed} bytes, but the archive has {}", input.len());
            return Err(input.refuse(0, problem));
        }
        Ok(Zipped { input, zip, files })
    }

    pub fn path(&self) -> &'a Path {
        self.input.path()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.zip.index_for_name(name)
    }

    /// Checks that these members, so far as they are compressed, unpack to at most `limit` bytes.
    pub fn expect_within(&self, members: impl Iterator<Item = usize>, limit: u64) -> Result<()> {
        let sizes = members
            .filter_map(|index| self.zip.by_index_data(index).ok())
            .filter(|entry| entry.compression() != CompressionMethod::Stored)
            .map(|entry| u128::from(entry.size()));
        if sizes.sum::<u128>() > limit.into() {
            Err(self.input.refuse(0, gzip::over_limit(limit)))
        } else {
            Ok(())
        }
    }

    /// What `parse` makes of a member, given its first bytes and all of it. Errors name the member.
    pub fn read<T>(
        &mut self,
        index: usize,
        parse: impl FnOnce(&[u8], &mut Source<'_>) -> Result<Member<T>>,
    ) -> Result<Member<T>> {
        let outer = self.input.path();
        let entry = self.zip.by_index_data(index).map_err(|cause| damaged(outer, cause))?;
        let name = entry.name().map_err(|cause| damaged(outer, cause))?;
        let mut path = outer.as_os_str().to_owned();
        path.push(format!(", member {}", quoted(&*name)));
        let (path, len) = (Path::new(&path), entry.size());
        let refuse = |problem: &str| Error::format(path, Place::Byte(0), problem);
        let ratio = match entry.compression() {
            _ if entry.encrypted() => return Ok(Err(refuse("it is encrypted"))),
            CompressionMethod::Stored => 1,
            CompressionMethod::Deflated => BEST_RATIO,
            _ => return Ok(Err(refuse("it is compressed by another method than deflate"))),
        };
        if len > entry.compressed_size().saturating_mul(ratio) {
            return Err(refuse(&format!(
                "it claims {len} bytes, which its {} cannot hold",
                entry.compressed_size()
            )));
        }
        let failed = |cause| unreadable(path, 0, cause);
        let (mut member, mut head) =
            (self.zip.by_index(index).map_err(|cause| damaged(path, cause))?, Vec::new());
        (&mut member).take(HEAD).read_to_end(&mut head).map_err(failed)?;
        let mut stream = (&head[..]).chain(member);
        let mut source = Source::stream(path, &mut stream, len);
        let content = parse(&head, &mut source)?;
        if content.is_ok() {
            // The checksum is compared when the end is reached.
            let left = source.left();
            if io::copy(&mut stream.take(left.saturating_add(1)), &mut io::sink()).map_err(failed)? != left {
                return Err(refuse(&format!(
                    "it is damaged: it does not have the {len} bytes that it claims"
                )));
            }
        }
        Ok(content)
    }
}
