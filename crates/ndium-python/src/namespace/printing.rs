//! Arrays as text.

use ndium_runtime::print::{self, Decimals, Style};
use pyo3::prelude::*;

use crate::array::Array;
use crate::errors::Result;
use crate::{Object, scalar};

/// The print options, under NumPy's names. `_printing.py` has checked them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    precision: usize,
    floatmode: String,
    large: f64,
    suppress: bool,
    sign: String,
    nanstr: String,
    infstr: String,
    threshold: usize,
    edgeitems: usize,
    linewidth: usize,
    margin: usize,
    separator: String,
}

/// `formatter` is given each element that is shown, and spells it.
#[pyfunction]
pub fn array_text(x: Array, options: Options, formatter: Option<&Object<'_>>) -> Result<String> {
    let (precision, decimals) = match options.floatmode.as_str() {
        "unique" => (usize::MAX, Decimals::Fewest),
        "fixed" => (options.precision, Decimals::Fixed),
        "maxprec_equal" => (options.precision, Decimals::Equal),
        _ => (options.precision, Decimals::Fewest),
    };
    let style = Style {
        precision,
        decimals,
        large: options.large,
        suppress: options.suppress,
        sign: options.sign.trim_matches('-'),
        specials: [&options.nanstr, &options.infstr],
        truths: ["False", "True"],
        threshold: options.threshold,
        edge: options.edgeitems,
        width: options.linewidth,
        margin: options.margin,
        separator: &options.separator,
    };
    let values = print::shown(&x, &style)?;
    let cells = match formatter {
        Some(spell) => {
            let cell = |value| spell.call1((scalar::new(spell.py(), value)?,))?.extract();
            values.into_iter().map(cell).collect::<PyResult<_>>()?
        }
        None => print::spelled(&values, x.shape(), &style),
    };
    Ok(print::laid_out(cells, x.shape(), &style))
}
