//! Selection by a mask.

use std::ops::Range;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use ndium_host::shortage::{OutOfMemory, room};
use ndium_host::simd::Isa;
use ndium_host::threads::for_each_chunk;
use ndium_host::tuning::sort::PASS_GRAIN;
use ndium_host::{multiversion, threads};

#[cfg(target_arch = "x86_64")]
use crate::kernels::vector::Vector;
use crate::kernels::{Key, return_vectorised};

const WORD: usize = u64::BITS as usize;

/// The words of a block, whose offset in the output is known before it is copied.
const BLOCK: usize = PASS_GRAIN / WORD;

/// A mask as one bit for each element.
///
/// It is counted and then used, so it is a copy that nothing can change in between.
pub struct Bitmask {
    words: Vec<u64>,
    /// The number of marks before each block, and last the number of them all.
    before: Vec<AtomicUsize>,
    len: usize,
}

impl Bitmask {
    /// Bitmask the bytes that are not 0.
    pub fn new(mask: &[u8]) -> Result<Bitmask, OutOfMemory> {
        let (count, blocks) = (mask.len().div_ceil(WORD), mask.len().div_ceil(BLOCK * WORD));
        let (mut words, mut before) = (room(count)?, room(blocks + 1)?);
        before.resize_with(blocks + 1, AtomicUsize::default);
        words.resize(count, 0);
        for_each_chunk(&mut words, 4 * BLOCK, &|start, words| {
            for (block, words) in (start / BLOCK..).zip(words.chunks_mut(BLOCK)) {
                // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
                let count = unsafe { gather_bits_kernel()(&mask[block * BLOCK * WORD..], words) };
                before[block + 1].store(count, Ordering::Relaxed);
            }
        });
        for block in 0..blocks {
            *before[block + 1].get_mut() += *before[block].get_mut();
        }
        Ok(Bitmask { words, before, len: mask.len() })
    }

    /// How many elements are marked.
    pub fn count(&self) -> usize {
        self.before(self.before.len() - 1)
    }

    fn before(&self, block: usize) -> usize {
        self.before[block].load(Ordering::Relaxed)
    }

    /// Copies the marked elements, of `size` bytes each.
    ///
    /// # Safety
    /// `from` has as many elements as the mask. `to` has room for [`count`](Self::count) of them, and is
    /// used by nothing else.
    ///
    /// # Panics
    /// If `size` is not 1, 2, 4, 8 or 16.
    pub unsafe fn select(&self, from: *const u8, size: usize, to: *mut u8) {
        let kernel = match size {
            1 => visit_kernel::<u8>(),
            2 => visit_kernel::<u16>(),
            4 => compress_kernel::<i32>(),
            8 => compress_kernel::<i64>(),
            16 => visit_kernel::<u128>(),
            _ => panic!("no element has {size} bytes"),
        };
        let (from, to) = (AtomicPtr::new(from.cast_mut()), AtomicPtr::new(to));
        self.for_each_part(&|words, first, output| {
            let (from, to) = (from.load(Ordering::Relaxed), to.load(Ordering::Relaxed));
            // SAFETY: the part's elements and its share of the output lie within the caller's.
            unsafe {
                kernel(
                    words,
                    from.add(first * size),
                    self.len - first,
                    to.add(output.start * size),
                    output.len(),
                )
            }
        });
    }

    /// Writes the indices of the marked elements.
    ///
    /// # Safety
    /// `to` has room for [`count`](Self::count) indices, and is used by nothing else.
    pub unsafe fn indices(&self, to: *mut i64) {
        let to = AtomicPtr::new(to);
        self.for_each_part(&|words, first, output| {
            // SAFETY: the part's share of the output lies within the caller's.
            unsafe {
                number_kernel()(words, first, to.load(Ordering::Relaxed).add(output.start), output.len())
            }
        });
    }

    /// Calls `work` with some words, the index of their first element, and their share of the output.
    fn for_each_part(&self, work: &(impl Fn(&[u64], usize, Range<usize>) + Sync)) {
        threads::for_each_range(self.before.len() - 1, 1, &|blocks| {
            let words = &self.words[blocks.start * BLOCK..self.words.len().min(blocks.end * BLOCK)];
            work(words, blocks.start * BLOCK * WORD, self.before(blocks.start)..self.before(blocks.end));
        });
    }
}

multiversion! {
    fn gather_bits_kernel[][] = gather_bits(mask: &[u8], words: &mut [u64]) -> usize;
    fn visit_kernel[T][T: Copy] = visit(words: &[u64], from: *const u8, len: usize, to: *mut u8, room: usize);
    fn compress_kernel[K][K: Key] = compress(words: &[u64], from: *const u8, len: usize, to: *mut u8, room: usize);
    fn number_kernel[][] = number(words: &[u64], first: usize, to: *mut i64, room: usize);
}

/// Fills `words` from the start of `mask`, and counts their marks.
#[inline(always)]
fn gather_bits<I: Isa>(mask: &[u8], words: &mut [u64]) -> usize {
    let (whole, rest) = mask.as_chunks::<WORD>();
    for (word, bytes) in words.iter_mut().zip(whole) {
        *word = bits_of(bytes);
    }
    if let Some(word) = words.get_mut(whole.len()) {
        let mut bytes = [0; WORD];
        bytes[..rest.len()].copy_from_slice(rest);
        *word = bits_of(&bytes);
    }
    let mut count = 0;
    for word in words {
        count += word.count_ones() as usize;
    }
    count
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn bits_of(bytes: &[u8; WORD]) -> u64 {
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_setzero_si128};
    let mut zeros = 0;
    for (i, sixteen) in bytes.as_chunks::<16>().0.iter().enumerate() {
        // SAFETY: every such processor has SSE2, and the load is of those bytes.
        let found = unsafe {
            _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(sixteen.as_ptr().cast()), _mm_setzero_si128()))
        };
        zeros |= u64::from(found as u16) << (16 * i);
    }
    !zeros
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn bits_of(bytes: &[u8; WORD]) -> u64 {
    const LOW: u64 = u64::from_le_bytes([0x7f; 8]);
    let mut word = 0;
    for (i, &eight) in bytes.as_chunks::<8>().0.iter().enumerate() {
        // Any low bit carries into its byte's top bit, and the product lines the eight top bits up.
        let eight = u64::from_le_bytes(eight);
        let tops = (((eight & LOW) + LOW) | eight) & !LOW;
        word |= tops.wrapping_mul(0x0002_0408_1020_4081) >> 56 << (8 * i);
    }
    word
}

/// Copies the marked elements one at a time. `from` has `len` elements, and `room` of them are marked.
#[inline(always)]
unsafe fn visit<I: Isa, T: Copy>(words: &[u64], from: *const u8, _len: usize, to: *mut u8, _room: usize) {
    let mut to = to.cast::<T>();
    for (i, &word) in words.iter().enumerate() {
        // SAFETY: each mark has an element, and room in the output.
        unsafe {
            visit_word(word, from.cast::<T>().add(i * WORD), to);
            to = to.add(word.count_ones() as usize);
        }
    }
}

#[inline(always)]
unsafe fn visit_word<T>(mut word: u64, from: *const T, mut to: *mut T) {
    while word != 0 {
        // SAFETY: each set bit of `word` names an element of `from`, and `to` has room for them all.
        unsafe {
            to.write_unaligned(from.add(word.trailing_zeros() as usize).read_unaligned());
            (word, to) = (word & (word - 1), to.add(1));
        }
    }
}

/// [`visit`], a register at a time where the level has them.
#[inline(always)]
unsafe fn compress<I: Isa, K: Key>(words: &[u64], from: *const u8, len: usize, to: *mut u8, room: usize) {
    // SAFETY: the processor has this level, `from` has `len` elements, and `to` has room for the `room` selected.
    unsafe {
        return_vectorised!(I, K, compress_vectors(words, from.cast(), len, to.cast(), room));
        visit::<I, K>(words, from, len, to, room);
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn compress_vectors<V: Vector>(
    words: &[u64],
    from: *const V::Key,
    len: usize,
    to: *mut V::Key,
    room: usize,
) {
    let mut done = 0;
    for (i, &word) in words.iter().enumerate() {
        let count = word.count_ones() as usize;
        // SAFETY: whole registers are moved only where the input has a word's worth, and the output a
        // register to spare.
        unsafe {
            let (from, mut to) = (from.add(i * WORD), to.add(done));
            if count >= ndium_host::tuning::sort::COMPRESSED_FROM
                && (i + 1) * WORD <= len
                && done + count + V::LANES <= room
            {
                for lane in (0..WORD).step_by(V::LANES) {
                    let mask = (word >> lane) as u32 & ((1 << V::LANES) - 1);
                    V::load(from.add(lane)).compressed(mask).store(to);
                    to = to.add(mask.count_ones() as usize);
                }
            } else {
                visit_word(word, from, to);
            }
        }
        done += count;
    }
}

/// Writes the `room` indices of the marks, counting from `first`.
#[inline(always)]
unsafe fn number<I: Isa>(words: &[u64], first: usize, to: *mut i64, room: usize) {
    /// Indices are written this many at a time, so that the loop's length is easier to predict.
    const BATCH: usize = 8;
    let mut done = 0;
    for (i, &word) in words.iter().enumerate().filter(|(_, word)| **word != 0) {
        let (mut word, end) = (word, done + word.count_ones() as usize);
        let batch = if end + BATCH <= room { BATCH } else { 1 };
        while done < end {
            for _ in 0..batch {
                // SAFETY: a batch runs past this word's marks only where there is room.
                unsafe { to.add(done).write((first + i * WORD) as i64 + i64::from(word.trailing_zeros())) };
                (word, done) = (word & word.wrapping_sub(1), done + 1);
            }
        }
        done = end;
    }
}
