//! What the processor reports about itself, which keys the [tuning table](crate::tuning).

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::simd::Level;

/// A SIMD level, and the sizes in bytes of the data caches that one core can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Processor {
    /// The level that kernels run at.
    pub level: Level,
    /// The first-level data cache.
    pub l1: usize,
    /// The second-level cache.
    pub l2: usize,
    /// The third-level cache, which several cores share.
    pub l3: usize,
}

impl Processor {
    /// One of the two processors that the table was measured on. Its caches stand in for any that are not reported.
    pub const ZEN_3: Self = Processor { level: Level::Avx2, l1: 32 << 10, l2: 512 << 10, l3: 32 << 20 };
    /// The other one.
    pub const ZEN_5: Self = Processor { level: Level::Avx512, l1: 48 << 10, l2: 1 << 20, l3: 32 << 20 };

    /// This machine, at the [active level](Level::active). After the first call, it costs two loads and some shifts.
    ///
    /// The sizes are clamped to a range around the measured ones, since a formula says little far outside it, and a
    /// virtual machine may report the last cache of a whole server as its own.
    #[inline]
    pub fn active() -> Self {
        /// A byte for each cache, in `UNITS`. Threads that race agree, and a lock could be left held by a fork.
        static SIZES: AtomicU32 = AtomicU32::new(0);
        const UNITS: [usize; 3] = [1 << 10, 256 << 10, 1 << 20];
        #[cold]
        fn detect() -> u32 {
            let size = |level: usize, usual, least, most| {
                (cache_size(level as u32).unwrap_or(usual) / UNITS[level - 1]).clamp(least, most) as u8
            };
            let Processor { l1, l2, l3, .. } = Processor::ZEN_3;
            let sizes = u32::from_le_bytes([size(1, l1, 32, 48), size(2, l2, 1, 4), size(3, l3, 8, 64), 0]);
            SIZES.store(sizes, Relaxed);
            sizes
        }
        let sizes =
            Some(SIZES.load(Relaxed)).filter(|&sizes| sizes != 0).unwrap_or_else(detect).to_le_bytes();
        let size = |cache: usize| usize::from(sizes[cache]) * UNITS[cache];
        Processor { level: Level::active(), l1: size(0), l2: size(1), l3: size(2) }
    }
}

/// Intel lists its caches under leaf 4 of `cpuid`, and AMD in the same format under leaf `0x8000_001d`.
#[cfg(all(target_arch = "x86_64", not(miri)))]
fn cache_size(level: u32) -> Option<usize> {
    const INSTRUCTIONS: u32 = 2;
    // SAFETY: every x86-64 processor has `cpuid`.
    #[allow(unused_unsafe)]
    let cpuid = |leaf, index| unsafe { std::arch::x86_64::__cpuid_count(leaf, index) };
    let leaves = [4, 0x8000_001d].into_iter().filter(|leaf| cpuid(leaf & 1 << 31, 0).eax >= *leaf);
    let mut caches =
        leaves.flat_map(|leaf| (0..8).map(move |i| cpuid(leaf, i)).take_while(|c| c.eax & 31 != 0));
    let cache = caches.find(|cache| cache.eax & 31 != INSTRUCTIONS && cache.eax >> 5 & 7 == level)?;
    let ways_partitions_line_sets = [cache.ebx >> 22, cache.ebx >> 12 & 0x3ff, cache.ebx & 0xfff, cache.ecx];
    Some(
        ways_partitions_line_sets
            .iter()
            .fold(1, |size, &less_one| size.saturating_mul(less_one as usize + 1)),
    )
}

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
fn cache_size(_: u32) -> Option<usize> {
    None
}
