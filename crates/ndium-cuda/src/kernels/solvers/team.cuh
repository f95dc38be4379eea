// How the solvers' kernels share out their work, and how they report.

// `Finding` and `Flag` in Rust, in their orders.
enum Finding : u64 { REJECTED, NOT_FINITE, SINGULAR, NOT_DEFINITE, NO_CONVERGENCE, TOO_LARGE, HARMLESS };
enum Flag { DOUBT_SINGULAR, DOUBT_PIVOT, DOUBT_SCALE, GROWTH, SUSPECT };

struct Job {
    u64 count;
    // The least `8 * matrix + finding` so far, and then a word for each flag, which is cleared to raise it.
    u64* verdict;
    // A team has 2^bits threads, and this many bytes of shared memory.
    u64 bits, room;

    void report(u64 matrix, Finding finding) const {
        if (finding != HARMLESS && 8 * matrix + finding < *verdict) atomicMin(verdict, 8 * matrix + finding);
    }
    void raise(Flag flag) const { verdict[1 + flag] = 0; }
};

constexpr u32 WARP_BITS = 5;

inline u32 ceil_log2(u32 n) { return n > 1 ? 32 - __clz(n - 1) : 0; }

// A candidate for a pivot. Ties go to the first place, and NaN never wins.
template <class Size> struct Best {
    Size size;
    u32 place;
    Best or_else(Best other) const { return other.size > size || (other.size == size && other.place < place) ? other : *this; }
};

// The threads that share a matrix, a tile or a line: an aligned part of a warp, or else the whole block. All of them
// must reach each call. Only `wait` orders their accesses to memory.
struct Team {
    u32 bits, size, rank, lanes;

    explicit Team(u32 bits) : bits(bits), size(1 << bits), rank(threadIdx.x & (size - 1)) {
        lanes = size >= WARP ? ALL_LANES : ((1u << size) - 1) << (lane_in_warp() - rank);
    }

    void wait() const {
        if (size > WARP) __syncthreads();
        else if (size > 1) __syncwarp(lanes);
    }

    bool any(bool holds) const { return size > WARP ? __syncthreads_or(holds) : size > 1 ? __any_sync(lanes, holds) : holds; }

    // Gives every member the same combination of their values, provided that `join` commutes.
    template <class V, class Join> V all(V value, Join join) const {
#pragma unroll 1
        for (u32 distance = min(size, u32(WARP)) / 2; distance > 0; distance /= 2) {
            value = join(value, shuffle(value, lane_in_warp() ^ distance, lanes));
        }
        if (size <= WARP) return value;
        __shared__ V of_warps[MOST_THREADS / WARP];
        if (rank % WARP == 0) of_warps[rank / WARP] = value;
        __syncthreads();
        value = of_warps[0];
#pragma unroll 1
        for (u32 warp = 1; warp < size / WARP; warp++) value = join(value, of_warps[warp]);
        __syncthreads();
        return value;
    }

    template <class V> V sum(V value) const { return all(value, [](V a, V b) { return a + b; }); }
    template <class V> V most(V value) const { return all(value, [](V a, V b) { return max(a, b); }); }
    template <class V> V best(V value) const { return all(value, [](V a, V b) { return a.or_else(b); }); }

    // Calls `visit(i, j)` for each place in a matrix. Neighbouring members go down a column, or if `by_rows` along a row.
    template <class Visit> void cover(u32 rows, u32 columns, bool by_rows, Visit visit) const {
        const u32 fast = by_rows ? columns : rows, slow = by_rows ? rows : columns, along = min(bits, ceil_log2(fast));
#pragma unroll 1
        for (u32 p = rank & ((1 << along) - 1); p < fast; p += 1 << along) {
#pragma unroll 4
            for (u32 q = rank >> along; q < slow; q += size >> along) visit(by_rows ? q : p, by_rows ? p : q);
        }
    }

    // Splits into as many smaller teams as there are lines, if it can, and calls `visit(smaller, line)` for each line.
    // None is larger than a warp.
    template <class Visit> void share(u32 lines, Visit visit) const {
        const Team part(min(bits - min(bits, ceil_log2(lines)), WARP_BITS));
#pragma unroll 1
        for (u32 line = rank >> part.bits; line < lines; line += size >> part.bits) visit(part, line);
    }

    // Gives every member what `find(smaller)` returns for a team of at most a warp, which spares the others a short
    // search and its barriers. The team waits, and must do so again before the next such call.
    template <class Find> auto delegate(Find find) const {
        using Found = decltype(find(*this));
        __shared__ Found slot;
        Found found;
        if (rank < WARP) found = find(Team(min(bits, WARP_BITS)));
        if (size <= WARP) return wait(), found;
        if (rank == 0) slot = found;
        __syncthreads();
        return slot;
    }
};

// Each team of a kernel's `job` takes turns at the items, and each member of a `team` at a range.
#define for_each_team(i, count)                                                                    \
    for (u64 i = (u64(blockIdx.x) * blockDim.x + threadIdx.x) >> job.bits; i < (count); \
         i += (u64(gridDim.x) * blockDim.x) >> job.bits)
#define for_each_member(i, from, to) _Pragma("unroll 1") for (u32 i = (from) + team.rank; i < (to); i += team.size)

// Hands out a team's shared memory. `Room` in Rust adds up the same requests.
struct Room {
    u32 used;
    explicit Room(Job job) : used((threadIdx.x >> job.bits) * job.room) {}

    template <class X> X* take(u32 len) {
        const u32 start = (used + alignof(X) - 1) / alignof(X) * alignof(X);
        used = start + len * sizeof(X);
        return reinterpret_cast<X*>(dynamic_shared<char>() + start);
    }
};
