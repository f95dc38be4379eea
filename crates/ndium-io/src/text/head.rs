//! Where a table's rows start, how wide they are, and what their columns are called.

use super::doubts::{expect_one_reading, misfit};
use super::lines::{Dialect, Lines, line_end};
use super::number::{Notation, Sort};
use super::sample::sample;
use super::{Fault, Options, names, titles};

/// What the first lines say about a table.
pub(super) struct Head {
    /// Where its rows start, and where the first with content does.
    pub start: usize,
    pub first_row: usize,
    /// The number of cells in that row.
    pub cells: usize,
    /// That number, less any last columns that are empty in all the first lines.
    pub width: usize,
    /// One for each cell, or none.
    pub names: Vec<String>,
    /// Whether rows start with text.
    pub is_labelled: bool,
    pub is_complex: bool,
}

/// The names in a comment, where NumPy's `savetxt` puts them.
fn commented<'a>(text: &'a [u8], at: usize, dialect: Dialect<'a>, notation: Notation<'_>) -> Vec<&'a [u8]> {
    let (text, mut cells) = (&text[..line_end(text, at)], Vec::new());
    let is_split = Lines { text, at, dialect }.next(&mut cells).is_ok() && cells.len() > 1;
    if is_split && cells.iter().all(|cell| notation.sort(cell) == Sort::Word) { cells } else { Vec::new() }
}

pub(super) fn read(lines: Lines<'_>, notation: Notation<'_>, options: &Options) -> Result<Head, Fault> {
    let Lines { text, at, dialect } = lines;
    let rows = sample(lines, notation)?;
    let no_rows = || Fault::line(rows.first().map_or(at, |row| row.start), "the file has no rows of numbers");
    let (first, header) = match options.header {
        Some(has_header) => {
            let data = rows.get(usize::from(has_header)).ok_or_else(no_rows)?;
            if !rows[0].is_as_wide_as(data) {
                return Err(misfit(&rows[0], data));
            }
            (usize::from(has_header), has_header.then(|| &rows[0]))
        }
        None => {
            let (first, data) = titles::first_row(&rows, notation).ok_or_else(no_rows)?;
            let header = titles::header(&rows[..first], data, notation)?;
            if header.is_none() {
                expect_one_reading(
                    rows[..first].last(),
                    &rows[first..],
                    dialect.delimiter,
                    notation,
                    options,
                )?;
            }
            (first, header)
        }
    };
    let data =
        &rows[first..rows.len().min(first.saturating_add(options.max_rows.unwrap_or(usize::MAX).max(1)))];
    let cells = data[0].cells.len();
    let names = match (header, data[0].comment) {
        (Some(header), _) => header.cells.clone(),
        (_, Some(at)) => Some(commented(text, at, dialect, notation))
            .filter(|names| names.len() == cells)
            .unwrap_or_default(),
        _ => Vec::new(),
    };
    let mut names: Vec<_> = names.into_iter().map(|name| names::read(name, dialect.quote)).collect();
    if !names.is_empty() {
        names.resize(cells, String::new());
    }
    let is_complex =
        |(cell, sort): (&&[u8], &Sort)| *sort == Sort::Number && cell.iter().any(|byte| b"ij".contains(byte));
    Ok(Head {
        start: rows[..first].last().map_or(at, |row| row.end),
        first_row: data[0].start,
        cells,
        width: data.iter().chain(header).map(|row| row.filled).max().unwrap_or(1).min(cells),
        names,
        is_labelled: matches!(data[0].sorts[0], Sort::Word | Sort::Numeral),
        is_complex: data.iter().any(|row| row.cells.iter().zip(&row.sorts).any(is_complex)),
    })
}
