// Sums by group with atomics. They add integers alone, so their order does not matter and results repeat.
//
// A float is added as two integers, its first BITS and its next, counted from the greatest exponent in its sum. A first
// pass finds that. With PRIVATE set, a block adds in shared memory, and then hands its totals on.

constexpr bool ARE_FLOATS = is_real<T> || is_half<T>;
constexpr int LIMBS = ARE_FLOATS ? 2 : 1;

struct Terms {
    u64 count, width, groups;
    const i64* numbers;
    i64 number_stride;
    const Cell<T>* values;
    i64 down, across;

    u64 cells() const { return groups * width; }

    // Calls visit(cell, value) for each term whose group is in range.
    template <class Visit> void each(Visit visit) const {
        constexpr int AHEAD = 4;
        for_each_batch(first, count * width, AHEAD) {
            u64 group[AHEAD], column[AHEAD];
            T found[AHEAD];
#pragma unroll
            for (int j = 0; j < AHEAD; j++) {
                const u64 item = in_batch(first, j, count * width);
                const i64 row = width == 1 ? item : item / width;
                group[j] = numbers[row * number_stride], column[j] = item - row * width;
                found[j] = COUNTING ? cast<T>(1) : values[row * down + i64(column[j]) * across].get();
            }
#pragma unroll
            for (int j = 0; j < AHEAD; j++) {
                if (first + j * blockDim.x < count * width && group[j] < groups) visit(group[j] * width + column[j], found[j]);
            }
        }
    }
};

// Runs `work` on a table of `len` words that start as zeros, and then if they are private, `hand_on` for each that is not.
template <class Word, class Work, class HandOn> void on_table(Word* whole, u64 len, Work work, HandOn hand_on) {
    if (!PRIVATE) return work(whole);
    Word* const table = dynamic_shared<Word>();
    for (u32 i = threadIdx.x; i < len; i += THREADS) table[i] = 0;
    __syncthreads();
    work(table);
    __syncthreads();
    for (u32 i = threadIdx.x; i < len; i += THREADS) {
        if (table[i]) hand_on(&whole[i], table[i]);
    }
}

// Shared memory adds only 32 bits at once, so there the carry is passed on.
void add(u64* to, u64 x) {
    if (x == 0) return;
    if (!PRIVATE) return void(atomicAdd(to, x));
    u32* const halves = reinterpret_cast<u32*>(to);
    // No block counts so far.
    if (COUNTING) return void(atomicAdd(halves, 1));
    const u32 high = (x >> 32) + (atomicAdd(halves, u32(x)) + u32(x) < u32(x));
    if (high) atomicAdd(halves + 1, high);
}

// A sum's scale is 1 more than its greatest biased exponent, or 0 while it has no term but -0. A higher bit says that digits
// were lost below the second limb.
constexpr u32 NOT_FINITE = 2048, IS_CUT = 4096;

SIZED_KERNEL(1024) find_scales(Terms terms, u32* scales) {
    const auto raise = [](u32* scale, u32 least) { atomicMax(scale, least); };
    on_table(scales, terms.cells(), [&](u32* table) {
        terms.each([&](u64 cell, T term) {
            const u64 bits = __double_as_longlong(cast<f64>(term));
            const u32 scale = bits == 1ull << 63 ? 0 : (bits >> 52 & 2047) + 1;
            if (PRIVATE || scale > __ldcg(&table[cell])) raise(&table[cell], scale);
        });
    }, raise);
}

// The power of two that makes every term less than 2^bits.
int lift(u32 scale, int bits) { return bits + 1023 - int(scale % IS_CUT); }

SIZED_KERNEL(1024) add_terms(Terms terms, u64* sums, u32* scales, int bits) {
    on_table(sums, terms.cells() * LIMBS, [&](u64* table) {
        terms.each([&](u64 cell, T term) {
            if (!ARE_FLOATS) return add(&table[cell], cast<u64>(term));
            const f64 x = cast<f64>(term);
            const u32 scale = scales[cell];
            // The limbs then count the infinities of each sign, and a NaN is both.
            u64 high = !(x < INFINITY), low = !(x > -INFINITY);
            if (scale != NOT_FINITE) {
                const f64 lifted = ldexp(x, lift(scale, bits)), whole = rint(lifted), rest = (lifted - whole) * f64(1ull << bits);
                high = i64(whole), low = i64(rint(rest));
                if ((rest != rint(rest) || (lifted == 0 && x != 0)) && scale < IS_CUT) atomicOr(&scales[cell], IS_CUT);
            }
            add(&table[2 * cell], high), add(&table[2 * cell + 1], low);
        });
    }, [](u64* sum, u64 part) { atomicAdd(sum, part); });
}

// Raises a flag if a sum has cancelled so far that what was cut from its terms could matter.
KERNEL round_sums(u64 cells, const i64* sums, const u32* scales, int bits, f64* to, u32* is_doubtful) {
    for_each(cell, cells) {
        const u32 scale = scales[cell];
        const f64 high = sums[2 * cell], low = sums[2 * cell + 1], unit = f64(1ull << bits), sum = high + low / unit;
        if (scale >= IS_CUT && fabs(sum) < unit * 0x1p-16) *is_doubtful = 1;
        const f64 beyond = (high != 0 ? INFINITY : 0) - (low != 0 ? INFINITY : 0);
        to[cell] = scale == 0 ? -0.0 : scale == NOT_FINITE ? beyond : ldexp(sum, -lift(scale, bits));
    }
}
