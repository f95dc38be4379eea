// The Cholesky factorisation, of the lower triangle.

// Compares the pivots, which are the squares of the diagonal of `l`, with the matrix's own `diagonal(k)`.
template <class Diagonal> void survey_roots(Job job, Team team, u64 matrix, Matrix l, Diagonal diagonal) {
    Real greatest = 0;
    for_each_member(k, 0, l.rows) greatest = fmax(greatest, diagonal(k));
    greatest = team.most(greatest);
    for_each_member(k, 0, l.rows) {
        const f64 root = real_part(l(k, k)), own = diagonal(k), weak = sqrt(sqrt(ULP));
        // A pivot within two roundings of zero is only rounding error.
        if (!(root > sqrt(2 * ULP) * sqrt(own))) job.report(matrix, NOT_DEFINITE);
        // ndium-dense's `factor/cholesky.rs` gives the reason for these.
        if (root * root < weak * own) job.raise(DOUBT_PIVOT);
        if (root * root < weak * greatest) job.raise(DOUBT_SCALE);
    }
}

// The whole solver, for matrices that fit in a team's shared memory.
KERNEL cholesky_resident(Job job, Matrices from, Matrices to) {
    const Team team(job.bits);
    const u32 n = from.rows;
    Room room(job);
    const Matrix a = take_matrix(room, n, n);
    Real* const diagonal = room.take<Real>(n);
    for_each_team(matrix, job.count) {
        Real largest = 0;
        team.wait();
        const bool are_finite = fill(team, a, from.is_by_rows(), [&](u32 i, u32 j) {
            const T stored = i < j ? T{} : from.at(matrix, i, j), x = i == j ? cast<T>(real_part(stored)) : stored;
            largest = fmax(largest, larger_part(x));
            return x;
        });
        if (!are_finite) job.report(matrix, NOT_FINITE);
        Exponents exponents = Exponents::none();
        exponents.add(cast<T>(team.most(largest)), 0);
        const i32 twos = exponents.shift(ROOT);
        team.wait();
        if (twos != 0) {
            team.cover(n, n, false, [&](u32 i, u32 j) { a(i, j) = shifted(a(i, j), 2 * twos); });
            team.wait();
        }
        for_each_member(k, 0, n) diagonal[k] = real_part(a(k, k));
        team.wait();
        take_roots(team, a);
        survey_roots(job, team, matrix, a, [&](u32 k) { return diagonal[k]; });
        write(job, team, to, matrix, NOT_DEFINITE, [&](u32 i, u32 j) { return shifted(a(i, j), -twos); });
    }
}

// Factors the first columns of matrices in working storage.
KERNEL cholesky_panel(Job job, Matrices panels) {
    const Team team(job.bits);
    Room room(job);
    const Matrix a = take_matrix(room, panels.rows, panels.columns);
    for_each_team(matrix, job.count) {
        team.wait();
        fill(team, a, false, panels[matrix]);
        team.wait();
        take_roots(team, a);
        fill(team, panels[matrix], false, a);
    }
}

KERNEL survey_factors(Job job, Source original, Matrices factors) {
    const Team team(job.bits);
    for_each_team(matrix, job.count) {
        survey_roots(job, team, matrix, factors[matrix], [&](u32 k) { return real_part(original(matrix, k, k)); });
    }
}
