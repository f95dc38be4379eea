// One pass of a reduction. It has no atomics, so its order is fixed and its results repeat.
//
// A block is a grid of lanes for outputs by lanes for their elements. Each thread combines a few elements,
// and a tree in shared memory combines the lanes. If one block cannot take all of an output's elements, they
// are split among several, and the next pass reduces those partial results, with MERGING set.

template <class T, int KIND, bool IS_POSITIONAL = (KIND >= ARG_MIN)> struct Fold {
    Total<T, KIND> total;
    static Fold of(T x, u64) { return {Total<T, KIND>::of(x)}; }
    Fold merged(Fold other) const { return {total.merged(other.total)}; }
    T result() const { return total.result(); }
};

template <class T, int KIND> struct Fold<T, KIND, true> {
    T value;
    i64 index;
    static Fold of(T x, u64 index) { return {x, i64(index)}; }
    // NaN beats every number, and of equals the first wins.
    Fold merged(Fold b) const {
        const auto beats = [](T x, T y) { return (x != x && y == y) || (KIND == ARG_MIN ? x < y : x > y); };
        return beats(b.value, value) || (!beats(value, b.value) && b.index < index) ? b : *this;
    }
    i64 result() const { return index; }
};

// What is kept of some elements, for every reduced output.
#define FIELD(k, T, KIND) alignas(8) Fold<T, KIND> y##k;
struct Partial { EACH_REDUCED(FIELD) };
#define MERGED(k, T, KIND) a.y##k.merged(b.y##k),
Partial merge(Partial a, Partial b) { return {EACH_REDUCED(MERGED)}; }
#define OR_POSITIONAL(k, T, KIND) || KIND >= ARG_MIN
constexpr bool NEEDS_INDEX = false EACH_REDUCED(OR_POSITIONAL);

#if MERGING
constexpr int N = 1 + OUTPUTS;
Partial element(const Scalars&, const Pointers<N>& pointers, u64, int) { return load<Partial>(pointers.at[0]); }
#else
constexpr int N = INPUTS + OUTPUTS;
// To the rest of the kernel, a whole pack is one element.
Partial element(const Scalars& scalars, const Pointers<N>& pointers, u64 first, int count) {
    EACH_INPUT(LOAD_PACK)
    EACH_STORED(NEW_PACK)
    Partial total;
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        const Results results = evaluate(scalars EACH_INPUT(FROM_PACK));
#define START(k, T, KIND) Fold<T, KIND>::of(results.y##k, first + j),
        const Partial next = {EACH_REDUCED(START)};
        if (j < count) total = j == 0 ? next : merge(total, next);
        EACH_STORED(INTO_PACK)
    }
    EACH_STORED(STORE_PACK)
    return total;
}
#endif

struct Shares {
    u64 outputs, elements;  // How many outputs there are, and how many elements each has.
    u64 lane_bits;          // Each output has 2^lane_bits lanes in a block.
    u64 outputs_are_near;   // Whether neighbouring threads take neighbouring outputs, rather than elements.
    u64 span, splits;       // The elements of one output in a block, and how many blocks that takes.
    u64 blocks;
    u64 last;               // The elements in the last pack of the innermost loop.
    char* partials;         // Where their results go if it takes several, and the strides there.
    u64 output_stride, split_stride;
};

// The loads that a thread has under way at once.
constexpr int AHEAD = 4;

KERNEL reduce(Pointers<N> starts, Loops<KEPT, N, WIDE> kept, Loops<REDUCED, N, WIDE> reduced, Shares shares, Scalars scalars) {
    __shared__ Partial tree[MOST_THREADS];
    const u32 lanes = 1u << shares.lane_bits, outputs = blockDim.x >> shares.lane_bits;
    const u32 lane = shares.outputs_are_near ? threadIdx.x / outputs : threadIdx.x % lanes;
    const u32 column = shares.outputs_are_near ? threadIdx.x % outputs : threadIdx.x / lanes;
    const u32 pitch = shares.outputs_are_near ? outputs : 1;

    for_each_block(block, shares.blocks) {
        const u64 split = block % shares.splits, output = block / shares.splits * outputs + column;
        const u64 first = split * shares.span;
        const u32 count = output < shares.outputs ? min(shares.span, shares.elements - first) : 0;
        Pointers<N> row = starts;
        const auto get = [&](u32 i) {
            Pointers<N> pointers = row;
            const u64 place = reduced.seek(first + i, pointers), packs = reduced.axes[0].divisor.extent;
            if (WIDTH == 1) return element(scalars, pointers, first + i, 1);
            // Each row before this one is short by what its last pack lacks. Only indices need the division.
            const u64 rows = REDUCED == 1 || !NEEDS_INDEX ? 0 : (first + i) / packs;
            const int count = place + 1 == packs ? shares.last : WIDTH;
            return element(scalars, pointers, (first + i) * WIDTH - rows * (WIDTH - shares.last), count);
        };
        Partial total;
        if (lane < count) {
            kept.seek(output, row);
            for (u32 i = lane; i < count; i += AHEAD * lanes) {
                Partial found[AHEAD];
#pragma unroll
                for (int j = 0; j < AHEAD; j++) found[j] = get(i + j * lanes < count ? i + j * lanes : i);
#pragma unroll
                for (int j = 1; j < AHEAD; j++) {
                    if (i + j * lanes < count) found[0] = merge(found[0], found[j]);
                }
                total = i == lane ? found[0] : merge(total, found[0]);
            }
        }
        // Each step reads places that the next does not write.
        for (u32 half = lanes / 2; half > 0; half /= 2) {
            if (lane >= half && lane < min(2 * half, count)) tree[threadIdx.x] = total;
            __syncthreads();
            if (lane < half && lane + half < count) total = merge(total, tree[threadIdx.x + half * pitch]);
        }
        if (lane == 0 && count > 0) {
#define FINISH(k, T, KIND) store(row.at[N - OUTPUTS + k], total.y##k.result());
            if (shares.splits == 1) { EACH_REDUCED(FINISH) }
            else store(shares.partials + output * shares.output_stride + split * shares.split_stride, total);
        }
        __syncthreads();
    }
}
