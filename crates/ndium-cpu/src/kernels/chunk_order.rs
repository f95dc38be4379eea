//! The order in which a loop takes its chunks.

use ndium_host::tuning::engine::TWO_PLACES_FROM;

/// Where each chunk of a run starts. In a long run, the two halves take turns.
///
/// A core fetches ahead only so far for each place that it reads. With two, it gets 10 to 25% more from the
/// last cache or from memory, on a Zen 3.
pub struct ChunkOrder {
    next: [usize; 2],
    step: usize,
}

impl ChunkOrder {
    /// For `chunks` chunks, each of `width` elements of `size` bytes.
    #[inline(always)]
    pub fn new(chunks: usize, width: usize, size: usize) -> ChunkOrder {
        if chunks * width * size >= TWO_PLACES_FROM {
            ChunkOrder { next: [0, chunks.div_ceil(2) * width], step: width }
        } else {
            ChunkOrder::in_order(width)
        }
    }

    #[inline(always)]
    pub fn in_order(width: usize) -> ChunkOrder {
        ChunkOrder { next: [0, width], step: 2 * width }
    }

    #[inline(always)]
    pub fn next(&mut self) -> usize {
        let [now, then] = self.next;
        self.next = [then, now + self.step];
        now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chunk_comes_once() {
        for chunks in [1, 2, 3, 127, 128, 129, 1000] {
            let mut order = ChunkOrder::new(chunks, 16, 8);
            let mut starts: Vec<_> = (0..chunks).map(|_| order.next()).collect();
            assert_eq!(starts.is_sorted(), chunks < 128);
            starts.sort_unstable();
            assert!(starts.into_iter().eq((0..chunks).map(|chunk| 16 * chunk)));
        }
    }
}
