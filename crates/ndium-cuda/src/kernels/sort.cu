// Stable sorts of each row, a digit at a time from the least significant.
//
// A block sorts a tile by one digit in shared memory. Rows that fit a tile go through all their digits there. Longer ones
// take a pass over memory for each digit, in which a tile learns from those before it where its elements go. That is
// Adinets and Merrill's Onesweep. With RANKS set, one such pass puts the elements around those of some ranks instead.

// ROUTE is a `Route` in Rust, and spares the compiler the kernels of the others.
constexpr int TILE = THREADS * ITEMS, WARPS = THREADS / WARP, DIGITS = 1 << BITS;

// Elements, and their first indices in their rows, as places between passes and as indices at the end. Any may be null. A
// source without places is in its first order.
struct Items {
    Cell<T>* values;
    Place* places;
    i64* indices;

    void set_place(u64 i, Place place) const {
        if (places) places[i] = place;
        if (indices) indices[i] = place;
    }
};

// Where a thread's item is in the tile.
u32 spot(int item) { return (threadIdx.x / WARP * ITEMS + item) * WARP + lane_in_warp(); }
// Whether it is among the first `count`. In this form the comparison is with a constant, which takes no register.
bool is_among(int item, u32 count) { return item * WARP < int(count - spot(0)); }

// Turns a count for each digit into the sum of those before it.
template <class Count> void accumulate(Count* counts) {
    constexpr int EACH = (DIGITS + WARP - 1) / WARP;
    __syncthreads();
    if (threadIdx.x < WARP) {
        Count own[EACH], sum = 0;
#pragma unroll
        for (int i = 0; i < EACH; i++) sum += own[i] = threadIdx.x * EACH + i < DIGITS ? counts[threadIdx.x * EACH + i] : 0;
        Count before = running_sum(sum) - sum;
#pragma unroll
        for (int i = 0; i < EACH; before += own[i++]) {
            if (threadIdx.x * EACH + i < DIGITS) counts[threadIdx.x * EACH + i] = before;
        }
    }
    __syncthreads();
}

// Where each of a thread's items goes when the tile is sorted by one digit.
struct Ranking {
    u32 spots[ITEMS];

    // Where each digit starts in the sorted tile.
    static u32* starts() {
        __shared__ u32 table[DIGITS];
        return table;
    }

    // The tile has `count` items, and the rest stay at its end. `counted(digit, how many have it)` is called early.
    template <class Digit, class Counted> Ranking(u32 count, Digit digit_of, Counted counted) {
        __shared__ u16 counts[WARPS][DIGITS];
        u16* const own = counts[threadIdx.x / WARP];
        for (u32 digit = lane_in_warp(); digit < DIGITS; digit += WARP) own[digit] = 0;
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            const u32 digit = is_among(j, count) ? digit_of(j) : DIGITS - 1;
            u32 peers = ALL_LANES;
#pragma unroll
            for (int bit = 0; bit < BITS; bit++) {
                const bool is_set = digit & 1 << bit;
                const u32 votes = __ballot_sync(ALL_LANES, is_set);
                peers &= is_set ? votes : ~votes;
            }
            __syncwarp();
            const u32 before = own[digit] + __popc(peers & earlier_lanes());
            __syncwarp();
            if (peers >> lane_in_warp() == 1) own[digit] = before + 1;
            spots[j] = before << 8 | digit;
        }
        __syncthreads();
        for (u32 digit = threadIdx.x; digit < DIGITS; digit += THREADS) {
            u32 total = 0;
#pragma unroll
            for (int warp = 0; warp < WARPS; warp++) {
                const u32 next = total + counts[warp][digit];
                counts[warp][digit] = total, total = next;
            }
            counted(digit, starts()[digit] = total);
        }
        accumulate(starts());
#pragma unroll
        for (u32& place : spots) place = (place >> 8) + own[place & 255] + starts()[place & 255];
    }

    // Gives each thread the items that have come to its spots.
    template <class E> void rearrange(E (&items)[ITEMS]) const {
        E* const tile = dynamic_shared<E>();
#pragma unroll
        for (int j = 0; j < ITEMS; j++) tile[spots[j]] = items[j];
        __syncthreads();
#pragma unroll
        for (int j = 0; j < ITEMS; j++) items[j] = (tile + spot(0))[j * WARP];
        __syncthreads();
    }
};

template <class E> void load_tile(E (&items)[ITEMS], const E* from, u32 count) {
#pragma unroll
    for (int j = 0; j < ITEMS; j++) items[j] = is_among(j, count) ? (from + spot(0))[j * WARP] : E{};
}

#if ROUTE == 0

// For very short rows: an element's place is the number of those that go before it.
KERNEL sort_by_counting(Rows rows, Items from, Items to) {
    for_each(item, rows.count * rows.len) {
        const u64 row = item / rows.len;
        const u32 own = item - row * rows.len;
        const Cell<T>* const all = from.values + row * rows.len;
        u32 place = 0;
#pragma unroll 4
        for (u32 j = 0; j < u32(rows.len); j++) {
            const T a = all[rows.descending ? own : j].get(), b = all[rows.descending ? j : own].get();
            place += j < own ? !precedes(b, a) : precedes(a, b);
        }
        if (place >= rows.kept) continue;
        if (to.values) to.values[row * rows.kept + place].set(all[own].get());
        to.set_place(row * rows.kept + place, from.places ? from.places[item] : own);
    }
}

#elif ROUTE == 1

// A tile has `each` whole rows. Their number in it is the last digit.
SIZED_KERNEL(1024) sort_in_tiles(Rows rows, Items from, Items to, u32 digits, u32 each, Divisor by_len) {
    for_each_block(tile, (rows.count + each - 1) / each) {
        const u64 first = tile * each * rows.len;
        const u32 held = min(rows.count - tile * each, u64(each)), count = held * rows.len;
        Cell<T> values[ITEMS];
        u32 origins[ITEMS];
        load_tile<Cell<T>>(values, from.values + first, count);
#pragma unroll
        for (int j = 0; j < ITEMS; j++) origins[j] = spot(j);
#pragma unroll 1
        for (u32 pass = 0; pass < digits + (held > 1); pass++) {
            const auto digit_of = [&](int j) { return pass < digits ? rows.digit(values[j].get(), pass) : by_len.quotient(origins[j]); };
            const Ranking ranking(count, digit_of, [](u32, u32) {});
            ranking.rearrange(values);
            if (INDICES || held > 1) ranking.rearrange(origins);
        }
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            const u32 row = by_len.quotient(spot(j)), start = row * u32(rows.len);
            if (spot(j) >= count || spot(j) - start >= rows.kept) continue;
            const u64 place = (tile * each + row) * rows.kept + (spot(j) - start);
            if (to.values) to.values[place].set(values[j].get());
            if (INDICES) to.set_place(place, from.places ? from.places[first + origins[j]] : origins[j] - start);
        }
    }
}

#else

#if !RANKS
// Adds up how often each value of each of the `digits` comes in each row, as [rows, digits, 256].
SIZED_KERNEL(1024) count_digits(Rows rows, const Cell<T>* from, u32 digits, u64 splits, Place* totals) {
    constexpr int MOST = sizeof(T) + is_complex<T>;
    __shared__ u32 counts[MOST * DIGITS];
    for_each_block(block, rows.count * splits) {
        for (u32 i = threadIdx.x; i < digits * DIGITS; i += THREADS) counts[i] = 0;
        __syncthreads();
        rows.each_element(from, block / splits, block % splits, splits, [&](T x) {
#pragma unroll
            for (u32 i = 0; i < MOST; i++) {
                if (i < digits) atomicAdd(&counts[i * DIGITS + rows.digit(x, i)], 1);
            }
        });
        __syncthreads();
        for (u32 i = threadIdx.x; i < digits * DIGITS; i += THREADS) {
            if (counts[i]) atomicAdd(&totals[block / splits * digits * DIGITS + i], Place(counts[i]));
        }
    }
}
#endif

struct Pass {
    u64 digit, digits;
    const void* census;  // What `count_digits` found, or with RANKS a `Choice` for each of them in each row.
    // How many tiles a row has. If several: the number that have started, and a word for each digit of each, all zero at first.
    u64 spans;
    u64* started;
    volatile Place* words;
};

// A word has the count in its own tile, or else where the digit's elements of later tiles start.
constexpr Place IS_COUNT = Place(1) << (8 * sizeof(Place) - 2), IS_END = 2 * IS_COUNT;

SIZED_KERNEL(1024) distribute(Rows rows, Items from, Items to, Pass pass) {
    __shared__ Place shifts[DIGITS];
    __shared__ u32 ticket;
    for_each_block(turn, rows.count * pass.spans) {
        // Blocks start in no given order, and one must wait only for those that have.
        if (threadIdx.x == 0) ticket = pass.spans > 1 ? atomicAdd(pass.started, 1) : turn;
        __syncthreads();
        const u32 tile = ticket, row = tile / u32(pass.spans), span = tile - row * pass.spans;
        const u64 first = u64(span) * TILE;
        const u32 count = min(rows.len - first, u64(TILE));
        const bool has_later = span + 1 < pass.spans;
        volatile Place* const words = pass.words + u64(tile) * DIGITS;
        Cell<T> values[ITEMS];
        load_tile<Cell<T>>(values, from.values + row * rows.len + first, count);
#if RANKS
        // The digits stand for what is below the first rank's key, what equals it, what is between it and the next, and so on.
        const Choice* const choices = static_cast<const Choice*>(pass.census) + u64(row) * RANKS;
        decltype(rows.key(T{})) keys[RANKS];
#pragma unroll
        for (int i = 0; i < RANKS; i++) keys[i] = choices[i].prefix;
        const auto digit_of = [&](int j) {
            const auto key = rows.key(values[j].get());
            u32 digit = 2 * RANKS;
#pragma unroll
            for (int i = RANKS - 1; i >= 0; i--) digit = key <= keys[i] ? 2 * i + (key == keys[i]) : digit;
            return digit;
        };
        for (u32 digit = threadIdx.x; span == 0 && digit < DIGITS; digit += THREADS) {
            const Choice choice = digit - 1 < 2 * RANKS ? choices[(digit - 1) / 2] : Choice{};
            shifts[digit] = choice.below + (digit % 2 ? 0 : choice.equal);
        }
#else
        const auto digit_of = [&](int j) { return rows.digit(values[j].get(), pass.digit); };
        if (span == 0) {
            const Place* const totals = static_cast<const Place*>(pass.census) + (row * pass.digits + pass.digit) * DIGITS;
            for (u32 digit = threadIdx.x; digit < DIGITS; digit += THREADS) shifts[digit] = totals[digit];
            accumulate(shifts);
        }
#endif
        const Ranking ranking(count, digit_of, [&](u32 digit, u32 total) {
            if (has_later) words[digit] = span == 0 ? IS_END | shifts[digit] + total : IS_COUNT | total;
        });
        ranking.rearrange(values);
        Place places[ITEMS];
        if (INDICES) {
#pragma unroll
            for (int j = 0; j < ITEMS; j++) places[j] = Place(first + spot(0)) + j * WARP;
            if (from.places) load_tile<Place>(places, from.places + row * rows.len + first, count);
            ranking.rearrange(places);
        }
        for (u32 digit = threadIdx.x; digit < DIGITS; digit += THREADS) {
            Place start = span == 0 ? shifts[digit] : 0;
            if (span > 0) {
                for (volatile Place* earlier = words + digit - DIGITS;;) {
                    const Place word = *earlier;
                    start += word % IS_COUNT;
                    if (word & IS_END) break;
                    if (word) earlier -= DIGITS;
                }
                const u32 end = digit + 1 < DIGITS ? Ranking::starts()[digit + 1] : TILE;
                if (has_later) words[digit] = IS_END | start + end - Ranking::starts()[digit];
            }
            shifts[digit] = start - Ranking::starts()[digit];
        }
        __syncthreads();

#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            const Place target = shifts[digit_of(j)] + spot(0) + j * WARP;
            if (!is_among(j, count) || target >= rows.kept) continue;
            if (!INDICES || to.values) to.values[row * rows.kept + target].set(values[j].get());
            if (INDICES) to.set_place(row * rows.kept + target, places[j]);
        }
    }
}

#endif
