// The QR factorisation and its Q, in working storage.

// What pivoting keeps for each column: the length of what is left of it, and its original number. Without pivoting
// both are null.
struct Pivoting {
    f64* lengths;
    i64* order;

    Pivoting of(u64 matrix, u32 columns) const { return order ? Pivoting{lengths + matrix * columns, order + matrix * columns} : *this; }

    // Measures column j from row k down. A length that was only corrected at each step would lose its digits.
    void measure(Team team, Matrix a, u32 k, u32 j) const {
        if (!order) return;
        const f64 found = length(team, k, a.rows, [&](u32 i) { return a(i, j); });
        if (team.rank == 0) lengths[j] = found;
        if (team.rank == 0 && k == 0) order[j] = j;
    }

    // Brings the longest column to place k.
    void choose(Team team, Matrix a, u32 k) const {
        if (!order) return;
        Best<f64> best{-1, k};
        for_each_member(j, k, a.columns) best = best.or_else({lengths[j], j});
        const u32 column = team.best(best).place;
        for_each_member(i, 0, a.rows) swap(a(i, k), a(i, column));
        if (team.rank == 0) swap(order[k], order[column]);
        team.wait();
    }
};

// Factors matrices, or panels of them, that fit in a team's shared memory.
KERNEL factor_qr(Job job, Matrices stack, Matrices taus, Pivoting all_pivoting) {
    const Team team(job.bits);
    Room room(job);
    const Matrix a = take_matrix(room, stack.rows, stack.columns);
    for_each_team(matrix, job.count) {
        const Pivoting pivoting = all_pivoting.of(matrix, a.columns);
        team.wait();
        fill(team, a, false, stack[matrix]);
        team.wait();
        team.share(a.columns, [&](Team part, u32 j) { pivoting.measure(part, a, 0, j); });
        team.wait();
#pragma unroll 1
        for (u32 k = 0; k < a.steps(); k++) {
            pivoting.choose(team, a, k);
            const T tau = make_reflection(team, a, k);
            if (team.rank == 0) taus[matrix](k, 0) = tau;
            team.share(a.columns - k - 1, [&](Team part, u32 later) {
                reflect(part, a, k, conjugate(tau), a, k + 1 + later);
                pivoting.measure(part, a, k + 1, k + 1 + later);
            });
            team.wait();
        }
        fill(team, stack[matrix], false, a);
    }
}

// Pivoting on larger matrices takes these two kernels for each step k. This one finishes step k - 1 on each later
// column, and measures it.
KERNEL measure_columns(Job job, Matrices stack, u32 k, Matrices taus, Pivoting pivoting) {
    const Team team(job.bits);
    const u64 later = stack.columns - k;
    for_each_team(item, job.count * later) {
        const u64 matrix = item / later;
        const u32 j = k + item % later;
        const Matrix a = stack[matrix];
        if (k > 0) reflect(team, a, k - 1, conjugate(taus[matrix](k - 1, 0)), a, j);
        pivoting.of(matrix, a.columns).measure(team, a, k, j);
    }
}

// This one makes the reflection of the longest.
KERNEL reflect_longest(Job job, Matrices stack, u32 k, Matrices taus, Pivoting pivoting) {
    const Team team(job.bits);
    for_each_team(matrix, job.count) {
        pivoting.of(matrix, stack.columns).choose(team, stack[matrix], k);
        const T tau = make_reflection(team, stack[matrix], k);
        if (team.rank == 0) taus[matrix](k, 0) = tau;
    }
}

// Multiplies strips of `sides` by the Q that has a reflection for each column of `packed`, or by Q^H.
KERNEL reflect_strips(Job job, Tiles strips, Matrices packed, Matrices taus, bool adjoint, Matrices sides) {
    const Team team(job.bits);
    for_each_team(item, strips.count(job)) {
        const auto strip = strips.find(item, sides);
        const Matrix own = strip.of(sides)[strip.matrix];
        Room room(job);
        const Matrix v = take_matrix(room, packed.rows, packed.columns), x = take_matrix(room, own.rows, own.columns);
        team.wait();
        fill(team, v, false, packed[strip.matrix]);
        fill(team, x, false, own);
        team.wait();
        team.share(x.columns, [&](Team part, u32 j) {
#pragma unroll 1
            for (u32 step = 0; step < v.columns; step++) {
                const u32 k = adjoint ? step : v.columns - 1 - step;
                const T tau = taus[strip.matrix](k, 0);
                reflect(part, v, k, adjoint ? conjugate(tau) : tau, x, j);
            }
        });
        team.wait();
        fill(team, own, false, x);
    }
}
