// Running reductions along the middle axis of [outer, len, inner]. A thread takes a chunk of one line.
//
// With MERGING set, the elements are the totals of another scan's chunks. With PLAIN set, a line is one chunk, and
// so needs no wider range than its elements have.

using Partial = Total<T, REDUCTION, !PLAIN && (is_real<T> || is_complex<T>)>;

#if MERGING
using Element = Partial;
Partial start(Element x) { return x; }
Element finish(Partial total) { return total; }
#else
using Element = T;
Partial start(Element x) { return Partial::of(x); }
Element finish(Partial total) { return total.result(); }
#endif

struct Lines {
    u64 len, inner, chunk, chunks, count;

    // Calls visit(position, the result so far within the chunk), and returns the last.
    template <class Visit> Partial walk(u64 item, const Element* from, u64 stride, Visit visit) const {
        const u64 lane = item % inner, first = item / inner % chunks * chunk, line = item / inner / chunks;
        Partial total;
        for (u64 i = first; i < min(first + chunk, len); i++) {
            const Partial x = start(from[line * stride + i * inner + lane]);
            total = i == first ? x : total.merged(x);
            visit(line, i * inner + lane, total);
        }
        return total;
    }
};

// The result of each whole chunk, as [outer, chunks, inner].
KERNEL chunk_totals(Lines lines, const Element* from, u64 stride, Partial* totals) {
    for_each(item, lines.count) totals[item] = lines.walk(item, from, stride, [](u64, u64, Partial) {});
}

// `totals` have been scanned in their turn. What came before a chunk is combined last, so that the
// roundings of a sum do not pile up.
KERNEL scan(Lines lines, const Element* from, u64 from_stride, const Partial* totals, Element* to, u64 to_stride) {
    for_each(item, lines.count) {
        const bool is_first = item / lines.inner % lines.chunks == 0;
        const Partial before = is_first ? Partial{} : totals[item - lines.inner];
        lines.walk(item, from, from_stride, [&](u64 line, u64 offset, Partial total) {
            to[line * to_stride + offset] = finish(is_first ? total : before.merged(total));
        });
    }
}
