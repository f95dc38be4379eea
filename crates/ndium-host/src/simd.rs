//! SIMD levels, and how one generic function is compiled for each of them.
//!
//! A kernel is an `#[inline(always)]` function generic over an [`Isa`]. [`multiversion!`](crate::multiversion) wraps it
//! in one `#[target_feature]` function per level and picks among them at run time. Everything the
//! kernel calls in its loops must be `#[inline(always)]` too: a function or closure left out of line
//! is compiled for the baseline.

use std::fmt;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::settings;

/// A set of SIMD instructions. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// What every processor of the target has: SSE2 on x86-64, NEON on aarch64.
    Baseline,
    /// x86-64-v3: AVX2, FMA and F16C.
    Avx2,
    /// x86-64-v4: AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

impl Level {
    /// Every level, lowest first.
    pub const ALL: [Level; 3] = [Level::Baseline, Level::Avx2, Level::Avx512];

    /// The level's spelling in `NDIUM_SIMD`.
    pub fn name(self) -> &'static str {
        match self {
            Level::Baseline => "baseline",
            Level::Avx2 => "avx2",
            Level::Avx512 => "avx512",
        }
    }

    /// The width of a vector register, in bytes.
    #[inline]
    pub fn vector_bytes(self) -> usize {
        16 << self as usize
    }

    /// The highest level that this processor can run.
    pub fn detect() -> Level {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            let bit_tricks = has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt");
            if has!("avx2") && has!("fma") && has!("f16c") && bit_tricks {
                let v4 = has!("avx512bw") && has!("avx512cd") && has!("avx512dq") && has!("avx512vl");
                return if has!("avx512f") && v4 { Level::Avx512 } else { Level::Avx2 };
            }
        }
        Level::Baseline
    }

    /// The level that kernels use: the one named by `NDIUM_SIMD`, or else the highest.
    ///
    /// It never exceeds [`Level::detect`], which is what makes [`multiversion!`](crate::multiversion) sound.
    #[inline]
    pub fn active() -> Level {
        // Threads that race each work it out. A lock could be left held by a fork.
        static ACTIVE: AtomicU8 = AtomicU8::new(u8::MAX);
        #[cold]
        fn choose() -> Level {
            let best = Level::detect();
            let usable = || Level::ALL.into_iter().filter(|level| *level <= best);
            let names: Vec<_> = usable().map(Level::name).collect();
            let expected = format!("a level that this processor has ({})", names.join(", "));
            let named = |text: &str| usable().find(|level| level.name().eq_ignore_ascii_case(text));
            let level = settings::from_env("NDIUM_SIMD", &expected, named).unwrap_or(best);
            ACTIVE.store(level as u8, Ordering::Relaxed);
            level
        }
        Level::ALL.get(usize::from(ACTIVE.load(Ordering::Relaxed))).copied().unwrap_or_else(choose)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A [`Level`] as a type, for code that is compiled once per level.
pub trait Isa: Copy + Send + Sync + 'static {
    /// The level that this type stands for.
    const LEVEL: Level;
    /// The width of a vector register, in bytes.
    const VECTOR_BYTES: usize;
    /// Whether `mul_add` is one instruction. Where it is not, it is a call 40 times slower.
    const FMA: bool;
}

/// [`Level::Baseline`] as a type.
#[derive(Clone, Copy, Debug)]
pub enum Baseline {}

impl Isa for Baseline {
    const LEVEL: Level = Level::Baseline;
    const VECTOR_BYTES: usize = 16;
    const FMA: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));
}

/// [`Level::Avx2`] as a type.
#[derive(Clone, Copy, Debug)]
pub enum Avx2 {}

impl Isa for Avx2 {
    const LEVEL: Level = Level::Avx2;
    const VECTOR_BYTES: usize = 32;
    const FMA: bool = true;
}

/// [`Level::Avx512`] as a type.
#[derive(Clone, Copy, Debug)]
pub enum Avx512 {}

impl Isa for Avx512 {
    const LEVEL: Level = Level::Avx512;
    const VECTOR_BYTES: usize = 64;
    const FMA: bool = true;
}

/// Defines a function that returns a pointer to a kernel compiled for the active SIMD level.
///
/// The kernel's first generic parameter is the [`Isa`], and the others are those listed. The pointer
/// is always an `unsafe fn`: the processor is known to run it, so a caller has only the kernel's own
/// conditions to meet.
///
/// ```
/// use ndium_host::{multiversion, simd::Isa};
///
/// #[inline(always)]
/// fn total<I: Isa, T: Copy + std::iter::Sum>(values: &[T]) -> T {
///     values.iter().copied().sum()
/// }
///
/// multiversion! {
///     fn total_kernel[T][T: Copy + std::iter::Sum] = total(values: &[T]) -> T;
/// }
///
/// // SAFETY: `total` has no conditions.
/// assert_eq!(unsafe { total_kernel::<i32>()(&[1, 2, 3]) }, 6);
/// ```
#[macro_export]
macro_rules! multiversion {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident [$($generic:ident),*] [$($bounds:tt)*]
            = $kernel:ident($($argument:ident: $type:ty),* $(,)?) $(-> $output:ty)?;
    )+) => {$(
        $(#[$attribute])*
        #[inline]
        #[allow(unsafe_code, unused_unsafe, clippy::too_many_arguments, clippy::type_complexity)]
        $visibility fn $name<$($bounds)*>() -> unsafe fn($($type),*) $(-> $output)? {
            unsafe fn baseline<$($bounds)*>($($argument: $type),*) $(-> $output)? {
                // SAFETY: this is returned only at its own level, and its caller meets the kernel's other conditions.
                unsafe { $kernel::<$crate::simd::Baseline, $($generic),*>($($argument),*) }
            }
            #[cfg(target_arch = "x86_64")]
            {
                #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")]
                unsafe fn avx2<$($bounds)*>($($argument: $type),*) $(-> $output)? {
                    // SAFETY: this is returned only at its own level, and its caller meets the kernel's other
                    // conditions.
                    unsafe { $kernel::<$crate::simd::Avx2, $($generic),*>($($argument),*) }
                }
                #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")]
                #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
                unsafe fn avx512<$($bounds)*>($($argument: $type),*) $(-> $output)? {
                    // SAFETY: this is returned only at its own level, and its caller meets the kernel's other
                    // conditions.
                    unsafe { $kernel::<$crate::simd::Avx512, $($generic),*>($($argument),*) }
                }
                match $crate::simd::Level::active() {
                    $crate::simd::Level::Avx512 => return avx512::<$($generic),*>,
                    $crate::simd::Level::Avx2 => return avx2::<$($generic),*>,
                    $crate::simd::Level::Baseline => {}
                }
            }
            baseline::<$($generic),*>
        }
    )+};
}
