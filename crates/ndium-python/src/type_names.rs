//! NumPy's names for the element types.

use ndium_core::{DType, Kind};

/// The names, in the order of [`DType::ALL`].
const NAMES: [&str; DType::ALL.len()] = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
];

pub fn name_of(dtype: DType) -> &'static str {
    NAMES[dtype as usize]
}

/// NumPy's letter for a kind.
pub fn letter(kind: Kind) -> char {
    match kind {
        Kind::Bool => 'b',
        Kind::Signed => 'i',
        Kind::Unsigned => 'u',
        Kind::Float => 'f',
        _ => 'c',
    }
}

/// The type that a name, a Python type's name, or a code such as `f4` stands for.
pub fn named(name: &str) -> Option<DType> {
    let is_named = |dtype: &DType| name == name_of(*dtype);
    let is_coded = |dtype: &DType| name == format!("{}{}", letter(dtype.kind()), dtype.size());
    match name {
        "int" => Some(DType::I64),
        "float" => Some(DType::F64),
        "complex" => Some(DType::ComplexF64),
        _ => DType::ALL.iter().copied().find(is_named).or_else(|| DType::ALL.iter().copied().find(is_coded)),
    }
}
