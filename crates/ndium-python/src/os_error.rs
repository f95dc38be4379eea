//! A failure to read or write a file, as the `OSError` that Python's own functions raise.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

/// `OSError` picks its subclass, such as `FileNotFoundError`, by the number.
pub fn of(path: PathBuf, cause: &io::Error) -> PyErr {
    let (text, path) = (cause.to_string(), path.into_os_string());
    let Some(code) = cause.raw_os_error() else {
        // ndium's own refusals have a kind, but no number.
        let name = match cause.kind() {
            ErrorKind::PermissionDenied => "EPERM",
            ErrorKind::TooManyLinks => "EMLINK",
            ErrorKind::StorageFull => "ENOSPC",
            ErrorKind::OutOfMemory => "ENOMEM",
            ErrorKind::Unsupported => "EOPNOTSUPP",
            ErrorKind::InvalidInput => "EINVAL",
            _ => "EIO",
        };
        let code = Python::attach(|py| py.import("errno")?.getattr(name)?.extract::<i32>());
        return code.map_or_else(|error| error, |code| PyOSError::new_err((code, text, path)));
    };
    let text = text.trim_end_matches(&format!(" (os error {code})")).to_owned();
    // Windows' codes are not `errno`'s. Python translates one that comes fourth.
    PyOSError::new_err((code, text, path, cfg!(windows).then_some(code)))
}
