// Wide accesses. If PACKED, a thread takes WIDTH neighbours of the innermost loop, in one access for each operand.
// An input whose bit is set in REPEATED does not move along that loop. Otherwise WIDTH is 1, and strides are free.
// If RAGGED, the last pack of the loop is not whole.

template <class T> struct alignas(PACKED ? WIDTH * sizeof(T) : alignof(T)) Pack { Cell<T> cells[WIDTH]; };

template <class T, bool IS_REPEATED> Pack<T> load_pack(const char* from, int count) {
    if (!IS_REPEATED && count == WIDTH) return *reinterpret_cast<const Pack<T>*>(from);
    Pack<T> pack;
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        pack.cells[j] = reinterpret_cast<const Cell<T>*>(from)[!IS_REPEATED && j < count ? j : 0];
    }
    return pack;
}

template <class T> void store_pack(char* to, const Pack<T>& pack, int count) {
    if (count == WIDTH) return void(*reinterpret_cast<Pack<T>*>(to) = pack);
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
        if (j < count) reinterpret_cast<Cell<T>*>(to)[j] = pack.cells[j];
    }
}

// For a program's stored outputs: declares a pack, sets its element j from `results`, and stores `count` elements.
#define NEW_PACK(k, T) Pack<T> y##k;
#define INTO_PACK(k, T) y##k.cells[j].set(results.y##k);
#define STORE_PACK(k, T) store_pack(pointers.at[INPUTS + k], y##k, count);

// For a program's inputs: loads `count` elements from `pointers`, and names element j as an argument.
#define LOAD_PACK(i, T) const Pack<T> x##i = load_pack<T, (REPEATED >> i & 1)>(pointers.at[i], count);
#define FROM_PACK(i, T) , x##i.cells[j].get()

