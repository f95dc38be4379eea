// One pass of a reduction. It has no atomics, so its order is fixed and its results repeat.
//
// A block is a grid of lanes for outputs by lanes for their elements. Each thread combines a few elements, and then
// the lanes are merged. If one block cannot take all of an output's elements, they are split among several, and the
// next pass reduces those partial results, with MERGING set.
//
// Packs lie along the elements of one output, or with ACROSS set, have an element each of neighbouring outputs.

// `Moment` in Rust, in its order. One of these as MOMENT takes the place of the program's reduction.
enum { MEAN = ARG_MAX + 1, VARIANCE, DEVIATION, LENGTH };

// `of` takes N elements, with their `index`. `fold_size` in Rust has the sizes of these.
template <class T, int KIND, class = void> struct Fold {
    using Inner = Total<T, KIND == MEAN ? SUM : KIND>;
    Inner total;
    template <int N, class Get, class Has, class Index> static Fold of(Get get, Has has, Index) {
        return {merge_all<N>([&](int i) { return Inner::of(get(i)); }, has)};
    }
    Fold merged(Fold other) const { return {total.merged(other.total)}; }
    T result(f64 divisor) const {
        // A sum starts from +0, as on the CPU.
        if constexpr (KIND == MEAN) return Inner{(0 + total.value) / T(divisor), total.shrunk / T(divisor)}.result();
        else if constexpr (KIND == SUM) return combine<SUM>(T{}, total.result());
        else return total.result();
    }
};

template <bool CONDITION> using If = typename Choose<CONDITION, void, bool>::Type;

template <class T, int KIND> struct Fold<T, KIND, If<KIND == ARG_MIN || KIND == ARG_MAX>> {
    T value;
    i64 index;
    // NaN beats every number, and of equals the first wins.
    static bool beats(T x, T y) { return (x != x && y == y) || (KIND == ARG_MIN ? x < y : x > y); }
    template <int N, class Get, class Has, class Index> static Fold of(Get get, Has has, Index index) {
        T value = get(0);
        int best = 0;
#pragma unroll
        for (int i = 1; i < N; i++) {
            if (has(i) && beats(get(i), value)) value = get(i), best = i;
        }
        return {value, i64(index(best))};
    }
    Fold merged(Fold b) const { return beats(b.value, value) || (!beats(value, b.value) && b.index < index) ? b : *this; }
    i64 result(f64) const { return index; }
};

template <class T, int KIND> struct Fold<T, KIND, If<(KIND > MEAN)>> {
    using Inner = typename Choose<KIND == LENGTH, Squares<T>, Deviations<T>>::Type;
    Inner squares;
    template <int N, class Get, class Has, class Index> static Fold of(Get get, Has has, Index) {
        return {Inner::template of<N>(get, has)};
    }
    Fold merged(Fold other) const { return {squares.merged(other.squares)}; }
    T result(f64 divisor) const {
        const T mean = squares.sum / T(divisor);
        return KIND == VARIANCE ? ldexp(mean, int(2 * squares.twos)) : ldexp(sqrt(mean), int(squares.twos));
    }
};

// What is kept of some elements, for every reduced output.
#define FOLD(T, KIND) Fold<T, MOMENT ? MOMENT : KIND>
#define FIELD(k, T, KIND) alignas(8) FOLD(T, KIND) y##k;
#define MERGED(k, T, KIND) y##k.merged(other.y##k),
struct Partial {
    EACH_REDUCED(FIELD)
    Partial merged(Partial other) const { return {EACH_REDUCED(MERGED)}; }
};

// The packs that a thread loads before it uses any, the outputs that it has, and the elements of each in a pack.
constexpr int AHEAD = 4, COLUMNS = ACROSS ? WIDTH : 1, DEPTH = WIDTH / COLUMNS;

#if MERGING
constexpr int N = 1 + OUTPUTS;
using Found = Partial;
void find(const Scalars&, const Pointers<N>& pointers, int, Found* found) { *found = load<Partial>(pointers.at[0]); }
template <class Get, class Has, class Index> Partial fold(Get get, Has has, Index) { return merge_all<AHEAD>(get, has); }
#else
constexpr int N = INPUTS + OUTPUTS;
using Found = Results;
void find(const Scalars& scalars, const Pointers<N>& pointers, int count, Found* found) {
    EACH_INPUT(LOAD_PACK)
    EACH_STORED(NEW_PACK)
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        const Results results = found[j] = evaluate(scalars EACH_INPUT(FROM_PACK));
        EACH_STORED(INTO_PACK)
    }
    EACH_STORED(STORE_PACK)
}
#define START(k, T, KIND) FOLD(T, KIND)::template of<AHEAD * DEPTH>([&](int i) { return get(i).y##k; }, has, index),
template <class Get, class Has, class Index> Partial fold(Get get, Has has, Index index) { return {EACH_REDUCED(START)}; }
#endif

struct Shares {
    u64 outputs, elements;  // How many outputs there are, and how many elements each has. Either may count packs.
    u64 lane_bits;          // Each output has 2^lane_bits lanes in a block.
    u64 outputs_are_near;   // Whether neighbouring threads take neighbouring outputs, rather than elements.
    u64 span, splits;       // The elements of one output in a block, and how many blocks that takes.
    u64 blocks;
    u64 last;               // The elements in the last pack of the innermost loop.
    char* partials;         // Where their results go if it takes several, and the strides there.
    u64 output_stride, split_stride;
    f64 divisor;            // That of a moment.
};

KERNEL reduce(Pointers<N> starts, Loops<KEPT, N, WIDE> kept, Loops<REDUCED, N, WIDE> reduced, Shares shares, Scalars scalars) {
    using Iteration = decltype(kept)::Iteration;
    __shared__ Partial scratch[MOST_THREADS];
    const u32 lanes = 1u << shares.lane_bits, outputs = blockDim.x >> shares.lane_bits;
    const u32 lane = shares.outputs_are_near ? threadIdx.x / outputs : threadIdx.x & (lanes - 1);
    const u32 column = shares.outputs_are_near ? threadIdx.x & (outputs - 1) : threadIdx.x >> shares.lane_bits;
    const Divisor& packs = reduced.axes[0].divisor;

    for_each_block(block, shares.blocks) {
        const Iteration group = shares.splits == 1 ? block : Iteration(block) / Iteration(shares.splits);
        const Iteration split = block - group * shares.splits, output = group * outputs + column, first = split * shares.span;
        const u32 count = output < shares.outputs ? min(shares.span, shares.elements - first) : 0;
        Pointers<N> row = starts;
        if (count > 0) kept.seek(output, row);

        Partial totals[COLUMNS] = {};
#pragma unroll 1
        for (u32 i = lane; i < count; i += AHEAD * lanes) {
            Found found[AHEAD][WIDTH];
            int counts[AHEAD];
#pragma unroll
            for (int j = 0; j < AHEAD; j++) {
                // Loading the first again costs less than a branch, which the later loads would wait behind.
                const bool is_there = i + j * lanes < count;
                Pointers<N> pointers = row;
                const Iteration place = reduced.seek(first + i + (is_there ? j * lanes : 0), pointers);
                const int size = RAGGED && place + 1 == packs.extent ? shares.last : WIDTH;
                find(scalars, pointers, size, found[j]);
                counts[j] = is_there ? size : 0;
            }
            // Each row before an element's is short by what its last pack lacks.
            const auto index = [&](int n) {
                const Iteration pack = first + i + n / DEPTH * lanes, rows = RAGGED && REDUCED > 1 ? packs.quotient(pack) : 0;
                return u64(pack) * DEPTH + n % DEPTH - rows * (WIDTH - shares.last);
            };
            const auto has = [&](int n) { return n == 0 || n % DEPTH < counts[n / DEPTH]; };
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                const Partial next = fold([&](int n) { return found[n / DEPTH][c + n % DEPTH]; }, has, index);
                totals[c] = i == lane ? next : totals[c].merged(next);
            }
        }
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            const Partial total = merge_lanes(totals[c], lane, count, lanes, shares.outputs_are_near ? outputs : 1, scratch);
            if (lane > 0 || count == 0) continue;
#define PLACE(k) row.at[N - OUTPUTS + k] + c * (kept.axes[0].strides[N - OUTPUTS + k] / COLUMNS)
#define FINISH(k, T, KIND) store(PLACE(k), total.y##k.result(shares.divisor));
            if (shares.splits == 1) { EACH_REDUCED(FINISH) }
            else store(shares.partials + (u64(output) * COLUMNS + c) * shares.output_stride + split * shares.split_stride, total);
        }
    }
}
