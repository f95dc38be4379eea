//! Stores that pass the caches by.
//!
//! An ordinary store first reads its line from memory. These do not, so they pay for a result that the caches could
//! not hold anyway, as long as each line is written whole and at once.

use crate::simd::Isa;

/// The bytes in a cache line.
pub const LINE: usize = 64;

/// Whether this target has such stores. Elsewhere [`store`] is an ordinary one.
pub const EXISTS: bool = cfg!(all(target_arch = "x86_64", not(miri)));

/// Writes a block of whole registers, which has no padding.
///
/// # Safety
/// As for [`copy`].
#[inline(always)]
pub unsafe fn store<I: Isa, Block>(to: *mut Block, block: Block) {
    // SAFETY: `block` is initialised, and the caller vouches for the level and for `to`.
    unsafe { copy::<I>((&raw const block).cast(), to.cast(), size_of::<Block>()) }
}

/// Copies the bytes of some whole registers.
///
/// # Safety
/// The processor has the level, and the bytes are initialised. `to` is aligned to a register and has room for them,
/// and nothing else uses that memory until this thread has called [`finish`].
#[inline(always)]
pub unsafe fn copy<I: Isa>(from: *const u8, to: *mut u8, bytes: usize) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    for at in (0..bytes).step_by(I::VECTOR_BYTES) {
        use std::arch::x86_64::{_mm_stream_si128, _mm256_stream_si256, _mm512_stream_si512};
        // SAFETY: the caller vouches for the level, and for whole registers at `from` and aligned ones at `to`.
        unsafe {
            let (from, to) = (from.add(at), to.add(at));
            match I::VECTOR_BYTES {
                64 => _mm512_stream_si512(to.cast(), std::ptr::read_unaligned(from.cast())),
                32 => _mm256_stream_si256(to.cast(), std::ptr::read_unaligned(from.cast())),
                _ => _mm_stream_si128(to.cast(), std::ptr::read_unaligned(from.cast())),
            }
        }
    }
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    // SAFETY: the caller vouches for `bytes` at both addresses, and nothing else uses those at `to`.
    unsafe {
        let _ = I::LEVEL;
        to.copy_from_nonoverlapping(from, bytes);
    }
}

/// Orders this thread's streamed stores before its later ones, which is what lets other threads rely on them.
#[inline]
pub fn finish() {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: every x86-64 processor has this instruction.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
