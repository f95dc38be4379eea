//! Printing arrays as NumPy does.

mod numbers;

use std::fmt::{self, Write};

use ndium_core::{Kind, Result, Scalar};

use self::numbers::Digits;
use crate::{DynRef, transfer};

/// An array with more elements is shown by its edges alone.
pub const MOST_SHOWN: usize = 1000;
/// The positions shown at each end of an elided axis.
const EDGE: usize = 3;
/// The edges of many axes can be more than anyone reads, or than memory holds. This is all those of six.
const MOST_EDGES: usize = (2 * EDGE).pow(6);
const LINE_WIDTH: usize = 75;
const DEFAULT_PRECISION: usize = 8;

/// NumPy's `str`. The width and precision are those of each element, and `#` shows every element.
impl fmt::Display for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shape().is_empty() && self.dtype().kind() == Kind::Float && f.precision().is_none() {
            // A lone number is not cut short.
            return match transfer::item(self) {
                Ok(value) => fmt::Debug::fmt(&value, f),
                Err(error) => write!(f, "<{error}>"),
            };
        }
        print(self, "", 0, Digits::Plain(f.precision().unwrap_or(DEFAULT_PRECISION)), f)
    }
}

/// With commas, and with every digit by default, since a failed `assert_eq!` must show the difference.
impl fmt::Debug for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self, ",", 0, Digits::Plain(f.precision().unwrap_or(usize::MAX)), f)?;
        write!(f, ", shape={:?}, dtype={}, device={}", self.shape(), self.dtype(), self.device())
    }
}

/// Each number as Rust's `{:e}` spells it.
impl fmt::LowerExp for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self, "", 0, Digits::Exponent(f.precision(), "e"), f)
    }
}

/// Each number as Rust's `{:E}` spells it.
impl fmt::UpperExp for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self, "", 0, Digits::Exponent(f.precision(), "E"), f)
    }
}

/// The elements as NumPy's `repr` lays them out, for a first line that starts at this column.
pub struct Listed<'a>(pub &'a DynRef, pub usize);

impl fmt::Display for Listed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.0, ",", self.1, Digits::Plain(DEFAULT_PRECISION), f)
    }
}

fn print(
    x: &DynRef,
    comma: &'static str,
    margin: usize,
    digits: Digits,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    if x.layout().is_empty() {
        return f.write_str("[]");
    }
    // `dbg!` asks for `{:#?}`, and does not mean a million elements by it.
    let elide = x.layout().len() > MOST_SHOWN && !(f.alternate() && comma.is_empty());
    let ends = &ends(x.shape(), elide);
    let mut values = Vec::new();
    if let Err(error) = read(x, ends, &mut Vec::new(), &mut values) {
        return write!(f, "<{error}>");
    }
    // NumPy leaves room for `false` even where there is none.
    let is_truths = x.dtype().kind() == Kind::Bool && x.layout().rank() > 0;
    let width = f.width().unwrap_or(if is_truths { "false".len() } else { 0 });
    let cells: Vec<_> =
        numbers::format(&values, digits).iter().map(|cell| format!("{cell:>width$}")).collect();
    let cells = cells.into_iter();
    let mut page = Page { shape: x.shape(), ends, comma, margin, cells, text: " ".repeat(margin) };
    page.block(0)?;
    f.write_str(&page.text[margin..])
}

/// How many positions are shown at the start of an axis, and at its end.
type Ends = [usize; 2];

/// The ends of each axis. Where there would be too many elements, the leading axes show only their first position.
fn ends(shape: &[usize], elide: bool) -> Vec<Ends> {
    let (mut all, mut count) = (Vec::new(), 1usize);
    for &extent in shape.iter().rev() {
        count = count.saturating_mul(extent.min(2 * EDGE));
        all.push(match elide {
            true if count > MOST_EDGES => [1, 0],
            true if extent > 2 * EDGE => [EDGE, EDGE],
            _ => [extent, 0],
        });
    }
    all.reverse();
    all
}

/// The positions to show along an axis, with `None` for the gap.
fn shown(extent: usize, [head, last]: Ends) -> impl Iterator<Item = Option<usize>> {
    let tail = extent - last;
    (0..head).map(Some).chain((head < tail).then_some(None)).chain((tail..extent).map(Some))
}

/// Reads the shown elements one by one, so that a huge array is never copied from its device.
fn read(x: &DynRef, ends: &[Ends], index: &mut Vec<usize>, values: &mut Vec<Scalar>) -> Result<()> {
    let Some(&extent) = x.shape().get(index.len()) else {
        values.push(transfer::element(x, index)?);
        return Ok(());
    };
    for position in shown(extent, ends[index.len()]).flatten() {
        index.push(position);
        read(x, ends, index, values)?;
        index.pop();
    }
    Ok(())
}

struct Page<'a> {
    shape: &'a [usize],
    ends: &'a [Ends],
    comma: &'static str,
    margin: usize,
    cells: std::vec::IntoIter<String>,
    text: String,
}

impl Page<'_> {
    /// Writes what one index of each axis before `axis` selects.
    fn block(&mut self, axis: usize) -> fmt::Result {
        let rank = self.shape.len();
        if axis == rank {
            return self.text.write_str(&self.cells.next().unwrap_or_default());
        }
        self.text.push('[');
        for (i, position) in shown(self.shape[axis], self.ends[axis]).enumerate() {
            if i > 0 {
                self.text.push_str(self.comma);
                let next = position.and(self.cells.as_slice().first()).map_or("...".len(), String::len);
                let column = self.text.len() - self.text.rfind('\n').map_or(0, |newline| newline + 1);
                // Each axis beyond the last adds a line between blocks. The closing brackets need room.
                match rank - 1 - axis {
                    0 if column + 1 + next + rank <= LINE_WIDTH => self.text.push(' '),
                    lines => {
                        self.text.truncate(self.text.trim_end().len());
                        write!(
                            self.text,
                            "{}{}",
                            "\n".repeat(lines.max(1)),
                            " ".repeat(self.margin + axis + 1)
                        )?;
                    }
                }
            }
            match position {
                Some(_) => self.block(axis + 1)?,
                None => self.text.push_str("..."),
            }
        }
        self.text.write_char(']')
    }
}
