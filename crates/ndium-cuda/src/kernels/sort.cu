// A stable merge sort of each row. In every pass a thread produces one piece of PIECE elements.

// Elements, and their first indices in their rows. Either may be left out of a result.
struct Items {
    Cell<T>* values;
    i64* indices;

    void set(u64 i, T value, i64 place) const {
        if (values) values[i].set(value);
        if (indices) indices[i] = place;
    }
};

struct Rows {
    u64 len, pieces, count, descending;

    bool before(T a, T b) const { return descending ? precedes(b, a) : precedes(a, b); }
};

// Sorts each piece by itself: an element's place is the number of those that go before it.
KERNEL sort_pieces(Rows rows, const Cell<T>* from, Items to) {
    for_each(item, rows.count) {
        const u64 first = item % rows.pieces * PIECE, start = item / rows.pieces * rows.len + first;
        const int count = min(rows.len - first, u64(PIECE));
        T values[PIECE];
#pragma unroll
        for (int i = 0; i < PIECE; i++) values[i] = from[start + min(i, count - 1)].get();
        for (int i = 0; i < count; i++) {
            int place = 0;
            for (int j = 0; j < count; j++) {
                place += j < i ? !rows.before(values[i], values[j]) : rows.before(values[j], values[i]);
            }
            to.set(start + place, values[i], first + i);
        }
    }
}

// Merges neighbouring sorted runs of `run` elements. A search finds how many of the first run go before the
// thread's piece, and then it merges as any loop would.
KERNEL merge_runs(Rows rows, u64 run, Items from, Items to) {
    for_each(item, rows.count) {
        const u64 row = item / rows.pieces * rows.len, first = item % rows.pieces * PIECE;
        const u64 done = first & (2 * run - 1), left = row + first - done;
        const u64 right = min(left + run, row + rows.len), end = min(right + run, row + rows.len);
        const auto right_goes_first = [&](u64 i, u64 j) { return rows.before(from.values[j].get(), from.values[i].get()); };

        const u64 taken = bisect(done - min(done, end - right), min(done, right - left), [&](u64 n) {
            return !right_goes_first(left + n, right + done - n - 1);
        });
        u64 i = left + taken, j = right + done - taken;
        for (u64 next = left + done; next < min(left + done + PIECE, end); next++) {
            const u64 chosen = j < end && (i == right || right_goes_first(i, j)) ? j++ : i++;
            to.set(next, from.values[chosen].get(), from.indices ? from.indices[chosen] : 0);
        }
    }
}
