// The QR factorisation and its Q, in working storage.

// What pivoting keeps for each column: the length of what is left of it, and its original number. Without pivoting
// both are null.
struct Pivoting {
    f64* lengths;
    i64* order;

    Pivoting of(u64 matrix, u32 columns) const {
        return order ? Pivoting{lengths + matrix * columns, order + matrix * columns} : *this;
    }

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
            const Reflection h(a(k, k), Squares::of(team, k + 1, a.rows, [&](u32 i) { return a(i, k); }));
            team.wait();
            for_each_member(i, k, a.rows) a(i, k) = h.packed(i, k, a(i, k));
            if (team.rank == 0) taus[matrix](k, 0) = h.tau;
            team.wait();
            team.share(a.columns - k - 1, [&](Team part, u32 later) {
                reflect(part, a, k, conjugate(h.tau), a, k + 1 + later);
                pivoting.measure(part, a, k + 1, k + 1 + later);
            });
            team.wait();
        }
        fill(team, stack[matrix], false, a);
    }
}

// Pivoting on larger matrices takes the next three kernels for each step k. A team takes a piece of a column, so that a
// few long columns still fill the GPU.
struct Pieces {
    // Their rows, and how many a column has.
    u64 height, count;
    // For each piece, the squares below row k, and its part of the product with a reflection's vector.
    Squares* tails;
    Wide* dots;
    // For each column, its element in row k, and its original number.
    T* heads;
    i64* order;

    struct Piece { u64 matrix, column; u32 j, index, from, to; };

    // Among the pieces of so many columns, from number `first` on.
    Piece find(u64 item, Matrices a, u32 first, u32 columns) const {
        const u64 matrix = item / count / columns;
        const u32 j = first + item / count % columns, index = item % count;
        return {matrix, matrix * a.columns + j, j, index, u32(index * height), u32(min(a.rows, (index + 1) * height))};
    }

    template <class V> V total(const V* parts, u64 column) const {
        V sum = parts[column * count];
        for (u32 index = 1; index < count; index++) sum = sum + parts[column * count + index];
        return sum;
    }
};

// Finishes step k - 1 on each later column, and measures it.
KERNEL measure_pieces(Job job, Matrices stack, u32 k, Matrices taus, Pieces pieces) {
    const Team team(job.bits);
    for_each_team(item, job.count * (stack.columns - k) * pieces.count) {
        const auto piece = pieces.find(item, stack, k, stack.columns - k);
        const Matrix a = stack[piece.matrix];
        if (k > 0) {
            const T weight = conjugate(taus[piece.matrix](k - 1, 0)) * cast<T>(pieces.total(pieces.dots, piece.column));
            Stretch{a, k - 1, max(piece.from, k - 1), piece.to}.subtract(team, weight, a, piece.j);
        }
        const Squares tail = Squares::of(team, max(piece.from, k + 1), piece.to, [&](u32 i) { return a(i, piece.j); });
        if (team.rank > 0) continue;
        pieces.tails[piece.column * pieces.count + piece.index] = tail;
        if (piece.from <= k && k < piece.to) pieces.heads[piece.column] = a(k, piece.j);
        if (k == 0 && piece.index == 0) pieces.order[piece.column] = piece.j;
    }
}

// Brings the longest column to place k, and makes its reflection. Every team of a matrix makes the same choice.
KERNEL reflect_longest(Job job, Matrices stack, u32 k, Matrices taus, Pieces pieces) {
    const Team team(job.bits);
    for_each_team(item, job.count * pieces.count) {
        const auto piece = pieces.find(item, stack, 0, 1);
        const Matrix a = stack[piece.matrix];
        const auto tail = [&](u32 j) { return pieces.total(pieces.tails, piece.column + j); };
        const T* heads = pieces.heads + piece.column;
        Best<f64> best{-1, k};
        for_each_member(j, k, a.columns) best = best.or_else({(tail(j) + Squares::of(heads[j])).root(), j});
        const u32 longest = team.best(best).place;
        const Reflection h(heads[longest], tail(longest));
        for_each_member(i, piece.from, piece.to) {
            const T x = a(i, longest);
            a(i, longest) = a(i, k);
            a(i, k) = h.packed(i, k, x);
        }
        if (team.rank > 0 || piece.index > 0) continue;
        taus[piece.matrix](k, 0) = h.tau;
        swap(pieces.order[piece.column + k], pieces.order[piece.column + longest]);
    }
}

KERNEL project_pieces(Job job, Matrices stack, u32 k, Matrices, Pieces pieces) {
    const Team team(job.bits);
    for_each_team(item, job.count * (stack.columns - k - 1) * pieces.count) {
        const auto piece = pieces.find(item, stack, k + 1, stack.columns - k - 1);
        const Matrix a = stack[piece.matrix];
        const Wide dot = Stretch{a, k, max(piece.from, k), piece.to}.project(team, a, piece.j);
        if (team.rank == 0) pieces.dots[piece.column * pieces.count + piece.index] = dot;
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
