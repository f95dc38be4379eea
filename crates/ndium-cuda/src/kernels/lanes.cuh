// Merging the partial results of the threads that share a piece of work, in a fixed order.

// The merger of the first `count` of `lanes` threads, which are `pitch` apart, in the first of them. Both of those are
// powers of two. The whole block must make the call, and `scratch` has a place for each of its threads.
template <class Partial> Partial merge_lanes(Partial own, u32 lane, u32 count, u32 lanes, u32 pitch, Partial* scratch) {
    u32 half = lanes / 2;
    // Each step reads places that the next does not write.
    for (; half * pitch >= WARP; half /= 2) {
        if (lane >= half && lane < min(2 * half, count)) scratch[threadIdx.x] = own;
        __syncthreads();
        if (lane < half && lane + half < count) own = own.merged(scratch[threadIdx.x + half * pitch]);
    }
    if (lanes > 1 && lanes * pitch > WARP) __syncthreads();
#pragma unroll 1
    for (; half > 0; half /= 2) {
        const Partial other = shuffle(own, threadIdx.x + half * pitch);
        if (lane < half && lane + half < count) own = own.merged(other);
    }
    return own;
}

// The pairwise merger of those of N results from FIRST that are there. If a half's first is not, none of it is.
template <int N, int FIRST = 0, class Get, class Has> auto merge_all(Get get, Has has) {
    if constexpr (N == 1) {
        return get(FIRST);
    } else {
        const auto left = merge_all<N / 2, FIRST>(get, has), both = left.merged(merge_all<N / 2, FIRST + N / 2>(get, has));
        return has(FIRST + N / 2) ? both : left;
    }
}
