// Householder reflections H = I - tau v v^H, packed as in LAPACK: v starts with a 1 that is not stored.

// The reflection that clears the `tail` of a column, below its `head`.
struct Reflection {
    T tau{}, beta;
    Wide factor{};
    i32 twos = 0;

    Reflection(T head, Squares tail) : beta(head) {
        if (tail.sum == 0 && imag_part(head) == 0) return;
        // Near 1, the quotients cannot leave the range.
        const Squares whole = tail + Squares::of(head);
        twos = whole.twos;
        const Wide alpha = shifted(cast<Wide>(head), -twos), image = cast<Wide>(-copysign(sqrt(whole.sum), real_part(alpha)));
        tau = cast<T>(quotient(image - alpha, image));
        beta = cast<T>(shifted(image, twos));
        factor = quotient(cast<Wide>(1.0), alpha - image);
    }

    // What is stored in place of element i of the column, if its head is element k.
    T packed(u32 i, u32 k, T x) const { return i < k ? x : i == k ? beta : cast<T>(shifted(cast<Wide>(x), -twos) * factor); }
};

// Some rows of the vector v of step k, which is below element [k, k] of `packed`.
struct Stretch {
    Matrix packed;
    u32 k, from, to;

    T operator()(u32 i) const { return i == k ? cast<T>(1.0) : packed(i, k); }

    // Their part of the product of v^H with column j.
    Wide project(Team team, Matrix x, u32 j) const {
        Wide dot{};
#pragma unroll 4
        for (u32 i = from + team.rank; i < to; i += team.size) dot = dot + cast<Wide>(conjugate((*this)(i)) * x(i, j));
        return team.sum(dot);
    }

    // The team waits at the end.
    void subtract(Team team, T weight, Matrix x, u32 j) const {
        for_each_member(i, from, to) x(i, j) = minus_product(x(i, j), (*this)(i), weight);
        team.wait();
    }
};

// Applies the reflection of step k to column j of `x`. The team waits at the end.
inline void reflect(Team team, Matrix packed, u32 k, T tau, Matrix x, u32 j) {
    const Stretch v{packed, k, k, packed.rows};
    v.subtract(team, tau * cast<T>(v.project(team, x, j)), x, j);
}
