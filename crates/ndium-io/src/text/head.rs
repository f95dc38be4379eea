//! Where a table's rows start, how wide they are, and what their columns are called.

use super::doubts::{expect_no_header, misfit};
use super::lines::{Dialect, Lines, line_end};
use super::number::{Notation, Sort};
use super::sample::sample;
use super::titles::{self, Shape};
use super::{Fault, Options, Trouble, names};

/// What the first lines say about a table.
pub(super) struct Head {
    /// Where its rows start, and where the first with content does.
    pub start: usize,
    pub first_row: usize,
    /// From here on, a line of delimiters alone is not in doubt.
    pub end: usize,
    /// The number of cells in the first row, up to as many as have names.
    pub cells: usize,
    /// That number, less any last columns that are empty in all the first lines.
    pub width: usize,
    /// One for each cell, or none.
    pub names: Vec<String>,
    pub is_complex: bool,
}

/// The names in a comment, where NumPy's `savetxt` puts them.
fn commented<'a>(text: &'a [u8], at: usize, dialect: Dialect<'a>, notation: Notation<'_>) -> Vec<&'a [u8]> {
    let (text, mut cells) = (&text[..line_end(text, at)], Vec::new());
    let is_split = Lines { text, at, dialect }.next(&mut cells).is_ok() && cells.len() > 1;
    if is_split && cells.iter().all(|cell| !notation.sort(cell).is_value()) { cells } else { Vec::new() }
}

pub(super) fn read(lines: Lines<'_>, notation: Notation<'_>, options: &Options) -> Result<Head, Fault> {
    let Lines { text, at, dialect } = lines;
    let rows = sample(lines, notation)?;
    let shape = Shape::of(&rows, dialect.delimiter);
    let (header, first) = match options.header {
        Some(has_header) => (has_header.then_some(0), usize::from(has_header)),
        None => titles::split(&rows, &shape, options)?,
    };
    if first >= rows.len() {
        let problem = "the file has no rows of numbers, apart from any `comments` and empty lines";
        return Err(Fault { trouble: Trouble::NoRows, ..Fault::line(at, problem) });
    }
    let data =
        &rows[first..rows.len().min(first.saturating_add(options.max_rows.unwrap_or(usize::MAX).max(1)))];
    let (quote, mut cells) = (options.quote, data[0].cells.len());
    let mut width = data.iter().map(|row| row.filled).max().unwrap_or(1);
    let mut names = Vec::new();
    if let Some(place) = header {
        let (header, omits_first) = (&rows[place], shape.omits_first(&rows[place..]));
        names = names::all(header.cells.iter().copied(), omits_first, quote);
        width = width.max(header.filled + usize::from(omits_first));
        if header.filled > cells || data[0].filled > names.len() {
            return Err(misfit(header, &data[0]));
        }
        cells = cells.min(names.len());
        names.truncate(cells);
    } else {
        if options.header.is_none() {
            expect_no_header(rows[..first].last(), data, dialect.delimiter, notation, options)?;
        }
        let comment = data[0].comment.map(|at| commented(text, at, dialect, notation));
        if let Some(comment) = comment.filter(|comment| comment.len() == cells) {
            names = names::all(comment.into_iter(), false, quote);
        }
    }
    let width = width.min(cells);
    // Spreadsheets leave empty rows at the end. So does pandas, but hardly in a table with no other gap.
    let has_gaps = data.iter().any(|row| row.sorts.iter().take(width).any(|&sort| sort == Sort::Empty));
    let is_content =
        |&byte: &u8| byte != dialect.delimiter && Some(byte) != dialect.quote && !byte.is_ascii_whitespace();
    let is_complex = |(cell, sort): (&&[u8], &Sort)| {
        sort.is_value() && matches!(cell, [.., b'i' | b'j'] | [.., b'j', b')'])
    };
    Ok(Head {
        start: rows[..first].last().map_or(at, |row| row.end),
        first_row: data[0].start,
        end: if has_gaps { text.len() } else { text.iter().rposition(is_content).unwrap_or(0) },
        cells,
        width,
        names,
        is_complex: data.iter().any(|row| row.cells.iter().zip(&row.sorts).any(is_complex)),
    })
}
