//! Parsing the rows of a table on all threads, straight into the array.

use ndium_core::layout::Index;
use ndium_host::threads;
use ndium_ops::create;
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynArray, elementwise};

use super::cell::Cell;
use super::head::Head;
use super::lines::{Dialect, Line, Lines, SPACES, count_ends, line_end, next_line};
use super::number::{Notation, Sort};
use super::{Fault, Options, Trouble};
use crate::memory;

/// The text that one task takes: about a quarter of a millisecond's work.
const PART: usize = 256 << 10;

/// All that is settled before the rows are read.
pub(super) struct Plan<'a> {
    pub dialect: Dialect<'a>,
    pub notation: Notation<'a>,
    pub options: &'a Options,
    pub head: &'a Head,
    /// For each cell that a row must have, whether it is read. Any further ones must be empty.
    pub wanted: Vec<bool>,
    /// The indices of the result's columns, unless they are all, in order.
    pub chosen: Option<Vec<usize>>,
}

/// Reads the rows from `head.start`.
pub(super) fn read<T: Cell>(text: &[u8], plan: &Plan<'_>) -> Result<DynArray, Fault> {
    match read_in_parts::<T>(text, plan, PART) {
        // A part may have been cut within quotes. Each before it ended outside them, so it did start aright.
        Err(Fault { trouble: Trouble::Cut, .. }) => read_in_parts::<T>(text, plan, text.len()),
        outcome => outcome,
    }
}

fn read_in_parts<T: Cell>(text: &[u8], plan: &Plan<'_>, size: usize) -> Result<DynArray, Fault> {
    let (mut parts, mut start) = (Vec::new(), plan.head.start);
    while start < text.len() {
        let end = next_line(text, text.len().min(start + size));
        parts.push(start..end);
        start = end;
    }
    // A row takes a line, and a byte for each cell.
    let most_rows = threads::map(parts.clone(), &|part| {
        let lines =
            count_ends(&text[part.clone()]) + usize::from(!matches!(text[part.end - 1], b'\n' | b'\r'));
        lines.min(part.len() / plan.wanted.len() + 1)
    });
    let (room, width) = (most_rows.iter().sum(), plan.chosen.as_ref().map_or(plan.wanted.len(), Vec::len));
    let mut array = create::zeros(super::OP, CPU, &[room, width], T::TYPE)?;
    let values = memory::elements_mut::<T>(&mut array);
    let mut rest = &mut *values;
    let shares = most_rows.iter().map(|rows| rest.split_off_mut(..rows * width).expect("the shares add up"));
    let outcomes = threads::map(parts.into_iter().zip(shares).collect(), &|(part, share)| {
        let mut rows = 0;
        let lines = Lines { text: &text[..part.end], at: part.start, dialect: plan.dialect };
        let outcome = plan.read_part(lines, share.chunks_exact_mut(width), &mut rows);
        (rows, outcome)
    });
    let (limit, mut rows, mut from) = (plan.options.max_rows.unwrap_or(usize::MAX), 0, 0);
    for ((found, outcome), most) in outcomes.into_iter().zip(most_rows) {
        if from != rows {
            values.copy_within(from * width..(from + found) * width, rows * width);
        }
        (rows, from) = (rows + found, from + most);
        if rows >= limit {
            break;
        }
        outcome?;
    }
    let rows = rows.min(limit);
    let array = array.slice(&[Index::between(0, rows)])?;
    Ok(if rows < room - room / 8 { elementwise::copy(&array)? } else { array })
}

impl Plan<'_> {
    /// Fills `places` from the first, and keeps count of those `done`.
    fn read_part<'a, 'v, T: Cell>(
        &self,
        mut lines: Lines<'a>,
        mut places: impl Iterator<Item = &'v mut [T]>,
        done: &mut usize,
    ) -> Result<(), Fault> {
        let like_number =
            |mark: &String| mark.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
        let is_plain = self.notation.decimal == b'.'
            && !self.notation.missing.iter().chain(self.dialect.comments).any(like_number);
        let (mut cells, mut scratch, mut row) =
            (Vec::new(), Vec::new(), vec![T::default(); self.wanted.len()]);
        while lines.at < lines.text.len() {
            if is_plain && let Some(next) = self.plain_row(lines.text, lines.at, &mut row) {
                lines.at = next;
            } else if !self.any_row(&mut lines, &mut cells, &mut scratch, &mut row)? {
                continue;
            }
            let place = places.next().expect("there is room for every line that is long enough");
            match &self.chosen {
                None => place.copy_from_slice(&row),
                Some(chosen) => {
                    place.iter_mut().zip(chosen).for_each(|(value, &column)| *value = row[column])
                }
            }
            *done += 1;
        }
        Ok(())
    }

    /// Reads a line of plain numbers, and tells where the next starts. It declines any other line.
    #[inline]
    fn plain_row<T: Cell>(&self, text: &[u8], start: usize, row: &mut [T]) -> Option<usize> {
        let (dialect, last, mut rest) = (self.dialect, row.len() - 1, &text[start..]);
        let skip_blanks = |rest: &mut &[u8]| {
            while let [byte, after @ ..] = *rest
                && dialect.is_blank(*byte)
            {
                *rest = after;
            }
        };
        for (column, (value, &is_wanted)) in row.iter_mut().zip(&self.wanted).enumerate() {
            skip_blanks(&mut rest);
            let len;
            if is_wanted {
                (*value, len) = T::prefix(rest)?;
            } else {
                len = self.plain_text(rest)?;
            }
            rest = &rest[len..];
            if column < last {
                rest = rest.strip_prefix(&[dialect.delimiter]).or_else(|| {
                    skip_blanks(&mut rest);
                    rest.strip_prefix(&[dialect.delimiter]).filter(|_| dialect.delimiter != SPACES)
                })?;
            }
        }
        while let [byte, after @ ..] = rest
            && (*byte == dialect.delimiter || dialect.is_blank(*byte))
        {
            rest = after;
        }
        match rest {
            [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] | rest @ [] => {
                Some(text.len() - rest.len())
            }
            _ => None,
        }
    }

    /// The length of the cell that `text` starts with, unless it may be empty, or hold a quote or a comment.
    fn plain_text(&self, text: &[u8]) -> Option<usize> {
        let len = text.iter().take_while(|&&byte| !self.dialect.ends_cell(byte)).count();
        let has = |mark: &String| text[..len].contains(&mark.as_bytes()[0]);
        (len > 0 && Some(text[0]) != self.dialect.quote && !self.dialect.comments.iter().any(has))
            .then_some(len)
    }

    /// Reads the next line, and tells whether it is a row.
    fn any_row<'a, T: Cell>(
        &self,
        lines: &mut Lines<'a>,
        cells: &mut Vec<&'a [u8]>,
        scratch: &mut Vec<u8>,
        row: &mut [T],
    ) -> Result<bool, Fault> {
        let start = lines.at;
        match lines.next(cells)? {
            Some(Line::Cells) => {}
            Some(Line::Blank) if cells.len() >= row.len() => match self.options.keep_empty_rows {
                Some(true) => {}
                None if cells.len() > 1 && start < self.head.end => {
                    let problem = "this may be a blank line or missing values; set `keep_empty_rows`";
                    return Err(Fault::line(start, problem));
                }
                _ => return Ok(false),
            },
            Some(Line::Comment(at)) => return self.expect_comment(lines.text, start, at).map(|()| false),
            _ => return Ok(false),
        }
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        if cells.len() < row.len() || filled > row.len() {
            return Err(self.ragged(lines.text, start, cells.len(), filled));
        }
        for (column, value) in row.iter_mut().enumerate().filter(|(column, _)| self.wanted[*column]) {
            let Some(found) = self.value(cells[column], scratch) else {
                let is_text = !matches!(self.notation.sort(cells[column]), Sort::Number | Sort::Empty);
                let may_be_title = is_text && start == self.head.first_row && self.options.header.is_none();
                let hint = if may_be_title { "; if this is no row, set `skip_rows` or `header`" } else { "" };
                return Err(Fault::cell(start, column, self.notation.explain(cells[column], T::TYPE) + hint));
            };
            *value = found;
        }
        Ok(true)
    }

    fn value<T: Cell>(&self, cell: &[u8], scratch: &mut Vec<u8>) -> Option<T> {
        let found = self.notation.value(cell, scratch);
        let is_text = || {
            found.is_none()
                && self.options.fill_text
                && match self.notation.sort(cell) {
                    Sort::Number => false,
                    // A date is text, but a number in other digits must not be lost.
                    Sort::Numeral => cell.iter().any(u8::is_ascii_digit),
                    _ => true,
                }
        };
        match &self.options.fill {
            Some(fill) if self.notation.is_missing(cell) || is_text() => T::parse(fill.as_bytes()),
            _ => found,
        }
    }

    /// A row would pass for a comment if it starts with a label such as `#12`, or a mark such as `#Error`.
    fn expect_comment(&self, text: &[u8], start: usize, at: usize) -> Result<(), Fault> {
        if self.options.comments.is_some() || text.get(at) == Some(&b' ') {
            return Ok(());
        }
        let mut cells = Vec::new();
        Lines { text, at, dialect: self.dialect }.next(&mut cells).ok();
        let Some((first, rest @ [_, ..])) = cells.split_first() else { return Ok(()) };
        let is_mark = self.notation.sort(first) == Sort::Word && !first.contains(&b' ');
        if (!self.wanted[0] || (is_mark && self.dialect.delimiter != SPACES))
            && (self.wanted.len()..=self.head.cells + 1).contains(&cells.len())
            && rest.iter().any(|cell| cell.is_empty() || self.notation.sort(cell).is_value())
        {
            let problem = "this may be a comment, or a row that starts with #; set `comments` or `missing`";
            return Err(Fault::line(start, problem));
        }
        Ok(())
    }

    #[cold]
    fn ragged(&self, text: &[u8], start: usize, found: usize, filled: usize) -> Fault {
        let Head { first_row, cells, .. } = *self.head;
        let kind = match self.dialect.delimiter {
            b',' => "comma-separated".into(),
            b';' => "semicolon-separated".into(),
            b'\t' => "tab-separated".into(),
            SPACES => "space-separated".into(),
            other => format!("{:?}-separated", char::from(other)),
        };
        let line = &text[start..line_end(text, start)];
        let remedy = match self.dialect.delimiter {
            _ if self.options.comments.is_none() && line.contains(&b'#') => "if # is text, set `comments`",
            b',' if found.max(cells) == 2 && self.options.decimal.is_none() => {
                "for decimal commas, set `decimal`"
            }
            b'\t' => "if tabs only line the columns up, set `delimiter` to a space",
            _ => "if that is the wrong split, set `delimiter`",
        };
        let (first, shown) = (count_ends(&text[..first_row]) + 1, crate::quoted(line));
        let problem = format!(
            "this line has {found} {kind} cells, but line {first} has {cells}: {shown}; {remedy}; \
             if either is not data, set `skip_rows` or `max_rows`"
        );
        let trouble = if found >= cells && filled <= cells { Trouble::Wider } else { Trouble::Other };
        Fault { trouble, ..Fault::line(start, problem) }
    }
}
