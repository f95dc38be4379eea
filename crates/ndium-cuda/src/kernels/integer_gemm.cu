// c = alpha a b + beta c for integers. A block takes a tile of c, and passes both factors through shared memory.

constexpr u32 DEPTH = 16, HEIGHT = THREADS / ACROSS * SIDE, WIDTH = ACROSS * SIDE;

using Wide = decltype(wrapping(T()));
// A thread's lines of a factor are neighbours, so that it takes them from shared memory in wide loads.
struct alignas(16) Lines { Wide at[SIDE]; };

struct Sizes { u64 rows, columns, inner, tiles_down, tiles_across, tiles; };

// Brings DEPTH steps of a factor's LINES rows or columns into shared memory, by way of registers. So the next steps
// are on their way while the present ones are multiplied.
template <u32 LINES> struct Feed {
    // The extra lines keep a warp that fills it downwards from crowding into one bank.
    using Panel = Lines[DEPTH][LINES / SIDE + 1];
    static constexpr u32 EACH = DEPTH * LINES / THREADS;

    const T* start;
    i64 deeper, wider;
    u64 lines_left;
    Wide held[EACH];

    // Neighbouring threads read along the shorter stride.
    template <class Visit> void visit_own(Visit visit) {
        const bool downwards = magnitude(deeper) < magnitude(wider);
#pragma unroll
        for (u32 k = 0; k < EACH; k++) {
            const u32 i = threadIdx.x + k * THREADS;
            visit(held[k], downwards ? i % DEPTH : i / LINES, downwards ? i / DEPTH : i % LINES);
        }
    }

    // Beyond the ends are zeros.
    void fetch(u64 done, u64 inner) {
        const T* from = start + i64(done) * deeper;
        visit_own([&](Wide& x, u32 p, u32 j) { x = done + p < inner && j < lines_left ? Wide(from[p * deeper + j * wider]) : 0; });
    }

    void put(Panel& panel) {
        visit_own([&](Wide x, u32 p, u32 j) { panel[p][j / SIDE].at[j % SIDE] = x; });
    }
};

SIZED_KERNEL(512) integer_gemm(Matrices a, Matrices b, Matrices c, Sizes sizes, Slot alpha, Slot beta) {
    __shared__ Feed<HEIGHT>::Panel left;
    __shared__ Feed<WIDTH>::Panel right;
    const u32 x = threadIdx.x % ACROSS, y = threadIdx.x / ACROSS;
    for_each_block(tile, sizes.tiles) {
        const u64 band = tile / sizes.tiles_across, matrix = band / sizes.tiles_down;
        const u64 top = band % sizes.tiles_down * HEIGHT, first = tile % sizes.tiles_across * WIDTH;
        Feed<HEIGHT> rows{&a(top, 0, matrix), a.across, a.down, sizes.rows - top};
        Feed<WIDTH> columns{&b(0, first, matrix), b.down, b.across, sizes.columns - first};
        Wide sums[SIDE][SIDE] = {};
        rows.fetch(0, sizes.inner), columns.fetch(0, sizes.inner);
        for (u64 done = 0; done < sizes.inner; done += DEPTH) {
            rows.put(left), columns.put(right);
            __syncthreads();
            rows.fetch(done + DEPTH, sizes.inner), columns.fetch(done + DEPTH, sizes.inner);
#pragma unroll 4
            for (u32 p = 0; p < DEPTH; p++) {
                const Lines down = left[p][y], across = right[p][x];
#pragma unroll
                for (u32 i = 0; i < SIDE * SIDE; i++) sums[i / SIDE][i % SIDE] += down.at[i / SIDE] * across.at[i % SIDE];
            }
            __syncthreads();
        }
#pragma unroll
        for (u32 i = 0; i < SIDE * SIDE; i++) {
            const u64 row = top + y * SIDE + i / SIDE, column = first + x * SIDE + i % SIDE;
            if (row >= sizes.rows || column >= sizes.columns) continue;
            T& result = c(row, column, matrix);
            const Wide kept = beta.get<T>() == 0 ? 0 : Wide(beta.get<T>()) * Wide(result);
            result = T(Wide(alpha.get<T>()) * sums[i / SIDE][i % SIDE] + kept);
        }
    }
}
