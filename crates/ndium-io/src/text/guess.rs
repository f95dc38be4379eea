//! Working out the delimiter and the decimal mark.
//!
//! A guess only chooses how to read. Every row is then checked against it, so a wrong one is an error.

use memchr::{memchr, memchr2};

use super::lines::{Dialect, Lines, SPACES, line_end, next_line};
use super::number::{Notation, Sort};
use super::{Fault, Options, Trouble};
use crate::quoted;

/// The delimiter is judged from this much text.
const SAMPLE: usize = 32 << 10;

/// The lines after those that are to be skipped, and their notation but for the decimal mark.
pub(super) fn opening<'a>(
    text: &'a [u8],
    comments: &'a [String],
    options: &'a Options,
) -> (Lines<'a>, Notation<'a>) {
    // A first line such as `sep=;` tells Excel the delimiter.
    let announced = match &text[..line_end(text, 0)] {
        [b's', b'e', b'p', b'=', mark] | [b'"', b's', b'e', b'p', b'=', mark, b'"'] => Some(*mark),
        _ => None,
    };
    let announced = announced.filter(|mark| b",;\t|: ".contains(mark));
    let skipped = options.skip_rows.max(announced.is_some().into()).min(text.len());
    let at = (0..skipped).fold(0, |at, _| next_line(text, at));
    let Options { thousands, ref missing, .. } = *options;
    let reading = |text, at, delimiter| {
        let dialect = Dialect { delimiter, quote: options.quote.map(|quote| quote as u8), comments, missing };
        let spaced = matches!(delimiter, b';' | b'\t');
        (Lines { text, at, dialect }, Notation { decimal: b'.', thousands, spaced, missing })
    };
    // The delimiter makes the most of the first lines into numbers. Of equals, it is the least ambiguous.
    let detect = || {
        // Comments may be long, and must not fill the sample.
        let start = reading(text, at, b',').0.next_cells(&mut Vec::new()).ok().flatten().unwrap_or(at);
        let sample = &text[start..text.len().min(start + SAMPLE)];
        // A single column is read with a delimiter that it lacks.
        let absent = if [options.decimal, thousands].contains(&Some(',')) { b';' } else { b',' };
        let is_there =
            |&mark: &u8| memchr2(mark, if mark == SPACES { b'\t' } else { mark }, sample).is_some();
        let marks =
            [SPACES, b',', b'|', b';', b'\t'].into_iter().filter(|mark| *mark == absent || is_there(mark));
        let is_alone = marks.clone().count() == 1;
        marks.max_by_key(|&mark| if is_alone { 0 } else { score(reading(sample, 0, mark), absent) })
    };
    reading(text, at, options.delimiter.map(|mark| mark as u8).or(announced).or_else(detect).unwrap_or(b','))
}

/// For each line, the share of its digits that are in numbers, more if all are values, and a point if it is split
/// by a mark with no other use. Only the delimiter `absent` may leave a line whole.
fn score((mut lines, notation): (Lines<'_>, Notation<'_>), absent: u8) -> usize {
    const WHOLE: usize = 1000;
    let (mut cells, mut total, delimiter) = (Vec::new(), 0, lines.dialect.delimiter);
    let digits = |text: &[u8]| text.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_telling = delimiter != SPACES && (delimiter, absent) != (b',', b';');
    while let Ok(Some(start)) = lines.next_cells(&mut cells) {
        let (line, mut in_numbers, mut all_values) = (&lines.text[start..lines.at], 0, true);
        for (cell, sort) in cells.iter().map(|cell| (cell, notation.sort(cell))) {
            in_numbers += if sort == Sort::Number { digits(cell) } else { 0 };
            all_values &= sort.is_value() || sort == Sort::Empty;
        }
        // Text has spaces in it, so they must explain every other delimiter on the line.
        let unquoted = line.split(|&byte| byte == b'"').step_by(2);
        let has_rival = || unquoted.flatten().any(|byte| b",;|\t".contains(byte));
        if (cells.len() > 1 || delimiter == absent) && (delimiter != SPACES || all_values || !has_rival()) {
            // Taking a cell such as `#5` for a comment earns nothing.
            let is_whole = all_values && !line.contains(&b'#');
            total += WHOLE * in_numbers / digits(line).max(1) + 2 * WHOLE * usize::from(is_whole);
            total += usize::from(cells.len() > 1 && is_telling);
        }
    }
    total
}

/// The decimal mark that the options imply, or else that of the first wanted cell with only one reading.
pub(super) fn decimal(
    mut lines: Lines<'_>,
    notation: Notation<'_>,
    wanted: &[bool],
    options: &Options,
) -> Result<u8, Fault> {
    match (options.decimal, options.thousands) {
        (Some(','), _) | (None, Some('.')) => return Ok(b','),
        (Some(_), _) | (None, Some(',')) => return Ok(b'.'),
        _ => {}
    }
    let (rest, Dialect { delimiter, quote, .. }) = (&lines.text[lines.at..], lines.dialect);
    let is_open = || match delimiter {
        b',' => quote.and_then(|quote| memchr(quote, rest)).is_some(),
        // Semicolons are used where a point stands between thousands.
        b';' => memchr2(b',', b'.', rest).is_some(),
        _ => memchr(b',', rest).is_some(),
    };
    // The first numbers mostly settle it. Only if they do not is the whole text searched for a reason to go on.
    let (mut cells, mut doubt, mut search_at) = (Vec::new(), None, Some(lines.at + 1024));
    for _ in 0..options.max_rows.unwrap_or(usize::MAX) {
        if search_at.take_if(|at| lines.at > *at).is_some() && !is_open() {
            break;
        }
        let Ok(Some(start)) = lines.next_cells(&mut cells) else { break };
        for (column, cell) in cells.iter().enumerate().take(wanted.len()) {
            let is_missing = || notation.missing.iter().any(|mark| mark.as_bytes() == *cell);
            if !wanted[column] || !cell.iter().any(|byte| b".,".contains(byte)) || is_missing() {
                continue;
            }
            match notation.readings(cell) {
                [true, false] => return Ok(b'.'),
                [false, true] => return Ok(b','),
                [true, true] if doubt.is_none() && (delimiter == b';' || cell.contains(&b',')) => {
                    let problem = "may have three decimals or a mark between thousands; set `decimal`";
                    let fault = Fault::cell(start, column, format!("{} {problem}", quoted(cell)));
                    doubt = Some(Fault { trouble: Trouble::Cut, ..fault });
                }
                _ => {}
            }
        }
    }
    doubt.map_or(Ok(b'.'), Err)
}
