//! One layer of gzip around a file of any format.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use ndium_core::{DType, Result};

use crate::input::{Input, is_unfinished, unreadable};
use crate::source::Source;

const MAGIC: &[u8] = &[0x1f, 0x8b, 8];
/// This much is unpacked on trust. A gzip file does not say how long it is or whether it is whole, so a
/// longer one is first checked and measured without being kept.
const TRUSTED: u64 = 32 << 20;

/// What `read` makes of `input`, or of the at most `limit` bytes that it unpacks to.
///
/// A long file's start is tried alone first, so that one which is not in its format is refused before it is held.
pub(crate) fn parse<T>(input: Input, limit: u64, read: impl Fn(Input) -> Result<T>) -> Result<T> {
    if input.peek(0, MAGIC.len())? != MAGIC {
        return read(input);
    }
    let (path, mut head) = (input.path(), Vec::new());
    let failed = |cause| unreadable(path, input.len(), cause);
    let mut stream = Members::new(input.reader()).take(limit.saturating_add(1));
    (&mut stream).take(TRUSTED).read_to_end(&mut head).map_err(failed)?;
    if head.starts_with(MAGIC) {
        return Err(input.refuse(0, "the file is packed with gzip twice; unpack it once"));
    }
    let rest = io::copy(&mut stream, &mut io::sink()).map_err(failed)?;
    let len = head.len() as u64 + rest;
    if len > limit {
        return Err(input.refuse(0, over_limit(limit)));
    }
    match read(Input::from_start(path, head, len)?) {
        Err(error) if is_unfinished(&error) => {}
        outcome => return outcome,
    }
    let mut again = Members::new(input.reader());
    read(Input::from_array(path, Source::stream(path, &mut again, len).vector(DType::U8, len, false)?))
}

pub(crate) fn over_limit(limit: u64) -> String {
    format!("the file unpacks to more than the limit of {limit} bytes; if you trust it, raise `max_unpacked`")
}

/// The members of a gzip file as one stream. Zeros may follow the last, as they do on a tape or a block device.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    fn new(packed: R) -> Self {
        Members(Some(GzDecoder::new(packed)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            ndium_host::interrupt::checkpoint();
            let count = member.read(bytes)?;
            if count > 0 || bytes.is_empty() {
                return Ok(count);
            }
            let has_more = has_member(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Whether anything but padding is left. Zeros with more after them may stand where a member was lost.
fn has_member(rest: &mut impl BufRead) -> io::Result<bool> {
    if rest.fill_buf()?.first().is_some_and(|&byte| byte != 0) {
        return Ok(true);
    }
    loop {
        let len = match rest.fill_buf()? {
            [] => return Ok(false),
            padding if padding.iter().all(|&byte| byte == 0) => padding.len(),
            _ => return Err(io::Error::other("there are zeros between two parts of it")),
        };
        rest.consume(len);
    }
}
