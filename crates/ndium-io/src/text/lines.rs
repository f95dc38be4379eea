//! Splitting text into lines of cells.

use memchr::{memchr, memchr2};

use super::number::starts_with_error_value;
use super::{Fault, Trouble};

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const SPACES: u8 = b' ';
/// It bounds the memory that one line takes.
pub(super) const MOST_COLUMNS: usize = 1 << 24;

/// How cells are set apart.
#[derive(Clone, Copy)]
pub(super) struct Dialect<'a> {
    pub delimiter: u8,
    pub quote: Option<u8>,
    pub comments: &'a [String],
    /// Marks for no value. One that starts as a comment does is a cell.
    pub missing: &'a [String],
}

impl Dialect<'_> {
    /// Whether `byte` may pad a cell.
    #[inline]
    pub fn is_blank(&self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self.delimiter != b'\t')
    }

    #[inline]
    pub fn ends_cell(&self, byte: u8) -> bool {
        byte == self.delimiter || matches!(byte, b'\n' | b'\r') || (byte == b'\t' && self.delimiter == SPACES)
    }

    /// The length of the comment's mark that `text` starts with.
    ///
    /// A spreadsheet's `#N/A` or `#DIV/0!` is a cell, and must not take its row away with it.
    pub fn comment(&self, text: &[u8]) -> Option<usize> {
        let starts =
            |mark: &&String| text.first() == mark.as_bytes().first() && text.starts_with(mark.as_bytes());
        let mark = self.comments.iter().find(starts)?;
        let is_cell = |missing: &String| {
            let rest = text.strip_prefix(missing.as_bytes()).filter(|_| missing.starts_with(mark));
            rest.is_some_and(|rest| rest.first().is_none_or(|&next| self.ends_cell(next)))
        };
        (!starts_with_error_value(text, self.delimiter) && !self.missing.iter().any(is_cell))
            .then_some(mark.len())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Line {
    /// Nothing, or only empty cells.
    Blank,
    /// A comment, whose own text starts at this offset.
    Comment(usize),
    Cells,
}

/// A reading position, which is always at the start of a line.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub dialect: Dialect<'a>,
}

/// Where the line that holds the offset `at` ends.
pub(super) fn line_end(text: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |len| at + len)
}

/// Where the line after the one that holds the offset `at` starts.
pub(super) fn next_line(text: &[u8], at: usize) -> usize {
    let end = line_end(text, at);
    text.len().min(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}

/// `text` without its last `count` lines. Blank lines and comments do not count.
pub(super) fn without_last<'a>(mut text: &'a [u8], mut count: usize, comments: &[String]) -> &'a [u8] {
    while count > 0 && !text.is_empty() {
        let end = text.trim_ascii_end();
        let start = memchr::memrchr2(b'\n', b'\r', end).map_or(0, |at| at + 1);
        let is_comment =
            comments.iter().any(|mark| end[start..].trim_ascii_start().starts_with(mark.as_bytes()));
        (text, count) = (&text[..start], count - usize::from(!is_comment));
    }
    text
}

/// How many lines end in `text`.
pub(super) fn count_ends(text: &[u8]) -> usize {
    let feeds = memchr::memchr_iter(b'\n', text).count();
    feeds + memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n')).count()
}

impl<'a> Lines<'a> {
    /// Fills `cells` with the next line's, without quotes and surrounding space.
    pub fn next(&mut self, cells: &mut Vec<&'a [u8]>) -> Result<Option<Line>, Fault> {
        cells.clear();
        if self.at == self.text.len() {
            return Ok(None);
        }
        let Lines { text, dialect, at: start } = *self;
        let mut at = self.after_blanks(start);
        if let Some(mark) = dialect.comment(&text[at..]) {
            self.at = next_line(text, at);
            return Ok(Some(Line::Comment(at + mark)));
        }
        let is_quoted = dialect.quote.is_some() && text.get(at).copied() == dialect.quote;
        loop {
            if cells.len() == MOST_COLUMNS {
                return Err(Fault::line(start, format!("this line has over {MOST_COLUMNS} cells")));
            }
            let unclosed =
                |problem| Fault { trouble: Trouble::Cut, ..Fault::cell(start, cells.len(), problem) };
            let (cell, end) = self.cell(at).map_err(unclosed)?;
            cells.push(cell);
            at = self.after_blanks(end);
            match text.get(at) {
                None | Some(b'\n' | b'\r') => break,
                _ if dialect.delimiter == SPACES && dialect.comment(&text[at..]).is_some() => break,
                _ if dialect.delimiter == SPACES => {}
                Some(&byte) if byte == dialect.delimiter => at = self.after_blanks(at + 1),
                Some(_) => break,
            }
        }
        self.at = next_line(text, at);
        // An empty cell in quotes is how a row of one missing value is told from a blank line.
        let has_content = cells.iter().any(|cell| !cell.is_empty()) || (cells.len() == 1 && is_quoted);
        Ok(Some(if has_content { Line::Cells } else { Line::Blank }))
    }

    /// Moves to the next line with content, and tells where it starts.
    pub fn next_cells(&mut self, cells: &mut Vec<&'a [u8]>) -> Result<Option<usize>, Fault> {
        loop {
            let start = self.at;
            match self.next(cells)? {
                None => return Ok(None),
                Some(Line::Cells) => return Ok(Some(start)),
                Some(_) => {}
            }
        }
    }

    #[inline]
    fn after_blanks(&self, at: usize) -> usize {
        at + self.text[at..].iter().take_while(|&&byte| self.dialect.is_blank(byte)).count()
    }

    /// The cell that starts at `start`, and the offset of the delimiter, line end or comment after it.
    #[inline]
    fn cell(&self, start: usize) -> Result<(&'a [u8], usize), &'static str> {
        let Lines { text, dialect, .. } = self;
        let mut end = start;
        // A doubled quote within a cell is the end of one quoted stretch and the start of the next.
        while let Some(quote) = dialect.quote.filter(|quote| text.get(end) == Some(quote)) {
            end += memchr(quote, &text[end + 1..]).ok_or("this quote is never closed")? + 2;
        }
        let closed = end;
        while end < text.len() && !dialect.ends_cell(text[end]) && !self.has_remark(start, end) {
            end += 1;
        }
        let cell = if closed == start {
            &text[start..end]
        } else if text[closed..end].trim_ascii().is_empty() {
            &text[start + 1..closed - 1]
        } else if line_end(text, start) < closed {
            // It would swallow the rows up to some other stray quote.
            return Err("this quote is not closed within its cell; if it is plain text, unset `quote`");
        } else {
            &text[start..end]
        };
        Ok((trim(cell), end))
    }

    /// Whether a comment starts at `at`, in the cell from `start`. One can only follow a number, or its delimiter.
    #[inline]
    fn has_remark(&self, start: usize, at: usize) -> bool {
        let Some(mark) = self.dialect.comment(&self.text[at..]) else { return false };
        let (before, after) = (&self.text[start..at], &self.text[at + mark..]);
        let is_gap = |&&byte: &&u8| byte == self.dialect.delimiter || self.dialect.is_blank(byte);
        let is_numeric = |byte: &u8| b"0123456789+-.,eEdDj".contains(byte);
        match (before, after) {
            ([], [b' ', ..]) => {
                self.text[..start].iter().rfind(|x| !is_gap(x)).is_some_and(u8::is_ascii_digit)
            }
            // It is part of the cell in `1.#INF` and `12#4`.
            ([.., b'.'], [b'A'..=b'Z', ..]) | ([.., b'!'..=b'~'], [b'0'..=b'9', ..]) => false,
            ([b'0'..=b'9' | b'+' | b'-' | b'.', ..], _) if before.trim_ascii().iter().all(is_numeric) => true,
            _ => fast_float2::parse::<f64, _>(before.trim_ascii()).is_ok(),
        }
    }
}

/// `cell` without spaces at its ends, no-break ones included.
#[inline]
fn trim(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        cell @ ([0xc2, ..] | [.., 0xa0]) => str::from_utf8(cell).map_or(cell, |cell| cell.trim().as_bytes()),
        cell => cell,
    }
}
