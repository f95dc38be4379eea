//! What the kernels need of a SIMD register.

use super::Key;

/// A register of keys. A mask has bit `i` for lane `i`.
///
/// Every method needs a processor with the register's instructions, and memory for the lanes that it
/// names. Distances and bits are constants once a kernel is inlined, and fold into the cheapest shuffle.
pub trait Vector: Copy {
    type Key: Key;
    const LANES: usize;

    unsafe fn splat(key: Self::Key) -> Self;
    unsafe fn load(from: *const Self::Key) -> Self;
    unsafe fn store(self, to: *mut Self::Key);
    /// The first `count` lanes, at most all, and the greatest key in the rest.
    unsafe fn load_first(from: *const Self::Key, count: usize) -> Self;
    unsafe fn store_first(self, to: *mut Self::Key, count: usize);

    /// The lesser and the greater of each pair of lanes.
    unsafe fn ordered(self, other: Self) -> (Self, Self);
    /// As [`ordered`](Self::ordered), but the other way round in the lanes whose index has `bit`.
    unsafe fn ordered_by(self, other: Self, bit: usize) -> (Self, Self);
    /// Lane `i` moved to lane `i ^ distance`.
    unsafe fn exchanged(self, distance: usize) -> Self;
    /// The lanes of both, alternately.
    unsafe fn interleaved(self, other: Self) -> (Self, Self);

    /// The mask of the lanes that exceed those of `other`.
    unsafe fn exceeds(self, other: Self) -> u32;
    /// The lanes in `mask` first, in order. What follows them is unspecified.
    unsafe fn compressed(self, mask: u32) -> Self;

    /// Stores the lanes in `mask` from `front` on, and the others so that they end at `back`.
    ///
    /// It may overwrite a whole register's worth at each. The two must coincide or not overlap.
    /// This form is for a register whose [`compressed`](Self::compressed) leaves the other lanes last, in order.
    #[inline(always)]
    unsafe fn store_apart(self, mask: u32, front: *mut Self::Key, back: *mut Self::Key) {
        // SAFETY: the caller has checked the level, and has a whole register of room after `front` and before `back`.
        unsafe {
            let parted = self.compressed(mask);
            parted.store(front);
            parted.store(back.sub(Self::LANES));
        }
    }
}

/// For each mask, the lanes in it and then the others. A lane is listed as its `8 / lanes` parts.
pub const fn parting_table<const MASKS: usize>() -> [[u8; 8]; MASKS] {
    let parts = 8 / MASKS.ilog2() as usize;
    let mut table = [[0; 8]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let mut next = [parts * mask.count_ones() as usize, 0];
        let mut part = 0;
        while part < 8 {
            let side = mask >> (part / parts) & 1;
            table[mask][next[side]] = part as u8;
            next[side] += 1;
            part += 1;
        }
        mask += 1;
    }
    table
}

pub static PARTING_OF_8: [[u8; 8]; 256] = parting_table();
