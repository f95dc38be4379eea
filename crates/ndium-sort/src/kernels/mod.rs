//! The loops over keys, for each SIMD level. The baseline has portable ones.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod network;
#[cfg(target_arch = "x86_64")]
mod partition;
#[cfg(target_arch = "x86_64")]
pub mod vector;

use std::ops::BitXor;

use ndium_host::multiversion;
use ndium_host::simd::Isa;

/// An integer that the kernels sort.
pub trait Key: Copy + Ord + BitXor<Output = Self> + Into<i64> + Send + Sync + 'static {
    const MIN: Self;
    const MAX: Self;
    #[cfg(target_arch = "x86_64")]
    type Avx2: vector::Vector<Key = Self>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: vector::Vector<Key = Self>;

    /// The low bits of `value`.
    fn wrap(value: i64) -> Self;
}

macro_rules! keys {
    ($($type:ty: $avx2:ident, $avx512:ident;)+) => {$(
        impl Key for $type {
            const MIN: Self = <$type>::MIN;
            const MAX: Self = <$type>::MAX;
            #[cfg(target_arch = "x86_64")]
            type Avx2 = avx2::$avx2;
            #[cfg(target_arch = "x86_64")]
            type Avx512 = avx512::$avx512;

            #[inline(always)]
            fn wrap(value: i64) -> Self {
                value as $type
            }
        }
    )+};
}

keys! {
    i32: I32x8, I32x16;
    i64: I64x4, I64x8;
}

/// Returns from a kernel with `$function` of the vectors of `$K`, if the level `$I` has them.
macro_rules! return_vectorised {
    ($I:ident, $K:ident, $($function:ident)::+($($argument:expr),*)) => {
        #[cfg(target_arch = "x86_64")]
        if const { $I::VECTOR_BYTES == 64 } {
            return $($function)::+::<$K::Avx512>($($argument),*);
        } else if const { $I::VECTOR_BYTES == 32 } {
            return $($function)::+::<$K::Avx2>($($argument),*);
        }
    };
}
pub(crate) use return_vectorised;

/// The kernels of the active level.
pub struct Kernels<K> {
    /// The longest row that [`sort_short`](Self::sort_short) takes. It is at least 64.
    pub short: usize,
    sort_short: unsafe fn(&mut [K], usize),
    partition: unsafe fn(&mut [K], K) -> usize,
    extremes: unsafe fn(&[K]) -> [K; 2],
}

impl<K: Key> Kernels<K> {
    #[inline]
    pub fn active() -> Kernels<K> {
        Kernels {
            // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
            short: unsafe { short_kernel::<K>()() },
            sort_short: sort_short_kernel(),
            partition: partition_kernel(),
            extremes: extremes_kernel(),
        }
    }

    /// Sorts each whole row of `len` keys.
    #[inline]
    pub fn sort_short(&self, keys: &mut [K], len: usize) {
        assert!(len <= self.short);
        if len > 1 {
            // SAFETY: the rows are short.
            unsafe { (self.sort_short)(keys, len) }
        }
    }

    /// Moves the keys below `pivot` to the front, and counts them.
    #[inline]
    pub fn partition(&self, keys: &mut [K], pivot: K) -> usize {
        // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
        unsafe { (self.partition)(keys, pivot) }
    }

    /// The least key and the greatest.
    #[inline]
    pub fn extremes(&self, keys: &[K]) -> [K; 2] {
        // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
        unsafe { (self.extremes)(keys) }
    }
}

multiversion! {
    fn short_kernel[K][K: Key] = short() -> usize;
    fn sort_short_kernel[K][K: Key] = sort_short(keys: &mut [K], len: usize);
    fn partition_kernel[K][K: Key] = partition(keys: &mut [K], pivot: K) -> usize;
    fn extremes_kernel[K][K: Key] = extremes(keys: &[K]) -> [K; 2];
}

/// Without vectors the standard library's sort is the best there is, so every row counts as short.
#[inline(always)]
fn short<I: Isa, K: Key>() -> usize {
    return_vectorised!(I, K, network::capacity());
    usize::MAX
}

#[inline(always)]
unsafe fn sort_short<I: Isa, K: Key>(keys: &mut [K], len: usize) {
    // SAFETY: the processor has this level, and the rows are short.
    unsafe {
        return_vectorised!(I, K, network::sort_rows(keys, len));
    }
    keys.chunks_exact_mut(len).for_each(<[K]>::sort_unstable);
}

#[inline(always)]
unsafe fn partition<I: Isa, K: Key>(keys: &mut [K], pivot: K) -> usize {
    // SAFETY: the processor has this level.
    unsafe {
        return_vectorised!(I, K, partition::partition(keys, pivot));
    }
    partition_portably(keys, pivot)
}

/// Lomuto's partition, with no branch on a key.
fn partition_portably<K: Key>(keys: &mut [K], pivot: K) -> usize {
    let mut lows = 0;
    for i in 0..keys.len() {
        let is_low = keys[i] < pivot;
        keys.swap(lows, i);
        lows += usize::from(is_low);
    }
    lows
}

#[inline(always)]
fn extremes<I: Isa, K: Key>(keys: &[K]) -> [K; 2] {
    let (mut least, mut most) = (K::MAX, K::MIN);
    for &key in keys {
        (least, most) = (least.min(key), most.max(key));
    }
    [least, most]
}
