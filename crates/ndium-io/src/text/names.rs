//! The names of columns: writing them so that they stay text, reading them back, and choosing by them.

use ndium_core::{Error, Result};

use super::number::{Notation, Sort};
use super::options::Column;
use crate::{no_such, quoted};

/// What a spreadsheet takes for the start of a formula.
pub(super) const FORMULA: [char; 4] = ['=', '+', '-', '@'];

/// Whether a spreadsheet would run `name`, or a reader would take it for a value, without an apostrophe in front.
fn needs_apostrophe(name: &str) -> bool {
    let notation = Notation { decimal: b'.', thousands: None, spaced: true, missing: &[] };
    let bare = name.trim_start();
    bare.starts_with(FORMULA) || bare.starts_with('\'') || notation.sort(name.trim().as_bytes()) != Sort::Word
}

/// `name` as a cell.
pub(super) fn spell(name: &str) -> String {
    let name = if needs_apostrophe(name) { format!("'{name}") } else { name.to_owned() };
    if name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        name
    } else {
        format!("\"{}\"", name.replace('"', "\"\""))
    }
}

/// The names in cells whose outer quotes are gone, after an empty one if the line `omits_first`.
pub(super) fn all<'a>(
    cells: impl Iterator<Item = &'a [u8]>,
    omits_first: bool,
    quote: Option<char>,
) -> Vec<String> {
    let read = |cell| {
        let mut name = String::from_utf8_lossy(cell).into_owned();
        if let Some(quote) = quote {
            name = name.replace(&format!("{quote}{quote}"), &quote.to_string());
        }
        name.strip_prefix('\'').filter(|bare| needs_apostrophe(bare)).map(str::to_owned).unwrap_or(name)
    };
    omits_first.then(String::new).into_iter().chain(cells.map(read)).collect()
}

/// Refuses a name that did not decode.
pub(super) fn expect_decoded(names: &[String]) -> Result<()> {
    let Some(name) = names.iter().find(|name| name.contains(char::REPLACEMENT_CHARACTER)) else {
        return Ok(());
    };
    Err(Error::argument(super::OP, format!("the name {} did not decode; set `encoding`", quoted(name))))
}

/// The indices of `columns` in rows of `cells` cells. Negative ones count back from `width`.
pub(super) fn indices(
    columns: &[Column],
    names: &[String],
    width: usize,
    cells: usize,
) -> Result<Vec<usize>> {
    columns.iter().map(|column| place(column, names, width, cells)).collect()
}

fn place(column: &Column, names: &[String], width: usize, cells: usize) -> Result<usize> {
    let refuse = |problem| Err(Error::argument(super::OP, problem));
    let name = match column {
        &Column::At(place) => {
            return match usize::try_from(if place < 0 { place + width as i64 } else { place }) {
                Ok(found) if found < cells => Ok(found),
                _ => refuse(format!("there is no column {place} in a table of {width}; see `delimiter`")),
            };
        }
        Column::Named(name) => name,
    };
    let all =
        |test: &dyn Fn(&String) -> bool| (0..names.len()).filter(|&i| test(&names[i])).collect::<Vec<_>>();
    let mut found = all(&|own| own == name);
    if found.is_empty() {
        found = all(&|own| own.to_lowercase() == name.to_lowercase());
    }
    match found[..] {
        [only] => Ok(only),
        [] if names.is_empty() => {
            refuse(format!("no names were found to look for {} among; set `header`", quoted(name)))
        }
        [] => expect_decoded(names).and(refuse(no_such("column", name, names.iter().map(String::as_str)))),
        _ => {
            refuse(format!("the columns {found:?} are all called {}; choose one by its place", quoted(name)))
        }
    }
}
