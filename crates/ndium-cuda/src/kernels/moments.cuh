// Sums of squares and of squared deviations, in one pass and in no danger of leaving the range.
//
// Each is held in units of a power of two near its greatest element, which costs no rounding. Both are made of N
// elements at once, from `get(i)` and `has(i)`, of which the first is there.

// The binary exponent of a size, within the range in which both its power and the inverse are normal numbers.
inline int exponent_of(f32 size) { return min(max((__float_as_int(size) >> 23) - 127, -126), 126); }
inline int exponent_of(f64 size) { return min(max((__double2hiint(size) >> 20) - 1023, -1022), 1022); }

// It is zero below the normal range.
template <class E> E power_of_two(int twos) {
    if constexpr (is<E, f32>) return __int_as_float(max(twos + 127, 0) << 23);
    else return __hiloint2double(max(twos + 1023, 0) << 20, 0);
}

template <int N, class Get, class Has> int greatest_exponent(Get get, Has has) {
    decltype(get(0)) size = 0;
#pragma unroll
    for (int i = 0; i < N; i++) size = has(i) ? fmax(size, fabs(get(i))) : size;
    return exponent_of(size);
}

// The pairwise sum of `term(i)` for N numbers from FIRST.
template <int N, int FIRST = 0, class Term> auto sum_of(Term term) {
    if constexpr (N == 1) return term(FIRST);
    else return sum_of<N / 2, FIRST>(term) + sum_of<N - N / 2, FIRST + N / 2>(term);
}

// An exponent that leaves no padding beside an E.
template <class E> using Twos = typename Choose<sizeof(E) == 8, i64, int>::Type;

template <class E> struct Squares {
    E sum;
    Twos<E> twos;

    template <int N, class Get, class Has> static Squares of(Get get, Has has) {
        const Squares unit = {0, greatest_exponent<N>(get, has)};
        const auto square = [&](int i) { return has(i) ? unit.deviation(get(i)) * unit.deviation(get(i)) : 0; };
        return {sum_of<N>(square), unit.twos};
    }
    // An element in these units.
    E deviation(E x) const { return x * power_of_two<E>(-twos); }
    Squares in_units(int larger) const {
        const E ratio = power_of_two<E>(twos - larger);
        return {sum * ratio * ratio, larger};
    }
    Squares merged(Squares other) const {
        const int larger = max(twos, other.twos);
        return {in_units(larger).sum + other.in_units(larger).sum, larger};
    }
};

// The mean is `origin + offset`, where the origin is one of the elements. So its rounding goes with their spread, and
// not with their size.
template <class E> struct Deviations {
    E sum, count, origin, offset;
    Twos<E> twos;

    template <int N, class Get, class Has> static Deviations of(Get get, Has has) {
        Deviations d = {0, E(sum_of<N>([&](int i) { return int(has(i)); })), 0, 0, greatest_exponent<N>(get, has)};
        d.origin = d.deviation(get(0));
        const auto term = [&](int i) { return has(i) ? d.deviation(get(i)) : 0; };
        d.offset = sum_of<N>(term) / d.count;
        d.sum = sum_of<N>([&](int i) { return term(i) * term(i); });
        return d;
    }
    // An element less the mean, in these units.
    E deviation(E x) const { return fma(x, power_of_two<E>(-twos), -origin) - offset; }
    Deviations in_units(int larger) const {
        const E ratio = power_of_two<E>(twos - larger);
        return {sum * ratio * ratio, count, origin * ratio, offset * ratio, larger};
    }
    // The formula of Chan, Golub and LeVeque.
    Deviations merged(Deviations other) const {
        const int larger = max(twos, other.twos);
        const Deviations a = in_units(larger), b = other.in_units(larger);
        const E gap = (b.origin - a.origin) + (b.offset - a.offset), shift = gap * (b.count / (a.count + b.count));
        return {fma(gap * a.count, shift, a.sum + b.sum), a.count + b.count, a.origin, a.offset + shift, larger};
    }
};
