// The whole of `solve`, `inv`, `det` or `lu`, as PURPOSE says, for matrices that fit in a team's shared memory. Each
// input is read once, and each result written once.

constexpr Purpose purpose = Purpose(PURPOSE);
// Left alone, the compiler gives the rare examination of a pivot so many registers that few teams fit.
constexpr int THREADS = MOST_THREADS;

// A matrix that is being factored, and the shifts that were applied to its lines.
struct Resident {
    Matrix a;
    u32* order;
    i32 *rows, *columns;
    Wide *x, *y;

    Resident(Room& room, u32 m, u32 n)
        : a(take_matrix(room, m, n)), order(room.take<u32>(m)), rows(room.take<i32>(m)), columns(room.take<i32>(n)),
          x(room.take<Wide>(min(m, n))), y(room.take<Wide>(min(m, n))) {}

    // Finds the shifts that normalise each column of `lines`, whose rows have been shifted if `along` is given.
    static void normalise(Team team, Matrix lines, const i32* along, i32* shifts) {
        for_each_member(j, 0, lines.columns) {
            shifts[j] = exponents_of(lines, j, [&](u32 i) { return along ? along[i] : 0; }).shift(NORMALISE);
        }
        team.wait();
    }

    // Brings the largest part in each row and each column into [1, 2).
    void equilibrate(Job job, Team team) const {
        normalise(team, a.t(), nullptr, rows);
        const bool by_rows = rows_go_first(job, team, a.rows, [&](u32 k) { return rows[k]; }, [&](u32 k) { return columns[k]; });
        team.wait();
        normalise(team, by_rows ? a : a.t(), by_rows ? rows : columns, by_rows ? columns : rows);
        team.cover(a.rows, a.columns, false, [&](u32 i, u32 j) { a(i, j) = shifted(a(i, j), rows[i] + columns[j]); });
        team.wait();
    }

    void examine(Job job, Team team, Matrices original, u64 matrix) const {
        const Team alone(0);
        const f64 threshold = suspicion(a.steps());
        Suspects suspects(a.steps(), threshold);
        for_each_member(k, 0, a.steps()) suspects.add(k, survey_pivot(job, alone, purpose, matrix, a, k, threshold, columns[k]));
        if (purpose == DETERMINANT || !team.any(suspects.are_any())) return;
        suspects.gather(team);
#pragma unroll 1
        for (u32 turn = 0; turn < Suspects::TURNS; turn++) {
            const u32 k = suspects[turn];
            if (k == a.steps()) continue;
            for_each_member(i, 0, k + 1) x[i] = i == k ? cast<Wide>(a(k, k)) : Wide{}, y[i] = cast<Wide>(f64(i == k));
            team.wait();
            substitute(team, a, false, false, Dense<Wide>{x, 1, 0, k + 1, 1});
            substitute(team, a.t(), false, true, Dense<Wide>{y, 1, 0, k + 1, 1});
            f64 variance = 0;
            for_each_member(p, 0, k + 1) variance += variance_from(alone, a, k, p, x, y);
            judge_pivot(job, purpose, matrix, a(k, k), k, team.sum(variance), [&] {
                Wide product{};
                for_each_member(p, 0, k + 1) {
                    const auto element = [&](u32 j) {
                        return shifted(original.at(matrix, order[p], j), purpose == FACTOR ? 0 : rows[order[p]] + columns[j]);
                    };
                    product = product + y[p] * exact_dot(alone, k + 1, element, x);
                }
                return team.sum(product);
            });
            team.wait();
        }
    }

    // To INVERT, `b` is not read.
    void solve(Job job, Team team, Room room, u64 matrix, Matrices b, Matrices to) const {
        const Matrix solutions = take_matrix(room, to.rows, to.columns);
        i32* const shifts = room.take<i32>(to.columns);
        Size* const sides = room.take<Size>(to.columns);
        const bool is_finite = fill(team, solutions, purpose == SOLVE && b.is_by_rows(), [&](u32 i, u32 j) {
            return purpose == INVERT ? cast<T>(Real(order[i] == j)) : b.at(matrix, order[i], j);
        });
        if (!is_finite) job.report(matrix, NOT_FINITE);
        team.wait();
        if constexpr (purpose == SOLVE) {
            for_each_member(j, 0, to.columns) {
                shifts[j] = exponents_of(solutions, j, [&](u32 i) { return rows[order[i]]; }).shift(CENTRE);
            }
            team.wait();
            team.cover(to.rows, to.columns, false, [&](u32 i, u32 j) {
                solutions(i, j) = shifted(solutions(i, j), rows[order[i]] + shifts[j]);
            });
            team.wait();
            team.share(to.columns, [&](Team part, u32 j) {
                const Size side = largest_in(part, solutions, j);
                if (part.rank == 0) sides[j] = side;
            });
            team.wait();
        }
        substitute(team, a, true, true, solutions);
        substitute(team, a, false, false, solutions);
        team.share(to.columns, [&](Team part, u32 j) {
            survey_solution(job, part, solutions, j, purpose == INVERT ? 1 : sides[j]);
        });
        write(job, team, to, matrix, TOO_LARGE, [&](u32 i, u32 j) {
            return shifted(solutions(i, j), columns[i] + (purpose == INVERT ? rows[j] : -shifts[j]));
        });
    }
};

// The results are `to`, with `pivots` if they are the factors, or else the determinants.
SIZED_KERNEL(768) lu_resident(Job job, Matrices a, Matrices b, Matrices to, i64* pivots, Determinants determinants) {
    const Team team(job.bits);
    Room room(job);
    const Resident lu(room, a.rows, a.columns);
    for_each_team(matrix, job.count) {
        team.wait();
        if (team.any(!fill(team, lu.a, a.is_by_rows(), [&](u32 i, u32 j) { return a.at(matrix, i, j); }))) {
            job.report(matrix, NOT_FINITE);
            continue;
        }
        team.wait();
        Resident::normalise(team, lu.a, nullptr, lu.columns);
        if constexpr (purpose != FACTOR) lu.equilibrate(job, team);
        bool is_odd = false;
        eliminate(team, lu.a, lu.order, [&](u32 k, u32 row) {
            is_odd ^= row != k;
            if constexpr (purpose == FACTOR) pivots[matrix * lu.a.steps() + k] = row;
        });
        lu.examine(job, team, a, matrix);
        if constexpr (purpose == FACTOR) {
            write(job, team, to, matrix, TOO_LARGE, lu.a);
        } else if constexpr (purpose == DETERMINANT) {
            determinants.multiply(job, team, matrix, a.rows, [&](u32 k) {
                const Wide pivot = cast<Wide>(lu.a(k, k));
                return Unbounded{k == 0 && is_odd ? -pivot : pivot, -lu.rows[k] - lu.columns[k]};
            });
        } else {
            lu.solve(job, team, room, matrix, b, to);
        }
    }
}
