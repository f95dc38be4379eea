// Elimination in working storage. As in cuSOLVER, step k exchanges line k with line `pivots[k] - 1`.

// Factors `width` columns from element [first, first] down. `orders` gets the row that each of those rows came from.
KERNEL eliminate_panel(Job job, Matrices stack, u32 first, u32 width, i64* pivots, u32* orders) {
    const Team team(job.bits);
    Room room(job);
    const Matrix panel = take_matrix(room, stack.rows - first, width);
    u32* const order = room.take<u32>(panel.rows);
    for_each_team(matrix, job.count) {
        const Matrix a = stack[matrix].from(first, first);
        team.wait();
        fill(team, panel, false, a);
        team.wait();
        eliminate(team, panel, order, [&](u32 k, u32 row) { pivots[matrix * stack[0].steps() + first + k] = first + row + 1; });
        fill(team, a.part(0, 0, panel.rows, width), false, panel);
        for_each_member(i, 0, panel.rows) orders[matrix * stack.rows + first + i] = first + order[i];
    }
}

// Makes that panel's exchanges in each other strip of columns, and in those to its right finds the rows of U. The
// exchanges move only the panel's first rows and those that were chosen, so they are made all at once.
KERNEL follow_panel(Job job, Tiles strips, Matrices stack, u32 first, const i64* all_pivots, const u32* orders) {
    const Team team(job.bits);
    const u32 steps = min(u32(strips.width), stack[0].steps() - first);
    for_each_team(item, strips.count(job)) {
        const auto strip = strips.find(item, stack);
        if (strip.left == first) continue;
        Room room(job);
        const Matrix l = take_matrix(room, steps, steps), a = stack[strip.matrix].from(0, strip.left);
        const Matrix top = take_matrix(room, steps, strip.columns), chosen = take_matrix(room, steps, strip.columns);
        const i64* pivots = all_pivots + strip.matrix * stack[0].steps() + first;
        const u32* order = orders + strip.matrix * stack.rows;
        team.wait();
        fill(team, top, false, [&](u32 i, u32 j) { return a(order[first + i], j); });
        fill(team, chosen, false, [&](u32 i, u32 j) { return a(order[pivots[i] - 1], j); });
        if (strip.left > first) fill(team, l, false, stack[strip.matrix].from(first, first));
        team.wait();
        if (strip.left > first) substitute(team, l, true, true, top);
        team.cover(steps, strip.columns, false, [&](u32 i, u32 j) {
            a(first + i, j) = top(i, j);
            if (pivots[i] > first + steps) a(pivots[i] - 1, j) = chosen(i, j);
        });
    }
}

// Complete pivoting takes these two kernels for each step k. This one finishes step k - 1 on each later column, and
// finds the largest element left in it.
KERNEL search_columns(Job job, Matrices stack, u32 k, Best<f64>* candidates) {
    const Team team(job.bits);
    const u64 later = stack.columns - k;
    for_each_team(item, job.count * later) {
        const Matrix a = stack[item / later];
        const u32 j = k + item % later;
        Best<f64> best{-1, k};
        for_each_member(i, k, a.rows) {
            if (k > 0) a(i, j) = minus_product(a(i, j), a(i, k - 1), a(k - 1, j));
            best = best.or_else({taxicab(a(i, j)), i});
        }
        best = team.best(best);
        if (team.rank == 0) candidates[item] = best;
    }
}

// This one brings the largest of all to the diagonal, and divides its column.
KERNEL move_pivot(Job job, Matrices stack, u32 k, const Best<f64>* all_candidates, i64* pivots, i64* exchanges) {
    const Team team(job.bits);
    const u32 n = stack.rows;
    for_each_team(matrix, job.count) {
        const Matrix a = stack[matrix];
        const Best<f64>* candidates = all_candidates + matrix * (n - k);
        Best<f64> best{-1, k};
        for_each_member(j, k, n) best = best.or_else({candidates[j - k].size, j});
        const u32 column = team.best(best).place, row = candidates[column - k].place;
        if (team.rank == 0) pivots[matrix * n + k] = row + 1, exchanges[matrix * n + k] = column + 1;
        for_each_member(j, 0, n) swap(a(k, j), a(row, j));
        team.wait();
        for_each_member(i, 0, n) swap(a(i, k), a(i, column));
        team.wait();
        if (a(k, k) != T{}) for_each_member(i, k + 1, n) a(i, k) = quotient(a(i, k), a(k, k));
    }
}

// Follows each line through the exchanges, to where it came from, or if `onwards` to where it went.
KERNEL trace_lines(Job job, const i64* all_pivots, u32 steps, u32 lines, bool onwards, i64* places) {
    for_each(item, job.count * lines) {
        const i64* pivots = all_pivots + item / lines * steps;
        u32 line = item % lines;
#pragma unroll 8
        for (u32 step = 0; step < steps; step++) {
            const u32 k = onwards ? step : steps - 1 - step, other = pivots[k] - 1;
            line = line == k ? other : line == other ? k : line;
        }
        places[item] = line;
    }
}
