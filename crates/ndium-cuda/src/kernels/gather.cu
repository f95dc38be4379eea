// Copying from, or to, the elements that indices choose. Each index is checked on the load that uses it.

// The last two operands are no memory. They number a iteration and its output, within the loops along which two
// iterations can choose one element.
enum { SOURCE, INDICES, OUTPUT, ITERATION, LANE, N };

using Word = Choose<ALIGNMENT == 1, u8, Choose<ALIGNMENT == 2, u16, u32>::Type>::Type;
struct alignas(ALIGNMENT) T { Word words[SIZE / sizeof(Word)]; };

struct Choice : Pointers<N> {
    i64 index, distance;
    bool is_inside;
};

struct Indexing {
    Pointers<N> starts;
    Loops<RANK, N, WIDE> loops;
    u64 iterations;
    i64 extent, stride, wrap;

    Choice choose(u64 iteration) const {
        Pointers<N> pointers = starts;
        loops.seek(iteration, pointers);
        const i64 index = *reinterpret_cast<const volatile i64*>(pointers.at[INDICES]);
        const u64 place = index < 0 ? index + wrap : index;
        return {pointers, index, i64(place * stride), place < u64(extent)};
    }
};

// For each place that is written, the last iteration that chooses it. It is a hash table whose size is a power of
// two, and which starts as all ones.
struct Claims {
    struct Claim { u64 place; i64 iteration; }* table;
    u64 size;

    // With an index that changed since it was claimed, a place may be missing.
    template <bool ADD> Claim* find(const Choice& choice) const {
        const u64 place = u64(choice.at[LANE] + choice.distance) << 1;
        for (u64 i = __umul64hi(place * 0x9e3779b97f4a7c15ull, size);; i = (i + 1) & (size - 1)) {
            const u64 held = ADD ? atomicCAS(&table[i].place, ~0ull, place) : table[i].place;
            if (held == place || held == ~0ull) return &table[i];
        }
    }
};

// An element waits for its index, so a thread has several of each under way.
KERNEL gather(Indexing indexing, u32* outside) {
    for_each_batch(first, indexing.iterations, AHEAD) {
        Choice choices[AHEAD];
        T values[AHEAD];
#pragma unroll
        for (int j = 0; j < AHEAD; j++) choices[j] = indexing.choose(in_batch(first, j, indexing.iterations));
#pragma unroll
        for (int j = 0; j < AHEAD; j++) {
            if (choices[j].is_inside) values[j] = load<T>(choices[j].at[SOURCE] + choices[j].distance);
        }
#pragma unroll
        for (int j = 0; j < AHEAD; j++) {
            if (!choices[j].is_inside) *outside = 1;
            else if (first + j * blockDim.x < indexing.iterations) store(choices[j].at[OUTPUT], values[j]);
        }
    }
}

// Without a table, no place is given two different values.
KERNEL scatter(Indexing indexing, u32* outside, Claims claims) {
    for_each(iteration, indexing.iterations) {
        const Choice choice = indexing.choose(iteration);
        if (!choice.is_inside) *outside = 1;
        else if (claims.size == 0 || claims.find<false>(choice)->iteration == i64(choice.at[ITERATION])) {
            store(choice.at[OUTPUT] + choice.distance, load<T>(choice.at[SOURCE]));
        }
    }
}

KERNEL claim_elements(Indexing indexing, Claims claims) {
    for_each(iteration, indexing.iterations) {
        const Choice choice = indexing.choose(iteration);
        if (choice.is_inside) atomicMax(&claims.find<true>(choice)->iteration, i64(choice.at[ITERATION]));
    }
}

KERNEL least_outside(Indexing indexing, i64* least) {
    for_each(iteration, indexing.iterations) {
        if (const Choice choice = indexing.choose(iteration); !choice.is_inside) atomicMin(least, choice.index);
    }
}
