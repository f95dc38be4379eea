//! Refusing first lines that could be read in two ways, or do not fit the rows.

use super::lines::SPACES;
use super::number::{Notation, Sort};
use super::sample::Row;
use super::{Fault, Options};

/// Refuses a table with no header that has two readings.
pub(super) fn expect_one_reading(
    above: Option<&Row<'_>>,
    data: &[Row<'_>],
    delimiter: u8,
    notation: Notation<'_>,
    options: &Options,
) -> Result<(), Fault> {
    let is_name = |above: &Row<'_>| {
        above.cells.len() == 1
            && !above.has(Sort::Number)
            && !(above.is_set_off && above.cells[0].contains(&b' '))
    };
    let has_one_name = above.is_some_and(is_name);
    let (first, above) = (&data[0], above.filter(|above| !above.is_set_off && !above.has(Sort::Number)));
    if let Some(above) = above.filter(|above| above.filled > 1 && delimiter != SPACES) {
        return Err(misfit(above, first));
    }
    let is_digits = |cell: &[u8]| !cell.is_empty() && cell.iter().all(u8::is_ascii_digit);
    let is_one_number =
        |row: &Row<'_>| Notation { spaced: true, ..notation }.readings(row.line.trim_ascii()).contains(&true);
    let is_odd_integer = |row: &Row<'_>| matches!(row.cells[..], [b"-0", _] | [_, [b'0', b'0'..=b'9', ..]]);
    if options.delimiter.is_none()
        && first.filled > 1
        && data.iter().all(is_one_number)
        && (has_one_name || (delimiter == b',' && data.iter().any(is_odd_integer)))
    {
        let problem = "this may be two columns, or one with decimal commas or thousands; set `delimiter`, `decimal` or `thousands`";
        return Err(Fault::line(first.start, problem));
    }
    let count_up = |cells: &[&[u8]]| {
        cells.len() > 1 && (0..).zip(cells).all(|(i, cell): (usize, _)| i.to_string().as_bytes() == *cell)
    };
    let is_fractional =
        |row: &Row<'_>| row.cells.iter().all(|cell| !is_digits(cell)) && row.line.contains(&b'.');
    let is_numbering = match &first.cells[..] {
        [[], rest @ ..] => count_up(rest),
        all => count_up(all) && data.len() > 1 && data[1..].iter().all(is_fractional),
    };
    if is_numbering {
        return Err(Fault::line(first.start, "this may be a row, or pandas' column numbers; set `header`"));
    }
    Ok(())
}

pub(super) fn misfit(header: &Row<'_>, data: &Row<'_>) -> Fault {
    let (names, cells) = (header.filled, data.cells.len());
    let problem = format!("this line has {names} names, but the first row has {cells} cells");
    Fault::line(header.start, problem + "; pass over it with `skip_rows`, or set `delimiter`")
}
