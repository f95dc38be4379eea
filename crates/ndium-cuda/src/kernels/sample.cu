// Rejection sampling, with a thread for each element. The steps are those of `ndium-cpu/src/sequence/laws.rs`,
// which gives the reasons. An attempt that is rejected gives NaN.

// `Sampler` in Rust, in its order.
enum { INTEGER, TRUNCATED_NORMAL, GAMMA, LOG_GAMMA, POISSON, BINOMIAL };

constexpr f64 SMALL_MEAN = 10;

struct Parameter {
    const u64* each;
    u64 same;
    u64 at(u64 i) const { return each ? each[i] : same; }
};

inline f64 inner(u64 word) { return ((word >> 12) + 0.5) * 0x1p-52; }

inline u64 integer(u64 last, u64 low, u64 high) {
    const u64 carried = __umul64hi(low, last) + (low * last + low < low), scaled = high * last + high;
    return __umul64hi(high, last) + (scaled < high) + (scaled + carried < carried);
}

inline f64 truncated_normal(f64 low, f64 high, f64 u, f64 v) {
    const f64 peak = fmin(fmax(0., low), high), half = 0.5 * fabs(peak);
    const f64 rate = half + fmin(sqrt(half * half + 1), half + 1);
    const f64 left = -expm1(rate * (low - peak)), right = -expm1(rate * (peak - high));
    const f64 mass = u * (left + right) - left, steps = -log1p(-fabs(mass)), miss = (steps - 1) / rate;
    return miss * miss <= -2 * log(v) ? fmin(fmax(peak + copysign(steps / rate, mass), low), high) : NAN;
}

inline f64 gamma_attempt(f64 shape, f64 u, f64 v) {
    const f64 raised = shape < 1 ? shape + 1 : shape;
    f64 t = log(u / (1 - u)) / sqrt(2 * raised - 1);
    const f64 margin = log(4 * u * (1 - u) * v) + raised * (expm1(t) - t);
    if (!(margin < 0)) return NAN;
    if (shape < 1) t += margin / shape;
    return SAMPLER == LOG_GAMMA ? log(raised) + t : raised * exp(t);
}

inline f64 log_chance(f64 k, f64 mean) {
    const f64 n = k + 1, z = 1 / n, s = z * z;
    const f64 stirling = k == 0 ? 0.08106146679532726
        : k == 1 ? 0.0413406959554093
        : k == 2 ? 0.02767792568499834
        : k == 3 ? 0.020790672103765093
        : z * (1. / 12 + s * (-1. / 360 + s * (1. / 1260 + s * (-1. / 1680 + s * (1. / 1188)))));
    return (n - mean) - k * log1p((n - mean) / mean) - stirling;
}

struct Candidate { f64 k, height; };

inline Candidate transformed(f64 u, f64 a, f64 b, f64 centre) {
    const f64 edge = 1 / (0.5 - fabs(u - 0.5));
    return {floor((2 * a * edge + b) * (u - 0.5) + centre), 1 / (a * edge * edge + b)};
}

inline f64 count_by_inversion(f64 chance, f64 start, f64 slope, f64 left) {
#pragma unroll 1
    for (int k = 0; k < 56; k++) {
        if ((left -= chance) <= 0) return k;
        chance *= fmax(start - k * slope, 0.) * (1. / (k + 1));
    }
    return NAN;
}

inline f64 poisson(f64 mean, f64 u, f64 v) {
    if (mean < SMALL_MEAN) return count_by_inversion(exp(-mean), mean, 0, u);
    const f64 b = 0.931 + 2.53 * sqrt(mean);
    const auto [k, height] = transformed(u, -0.059 + 0.02483 * b, b, mean + 0.43);
    const f64 factor = (1.1239 + 1.1328 / (b - 3.4)) * sqrt(6.283185307179586 * (k + 1));
    return k >= 0 && log(v * height * factor) <= log_chance(k, mean) ? k : NAN;
}

// For a chance of at most a half.
inline f64 binomial(f64 n, f64 p, f64 u, f64 v) {
    const f64 mean = n * p, odds = p / (1 - p);
    if (mean < SMALL_MEAN) return count_by_inversion(exp(n * log1p(-p)), n * odds, odds, u);
    const f64 deviation = sqrt(mean * (1 - p)), mode = floor((n + 1) * p), b = 1.15 + 2.53 * deviation;
    const auto [k, height] = transformed(u, -0.0873 + 0.0248 * b + 0.01 * p, b, mean + 0.5);
    if (!(k >= 0 && k <= n)) return NAN;
    const f64 factor = (2.83 + 5.1 / b) * deviation * sqrt((k + 1) * (n - k + 1) / ((mode + 1) * (n - mode + 1)));
    const f64 own = log_chance(k, mean) + log_chance(n - k, n - mean);
    const f64 top = log_chance(mode, mean) + log_chance(n - mode, n - mean);
    return log(v * height * factor) <= own - top ? k : NAN;
}

inline f64 attempt(f64 a, f64 b, f64 u, f64 v) {
    if (SAMPLER == TRUNCATED_NORMAL) return truncated_normal(a, b, u, v);
    if (SAMPLER == POISSON) return poisson(a, u, v);
    if (SAMPLER != BINOMIAL) return gamma_attempt(a, u, v);
    const f64 lesser = binomial(a, fmin(b, 1 - b), u, v);
    return b > 0.5 ? a - lesser : lesser;
}

KERNEL sample(T* to, u64 len, Stream stream, Parameter first, Parameter second) {
    for_each(i, len) {
        const u64 start = stream.block + i * ATTEMPTS;
        if constexpr (SAMPLER == INTEGER) {
            const Block<u32> block = philox(stream, start);
            to[i] = integer(first.at(i), draw<u64>(block, 0), draw<u64>(block, 1));
        } else {
            const f64 a = __longlong_as_double(first.at(i)), b = __longlong_as_double(second.at(i));
            f64 value = NAN;
#pragma unroll 1
            for (int turn = 0; turn < ATTEMPTS && value != value; turn++) {
                const Block<u32> block = philox(stream, start + turn);
                value = attempt(a, b, inner(draw<u64>(block, 0)), inner(draw<u64>(block, 1)));
            }
            to[i] = cast<T>(value);
        }
    }
}
