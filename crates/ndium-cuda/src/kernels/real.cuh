// The operations on bools, integers and real floats that C++ lacks, or defines otherwise than ndium.

#define INFINITY __longlong_as_double(0x7ff0000000000000ll)
#define NAN __longlong_as_double(0x7ff8000000000000ll)

// x in a type whose overflow is defined. C++ would promote a short unsigned integer to a signed one.
template <class T> auto wrapping(T x) {
    if constexpr (is_integer<T>) return typename Choose<sizeof(T) == 8, u64, u32>::Type(x);
    else return x;
}

template <class T> bool is_negative(T x) {
    if constexpr (is_signed<T> || is_real<T>) return x < 0;
    else return false;
}

template <class T> T magnitude(T x) {
    if constexpr (is_real<T>) return fabs(x);
    else return is_negative(x) ? T(-wrapping(x)) : x;
}

template <class T> T conjugate(T x) { return x; }
template <class T> T real_part(T x) { return x; }
template <class T> T imag_part(T) { return 0; }
template <class T> bool is_finite(T x) { return isfinite(x); }
template <class T> bool is_infinite(T x) { return isinf(x); }
template <class T> T sign(T x) { return x != x ? x : is_negative(x) ? T(-1) : T(x != 0); }
template <class T> T invert(T x) { return ~x; }
inline bool invert(bool x) { return !x; }
template <class T> T minimum(T a, T b) { return a < b || a != a ? a : b; }
template <class T> T maximum(T a, T b) { return a > b || a != a ? a : b; }

// A zero divisor gives 0, and the least integer over -1 wraps.
template <class T> T divide(T a, T b) {
    if constexpr (is_real<T>) return a / b;
    else return b == 0 ? T(0) : is_signed<T> && b == T(-1) ? T(-wrapping(a)) : T(a / b);
}

template <class T> T rem(T a, T b) {
    if constexpr (is_real<T>) return fmod(a, b);
    else return b == 0 || (is_signed<T> && b == T(-1)) ? T(0) : T(a % b);
}

// Whether a truncated quotient is one above the floored one.
template <class T> bool is_rounded_up(T remainder, T b) {
    return remainder != 0 && is_negative(remainder) != is_negative(b);
}

template <class T> T floor_rem(T a, T b) {
    const T r = rem(a, b);
    if constexpr (is_real<T>) return is_rounded_up(r, b) ? r + b : copysign(r, b);
    else return is_rounded_up(r, b) ? T(r + b) : r;
}

// A float's quotient comes from its remainder, which is exact, where a / b may round up to a whole number.
template <class T> T floor_divide(T a, T b) {
    const T r = rem(a, b), ratio = divide(a, b);
    if constexpr (is_real<T>) {
        if (!isfinite(ratio) || isinf(b)) return ratio;
        const T whole = round((a - r) / b);
        return is_rounded_up(r, b) ? whole - 1 : copysign(whole, ratio);
    } else {
        return ratio - is_rounded_up(r, b);
    }
}

// A negative power of an integer is a division, so it truncates to 0 unless the base is 1 or -1.
template <class T> T power(T a, T b) {
    if constexpr (is_real<T>) {
        // CUDA's `pow` may be an ulp off, and scaling by a power of two must be exact.
        if (a == 2 && b == rint(b) && fabs(b) <= 2048) return T(ldexp(1.0, int(b)));
        return pow(a, b);
    } else {
        if (is_negative(b) && magnitude(a) != 1) return 0;
        auto base = wrapping(a), product = wrapping(T(1));
        for (auto left = is_negative(b) ? -wrapping(b) : wrapping(b); left != 0; left >>= 1, base *= base) {
            if (left & 1) product *= base;
        }
        return product;
    }
}

// A count that is negative, or the width or more, shifts every bit out.
template <class T> T shift_left(T a, T b) { return u64(b) < 8 * sizeof(T) ? T(wrapping(a) << b) : T(0); }
template <class T> T shift_right(T a, T b) { return u64(b) < 8 * sizeof(T) ? T(a >> b) : T(-is_negative(a)); }

// The magnitude of an integer, which for the least of a signed type does not wrap.
template <class T> u64 size_of(T x) { return is_negative(x) ? u64(0) - u64(x) : u64(x); }

inline u64 common_divisor(u64 a, u64 b) {
    while (b != 0) {
        const u64 rest = a % b;
        a = b, b = rest;
    }
    return a;
}

template <class T> T exponent_of(T x) {
    int twos = 0;
    if (isfinite(x)) frexp(f64(x), &twos);
    return T(twos);
}

// No number stays finite and not zero under more doublings or halvings than these.
template <class T> T times_power_of_two(T x, T n) {
    return T(ldexp(f64(x), n != n ? 0 : int(fmin(fmax(f64(n), -4096.0), 4096.0))));
}

template <class T> T logaddexp(T a, T b) {
    const f64 large = a > b ? a : b, small = a > b ? b : a;
    if (isinf(large) && small == small) return large;
    // What the subtraction rounds away would be magnified by the exponential.
    const f64 gap = small - large, kept = gap - small, lost = (small - (gap - kept)) - (large + kept);
    const f64 term = exp(gap);
    return large + log1p(term == 0 ? term : fma(term, lost, term));
}

// factor * e^t, which is accurate even where the power alone is subnormal.
template <class T> T times_exp(T factor, T t) {
    return t < -80 ? factor * exp(t + 64) * T(1.603810890548638e-28) : factor * exp(t);
}

// Far below zero every activation has underflowed. Stopping there keeps infinity from meeting zero.
template <class T> T floored(T x) { return maximum(x, T(-800)); }

// x / (1 + e^-(t + low)), where low is what rounding took from t.
template <class T> T gated(T x, T t, T low) {
    if (t < 0) return times_exp(fma(floored(x), low, floored(x)), t) / (1 + exp(t));
    return x / (1 + exp(-t));
}

template <class T> T gelu(T x) {
    const T size = minimum(fabs(x), T(39)), half = size / 2, square = half * size;
    const T factor = half * erfcx(size * T(0.7071067811865476));
    return copysign(maximum(x, T(0)) - times_exp(fma(factor, fma(-half, size, square), factor), -square), x);
}

// The argument of the gate is held as the sum of two parts, since rounding it would cost as many ulp as it is large.
template <class T> T gelu_tanh(T x) {
    constexpr f64 LINEAR = 1.5957691216057308, CUBIC = 0.07135481627260025;
    constexpr T linear = LINEAR, linear_low = LINEAR - linear - 9.96930880911092e-17;
    constexpr T cubic = CUBIC, cubic_low = CUBIC - cubic - 6.175149918155315e-19;
    const T y = minimum(maximum(x, T(-24)), T(24)), square = y * y, term = cubic * square;
    const T term_low = fma(cubic, square, -term) + fma(cubic, fma(y, y, -square), cubic_low * square);
    const T sum = linear + term, lost = minimum(linear, term) - (sum - maximum(linear, term)), t = sum * y;
    return copysign(gated(x, t, fma(sum, y, -t) + (lost + term_low + linear_low) * y), x);
}

// With n = e^x (e^x + 2), tanh(log(1 + e^x)) is n / (n + 2).
template <class T> T mish(T x) {
    const T power = exp(minimum(x, T(20))), below = fma(power, power + 2, T(2));
    if (x < 0) return times_exp(floored(x) * (power + 2) / below, x);
    return x > 20 ? x : copysign(x - 2 * x / below, x);
}

// The neighbour of a towards b among the values of a half-precision type, of which both are.
template <class Half, class T> T next_as(T a, T b) {
    if (a != a || b != b) return a + b;
    if (a == b) return b;
    const u16 bits = cast<Half>(a).bits;
    return widen(Half{u16(a == 0 ? (b < 0 ? 0x8001 : 1) : (b > a) == (a > 0) ? bits + 1 : bits - 1)});
}

// `Reduction` in Rust, in its order.
enum { SUM, PRODUCT, MIN, MAX, ARG_MIN, ARG_MAX };

template <int KIND, class T> T combine(T a, T b) {
    if constexpr (KIND == SUM) return wrapping(a) + wrapping(b);
    else if constexpr (KIND == PRODUCT) return wrapping(a) * wrapping(b);
    else if constexpr (KIND == MIN) return minimum(a, b);
    else return maximum(a, b);
}
