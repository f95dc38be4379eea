//! Writing a result that the caches could not hold anyway.
//!
//! An ordinary store first reads its line from memory. So such a result is computed a short piece at a time, and
//! each piece is then sent past the caches. Short pieces also keep every input's prefetching going at once.

use std::mem::MaybeUninit;

/// The size of a piece. On a Zen 3, 4 KB gave up half the gain.
pub const PIECE_BYTES: usize = 1024;

/// Whether to stream `len` results, which must not also be an input. The sizes are per result, and `cost` is in additions.
///
/// Sending a piece does not overlap with computing the next, so it pays only where reading is most of the work.
#[inline]
pub fn suits(len: usize, [read, written]: [usize; 2], cost: usize) -> bool {
    cfg!(all(target_arch = "x86_64", not(miri)))
        && len * written >= 30 << 20
        && read >= written
        && cost < 4 * read / written
}

/// One thread's way to memory. Other threads can rely on what it wrote once it is dropped.
#[repr(align(64))]
pub struct Stream([MaybeUninit<u8>; PIECE_BYTES]);

impl Stream {
    pub fn new() -> Stream {
        Stream([MaybeUninit::uninit(); _])
    }

    /// Writes `len` elements of `size` bytes. `fill(first, count, place)` computes some of them into `place`.
    ///
    /// # Safety
    /// `to` has room for the elements and nothing else uses it meanwhile, and `fill` writes all that it is asked for.
    #[inline]
    pub unsafe fn write(
        &mut self,
        to: *mut u8,
        len: usize,
        size: usize,
        mut fill: impl FnMut(usize, usize, *mut u8),
    ) {
        let (piece, most) = (self.0.as_mut_ptr().cast(), PIECE_BYTES / size);
        let mut done = 0;
        while done < len {
            let count = most.min(len - done);
            fill(done, count, piece);
            // SAFETY: the caller's conditions.
            unsafe { send(piece, to.add(done * size), count * size) };
            done += count;
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        ndium_host::streaming::finish();
    }
}

#[inline]
unsafe fn send(from: *const u8, to: *mut u8, bytes: usize) {
    let head = if cfg!(target_arch = "x86_64") { to.align_offset(16).min(bytes) } else { bytes };
    let tail = bytes - (bytes - head) % 16;
    // SAFETY: the three parts make up the bytes, and the middle one is aligned.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        for at in (head..tail).step_by(16) {
            use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
            _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
        }
        if head > 0 || tail < bytes {
            to.copy_from_nonoverlapping(from, head);
            to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
        }
    }
}
