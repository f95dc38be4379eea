// What the factors L and U say of their matrix: its determinant, and the reasons to doubt them.
//
// ndium-dense's `factor/singular.rs` derives the test of a pivot against its own rounding error, and has the same
// constants: pivot k is y' L U x, and an error E in the matrix moves it by y' E x.

// `Purpose` in Rust, in its order. Unless the factors are themselves the result, the matrix was equilibrated.
enum Purpose : u64 { SOLVE, INVERT, DETERMINANT, FACTOR };

// Up to this order, doubling at every step is not too much growth.
constexpr u32 SAFE_ORDER = 6;

inline f64 suspicion(u32 steps) { return 2 * sqrt(steps * ULP); }

// How far a pivot is below the largest element above it, and below all that was subtracted from it.
struct Ratios { f64 to[2]; };

// Looks down column k of U, and returns ratios that are infinite if its pivot is above the `threshold` of suspicion.
// To FACTOR, it needs the shift that would normalise column k of the matrix.
inline Ratios survey_pivot(Job job, Team team, Purpose purpose, u64 matrix, Matrix lu, u32 k, f64 threshold, i32 shift) {
    const Size pivot = taxicab(lu(k, k));
    Size above = 0;
    for_each_member(p, 0, k) above = fmax(above, taxicab(lu(p, k)));
    above = team.most(above);
    if (purpose == FACTOR) {
        // As ndium-dense's `factor/survey.rs` does, it doubts growth, an extreme pivot, and one far below an element in
        // its own column or a later one.
        const f64 small = SINGLE ? 1e-12 : 1e-100;
        bool is_uneven = pivot < small || pivot > 1 / small || shifted(f64(above), shift) > 8.0 * lu.steps();
        for_each_member(p, 0, k + 1) is_uneven |= taxicab(lu(p, p)) < threshold * above;
        if (is_uneven) job.raise(DOUBT_SCALE);
    } else if (lu.rows > SAFE_ORDER && fmax(above, pivot) > Size(16 * lu.rows)) {
        // The parts of the matrix were below 2, and the CPU's limit is 8 n.
        job.raise(GROWTH);
    }
    if (purpose == DETERMINANT || pivot == 0 || !(pivot < threshold * above)) {
        if (pivot == 0 && purpose == FACTOR) job.raise(DOUBT_SINGULAR);
        else if (pivot == 0 && purpose != DETERMINANT) job.report(matrix, SINGULAR);
        return {{INFINITY, INFINITY}};
    }
    f64 cancelled = 0;
    for_each_member(p, 0, k) cancelled += f64(taxicab(lu(k, p))) * taxicab(lu(p, k));
    return {{f64(pivot) / above, pivot / team.sum(cancelled)}};
}

// The pivots that are examined: the worst by each ratio, and the last, whose noise a small one before it magnifies.
struct Suspects {
    static constexpr u32 TURNS = 3;
    Best<f64> first, second;
    u32 steps;

    Suspects(u32 steps, f64 threshold) : first{-threshold, steps}, second(first), steps(steps) {}
    void add(u32 k, Ratios ratios) { first = first.or_else({-ratios.to[0], k}), second = second.or_else({-ratios.to[1], k}); }
    bool are_any() const { return first.place < steps; }
    void gather(Team team) { first = team.best(first), second = team.best(second); }

    // The pivot for a turn, or `steps` if there is none.
    u32 operator[](u32 turn) const {
        const u32 k = turn == 0 ? first.place : turn == 1 ? second.place : steps - 1;
        return !are_any() || (turn > 0 && k == first.place) || (turn > 1 && k == second.place) ? steps : k;
    }
};

// What the errors of step p add to the variance of pivot k, over its square. Here U x = u(k, k) e_k, and L' y = e_k.
inline f64 variance_from(Team team, Matrix lu, u32 k, u32 p, const Wide* x, const Wide* y) {
    const f64 down = length(team, p, k + 1, [&](u32 i) { return i == p ? y[i] : cast<Wide>(lu(i, p)) * y[i]; });
    const f64 across = length(team, p, k + 1, [&](u32 j) { return cast<Wide>(lu(p, j)) * x[j]; });
    const f64 deviation = down / taxicab(lu(k, k)) * across;
    return deviation * deviation;
}

// A sum of products that also keeps what rounding takes from it.
struct ExactSum {
    f64 sum, lost;

    ExactSum operator+(ExactSum other) const {
        const f64 both = sum + other.sum, taken = both - sum;
        return {both, (lost + other.lost) + ((sum - (both - taken)) + (other.sum - taken))};
    }
    void add(f64 a, f64 b) { *this = *this + ExactSum{a * b, fma(a, b, -(a * b))}; }
};

// The product of `x` with the first `len` of `element(j)`, in twice the precision.
template <class Element> Wide exact_dot(Team team, u32 len, Element element, const Wide* x) {
    ExactSum re{}, im{};
    for_each_member(j, 0, len) {
        const Wide a = cast<Wide>(element(j));
        re.add(real_part(a), real_part(x[j]));
        if constexpr (is_complex<T>) {
            re.add(-imag_part(a), imag_part(x[j]));
            im.add(real_part(a), imag_part(x[j]));
            im.add(imag_part(a), real_part(x[j]));
        }
    }
    re = team.sum(re), im = team.sum(im);
    return cast<Wide>(Complex<f64>{re.sum + re.lost, im.sum + im.lost});
}

// Judges pivot k by its `variance`, and in a close case by `exact()`, which is y' A x.
template <class Exact> void judge_pivot(Job job, Purpose purpose, u64 matrix, T pivot, u32 k, f64 variance, Exact exact) {
    f64 noise = ULP * (1.5 + 0.5 * sqrt(f64(k))) * sqrt(variance);
    if (!isfinite(noise)) return;
    // Errors that all lean one way, as in a matrix with many equal elements, can outgrow the estimate.
    if (noise < 1 && noise * (k + 1) * sqrt(k + 1.0) >= 0.1) {
        noise = fmax(noise, 2 * taxicab(exact() - cast<Wide>(pivot)) / taxicab(pivot));
    }
    if (purpose == INVERT) {
        if (noise >= 1) job.report(matrix, SINGULAR);
    } else if (noise >= 0.125) {
        job.raise(purpose == FACTOR && noise >= 1 ? DOUBT_SINGULAR : DOUBT_PIVOT);
    }
}

inline Size largest_in(Team team, Matrix a, u32 j) {
    Size largest = 0;
    for_each_member(i, 0, a.rows) largest = fmax(largest, taxicab(a(i, j)));
    return team.most(largest);
}

// Doubts solution j if its rounding may cost the first digit of a right side of this size. No part of the matrix is above 2.
inline void survey_solution(Job job, Team team, Matrix x, u32 j, Size side) {
    if (16 * ULP * x.rows * largest_in(team, x, j) > side) job.raise(DOUBT_SCALE);
}

// The number `fraction 2^twos`, which has room for any determinant.
struct Unbounded {
    Wide fraction;
    i64 twos;

    Unbounded reduced() const {
        const f64 size = larger_part(fraction);
        const i32 excess = size > 0 && isfinite(size) ? binade(size) : 0;
        return {shifted(fraction, -excess), twos + excess};
    }
    Unbounded times(Unbounded other) const { return Unbounded{fraction * other.fraction, twos + other.twos}.reduced(); }
};

// Where determinants go. With `logarithms`, the values are the signs.
struct Determinants {
    T* values;
    Real* logarithms;

    // For the product of `factor(k)`, which is an `Unbounded`, over n steps.
    template <class Factor> void multiply(Job job, Team team, u64 matrix, u32 n, Factor factor) const {
        Unbounded product{cast<Wide>(1.0), 0};
        for_each_member(k, 0, n) product = product.times(factor(k).reduced());
        const auto [fraction, twos] = team.all(product, [](Unbounded a, Unbounded b) { return a.times(b); });
        if (team.rank > 0) return;
        if (!is_finite(fraction)) job.report(matrix, TOO_LARGE);
        if (logarithms) {
            // Near 1, the logarithms of the two factors would cancel.
            const i64 near = max(-1ll, min(twos, 1ll));
            const f64 size = magnitude(fraction);
            values[matrix] = size == 0 ? T{} : cast<T>(quotient(fraction, cast<Wide>(size)));
            logarithms[matrix] = log(shifted(size, near)) + (twos - near) * 0.6931471805599453;
        } else {
            // Adding zero turns a negative zero positive.
            values[matrix] = cast<T>(shifted(fraction, max(-4096ll, min(twos, 4096ll))) + Wide{});
        }
    }
};
