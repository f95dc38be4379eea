//! The order in which a loop takes its chunks.

/// A shorter run is too near the processor, or too near itself, to gain from being read at two places.
const LONG_BYTES: usize = 16 << 10;

/// Where each chunk of a run starts. In a long run, the two halves take turns.
///
/// A core fetches ahead only so far for each place that it reads. With two, it gets 10 to 25% more from the
/// last cache or from memory, on a Zen 3.
pub struct Turns {
    next: [usize; 2],
    step: usize,
}

impl Turns {
    /// For `chunks` chunks, each of `width` elements of `size` bytes.
    #[inline(always)]
    pub fn new(chunks: usize, width: usize, size: usize) -> Turns {
        if chunks * width * size >= LONG_BYTES {
            Turns { next: [0, chunks.div_ceil(2) * width], step: width }
        } else {
            Turns::in_order(width)
        }
    }

    #[inline(always)]
    pub fn in_order(width: usize) -> Turns {
        Turns { next: [0, width], step: 2 * width }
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
    fn every_chunk_has_one_turn() {
        for chunks in [1, 2, 3, 127, 128, 129, 1000] {
            let mut turns = Turns::new(chunks, 16, 8);
            let mut starts: Vec<_> = (0..chunks).map(|_| turns.next()).collect();
            assert_eq!(starts.is_sorted(), chunks < 128);
            starts.sort_unstable();
            assert!(starts.into_iter().eq((0..chunks).map(|chunk| 16 * chunk)));
        }
    }
}
