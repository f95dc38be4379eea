// Numbers and matrices, as the solvers' kernels see them. The element type is T, and a matrix has fewer than 2^31 elements.

using Real = decltype(real_part(T{}));
using Wide = typename Choose<is_complex<T>, Complex<f64>, f64>::Type;
// It holds the sum of the sizes of an element's parts.
using Size = typename Choose<is_complex<T>, f64, Real>::Type;
constexpr bool SINGLE = is<Real, f32>;
constexpr f64 ULP = SINGLE ? 0x1p-23 : 0x1p-52;
constexpr i32 TOP_EXPONENT = SINGLE ? 127 : 1023;

template <class X> auto taxicab(X x) {
    if constexpr (is_complex<X>) return f64(fabs(x.re)) + fabs(x.im);
    else return fabs(x);
}
template <class X> auto larger_part(X x) {
    if constexpr (is_complex<X>) return fmax(fabs(x.re), fabs(x.im));
    else return fabs(x);
}
inline f64 squared(Wide x) { return real_part(x * conjugate(x)); }

// c - a b.
template <class X> X minus_product(X c, X a, X b) {
    if constexpr (is_complex<X>) return {fma(a.im, b.im, fma(-a.re, b.re, c.re)), fma(-a.im, b.re, fma(-a.re, b.im, c.im))};
    else return fma(-a, b, c);
}

// A complex division is too long to repeat at each use.
template <class X> __noinline__ Complex<X> quotient(Complex<X> a, Complex<X> b) { return divide(a, b); }
template <class X> X quotient(X a, X b) { return a / b; }

// `ilogb` of a size. For zero it is less than that of any other.
inline i32 binade(f32 size) {
    const bool is_tiny = size < 0x1p-126f;
    return (__float_as_int(is_tiny ? size * 0x1p32f : size) >> 23) - (is_tiny ? 127 + 32 : 127);
}
inline i32 binade(f64 size) {
    const bool is_tiny = size < 0x1p-1022;
    return i32(__double_as_longlong(is_tiny ? size * 0x1p64 : size) >> 52) - (is_tiny ? 1023 + 64 : 1023);
}

__noinline__ f64 shifted_far(f64 x, i32 twos) { return ldexp(x, twos); }

// x 2^twos, rounded once.
template <class X> X shifted(X x, i32 twos) {
    if constexpr (is_complex<X>) return {shifted(x.re, twos), shifted(x.im, twos)};
    else if constexpr (is<X, f32>) return abs(twos) < 127 ? x * __int_as_float((127 + twos) << 23) : shifted_far(x, twos);
    else return abs(twos) < 1023 ? x * __longlong_as_double(i64(1023 + twos) << 52) : shifted_far(x, twos);
}

template <class X> void swap(X& a, X& b) {
    const X first = a;
    a = b;
    b = first;
}

// A sum of squares of any range, as `sum 4^twos`.
struct Squares {
    f64 sum;
    i32 twos;

    // Those of `element(i)` from `from` up to `to`.
    template <class Element> static Squares of(Team team, u32 from, u32 to, Element element) {
        f64 largest = 0, sum = 0;
        for_each_member(i, from, to) largest = fmax(largest, f64(larger_part(element(i))));
        const i32 twos = binade(team.most(largest));
        for_each_member(i, from, to) sum += squared(shifted(cast<Wide>(element(i)), -twos));
        return {team.sum(sum), twos};
    }
    static Squares of(T x) { return of(Team(0), 0, 1, [&](u32) { return x; }); }

    Squares operator+(Squares other) const {
        const i32 most = max(twos, other.twos);
        return {shifted(sum, 2 * (twos - most)) + shifted(other.sum, 2 * (other.twos - most)), most};
    }
    f64 root() const { return shifted(sqrt(sum), twos); }
};

template <class Element> f64 length(Team team, u32 from, u32 to, Element element) {
    return Squares::of(team, from, to, element).root();
}

// A matrix in shared memory or in working storage.
template <class X> struct Dense {
    X* start;
    u32 down, across, rows, columns;

    X& operator()(u32 i, u32 j) const { return start[i * down + j * across]; }
    u32 steps() const { return min(rows, columns); }
    Dense t() const { return {start, across, down, columns, rows}; }
    Dense part(u32 i, u32 j, u32 height, u32 width) const { return {&(*this)(i, j), down, across, height, width}; }
    Dense from(u32 i, u32 j) const { return part(i, j, rows - i, columns - j); }
};
using Matrix = Dense<T>;

// An odd distance between its columns puts the elements of a row in different banks.
template <class X = T> Dense<X> take_matrix(Room& room, u32 rows, u32 columns) {
    return {room.take<X>((rows | 1) * columns), 1, rows | 1, rows, columns};
}

// Equally spaced matrices, with any strides.
struct Matrices {
    T* start;
    i64 step, down, across;
    u64 rows, columns;

    T& at(u64 matrix, u32 i, u32 j) const { return start[i64(matrix) * step + i * down + j * across]; }
    bool is_by_rows() const { return rows == 1 || (columns > 1 && magnitude(across) < magnitude(down)); }
    // For working storage alone.
    Matrix operator[](u64 matrix) const { return {start + matrix * step, u32(down), u32(across), u32(rows), u32(columns)}; }
};

// Fills `to` with `element(i, j)`, and tells whether all that this member met were finite.
template <class Element> bool fill(Team team, Matrix to, bool by_rows, Element element) {
    bool are_finite = true;
    team.cover(to.rows, to.columns, by_rows, [&](u32 i, u32 j) {
        const T x = element(i, j);
        are_finite &= is_finite(x);
        to(i, j) = x;
    });
    return are_finite;
}

// Writes `element(i, j)` to a matrix of the stack, and reports `finding` if one is not finite.
template <class Element> void write(Job job, Team team, Matrices to, u64 matrix, Finding finding, Element element) {
    bool are_finite = true;
    team.cover(to.rows, to.columns, to.is_by_rows(), [&](u32 i, u32 j) {
        const T x = element(i, j);
        are_finite &= is_finite(x);
        to.at(matrix, i, j) = x;
    });
    if (!are_finite) job.report(matrix, finding);
}

// The tiles that cut each of some matrices. Those at the far edges may be smaller.
struct Tiles {
    u64 height, width, down, across;

    struct Tile {
        u64 matrix;
        u32 top, left, rows, columns;
        Matrices of(Matrices a) const { return {&a.at(0, top, left), a.step, a.down, a.across, rows, columns}; }
    };

    u64 count(Job job) const { return job.count * down * across; }
    Tile find(u64 item, Matrices a) const {
        const u64 matrix = item / (down * across);
        const u32 within = item - matrix * down * across, top = within % u32(down) * height, left = within / u32(down) * width;
        return {matrix, top, left, u32(min(height, a.rows - top)), u32(min(width, a.columns - left))};
    }
};
