//! Printing arrays as NumPy does.

mod numbers;
mod style;

use std::fmt;

use ndium_core::{Kind, Result, Scalar};

pub use self::style::{Decimals, Style};
use crate::{DynRef, transfer};

/// The edges of many axes can be more than anyone reads, or than memory holds. This is all those of six, by default.
const MOST_EDGES: usize = 6usize.pow(6);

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
        print(self, displayed(f), None, f)
    }
}

/// With commas, and with every digit by default, since a failed `assert_eq!` must show the difference.
impl fmt::Debug for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `dbg!` asks for `{:#?}`, and does not mean a million elements by it.
        let style =
            Style { precision: f.precision().unwrap_or(usize::MAX), separator: ", ", ..Style::default() };
        print(self, style, None, f)?;
        write!(f, ", shape={:?}, dtype={}, device={}", self.shape(), self.dtype(), self.device())
    }
}

/// Each number as Rust's `{:e}` spells it.
impl fmt::LowerExp for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self, displayed(f), Some("e"), f)
    }
}

/// Each number as Rust's `{:E}` spells it.
impl fmt::UpperExp for DynRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self, displayed(f), Some("E"), f)
    }
}

fn displayed(f: &fmt::Formatter<'_>) -> Style<'static> {
    let usual = Style::default();
    let threshold = if f.alternate() { usize::MAX } else { usual.threshold };
    Style { precision: f.precision().unwrap_or(usual.precision), threshold, ..usual }
}

/// With a `letter`, each number has an exponent after that.
fn print(x: &DynRef, style: Style<'_>, letter: Option<&str>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let values = match shown(x, &style) {
        Ok(values) => values,
        Err(error) => return write!(f, "<{error}>"),
    };
    let cells = match letter.filter(|_| x.dtype().kind() != Kind::Bool) {
        Some(letter) => numbers::with_exponents(&values, f.precision(), letter),
        None => spelled(&values, if f.width().is_some() { &[] } else { x.shape() }, &style),
    };
    let width = f.width().unwrap_or(0);
    f.write_str(&laid_out(cells.iter().map(|cell| format!("{cell:>width$}")).collect(), x.shape(), &style))
}

/// The elements that are shown, in C order. They are read one by one, so a huge array is never copied from its device.
pub fn shown(x: &DynRef, style: &Style<'_>) -> Result<Vec<Scalar>> {
    let mut values = Vec::new();
    if !x.layout().is_empty() {
        read(x, &ends(x.shape(), style), &mut Vec::new(), &mut values)?;
    }
    Ok(values)
}

/// The values of an array of `shape`, as strings of one width.
pub fn spelled(values: &[Scalar], shape: &[usize], style: &Style<'_>) -> Vec<String> {
    let cells = numbers::format(values, style);
    // NumPy leaves room for `false` even where there is none.
    let is_truths = !shape.is_empty() && values.iter().any(|value| value.dtype().kind() == Kind::Bool);
    let width = if is_truths { style.truths[0].len() } else { 0 };
    cells.iter().map(|cell| format!("{cell:>width$}")).collect()
}

/// The text of an array of `shape`, given that of each element that is [`shown`].
pub fn laid_out(cells: Vec<String>, shape: &[usize], style: &Style<'_>) -> String {
    if shape.contains(&0) {
        return "[]".into();
    }
    let (ends, text) = (&ends(shape, style), " ".repeat(style.margin));
    let mut page = Page { shape, ends, style, cells: cells.into_iter(), text };
    page.block(0);
    page.text.split_off(style.margin)
}

/// How many positions are shown at the start of an axis, and at its end.
type Ends = [usize; 2];

/// The ends of each axis. Where there would be too many elements, the leading axes show only their first position.
fn ends(shape: &[usize], style: &Style<'_>) -> Vec<Ends> {
    let (mut all, mut count) = (Vec::new(), 1usize);
    let (elide, both) = (shape.iter().product::<usize>() > style.threshold, style.edge.saturating_mul(2));
    for &extent in shape.iter().rev() {
        count = count.saturating_mul(extent.min(both));
        all.push(match elide {
            true if count > MOST_EDGES.max(both.saturating_mul(both)) => [1, 0],
            true if extent > both => [style.edge, style.edge.max(1)],
            _ => [extent, 0],
        });
    }
    all.reverse();
    all
}

/// The positions to show along an axis, with `None` for the gap.
fn positions(extent: usize, [head, last]: Ends) -> impl Iterator<Item = Option<usize>> {
    let tail = extent - last;
    (0..head).map(Some).chain((head < tail).then_some(None)).chain((tail..extent).map(Some))
}

fn read(x: &DynRef, ends: &[Ends], index: &mut Vec<usize>, values: &mut Vec<Scalar>) -> Result<()> {
    let Some(&extent) = x.shape().get(index.len()) else {
        values.push(transfer::element(x, index)?);
        return Ok(());
    };
    for position in positions(extent, ends[index.len()]).flatten() {
        index.push(position);
        read(x, ends, index, values)?;
        index.pop();
    }
    Ok(())
}

struct Page<'a> {
    shape: &'a [usize],
    ends: &'a [Ends],
    style: &'a Style<'a>,
    cells: std::vec::IntoIter<String>,
    text: String,
}

impl Page<'_> {
    /// Writes what one index of each axis before `axis` selects.
    fn block(&mut self, axis: usize) {
        let (rank, Style { separator, width, margin, .. }) = (self.shape.len(), *self.style);
        if axis == rank {
            return self.text.push_str(&self.cells.next().unwrap_or_default());
        }
        self.text.push('[');
        // A line keeps room for the closing brackets, of which the first may be a comma instead.
        let (reserved, mut line) = (rank - 1 + separator.trim_end().len().max(1), self.line_start());
        for (i, position) in positions(self.shape[axis], self.ends[axis]).enumerate() {
            if i > 0 {
                self.text.push_str(separator);
                let next = position.and(self.cells.as_slice().first()).map_or("...".len(), String::len);
                // Each axis beyond the last adds a line between blocks.
                let lines = rank - 1 - axis;
                if lines > 0 || self.text.len() - line + next + reserved > width {
                    self.text.truncate(self.text.trim_end().len());
                    self.text.extend(["\n".repeat(lines.max(1)), " ".repeat(margin + axis + 1)]);
                    line = self.line_start();
                }
            }
            match position {
                Some(_) => self.block(axis + 1),
                None => self.text.push_str("..."),
            }
        }
        self.text.push(']');
    }

    fn line_start(&self) -> usize {
        self.text.rfind('\n').map_or(0, |newline| newline + 1)
    }
}
