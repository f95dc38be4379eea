//! Tables of numbers as delimited text, in the ways that people save them.
//!
//! The text is decoded, its delimiter guessed, its titles and names told from its data, and its decimal
//! mark found. Then the rows are parsed, and each must agree with all of that.

mod cell;
mod decode;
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
use ndium_ops::DynArray;

use self::lines::{Dialect, Lines};
use self::number::Notation;
pub use self::options::{Column, Options};
use self::rows::Plan;
pub use self::write::{Style, write};
use crate::format::Format;
use crate::{Input, gzip, memory};

const OP: &str = "read_table";

/// A matrix, with one row for each line of data.
pub struct Table {
    /// The numbers.
    pub values: DynArray,
    /// A name for each column, or none if the file has none.
    pub names: Vec<String>,
}

/// What is wrong with the line that starts at the offset `at`. Lines are counted only to report one.
struct Fault {
    at: usize,
    column: Option<usize>,
    problem: String,
    trouble: Trouble,
}

/// The faults that a second try may get past.
#[derive(PartialEq)]
enum Trouble {
    /// A quote runs past the end of the text.
    Quote,
    /// A last column that was empty in the first lines has a value.
    Wider,
    Other,
}

impl Fault {
    fn line(at: usize, problem: impl Into<String>) -> Fault {
        Fault { at, column: None, problem: problem.into(), trouble: Trouble::Other }
    }

    fn cell(at: usize, column: usize, problem: impl Into<String>) -> Fault {
        Fault { column: Some(column), ..Fault::line(at, problem) }
    }

    fn quote(at: usize, column: usize, problem: &str) -> Fault {
        Fault { trouble: Trouble::Quote, ..Fault::cell(at, column, problem) }
    }

    fn report(self, path: &Path, text: &[u8]) -> Error {
        let line = lines::count_ends(&text[..self.at]) + 1;
        Error::format(
            path,
            self.column.map_or(Place::Line(line), |column| Place::Cell(line, column + 1)),
            self.problem,
        )
    }
}

/// Reads the table of `dtype` at `path`, packed with gzip or not.
pub fn read(path: &Path, dtype: DType, options: &Options) -> Result<Table> {
    options.check()?;
    let input = gzip::unpacked(Input::open(path)?, options.max_unpacked)?;
    let what = match Format::of(&input)? {
        Format::Text => return parse(input, Some(dtype), options),
        // With its banner named as a comment, it is wanted as plain text.
        Format::Market if options.comments.is_some() || options.skip_rows > 0 => {
            return parse(input, Some(dtype), options);
        }
        Format::Market => "in Matrix Market format; read it with `load`",
        Format::Npy | Format::Safetensors | Format::Nd4j => {
            "an array in a binary format; read it with `load`"
        }
        Format::Zip => "a zip archive; read .npz with `load`, and save a spreadsheet as CSV",
        Format::Foreign(what) => what,
    };
    Err(input.refuse(0, format!("the file is {what}")))
}

/// Reads `input` as text. Without a `dtype`, the values are `f64`, or complex if one of the first is.
pub fn parse(input: Input, dtype: Option<DType>, options: &Options) -> Result<Table> {
    options.check()?;
    let path = &input.path().to_owned();
    let evident = decode::evident(path, &input.peek(0, 4096)?)?;
    let encoding = options.encoding.as_deref().map(decode::named).transpose()?.or(evident);
    let bytes = input.into_array()?;
    let text = &*decode::decode(path, memory::elements(&bytes), encoding)?;
    // DOS ends a file with this.
    let text = text.strip_suffix(b"\x1a").unwrap_or(text);
    let report = |fault: Fault| fault.report(path, text);

    let (lines, notation) = opening(text, options);
    let (dialect, head) = (lines.dialect, head::read(lines, notation, options).map_err(report)?);
    let dtype = dtype.unwrap_or(if head.is_complex { DType::ComplexF64 } else { DType::F64 });
    let mut width = head.width;
    loop {
        let places = |columns: &Vec<Column>| -> Result<Vec<_>> {
            columns.iter().map(|column| names::place(column, &head.names, width, head.cells)).collect()
        };
        let chosen = options.columns.as_ref().map(places).transpose()?;
        let mut wanted =
            vec![chosen.is_none(); chosen.iter().flatten().fold(width, |width, place| width.max(place + 1))];
        chosen.iter().flatten().for_each(|&place| wanted[place] = true);
        let decimal = match (options.decimal, options.thousands) {
            (Some(','), _) | (None, Some('.')) => b',',
            (Some(_), _) | (None, Some(',')) => b'.',
            _ => {
                let (lines, rows) =
                    (Lines { text, at: head.start, dialect }, options.max_rows.unwrap_or(usize::MAX));
                guess::decimal(lines, notation, &wanted, rows).map_err(report)?
            }
        };
        let plan =
            Plan { dialect, notation: notation.with_decimal(decimal), options, head: &head, wanted, chosen };
        match with_type!(dtype, T => rows::read::<T>(text, &plan))? {
            Err(fault) if fault.trouble == Trouble::Wider && width < head.cells => width = head.cells,
            Err(fault) => return Err(report(fault)),
            Ok(values) => {
                let places = plan.chosen.unwrap_or_else(|| (0..width.min(head.names.len())).collect());
                let names = places.into_iter().filter_map(|place| head.names.get(place).cloned()).collect();
                return Ok(Table { values, names });
            }
        }
    }
}

/// The lines after those that are to be skipped, and their notation but for the decimal mark.
fn opening<'a>(text: &'a [u8], options: &'a Options) -> (Lines<'a>, Notation<'a>) {
    static HASH: std::sync::LazyLock<[String; 1]> = std::sync::LazyLock::new(|| ["#".into()]);
    let announced = guess::announced(text);
    let mut at = 0;
    for _ in 0..options.skip_rows.max(announced.is_some().into()).min(text.len()) {
        at = lines::next_line(text, at);
    }
    let dialect = Dialect {
        delimiter: b',',
        quote: options.quote.map(|quote| quote as u8),
        comments: options.comments.as_deref().unwrap_or(if options.delimiter == Some('#') {
            &[]
        } else {
            &*HASH
        }),
        missing: &options.missing,
    };
    let notation =
        Notation { decimal: b'.', thousands: options.thousands, spaced: false, missing: &options.missing };
    let delimiter = options.delimiter.map(|mark| mark as u8).or(announced).unwrap_or_else(|| {
        guess::delimiter(
            &text[at..],
            dialect,
            notation,
            [options.decimal, options.thousands].contains(&Some(',')),
        )
    });
    (
        Lines { text, at, dialect: Dialect { delimiter, ..dialect } },
        Notation { spaced: delimiter == b';', ..notation },
    )
}
