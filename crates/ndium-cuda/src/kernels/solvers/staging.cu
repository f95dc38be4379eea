// Into working storage and out again, and the checks on the way. A team takes a tile through shared memory, so that
// each side is walked along its own shorter stride.

// A tile of a source before it is scaled, and the shifts of its lines.
struct Staged {
    Matrix elements;
    i32 *rows, *columns;

    Staged(Job job, Team team, const Source& from, Tiles::Tile tile) {
        Room room(job);
        elements = take_matrix(room, tile.rows, tile.columns);
        rows = room.take<i32>(tile.rows), columns = room.take<i32>(tile.columns);
        const bool is_mirrored = from.fill(tile.top, tile.left) == MIRROR;
        team.wait();
        fill(team, elements, from.stored.is_by_rows() != is_mirrored, [&](u32 i, u32 j) {
            return from.unscaled(tile.matrix, tile.top + i, tile.left + j);
        });
        for_each_member(i, 0, tile.rows) rows[i] = from.rows(tile.matrix, tile.top + i);
        for_each_member(j, 0, tile.columns) columns[j] = from.columns(tile.matrix, tile.left + j);
        team.wait();
    }
};

// Gathers the exponents of the rows, of the columns, or of both. Columns with a stride of 0 are the whole matrix.
KERNEL measure_exponents(Job job, Tiles tiles, Source from, Shifts of_rows, Shifts of_columns) {
    const Team team(job.bits);
    for_each_team(item, tiles.count(job)) {
        const auto tile = tiles.find(item, from.stored);
        const Staged staged(job, team, from, tile);
        const auto measure = [&](Matrix a, const i32* along, const i32* own, Shifts to, u32 first) {
            const auto publish = [&](u32 line, Exponents found) {
                Exponents& known = to.at(tile.matrix, line);
                // A stale value costs only an atomic operation that was not needed.
                if (found.most > known.most) atomicMax(&known.most, found.most);
                if (to.rule == CENTRE && found.negated_least > known.negated_least) {
                    atomicMax(&known.negated_least, found.negated_least);
                }
            };
            Exponents whole = Exponents::none();
            for_each_member(j, 0, a.columns) {
                const Exponents found = exponents_of(a, j, [&](u32 i) { return along[i] + own[j]; });
                if (to.stride) publish(first + j, found);
                whole = whole.with(found);
            }
            if (to.stride) return;
            whole = team.all(whole, [](Exponents a, Exponents b) { return a.with(b); });
            if (team.rank == 0) publish(0, whole);
        };
        if (of_rows.exponents) measure(staged.elements.t(), staged.columns, staged.rows, of_rows, tile.top);
        if (of_columns.exponents) measure(staged.elements, staged.rows, staged.columns, of_columns, tile.left);
    }
}

// Forgets the scales of the rows in each matrix whose columns are to go first.
KERNEL choose_direction(Job job, Shifts rows, Shifts columns, u32 n) {
    const Team team(job.bits);
    for_each_team(matrix, job.count) {
        const auto of = [=](Shifts shifts) { return [=](u32 k) { return shifts(matrix, k); }; };
        if (!rows_go_first(job, team, n, of(rows), of(columns))) {
            for_each_member(k, 0, n) rows.at(matrix, k).most = NO_EXPONENT;
        }
    }
}

KERNEL copy_matrices(Job job, Tiles tiles, Source from, Matrices to, Finding if_not_finite) {
    const Team team(job.bits);
    for_each_team(item, tiles.count(job)) {
        const auto tile = tiles.find(item, to);
        const Staged staged(job, team, from, tile);
        write(job, team, tile.of(to), tile.matrix, if_not_finite, [&](u32 i, u32 j) {
            const bool is_scaled = from.fill(tile.top + i, tile.left + j) != UNSCALED;
            return shifted(staged.elements(i, j), is_scaled ? staged.rows[i] + staged.columns[j] : 0);
        });
    }
}

// Row i of each matrix of `to` is row `order[i]` of that of `from`.
KERNEL take_rows(Job job, Tiles tiles, Matrices from, const i64* order, Matrices to) {
    const Team team(job.bits);
    for_each_team(item, tiles.count(job)) {
        const auto tile = tiles.find(item, to);
        write(job, team, tile.of(to), tile.matrix, HARMLESS, [&](u32 i, u32 j) {
            return from.at(tile.matrix, order[tile.matrix * to.rows + tile.top + i], tile.left + j);
        });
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
        const u64 matrix = item / (n * n);
        const u32 i = item / n % n, j = item % n;
        const auto part = [&](u32 column) { return column < n ? real_part(packed[matrix](i, column)) : Real(NAN); };
        const Real side = values[matrix * n + j].im;
        const Complex<Real> z{part(side < 0 ? j - 1 : j), side == 0 ? 0 : side > 0 ? part(j + 1) : -part(j)};
        if (!isfinite(z.re) || !isfinite(z.im)) job.report(matrix, NO_CONVERGENCE);
        to[item] = z;
    }
}
