//! Tables of numbers as delimited text, in the ways that people save them.
//!
//! The text is decoded, its delimiter detected, its titles and names told from its data, and its decimal
//! mark found. Then the rows are parsed, and each must agree with all of that.

mod cell;
pub(crate) mod decode;
mod doubts;
mod guess;
mod head;
mod lines;
mod names;
mod number;
mod options;
mod rows;
mod sample;
mod titles;
mod write;

use std::path::Path;

use ndium_core::{DType, Error, Place, Result, with_type};
use ndium_runtime::DynArray;

use self::head::Head;
use self::lines::Lines;
use self::number::Notation;
pub use self::options::{Column, Options};
use self::rows::Plan;
pub use self::write::{Style, to_bytes, write};
use crate::format::Format;
use crate::{Input, gzip, memory};

const OP: &str = "read_table";

/// A matrix, with one row for each line of data.
pub struct Table {
    /// The numbers.
    pub values: DynArray,
    /// A name for each column, or none if the file has none. It is an error if one did not decode.
    pub names: Result<Vec<String>>,
}

/// What is wrong with the line that starts at the offset `at`. Lines are counted only to report one.
struct Fault {
    at: usize,
    column: Option<usize>,
    problem: String,
    trouble: Trouble,
}

/// The faults that a second try, or more of the text, may get past.
enum Trouble {
    /// The text ends within quotes, or before a number shows the decimal mark.
    Cut,
    /// A last column that was empty in the first lines has a value.
    Wider,
    NoRows,
    Other,
    /// It lies with no line.
    Error(Box<Error>),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault { trouble: Trouble::Error(error.into()), ..Fault::line(0, "") }
    }
}

impl Fault {
    fn line(at: usize, problem: impl Into<String>) -> Fault {
        Fault { at, column: None, problem: problem.into(), trouble: Trouble::Other }
    }

    fn cell(at: usize, column: usize, problem: impl Into<String>) -> Fault {
        Fault { column: Some(column), ..Fault::line(at, problem) }
    }

    fn report(self, path: &Path, text: &[u8]) -> Error {
        let line = lines::count_ends(&text[..self.at]) + 1;
        let place = self.column.map_or(Place::Line(line), |column| Place::Cell(line, column + 1));
        if let Trouble::Error(error) = self.trouble {
            *error
        } else {
            Error::format(path, place, self.problem)
        }
    }
}

/// Reads the table of `dtype` at `path`, packed with gzip or not.
pub fn read(path: &Path, dtype: DType, options: &Options) -> Result<Table> {
    options.check()?;
    read_from(Input::open(path)?, dtype, options)
}

/// [`read`] of any input.
pub fn read_from(input: Input, dtype: DType, options: &Options) -> Result<Table> {
    gzip::parse(input, options.max_unpacked, |input| {
        // With its banner named as a comment or skipped, a Matrix Market file is wanted as plain text.
        let what = match Format::of(&input)? {
            Format::Market if options.comments.is_none() && options.skip_rows == 0 => {
                "in Matrix Market format; read it with `load`"
            }
            Format::Text | Format::Market => return parse(input, Some(dtype), options),
            Format::Npy | Format::Safetensors | Format::Nd4j => "in a binary format; read it with `load`",
            Format::Zip => "a zip archive; read .npz with `load`, and save a spreadsheet as CSV",
            Format::Foreign(what) => what,
        };
        Err(input.refuse(0, format!("the file is {what}")))
    })
}

/// Reads `input` as text. Without a `dtype`, the values are `f64`, or complex if one of the first is, or 64-bit
/// integers if all are whole and one is beyond those that `f64` holds.
pub fn parse(input: Input, dtype: Option<DType>, options: &Options) -> Result<Table> {
    options.check()?;
    let encoding = options.encoding.as_deref().map(decode::named).transpose()?;
    let (path, unfinished, bytes) = (&input.path().to_owned(), input.unfinished(), input.into_array()?);
    let text = decode::decode(path, memory::elements(&bytes), encoding)?;
    // DOS ends a file with this.
    let text = text.strip_suffix('\x1a').unwrap_or(&text).as_bytes();
    let hash = Vec::from_iter((options.delimiter != Some('#')).then(|| "#".into()));
    let comments = options.comments.as_deref().unwrap_or(&hash);
    let text = lines::without_last(text, options.skip_footer, comments);
    let (lines, notation) = guess::opening(text, comments, options);
    let outcome = head::read(lines, notation, options).and_then(|head| {
        let read = |dtype| table(lines, notation, &head, dtype, options);
        let table = read(dtype.unwrap_or(if head.is_complex { DType::ComplexF64 } else { DType::F64 }))?;
        let is_large = |value: &f64| value.abs() >= (1u64 << 53) as f64;
        let may_be_rounded = (dtype.is_none() && !head.is_complex)
            && memchr::memchr3(b'.', b'e', b'E', &text[head.start..]).is_none()
            && memory::elements(&table.values).iter().any(is_large);
        Ok(if may_be_rounded {
            read(DType::I64).or_else(|_| read(DType::U64)).unwrap_or(table)
        } else {
            table
        })
    });
    // Of a file's start, only a fault that no more text could mend is final.
    let is_final = |fault: &Fault| match fault.trouble {
        Trouble::NoRows => options.skip_rows == 0,
        Trouble::Other => lines::count_ends(&text[fault.at..]) > sample::MOST_LINES,
        _ => false,
    };
    match unfinished {
        Some(unfinished) if !outcome.as_ref().is_err_and(is_final) => Err(unfinished),
        _ => outcome.map_err(|fault| fault.report(path, text)),
    }
}

/// Reads the rows below `head`.
fn table(
    lines: Lines<'_>,
    notation: Notation<'_>,
    head: &Head,
    dtype: DType,
    options: &Options,
) -> Result<Table, Fault> {
    let lines @ Lines { dialect, .. } = Lines { at: head.start, ..lines };
    let mut width = if options.fill.is_some() { head.cells } else { head.width };
    // With no names to count the columns, `1 200` between tabs may be two of them.
    let spaced = notation.spaced && (dialect.delimiter == b';' || !head.names.is_empty());
    loop {
        let chosen =
            options.columns.as_ref().map(|columns| names::indices(columns, &head.names, width, head.cells));
        let chosen = chosen.transpose()?;
        let mut wanted =
            vec![chosen.is_none(); chosen.iter().flatten().fold(width, |width, place| width.max(place + 1))];
        chosen.iter().flatten().for_each(|&place| wanted[place] = true);
        let notation =
            Notation { spaced, decimal: guess::decimal(lines, notation, &wanted, options)?, ..notation };
        let plan = Plan { dialect, notation, options, head, wanted, chosen };
        match with_type!(dtype, T => rows::read::<T>(lines.text, &plan)) {
            Err(Fault { trouble: Trouble::Wider, .. }) if width < head.cells => width = head.cells,
            outcome => {
                let indices = plan.chosen.unwrap_or_else(|| (0..width).collect());
                let names: Vec<_> = indices.iter().filter_map(|&i| head.names.get(i).cloned()).collect();
                return Ok(Table { values: outcome?, names: names::expect_decoded(&names).map(|()| names) });
            }
        }
    }
}
