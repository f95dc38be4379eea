// Elements as unsigned integers in the order of `precedes`, and as their digits of eight bits.

template <class E> auto key_of(E x) {
    using Key = typename Choose<sizeof(E) == 8, u64, u32>::Type;
    constexpr Key TOP = Key(1) << (8 * sizeof(E) - 1);
    Key bits = 0;
    memcpy(&bits, &x, sizeof x);
    if constexpr (is_real<E> || is_half<E>) {
        constexpr Key INFINITE = is<E, f16> ? 0x7c00 : is<E, bf16> ? 0x7f80 : is<E, f32> ? 0x7f800000 : Key(0x7ffull << 52);
        const Key size = bits & ~TOP;
        return size > INFINITE ? TOP - 1 + TOP : bits & TOP ? TOP - size : TOP + size;
    } else {
        return is_signed<E> ? bits ^ TOP : bits;
    }
}

// The rows of a sort. `Place` can count a row's elements, with two bits to spare.
struct Rows {
    u64 count, len;
    u64 kept;  // How many of a row's first results are wanted.
    u64 descending;

    template <class E> auto key(E x) const {
        using Key = decltype(key_of(x));
        return key_of(x) ^ (descending ? Key(~0ull >> (64 - 8 * sizeof(E))) : 0);
    }
    // They are counted from the least significant.
    template <class E> u32 digit(E x, u32 place) const { return key(x) >> 8 * place & 255; }
    // Above the digits of its parts, a complex number has one for which of them are NaN.
    template <class E> u32 digit(Complex<E> z, u32 place) const {
        if (place == sizeof z) return digit(u8(2 * (z.re != z.re) + (z.im != z.im)), 0);
        return digit(place < sizeof(E) ? z.im : z.re, place % sizeof(E));
    }

    // Shares the visits to one of a row's `splits` among the block's threads.
    template <class Visit> void each_element(const Cell<T>* from, u64 row, u64 split, u64 splits, Visit visit) const {
        constexpr int AHEAD = 8;
        for (u64 i = split * AHEAD * blockDim.x + threadIdx.x; i < len; i += splits * AHEAD * blockDim.x) {
            const u32 left = min(len - i, u64(AHEAD * blockDim.x));
            Cell<T> cells[AHEAD];
#pragma unroll
            for (u32 j = 0; j < AHEAD; j++) cells[j] = (from + row * len + i)[j * blockDim.x < left ? j * blockDim.x : 0];
#pragma unroll
            for (u32 j = 0; j < AHEAD; j++) {
                if (j * blockDim.x < left) visit(cells[j].get());
            }
        }
    }
};

// What is known of the element that has some rank in a row: the first digits of its key, how many elements are below all
// keys that start so, and how many have such a key. It starts as zeros.
struct Choice { u64 prefix, below, equal; };
