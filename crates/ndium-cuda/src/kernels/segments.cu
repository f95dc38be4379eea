// Reductions of the rows in each group, once their numbers have been sorted. The rows themselves stay where they are.
//
// A thread takes a column of a group. So that a few huge groups do not hold the rest up, earlier launches combine each
// RADIX rows that lie within one group, and then each RADIX of those results, and so on. Those are the levels.

using Partial = Total<Wide, REDUCTION>;

struct Segments {
    u64 count, width;
    const Number* numbers;  // In order.
    const i64* origins;     // The row that each came with.
    const Cell<T>* values;
    i64 down, across;
    Partial* pieces;

    // The levels from the first follow each other.
    Partial* level(u32 number) const {
        u64 before = 0;
        for (u32 i = 1; i < number; i++) before += count >> i * RADIX_BITS;
        return pieces + before * width;
    }

    // Merges a range of one level into `total`, which may be empty so far.
    void gather(u32 number, u64 start, u64 end, u64 column, Partial& total, bool& is_empty) const {
        constexpr int AHEAD = 4;
        const Partial* const own = level(number) + column;
        for (u64 first = start; first < end; first += AHEAD) {
            Partial found[AHEAD];
            const auto fetch = [&](auto get) {
#pragma unroll
                for (int j = 0; j < AHEAD; j++) found[j] = get(first + j < end ? first + j : first);
            };
            if (number > 0) fetch([&](u64 i) { return own[i * width]; });
            else fetch([&](u64 i) { return Partial::of(cast<Wide>(values[origins[i] * down + i64(column) * across].get())); });
#pragma unroll
            for (int j = 0; j < AHEAD; j++) {
                if (first + j < end) total = is_empty ? found[j] : total.merged(found[j]), is_empty = false;
            }
        }
    }
};

// Those that are out of range join one more group, which has no result.
KERNEL clamp_numbers(u64 count, const i64* numbers, i64 stride, u64 groups, Number* to) {
    for_each(i, count) to[i] = min(u64(numbers[i64(i) * stride]), groups);
}

KERNEL find_starts(Segments rows, u64 groups, u64* starts) {
    for_each(group, groups + 1) starts[group] = bisect(0, rows.count, [&](u64 i) { return rows.numbers[i] < group; });
}

KERNEL combine_pieces(Segments rows, u32 level) {
    const u32 shift = level * RADIX_BITS;
    for_each(item, (rows.count >> shift) * rows.width) {
        const u64 piece = item / rows.width;
        if (rows.numbers[piece << shift] != rows.numbers[(piece + 1 << shift) - 1]) continue;
        Partial total;
        bool is_empty = true;
        rows.gather(level - 1, piece << RADIX_BITS, piece + 1 << RADIX_BITS, item - piece * rows.width, total, is_empty);
        rows.level(level)[item] = total;
    }
}

KERNEL combine_groups(Segments rows, u32 levels, u64 groups, const u64* starts, Slot empty, Wide* to) {
    for_each(item, groups * rows.width) {
        const u64 group = item / rows.width, column = item - group * rows.width;
        Partial total;
        bool is_empty = true;
        // Each level takes the two ends that the next has no whole piece for.
        u64 start = starts[group], end = starts[group + 1];
        for (u32 level = 0; start < end; level++) {
            const u64 first = (start >> RADIX_BITS) + (start % (1 << RADIX_BITS) != 0), last = end >> RADIX_BITS;
            const bool is_top = level == levels || first >= last;
#pragma unroll 1
            for (int side = 0; side < 2 - is_top; side++) {
                rows.gather(level, side ? last << RADIX_BITS : start, side || is_top ? end : first << RADIX_BITS, column, total, is_empty);
            }
            start = is_top ? last : first, end = last;
        }
        to[item] = is_empty ? empty.get<Wide>() : total.result();
    }
}
