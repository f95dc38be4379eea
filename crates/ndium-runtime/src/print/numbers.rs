//! Spelling numbers so that their columns line up.

use ndium_core::{DType, Kind, Scalar, with_type};

use super::{Decimals, Style};

fn with_exponent(value: Scalar, decimals: Option<usize>) -> String {
    let spell = |number: &dyn std::fmt::LowerExp| match decimals {
        Some(decimals) => format!("{number:.decimals$e}"),
        None => format!("{number:e}"),
    };
    let dtype = value.dtype();
    // num-complex writes `i`, where arrays have NumPy's `j`.
    with_type!(complex, dtype, T => spell(&value.get::<T>()).trim_end_matches('i').to_owned() + "j")
        .or_else(|| with_type!(number, dtype, T => spell(&value.get::<T>())))
        .unwrap_or_else(|| format!("{value:?}"))
}

/// The values as strings of one width, with an exponent after `letter`, and so many `decimals` or else enough.
pub(super) fn with_exponents(values: &[Scalar], decimals: Option<usize>, letter: &str) -> Vec<String> {
    align_right(values.iter().map(|&value| with_exponent(value, decimals).replace('e', letter)).collect())
}

/// The values, which are of one type, as strings of one width.
pub(super) fn format(values: &[Scalar], style: &Style<'_>) -> Vec<String> {
    let Some(dtype) = values.first().map(|value| value.dtype()) else { return Vec::new() };
    let has_negative = values.iter().any(|value| value.to_complex().re.is_sign_negative());
    let sign = if style.sign == " " && has_negative { "" } else { style.sign };
    let part = |of: fn(ndium_core::Complex<f64>) -> f64, sign| {
        let parts: Vec<f64> = values.iter().map(|value| of(value.to_complex())).collect();
        floats(&parts, dtype.real(), &Style { sign, ..*style })
    };
    let whole = |value: &Scalar| match dtype.kind() {
        Kind::Bool => style.truths[usize::from(value.get::<bool>())].to_owned(),
        _ => format!("{}{value:?}", if value.to_complex().re < 0.0 { "" } else { sign }),
    };
    match dtype.kind() {
        Kind::Float => part(|z| z.re, sign),
        Kind::Complex => {
            let join = |(real, imaginary): (String, String)| {
                let digits = imaginary.trim_end();
                format!("{real}{digits}j{}", &imaginary[digits.len()..])
            };
            part(|z| z.re, sign).into_iter().zip(part(|z| z.im, "+")).map(join).collect()
        }
        _ => align_right(values.iter().map(whole).collect()),
    }
}

fn align_right(cells: Vec<String>) -> Vec<String> {
    let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    cells.into_iter().map(|cell| format!("{cell:>width$}")).collect()
}

/// A number's whole part, its decimals and its exponent.
fn pieces(text: &str) -> (&str, &str, i32) {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    (whole, fraction, exponent.parse().unwrap_or(0))
}

fn floats(values: &[f64], dtype: DType, style: &Style<'_>) -> Vec<String> {
    let sizes = values.iter().map(|value| value.abs()).filter(|size| size.is_finite() && *size != 0.0);
    let (least, greatest) = (sizes.clone().fold(f64::INFINITY, f64::min), sizes.fold(0.0, f64::max));
    let scientific = greatest >= style.large || !style.suppress && (least < 1e-4 || greatest / least > 1e3);
    let with = |value: f64, decimals: usize| {
        if scientific { format!("{value:.decimals$e}") } else { format!("{value:.decimals$}") }
    };

    // The fewest decimals that tell a value from its neighbours in `dtype`.
    let needed = |&value: &f64| {
        let is_enough = |text: &String| {
            text.parse().is_ok_and(|read| Scalar::from_f64(dtype, read) == Scalar::from_f64(dtype, value))
        };
        let mut texts = (0..style.precision).map(|decimals| with(value, decimals));
        let text = texts.find(is_enough).unwrap_or_else(|| with(value, style.precision));
        pieces(&text).1.trim_end_matches('0').len()
    };
    let own: Vec<_> = values.iter().map(|value| if value.is_finite() { needed(value) } else { 0 }).collect();
    let decimals = if style.decimals == Decimals::Fixed {
        style.precision
    } else {
        own.iter().copied().max().unwrap_or(0)
    };
    // With no limit on the precision, digits that tell nothing are zeros.
    let are_equal = style.decimals != Decimals::Fewest || scientific && style.precision < usize::MAX;
    let texts: Vec<_> = values
        .iter()
        .zip(own)
        .map(|(&value, own)| with(value, if are_equal { decimals } else { own }))
        .collect();
    let exponent_width = if texts.iter().any(|text| pieces(text).2.abs() >= 100) { 4 } else { 3 };

    let cell = |(&value, text): (&f64, &String)| {
        let sign = if value.is_nan() || value.is_sign_positive() { style.sign } else { "" };
        let (whole, fraction, exponent) = pieces(text);
        match value {
            _ if value.is_finite() && scientific => {
                format!("{sign}{whole}.{fraction:0<decimals$}e{exponent:+0exponent_width$}")
            }
            _ if value.is_finite() => format!("{sign}{whole}.{fraction:<decimals$}"),
            f64::NEG_INFINITY => format!("-{}", style.specials[1]),
            _ => format!("{}{}", sign.trim(), style.specials[usize::from(value.is_infinite())]),
        }
    };
    align_right(values.iter().zip(&texts).map(cell).collect())
}
