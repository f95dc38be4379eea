//! Telling titles and column names from the first row of data.
//!
//! A line that may be data is always taken for data, so that damage in it is an error and not a lost row.

use super::guess::is_prose;
use super::number::{Notation, Sort};
use super::sample::Row;
use super::{Fault, names};
use crate::quoted;

/// The place of the first row of data, and the first row that is sure to have values.
pub(super) fn first_row<'r, 'a>(rows: &'r [Row<'a>], notation: Notation<'_>) -> Option<(usize, &'r Row<'a>)> {
    let mut first = first_with_values(rows)?;
    let data = &rows[first];
    let top = rows.iter().position(|row| row.could_name(data) && row.has(Sort::Word));
    while may_be_data(&rows[..first], data, notation, top.is_some_and(|top| top + 1 < first)) {
        first -= 1;
    }
    Some((first, data))
}

/// The first row that has values and is not a title.
fn first_with_values(rows: &[Row<'_>]) -> Option<usize> {
    let find = |test: &dyn Fn(&Row<'_>) -> bool| rows.iter().position(test);
    // A title may hold one number, as in `Samples,100`.
    let Some(sure) = find(&|row| row.count(Sort::Number) > usize::from(row.starts_with(Sort::Word))) else {
        return find(&|row| row.has(Sort::Number))
            .or_else(|| find(&|row| !row.has(Sort::Word) && !row.has(Sort::Sign)))
            .or_else(|| find(&|row| row.has(Sort::Marker) || row.has(Sort::Numeral)));
    };
    let (above, data) = (&rows[..sure], &rows[sure]);
    let header = above.iter().rposition(|row| row.could_name(data) && row.has(Sort::Word));
    let is_plain = data.starts_with(Sort::Number);
    let is_like_data = |row: &&Row<'_>| row.has(Sort::Number) && !is_prose(row.count(Sort::Word), row.filled);
    let are_few = above.iter().filter(is_like_data).count() < rows.len() - sure;
    let is_title = |i: usize| match (header, above[i].is_as_wide_as(data)) {
        (Some(header), is_as_wide) => i < header && (is_plain || !is_as_wide),
        (None, is_as_wide) => is_plain && are_few && !is_as_wide,
    };
    Some((0..sure).find(|&i| above[i].has(Sort::Number) && !is_title(i)).unwrap_or(sure))
}

/// Whether the last of `rows`, which stands just above the `data`, may be more of it.
fn may_be_data(rows: &[Row<'_>], data: &Row<'_>, notation: Notation<'_>, has_header_above: bool) -> bool {
    let Some(row) = rows.last().filter(|row| !row.has(Sort::Number)) else { return false };
    if !row.is_as_wide_as(data) {
        let has_words = row.tokens().any(|token| notation.sort(token) == Sort::Word);
        let has_values = row.has(Sort::Numeral) || row.has(Sort::Marker);
        return has_values && (!has_words || has_header_above);
    }
    let over_values = || {
        let pairs = row.sorts.iter().zip(&data.sorts);
        pairs.filter(|pair| matches!(pair.1, Sort::Number | Sort::Marker)).map(|pair| *pair.0)
    };
    if over_values().any(|sort| sort == Sort::Word) {
        return false;
    }
    if data.filled > 1 && row.count(Sort::Sign) + row.count(Sort::Empty) == row.cells.len() {
        // Under names, these are units or a rule, unless they are all what people write for no value.
        let is_gap = |cell: &&[u8]| {
            ["", "?", ".", "..", "-", "*", "/", "–", "—"].iter().any(|gap| gap.as_bytes() == *cell)
        };
        return !has_header_above || row.cells.iter().all(is_gap);
    }
    // Names over text or gaps alone, with nothing over the numbers, are a row of missing values.
    !row.has(Sort::Word) || row.sorts.iter().zip(&data.sorts).all(|pair| pair != (&Sort::Word, &Sort::Empty))
}

/// The row of names among the `titles`, if there is one.
pub(super) fn header<'r, 'a>(
    titles: &'r [Row<'a>],
    data: &Row<'_>,
    notation: Notation<'_>,
) -> Result<Option<&'r Row<'a>>, Fault> {
    let Some(last) = titles.iter().rposition(|row| row.could_name(data)) else { return Ok(None) };
    let (row, touches_data) = (&titles[last], last + 1 == titles.len() && !titles[last].is_set_off);
    let above = titles[..last].last().filter(|above| above.could_name(data) && !above.is_set_off);
    let above =
        above.filter(|above| above.filled >= row.filled && above.count(Sort::Word) + 1 >= above.filled);
    if above.is_some() && data.filled > 1 && names::are_units(&row.cells) {
        return Ok(above);
    }
    // A line of words can be a row beside labels, in one column, or if they look like marks for no value.
    let is_dated = row.sorts.iter().zip(&data.sorts).any(|pair| pair == (&Sort::Numeral, &Sort::Numeral));
    let is_marked =
        row.has(Sort::Marker) || row.has(Sort::Sign) || row.cells.iter().all(|&cell| cell == row.cells[0]);
    let holds_number =
        || row.line.split(u8::is_ascii_whitespace).any(|word| notation.sort(word) == Sort::Number);
    let is_doubtful = match data.filled {
        1 => above.is_some() || (holds_number() && !row.is_quoted()),
        _ => above.is_some() && (data.has(Sort::Word) || is_dated || is_marked),
    };
    if is_doubtful && touches_data {
        let problem =
            "may be names or a damaged row; pass over any titles with `skip_rows`, and set `header`";
        return Err(Fault::line(row.start, format!("{} {problem}", quoted(row.line.trim_ascii()))));
    }
    Ok(Some(row))
}
