//! What a file's name says.

use std::ffi::OsStr;
use std::path::Path;

pub(crate) fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The extension in lower case, leaving out a last `.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let inner = if is_packed(path) { Path::new(path.file_stem().unwrap_or_default()) } else { path };
    inner.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase()
}
