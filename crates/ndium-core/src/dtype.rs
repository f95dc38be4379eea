//! Element types as run-time values.

use std::fmt;

/// A family of element types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `bool`.
    Bool,
    /// `i8` to `i64`.
    Signed,
    /// `u8` to `u64`.
    Unsigned,
    /// `f16`, `bf16`, `f32` and `f64`.
    Float,
    /// `Complex<f32>` and `Complex<f64>`.
    Complex,
}

macro_rules! dtypes {
    ($($variant:ident $name:literal $kind:ident $size:literal,)+) => {
        /// The type of an array's elements, as a value.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        // Arrays and scalars are moved a word at a time, and reading a word stalls if a narrower store has just written
        // part of it. With a byte here, a small `a + b` takes twice as long.
        #[repr(u64)]
        pub enum DType {
            $(#[doc = concat!("`", $name, "`.")] $variant,)+
        }

        impl DType {
            /// Every element type.
            pub const ALL: &[DType] = &[$(DType::$variant),+];

            /// The inverse of `as u8`. Unlike a look in [`ALL`](Self::ALL), it compiles to a comparison.
            #[inline(always)]
            pub(crate) fn numbered(number: u8) -> DType {
                match number {
                    $(_ if number == DType::$variant as u8 => DType::$variant,)+
                    _ => unreachable!("no element type has this number"),
                }
            }

            /// The type's name in Rust.
            pub const fn name(self) -> &'static str {
                match self { $(DType::$variant => $name),+ }
            }

            /// The type's family.
            #[inline]
            pub const fn kind(self) -> Kind {
                match self { $(DType::$variant => Kind::$kind),+ }
            }

            /// The size of one element, in bytes.
            #[inline]
            pub const fn size(self) -> usize {
                match self { $(DType::$variant => $size),+ }
            }
        }
    };
}

dtypes! {
    Bool "bool" Bool 1,
    I8 "i8" Signed 1,
    I16 "i16" Signed 2,
    I32 "i32" Signed 4,
    I64 "i64" Signed 8,
    U8 "u8" Unsigned 1,
    U16 "u16" Unsigned 2,
    U32 "u32" Unsigned 4,
    U64 "u64" Unsigned 8,
    F16 "f16" Float 2,
    BF16 "bf16" Float 2,
    F32 "f32" Float 4,
    F64 "f64" Float 8,
    ComplexF32 "Complex<f32>" Complex 8,
    ComplexF64 "Complex<f64>" Complex 16,
}

impl DType {
    /// Whether this is a signed or unsigned integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    /// Whether this is a real or complex floating-point type.
    #[inline]
    pub const fn is_field(self) -> bool {
        matches!(self.kind(), Kind::Float | Kind::Complex)
    }

    /// The type of a complex number's parts. Any other type is its own.
    #[inline]
    pub const fn real(self) -> DType {
        match self {
            DType::ComplexF32 => DType::F32,
            DType::ComplexF64 => DType::F64,
            other => other,
        }
    }

    /// The smallest complex type that holds this floating-point one.
    #[inline]
    pub const fn complex(self) -> DType {
        match self.real().working() {
            DType::F32 => DType::ComplexF32,
            _ => DType::ComplexF64,
        }
    }

    /// The type that arithmetic is done in: `f32` for `f16` and `bf16`, and otherwise this one.
    #[inline]
    #[doc(hidden)]
    pub const fn working(self) -> DType {
        match self {
            DType::F16 | DType::BF16 => DType::F32,
            other => other,
        }
    }

    /// The type of a sum or product: integers and `bool` widen to 64 bits.
    #[inline]
    pub const fn sum(self) -> DType {
        match self.kind() {
            Kind::Bool | Kind::Signed => DType::I64,
            Kind::Unsigned => DType::U64,
            Kind::Float | Kind::Complex => self,
        }
    }

    /// The type of a mean: `f64` for integers and `bool`.
    #[inline]
    pub const fn mean(self) -> DType {
        if self.is_field() { self } else { DType::F64 }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Evaluates an expression with a type alias bound to the Rust type of a run-time [`DType`].
///
/// `with_type!(dtype, T => size_of::<T>())` covers every type. With a class in front, as in
/// `with_type!(real, dtype, T => ..)`, it gives `None` for a type outside the class. The classes are
/// those of the op table, `halves`, `lapack` (`real` and `complex`), `field` (those three) and `number`.
#[macro_export]
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body,
            Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 $crate::f16, BF16 $crate::bf16, F32 f32, F64 f64,
            ComplexF32 $crate::Complex<f32>, ComplexF64 $crate::Complex<f64>)
        .expect("every dtype is listed")
    };
    (boolean, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body, Bool bool)
    };
    (signed, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body, I8 i8, I16 i16, I32 i32, I64 i64)
    };
    (unsigned, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body, U8 u8, U16 u16, U32 u32, U64 u64)
    };
    (integer, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body,
            I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64)
    };
    (halves, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body, F16 $crate::f16, BF16 $crate::bf16)
    };
    (real, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body, F32 f32, F64 f64)
    };
    (complex, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body,
            ComplexF32 $crate::Complex<f32>, ComplexF64 $crate::Complex<f64>)
    };
    (lapack, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body,
            F32 f32, F64 f64, ComplexF32 $crate::Complex<f32>, ComplexF64 $crate::Complex<f64>)
    };
    (field, $dtype:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@among $dtype, $T, $body, F16 $crate::f16, BF16 $crate::bf16,
            F32 f32, F64 f64, ComplexF32 $crate::Complex<f32>, ComplexF64 $crate::Complex<f64>)
    };
    (number, $dtype:expr, $T:ident => $body:expr) => {
        match $crate::with_type!(field, $dtype, $T => $body) {
            None => $crate::with_type!(integer, $dtype, $T => $body),
            found => found,
        }
    };
    (@among $dtype:expr, $T:ident, $body:expr, $($variant:ident $type:ty),+) => {
        match $dtype {
            $($crate::DType::$variant => {
                type $T = $type;
                Some($body)
            })+
            #[allow(unreachable_patterns)]
            _ => None,
        }
    };
}
