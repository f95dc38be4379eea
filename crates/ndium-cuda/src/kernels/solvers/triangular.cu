// Triangular systems, and the Cholesky factorisation.

KERNEL refuse_zero_pivots(Job job, Matrices a) {
    for_each(item, job.count * a.rows) {
        const u32 k = item % a.rows;
        if (a[item / a.rows](k, k) == T{}) job.report(item / a.rows, SINGULAR);
    }
}

// Overwrites each column of `sides` with its solution. A team takes a column.
KERNEL substitute(Job job, Matrices triangles, bool lower, bool unit, bool conjugated, Matrices sides) {
    const Team team(job);
    for_each_team(item, job.count * sides.columns) {
        const Matrix a = triangles[item / sides.columns];
        T* x = &sides[item / sides.columns](0, item % sides.columns);
        const auto element = [&](u32 i, u32 j) { return conjugated ? conjugate(a(i, j)) : a(i, j); };
        for (u32 step = 0; step < a.rows; step++) {
            const u32 k = lower ? step : a.rows - 1 - step;
            const T unknown = unit ? x[k] : divide(x[k], element(k, k));
            team.wait();
            if (team.rank == 0) x[k] = unknown;
            for_each_member(i, lower ? k + 1 : 0, lower ? a.rows : k) x[i] = x[i] - element(i, k) * unknown;
            team.wait();
        }
    }
}

// Overwrites the lower triangle with its factor. A pivot that is not positive leaves zero or NaN.
KERNEL factor_cholesky(Job job, Matrices stack) {
    const Team team(job);
    for_each_team(matrix, job.count) {
        const Matrix a = stack[matrix];
        for (u32 k = 0; k < a.rows; k++) {
            for_each_member(i, k, a.rows) {
                T left = a(i, k);
                for (u32 p = 0; p < k; p++) left = left - a(i, p) * conjugate(a(k, p));
                a(i, k) = left;
            }
            team.wait();
            const Real root = sqrt(real_part(a(k, k)));
            team.wait();
            for_each_member(i, k, a.rows) a(i, k) = i == k ? cast<T>(root) : a(i, k) * (1 / root);
            team.wait();
        }
    }
}

// A pivot within two roundings of zero, relative to its diagonal element, is only rounding error.
KERNEL refuse_small_roots(Job job, Source original, Matrices factors) {
    for_each(item, job.count * factors.rows) {
        const u64 matrix = item / factors.rows;
        const u32 k = item % factors.rows;
        const f64 floor = sqrt(2 * ULP) * sqrt(f64(real_part(original({matrix, k, k}))));
        if (!(real_part(factors[matrix](k, k)) > floor)) job.report(matrix, NOT_DEFINITE);
    }
}

// Reports a pivot under the fourth root of epsilon, relative to its own diagonal element or else to the greatest.
// ndium-dense's `factor/cholesky.rs` gives the reason. A team takes a matrix.
KERNEL survey_roots(Job job, Source original, Matrices factors, bool against_own) {
    const Team team(job);
    for_each_team(matrix, job.count) {
        f64 greatest = 0;
        for_each_member(k, 0, factors.rows) greatest = fmax(greatest, f64(real_part(original({matrix, k, k}))));
        greatest = team.most(greatest);
        for_each_member(k, 0, factors.rows) {
            const f64 root = real_part(factors[matrix](k, k)), own = real_part(original({matrix, k, k}));
            if (root * root < sqrt(sqrt(ULP)) * (against_own ? own : greatest)) job.report(matrix, SINGULAR);
        }
    }
}
