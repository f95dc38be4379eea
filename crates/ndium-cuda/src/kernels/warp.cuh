// Passing values among the 32 threads of a warp. Every one of them must make each call.

constexpr int WARP = 32;
constexpr u32 ALL_LANES = ~0u;

inline u32 lane_in_warp() { return threadIdx.x % WARP; }
// A bit for each lane before this one.
inline u32 earlier_lanes() { return (1u << lane_in_warp()) - 1; }

// The `x` that lane `from` has, modulo 32. It may be of any plain type. Only the `lanes` named need take part.
template <class T> T shuffle(T x, u32 from, u32 lanes = ALL_LANES) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &x, sizeof x);
#pragma unroll
    for (u32& word : words) word = __shfl_sync(lanes, word, from);
    memcpy(&x, words, sizeof x);
    return x;
}

// The sum of the integer `x` over this lane and those before it.
template <class T> T running_sum(T x) {
#pragma unroll
    for (u32 gap = 1; gap < WARP; gap *= 2) {
        const T earlier = shuffle(x, lane_in_warp() - gap);
        if (lane_in_warp() >= gap) x += earlier;
    }
    return x;
}

// The block's dynamic shared memory, whose size the launch gives.
template <class T> T* dynamic_shared() {
    extern __shared__ __align__(16) char dynamic_bytes[];
    return reinterpret_cast<T*>(dynamic_bytes);
}
