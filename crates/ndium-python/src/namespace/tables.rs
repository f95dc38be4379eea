//! Reading and writing delimited text.

use std::path::PathBuf;

use ndium_core::Error;
use ndium_io::Input;
use ndium_io::text::{self, Column, Options, Style};
use ndium_runtime::transfer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::array::Array;
use crate::device::{PyDevice, or_cpu};
use crate::dtype::Type;
use crate::errors::Result;
use crate::gil::{UNKNOWN, compute};

/// `error`, naming the options as Python does.
pub fn in_python_s_words(mut error: Error) -> Error {
    if let Error::Format { problem, .. } | Error::Argument { problem, .. } = &mut error {
        for (rust, python) in
            [("`skip_rows`", "`skiprows`"), ("`columns`", "`usecols`"), ("`quote`", "`quotechar`")]
        {
            *problem = problem.replace(rust, python);
        }
    }
    error
}

/// A file's path, or a name for errors and its content.
#[derive(FromPyObject)]
pub enum Source {
    Path(PathBuf),
    Content(PathBuf, PyBackedBytes),
}

impl Source {
    pub fn open(self) -> ndium_core::Result<Input> {
        match self {
            Source::Path(path) => Input::open(&path),
            Source::Content(name, bytes) => {
                let mut copy = ndium_ops::manipulate::room(bytes.len())?;
                copy.extend_from_slice(&bytes);
                Input::from_bytes(&name, copy)
            }
        }
    }
}

#[derive(FromPyObject)]
enum Chosen {
    At(i64),
    Named(String),
}

/// `loadtxt`'s options, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    delimiter: Option<char>,
    decimal: Option<char>,
    thousands: Option<char>,
    quotechar: Option<char>,
    comments: Option<Vec<String>>,
    encoding: Option<String>,
    skiprows: usize,
    skip_footer: usize,
    header: Option<bool>,
    max_rows: Option<usize>,
    usecols: Option<Vec<Chosen>>,
    missing: Vec<String>,
    fill: Option<String>,
    fill_text: bool,
    keep_empty_rows: Option<bool>,
    max_unpacked: u64,
}

impl From<Settings> for Options {
    fn from(given: Settings) -> Options {
        let column = |chosen| match chosen {
            Chosen::At(index) => Column::At(index),
            Chosen::Named(name) => Column::Named(name),
        };
        let mut options = Options::default()
            .quote(given.quotechar)
            .skip_rows(given.skiprows)
            .skip_footer(given.skip_footer)
            .fill_text(given.fill_text)
            .missing(given.missing)
            .max_unpacked(given.max_unpacked);
        (options.delimiter, options.decimal, options.thousands) =
            (given.delimiter, given.decimal, given.thousands);
        (options.comments, options.encoding) = (given.comments, given.encoding);
        (options.header, options.max_rows) = (given.header, given.max_rows);
        (options.keep_empty_rows, options.fill) = (given.keep_empty_rows, given.fill);
        options.columns = given.usecols.map(|columns| columns.into_iter().map(column).collect());
        options
    }
}

#[pyfunction]
pub fn read_table(
    py: Python<'_>,
    source: Source,
    dtype: Type,
    device: Option<PyDevice>,
    settings: Settings,
    wants_names: bool,
) -> Result<(Array, Vec<String>)> {
    compute(py, UNKNOWN, || {
        let in_python = |error| in_python_s_words(error).during("loadtxt");
        let table = source
            .open()
            .and_then(|input| text::read_from(input, dtype.0, &settings.into()))
            .map_err(in_python)?;
        let names = if wants_names { table.names.map_err(in_python)? } else { Vec::new() };
        Ok((transfer::into_device(table.values, or_cpu(device))?.into(), names))
    })
}

/// The delimiter, the decimal mark, the names and the comment.
#[derive(FromPyObject)]
pub struct Layout(Option<char>, char, Vec<String>, String);

impl From<Layout> for Style {
    fn from(Layout(delimiter, decimal, names, comment): Layout) -> Style {
        let mut style = Style::default().decimal(decimal).names(names).comment(comment);
        style.delimiter = delimiter;
        style
    }
}

#[pyfunction]
pub fn write_table(py: Python<'_>, path: PathBuf, x: Array, layout: Layout) -> Result<()> {
    compute(py, UNKNOWN, || text::write(&path, &x, &layout.into()).map_err(|error| error.during("savetxt")))
}

/// What [`write_table`] would write.
#[pyfunction]
pub fn spell_table(py: Python<'_>, name: PathBuf, x: Array, layout: Layout) -> Result<Bound<'_, PyBytes>> {
    let text = compute(py, UNKNOWN, || {
        text::to_bytes(&name, &x, &layout.into()).map_err(|error| error.during("savetxt"))
    })?;
    Ok(PyBytes::new(py, &text))
}
