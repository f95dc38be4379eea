// c = alpha a b + beta c, for a matrix in compressed rows. No atomics are used, so results repeat.
//
// So that a few huge rows do not hold the rest up, a first pass sums each PIECE of entries that lies within one row.

struct Product {
    u64 rows, entries, width;
    const X* starts;
    const X* columns;
    const T* values;
    u64 conjugated;
    const T* b;
    i64 b_stride;
    T* pieces;

    // The sum over every `step`-th entry of a range, for one column of b.
    T sum(u64 entry, u64 end, u32 step, u64 column) const {
        T total{};
        for (; entry < end; entry += step) {
            total = total + (conjugated ? conjugate(values[entry]) : values[entry]) * b[columns[entry] * b_stride + column];
        }
        return total;
    }
};

// Calls finish(item, the sum of part(item, lane) over `lanes` neighbouring threads of a warp) for each of `items`.
template <class Part, class Finish> void in_groups(u64 items, u32 lanes, Part part, Finish finish) {
    const u32 lane = threadIdx.x % lanes, groups = blockDim.x / lanes;
    for_each_block(block, (items + groups - 1) / groups) {
        const u64 item = block * groups + threadIdx.x / lanes;
        T total = item < items ? part(item, lane) : T{};
        for (u32 half = lanes / 2; half > 0; half /= 2) total = total + shuffle(total, threadIdx.x ^ half);
        if (lane == 0 && item < items) finish(item, total);
    }
}

KERNEL sum_pieces(Product a, u32 lanes) {
    const auto part = [&](u64 item, u32 lane) {
        const u64 first = item / a.width * PIECE;
        const u64 next_row = bisect(0, a.rows, [&](u64 row) { return u64(a.starts[row]) <= first; });
        return u64(a.starts[next_row]) < first + PIECE ? T{} : a.sum(first + lane, first + PIECE, lanes, item % a.width);
    };
    in_groups(a.entries / PIECE * a.width, lanes, part, [&](u64 item, T total) { a.pieces[item] = total; });
}

KERNEL sparse_product(Product a, u32 lanes, T* c, i64 down, i64 across, T alpha, T beta) {
    const auto part = [&](u64 item, u32 lane) {
        const u64 column = item % a.width, start = a.starts[item / a.width], end = a.starts[item / a.width + 1];
        const u64 first = (start + PIECE - 1) / PIECE, last = end / PIECE;
        if (first >= last) return a.sum(start + lane, end, lanes, column);
        T total = a.sum(start + lane, first * PIECE, lanes, column) + a.sum(last * PIECE + lane, end, lanes, column);
        for (u64 piece = first + lane; piece < last; piece += lanes) total = total + a.pieces[piece * a.width + column];
        return total;
    };
    in_groups(a.rows * a.width, lanes, part, [&](u64 item, T total) {
        T& place = c[i64(item / a.width) * down + i64(item % a.width) * across];
        const T scaled = alpha == cast<T>(1) ? total : alpha * total;
        place = beta == T{} ? scaled : scaled + (beta == cast<T>(1) ? place : beta * place);
    });
}
