//! The first lines of a table, with their cells sorted into numbers, words and gaps.

use super::Fault;
use super::lines::{Line, Lines};
use super::number::{Notation, Sort};

/// Titles and names must end within this many lines with content.
pub(super) const MOST_LINES: usize = 1000;
/// Once there are values, this much text shows what the table is like.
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
    /// Whether a blank line follows.
    pub is_set_off: bool,
    /// Where the text of the last comment before it starts.
    pub comment: Option<usize>,
}

impl Row<'_> {
    pub fn has_value(&self) -> bool {
        self.sorts.iter().any(|sort| sort.is_value())
    }

    pub fn is_labelled(&self) -> bool {
        matches!(self.sorts[0], Sort::Word | Sort::Numeral)
    }

    /// Whether its first cell is in quotes.
    pub fn is_quoted(&self) -> bool {
        self.line.starts_with(b"\"")
    }
}

/// Enough of the first rows to tell what the table is like.
pub(super) fn sample<'a>(mut lines: Lines<'a>, notation: Notation<'_>) -> Result<Vec<Row<'a>>, Fault> {
    let (mut rows, mut cells, mut comment) = (Vec::<Row<'_>>::new(), Vec::new(), None);
    let (mut bytes, mut with_values) = (0, 0);
    while rows.len() < MOST_LINES && (rows.len() < 4 || (with_values < ENOUGH && bytes < MOST_BYTES)) {
        let start = lines.at;
        match lines.next(&mut cells) {
            Ok(Some(Line::Comment(at))) => comment = Some(at),
            Ok(Some(Line::Blank)) => rows.last_mut().into_iter().for_each(|row| row.is_set_off = true),
            Ok(Some(Line::Cells)) => {
                let row = Row {
                    start,
                    end: lines.at,
                    line: lines.text[start..lines.at].trim_ascii(),
                    sorts: cells.iter().map(|cell| notation.sort(cell)).collect(),
                    filled: cells.iter().rposition(|cell| !cell.is_empty()).map_or(1, |last| last + 1),
                    cells: std::mem::take(&mut cells),
                    is_set_off: false,
                    comment: comment.take(),
                };
                bytes += row.end - start;
                with_values += if row.has_value() { row.end - start } else { 0 };
                rows.push(row);
            }
            // A fault among the rows is met again in its turn, unless they end before it.
            Err(fault) if with_values == 0 => return Err(fault),
            _ => break,
        }
    }
    Ok(rows)
}
