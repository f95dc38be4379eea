// Householder reflections H = I - tau v v^H, packed as in LAPACK: v starts with a 1 that is not stored.

// The length of x[from..to], whatever the range of its squares.
inline f64 length(Team team, const T* x, u32 from, u32 to) {
    f64 largest = 0, squares = 0;
    for_each_member(i, from, to) largest = fmax(largest, larger_part(x[i]));
    largest = team.most(largest);
    if (largest == 0 || !isfinite(largest)) return largest;
    const i32 twos = ilogb(largest);
    for_each_member(i, from, to) squares += squared(shifted(cast<Wide>(x[i]), -twos));
    return shifted(sqrt(team.sum(squares)), twos);
}

// Applies to x the reflection whose vector is below element [k, k].
inline void reflect(Team team, Matrix packed, u32 k, T tau, T* x) {
    const auto v = [&](u32 i) { return i == k ? cast<T>(1.0) : packed(i, k); };
    Wide dot{};
    for_each_member(i, k, packed.rows) dot = dot + cast<Wide>(conjugate(v(i)) * x[i]);
    const T weight = tau * cast<T>(team.sum(dot));
    for_each_member(i, k, packed.rows) x[i] = x[i] - v(i) * weight;
    team.wait();
}

// Prepares for pivoting. A team takes a column.
KERNEL measure_columns(Job job, Matrices a, f64* lengths, i64* order) {
    const Team team(job);
    for_each_team(item, job.count * a.columns) {
        const f64 found = length(team, &a[item / a.columns](0, item % a.columns), 0, a.rows);
        if (team.rank == 0) lengths[item] = found, order[item] = item % a.columns;
    }
}

// Finds reflection k of each matrix. Given `lengths`, it first brings the longest column to place k.
KERNEL make_reflection(Job job, Matrices stack, u32 k, T* taus, const f64* lengths, i64* order) {
    const Team team(job);
    for_each_team(matrix, job.count) {
        const Matrix a = stack[matrix];
        if (lengths) {
            Best best{-1, k};
            for_each_member(j, k, a.columns) best = best.or_else({lengths[matrix * a.columns + j], j});
            best = team.best(best);
            for_each_member(i, 0, a.rows) swap(a(i, k), a(i, best.place));
            if (team.rank == 0) swap(order[matrix * a.columns + k], order[matrix * a.columns + best.place]);
            team.wait();
        }

        T* x = &a(0, k);
        f64 tail = 0, squares = 0;
        const Wide head = cast<Wide>(x[k]);
        for_each_member(i, k + 1, a.rows) tail = fmax(tail, larger_part(x[i]));
        tail = team.most(tail);
        T tau{};
        if (tail > 0 || imag_part(head) != 0) {
            // Near 1, neither the squares nor the quotients can leave the range.
            const i32 twos = max(-2000, min(ilogb(fmax(tail, larger_part(head))), 2000));
            const auto scaled_at = [&](u32 i) { return shifted(cast<Wide>(x[i]), -twos); };
            for_each_member(i, k, a.rows) squares += squared(scaled_at(i));
            const Wide alpha = shifted(head, -twos), beta = cast<Wide>(-copysign(sqrt(team.sum(squares)), real_part(head)));
            tau = cast<T>(divide(beta - alpha, beta));
            for_each_member(i, k, a.rows) x[i] = cast<T>(i == k ? shifted(beta, twos) : divide(scaled_at(i), alpha - beta));
        }
        if (team.rank == 0) taus[matrix * a.steps() + k] = tau;
    }
}

// Applies reflection k to each later column, and measures afresh what is left of it: a length that was
// only corrected would lose its digits. A team takes a column.
KERNEL reflect_later_columns(Job job, Matrices stack, u32 k, const T* taus, f64* lengths) {
    const Team team(job);
    const u64 later = stack.columns - k - 1;
    for_each_team(item, job.count * later) {
        const u64 matrix = item / later, j = k + 1 + item % later;
        const Matrix a = stack[matrix];
        reflect(team, a, k, conjugate(taus[matrix * a.steps() + k]), &a(0, j));
        if (!lengths) continue;
        const f64 found = length(team, &a(0, j), k + 1, a.rows);
        if (team.rank == 0) lengths[matrix * a.columns + j] = found;
    }
}

// Multiplies each column of `sides` by Q, which has a reflection for each column of `packed`, or by Q^H.
KERNEL reflect_sides(Job job, Matrices packed, const T* taus, bool adjoint, Matrices sides) {
    const Team team(job);
    for_each_team(item, job.count * sides.columns) {
        const u64 matrix = item / sides.columns;
        for (u32 step = 0; step < packed.columns; step++) {
            const u32 k = adjoint ? step : packed.columns - 1 - step;
            const T tau = taus[matrix * packed.columns + k];
            reflect(team, packed[matrix], k, adjoint ? conjugate(tau) : tau, &sides[matrix](0, item % sides.columns));
        }
    }
}
