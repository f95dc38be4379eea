//! Single values, with their type known at compile time or at run time.

use std::fmt;
use std::mem::transmute_copy;

use crate::{Complex, DType, Kind, bf16, f16};

/// A Rust type that arrays can hold.
///
/// # Safety
/// The type has no padding, and is the one that `TYPE` names, or has its very values and bits.
pub unsafe trait Native:
    Copy + Default + PartialEq + fmt::Debug + fmt::Display + Send + Sync + 'static
{
    /// This type as a run-time value.
    const TYPE: DType;
}

macro_rules! native {
    ($($type:ty: $dtype:ident),+) => {$(
        // SAFETY: each is a primitive, a wrapped `u16`, or a `repr(C)` pair of floats.
        unsafe impl Native for $type {
            const TYPE: DType = DType::$dtype;
        }
    )+};
}

native!(bool: Bool, i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);
native!(f16: F16, bf16: BF16, f32: F32, f64: F64, Complex<f32>: ComplexF32, Complex<f64>: ComplexF64);
#[cfg(target_pointer_width = "64")]
native!(isize: I64, usize: U64);
#[cfg(target_pointer_width = "32")]
native!(isize: I32, usize: U32);

/// One value of any element type. Two are equal when their types and bits are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    /// The value's bytes, then zeros.
    bits: [u64; 2],
    dtype: DType,
}

impl Scalar {
    /// Wraps `value`.
    #[inline]
    pub fn new<T: Native>(value: T) -> Scalar {
        // A narrow value is widened in a register. If it were stored beside zeros, a read of the whole word would stall.
        // SAFETY: each is read as integers of its own size, and has no padding.
        let bits = unsafe {
            match size_of::<T>() {
                1 => [u64::from(transmute_copy::<T, u8>(&value)).to_le(), 0],
                2 => [u64::from(u16::from_le(transmute_copy(&value))).to_le(), 0],
                4 => [u64::from(u32::from_le(transmute_copy(&value))).to_le(), 0],
                8 => [transmute_copy(&value), 0],
                _ => transmute_copy(&value),
            }
        };
        Scalar { bits, dtype: T::TYPE }
    }

    /// The value of `dtype` that has these bytes, in the host's order.
    #[inline]
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Scalar {
        assert_eq!(bytes.len(), dtype.size());
        let mut scalar = Scalar::zero(dtype);
        // SAFETY: no element type is larger than `bits`.
        unsafe { scalar.as_mut_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        scalar
    }

    /// Zero, or `false`.
    #[inline]
    pub const fn zero(dtype: DType) -> Scalar {
        Scalar { bits: [0; 2], dtype }
    }

    /// One, or `true`.
    #[inline]
    pub fn one(dtype: DType) -> Scalar {
        match dtype.real() {
            // A complex number's real part comes first.
            DType::F32 => Scalar { dtype, ..Scalar::new(1f32) },
            DType::F64 => Scalar { dtype, ..Scalar::new(1f64) },
            _ => Scalar::from_f64(dtype, 1.0),
        }
    }

    /// `value` as near as `dtype` can hold it, for constants such as 1 or a count.
    #[inline]
    pub fn from_f64(dtype: DType, value: f64) -> Scalar {
        match dtype {
            DType::Bool => Scalar::new(value != 0.0),
            DType::F16 => Scalar::new(f16::from_f32(Scalar::round_to_odd(value))),
            DType::BF16 => Scalar::new(bf16::from_f32(Scalar::round_to_odd(value))),
            DType::F32 => Scalar::new(value as f32),
            DType::F64 => Scalar::new(value),
            DType::ComplexF32 => Scalar::new(Complex::new(value as f32, 0.0)),
            DType::ComplexF64 => Scalar::new(Complex::new(value, 0.0)),
            _ => crate::with_type!(integer, dtype, T => Scalar::new(value as T))
                .expect("the rest are integers"),
        }
    }

    /// `value` as near as `dtype` can hold it. A real type takes its real part.
    #[inline]
    pub fn from_complex(dtype: DType, value: Complex<f64>) -> Scalar {
        match dtype {
            DType::ComplexF32 => Scalar::new(Complex::new(value.re as f32, value.im as f32)),
            DType::ComplexF64 => Scalar::new(value),
            _ => Scalar::from_f64(dtype, value.re),
        }
    }

    /// Narrows to the neighbour with an odd last bit, unless `value` fits exactly.
    ///
    /// Rounding that again, to a half-precision type, gives what one rounding of `value` would: the
    /// odd bit records that something was dropped, so no false tie can arise.
    #[inline(always)]
    pub fn round_to_odd(value: f64) -> f32 {
        let nearest = value as f32;
        let (wanted, got) = (value.abs(), f64::from(nearest).abs());
        let truncated = nearest.to_bits() - u32::from(got > wanted);
        f32::from_bits(truncated | u32::from(got != wanted))
    }

    /// The value as the widest complex type. Only 64-bit integers can lose digits.
    #[inline(always)]
    pub fn to_complex(self) -> Complex<f64> {
        let real = match self.dtype.kind() {
            Kind::Bool => Some(f64::from(u8::from(self.get::<bool>()))),
            Kind::Signed | Kind::Unsigned => {
                crate::with_type!(integer, self.dtype, T => self.get::<T>() as f64)
            }
            Kind::Float if self.dtype == DType::F64 => Some(self.get()),
            Kind::Float if self.dtype == DType::F32 => Some(self.get::<f32>().into()),
            Kind::Float => crate::with_type!(halves, self.dtype, T => self.get::<T>().to_f64()),
            Kind::Complex if self.dtype == DType::ComplexF64 => return self.get(),
            Kind::Complex => {
                let z: Complex<f32> = self.get();
                return Complex::new(z.re.into(), z.im.into());
            }
        };
        real.expect("each kind's class covers it").into()
    }

    /// The value's type.
    #[inline]
    pub const fn dtype(self) -> DType {
        self.dtype
    }

    /// The value.
    ///
    /// # Panics
    /// If it is not a `T`.
    #[inline(always)]
    pub fn get<T: Native>(mut self) -> T {
        assert!(self.dtype == T::TYPE, "a scalar was read as another type than its own");
        if T::TYPE == DType::Bool {
            // A byte copied from foreign memory may be any non-zero value.
            self = Scalar::new(self.bits[0] != 0);
        }
        // SAFETY: `bits` holds a `T`, and every pattern is valid for the types other than `bool`.
        unsafe { self.as_ptr().cast::<T>().read() }
    }

    /// The value's bytes, then zeros.
    #[inline]
    pub fn words(self) -> [u64; 2] {
        self.bits
    }

    /// Where the value's bytes are.
    #[inline]
    pub fn as_ptr(&self) -> *const u8 {
        self.bits.as_ptr().cast()
    }

    /// Where to write a new value of the same type.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.bits.as_mut_ptr().cast()
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::with_type!(self.dtype, T => fmt::Debug::fmt(&self.get::<T>(), f))
    }
}
