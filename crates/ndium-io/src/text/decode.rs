//! From a file's bytes to UTF-8.

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use ndium_core::{Error, Place, Result};
use ndium_host::shortage;
use ndium_ops::devices::CPU;

use crate::memory::in_parallel;

/// The encoding of this name, as the web or Python spells it.
pub(super) fn named(name: &str) -> Result<&'static Encoding> {
    let dashed = name.to_ascii_lowercase().replace('_', "-");
    let bare = dashed.replace("-sig", "").replace('-', "");
    [dashed, bare.replace("utf16", "utf-16").replace("cp932", "sjis").replace("macroman", "mac")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or_else(|| Error::argument(super::OP, format!("the encoding {name:?} is unknown")))
}

/// The encoding that the first bytes show, unless it is UTF-8 or Windows-1252, which only all of them can.
///
/// It is an error if they are not text at all.
pub(super) fn evident(path: &Path, head: &[u8]) -> Result<Option<&'static Encoding>> {
    let nulls = |parity| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let has_null_character = head.as_chunks().0.contains(&[0, 0]);
    match (Encoding::for_bom(head), nulls(0), nulls(1)) {
        _ if has_null_character => {}
        (Some((encoding, _)), ..) => return Ok(Some(encoding)),
        (_, 0, 0) => return Ok(None),
        // The digits of UTF-16 have a null for their high byte.
        (_, _, odd) if odd > head.len() / 4 => return Ok(Some(UTF_16LE)),
        (_, even, _) if even > head.len() / 4 => return Ok(Some(UTF_16BE)),
        _ => {}
    }
    let problem = "the file is binary or UTF-32, and in no format that ndium reads; save text as UTF-8";
    Err(Error::format(path, Place::Byte(0), problem))
}

/// The text, without a byte-order mark. Such a mark overrides the `encoding`.
pub(super) fn decode<'a>(
    path: &Path,
    bytes: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<Cow<'a, [u8]>> {
    let (encoding, mark) =
        Encoding::for_bom(bytes).map_or((encoding, 0), |(found, mark)| (Some(found), mark));
    let bytes = &bytes[mark..];
    if encoding.is_none_or(|encoding| encoding == UTF_8) && is_utf8(bytes) {
        return Ok(Cow::Borrowed(bytes));
    }
    let encoding = encoding.unwrap_or(WINDOWS_1252);
    let (mut decoder, mut text, mut done) = (encoding.new_decoder_without_bom_handling(), String::new(), 0);
    loop {
        let room = (bytes.len() - done) / 2 + 16;
        shortage::retrying(|| text.try_reserve_exact(room))
            .map_err(|_| Error::out_of_memory(text.len() + room, CPU))?;
        let (outcome, read) = decoder.decode_to_string_without_replacement(&bytes[done..], &mut text, true);
        done += read;
        match outcome {
            DecoderResult::InputEmpty => return Ok(Cow::Owned(text.into_bytes())),
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => {
                let problem = format!("the text is cut short, or is not {}; set `encoding`", encoding.name());
                return Err(Error::format(path, Place::Byte((mark + done) as u64), problem));
            }
        }
    }
}

fn is_utf8(bytes: &[u8]) -> bool {
    let is_ascii =
        in_parallel(bytes.chunks(1 << 20).collect(), |part| Encoding::ascii_valid_up_to(part) == part.len());
    is_ascii.into_iter().all(|part| part) || Encoding::utf8_valid_up_to(bytes) == bytes.len()
}
