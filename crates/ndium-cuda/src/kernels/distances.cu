// The distance from each row of one matrix to each of another, from their differences.

// `Distance` in Rust, in its order.
enum { EUCLIDEAN, SQUARED, MANHATTAN };

struct Points {
    const T* start;
    u64 count;
    i64 down, across;

    template <class Side> Lines<Side> from(u64 first, u32 most, u32 depth) const {
        return {start + i64(first) * down, u32(min(count - first, u64(most))), depth, down, across};
    }
};

SIZED_KERNEL(512) distances(Points a, Points b, u32 depth, T* to) {
    const u64 across = (b.count + COLUMNS - 1) / COLUMNS;
    for_each_block(tile, (a.count + ROWS - 1) / ROWS * across) {
        const u64 top = tile / across * ROWS, side = tile % across * COLUMNS;
        const auto left = a.from<Left>(top, ROWS, depth);
        const auto right = b.from<Right>(side, COLUMNS, depth);
        const auto add = [](T sum, T x, T y) { return DISTANCE == MANHATTAN ? sum + fabs(x - y) : fma(x - y, x - y, sum); };
        sum_tile(depth, left, right, add, [&](u32 j) {
            return [&, j](u32 i, T sum) {
                if (i < left.count && j < right.count) to[(top + i) * b.count + side + j] = DISTANCE == EUCLIDEAN ? sqrt(sum) : sum;
            };
        });
    }
}
