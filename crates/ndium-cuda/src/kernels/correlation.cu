// The sum of some weights times each window of a signal. Neighbouring windows overlap, so the cache serves most loads.

// The signal's loops over the windows, and both operands' loops over the rows of a window.
KERNEL correlate(Pointers<2> starts, Loops<RANK, 2, WIDE> windows, u64 count, Loops<RANK, 2, WIDE> rows, u32 height, u32 len, T* to) {
    for_each_batch(first, count, AHEAD) {
        const char* origins[AHEAD];
        T sums[AHEAD] = {};
#pragma unroll
        for (int j = 0; j < AHEAD; j++) {
            Pointers<2> pointers = starts;
            windows.seek(in_batch(first, j, count), pointers);
            origins[j] = pointers.at[0];
        }
        for (u32 row = 0; row < height; row++) {
            Pointers<2> pointers = starts;
            rows.seek(row, pointers);
            const i64 distance = pointers.at[0] - starts.at[0];
#pragma unroll 8
            for (u32 i = 0; i < len; i++) {
                const T weight = __ldg(reinterpret_cast<const T*>(pointers.at[1]) + i);
#pragma unroll
                for (int j = 0; j < AHEAD; j++) sums[j] = fma(weight, __ldg(reinterpret_cast<const T*>(origins[j] + distance) + i), sums[j]);
            }
        }
#pragma unroll
        for (int j = 0; j < AHEAD; j++) {
            if (first + j * blockDim.x < count) to[first + j * blockDim.x] = sums[j];
        }
    }
}
