// Householder reflections H = I - tau v v^H, packed as in LAPACK: v starts with a 1 that is not stored.

// Packs into column k the reflection that clears it below the diagonal, and returns its tau. The team waits at the end.
inline T make_reflection(Team team, Matrix a, u32 k) {
    f64 tail = 0, squares = 0;
    const Wide head = cast<Wide>(a(k, k));
    for_each_member(i, k + 1, a.rows) tail = fmax(tail, f64(larger_part(a(i, k))));
    tail = team.most(tail);
    T tau{};
    if (tail > 0 || imag_part(head) != 0) {
        // Near 1, neither the squares nor the quotients can leave the range.
        const i32 twos = binade(fmax(tail, larger_part(head)));
        const auto scaled_at = [&](u32 i) { return shifted(cast<Wide>(a(i, k)), -twos); };
        for_each_member(i, k, a.rows) squares += squared(scaled_at(i));
        const Wide alpha = shifted(head, -twos), beta = cast<Wide>(-copysign(sqrt(team.sum(squares)), real_part(head)));
        const Wide factor = quotient(cast<Wide>(1.0), alpha - beta);
        tau = cast<T>(quotient(beta - alpha, beta));
        team.wait();
        for_each_member(i, k, a.rows) a(i, k) = cast<T>(i == k ? shifted(beta, twos) : scaled_at(i) * factor);
    }
    team.wait();
    return tau;
}

// Applies to column j of `x` the reflection whose vector is below element [k, k]. The team waits at the end.
inline void reflect(Team team, Matrix packed, u32 k, T tau, Matrix x, u32 j) {
    const auto v = [&](u32 i) { return i == k ? cast<T>(1.0) : packed(i, k); };
    Wide dot{};
#pragma unroll 4
    for (u32 i = k + team.rank; i < packed.rows; i += team.size) dot = dot + cast<Wide>(conjugate(v(i)) * x(i, j));
    const T weight = tau * cast<T>(team.sum(dot));
    for_each_member(i, k, packed.rows) x(i, j) = minus_product(x(i, j), v(i), weight);
    team.wait();
}
