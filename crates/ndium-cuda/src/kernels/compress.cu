// Copying what a mask chooses. A warp takes a span of 512 elements.
//
// The mask is read once, into a bit for each element. So the copy agrees with the counts, whatever writes to the mask meanwhile.

constexpr int CHUNK = SPAN / WARP;

// A bit for each of the four bytes that is not zero.
u32 flags_of(u32 bytes) {
    const u32 highs = (((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080;
    return highs * 0x00204081 >> 28;
}

KERNEL count_chosen(const u8* mask, u64 len, u16* flags, u64* counts) {
    struct alignas(16) Chunk { u32 words[4]; };
    for_each(chunk, (len + SPAN - 1) / SPAN * WARP) {
        const u8* const start = mask + chunk * CHUNK;
        u32 bits = 0;
        if (chunk * CHUNK + CHUNK <= len && u64(mask) % sizeof(Chunk) == 0) {
            const Chunk whole = *reinterpret_cast<const Chunk*>(start);
#pragma unroll
            for (int i = 0; i < 4; i++) bits |= flags_of(whole.words[i]) << 4 * i;
        } else {
#pragma unroll
            for (int i = 0; i < CHUNK; i++) bits |= u32(chunk * CHUNK + i < len && start[i] != 0) << i;
        }
        flags[chunk] = bits;
        const u32 count = running_sum(__popc(bits));
        if (lane_in_warp() == WARP - 1) counts[chunk / WARP] = count;
    }
}

// `ends` are the running counts.
KERNEL compress(u64 spans, const u32* flags, const u64* ends, const T* source, T* to) {
    for_each(thread, spans * WARP) {
        const u64 span = thread / WARP, first = span * SPAN + lane_in_warp();
        const u32 own = flags[span * CHUNK + lane_in_warp() % CHUNK];
        T* next = to + (span == 0 ? 0 : ends[span - 1]);
        u32 words[CHUNK];
        T values[CHUNK];
#pragma unroll
        for (int j = 0; j < CHUNK; j++) words[j] = shuffle(own, j);
#pragma unroll
        for (int j = 0; j < CHUNK; j++) {
#if INDICES
            values[j] = first + j * WARP;
#else
            if (words[j] >> lane_in_warp() & 1) values[j] = source[first + j * WARP];
#endif
        }
#pragma unroll
        for (int j = 0; j < CHUNK; j++) {
            if (words[j] >> lane_in_warp() & 1) next[__popc(words[j] & earlier_lanes())] = values[j];
            next += __popc(words[j]);
        }
    }
}
