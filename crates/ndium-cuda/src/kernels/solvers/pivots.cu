// The tests of `pivots.cuh` on factors in working storage, with a team for each line.

KERNEL survey_pivots(Job job, Purpose purpose, Matrices factors, Shifts columns, Ratios* ratios) {
    const Team team(job.bits);
    const u32 steps = factors[0].steps();
    for_each_team(item, job.count * steps) {
        const u64 matrix = item / steps;
        const u32 k = item % steps;
        const Ratios found = survey_pivot(job, team, purpose, matrix, factors[matrix], k, suspicion(steps), columns(matrix, k));
        if (team.rank > 0) continue;
        ratios[item] = found;
        if (isfinite(found.to[0])) job.raise(SUSPECT);
    }
}

// What is known of the suspects. Each matrix has a pivot for each turn, and for each of those a vector of each kind.
struct Inquiry {
    u32* pivots;
    Wide *x, *y;
    // The parts of the variance, and of y' A x.
    f64* variances;
    Wide* products;
};

// Chooses the suspects, and sets `x` and `y` to the right sides that define them.
KERNEL choose_suspects(Job job, Matrices factors, const Ratios* ratios, Inquiry inquiry) {
    const Team team(job.bits);
    const u32 steps = factors[0].steps();
    for_each_team(item, job.count * Suspects::TURNS) {
        const u64 matrix = item / Suspects::TURNS;
        Suspects suspects(steps, suspicion(steps));
        for_each_member(k, 0, steps) suspects.add(k, ratios[matrix * steps + k]);
        suspects.gather(team);
        const u32 k = suspects[item % Suspects::TURNS];
        if (team.rank == 0) inquiry.pivots[item] = k;
        for_each_member(i, 0, steps) {
            inquiry.x[item * steps + i] = i == k ? cast<Wide>(factors[matrix](k, k)) : Wide{};
            inquiry.y[item * steps + i] = cast<Wide>(f64(i == k));
        }
    }
}

// `rows`, and `columns` if they were exchanged, give the place in the original of each line of the factors.
KERNEL weigh_suspects(Job job, Matrices factors, Source original, const i64* rows, const i64* columns, Inquiry inquiry) {
    const Team team(job.bits);
    const u32 steps = factors[0].steps();
    for_each_team(item, job.count * Suspects::TURNS * steps) {
        const u64 suspect = item / steps, matrix = suspect / Suspects::TURNS;
        const u32 k = inquiry.pivots[suspect], p = item % steps;
        if (k == steps || p > k) continue;
        const Wide *x = inquiry.x + suspect * steps, *y = inquiry.y + suspect * steps;
        const u32 row = rows[matrix * factors.rows + p];
        const auto element = [&](u32 j) { return original(matrix, row, columns ? columns[matrix * steps + j] : j); };
        const f64 variance = variance_from(team, factors[matrix], k, p, x, y);
        const Wide product = y[p] * exact_dot(team, k + 1, element, x);
        if (team.rank == 0) inquiry.variances[item] = variance, inquiry.products[item] = product;
    }
}

KERNEL judge_suspects(Job job, Purpose purpose, Matrices factors, Inquiry inquiry) {
    const Team team(job.bits);
    const u32 steps = factors[0].steps();
    for_each_team(suspect, job.count * Suspects::TURNS) {
        const u64 matrix = suspect / Suspects::TURNS;
        const u32 k = inquiry.pivots[suspect];
        if (k == steps) continue;
        f64 variance = 0;
        Wide product{};
        for_each_member(p, 0, k + 1) {
            variance += inquiry.variances[suspect * steps + p];
            product = product + inquiry.products[suspect * steps + p];
        }
        judge_pivot(job, purpose, matrix, factors[matrix](k, k), k, team.sum(variance), [&] { return team.sum(product); });
    }
}

KERNEL survey_solutions(Job job, Matrices sides, Matrices solutions) {
    const Team team(job.bits);
    for_each_team(item, job.count * sides.columns) {
        const u64 matrix = item / sides.columns;
        const u32 j = item % sides.columns;
        survey_solution(job, team, solutions[matrix], j, largest_in(team, sides[matrix], j));
    }
}

KERNEL multiply_pivots(Job job, Matrices factors, Shifts rows, Shifts columns, const i64* pivots, const i64* exchanges,
                       Determinants to) {
    const Team team(job.bits);
    const u32 n = factors.rows;
    for_each_team(matrix, job.count) {
        to.multiply(job, team, matrix, n, [&](u32 k) {
            const bool is_odd = (pivots[matrix * n + k] != k + 1) != (exchanges && exchanges[matrix * n + k] != k + 1);
            const Wide pivot = cast<Wide>(factors[matrix](k, k));
            return Unbounded{is_odd ? -pivot : pivot, -rows(matrix, k) - columns(matrix, k)};
        });
    }
}
