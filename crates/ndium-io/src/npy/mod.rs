//! NumPy's .npy format, versions 1 to 3.
//!
//! A file is a magic string, a version, a header's length, the header, and then the raw elements.

mod header;

use std::io::Write;
use std::path::Path;

use ndium_core::{DType, Error, Layout, Order, Result};
use ndium_runtime::{DynArray, DynRef};

use self::header::{Fault, Header};
use crate::archive::Member;
use crate::replace::{replace_packing, write_elements};
use crate::source::{Source, Stored};
use crate::{Input, MAX_UNPACKED, gzip};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The header of any array of numbers is under 1 KB, so a much longer one is damaged or not ours.
const LONGEST_HEADER: u64 = 1 << 20;
/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;

/// Reads the array in a .npy file.
pub fn read(path: &Path) -> Result<DynArray> {
    gzip::parse(Input::open(path)?, MAX_UNPACKED, |input| member(&mut Source::at(&input, 0))?)
}

pub(crate) fn recognises(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

pub(crate) fn member(source: &mut Source<'_>) -> Result<Member> {
    match locate(source)? {
        Ok(stored) => source.array(&stored).map(Ok),
        Err(refusal) => Ok(Err(refusal)),
    }
}

/// Reads all that comes before the elements, and gives the header's text.
pub(crate) fn header_text(source: &mut Source<'_>) -> Result<Vec<u8>> {
    let magic = source.take(source.left().min(MAGIC.len() as u64) as usize, "the magic string")?;
    if magic != MAGIC {
        let hint = if magic.starts_with(b"PK") { ", but a zip archive such as .npz" } else { "" };
        return Err(source.refuse(0, format!("this is not a .npy file{hint}")));
    }
    let width = match source.take(2, "the version")?[..] {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        ref other => return Err(source.refuse(6, format!("version {}.{} is unknown", other[0], other[1]))),
    };
    match source.little_endian(width, "the header's length")? {
        len @ ..=LONGEST_HEADER => source.take(len as usize, "the header"),
        len => {
            Err(source.refuse(8, format!("a header of {len} bytes is over the limit of {LONGEST_HEADER}")))
        }
    }
}

/// Reads the header, and checks that the elements follow it.
pub(crate) fn locate(source: &mut Source<'_>) -> Result<Member<Stored>> {
    let text = header_text(source)?;
    let start = source.position() - text.len() as u64;
    match Header::parse(&text) {
        Ok(Header { dtype, swapped, order, shape }) => source.locate(dtype, &shape, order, swapped).map(Ok),
        Err(Fault::Unsupported(at, problem)) => Ok(Err(source.refuse(start + at as u64, problem))),
        Err(Fault::Damaged(at, problem)) => Err(source.refuse(start + at as u64, problem)),
    }
}

/// The bytes of elements that follow `head`, which is all that comes before them in a file.
pub fn length_after(head: &Input) -> Result<usize> {
    let mut source = Source::at(head, 0);
    let text = header_text(&mut source)?;
    match Header::parse(&text) {
        Ok(Header { dtype, order, shape, .. }) => {
            Ok(Layout::dense("load", &shape, order)?.len().saturating_mul(dtype.size()))
        }
        Err(Fault::Unsupported(at, problem) | Fault::Damaged(at, problem)) => {
            Err(source.refuse(source.position() - (text.len() - at) as u64, problem))
        }
    }
}

pub(crate) fn expect_writable(x: &DynRef) -> Result<()> {
    if x.dtype() == DType::BF16 {
        return Err(Error::argument(
            "save",
            "the .npy format has no bf16; use .safetensors, or cast the array to f32",
        ));
    }
    Ok(())
}

/// Writes `x` as a version 1.0 file: in F order if it is contiguous so, and otherwise in C order.
pub fn write(path: &Path, x: &DynRef) -> Result<()> {
    replace_packing(path, |file| write_to(path, file, x))
}

/// [`write()`] to something open. Errors name `path`.
pub(crate) fn write_to(path: &Path, file: &mut dyn Write, x: &DynRef) -> Result<()> {
    let layout = x.layout();
    let order = if layout.is_flat() && !layout.is_contiguous(Order::C) { Order::F } else { Order::C };
    let header = Header { dtype: x.dtype(), swapped: false, order, shape: x.shape().to_vec() };
    expect_writable(x)?;
    let text = header.spell().expect("NumPy has every other type");
    let reversed: Vec<i128> = (0..layout.rank() as i128).rev().collect();
    let in_file_order = if order == Order::F { x.view().permute(&reversed)? } else { x.view() };
    file.write_all(&preamble(&text)).map_err(|cause| Error::io(path, cause))?;
    write_elements(path, file, &in_file_order, false)
}

/// All that comes before the elements, for this header.
pub(crate) fn preamble(text: &str) -> Vec<u8> {
    let before = MAGIC.len() + 4;
    let width = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before - 1;
    let text = format!("{text:width$}\n");
    [MAGIC, &[1, 0], &(text.len() as u16).to_le_bytes(), text.as_bytes()].concat()
}
