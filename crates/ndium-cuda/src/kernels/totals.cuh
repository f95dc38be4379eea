// The partial result of a sum, a product or an extreme, for the kernels that regroup their elements.
//
// One group can overflow or underflow where the whole does not. So a sum of floats is taken twice at once, the
// second time over 2^64, and a product carries its exponent apart. `total_size` in Rust has their sizes.

template <class E, int KIND, bool ARE_FLOATS = is_real<E> || is_complex<E>> struct Total {
    E value;
    static Total of(E x) { return {x}; }
    Total merged(Total other) const { return {combine<KIND>(value, other.value)}; }
    E result() const { return value; }
};

template <class E> E finite_or(E x, E other) { return isfinite(x) ? x : other; }
template <class E> Complex<E> finite_or(Complex<E> z, Complex<E> other) {
    return {finite_or(z.re, other.re), finite_or(z.im, other.im)};
}

template <class E> struct Total<E, SUM, true> {
    using Real = decltype(real_part(E{}));
    E value, shrunk;
    static Total of(E x) { return {x, x * Real(0x1p-64)}; }
    Total merged(Total other) const { return {value + other.value, shrunk + other.shrunk}; }
    E result() const { return finite_or(value, shrunk * Real(0x1p64)); }
};

template <class E> E shifted(E x, int twos) { return ldexp(x, twos); }
template <class E> Complex<E> shifted(Complex<E> z, int twos) { return {ldexp(z.re, twos), ldexp(z.im, twos)}; }

template <class E> struct Total<E, PRODUCT, true> {
    E significand;
    i64 twos;
    static Total of(E x, i64 twos = 0) {
        int own = 0;
        if (const auto size = fmax(fabs(real_part(x)), fabs(imag_part(x))); isfinite(size)) frexp(size, &own);
        return {shifted(x, -own), twos + own};
    }
    Total merged(Total other) const { return of(significand * other.significand, twos + other.twos); }
    E result() const { return shifted(significand, int(max(min(twos, i64(4096)), i64(-4096)))); }
};
