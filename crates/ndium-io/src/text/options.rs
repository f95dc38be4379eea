//! What a caller can settle about a table, in place of the guesses.

use ndium_core::{Error, Result};

use crate::MAX_UNPACKED;

/// One column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// Its place, from 0. A negative one counts from the end.
    At(i64),
    /// Its name in the header. If none is exactly that, letter case is ignored.
    Named(String),
}

macro_rules! places {
    ($($type:ty),+) => {$(
        impl From<$type> for Column {
            fn from(place: $type) -> Column {
                Column::At(i64::try_from(place as i128).unwrap_or(i64::MAX))
            }
        }
    )+};
}

places!(i32, isize, usize);

impl From<&str> for Column {
    fn from(name: &str) -> Column {
        Column::Named(name.into())
    }
}

impl From<String> for Column {
    fn from(name: String) -> Column {
        Column::Named(name)
    }
}

/// How to read delimited text. What is not set is worked out from the file.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the method of each name explains it")]
pub struct Options {
    pub delimiter: Option<char>,
    pub decimal: Option<char>,
    pub thousands: Option<char>,
    pub quote: Option<char>,
    pub comments: Option<Vec<String>>,
    pub encoding: Option<String>,
    pub skip_rows: usize,
    pub skip_footer: usize,
    pub header: Option<bool>,
    pub max_rows: Option<usize>,
    pub columns: Option<Vec<Column>>,
    pub missing: Vec<String>,
    pub fill: Option<String>,
    pub fill_text: bool,
    pub keep_empty_rows: Option<bool>,
    pub max_unpacked: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            delimiter: None,
            decimal: None,
            thousands: None,
            quote: Some('"'),
            comments: None,
            encoding: None,
            skip_rows: 0,
            skip_footer: 0,
            header: None,
            max_rows: None,
            columns: None,
            missing: Vec::new(),
            fill: None,
            fill_text: false,
            keep_empty_rows: None,
            max_unpacked: MAX_UNPACKED,
        }
    }
}

pub(super) fn strings(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    texts.into_iter().map(Into::into).collect()
}

/// Checks the marks that reading and writing have in common.
pub(super) fn check_marks(op: &'static str, delimiter: Option<char>, decimal: Option<char>) -> Result<()> {
    match (delimiter, decimal) {
        (Some(mark), _) if !is_mark(mark) => Err(Error::argument(
            op,
            format!("the delimiter must be an ASCII mark that is in no number, not {mark:?}"),
        )),
        (_, Some(mark)) if !".,".contains(mark) => {
            Err(Error::argument(op, format!("the decimal mark must be '.' or ',', not {mark:?}")))
        }
        _ => Ok(()),
    }
}

fn is_mark(mark: char) -> bool {
    mark.is_ascii() && !mark.is_ascii_alphanumeric() && !"+-.\r\n\0".contains(mark)
}

impl Options {
    /// What stands between cells. A space means any run of spaces and tabs.
    pub fn delimiter(self, delimiter: char) -> Options {
        Options { delimiter: Some(delimiter), ..self }
    }

    /// The decimal mark: `.` or `,`.
    pub fn decimal(self, decimal: char) -> Options {
        Options { decimal: Some(decimal), ..self }
    }

    /// The one mark that may stand between groups of three digits.
    pub fn thousands(self, thousands: char) -> Options {
        Options { thousands: Some(thousands), ..self }
    }

    /// What a cell may be wrapped in: `"` at first.
    pub fn quote(self, quote: Option<char>) -> Options {
        Options { quote, ..self }
    }

    /// What starts a comment, in place of `#`. With no marks, nothing does.
    pub fn comments(self, marks: impl IntoIterator<Item = impl Into<String>>) -> Options {
        Options { comments: Some(strings(marks)), ..self }
    }

    /// The encoding, by a name such as `utf-16le` or `windows-1251`, in place of UTF-8. A byte-order mark overrides it.
    pub fn encoding(self, name: impl Into<String>) -> Options {
        Options { encoding: Some(name.into()), ..self }
    }

    /// Passes over this many lines at the start, whatever they hold.
    pub fn skip_rows(self, skip_rows: usize) -> Options {
        Options { skip_rows, ..self }
    }

    /// Passes over this many lines at the end. Blank lines and comments do not count.
    pub fn skip_footer(self, skip_footer: usize) -> Options {
        Options { skip_footer, ..self }
    }

    /// Whether the first line with cells holds names, or else data. Either way, no line is taken for a title.
    pub fn header(self, header: bool) -> Options {
        Options { header: Some(header), ..self }
    }

    /// Stops after this many rows of data.
    pub fn max_rows(self, max_rows: usize) -> Options {
        Options { max_rows: Some(max_rows), ..self }
    }

    /// Reads only these columns, by place or name, in this order. The others may hold any text.
    pub fn columns(self, columns: impl IntoIterator<Item = impl Into<Column>>) -> Options {
        Options { columns: Some(columns.into_iter().map(Into::into).collect()), ..self }
    }

    /// More spellings of a missing value, such as `?` or `-999`.
    pub fn missing(self, spellings: impl IntoIterator<Item = impl Into<String>>) -> Options {
        Options { missing: strings(spellings), ..self }
    }

    /// The number that a missing value is read as, in place of NaN. With it, empty last columns are kept.
    pub fn fill(self, value: impl std::fmt::Display) -> Options {
        Options { fill: Some(value.to_string()), ..self }
    }

    /// Whether a cell that is no number gets the [`fill`](Self::fill) too, or else is an error.
    pub fn fill_text(self, fill_text: bool) -> Options {
        Options { fill_text, ..self }
    }

    /// Whether a row of empty cells is one of missing values, or else a blank line. Unset, one among the rows is an error.
    pub fn keep_empty_rows(self, keep_empty_rows: bool) -> Options {
        Options { keep_empty_rows: Some(keep_empty_rows), ..self }
    }

    /// The most bytes that gzip may unpack to: 16 GiB at first.
    pub fn max_unpacked(self, max_unpacked: u64) -> Options {
        Options { max_unpacked, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_marks(super::OP, self.delimiter, self.decimal)?;
        let is_bad_thousands =
            |mark: char| mark.is_alphanumeric() || "+-".contains(mark) || Some(mark) == self.decimal;
        let is_bad_quote =
            |mark: char| !is_mark(mark) || " \t,;|".contains(mark) || Some(mark) == self.delimiter;
        let problem = if self.thousands.is_some_and(is_bad_thousands) {
            "the thousands mark cannot be a letter, a digit, a sign or the decimal mark"
        } else if self.quote.is_some_and(is_bad_quote) {
            "the quote must be an ASCII mark that is in no number, and no delimiter"
        } else if self
            .comments
            .iter()
            .flatten()
            .any(|mark| mark.is_empty() || mark.contains(char::is_whitespace))
        {
            "a comment's mark cannot be empty or hold a space"
        } else if self.columns.as_ref().is_some_and(Vec::is_empty) {
            "`columns` must name at least one"
        } else {
            return Ok(());
        };
        Err(Error::argument(super::OP, problem))
    }
}
