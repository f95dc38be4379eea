//! The first lines of a table, with their cells sorted into numbers, words and gaps.

use super::Fault;
use super::lines::{Line, Lines};
use super::number::{Notation, Sort};

/// Titles and names must end within this many lines with content.
const MOST_LINES: usize = 1000;
/// Once there are numbers, this much text shows what the table is like.
const ENOUGH: usize = 16 << 10;
/// The sample stops here whatever it has found, unless it is only a few long lines.
const MOST_BYTES: usize = 1 << 20;

/// A line with content, and the sort of each cell.
pub(super) struct Row<'a> {
    pub start: usize,
    pub end: usize,
    pub line: &'a [u8],
    pub cells: Vec<&'a [u8]>,
    pub sorts: Vec<Sort>,
    /// How many cells there are up to the last that is not empty.
    pub filled: usize,
    /// Whether a blank line or a comment follows.
    pub is_set_off: bool,
    /// Where the text of the last comment before it starts.
    pub comment: Option<usize>,
}

impl Row<'_> {
    pub fn count(&self, sort: Sort) -> usize {
        self.sorts.iter().filter(|&&own| own == sort).count()
    }

    pub fn has(&self, sort: Sort) -> bool {
        self.sorts.contains(&sort)
    }

    pub fn starts_with(&self, sort: Sort) -> bool {
        self.sorts.iter().find(|&&own| own != Sort::Empty) == Some(&sort)
    }

    pub fn is_as_wide_as(&self, other: &Row<'_>) -> bool {
        self.filled <= other.cells.len() && other.filled <= self.cells.len()
    }

    /// Whether this could name the columns of `data`. A title that a spreadsheet padded could not.
    pub fn could_name(&self, data: &Row<'_>) -> bool {
        self.is_as_wide_as(data) && !self.has(Sort::Number) && (self.filled > 1 || data.filled <= 1)
    }

    pub fn is_quoted(&self) -> bool {
        self.line.contains(&b'"')
    }

    /// The runs of letters and digits.
    pub fn tokens(&self) -> impl Iterator<Item = &[u8]> {
        self.line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
    }
}

/// Enough of the first rows to tell what the table is like.
pub(super) fn sample<'a>(mut lines: Lines<'a>, notation: Notation<'_>) -> Result<Vec<Row<'a>>, Fault> {
    let (mut rows, mut cells, mut comment) = (Vec::<Row<'_>>::new(), Vec::new(), None);
    let (mut bytes, mut numeric_bytes, mut has_numbers) = (0, 0, false);
    while rows.len() < MOST_LINES && (rows.len() < 4 || (numeric_bytes < ENOUGH && bytes < MOST_BYTES)) {
        let start = lines.at;
        let line = match lines.next(&mut cells) {
            Ok(Some(line)) => line,
            // A fault among the rows is met again in its turn, unless they end before it.
            Err(fault) if !has_numbers => return Err(fault),
            _ => break,
        };
        if line != Line::Cells {
            comment = if let Line::Comment(at) = line { Some(at) } else { comment };
            rows.last_mut().into_iter().for_each(|row| row.is_set_off = true);
            continue;
        }
        let row = Row {
            start,
            end: lines.at,
            line: &lines.text[start..lines.at],
            sorts: cells.iter().map(|cell| notation.sort(cell)).collect(),
            filled: cells.iter().rposition(|cell| !cell.is_empty()).map_or(1, |last| last + 1),
            cells: std::mem::take(&mut cells),
            is_set_off: false,
            comment: comment.take(),
        };
        has_numbers |= row.has(Sort::Number);
        bytes += row.line.len();
        numeric_bytes += if row.has(Sort::Number) { row.line.len() } else { 0 };
        rows.push(row);
    }
    Ok(rows)
}
