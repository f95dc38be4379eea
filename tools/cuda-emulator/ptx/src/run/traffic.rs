//! Counting what warps ask of global memory.

use crate::kernel::LANES;

/// Memory is fetched in aligned sectors of this many bytes.
const SECTOR: u64 = 32;

/// What a kernel did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// The instructions that its threads executed.
    pub instructions: u64,
    /// The bytes that it read from global memory. Lanes of a warp that read one address together count once.
    pub read: u64,
    /// Likewise, those that it wrote. An atomic operation both reads and writes.
    pub written: u64,
    /// Its warps' accesses to global memory, each of which is one instruction of up to 32 lanes.
    pub accesses: u64,
    /// Those that touch over twice as many sectors as would hold their bytes.
    pub uncoalesced: u64,
}

impl Work {
    /// Counts one access of `size` bytes by each lane, and returns its bytes.
    pub(super) fn access(&mut self, addresses: impl Iterator<Item = u64>, size: usize) -> u64 {
        let (mut list, mut len) = ([0; LANES], 0);
        for address in addresses {
            list[len] = address;
            len += 1;
        }
        if len == 0 {
            return 0;
        }
        list[..len].sort_unstable();
        // An element is aligned to its size, so it lies in one sector.
        let distinct = |unit: u64| {
            1 + list[..len].windows(2).filter(|pair| pair[0] / unit != pair[1] / unit).count() as u64
        };
        let bytes = distinct(1) * size as u64;
        self.accesses += 1;
        self.uncoalesced += u64::from(distinct(SECTOR) > 2 * bytes.div_ceil(SECTOR));
        bytes
    }
}
