// Elimination and substitution, by a team on matrices in its shared memory. Each function expects that the team has
// waited since they were last written, and waits at its own end.

// Subtracts from all that is below and to the right of element [k, k] the product of its column and its row. If
// HERMITIAN, the row is the column's conjugate, and only the lower triangle is changed. It does not wait.
template <bool HERMITIAN> void update_rest(Team team, Matrix a, u32 k) {
    // The compiler may not move a load past a store, so the loads of several elements are written first.
    constexpr u32 BATCH = 4;
    const u32 down = min(team.bits, ceil_log2(a.rows - k - 1)), step = team.size >> down, first = k + 1 + (team.rank >> down);
    const i32 onward = step * a.across, along = HERMITIAN ? step * a.down : onward;
#pragma unroll 1
    for (u32 i = k + 1 + (team.rank & ((1 << down) - 1)); i < a.rows; i += 1 << down) {
        const T factor = a(i, k), *row = HERMITIAN ? &a(first, k) : &a(k, first);
        T* own = &a(i, first);
        const auto updated = [&](i32 q) {
            return minus_product(own[q * onward], factor, HERMITIAN ? conjugate(row[q * along]) : row[q * along]);
        };
        i32 left = (HERMITIAN ? min(i + 1, a.columns) : a.columns) - first;
#pragma unroll 1
        for (; left > i32((BATCH - 1) * step); left -= BATCH * step, own += BATCH * onward, row += BATCH * along) {
            T results[BATCH];
#pragma unroll
            for (i32 q = 0; q < BATCH; q++) results[q] = updated(q);
#pragma unroll
            for (i32 q = 0; q < BATCH; q++) own[q * onward] = results[q];
        }
#pragma unroll 1
        for (; left > 0; left -= step, own += onward, row += along) *own = updated(0);
    }
}

// Overwrites `a` with L and U, by partial pivoting, and `order` with the original number of each row. The first member
// calls `record(k, row)` for the row that step k exchanges with row k.
template <class Record> void eliminate(Team team, Matrix a, u32* order, Record record) {
    struct Choice { u32 row; T pivot, displaced; };
    for_each_member(i, 0, a.rows) order[i] = i;
#pragma unroll 1
    for (u32 k = 0; k < a.steps(); k++) {
        const Choice choice = team.delegate([&](Team team) {
            Best<Size> best{-1, k};
#pragma unroll 2
            for (u32 i = k + team.rank; i < a.rows; i += team.size) best = best.or_else({taxicab(a(i, k)), i});
            const u32 row = team.best(best).place;
            return Choice{row, a(row, k), a(k, k)};
        });
        const u32 row = choice.row;
        if (team.rank == 0) swap(order[k], order[row]), record(k, row);
        if (choice.pivot != T{}) {
            if (row != k) for_each_member(j, 0, a.columns) if (j != k) swap(a(k, j), a(row, j));
            if (team.rank == 0) a(k, k) = choice.pivot;
            for_each_member(i, k + 1, a.rows) a(i, k) = quotient(i == row ? choice.displaced : a(i, k), choice.pivot);
            team.wait();
            update_rest<false>(team, a, k);
        }
        team.wait();
    }
}

// Overwrites each column of `x` with its solution, by a triangle in the top left corner of `a`.
template <class X> void substitute(Team team, Matrix a, bool lower, bool unit, Dense<X> x) {
    const u32 n = x.rows;
    const auto finished = [&](X sum, u32 k) { return unit ? sum : quotient(sum, cast<X>(a(k, k))); };
    if (4 * x.columns >= team.size && (x.columns > 2 || team.size == 1)) {
        // With a thread for each column, an unknown is one sum in a register, and nobody waits.
        for_each_member(j, 0, x.columns) {
#pragma unroll 1
            for (u32 step = 0; step < n; step++) {
                const u32 k = lower ? step : n - 1 - step, first = lower ? 0 : k + 1;
                const T* factor = &a(k, first);
                const X* known = &x(first, j);
                X sum = x(k, j);
#pragma unroll 4
                for (u32 p = 0; p < step; p++, factor += a.across, known += x.down) {
                    sum = minus_product(sum, cast<X>(*factor), *known);
                }
                x(k, j) = finished(sum, k);
            }
        }
    } else {
        team.share(x.columns, [&](Team team, u32 j) {
#pragma unroll 1
            for (u32 step = 0; step < n; step++) {
                const u32 k = lower ? step : n - 1 - step;
                const X unknown = finished(x(k, j), k);
                for_each_member(i, lower ? k + 1 : 0, lower ? n : k) x(i, j) = minus_product(x(i, j), cast<X>(a(i, k)), unknown);
                team.wait();
                if (team.rank == 0) x(k, j) = unknown;
            }
        });
    }
    team.wait();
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
        update_rest<true>(team, a, k);
        team.wait();
    }
}
