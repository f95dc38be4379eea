// Running reductions along the middle axis of [outer, len, inner], in one pass.
//
// A thread takes CHUNK consecutive positions of one line. LANES threads take a span of that line, COLUMNS such teams
// take neighbouring lines, and if the block has threads left they take later blocks of `outer`. That is a tile.
//
// What precedes an element is a few totals: of earlier lanes, of earlier warps, and of earlier tiles in groups of 1, 8,
// 64 and so on. The grouping is fixed, so results repeat, and a tile waits for totals that wait for few others.

using Partial = Total<T, REDUCTION>;

// A float sum adds those totals to each element, the nearest first. It then ends a group on just the value that the next
// group starts from, and so never steps down if no element is negative. Other reductions merge them once.
constexpr bool IS_NESTED = REDUCTION == SUM && (is_real<T> || is_complex<T>);

constexpr int SPAN = LANES * CHUNK, BLOCKS = THREADS / (LANES * COLUMNS);
// The lanes of a line that share a warp, and the warps that it spans.
constexpr int NEAR = COLUMNS >= WARP ? 1 : LANES * COLUMNS < WARP ? LANES : WARP / COLUMNS, TEAMS = LANES / NEAR;
constexpr int RADIX_BITS = 3, RADIX = 1 << RADIX_BITS, MOST_LEVELS = 32 / RADIX_BITS + 1;

// A total that one block leaves for others. Each word carries half a word and a flag, so it needs no fence.
struct Message {
    static constexpr int WORDS = sizeof(Partial) / 4;
    volatile u64 words[WORDS];

    void send(Partial total) {
        u32 halves[WORDS];
        memcpy(halves, &total, sizeof total);
#pragma unroll
        for (int i = 0; i < WORDS; i++) words[i] = 1ull << 32 | halves[i];
    }
    bool receive(Partial& total) const {
        u32 halves[WORDS], flags = 1;
#pragma unroll
        for (int i = 0; i < WORDS; i++) {
            const u64 word = words[i];
            halves[i] = word, flags &= word >> 32;
        }
        memcpy(&total, halves, sizeof total);
        return flags;
    }
};

struct Lines {
    u64 outer, len, inner;
    const T* from;
    u64 from_stride;
    T* to;
    u64 to_stride;
    u64 spans, bands, tiles;  // How many tiles there are along a line, across `inner`, and in all.
    u64 levels;
    // If a line has several tiles: the number of those that have started, and COLUMNS messages for each. All start as zero.
    u64* started;
    Message* messages;
};

// The total of the earlier groups of 8^level tiles within the group of the next size. The last tile of a group has its total,
// and `own` is where the tile at `span` has its.
Partial earlier_groups(const Lines& lines, const Message* own, u32 span, u32 level, Partial identity) {
    const u32 shift = level * RADIX_BITS, count = span >> shift & (RADIX - 1);
    const i64 step = i64(lines.bands * COLUMNS) << shift;
    const Message* const nearest = own - ((span & ((1u << shift) - 1)) + 1) * lines.bands * COLUMNS;
    while (true) {
        Partial totals[RADIX - 1];
        bool are_sent = true;
#pragma unroll
        for (int i = 0; i < RADIX - 1; i++) {
            totals[i] = identity;
            if (i < count) are_sent &= nearest[-i * step].receive(totals[i]);
        }
        if (!are_sent) continue;
#pragma unroll
        for (int i = RADIX - 3; i >= 0; i--) totals[i] = totals[i + 1].merged(totals[i]);
        return totals[0];
    }
}

SIZED_KERNEL(sizeof(Partial) > 8 ? 512 : 1024) scan(Lines lines, Slot neutral) {
    // The gap after each thread's chunk keeps the chunks out of each other's banks.
    __shared__ T staged[THREADS * (CHUNK + 1)];
    __shared__ Partial teams[TEAMS > 1 ? THREADS / NEAR : 1], groups[CHAINED ? MOST_LEVELS : 1][CHAINED ? COLUMNS : 1];
    __shared__ u64 ticket;
    const Partial identity = Partial::of(neutral.get<T>());
    const u32 column = threadIdx.x % COLUMNS, slot = threadIdx.x / COLUMNS, lane = slot % LANES;

    for_each_block(turn, lines.tiles) {
        // Blocks start in no given order, and one must wait only for those that have.
        if (CHAINED && threadIdx.x == 0) ticket = atomicAdd(lines.started, 1);
        __syncthreads();
        const u32 tile = CHAINED ? ticket : turn, stripe = tile / u32(lines.bands), band = tile - stripe * lines.bands;
        const u32 row = CHAINED ? stripe / u32(lines.spans) : stripe, span = CHAINED ? stripe - row * lines.spans : 0;
        const u64 block = u64(row) * BLOCKS, start = u64(span) * SPAN * lines.inner + u64(band) * COLUMNS + column;
        const u32 blocks = u64(band) * COLUMNS + column < lines.inner ? min(lines.outer - block, u64(BLOCKS)) : 0;
        const u32 positions = min(lines.len - u64(span) * SPAN, u64(SPAN));

        // Between memory and `staged`, neighbouring threads move neighbouring elements.
        const auto each_element = [&](auto* array, u64 stride, auto visit) {
            array += block * stride + start;
#pragma unroll
            for (int j = 0; j < CHUNK; j++) {
                const u32 place = j * (THREADS / COLUMNS) + slot, b = BLOCKS > 1 ? place / SPAN : 0, i = place - b * SPAN;
                visit(j, array + b * stride + i * lines.inner, b < blocks && i < positions, (place + place / CHUNK) * COLUMNS + column);
            }
        };
        T values[CHUNK];
        each_element(lines.from, lines.from_stride, [&](int j, const T* x, bool is_there, u32) {
            values[j] = is_there ? *x : neutral.get<T>();
        });
        each_element(lines.from, 0, [&](int j, const T*, bool, u32 at) { staged[at] = values[j]; });
        __syncthreads();
        T* const chunk = &staged[slot * (CHUNK + 1) * COLUMNS + column];
        Partial total = Partial::of(chunk[0]);
#pragma unroll
        for (int j = 1; j < CHUNK; j++) total = total.merged(Partial::of(chunk[j * COLUMNS]));

        // Sklansky's scan, in which a lane has one earlier total for each bit of its number.
        Partial lefts[6];
        int steps = 0;
#pragma unroll
        for (u32 half = 1; half < NEAR; half *= 2) {
            const Partial left = shuffle(total, ((slot & -half) - 1) * COLUMNS + column);
            lefts[steps] = lane & half ? left : identity;
            total = lefts[steps++].merged(total);
        }
        if (TEAMS > 1) {
            const u32 team = lane / NEAR;
            Partial* const own = &teams[(slot - lane) / NEAR * COLUMNS + column];
            if (lane % NEAR == NEAR - 1) own[team * COLUMNS] = total;
            __syncthreads();
            Partial left = identity;
            for (u32 i = 0; i < team; i++) left = left.merged(own[i * COLUMNS]);
            total = (lefts[steps++] = left).merged(total);
        }
        if (CHAINED) {
            Message* const own = lines.messages + u64(tile) * COLUMNS + column;
            if (lane == LANES - 1 && span + 1 < lines.spans) {
                for (u32 level = 0; ~span >> level * RADIX_BITS << (32 - RADIX_BITS) == 0; level++) {
                    total = earlier_groups(lines, own, span, level, identity).merged(total);
                }
                own->send(total);
            }
            for (u32 level = lane; level < lines.levels; level += LANES) {
                groups[level][column] = earlier_groups(lines, own, span, level, identity);
            }
            __syncthreads();
        }

        Partial results[CHUNK], before = identity;
        const auto prepend = [&](Partial left) {
            if (!IS_NESTED) return void(before = left.merged(before));
#pragma unroll
            for (int j = 0; j < CHUNK; j++) results[j] = left.merged(results[j]);
        };
#pragma unroll
        for (int j = 0; j < CHUNK; j++) {
            results[j] = Partial::of(chunk[j * COLUMNS]);
            if (j > 0) results[j] = results[j - 1].merged(results[j]);
        }
#pragma unroll
        for (int i = 0; i < 6; i++) {
            if (i < steps) prepend(lefts[i]);
        }
#pragma unroll 1
        for (u32 level = 0; CHAINED && level < lines.levels; level++) prepend(groups[level][column]);
#pragma unroll
        for (int j = 0; j < CHUNK; j++) chunk[j * COLUMNS] = (IS_NESTED ? results[j] : before.merged(results[j])).result();
        __syncthreads();
        each_element(lines.to, lines.to_stride, [&](int, T* y, bool is_there, u32 at) {
            if (is_there) *y = staged[at];
        });
    }
}

// A running product of floats, with a thread for each line.
KERNEL multiply_in_turn(Lines lines) {
    for_each(line, lines.outer * lines.inner) {
        const u64 block = line / lines.inner, column = line % lines.inner;
        T product;
        for (u64 i = 0; i < lines.len; i++) {
            const T x = lines.from[block * lines.from_stride + i * lines.inner + column];
            lines.to[block * lines.to_stride + i * lines.inner + column] = product = i == 0 ? x : combine<PRODUCT>(product, x);
        }
    }
}
