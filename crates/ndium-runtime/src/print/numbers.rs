//! Spelling numbers so that their columns line up.

use ndium_core::{DType, Kind, Scalar, with_type};

/// How floats are spelled.
#[derive(Clone, Copy)]
pub(super) enum Digits {
    /// As NumPy does, with at most so many decimals.
    Plain(usize),
    /// With an exponent after this letter, and with so many decimals or else the fewest that are enough.
    Exponent(Option<usize>, &'static str),
}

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

/// The values, which are of one type, as strings of one width.
pub(super) fn format(values: &[Scalar], digits: Digits) -> Vec<String> {
    let precision = match digits {
        Digits::Plain(precision) => precision,
        Digits::Exponent(decimals, letter) => {
            return align_right(
                values.iter().map(|&value| with_exponent(value, decimals).replace('e', letter)).collect(),
            );
        }
    };
    let dtype = values[0].dtype();
    let part = |of: fn(ndium_core::Complex<f64>) -> f64, signed| {
        let parts: Vec<f64> = values.iter().map(|value| of(value.to_complex())).collect();
        floats(&parts, dtype.real(), precision, signed)
    };
    match dtype.kind() {
        Kind::Float => part(|z| z.re, false),
        Kind::Complex => {
            let join = |(real, imaginary): (String, String)| {
                let digits = imaginary.trim_end();
                format!("{real}{digits}j{}", &imaginary[digits.len()..])
            };
            part(|z| z.re, false).into_iter().zip(part(|z| z.im, true)).map(join).collect()
        }
        _ => align_right(values.iter().map(|value| format!("{value:?}")).collect()),
    }
}

fn align_right(cells: Vec<String>) -> Vec<String> {
    let width = cells.iter().map(String::len).max().unwrap_or(0);
    cells.into_iter().map(|cell| format!("{cell:>width$}")).collect()
}

fn floats(values: &[f64], dtype: DType, precision: usize, signed: bool) -> Vec<String> {
    let sizes = values.iter().map(|value| value.abs()).filter(|size| size.is_finite() && *size != 0.0);
    let (least, greatest) = (sizes.clone().fold(f64::INFINITY, f64::min), sizes.fold(0.0, f64::max));
    let scientific = greatest >= 1e8 || least < 1e-4 || greatest / least > 1e3;

    // The fewest decimals that tell a value from its neighbours in `dtype`.
    let spell = |value: f64| {
        let with = |decimals: usize| {
            if scientific { format!("{value:.decimals$e}") } else { format!("{value:.decimals$}") }
        };
        let is_enough = |text: &String| {
            text.parse().is_ok_and(|read| Scalar::from_f64(dtype, read) == Scalar::from_f64(dtype, value))
        };
        let text = (0..precision).map(with).find(is_enough).unwrap_or_else(|| with(precision));
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        (whole.to_owned(), fraction.trim_end_matches('0').to_owned(), exponent.parse::<i32>().unwrap_or(0))
    };
    let spelled: Vec<_> = values.iter().map(|&value| value.is_finite().then(|| spell(value))).collect();
    let decimals = spelled.iter().flatten().map(|(_, fraction, _)| fraction.len()).max().unwrap_or(0);
    let exponent_width =
        if spelled.iter().flatten().any(|(.., exponent)| exponent.abs() >= 100) { 4 } else { 3 };

    let cell = |(&value, spelled): (&f64, Option<(String, String, i32)>)| {
        let plus = if signed && (value.is_nan() || value.is_sign_positive()) { "+" } else { "" };
        match spelled {
            None if value.is_nan() => format!("{plus}nan"),
            None => format!("{plus}{value}"),
            Some((whole, fraction, exponent)) if scientific => {
                format!("{plus}{whole}.{fraction:0<decimals$}e{exponent:+0exponent_width$}")
            }
            Some((whole, fraction, _)) => format!("{plus}{whole}.{fraction:<decimals$}"),
        }
    };
    align_right(values.iter().zip(spelled).map(cell).collect())
}
