// Stores a program's results for every element. The outputs are the operands after the inputs.

constexpr int N = INPUTS + OUTPUTS;

// The innermost loop runs over packs, of which the last has `last` elements. A thread loads AHEAD packs before it stores
// any, so that narrow accesses too keep the memory busy.
KERNEL map(Pointers<N> starts, Loops<RANK, N, WIDE> loops, u64 iterations, int last, Scalars scalars) {
    for_each_batch(first, iterations, AHEAD) {
        Pointers<N> places[AHEAD];
        Results found[AHEAD][WIDTH];
        int counts[AHEAD];
#pragma unroll
        for (int i = 0; i < AHEAD; i++) {
            Pointers<N>& pointers = places[i] = starts;
            const u64 index = loops.seek(in_batch(first, i, iterations), pointers);
            const int count = counts[i] = RAGGED && index + 1 == loops.axes[0].divisor.extent ? last : WIDTH;
            EACH_INPUT(LOAD_PACK)
#pragma unroll
            for (int j = 0; j < WIDTH; j++) found[i][j] = evaluate(scalars EACH_INPUT(FROM_PACK));
        }
#pragma unroll
        for (int i = 0; i < AHEAD; i++) {
            if (i > 0 && first + i * blockDim.x >= iterations) break;
            const Pointers<N>& pointers = places[i];
            const int count = counts[i];
            EACH_STORED(NEW_PACK)
#pragma unroll
            for (int j = 0; j < WIDTH; j++) {
                const Results results = found[i][j];
                EACH_STORED(INTO_PACK)
            }
            EACH_STORED(STORE_PACK)
        }
    }
}
