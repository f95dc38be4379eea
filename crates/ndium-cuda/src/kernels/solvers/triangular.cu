// Triangular systems.

KERNEL refuse_zero_pivots(Job job, Matrices a) {
    for_each(item, job.count * a.rows) {
        const u32 k = item % a.rows;
        if (a[item / a.rows](k, k) == T{}) job.report(item / a.rows, SINGULAR);
    }
}

// Solves for a strip of right sides at a time, with the triangle in shared memory. `to` may be `sides`. Unless it
// `is_whole` solver, it is a step of another, which does the checking.
KERNEL substitute_strips(Job job, Tiles strips, Source triangles, Matrices sides, Matrices to, bool is_whole) {
    const Team team(job.bits);
    const u32 n = sides.rows;
    for_each_team(item, strips.count(job)) {
        const auto strip = strips.find(item, sides);
        const Matrices b = strip.of(sides);
        Room room(job);
        const Matrix a = take_matrix(room, n, n), x = take_matrix(room, n, strip.columns);
        team.wait();
        const auto element = [&](u32 i, u32 j) { return triangles.unscaled(strip.matrix, i, j); };
        const auto side = [&](u32 i, u32 j) { return b.at(strip.matrix, i, j); };
        const bool are_finite = fill(team, a, triangles.stored.is_by_rows(), element) & fill(team, x, b.is_by_rows(), side);
        team.wait();
        if (is_whole) {
            if (!are_finite) job.report(strip.matrix, NOT_FINITE);
            for_each_member(k, 0, n) if (a(k, k) == T{}) job.report(strip.matrix, SINGULAR);
        }
        substitute(team, a, triangles.above == ZERO, triangles.diagonal == ONE, x);
        write(job, team, strip.of(to), strip.matrix, is_whole ? TOO_LARGE : HARMLESS, x);
    }
}
