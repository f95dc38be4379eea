//! Reading and writing delimited text.

use std::path::PathBuf;

use ndium_core::Error;
use ndium_io::text::{self, Column, Options, Style};
use ndium_runtime::transfer;
use pyo3::prelude::*;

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
    header: Option<bool>,
    max_rows: Option<usize>,
    usecols: Option<Vec<Chosen>>,
    missing: Vec<String>,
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
            .missing(given.missing)
            .max_unpacked(given.max_unpacked);
        (options.delimiter, options.decimal, options.thousands) =
            (given.delimiter, given.decimal, given.thousands);
        (options.comments, options.encoding) = (given.comments, given.encoding);
        (options.header, options.max_rows) = (given.header, given.max_rows);
        options.keep_empty_rows = given.keep_empty_rows;
        options.columns = given.usecols.map(|columns| columns.into_iter().map(column).collect());
        options
    }
}

#[pyfunction]
pub fn read_table(
    py: Python<'_>,
    path: PathBuf,
    dtype: Type,
    device: Option<PyDevice>,
    settings: Settings,
    wants_names: bool,
) -> Result<(Array, Vec<String>)> {
    compute(py, UNKNOWN, || {
        let in_python = |error| in_python_s_words(error).during("loadtxt");
        let table = text::read(&path, dtype.0, &settings.into()).map_err(in_python)?;
        let names = if wants_names { table.names.map_err(in_python)? } else { Vec::new() };
        Ok((transfer::into_device(table.values, or_cpu(device))?.into(), names))
    })
}

#[pyfunction]
pub fn write_table(
    py: Python<'_>,
    path: PathBuf,
    x: Array,
    marks: (Option<char>, char),
    names: Vec<String>,
    comment: String,
) -> Result<()> {
    let mut style = Style::default().decimal(marks.1).names(names).comment(comment);
    style.delimiter = marks.0;
    compute(py, UNKNOWN, || text::write(&path, &x, &style).map_err(|error| error.during("savetxt")))
}
