//! Telling titles and the header from the rows.
//!
//! A title has no value in a chosen column, and is not shaped like the table. The first line that is no title is the
//! header or the first row, and all below are rows. So damage in a row is an error, and never makes it a title.

use std::collections::HashMap;

use super::lines::SPACES;
use super::number::Sort;
use super::sample::Row;
use super::{Column, Fault, Options, names};

/// What most of the first lines with values are like.
pub(super) struct Shape {
    cells: usize,
    /// The cells up to the last that one of them fills.
    filled: usize,
    delimiter: u8,
}

impl Shape {
    pub fn of(rows: &[Row<'_>], delimiter: u8) -> Shape {
        let mut widths = HashMap::<_, (usize, usize, usize)>::new();
        for (place, row) in rows.iter().enumerate() {
            let (count, last, filled) = widths.entry(row.cells.len()).or_default();
            (*count, *last) = (*count + usize::from(row.has_value()), place);
            *filled = row.filled.max(*filled);
        }
        let (cells, (.., filled)) = widths.into_iter().max_by_key(|width| width.1).unwrap_or_default();
        Shape { cells, filled, delimiter }
    }

    pub fn fits(&self, row: &Row<'_>) -> bool {
        row.filled <= self.cells && self.filled <= row.cells.len()
    }

    /// Whether the first of `rows` names all columns but one of row names, as R's `write.table` does.
    ///
    /// Between commas, only R's quotes tell that from rows that a decimal comma has made longer.
    pub fn omits_first(&self, rows: &[Row<'_>]) -> bool {
        let [names, next, ..] = rows else { return false };
        let is_bare = self.delimiter != b',' && names.filled > 1 && next.is_labelled();
        // A last column of gaps looks like a delimiter at the end of each row, but for R's first row name.
        (!self.fits(names) || (self.delimiter.is_ascii_whitespace() && next.line.starts_with(b"\"1\"")))
            && names.cells.len() + 1 == self.cells
            && self.fits(next)
            && !names.has_value()
            && (next.has_value() || next.filled == 1)
            && (is_bare || names.is_quoted() && next.is_quoted())
    }
}

/// The place of the header among `rows`, if there is one, and that of the first row.
pub(super) fn split(
    rows: &[Row<'_>],
    shape: &Shape,
    options: &Options,
) -> Result<(Option<usize>, usize), Fault> {
    let columns = options.columns.as_deref().unwrap_or_default();
    let is_shaped = |i: usize| shape.fits(&rows[i]) || shape.omits_first(&rows[i..]);
    // A caller who chooses by name has said which line the header is.
    let by_name = columns.iter().any(|column| matches!(column, Column::Named(_)));
    let choice = |names: &[String]| names::indices(columns, names, shape.filled, shape.cells).ok();
    let named = (0..rows.len()).filter(|&i| by_name && is_shaped(i)).find_map(|i| {
        let pairs = rows[i].cells.iter().zip(&rows[i].sorts);
        let words = pairs.map(|(cell, &sort)| if sort == Sort::Number { &b"\0"[..] } else { cell });
        Some((i, choice(&names::all(words, shape.omits_first(&rows[i..]), options.quote))?))
    });
    let chosen = named.as_ref().map(|named| named.1.clone()).or_else(|| choice(&[]));
    let chosen = chosen.filter(|chosen| !chosen.is_empty()).unwrap_or_else(|| (0..shape.cells).collect());
    let has_chosen_value = |row: &Row<'_>| {
        chosen.iter().any(|&column| row.sorts.get(column).is_some_and(|sort| sort.is_value()))
    };

    let header = if let Some((header, _)) = named {
        if let Some(row) = rows[..header].iter().find(|row| has_chosen_value(row)) {
            let problem = "this line has a value, but is above the header; pass over it with `skip_rows`";
            return Err(Fault::line(row.start, problem));
        }
        header
    } else {
        let is_sure = |row: &Row<'_>| has_chosen_value(row) || (row.has_value() && shape.fits(row));
        let sure = rows.iter().position(is_sure).unwrap_or(rows.len());
        // A spreadsheet pads a title with empty cells.
        let is_wide =
            |i: usize| is_shaped(i) && (rows[i].filled > 1 || shape.filled == 1 || !shape.fits(&rows[i]));
        let heads = |i: usize| chosen.iter().any(|&column| rows[i].sorts.get(column) == Some(&Sort::Word));
        // Whatever its shape, text is a title if a blank line parts it from names that stand on their rows.
        let parted =
            (1..sure).rfind(|&i| rows[i - 1].is_set_off && !rows[i].is_set_off && is_wide(i) && heads(i));
        match parted.or_else(|| (0..sure).find(|&i| is_wide(i))).unwrap_or(sure) {
            top if top < sure && could_name(&rows[top], &rows[top + 1..], heads(top)) => top,
            top => return Ok((None, top)),
        }
    };
    let has_units = rows.get(header + 1).is_some_and(|row| are_units(row, shape.delimiter));
    Ok((Some(header), header + 1 + usize::from(has_units)))
}

/// Whether a line with no value `heads` a chosen column with a word or has one over a value, and no date over a date.
fn could_name(row: &Row<'_>, below: &[Row<'_>], heads: bool) -> bool {
    let is_over = |own, under: fn(Sort) -> bool, rows: &[Row<'_>]| {
        rows.iter().any(|next| row.sorts.iter().zip(&next.sorts).any(|pair| *pair.0 == own && under(*pair.1)))
    };
    (heads || is_over(Sort::Word, Sort::is_value, below))
        && !is_over(Sort::Numeral, |sort| sort == Sort::Numeral, &below[..below.len().min(1)])
}

/// Whether each cell is a unit in brackets, or between spaces a rule of dashes.
fn are_units(row: &Row<'_>, delimiter: u8) -> bool {
    row.cells.iter().zip(&row.sorts).all(|(cell, sort)| match cell {
        [b'(', .., b')'] | [b'[', .., b']'] => matches!(sort, Sort::Word | Sort::Sign),
        [b'-', b'-', b'-', ..] => delimiter == SPACES && *sort == Sort::Sign,
        _ => cell.is_empty() && row.filled > 1,
    })
}
