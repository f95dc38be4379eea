//! Quicksort of integer keys. The vector work is in [`Kernels`]; this chooses the cuts and shares them out.

use ndium_host::tuning::sort::{SAMPLED_FROM, SHARED_FROM};
use ndium_host::{interrupt, threads};

use crate::kernels::{Kernels, Key};

/// Sorts each row of `len` keys.
pub fn sort_rows<K: Key>(keys: &mut [K], len: usize) {
    let kernels = Kernels::active();
    if len <= kernels.short && len < SHARED_FROM {
        return kernels.sort_short(keys, len);
    }
    for keys in keys.chunks_exact_mut(len) {
        if is_ordered(keys, |a, b| a <= b) {
            continue;
        }
        if is_ordered(keys, |a, b| a >= b) {
            keys.reverse();
            continue;
        }
        let whole = Piece { keys, guesses: 2 * len.ilog2() };
        match if len < SHARED_FROM { 1 } else { threads::count() } {
            1 => whole.sort(&kernels),
            threads => whole.sort_on_threads(&kernels, threads),
        }
    }
}

/// Gives each of the ascending `ranks` in each row the key that a sort would. With no ranks, it sorts.
pub fn select_rows<K: Key>(keys: &mut [K], len: usize, ranks: &[usize]) {
    let kernels = Kernels::active();
    if ranks.is_empty() || len <= kernels.short {
        return sort_rows(keys, len);
    }
    for keys in keys.chunks_exact_mut(len) {
        Piece { keys, guesses: 2 * len.ilog2() }.select(&kernels, 0, ranks);
    }
}

/// Unordered keys fail in the first batch, so this costs them next to nothing.
fn is_ordered<K: Key>(keys: &[K], in_order: impl Fn(K, K) -> bool) -> bool {
    const BATCH: usize = 16;
    let mut batches = keys.chunks(BATCH).zip(keys[1..].chunks(BATCH));
    batches.all(|(a, b)| a.iter().zip(b).fold(true, |all, (&a, &b)| all & in_order(a, b)))
}

/// Keys that belong in this part of the row, in some order.
struct Piece<'a, K> {
    keys: &'a mut [K],
    /// How many more cuts may rest on a sample. After those, each halves the range of the values, which
    /// can happen only once for each bit. So no input takes quadratic time, or a deep stack.
    guesses: u32,
}

impl<'a, K: Key> Piece<'a, K> {
    fn sort(mut self, kernels: &Kernels<K>) {
        while self.keys.len() > kernels.short {
            let Some([low, high]) = self.cut(kernels, |keys, pivot| kernels.partition(keys, pivot)) else {
                return;
            };
            low.sort(kernels);
            self = high;
        }
        kernels.sort_short(self.keys, self.keys.len());
    }

    /// Sorts only the pieces that hold one of the `ranks`. This one begins at `start` in its row.
    fn select(self, kernels: &Kernels<K>, start: usize, ranks: &[usize]) {
        if ranks.is_empty() {
            return;
        } else if self.keys.len() <= kernels.short {
            return kernels.sort_short(self.keys, self.keys.len());
        }
        let partition =
            |keys: &mut [K], pivot| match if keys.len() < 4 * SHARED_FROM { 1 } else { threads::count() } {
                1 => kernels.partition(keys, pivot),
                threads => partition_on_threads(kernels, keys, pivot, threads),
            };
        let Some([low, high]) = self.cut(kernels, partition) else { return };
        let middle = start + low.keys.len();
        let (early, late) = ranks.split_at(ranks.partition_point(|&rank| rank < middle));
        low.select(kernels, start, early);
        high.select(kernels, middle, late);
    }

    /// Cuts level by level until there are several pieces for each thread, and then sorts those.
    fn sort_on_threads(self, kernels: &Kernels<K>, threads: usize) {
        let enough = (self.keys.len() / (6 * threads)).max(SHARED_FROM / 4);
        let (mut large, mut small) = (vec![self], Vec::new());
        while !large.is_empty() {
            let together = |keys: &mut [K], pivot| partition_on_threads(kernels, keys, pivot, threads);
            let halves = if large.len() < threads {
                large.into_iter().map(|piece| piece.cut(kernels, together)).collect()
            } else {
                threads::map(large, &|piece| piece.cut(kernels, |keys, pivot| kernels.partition(keys, pivot)))
            };
            let done: Vec<_>;
            (large, done) = halves.into_iter().flatten().flatten().partition(|half| half.keys.len() > enough);
            small.extend(done);
        }
        // In the order of memory, each thread starts on the pieces that it last wrote.
        small.sort_unstable_by_key(|piece| piece.keys.as_ptr());
        threads::map(small, &|piece| piece.sort(kernels));
    }

    /// Two pieces, neither of them empty, or `None` if all the keys are equal.
    #[inline]
    fn cut(self, kernels: &Kernels<K>, partition: impl Fn(&mut [K], K) -> usize) -> Option<[Self; 2]> {
        if self.keys.len() >= SHARED_FROM {
            interrupt::checkpoint();
        }
        let lows = partition(self.keys, self.pivot(kernels)?);
        let ((low, high), guesses) = (self.keys.split_at_mut(lows), self.guesses.saturating_sub(1));
        Some([Piece { keys: low, guesses }, Piece { keys: high, guesses }])
    }

    /// A value that some key is below and some key is not.
    #[inline]
    fn pivot(&self, kernels: &Kernels<K>) -> Option<K> {
        let [mut least, mut middle, mut most] = sample(kernels, self.keys).map(K::into);
        if least == most || self.guesses == 0 {
            [least, most] = kernels.extremes(self.keys).map(K::into);
        }
        if self.guesses == 0 {
            middle = i64::midpoint(least, most);
        }
        (least < most).then(|| K::wrap(middle.max(least + 1)))
    }
}

/// A low key, one near the median, and a high one.
#[inline]
fn sample<K: Key>(kernels: &Kernels<K>, keys: &[K]) -> [K; 3] {
    const SIZE: usize = 64;

    if keys.len() < SAMPLED_FROM {
        let step = keys.len() / 9;
        let median = |first: usize| sorted([0, 3, 6].map(|i| keys[(first + i) * step + step / 2]))[1];
        return sorted([median(0), median(1), median(2)]);
    }
    // One key from each stretch, at a scattered position in it, so that no period in the data lines up.
    let step = keys.len() / SIZE;
    let mut sample: [K; SIZE] = std::array::from_fn(|i| {
        let fraction = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        keys[i * step + ((u128::from(fraction) * step as u128) >> 64) as usize]
    });
    kernels.sort_short(&mut sample, SIZE);
    [sample[0], sample[SIZE / 2], sample[SIZE - 1]]
}

#[inline(always)]
fn sorted<K: Key>([a, b, c]: [K; 3]) -> [K; 3] {
    let (low, high) = (a.min(b), a.max(b));
    [low.min(c), low.max(high.min(c)), high.max(c)]
}

/// Each thread partitions a part, and then they swap the keys that lie on the wrong side of the whole's cut.
fn partition_on_threads<K: Key>(kernels: &Kernels<K>, keys: &mut [K], pivot: K, threads: usize) -> usize {
    let part = keys.len().div_ceil(threads).max(SHARED_FROM / 2);
    let counts = threads::map(keys.chunks_mut(part).collect(), &|keys| kernels.partition(keys, pivot));
    let lows = counts.iter().sum::<usize>();

    let (mut early, mut late) = (Vec::new(), Vec::new());
    for (i, (keys, count)) in keys.chunks_mut(part).zip(counts).enumerate() {
        let cut = lows.saturating_sub(i * part).min(keys.len());
        if count < cut { &mut early } else { &mut late }.push(&mut keys[count.min(cut)..count.max(cut)]);
    }
    let mut swaps = Vec::new();
    while let (Some(a), Some(b)) = (early.pop(), late.pop()) {
        let len = a.len().min(b.len()).min(part / 4);
        let ((a, more_early), (b, more_late)) = (a.split_at_mut(len), b.split_at_mut(len));
        swaps.push((a, b));
        early.extend(Some(more_early).filter(|rest| !rest.is_empty()));
        late.extend(Some(more_late).filter(|rest| !rest.is_empty()));
    }
    threads::map(swaps, &|(a, b)| a.swap_with_slice(b));
    lows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_the_range_sorts_when_the_guesses_run_out() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut keys: Vec<_> = (0..50_000).map(|_| rng.i64(..) >> rng.u32(..64)).collect();
        keys.extend([i64::MIN, i64::MAX].repeat(300));
        let mut expected = keys.clone();
        expected.sort_unstable();
        Piece { keys: &mut keys, guesses: 0 }.sort_on_threads(&Kernels::active(), 3);
        assert_eq!(keys, expected);
    }
}
