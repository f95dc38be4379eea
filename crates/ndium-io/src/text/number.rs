//! The ways that people write a number, or the lack of one.

use ndium_core::{Complex, DType, Kind};

use super::cell::Cell;
use crate::quoted;

const MISSING: [&[u8]; 13] = [
    b"", b"NA", b"na", b"N/A", b"n/a", b"N/a", b"#N/A", b"<NA>", b"null", b"NULL", b"Null", b"None", b"none",
];
const MINUS: &[u8] = "\u{2212}".as_bytes();
/// What may stand between thousands, apart from a point, a comma and a plain space.
const GROUPING: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// How one file writes its numbers.
#[derive(Clone, Copy)]
pub(super) struct Notation<'a> {
    pub decimal: u8,
    /// Without one, any usual mark may stand between thousands.
    pub thousands: Option<char>,
    /// Whether a plain space is a usual mark. It is only where it cannot be a mistaken delimiter.
    pub spaced: bool,
    pub missing: &'a [String],
}

/// What a cell looks like, before the file's notation is known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Empty,
    Number,
    /// A value with no digits, such as `NA`, `inf`, `true` or `#DIV/0!`.
    Marker,
    /// Text whose first letter comes before any digit.
    Word,
    /// Text whose first digit comes before any letter, such as a date or a number with a unit.
    Numeral,
    /// Text with neither.
    Sign,
}

impl Sort {
    pub fn is_value(self) -> bool {
        matches!(self, Sort::Number | Sort::Marker)
    }
}

/// Whether `text` starts with a cell that a spreadsheet could not fill: `#N/A`, `#DIV/0!`, `#####` or the like.
pub(super) fn starts_with_error_value(text: &[u8], delimiter: u8) -> bool {
    let len = text
        .iter()
        .take(32)
        .take_while(|&&byte| byte.is_ascii_uppercase() || !byte.is_ascii() || b"#/0_!?".contains(&byte))
        .count();
    match text.split_at(len) {
        ([b'#', b'#', ..], [next, ..]) => *next == delimiter && delimiter != b' ',
        (
            b"#NV" | [b'#', b'A'..=b'Z', b'/', b'A'..=b'Z'] | [b'#', b'A'..=b'Z' | 0x80.., .., b'!' | b'?'],
            rest,
        ) => rest.first().is_none_or(|next| *next == delimiter || next.is_ascii_whitespace()),
        _ => false,
    }
}

/// The usual spelling of what Microsoft's C library long wrote as `1.#INF00` or `-1.#IND`.
fn from_microsoft(text: &[u8]) -> Option<&'static [u8]> {
    let name = text.strip_prefix(b"-").unwrap_or(text).strip_prefix(b"1.#")?;
    match name.split(|&byte| byte == b'0').next()? {
        b"INF" => Some(if text[0] == b'-' { b"-inf" } else { b"inf" }),
        b"IND" | b"QNAN" | b"SNAN" => Some(b"nan"),
        _ => None,
    }
}

impl Notation<'_> {
    pub fn with_decimal(self, decimal: u8) -> Self {
        Notation { decimal, ..self }
    }

    pub fn is_missing(&self, text: &[u8]) -> bool {
        MISSING.contains(&text) || self.is_declared_missing(text)
    }

    /// A mark that is a number stands for that value, however it is spelled.
    fn is_declared_missing(&self, text: &[u8]) -> bool {
        let has_value = |mark: f64| self.number(text, &mut Vec::new()) == Some(mark);
        self.missing.iter().any(|mark| mark.as_bytes() == text || mark.parse().is_ok_and(has_value))
    }

    /// The value in a cell, if `T` can hold it.
    #[inline]
    pub fn value<T: Cell>(&self, text: &[u8], scratch: &mut Vec<u8>) -> Option<T> {
        if self.is_declared_missing(text) {
            return T::parse(b"nan");
        }
        self.number(text, scratch).or_else(|| match text {
            _ if MISSING.contains(&text) => T::parse(b"nan"),
            _ if text.eq_ignore_ascii_case(b"true") => T::parse(b"1"),
            _ if text.eq_ignore_ascii_case(b"false") => T::parse(b"0"),
            _ => T::parse(from_microsoft(text)?),
        })
    }

    #[inline]
    fn number<T: Cell>(&self, text: &[u8], scratch: &mut Vec<u8>) -> Option<T> {
        let direct = if self.decimal == b'.' { T::parse(text) } else { None };
        direct.or_else(|| T::parse(self.respell(text, scratch)?))
    }

    /// `text` as a program would write it: with a point, a hyphen for minus, `e` for Fortran's `D`, and no groups.
    fn respell<'s>(&self, text: &[u8], plain: &'s mut Vec<u8>) -> Option<&'s [u8]> {
        let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        plain.clear();
        let mut rest = match (text, text.strip_prefix(MINUS)) {
            (_, Some(rest)) | ([b'-', rest @ ..], _) => {
                plain.push(b'-');
                rest
            }
            _ => text.strip_prefix(b"+").filter(|rest| !rest.starts_with(b"-")).unwrap_or(text),
        };
        let first = digits(rest);
        if (1..=3).contains(&first)
            && rest[0] != b'0'
            && let Some(mark) = self.grouping(&rest[first..])
        {
            plain.extend(&rest[..first]);
            rest = &rest[first..];
            while let Some(group) = rest.strip_prefix(mark).filter(|group| digits(group) == 3) {
                plain.extend(&group[..3]);
                rest = &group[3..];
            }
        }
        while let [byte, after @ ..] = rest {
            let (byte, after) = match *byte {
                byte if byte == self.decimal => (b'.', after),
                b'.' => return None,
                b'd' | b'D' => (b'e', after),
                byte => rest.strip_prefix(MINUS).map_or((byte, after), |after| (b'-', after)),
            };
            plain.push(byte);
            rest = after;
        }
        Some(plain)
    }

    /// The mark between thousands that `text` starts with.
    fn grouping<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        if text.first() == Some(&self.decimal) {
            return None;
        }
        let mark = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
        let is_usual = GROUPING.contains(&mark) || matches!(mark, '.' | ',') || (mark == ' ' && self.spaced);
        self.thousands.map_or(is_usual, |chosen| chosen == mark).then(|| &text[..mark.len_utf8()])
    }

    /// Whether `text` is a number with a decimal point, and whether it is one with a decimal comma.
    pub fn readings(&self, text: &[u8]) -> [bool; 2] {
        let mut scratch = Vec::new();
        [b'.', b','].map(|mark| self.with_decimal(mark).number::<Complex<f64>>(text, &mut scratch).is_some())
    }

    pub fn sort(&self, text: &[u8]) -> Sort {
        let has_digits = text.iter().any(u8::is_ascii_digit);
        let is_number = |mark| self.with_decimal(mark).value::<Complex<f64>>(text, &mut Vec::new()).is_some();
        match text {
            [] => Sort::Empty,
            _ if self.missing.iter().any(|mark| mark.as_bytes() == text)
                || starts_with_error_value(text, b',') =>
            {
                Sort::Marker
            }
            _ if !has_digits && is_number(b'.') => Sort::Marker,
            _ if has_digits && (is_number(b'.') || is_number(b',')) => Sort::Number,
            // This is how a spreadsheet is told that a cell is text.
            [b'\'', ..] => Sort::Word,
            _ => match String::from_utf8_lossy(text).chars().find(|letter| letter.is_alphanumeric()) {
                Some(letter) if letter.is_alphabetic() => Sort::Word,
                Some(_) => Sort::Numeral,
                None => Sort::Sign,
            },
        }
    }

    /// Why `text` could not be read as a `dtype`, and what would settle it.
    pub fn explain(&self, text: &[u8], dtype: DType) -> String {
        let (shown, scratch) = (quoted(text), &mut Vec::new());
        if self.is_missing(text) {
            return format!("the value is missing, and {dtype} has no NaN to stand for it");
        }
        if self.respell(text, scratch).is_some_and(|plain| fast_float2::parse::<f64, _>(plain).is_ok()) {
            return format!("{shown} does not fit {dtype}");
        }
        let (words, has) =
            (String::from_utf8_lossy(text), |marks: &[u8]| text.iter().any(|byte| marks.contains(byte)));
        let cause = match (self.sort(text), text) {
            _ if words.contains(char::REPLACEMENT_CHARACTER) => "it did not decode; set `encoding`",
            (Sort::Number | Sort::Numeral, [b'(', .., b'0'..=b'9', b')']) => {
                "write a negative number with a minus sign, not brackets"
            }
            (Sort::Number, _) if self.number::<Complex<f64>>(text, scratch).is_some() => {
                "it needs a complex type"
            }
            (Sort::Number, _) if self.decimal == b'.' => {
                "the other numbers have a decimal point; see `decimal`"
            }
            (Sort::Number, _) => "the other numbers have a decimal comma; see `decimal`",
            (Sort::Marker, _) => "it is a spreadsheet's error; to read it as NaN, add it to `missing`",
            (Sort::Numeral, [.., b'-']) => "a minus sign must come first",
            (Sort::Numeral, _) if words.contains(['%', '$', '€', '£', '¥']) => {
                "remove the percent or currency sign"
            }
            (Sort::Numeral, _) if !has(b"0123456789") => "its digits are not ASCII",
            (Sort::Numeral, _) if has(b",;\t |") => "if it is one or several, set `thousands` or `delimiter`",
            _ => "choose other `columns`, add it to `missing`, or stop before it with `max_rows`",
        };
        format!(
            "{shown} is not {}: {cause}",
            if dtype.kind() == Kind::Bool { "true or false" } else { "a number" }
        )
    }
}
