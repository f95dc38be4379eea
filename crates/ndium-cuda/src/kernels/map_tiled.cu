// A map in which the inputs whose bits are set in CROSSING lie across the output, as in a + b.t().
//
// A block takes a square tile. It reads those inputs down their own fast axis into shared memory, and then
// computes along the output's, so that each warp touches neighbouring addresses both times.

constexpr int N = INPUTS + OUTPUTS;

// One side of the tiles: its whole extent, and each operand's stride along it.
struct Side { u64 extent; i64 strides[N]; };

// The two innermost loops count tiles along and down.
KERNEL map_tiled(Pointers<N> starts, Loops<RANK, N, WIDE> loops, u64 tiles, Side along, Side down, Scalars scalars) {
    // The extra column keeps a tile's columns out of each other's banks.
#define DECLARE(i, T) __shared__ Cell<T> tile##i[(CROSSING >> i & 1) ? TILE : 1][TILE + 1];
    EACH_INPUT(DECLARE)
    using Distance = decltype(loops)::Distance;
    const int lane = threadIdx.x % TILE, first = threadIdx.x / TILE, step = blockDim.x / TILE;

    for_each_block(tile, tiles) {
        Pointers<N> pointers = starts;
        const u64 column = loops.seek(tile, pointers);
        const u64 row = loops.axes[0].divisor.quotient(decltype(loops)::Iteration(tile)) % loops.axes[1].divisor.extent;
        const int width = min(along.extent - column * TILE, u64(TILE)), height = min(down.extent - row * TILE, u64(TILE));
        const auto at = [&](int i, int y, int x) {
            return pointers.at[i] + (y * Distance(down.strides[i]) + x * Distance(along.strides[i]));
        };
#define STAGE(i, T) if constexpr (CROSSING >> i & 1) tile##i[lane][x].set(load<T>(at(i, lane, x)));
#pragma unroll 4
        for (int x = first; x < width && lane < height; x += step) { EACH_INPUT(STAGE) }
        __syncthreads();
#define ELEMENT(i, T) , (CROSSING >> i & 1) ? tile##i[(CROSSING >> i & 1) * y][lane].get() : load<T>(at(i, y, lane))
        for (int y = first; y < height && lane < width; y += step) {
            const Results results = evaluate(scalars EACH_INPUT(ELEMENT));
#define STORE(k, T) store(at(INPUTS + k, y, lane), results.y##k);
            EACH_STORED(STORE)
        }
        __syncthreads();
    }
}
