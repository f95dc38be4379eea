// Finding the keys that have some ranks in each row, a digit at a time from the most significant. Nothing is moved.

constexpr int DIGITS = 256;

struct Ranks { u64 at[RANKS]; };

// If a row is split among blocks, a launch takes one digit. They add up their counts in `totals`, as [rows, RANKS, 256], and
// the last to be `finished` chooses. Both start as zeros.
struct Splits {
    u64 count;
    Place* totals;
    u32* finished;
};

// Takes the digits below `end`, down to `last`.
SIZED_KERNEL(1024) choose_digits(Rows rows, const Cell<T>* from, Ranks ranks, u32 end, u32 last, Splits splits, Choice* all) {
    using Key = decltype(rows.key(T{}));
    __shared__ u32 counts[RANKS * DIGITS];
    for_each_block(block, rows.count * splits.count) {
        const u64 row = block / splits.count;
        Choice* const choices = all + row * RANKS;
        Place* const totals = splits.totals + row * RANKS * DIGITS;
        for (u32 place = end; place-- > last;) {
            __syncthreads();
            for (u32 i = threadIdx.x; i < RANKS * DIGITS; i += THREADS) counts[i] = 0;
            Key prefixes[RANKS];
#pragma unroll
            for (int i = 0; i < RANKS; i++) prefixes[i] = choices[i].prefix;
            // Ranks with one prefix share the counts of the first.
            const auto owner = [&](Key prefix) {
                u32 first = RANKS;
#pragma unroll
                for (int i = RANKS - 1; i >= 0; i--) first = prefixes[i] == prefix ? i : first;
                return first;
            };
            __syncthreads();
            rows.each_element(from, row, block % splits.count, splits.count, [&](T x) {
                const Key key = rows.key(x) >> 8 * place;
                if (const u32 i = owner(key >> 8); i < RANKS) atomicAdd(&counts[i * DIGITS + key % DIGITS], 1);
            });
            __syncthreads();
            if (splits.count > 1) {
                for (u32 i = threadIdx.x; i < RANKS * DIGITS; i += THREADS) {
                    if (counts[i]) atomicAdd(&totals[i], Place(counts[i]));
                }
                __threadfence();
                __syncthreads();
                if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(&splits.finished[row], 1) + 1 == splits.count)) break;
                __threadfence();
            }
            // A warp takes a rank, and each of its lanes some digits.
            constexpr int EACH = DIGITS / WARP;
            for (u32 i = threadIdx.x / WARP; i < RANKS; i += THREADS / WARP) {
                const Choice known = choices[i];
                const u32 first = owner(known.prefix) * DIGITS + lane_in_warp() * EACH;
                Place own[EACH], sum = 0;
#pragma unroll
                for (int j = 0; j < EACH; j++) {
                    sum += own[j] = splits.count > 1 ? static_cast<volatile Place*>(totals)[first + j] : counts[first + j];
                }
                u64 below = known.below + running_sum(sum) - sum;
                __syncwarp();
#pragma unroll
                for (int j = 0; j < EACH; below += own[j++]) {
                    if (ranks.at[i] - below < own[j]) choices[i] = {known.prefix * DIGITS + first % DIGITS + j, below, own[j]};
                }
            }
        }
    }
}
