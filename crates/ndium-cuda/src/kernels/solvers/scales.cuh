// Powers of two that keep a solver's steps within range, and matrices as they are read through them.

constexpr i32 NO_EXPONENT = i32(0x80808080);

// `Rule` in Rust, in its order.
enum Rule : u64 { NORMALISE, HEADROOM, ROOT, CENTRE };

// The greatest exponent among some elements, and the least one negated. Zeros have none.
struct Exponents {
    i32 most, negated_least;

    static Exponents none() { return {NO_EXPONENT, NO_EXPONENT}; }
    Exponents with(Exponents other) const { return {max(most, other.most), max(negated_least, other.negated_least)}; }

    // Includes x 2^twos.
    void add(T x, i32 twos) {
        const Real size = larger_part(x);
        if (size > 0) *this = with({binade(size) + twos, -binade(size) - twos});
    }

    // The power of two that `rule` chooses for those elements.
    i32 shift(Rule rule) const {
        if (most == NO_EXPONENT) return 0;
        const i32 lift = most < -TOP_EXPONENT / 3 ? -most : 0;
        if (rule == NORMALISE) return -most;
        if (rule == HEADROOM) return most >= TOP_EXPONENT - 24 ? -24 : lift;
        return rule == ROOT ? lift / 2 : min(most + negated_least, TOP_EXPONENT) / 2 - most;
    }
};

// The exponents of column j, with each row i shifted by `twos(i)`.
template <class Twos> Exponents exponents_of(Matrix a, u32 j, Twos twos) {
    Exponents found = Exponents::none();
#pragma unroll 4
    for (u32 i = 0; i < a.rows; i++) found.add(a(i, j), twos(i));
    return found;
}

// Whether equilibration is to start with the rows, given the shifts that would normalise each row and each column.
// The direction that is worse scaled goes first. Otherwise a few large columns would decide the scales of the rows,
// and with them the pivots.
//
// It doubts a matrix whose rows and columns both differ in size by more than the cube root of 1 / epsilon, or either
// by half the range, as ndium-dense's `solve.rs` does.
template <class Rows, class Columns> bool rows_go_first(Job job, Team team, u32 n, Rows rows, Columns columns) {
    const auto spread = [&](auto shifts) {
        Exponents range = Exponents::none();
        for_each_member(k, 0, n) range = range.with({shifts(k), -shifts(k)});
        range = team.all(range, [](Exponents a, Exponents b) { return a.with(b); });
        return range.most + range.negated_least;
    };
    const i32 down = spread(rows), across = spread(columns);
    if (min(down, across) > (SINGLE ? 23 : 52) / 3 || max(down, across) > TOP_EXPONENT) job.raise(DOUBT_SCALE);
    return down >= across;
}

// A power of two for each line of each matrix. Without `exponents`, it is 1.
struct Shifts {
    Exponents* exponents;
    u64 step, stride;
    Rule rule;
    i64 sign;

    Exponents& at(u64 matrix, u32 line) const { return exponents[matrix * step + line * stride]; }
    i32 operator()(u64 matrix, u32 line) const { return exponents ? i32(sign) * at(matrix, line).shift(rule) : 0; }
};

// `Fill` in Rust, in its order.
enum Fill : u64 { COPY, UNSCALED, ZERO, ONE, REAL, MIRROR };

// Matrices as a solver reads them. Beyond their edges are zeros.
struct Source {
    Matrices stored;
    Fill below, diagonal, above;
    u64 conjugated;
    Shifts rows, columns;

    Fill fill(u32 i, u32 j) const { return i > j ? below : i == j ? diagonal : above; }
    T operator()(u64 matrix, u32 i, u32 j) const {
        return shifted(unscaled(matrix, i, j), fill(i, j) == UNSCALED ? 0 : rows(matrix, i) + columns(matrix, j));
    }

    // It chooses by value and not by branch, so that several loads can be in flight.
    T unscaled(u64 matrix, u32 i, u32 j) const {
        const Fill how = fill(i, j);
        const bool is_read = how != ONE && how != ZERO && i < stored.rows && j < stored.columns, is_mirrored = how == MIRROR;
        const T* place = &stored.at(matrix, is_mirrored ? j : i, is_mirrored ? i : j);
        const T x = is_read ? *place : cast<T>(Real(how == ONE));
        return how == REAL ? cast<T>(real_part(x)) : is_mirrored != bool(conjugated) ? conjugate(x) : x;
    }
};
