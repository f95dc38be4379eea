// Softmax and the normalisations, which read a row once, measure it, and write it.
//
// LANES threads share a row, and each takes a batch of HELD packs at a time. If that covers the row, it stays in
// their registers. With LONG set it takes several batches, of which the first `cached` stay in shared memory.

using Real = decltype(widen(T{}));
constexpr int COUNT = HELD * WIDTH;

struct Rows {
    Pointers<1> start;
    Loops<RANK, 1, true> loops;
    u64 count, len;
    i64 stride;
    u64 cached;
    T* to;
};

// Some of a row's elements, which are `step` bytes apart. Past its end they are copies of others.
Pack<T> load_at(const char* start, i64 step, u32 column, u32 len) {
    return load_pack<T, false>(start + (column < len ? column : 0) * (PACKED ? i64(sizeof(T)) : step), WIDTH);
}

// One thread's part of a row.
struct Part {
    const Rows& rows;
    const char* from;
    T* to;
    u32 len;  // It is zero if there is no such row.
    Real values[COUNT];
    u32 batch;

    static u32 lane() { return threadIdx.x % LANES; }
    u32 column(int pack) const { return ((batch * HELD + pack) * LANES + lane()) * WIDTH; }
    bool has(int i) const { return column(i / WIDTH) < len; }

    // Makes each batch the current one in turn. The first call must be the one that `is_first`.
    template <class Visit> void each_batch(bool is_first, Visit visit) {
#pragma unroll 1
        for (batch = 0; batch == 0 || (LONG && column(0) < len); batch++) {
            if (LONG || is_first) fetch(is_first);
            visit();
        }
    }

    void fetch(bool is_first) {
        Pack<T> packs[HELD];
        Pack<T>* const cache = dynamic_shared<Pack<T>>() + batch * HELD * THREADS + threadIdx.x;
        const bool is_cached = LONG && batch < rows.cached;
        if (is_cached && !is_first) {
#pragma unroll
            for (int j = 0; j < HELD; j++) packs[j] = cache[j * THREADS];
        } else {
#pragma unroll
            for (int j = 0; j < HELD; j++) packs[j] = load_at(from, rows.stride, column(j), len);
#pragma unroll
            for (int j = 0; j < HELD; j++) {
                if (is_cached) cache[j * THREADS] = packs[j];
            }
        }
#pragma unroll
        for (int i = 0; i < COUNT; i++) values[i] = widen(packs[i / WIDTH].cells[i % WIDTH].get());
    }

    // The merger of `measure()` over the row's batches, which every thread of the row gets.
    template <class Measure> auto measured(bool is_first, Measure measure) {
        using Partial = decltype(measure());
        Partial own;
        each_batch(is_first, [&] { own = batch == 0 ? measure() : own.merged(measure()); });
        const u32 busy = (len + WIDTH - 1) / WIDTH, first = threadIdx.x - lane();
        constexpr int NEAR = LANES < WARP ? LANES : WARP, WARPS = LANES / NEAR;
        // The lanes of each warp, and then each warp merges the row's warps for itself.
        own = merge_lanes<Partial>(own, lane() % NEAR, busy - min(busy, lane() / NEAR * NEAR), NEAR, 1, nullptr);
        if constexpr (WARPS == 1) return shuffle(own, first);
        __shared__ Partial warps[THREADS / WARP];
        __syncthreads();
        if (lane_in_warp() == 0) warps[threadIdx.x / WARP] = own;
        __syncthreads();
        own = warps[first / WARP + lane_in_warp() % WARPS];
        return shuffle(merge_lanes<Partial>(own, lane_in_warp(), (busy + WARP - 1) / WARP, WARPS, 1, nullptr), 0);
    }

    // Stores `finish(pack)(element of that pack)` for each element.
    template <class Finish> void write(Finish finish) {
        each_batch(false, [&] {
#pragma unroll
            for (int j = 0; j < HELD; j++) {
                const auto result = finish(j);
                Pack<T> pack;
#pragma unroll
                for (int i = 0; i < WIDTH; i++) pack.cells[i].set(cast<T>(result(values[j * WIDTH + i], i)));
                if (column(j) < len) store_pack(reinterpret_cast<char*>(to + column(j)), pack, WIDTH);
            }
        });
    }
};

template <class Visit> void each_row(const Rows& rows, Visit visit) {
    for_each_block(block, (rows.count + THREADS / LANES - 1) / (THREADS / LANES)) {
        const u64 row = block * (THREADS / LANES) + threadIdx.x / LANES;
        Pointers<1> start = rows.start;
        rows.loops.seek(min(row, rows.count - 1), start);
        Part part = {rows, start.at[0], rows.to + row * rows.len, row < rows.count ? u32(rows.len) : 0};
        visit(part);
    }
}

#if SOFTMAX

struct Peak {
    Real value;
    // A NaN shows in the sum.
    Peak merged(Peak other) const { return {fmax(value, other.value)}; }
};

// For the logarithm, terms of exactly 1 are counted apart, so that the digits of a small rest are kept.
struct Terms {
    Real sum;
    int ones;
    Terms merged(Terms other) const { return {sum + other.sum, ones + other.ones}; }
};

SIZED_KERNEL(1024) softmax(Rows rows) {
    each_row(rows, [](Part& part) {
        const auto has = [&](int i) { return part.has(i); };
        const Real peak = part.measured(true, [&] {
            return merge_all<COUNT>([&](int i) { return Peak{part.values[i]}; }, has);
        }).value;
        const Terms terms = part.measured(false, [&] {
            return merge_all<COUNT>([&](int i) {
                const Real shifted = part.values[i] - peak, term = exp(shifted);
                if (!LONG && !LOGARITHM) part.values[i] = term;
                return LOGARITHM && shifted == 0 ? Terms{0, 1} : Terms{term, 0};
            }, has);
        });
        const Real scale = LOGARITHM ? log1p(terms.sum + Real(terms.ones - 1)) : 1 / terms.sum;
        part.write([&](int) {
            return [&](Real x, int) { return LOGARITHM ? (x - peak) - scale : (LONG ? exp(x - peak) : x) * scale; };
        });
    });
}

#else

struct Vector {
    const char* start;
    i64 stride;
};

using Spread = Choose<CENTRED, Deviations<Real>, Squares<Real>>::Type;

SIZED_KERNEL(1024) normalise(Rows rows, Vector weight, Vector bias, Slot root_of_epsilon) {
    each_row(rows, [&](Part& part) {
        Spread spread = part.measured(true, [&] {
            return Spread::of<COUNT>([&](int i) { return part.values[i]; }, [&](int i) { return part.has(i); });
        });
        const Real floor = root_of_epsilon.get<Real>();
        spread = spread.in_units(max(int(spread.twos), exponent_of(floor)));
        const Real least = floor * power_of_two<Real>(-spread.twos);
        Real scale = 1 / sqrt(fma(least, least, spread.sum / Real(rows.len)));
        // Beside large elements epsilon vanishes, but must still keep a constant row at zero.
        if (floor > 0) scale = minimum(scale, Real(0x1p100));
        part.write([&](int pack) {
            const auto of = [&](Vector vector) { return load_at(vector.start, vector.stride, part.column(pack), part.len); };
            return [&, weights = WEIGHT ? of(weight) : Pack<T>{}, biases = BIAS ? of(bias) : Pack<T>{}](Real x, int i) {
                const Real y = spread.deviation(x) * scale, weighed = WEIGHT ? y * widen(weights.cells[i].get()) : y;
                return BIAS ? weighed + widen(biases.cells[i].get()) : weighed;
            };
        });
    });
}

#endif
