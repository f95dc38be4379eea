// A convolution as the product of the filters and the images' patches, which are read where they lie. A row of the results
// is a filter, and a column is a position in an image. Counts, and distances in the images, fit 31 bits.

// The window along one axis. The innermost comes first.
struct Sweep {
    Divisor positions, taps;
    i64 extent, stride, dilation, margin;
    i64 step;  // The images' own stride.
};

struct Images {
    const T* start;
    i64 image_step, channel_step;
    u64 columns, depth, channels;  // The last two are those of one group.
    Divisor positions;             // Those of one image.
    Sweep sweeps[RANK];
};

// Where a term is from its window's first element. Each tap of each axis has a bit, and `needs` has those of the term.
struct alignas(8) Term { i32 offset; u32 needs; };
// No position has this bit.
constexpr u32 NEVER = 1u << 31;

// A thread's column of patches.
struct Patch {
    const T* start;
    u32 outside;  // The bits of the taps that fall on the padding.

    Patch(const Images& images, u32 group, u32 column) : start(images.start + group * images.channels * images.channel_step) {
        outside = column < images.columns ? NEVER : ~0u;
        u32 bit = 0;
#pragma unroll
        for (const Sweep& sweep : images.sweeps) {
            const u32 outer = sweep.positions.quotient(column);
            const i64 first = (column - outer * u32(sweep.positions.extent)) * sweep.stride - sweep.margin;
            for (u32 tap = 0; tap < sweep.taps.extent; tap++) outside |= u32(u64(first + tap * sweep.dilation) >= sweep.extent) << bit++;
            start += first * sweep.step, column = outer;
        }
        start += column * images.image_step;
    }

    static u32 slot(int) { return threadIdx.x % COLUMNS; }
    static u32 term(int n) { return n * (THREADS / COLUMNS) + threadIdx.x / COLUMNS; }
    T get(int n, u32 first) const {
        const Term own = dynamic_shared<Term>()[first + term(n)];
        return own.needs & outside ? 0 : start[own.offset];
    }
};

// The filters are [groups, count, depth], and the results [images, groups, count, positions].
SIZED_KERNEL(512) convolve(Images images, const T* filters, u32 groups, u32 count, const T* bias, T* to) {
    const u32 depth = images.depth;
    for (u32 i = threadIdx.x; i < (depth + STEP - 1) / STEP * STEP; i += THREADS) {
        Term term = {0, i < depth ? 0 : NEVER};
        u32 rest = i, bit = 0;
#pragma unroll
        for (const Sweep& sweep : images.sweeps) {
            const u32 outer = sweep.taps.quotient(rest), tap = rest - outer * u32(sweep.taps.extent);
            term.offset += tap * sweep.dilation * sweep.step, term.needs |= 1u << (bit + tap);
            rest = outer, bit += sweep.taps.extent;
        }
        term.offset += rest * images.channel_step;
        dynamic_shared<Term>()[i] = term;
    }
    const u32 down = (count + ROWS - 1) / ROWS, across = (images.columns + COLUMNS - 1) / COLUMNS;
    for_each_block(tile, u64(groups) * across * down) {
        const u32 top = tile % down * ROWS, side = tile / down % across * COLUMNS, group = tile / down / across;
        const u64 first = u64(group) * count + top, positions = images.positions.extent;
        const Lines<Left> left = {filters + first * depth, min(count - top, u32(ROWS)), depth, depth, 1};
        const Patch right(images, group, side + Right::line(Patch::slot(0)));
        sum_tile(depth, left, right, [](T sum, T x, T y) { return fma(x, y, sum); }, [&](u32 j) {
            const u32 image = images.positions.quotient(side + j);
            T* const column = to + (image * (u64(groups) * count - 1) + first) * positions + side + j;
            return [&, column, is_there = side + j < images.columns](u32 i, T sum) {
                if (is_there && i < left.count) column[i * positions] = bias ? sum + bias[first + i] : sum;
            };
        });
    }
}
