// The spectrum of a real grid has X[-k] = conj(X[k]). Half of it is stored, cut along the last axis, so the rule binds
// only the terms whose last index is its own negative: the first, and for an even length the last.

struct Lens { u64 planes, rows, last; };

// Replaces those terms by their Hermitian part, which is to ignore what would make the result complex. A thread takes
// one of the `lines` along the last axis, together with its mirror image.
KERNEL symmetrise(T* spectra, u64 lines, Lens lens) {
    const u64 stored = lens.last / 2 + 1;
    for_each(line, lines) {
        const u64 row = line % lens.rows, plane = line / lens.rows % lens.planes, first = line - plane * lens.rows - row;
        const u64 mirror = first + (plane ? lens.planes - plane : 0) * lens.rows + (row ? lens.rows - row : 0);
        if (mirror < line) continue;
        for (u64 end = 0; end < 2 - lens.last % 2; end++) {
            T &x = spectra[line * stored + end * (stored - 1)], &y = spectra[mirror * stored + end * (stored - 1)];
            constexpr decltype(T::re) HALF = 0.5;
            const T mean = mirror == line ? T{x.re, 0} : x * HALF + conjugate(y) * HALF;
            y = conjugate(mean);
            x = mean;
        }
    }
}
