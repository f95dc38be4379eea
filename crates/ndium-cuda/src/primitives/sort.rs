//! Sorting rows, and finding the elements of some ranks in them.

use ndium_core::primitive::Sort;
use ndium_core::{Address, Buffer, DType, Kind, Operand, Result};

use super::loops::divisor;
use crate::Gpu;
use crate::kernels::{Kernel, WARP};
use crate::runtime::Arguments;

/// The values of a digit.
const DIGITS: usize = 256;
/// The bytes of a tile that a thread holds, and the fewest and most threads that share one.
const ITEM_BYTES: usize = 64;
const THREADS: [usize; 2] = [64, 512];
/// Up to this length, comparing each element with all the others is quicker than going by digits.
const LONGEST_COUNTED: usize = 32;
/// Selecting beats sorting in longer rows than this, for up to so many ranks.
const LONGEST_SORTED: usize = 512;
const MOST_RANKS: usize = 8;
/// The fewest elements that are worth a block of their own when digits are counted.
const LEAST_SPLIT: usize = 8192;
/// The size of a `Choice` in `keys.cuh`.
const CHOICE_BYTES: usize = 24;

#[derive(Clone, Copy)]
enum Route {
    ByCounting,
    InTiles,
    InPasses,
}

/// An `Items` in `sort.cu`. A part that is not wanted is zero.
#[derive(Clone, Copy, Default)]
pub struct Items {
    pub values: usize,
    pub places: usize,
    pub indices: usize,
}

impl Items {
    fn has_places(self) -> bool {
        self.places != 0 || self.indices != 0
    }

    fn words(self) -> [usize; 3] {
        [self.values, self.places, self.indices]
    }
}

/// Rows that are to be put in order.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    gpu: &'a Gpu,
    dtype: DType,
    count: usize,
    len: usize,
    descending: bool,
    /// The type that counts a row's elements.
    place: DType,
    /// The elements differ only in so many of their least significant digits.
    pub digits: usize,
}

pub unsafe fn sort(gpu: &Gpu, sort: Sort<'_>, x: &Operand, to: Address) -> Result<()> {
    let (rows, to) = (Rows::of(gpu, x, sort.descending), to.0.addr());
    let from = Items { values: x.address.0.addr(), ..Items::default() };
    let to =
        if sort.indices { Items { indices: to, ..Items::default() } } else { Items { values: to, ..from } };
    let mut ranks = sort.ranks.to_vec();
    ranks.dedup();
    // SAFETY: the caller's conditions.
    unsafe {
        match rows.would_select(&ranks) {
            true => rows.partition(&ranks, from, to, rows.len),
            false => rows.sort(from, to, rows.len),
        }
    }
}

/// Writes the first of each row's elements in sorted order, as many as the outputs have room for, and their indices.
pub unsafe fn top(gpu: &Gpu, descending: bool, x: &Operand, [values, indices]: [&Operand; 2]) -> Result<()> {
    let (rows, k) = (Rows::of(gpu, x, descending), values.shape()[values.layout.rank() - 1]);
    let from = Items { values: x.address.0.addr(), ..Items::default() };
    let to = Items { values: values.address.0.addr(), places: 0, indices: indices.address.0.addr() };
    // SAFETY: the caller's conditions, and there is room for the `k` that are chosen from each row.
    unsafe {
        if !rows.would_select(&[k - 1]) {
            return rows.sort(from, to, k);
        }
        let few = Rows { len: k, ..rows };
        let (_held, chosen) = few.spare(true)?;
        rows.partition(&[k - 1], from, chosen, k)?;
        few.sort(chosen, to, k)
    }
}

impl<'a> Rows<'a> {
    pub fn new(gpu: &'a Gpu, dtype: DType, [count, len]: [usize; 2], descending: bool) -> Rows<'a> {
        let place = if len < 1 << 30 { DType::U32 } else { DType::U64 };
        let digits = dtype.size() + usize::from(dtype.kind() == Kind::Complex);
        Rows { gpu, dtype, count, len, descending, place, digits }
    }

    /// The rows along the last axis of `x`.
    fn of(gpu: &'a Gpu, x: &Operand, descending: bool) -> Rows<'a> {
        let len = x.shape()[x.layout.rank() - 1];
        Rows::new(gpu, x.dtype, [x.layout.len() / len, len], descending)
    }

    fn would_select(&self, ranks: &[usize]) -> bool {
        (1..=MOST_RANKS).contains(&ranks.len())
            && self.len > LONGEST_SORTED
            && self.dtype.kind() != Kind::Complex
    }

    /// Room for all the elements, and for their places if asked.
    fn spare(&self, has_places: bool) -> Result<([Buffer; 2], Items)> {
        let take = |size: usize| self.gpu.take(self.count * self.len * size);
        let held = [take(self.dtype.size())?, take(if has_places { self.place.size() } else { 0 })?];
        let [values, places] = held.each_ref().map(|buffer| buffer.start().0.addr());
        Ok((held, Items { values, places: if has_places { places } else { 0 }, indices: 0 }))
    }

    /// The threads of a tile, and the items that each holds.
    fn tile(&self) -> [usize; 2] {
        let items = ITEM_BYTES / self.dtype.size().max(self.place.size());
        [self.gpu.block_of(self.len.div_ceil(items).next_power_of_two().clamp(THREADS[0], THREADS[1])), items]
    }

    /// The tiles that a row takes.
    fn spans(&self) -> usize {
        self.len.div_ceil(self.tile().iter().product())
    }

    /// The blocks that share a row when its digits are counted. Each counts in 32 bits.
    fn splits(&self) -> usize {
        let filling = (4 * self.gpu.multiprocessors() / self.count).min(self.len / LEAST_SPLIT);
        filling.max(self.len.div_ceil(1 << 31))
    }

    fn arguments(&self, kept: usize) -> Arguments {
        Arguments::default().sizes([self.count, self.len, kept, self.descending.into()])
    }

    /// Launches a kernel of `sort.cu` that writes `to`, with a block for each of `blocks`.
    unsafe fn launch(
        &self,
        (name, route): (&'static str, Route),
        (ranks, to): (usize, Items),
        blocks: usize,
        arguments: Arguments,
    ) -> Result<()> {
        // Counting has no tile, and one form serves it.
        let is_counting = matches!(route, Route::ByCounting);
        let [threads, items] = if is_counting { [WARP, 1] } else { self.tile() };
        let constants = [
            ("ROUTE", route as usize),
            ("THREADS", threads),
            ("ITEMS", items),
            ("RANKS", ranks),
            ("BITS", bits(ranks)),
            ("INDICES", (is_counting || to.has_places()).into()),
        ];
        let file = concat!(
            include_str!("../kernels/order.cuh"),
            include_str!("../kernels/keys.cuh"),
            include_str!("../kernels/sort.cu")
        );
        let types = [("T", self.dtype), ("Place", self.place)];
        let kernel = Kernel { name, file, types: &types, constants: &constants, program: None };
        // SAFETY: the caller's conditions.
        unsafe {
            match route {
                Route::ByCounting => self.gpu.launch(&kernel, self.count * self.len, arguments),
                _ => self.gpu.launch_blocks(&kernel, blocks, threads, arguments.shared(threads * ITEM_BYTES)),
            }
        }
    }

    /// Writes the first `kept` of each sorted row.
    ///
    /// # Safety
    /// `from` has the rows, and `to` has room for so many of each.
    pub unsafe fn sort(&self, from: Items, to: Items, kept: usize) -> Result<()> {
        let Rows { gpu, count, len, digits, .. } = *self;
        let arguments =
            |from: Items, to: Items, kept| self.arguments(kept).sizes(from.words()).sizes(to.words());
        let (tile, spans) = (self.tile().iter().product::<usize>(), self.spans());
        if len <= LONGEST_COUNTED {
            // SAFETY: the caller's conditions.
            return unsafe {
                self.launch(("sort_by_counting", Route::ByCounting), (0, to), 0, arguments(from, to, kept))
            };
        } else if spans == 1 {
            let each = tile / len;
            let arguments = arguments(from, to, kept).size(digits).size(each).structure(divisor(len));
            // SAFETY: the caller's conditions, and a tile's rows are few enough to be numbered by a digit.
            return unsafe {
                self.launch(("sort_in_tiles", Route::InTiles), (0, to), count.div_ceil(each), arguments)
            };
        }

        // The census of digits, and then for each pass its counter and its words.
        let table = DIGITS * self.place.size();
        let (census_bytes, pass_bytes) = (count * digits * table, (1 + count * spans) * table);
        let zeros = gpu.take_filled(census_bytes + digits * pass_bytes, 0)?;
        let (census, splits) = (zeros.start().0.addr(), self.splits());
        let has_places = to.has_places();
        // The passes alternate between two sets. A whole output of values can serve as the one that the last writes.
        let is_output_a_set = !has_places && kept == len;
        let other = (digits > 1).then(|| self.spare(has_places)).transpose()?;
        let own = (digits > 2 && !is_output_a_set).then(|| self.spare(has_places)).transpose()?;
        let sets = [&own, &other].map(|set| set.as_ref().map_or(to, |set| set.1));
        // SAFETY: the caller's conditions, each set has room for every element, and each tile has its words.
        unsafe {
            let counting = self.arguments(len).size(from.values).size(digits).size(splits).size(census);
            self.launch(("count_digits", Route::InPasses), (0, to), count * splits, counting)?;
            (0..digits).try_fold(from, |from, digit| {
                let (next, kept) =
                    if digit + 1 == digits { (to, kept) } else { (sets[(digits - 1 - digit) % 2], len) };
                let started = census + census_bytes + digit * pass_bytes;
                let arguments = arguments(from, next, kept).sizes([
                    digit,
                    digits,
                    census,
                    spans,
                    started,
                    started + table,
                ]);
                self.launch(("distribute", Route::InPasses), (0, next), count * spans, arguments)
                    .map(|()| next)
            })
        }
        .map(drop)
    }

    /// Writes the first `kept` of each row, once it has at the `ranks` what a sort would put there, with nothing out of
    /// order across them. Equal elements keep their order.
    unsafe fn partition(&self, ranks: &[usize], from: Items, to: Items, kept: usize) -> Result<()> {
        let Rows { gpu, count, digits, .. } = *self;
        let (splits, spans, size) = (self.splits(), self.spans(), self.place.size());
        // Fewer forms of the kernels are compiled if the last rank is repeated.
        let number = ranks.len().next_power_of_two();
        let ranks = (0..number).map(|i| ranks[i.min(ranks.len() - 1)]);
        // The choices, the counter and the words of the pass that moves the elements, and what each digit's splits share.
        let choice_bytes = count * number * CHOICE_BYTES;
        let pass_bytes =
            size_of::<u64>() + if spans > 1 { (count * spans * size) << bits(number) } else { 0 };
        let total_bytes = if splits > 1 { count * number * DIGITS * size } else { 0 };
        let digit_bytes = total_bytes + if splits > 1 { count * size_of::<u64>() } else { 0 };
        let zeros = gpu.take_filled(choice_bytes + pass_bytes + digits * digit_bytes, 0)?;
        let choices = zeros.start().0.addr();
        let (started, shared) = (choices + choice_bytes, choices + choice_bytes + pass_bytes);

        let threads = self.tile()[0].max(gpu.block_of(4 * WARP));
        let kernel = Kernel {
            name: "choose_digits",
            file: concat!(include_str!("../kernels/keys.cuh"), include_str!("../kernels/select.cu")),
            types: &[("T", self.dtype), ("Place", self.place)],
            constants: &[("THREADS", threads), ("RANKS", number)],
            program: None,
        };
        let at_once = if splits > 1 { 1 } else { digits };
        // SAFETY: the caller's conditions, and each row, split and tile has its part of the zeros.
        unsafe {
            for last in (0..digits).step_by(at_once).rev() {
                let totals = shared + last * digit_bytes;
                let arguments = self.arguments(kept).size(from.values).sizes(ranks.clone());
                let arguments =
                    arguments.size(last + at_once).size(last).sizes([splits, totals, totals + total_bytes]);
                gpu.launch_blocks(&kernel, count * splits, threads, arguments.size(choices))?;
            }
            let pass = [0, 0, choices, spans, started, started + size_of::<u64>()];
            let arguments = self.arguments(kept).sizes(from.words()).sizes(to.words()).sizes(pass);
            self.launch(("distribute", Route::InPasses), (number, to), count * spans, arguments)
        }
    }
}

/// The bits of a digit: one of a key, or one that says where an element stands among so many `ranks`.
fn bits(ranks: usize) -> usize {
    (if ranks == 0 { DIGITS } else { (2 * ranks + 1).next_power_of_two() }).ilog2() as usize
}
