// Elimination and substitution, by a team on matrices in its shared memory. Each function expects that the team has
// waited since they were last written, and waits at its own end.

// c(i, j) -= column(i) row(j), everywhere or else on and below the diagonal. It does not wait.
template <bool LOWER = false, class X, class Column, class Row> void subtract_outer(Team team, Dense<X> c, Column column, Row row) {
    // The compiler may not move a load past a store, so the loads of several elements are written first.
    constexpr u32 BATCH = 4;
    const u32 down = min(team.bits, ceil_log2(c.rows)), step = team.size >> down;
#pragma unroll 1
    for (u32 i = team.rank & ((1 << down) - 1); i < c.rows; i += 1 << down) {
        const X factor = column(i);
        const u32 end = LOWER ? min(i + 1, c.columns) : c.columns;
        u32 j = team.rank >> down;
#pragma unroll 1
        for (; j + (BATCH - 1) * step < end; j += BATCH * step) {
            X results[BATCH];
#pragma unroll
            for (u32 q = 0; q < BATCH; q++) results[q] = minus_product(c(i, j + q * step), factor, row(j + q * step));
#pragma unroll
            for (u32 q = 0; q < BATCH; q++) c(i, j + q * step) = results[q];
        }
#pragma unroll 1
        for (; j < end; j += step) c(i, j) = minus_product(c(i, j), factor, row(j));
    }
}

// Overwrites `a` with L and U, by partial pivoting, and `order` with the original number of each row. The first member
// calls `record(k, row)` for the row that step k exchanges with row k.
template <class Record> void eliminate(Team team, Matrix a, u32* order, Record record) {
    for_each_member(i, 0, a.rows) order[i] = i;
#pragma unroll 1
    for (u32 k = 0; k < a.steps(); k++) {
        Best<Size> best{-1, k};
        for_each_member(i, k, a.rows) best = best.or_else({taxicab(a(i, k)), i});
        const u32 row = team.best(best).place;
        const T pivot = a(row, k), displaced = a(k, k);
        team.wait();
        if (team.rank == 0) swap(order[k], order[row]), record(k, row);
        if (pivot == T{}) continue;
        for_each_member(j, 0, a.columns) if (j != k) swap(a(k, j), a(row, j));
        for_each_member(i, k, a.rows) a(i, k) = i == k ? pivot : quotient(i == row ? displaced : a(i, k), pivot);
        team.wait();
        subtract_outer(team, a.from(k + 1, k + 1), [&](u32 i) { return a(k + 1 + i, k); }, [&](u32 j) { return a(k, k + 1 + j); });
        team.wait();
    }
    team.wait();
}

// Overwrites each column of `x` with its solution, by a triangle in the top left corner of `a`.
template <class X> void substitute(Team team, Matrix a, bool lower, bool unit, Dense<X> x) {
#pragma unroll 1
    for (u32 step = 0; step < x.rows; step++) {
        const u32 k = lower ? step : x.rows - 1 - step, first = lower ? k + 1 : 0;
        if (!unit) {
            for_each_member(j, 0, x.columns) x(k, j) = quotient(x(k, j), cast<X>(a(k, k)));
            team.wait();
        }
        const Dense<X> rest = x.part(first, 0, x.rows - 1 - step, x.columns);
        subtract_outer(team, rest, [&](u32 i) { return cast<X>(a(first + i, k)); }, [&](u32 j) { return x(k, j); });
        team.wait();
    }
}

// Overwrites the lower part of the first columns of a Hermitian matrix with those of its Cholesky factor. A pivot that
// is not positive leaves zero or NaN.
inline void take_roots(Team team, Matrix a) {
#pragma unroll 1
    for (u32 k = 0; k < a.columns; k++) {
        const Real root = sqrt(real_part(a(k, k))), inverse = 1 / root;
        for_each_member(i, k + 1, a.rows) a(i, k) = a(i, k) * inverse;
        team.wait();
        if (team.rank == 0) a(k, k) = cast<T>(root);
        const auto below = [&](u32 i) { return a(k + 1 + i, k); };
        subtract_outer<true>(team, a.from(k + 1, k + 1), below, [&](u32 j) { return conjugate(below(j)); });
        team.wait();
    }
}
