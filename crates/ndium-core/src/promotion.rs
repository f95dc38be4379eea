//! The type in which values of two types are combined.
//!
//! These are the Array API standard's rules, and NumPy's where it has none.

use crate::{DType, Kind};

/// The smallest type that holds the values of both, or failing that `f64`.
#[inline]
pub fn promote(a: DType, b: DType) -> DType {
    if a == b {
        return a;
    }
    let (narrow, wide) = if a.size() <= b.size() { (a, b) } else { (b, a) };
    match (narrow.kind(), wide.kind()) {
        (Kind::Bool, _) => wide,
        (_, Kind::Bool) => narrow,
        (Kind::Complex, _) | (_, Kind::Complex) => promote(a.real(), b.real()).complex(),
        // Neither half-precision type holds the other.
        (Kind::Float, Kind::Float) if wide.size() == 2 => DType::F32,
        (first, second) if first == second => wide,
        (Kind::Float, _) => float_holding(wide),
        (_, Kind::Float) if narrow.size() < wide.size() => wide,
        (_, Kind::Float) => float_holding(narrow),
        (Kind::Unsigned, _) if narrow.size() < wide.size() => wide,
        _ => match wide.size() {
            1 => DType::I16,
            2 => DType::I32,
            4 => DType::I64,
            _ => DType::F64,
        },
    }
}

/// The type in which values of all these types, and literals of all these kinds, are combined.
///
/// Floats go first. Otherwise `i8` and `u8` would meet in `i16`, and take `f16` to `f32`, which neither needs.
#[inline]
pub fn common(
    dtypes: impl IntoIterator<Item = DType, IntoIter: Clone>,
    literals: impl IntoIterator<Item = Kind>,
) -> DType {
    let dtypes = dtypes.into_iter();
    let floats = dtypes.clone().filter(|dtype| dtype.is_field());
    let typed = floats.chain(dtypes.filter(|dtype| !dtype.is_field())).reduce(promote);
    literals.into_iter().fold(typed.unwrap_or(DType::Bool), promote_literal)
}

/// Whether these are integers whose common type is a float, which may round them: a signed type and `u64`.
#[inline]
pub fn rounds_integers(a: DType, b: DType) -> bool {
    a.is_integer() && b.is_integer() && !promote(a, b).is_integer()
}

/// `dtype` if it is real or complex floating-point, and otherwise the smallest float that holds it.
#[inline]
pub fn smallest_float(dtype: DType) -> DType {
    if dtype.is_field() { dtype } else { promote(dtype, DType::F16) }
}

/// The float for an integer type of at least 16 bits.
fn float_holding(integer: DType) -> DType {
    if integer.size() == 2 { DType::F32 } else { DType::F64 }
}

/// The type for values of `dtype` and a literal, which has a kind but no precision of its own.
#[inline]
pub fn promote_literal(dtype: DType, literal: Kind) -> DType {
    match (dtype.kind(), literal) {
        (Kind::Float, Kind::Complex) => dtype.complex(),
        (Kind::Bool, _) | (Kind::Signed | Kind::Unsigned, Kind::Float | Kind::Complex) => {
            default_for(literal)
        }
        _ => dtype,
    }
}

/// The type of a literal on its own.
pub fn default_for(literal: Kind) -> DType {
    match literal {
        Kind::Bool => DType::Bool,
        Kind::Float => DType::F64,
        Kind::Complex => DType::ComplexF64,
        _ => DType::I64,
    }
}

/// NumPy's rules for which conversions may be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Casting {
    /// None.
    No,
    /// To the type that the two are promoted to.
    Safe,
    /// Those, and any within a kind or to a higher kind.
    SameKind,
    /// All.
    Unsafe,
}

impl Casting {
    /// Whether the rule lets `from` be converted to `to`.
    #[inline]
    pub fn allows(self, from: DType, to: DType) -> bool {
        const ORDER: [Kind; 5] = [Kind::Bool, Kind::Unsigned, Kind::Signed, Kind::Float, Kind::Complex];
        let rank = |dtype: DType| ORDER.iter().position(|&kind| kind == dtype.kind());
        match self {
            Casting::No => from == to,
            Casting::Safe => promote(from, to) == to,
            Casting::SameKind => rank(from) <= rank(to),
            Casting::Unsafe => true,
        }
    }
}

/// Whether NumPy's `same_kind` rule lets a result of `from` be stored as `to`.
pub fn keeps_kind(from: DType, to: DType) -> bool {
    Casting::SameKind.allows(from, to)
}

/// Whether a conversion would drop an imaginary part. One to `bool` looks at both parts.
#[inline]
pub fn drops_imaginary(from: DType, to: DType) -> bool {
    from.kind() == Kind::Complex && !matches!(to.kind(), Kind::Complex | Kind::Bool)
}
