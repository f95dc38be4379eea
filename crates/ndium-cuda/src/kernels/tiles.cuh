// Sums of a term over pairs of a row and a column, as in a matrix product. A block takes a tile of the results, and each
// of its threads TALL by BROAD of them in registers. The operands pass through shared memory, STEP terms at a time.

constexpr int DOWN = THREADS / ACROSS, ROWS = DOWN * TALL, COLUMNS = ACROSS * BROAD, STEP = 8;

// An operand's part of a step, with LEN slots for each term. A thread reads its EACH of them RUN at a time.
template <int LEN, int EACH> struct Panel {
    static constexpr int RUN = EACH < 4 ? EACH : 4, TEAM = LEN / EACH, LOADS = (LEN * STEP + THREADS - 1) / THREADS;
    struct alignas(RUN * sizeof(T) < 16 ? RUN * sizeof(T) : 16) Run { T at[RUN]; };
    // The margin keeps the terms of one slot out of each other's banks.
    alignas(16) T slots[STEP][LEN + 4];

    // The row or column in a slot. Thread `member` of the team so gets `member`, `member + TEAM` and so on, which makes
    // its stores neighbours of the next thread's.
    static u32 line(u32 slot) { return slot / (RUN * TEAM) * (RUN * TEAM) + slot % RUN * TEAM + slot / RUN % TEAM; }

    void read(int term, u32 member, T (&to)[EACH]) const {
#pragma unroll
        for (int i = 0; i < EACH; i += RUN) {
            const Run run = *reinterpret_cast<const Run*>(&slots[term][i * TEAM + member * RUN]);
#pragma unroll
            for (int j = 0; j < RUN; j++) to[i + j] = run.at[j];
        }
    }
};
using Left = Panel<ROWS, TALL>;
using Right = Panel<COLUMNS, BROAD>;

// An operand gives a thread's `n`th element of the step from `first`, as zero if it is outside, and says where that goes.
// This one is a matrix with a line in each row, and neighbouring threads load neighbouring terms.
template <class Side> struct Lines {
    const T* start;
    u32 count, depth;
    i64 down, across;

    static u32 term(int) { return threadIdx.x % STEP; }
    static u32 slot(int n) { return n * (THREADS / STEP) + threadIdx.x / STEP; }
    T get(int n, u32 first) const {
        const u32 line = Side::line(slot(n));
        return line < count && first + term(n) < depth ? start[line * down + (first + term(n)) * across] : 0;
    }
};

// Adds up with `add(sum, left element, right element)`. Then `column(its number)(row's number, sum)` takes each result.
template <class A, class B, class Add, class Column> void sum_tile(u32 depth, const A& a, const B& b, Add add, Column column) {
    __shared__ Left lefts[2];
    __shared__ Right rights[2];
    const u32 x = threadIdx.x % ACROSS, y = threadIdx.x / ACROSS;
    T sums[TALL][BROAD] = {}, next_left[Left::LOADS], next_right[Right::LOADS];
    const auto fetch = [&](u32 first) {
#pragma unroll
        for (int n = 0; n < Left::LOADS; n++) next_left[n] = a.slot(n) < ROWS ? a.get(n, first) : 0;
#pragma unroll
        for (int n = 0; n < Right::LOADS; n++) next_right[n] = b.slot(n) < COLUMNS && b.term(n) < STEP ? b.get(n, first) : 0;
    };
    __syncthreads();
    fetch(0);
    // The next step's loads are under way while this one is computed.
#pragma unroll 1
    for (u32 first = 0, side = 0; first < depth; first += STEP, side ^= 1) {
#pragma unroll
        for (int n = 0; n < Left::LOADS; n++) {
            if (a.slot(n) < ROWS) lefts[side].slots[a.term(n)][a.slot(n)] = next_left[n];
        }
#pragma unroll
        for (int n = 0; n < Right::LOADS; n++) {
            if (b.slot(n) < COLUMNS && b.term(n) < STEP) rights[side].slots[b.term(n)][b.slot(n)] = next_right[n];
        }
        __syncthreads();
        if (first + STEP < depth) fetch(first + STEP);
#pragma unroll
        for (int term = 0; term < STEP; term++) {
            T left[TALL], right[BROAD];
            lefts[side].read(term, y, left), rights[side].read(term, x, right);
#pragma unroll
            for (int i = 0; i < TALL; i++) {
#pragma unroll
                for (int j = 0; j < BROAD; j++) sums[i][j] = add(sums[i][j], left[i], right[j]);
            }
        }
    }
#pragma unroll
    for (int j = 0; j < BROAD; j++) {
        const auto take = column(j * ACROSS + x);
#pragma unroll
        for (int i = 0; i < TALL; i++) take(i * DOWN + y, sums[i][j]);
    }
}
