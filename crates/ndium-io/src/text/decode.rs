//! From a file's bytes to UTF-8.

use std::borrow::Cow;
use std::hint::black_box;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use ndium_core::{Error, Place, Result};
use ndium_host::shortage;
use ndium_runtime::memory::lacking;

/// The encoding of this name, as the web or Python spells it.
pub(super) fn named(name: &str) -> Result<&'static Encoding> {
    let dashed = name.to_ascii_lowercase().replace('_', "-");
    let bare = dashed.replace("-sig", "").replace('-', "");
    [dashed, bare.replace("utf16", "utf-16").replace("cp932", "sjis").replace("macroman", "mac")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
        .ok_or_else(|| Error::argument(super::OP, format!("the encoding {name:?} is unknown")))
}

/// The text, by its byte-order mark, or else `encoding`, or else UTF-8. What does not decode becomes U+FFFD.
pub(crate) fn decode<'a>(
    path: &Path,
    bytes: &'a [u8],
    encoding: Option<&'static Encoding>,
) -> Result<Cow<'a, str>> {
    let encoding = encoding.unwrap_or(UTF_8);
    // encoding_rs ends the process if there is no room for a copy, which only valid UTF-8 does without.
    if let Err(lack) = black_box(shortage::room::<[u8; 3]>(bytes.len()))
        && (encoding != UTF_8 || str::from_utf8(bytes).is_err())
    {
        return Err(lacking(lack));
    }
    let (text, ..) = encoding.decode(bytes);
    if text.bytes().take(4096).any(|byte| byte == 0) {
        let problem = "the file is binary, in no format that ndium reads; if it is text, save it as UTF-8 or set `encoding`";
        return Err(Error::format(path, Place::Byte(0), problem));
    }
    Ok(text)
}
