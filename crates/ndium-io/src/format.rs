//! Telling a file's format from its first bytes.

use ndium_core::Result;

use crate::{Input, nd4j, npy, safetensors, zipped};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Npy,
    Zip,
    Safetensors,
    Nd4j,
    Market,
    /// One that ndium does not read: what it is, and what to do.
    Foreign(&'static str),
    /// Anything else.
    Text,
}

const FOREIGN: [(&[u8], &str); 12] = [
    (b"\x89HDF\r\n", "HDF5, which ndium does not read"),
    (b"MATLAB 5.0 MAT", "a MATLAB .mat file, which ndium does not read"),
    (b"MATLAB 7.3 MAT", "a MATLAB .mat file, which ndium does not read"),
    (b"PAR1\x15", "Parquet, which ndium does not read"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"),
    (b"\xac\xed\0\x05", "a serialised Java object; save the array with `Nd4j.write`"),
    (b"\x80\x02", "pickled, and reading it could run code; save it as .npy or safetensors"),
    (b"\x80\x03", "pickled, and reading it could run code; save it as .npy or safetensors"),
    (b"\x80\x04", "pickled, and reading it could run code; save it as .npy or safetensors"),
    (b"\x80\x05", "pickled, and reading it could run code; save it as .npy or safetensors"),
    (b"\xfd7zXZ\0", "packed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"),
];

impl Format {
    pub fn of(input: &Input) -> Result<Format> {
        let head = input.peek(0, 1024)?;
        Ok(match &head[..] {
            head if npy::recognises(head) => Format::Npy,
            head if head.starts_with(b"PK\x03\x04") || head.starts_with(zipped::END) => Format::Zip,
            head if nd4j::files::start(head).is_some() => Format::Nd4j,
            head if safetensors::recognises(head) => Format::Safetensors,
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                Format::Foreign("packed with bzip2; unpack it first")
            }
            head if head.get(257..263) == Some(b"ustar\0") || head.get(257..265) == Some(b"ustar  \0") => {
                Format::Foreign("a tar archive; unpack it first")
            }
            head if head.starts_with(b"version https://git-lfs") => {
                Format::Foreign("a Git LFS pointer; fetch the real one with `git lfs pull`")
            }
            head => match FOREIGN.iter().find(|known| head.starts_with(known.0)) {
                Some(known) => Format::Foreign(known.1),
                None if is_market(&input.peek(0, 16 << 10)?) => Format::Market,
                None => Format::Text,
            },
        })
    }
}

/// Whether Matrix Market's banner is there, in any encoding. Even out of place, it shows that the rows are not a table.
fn is_market(head: &[u8]) -> bool {
    let plain: Vec<_> =
        head.iter().filter(|byte| byte.is_ascii_graphic()).map(u8::to_ascii_lowercase).collect();
    memchr::memmem::find(&plain, b"%matrixmarket").is_some()
}
