//! Writing a table, with just enough digits to read back exactly.

use std::io::Write;
use std::path::Path;

use ndium_core::{DType, Error, Result, Scalar, with_type};
use ndium_host::{shortage, threads};
use ndium_runtime::memory::lacking;
use ndium_runtime::{DynRef, transfer};

use super::cell::Cell;
use super::lines::MOST_COLUMNS;
use super::names::{self, FORMULA};
use super::options::{check_marks, strings};
use crate::name::extension;
use crate::replace::replace_packing;

const OP: &str = "write_table";
/// The elements that one task spells: about a millisecond's work.
const PART: usize = 1 << 13;

/// How to write delimited text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the method of each name explains it")]
pub struct Style {
    pub delimiter: Option<char>,
    pub decimal: Option<char>,
    pub names: Vec<String>,
    pub comment: String,
}

impl Style {
    /// What stands between cells. Without it, .csv takes a comma (a semicolon if that is the decimal mark),
    /// .tsv a tab, and any other name a space.
    pub fn delimiter(self, delimiter: char) -> Style {
        Style { delimiter: Some(delimiter), ..self }
    }

    /// The decimal mark: `.` or `,`.
    pub fn decimal(self, decimal: char) -> Style {
        Style { decimal: Some(decimal), ..self }
    }

    /// A name for each column, for a header.
    pub fn names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Style {
        Style { names: strings(names), ..self }
    }

    /// Text for the top of the file. Each of its lines starts with `#`.
    pub fn comment(self, comment: impl Into<String>) -> Style {
        Style { comment: comment.into(), ..self }
    }

    fn head(&self, delimiter: char) -> String {
        let mut head = String::new();
        for line in self.comment.lines().flat_map(|line| line.split('\r')) {
            head += "# ";
            // A spreadsheet knows no comments, and would run any cell of this line that is a formula.
            let mut starts_cell = false;
            for letter in line.chars() {
                head.extend((starts_cell && FORMULA.contains(&letter)).then_some('\''));
                head.push(letter);
                let splits = ",;\t".contains(letter) || (letter == delimiter && letter != ' ');
                starts_cell = splits || (starts_cell && " \"".contains(letter));
            }
            head.push('\n');
        }
        if !self.names.is_empty() {
            head += &self
                .names
                .iter()
                .map(|name| names::spell(name))
                .collect::<Vec<_>>()
                .join(&delimiter.to_string());
            head.push('\n');
        }
        head
    }
}

/// Writes a matrix, or a vector as one column.
pub fn write(path: &Path, x: &DynRef, style: &Style) -> Result<()> {
    replace_packing(path, writer(path, x, style)?)
}

/// The text that [`write()`] would give a file called `name`.
pub fn to_bytes(name: &Path, x: &DynRef, style: &Style) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    writer(name, x, style)?(&mut text).map(|()| text)
}

/// Checks the arguments, and gives what writes the table.
fn writer(path: &Path, x: &DynRef, style: &Style) -> Result<impl FnOnce(&mut dyn Write) -> Result<()>> {
    check_marks(OP, style.delimiter, style.decimal)?;
    let decimal = style.decimal.unwrap_or('.');
    let delimiter = style.delimiter.unwrap_or(match &*extension(path) {
        "csv" if decimal == ',' => ';',
        "csv" => ',',
        "tsv" => '\t',
        _ => ' ',
    });
    if [decimal, '"', '#'].contains(&delimiter) {
        return Err(Error::argument(
            OP,
            format!("the delimiter {delimiter:?} has another meaning in the file"),
        ));
    }
    if style.names.iter().chain([&style.comment]).any(|text| text.contains('\0')) {
        return Err(Error::argument(OP, "a name or a comment cannot hold a null character"));
    }
    let refuse = |problem: &str| Err(Error::shape(OP, problem, &[x.shape()]));
    let width = match *x.shape() {
        _ if x.layout().is_empty() => return refuse("text cannot hold the shape of an empty array"),
        [] | [_] => 1,
        [_, width @ ..=MOST_COLUMNS] => width,
        [_, _] => return refuse(&format!("a line of text holds at most {MOST_COLUMNS} cells")),
        _ => return refuse("a table has at most two axes"),
    };
    if ![0, width].contains(&style.names.len()) {
        return refuse(&format!("there are {} names, but {width} columns", style.names.len()));
    }
    let (dtype, marks, mut done) = (x.dtype(), [delimiter as u8, decimal as u8], 0);
    Ok(move |file: &mut dyn Write| {
        let mut put = |bytes: &[u8]| file.write_all(bytes).map_err(|cause| Error::io(path, cause));
        put(style.head(delimiter).as_bytes())?;
        transfer::for_each_piece(x, &mut |bytes| {
            bytes.chunks(4 * threads::count() * PART * dtype.size()).try_for_each(|round| {
                let parts = round.chunks(PART * dtype.size()).enumerate().collect();
                let texts =
                    threads::map(parts, &|(i, part)| spell(dtype, part, done + i * PART, width, marks));
                done += round.len() / dtype.size();
                texts.into_iter().try_for_each(|text| put(&text?))
            })
        })
    })
}

/// The text of the elements in `bytes`, which start with number `first` of the table.
fn spell(
    dtype: DType,
    bytes: &[u8],
    first: usize,
    width: usize,
    [delimiter, decimal]: [u8; 2],
) -> Result<Vec<u8>> {
    /// More than any element takes, with its quotes and delimiter.
    const CELL_BYTES: usize = 128;
    // Alone on its line, a decimal comma would pass for a delimiter.
    let (mut text, quote) = (Vec::new(), (width == 1 && decimal == b',').then_some(b'"'));
    for (count, element) in (first + 1..).zip(bytes.chunks_exact(dtype.size())) {
        shortage::reserve(&mut text, CELL_BYTES).map_err(lacking)?;
        text.extend(quote);
        with_type!(dtype, T => Scalar::from_bytes(dtype, element).get::<T>().spell(&mut text));
        text.extend(quote);
        text.push(if count % width == 0 { b'\n' } else { delimiter });
    }
    if decimal != b'.' {
        text.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = decimal);
    }
    Ok(text)
}
