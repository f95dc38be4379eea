// Copying what a mask chooses. A thread takes a chunk of CHUNK elements.

KERNEL count_chosen(const u8* mask, u64 len, u64* counts) {
    for_each(chunk, (len + CHUNK - 1) / CHUNK) {
        u64 count = 0;
        for (u64 i = chunk * CHUNK; i < min(chunk * CHUNK + CHUNK, len); i++) count += mask[i] != 0;
        counts[chunk] = count;
    }
}

// `ends` are the running counts. A chunk fills its share and no more, even if the mask has changed since.
KERNEL compress(const u8* mask, u64 len, const u64* ends, const T* source, T* to) {
    for_each(chunk, (len + CHUNK - 1) / CHUNK) {
        const u64 stop = min(chunk * CHUNK + CHUNK, len), end = ends[chunk];
        for (u64 i = chunk * CHUNK, next = chunk == 0 ? 0 : ends[chunk - 1]; next < end; i++) {
            if (mask[i] == 0 && stop - i > end - next) continue;
#if INDICES
            to[next++] = i;
#else
            to[next++] = source[i];
#endif
        }
    }
}
