// Stores a program's results for every element. The outputs are the operands after the inputs.

constexpr int N = INPUTS + OUTPUTS;

// The innermost loop runs over packs, of which the last has `last` elements.
KERNEL map(Pointers<N> starts, Loops<RANK, N, WIDE> loops, u64 iterations, int last, Scalars scalars) {
    for_each(iteration, iterations) {
        Pointers<N> pointers = starts;
        const u64 index = loops.seek(iteration, pointers);
        const int count = WIDTH > 1 && index + 1 == loops.axes[0].divisor.extent ? last : WIDTH;
        EACH_INPUT(LOAD_PACK)
        EACH_STORED(NEW_PACK)
#pragma unroll
        for (int j = 0; j < WIDTH; j++) {
            const Results results = evaluate(scalars EACH_INPUT(FROM_PACK));
            EACH_STORED(INTO_PACK)
        }
        EACH_STORED(STORE_PACK)
    }
}
