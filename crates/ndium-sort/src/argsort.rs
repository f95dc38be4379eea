//! The indices that sort a row.
//!
//! Each element's index goes in the low bits of a word, under as much of its rank as fits. Sorting the
//! words sorts the indices, stably, and never looks at the row. Where words tie on a rank that was cut
//! short, they are filled with its next bits and sorted again. Few do: a million indices leave 44 bits.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndium_host::multiversion;
use ndium_host::simd::Isa;
use ndium_host::threads::{self, for_each_chunk};
use ndium_host::tuning::sort::{PASS_GRAIN, UNCACHED_FROM};

use crate::order::{Ranked, flip};
use crate::rows::{map_parts, share_len, written};
use crate::{distinct, quick};

/// Which bits of a rank the words hold: those of `(rank[word] ^ flip) - least` from `shift` up.
#[derive(Clone, Copy)]
pub struct Digit {
    word: usize,
    flip: i64,
    least: i64,
    shift: u32,
    /// How many low bits of this word never tell two ranks apart, and so need no digit.
    shared: u32,
    index_bits: u32,
    /// The [`Ranked::BITS`] of the second word, if ranks have one.
    second: Option<u32>,
}

impl Digit {
    /// The top bits of one word of the rank.
    fn top(self, word: usize, Bounds { least, most, varying }: Bounds) -> Digit {
        let bits = u64::BITS - most.wrapping_sub(least).leading_zeros();
        let shift = (bits + self.index_bits).saturating_sub(u64::BITS);
        Digit { word, least, shift, shared: varying.trailing_zeros(), ..self }
    }

    fn next(self) -> Option<Digit> {
        if self.shift > self.shared {
            return Some(Digit { shift: self.shift.saturating_sub(u64::BITS - self.index_bits), ..self });
        }
        self.second.filter(|_| self.word == 0).map(|bits| self.top(1, Bounds::of_bits(bits)))
    }

    /// Whether `row` is known to have no two first words that tie on this digit and differ below it.
    fn tells_apart(self, row: &dyn Elements, len: usize) -> bool {
        let parts = map_parts(len, share_len(len), &|part| row.distinct(part));
        let Some(parts) = parts.into_iter().collect::<Option<Vec<_>>>() else { return false };
        // The digit is monotonic in the rank, so ranks that tie on it become neighbours.
        let mut ranks = parts.concat();
        quick::sort_rows(&mut ranks, parts.iter().map(Vec::len).sum());
        ranks.is_sorted_by(|&a, &b| a == b || self.pack_word(a, 0) != self.pack_word(b, 0))
    }

    /// The bits of earlier digits fall off the top. They are the same throughout a tie.
    #[inline(always)]
    fn pack<T: Ranked>(self, value: T, index: usize) -> i64 {
        let [first, second] = value.rank();
        self.pack_word(if T::WORDS == 1 || self.word == 0 { first } else { second }, index)
    }

    #[inline(always)]
    fn pack_word(self, rank: i64, index: usize) -> i64 {
        let digit = (rank ^ self.flip).wrapping_sub(self.least) as u64 >> self.shift;
        (digit << self.index_bits | index as u64) as i64 ^ i64::MIN
    }

    #[inline(always)]
    fn index(self, word: i64) -> i64 {
        word & ((1 << self.index_bits) - 1)
    }
}

/// The values that one word of the ranks takes, once it is flipped.
#[derive(Clone, Copy)]
pub struct Bounds {
    least: i64,
    most: i64,
    /// The bits that are not the same in all of them.
    varying: i64,
}

impl Bounds {
    const EMPTY: Bounds = Bounds { least: i64::MAX, most: i64::MIN, varying: 0 };

    fn of_bits(bits: u32) -> Bounds {
        let least = -1 << bits.min(63);
        Bounds { least, most: !least, varying: !0 }
    }

    /// Both must have taken their `varying` bits against the same rank.
    #[inline(always)]
    fn with(self, other: Bounds) -> Bounds {
        let (least, most) = (self.least.min(other.least), self.most.max(other.most));
        Bounds { least, most, varying: self.varying | other.varying }
    }
}

/// The passes that read the elements. The rest of the sort sees only words, and so is compiled once for all types.
pub trait Elements: Sync {
    /// [`Ranked::WORDS`] and [`Ranked::BITS`].
    fn format(&self) -> (usize, u32);
    fn bounds(&self, part: Range<usize>, flip: i64) -> Bounds;
    fn distinct(&self, part: Range<usize>) -> Option<Vec<i64>>;
    /// Fills `to` with the words of the elements from `start` on, which are in rows of `len`.
    fn pack(&self, start: usize, to: &mut [MaybeUninit<i64>], len: usize, digit: &Digit);
    /// Gives another digit to `words`, whose indices are in the row that begins at `start`.
    fn repack(&self, start: usize, words: &mut [i64], digit: &Digit);
}

/// A rank of 16 bits fits whole beside any index, so those types get no code for telling what must be cut from it.
impl<T: Ranked> Elements for &[T] {
    fn format(&self) -> (usize, u32) {
        (T::WORDS, T::BITS)
    }

    fn bounds(&self, part: Range<usize>, flip: i64) -> Bounds {
        if const { T::BITS > 16 } {
            // SAFETY: `bounds` is a safe function.
            unsafe { bounds_kernel()(&self[part], self[0], flip) }
        } else {
            Bounds::of_bits(T::BITS)
        }
    }

    fn distinct(&self, part: Range<usize>) -> Option<Vec<i64>> {
        if const { T::BITS > 16 } { distinct::few(&self[part]) } else { None }
    }

    fn pack(&self, start: usize, to: &mut [MaybeUninit<i64>], len: usize, digit: &Digit) {
        // SAFETY: `pack` is a safe function.
        unsafe { pack_kernel()(&self[start..][..to.len()], to, len, start, *digit) }
    }

    fn repack(&self, start: usize, words: &mut [i64], digit: &Digit) {
        let (row, digit) = (&self[start..], *digit);
        for word in words {
            let index = digit.index(*word) as usize;
            *word = digit.pack(row[index], index);
        }
    }
}

/// Writes the indices that sort each row of `len` elements, in a block from `rows::for_each_block`.
pub fn rows(from: &dyn Elements, to: &mut [MaybeUninit<i64>], len: usize, descending: bool, ranks: &[usize]) {
    let (index_bits, (words, bits), count) = (len.next_power_of_two().ilog2(), from.format(), to.len());
    let second = (words > 1).then_some(bits);
    let blank = Digit { word: 0, flip: flip(descending), least: 0, shift: 0, shared: 0, index_bits, second };
    let mut digit = blank.top(0, Bounds::of_bits(bits));
    if digit.shift > 0 {
        // Wide integers seldom use their top bits, nor round floats their low ones.
        let (bounds, step) = (|part| from.bounds(part, blank.flip), share_len(count));
        let whole = if step < count {
            map_parts(count, step, &bounds).into_iter().fold(Bounds::EMPTY, Bounds::with)
        } else {
            bounds(0..count)
        };
        digit = blank.top(0, whole);
    }
    if len >= UNCACHED_FROM && digit.shift > digit.shared && digit.tells_apart(from, count) {
        digit.shared = u64::BITS;
    }
    // A block that is long enough to be cut is one row.
    for_each_chunk(to, PASS_GRAIN, &|start, to| from.pack(start, to, len, &digit));
    // SAFETY: the chunks cover `to`, and `pack` fills each.
    let words = unsafe { written(to) };
    // Each rank takes a pass to check, so many of them are no quicker than a sort.
    let ranks = if ranks.len() > 4 && digit.next().is_some() { &[] } else { ranks };
    quick::select_rows(words, len, ranks);
    let is_tied = |row: &[i64]| {
        // SAFETY: `count_ties` is a safe function.
        ranks.iter().any(|&rank| unsafe { count_ties_kernel()(row, row[rank], index_bits) } > 1)
    };
    if let Some(next) = digit.next()
        && match ranks {
            [] => words.len() == len || first_tie(words, index_bits).is_some(),
            _ => words.chunks_exact(len).any(is_tied),
        }
    {
        if !ranks.is_empty() {
            quick::sort_rows(words, len);
        }
        words
            .chunks_exact_mut(len)
            .enumerate()
            .for_each(|(row, words)| settle((from, row * len), words, &next));
    }
    // SAFETY: `unpack` is a safe function.
    for_each_chunk(words, PASS_GRAIN, &|_, words| unsafe { unpack_kernel()(words, digit) });
}

/// Some elements, and the index among them at which one row begins.
type Row<'a> = (&'a dyn Elements, usize);

/// Orders the ties among sorted words by `digit` and those after it, on all threads.
fn settle(row: Row<'_>, mut words: &mut [i64], digit: &Digit) {
    let step = share_len(words.len());
    if step >= words.len() {
        return settle_here(row, words, digit);
    }
    let (mut short, mut long) = (Vec::new(), Vec::new());
    while !words.is_empty() {
        let last = step.min(words.len()) - 1;
        let part;
        (part, words) = words.split_at_mut(last + tie_len(&words[last..], digit.index_bits));
        // A long tie is left to this thread, whose sort of it is shared.
        if part.len() > 2 * step { &mut long } else { &mut short }.push(part);
    }
    threads::map(short, &|words| settle_here(row, words, digit));
    long.into_iter().for_each(|words| settle_here(row, words, digit));
}

fn settle_here(row: Row<'_>, mut words: &mut [i64], digit: &Digit) {
    while let Some(start) = first_tie(words, digit.index_bits) {
        let (len, tie) = (tie_len(&words[start..], digit.index_bits), &mut words[start..]);
        let (tie, rest) = tie.split_at_mut(len);
        if len < PASS_GRAIN {
            row.0.repack(row.1, tie, digit);
        } else {
            for_each_chunk(tie, PASS_GRAIN, &|_, words| row.0.repack(row.1, words, digit));
        }
        // Equal elements are the usual cause of a tie, and their indices are in order already.
        if !tie.is_sorted() {
            quick::sort_rows(tie, len);
        }
        if let Some(next) = digit.next() {
            settle(row, tie, &next);
        }
        words = rest;
    }
}

/// How many sorted words tie with the first. It gallops, since most ties are short.
fn tie_len(words: &[i64], index_bits: u32) -> usize {
    let ties = |word: &i64| (word ^ words[0]) >> index_bits == 0;
    let mut reach = 1;
    while words.get(2 * reach).is_some_and(ties) {
        reach *= 2;
    }
    reach + words[reach..words.len().min(2 * reach)].partition_point(ties)
}

fn first_tie(words: &[i64], index_bits: u32) -> Option<usize> {
    // SAFETY: the kernel is a safe function, compiled for a level that the processor has.
    unsafe { find_tie_kernel()(words, index_bits) }
}

multiversion! {
    fn bounds_kernel[T][T: Ranked] = bounds(values: &[T], model: T, flip: i64) -> Bounds;
    fn pack_kernel[T][T: Ranked] =
        pack(from: &[T], to: &mut [MaybeUninit<i64>], len: usize, first: usize, digit: Digit);
    fn unpack_kernel[][] = unpack(words: &mut [i64], digit: Digit);
    fn count_ties_kernel[][] = count_ties(words: &[i64], with: i64, index_bits: u32) -> usize;
    fn find_tie_kernel[][] = find_tie(words: &[i64], index_bits: u32) -> Option<usize>;
}

#[inline(always)]
fn bounds<I: Isa, T: Ranked>(values: &[T], model: T, flip: i64) -> Bounds {
    let mut bounds = Bounds::EMPTY;
    for value in values {
        let rank = value.rank()[0];
        bounds =
            bounds.with(Bounds { least: rank ^ flip, most: rank ^ flip, varying: rank ^ model.rank()[0] });
    }
    bounds
}

/// Packs rows of `len`, or the part of one row that starts at `first`.
#[inline(always)]
fn pack<I: Isa, T: Ranked>(from: &[T], to: &mut [MaybeUninit<i64>], len: usize, first: usize, digit: Digit) {
    for (from, to) in from.chunks(len).zip(to.chunks_mut(len)) {
        for (i, (word, &value)) in to.iter_mut().zip(from).enumerate() {
            word.write(digit.pack(value, first + i));
        }
    }
}

#[inline(always)]
fn unpack<I: Isa>(words: &mut [i64], digit: Digit) {
    for word in words {
        *word = digit.index(*word);
    }
}

#[inline(always)]
fn count_ties<I: Isa>(words: &[i64], with: i64, index_bits: u32) -> usize {
    let mut count = 0;
    for word in words {
        count += usize::from((word ^ with) >> index_bits == 0);
    }
    count
}

#[inline(always)]
fn find_tie<I: Isa>(words: &[i64], index_bits: u32) -> Option<usize> {
    const BATCH: usize = 32;
    let mut start = 0;
    while let Some(batch) = words[start..].first_chunk::<{ BATCH + 1 }>() {
        let mut any = false;
        for i in 0..BATCH {
            any |= (batch[i] ^ batch[i + 1]) >> index_bits == 0;
        }
        if any {
            break;
        }
        start += BATCH;
    }
    words[start..].windows(2).position(|pair| (pair[0] ^ pair[1]) >> index_bits == 0).map(|i| start + i)
}
