// Sharing out work, and finding an element in each operand.

#define KERNEL extern "C" __global__ void __launch_bounds__(MOST_THREADS)
// A kernel that is compiled for blocks of exactly THREADS, with few enough registers that RESIDENT threads fit a
// multiprocessor.
#define SIZED_KERNEL(RESIDENT) extern "C" __global__ void __launch_bounds__(THREADS, THREADS < 64 ? 1 : (RESIDENT + THREADS - 1) / THREADS)

// The grid may be smaller than the work, so each thread, or each block, runs several iterations.
#define for_each(i, count) \
    for (u64 i = u64(blockIdx.x) * blockDim.x + threadIdx.x; i < (count); i += u64(gridDim.x) * blockDim.x)
#define for_each_block(i, count) for (u64 i = blockIdx.x; i < (count); i += gridDim.x)
// A thread takes `size` iterations at once, a block's width apart, so that their loads are under way together.
#define for_each_batch(first, count, size) \
    for (u64 first = u64(blockIdx.x) * blockDim.x * (size) + threadIdx.x; first < (count); first += u64(gridDim.x) * blockDim.x * (size))
// Iteration j of a batch. Past the end it is the first again, which costs less than a branch that later loads would wait behind.
inline u64 in_batch(u64 first, int j, u64 count) { return first + j * blockDim.x < count ? first + j * blockDim.x : first; }

// An extent, and a multiplier and shift that divide numbers below 2^31 by it. A GPU has no division.
struct Divisor {
    u64 extent;
    u32 multiplier, shift;
    u32 quotient(u32 n) const { return (__umulhi(n, multiplier) + n) >> shift; }
    u64 quotient(u64 n) const { return n / extent; }
};

// Where each of N operands is.
template <int N> struct Pointers { char* at[N]; };

// Nested loops, the innermost first. Unless WIDE, iterations and distances in bytes fit 31 bits.
template <int RANK, int N, bool WIDE> struct Loops {
    using Iteration = typename Choose<WIDE, u64, u32>::Type;
    using Distance = typename Choose<WIDE, i64, i32>::Type;

    struct { Divisor divisor; i64 strides[N]; } axes[RANK];

    // Moves the operands to an iteration of the loops, and returns its index in the innermost one.
    Iteration seek(Iteration iteration, Pointers<N>& pointers) const {
        Distance distances[N] = {};
        Iteration innermost;
#pragma unroll
        for (int axis = 0; axis < RANK; axis++) {
            const Iteration outer = axis + 1 < RANK ? axes[axis].divisor.quotient(iteration) : 0;
            const Iteration index = iteration - outer * Iteration(axes[axis].divisor.extent);
#pragma unroll
            for (int i = 0; i < N; i++) distances[i] += Distance(index) * Distance(axes[axis].strides[i]);
            if (axis == 0) innermost = index;
            iteration = outer;
        }
#pragma unroll
        for (int i = 0; i < N; i++) pointers.at[i] += distances[i];
        return innermost;
    }
};
