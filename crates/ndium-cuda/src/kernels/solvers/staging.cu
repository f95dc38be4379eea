// Into working storage and out again, and the checks on the way.

// Gathers the exponents of each row, each column or each whole matrix. Those of rows need `by_rows`.
KERNEL measure_exponents(Job job, Source from, Shifts to, bool by_rows) {
    for_each(item, job.count * from.stored.rows * from.stored.columns) {
        const Place p = from.stored.place(item);
        const f64 size = larger_part(from.unscaled(p));
        if (size == 0 || !isfinite(size)) continue;
        const i32 twos = ilogb(size) + from.twos(p);
        Exponents& line = to.at(p.matrix, by_rows ? p.i : p.j);
        // A stale value costs only an atomic operation that was not needed.
        if (twos > line.most) atomicMax(&line.most, twos);
        if (to.rule == CENTRE && -twos > line.negated_least) atomicMax(&line.negated_least, -twos);
    }
}

// Forgets the scales of the rows in each matrix whose columns are worse scaled.
KERNEL keep_worse_direction(Job job, Shifts rows, Shifts columns, u32 n) {
    const Team team(job);
    for_each_team(matrix, job.count) {
        const auto spread = [&](Shifts shifts) {
            f64 most = -INFINITY, least = INFINITY;
            for_each_member(k, 0, n) most = fmax(most, f64(shifts(matrix, k))), least = fmin(least, f64(shifts(matrix, k)));
            return team.most(most) + team.most(-least);
        };
        if (spread(rows) < spread(columns)) for_each_member(k, 0, n) rows.at(matrix, k).most = NO_EXPONENT;
    }
}

KERNEL copy_matrices(Job job, Source from, Matrices to, Finding if_not_finite) {
    for_each(item, job.count * to.rows * to.columns) {
        const Place p = to.place(item);
        const T x = from(p);
        if (!is_finite(x)) job.report(p.matrix, if_not_finite);
        to[p.matrix](p.i, p.j) = x;
    }
}

// cuSOLVER's `info` is negative for a wrong argument.
KERNEL report_info(Job job, const i32* info, Finding if_positive) {
    for_each(matrix, job.count) {
        if (info[matrix] != 0) job.report(matrix, info[matrix] < 0 ? REJECTED : if_positive);
    }
}

// Copies rows of `len` indices, and changes what they count from.
KERNEL renumber(Job job, const i64* from, i64 step, i64 stride, u64 len, i64 change, i64* to) {
    for_each(item, job.count * len) {
        const i64 index = from[i64(item / len) * step + i64(item % len) * stride];
        // Pivots that come in are followed unchecked, so they are held to the rows of their square matrix.
        to[item] = (change > 0 ? i64(min(u64(index), len - 1)) : index) + change;
    }
}

// A real matrix has a pair of conjugate eigenvectors as their real part and then their imaginary part.
KERNEL unpack_eigenvectors(Job job, Matrices packed, const Complex<Real>* values, Complex<Real>* to) {
    const u64 n = packed.rows;
    for_each(item, job.count * n * n) {
        const auto [matrix, j, i] = packed.place(item);
        const auto part = [&, matrix = matrix, i = i](u32 column) { return column < n ? real_part(packed[matrix](i, column)) : Real(NAN); };
        const Real side = values[matrix * n + j].im;
        const Complex<Real> z{part(side < 0 ? j - 1 : j), side == 0 ? 0 : side > 0 ? part(j + 1) : -part(j)};
        if (!isfinite(z.re) || !isfinite(z.im)) job.report(matrix, NO_CONVERGENCE);
        to[item] = z;
    }
}
