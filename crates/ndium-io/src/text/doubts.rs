//! Refusing first lines that could be read in two ways, or do not fit the rows.

use super::lines::SPACES;
use super::number::{Notation, Sort};
use super::sample::Row;
use super::{Fault, Options};

/// Refuses `rows` with no header, and perhaps a line `above` them, unless that is their one reading.
pub(super) fn expect_no_header(
    above: Option<&Row<'_>>,
    rows: &[Row<'_>],
    delimiter: u8,
    notation: Notation<'_>,
    options: &Options,
) -> Result<(), Fault> {
    let (first, below) = (&rows[0], &rows[1..]);
    if let Some(above) = above.filter(|above| !above.is_set_off) {
        let shares = |mark: &u8| *mark != delimiter && above.line.contains(mark) && first.line.contains(mark);
        if b";|\t".iter().any(shares) || if delimiter == SPACES { shares(&b',') } else { above.filled > 1 } {
            return Err(misfit(above, first));
        } else if first.is_labelled() || above.sorts[0] == Sort::Numeral {
            let problem = "this may be a title or a row; pass over it with `skip_rows`, or set `header`";
            return Err(Fault::line(above.start, problem));
        }
    }
    let is_name =
        |above: &Row<'_>| above.cells.len() == 1 && !(above.is_set_off && above.line.contains(&b' '));
    let is_one_number =
        |row: &Row<'_>| Notation { spaced: true, ..notation }.readings(row.line).contains(&true);
    let is_odd_integer = |row: &Row<'_>| matches!(row.cells[..], [b"-0", _] | [_, [b'0', b'0'..=b'9', ..]]);
    if options.delimiter.is_none()
        && first.filled > 1
        && rows.iter().all(is_one_number)
        && (above.is_some_and(is_name) || (delimiter == b',' && rows.iter().any(is_odd_integer)))
    {
        let problem = "this may be two columns, or one with decimal commas or thousands; set `delimiter`, `decimal` or `thousands`";
        return Err(Fault::line(first.start, problem));
    }
    let sorts = |column: usize| below.iter().filter_map(move |row| row.sorts.get(column).copied());
    let is_over_numbers = |column| {
        sorts(column).any(|sort| sort == Sort::Number)
            && sorts(column).all(|sort| sort.is_value() || sort == Sort::Empty)
    };
    if let Some(column) = (0..first.filled).find(|&i| first.sorts[i] == Sort::Word && is_over_numbers(i)) {
        let problem = "this word stands over numbers, so its line may be names, a title or a row; set `header` or `skip_rows`";
        return Err(Fault::cell(first.start, column, problem));
    }
    if is_numbering(first, below) {
        return Err(Fault::line(
            first.start,
            "this may be a row, or years or pandas' column numbers; set `header`",
        ));
    }
    Ok(())
}

/// Whether the numbers in `first` count up from 0 or from a year, and it differs from the rows `below`: by the empty
/// corner above an index, or since they have labels or fractions, and no whole number of that length.
fn is_numbering(first: &Row<'_>, below: &[Row<'_>]) -> bool {
    let has_corner = first.cells[0].is_empty();
    let skipped = first.sorts.iter().take_while(|&&sort| sort != Sort::Number).count();
    let whole = |cell: &[u8]| str::from_utf8(cell).ok()?.parse::<usize>().ok();
    let numbers = first.cells.get(skipped..first.filled).unwrap_or_default();
    let Some(start @ (0 | 1800..2200)) = numbers.first().and_then(|cell| whole(cell)) else { return false };
    let is_alike = |cell: &&[u8]| cell.len() == numbers[0].len() && whole(cell).is_some();
    let differs = below.iter().any(|row| row.is_labelled() || row.line.contains(&b'.'))
        && !below.iter().any(|row| row.cells.iter().skip(skipped).any(is_alike));
    (start..).zip(numbers).all(|(count, cell)| whole(cell) == Some(count))
        && (has_corner || (numbers.len() > 1 && differs))
}

pub(super) fn misfit(header: &Row<'_>, data: &Row<'_>) -> Fault {
    let (names, cells) = (header.filled, data.cells.len());
    let problem = format!("this line has {names} names, but the first row has {cells} cells");
    Fault::line(header.start, problem + "; pass over it with `skip_rows`, or set `delimiter` or `comments`")
}
