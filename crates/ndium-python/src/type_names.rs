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

/// NumPy's letters for the types, in the order of [`DType::ALL`]. That of `bfloat16` is ml_dtypes'.
const CHARACTERS: &[u8; DType::ALL.len()] = b"?bhilBHILeEfdFD";

/// NumPy's letter for a type, which is mostly that of Python's `struct`.
pub fn character(dtype: DType) -> char {
    CHARACTERS[dtype as usize].into()
}

/// Whether `name` is a code such as `>f4`, for the byte order that this machine does not have.
pub fn is_swapped(name: &str) -> bool {
    let code = name.strip_prefix(if cfg!(target_endian = "little") { '>' } else { '<' });
    code.and_then(coded).is_some_and(|dtype| dtype.size() > 1)
}

/// The type that a letter such as `d`, or a kind and a size such as `f8`, stands for.
fn coded(code: &str) -> Option<DType> {
    let mut types = DType::ALL.iter().copied();
    match *code.as_bytes() {
        [b'q' | b'n' | b'p'] => Some(DType::I64),
        [b'Q' | b'N' | b'P'] => Some(DType::U64),
        [only] => types.find(|&dtype| character(dtype) == only.into()),
        [kind, b'1'..=b'9', ..] if kind.is_ascii() => {
            let size: usize = code[1..].parse().ok()?;
            types.find(|dtype| letter(dtype.kind()) == kind.into() && dtype.size() == size)
        }
        _ => None,
    }
}

/// The type that one of NumPy's names or codes, or the name of one of Python's types, stands for.
pub fn named(name: &str) -> Option<DType> {
    if let Some(position) = NAMES.iter().position(|&known| known == name) {
        return Some(DType::ALL[position]);
    }
    Some(match name {
        "bool_" => DType::Bool,
        "byte" => DType::I8,
        "short" => DType::I16,
        "intc" => DType::I32,
        "int" | "int_" | "intp" | "long" | "longlong" => DType::I64,
        "ubyte" => DType::U8,
        "ushort" => DType::U16,
        "uintc" => DType::U32,
        "uint" | "uintp" | "ulong" | "ulonglong" => DType::U64,
        "half" => DType::F16,
        "single" => DType::F32,
        "float" | "double" => DType::F64,
        "csingle" => DType::ComplexF32,
        "complex" | "cdouble" => DType::ComplexF64,
        _ if is_swapped(name) => return None,
        _ => return coded(name.strip_prefix(['<', '>', '=', '|']).unwrap_or(name)),
    })
}
