// Whether a pivot is no larger than its own rounding error. ndium-dense's `factor/singular.rs` derives the
// test, and has the same constants: pivot k is y' L U x, and an error E in the matrix moves it by y' E x.

// How far a pivot is below the largest element above it, and below all that was subtracted from it.
struct Ratios { f64 to[2]; };

// What the examination of a matrix keeps for each step.
struct Note {
    Wide x, y;
    f64 weight;
    // The place in the original matrix of this row and of this column.
    u32 row, column;
};

inline f64 suspicion(u32 steps) { return 2 * sqrt(steps * ULP); }

// A team takes a pivot. One that is above suspicion gets infinite ratios.
KERNEL survey_pivots(Job job, Matrices factors, Ratios* ratios) {
    const Team team(job);
    const u32 steps = factors[0].steps();
    for_each_team(item, job.count * steps) {
        const Matrix lu = factors[item / steps];
        const u32 k = item % steps;
        const f64 pivot = taxicab(lu(k, k));
        f64 above = 0, cancelled = 0;
        for_each_member(p, 0, k) above = fmax(above, taxicab(lu(p, k)));
        above = team.most(above);
        Ratios found{{INFINITY, INFINITY}};
        if (pivot == 0) {
            job.report(item / steps, SINGULAR);
        } else if (pivot < suspicion(steps) * above) {
            for_each_member(p, 0, k) cancelled += taxicab(lu(k, p)) * taxicab(lu(p, k));
            found = {{pivot / above, pivot / team.sum(cancelled)}};
        }
        if (team.rank == 0) ratios[item] = found;
    }
}

// Reports factors that have outgrown their column of the matrix, or that have an extreme pivot or one far below an
// element in its own column or a later one, as ndium-dense's `factor/survey.rs` does. A thread takes a column.
KERNEL survey_scales(Job job, Matrices factors, Source original) {
    const u32 steps = factors[0].steps();
    const f64 small = SINGLE ? 1e-12 : 1e-100;
    for_each(item, job.count * steps) {
        const u64 matrix = item / steps;
        const Matrix lu = factors[matrix];
        const u32 k = item % steps;
        const f64 pivot = taxicab(lu(k, k));
        f64 above = 0, least = pivot, before = 0;
        for (u32 p = 0; p < k; p++) above = fmax(above, taxicab(lu(p, k))), least = fmin(least, taxicab(lu(p, p)));
        for (u32 i = 0; i < lu.rows; i++) before = fmax(before, taxicab(original({matrix, i, k})));
        const bool is_extreme = pivot < small || pivot > 1 / small;
        if (is_extreme || above > 8.0 * steps * before || least < suspicion(steps) * above) job.report(matrix, SINGULAR);
    }
}

// Reports a matrix whose rows and columns both differ in size by more than the cube root of 1 / epsilon,
// or either by half the range, as ndium-dense's `solve.rs` does.
KERNEL survey_shifts(Job job, Shifts rows, Shifts columns, u64 n) {
    for_each(matrix, job.count) {
        const auto spread = [&](Shifts shifts) {
            i32 least = shifts(matrix, 0), most = least;
            for (u32 k = 1; k < n; k++) least = min(least, shifts(matrix, k)), most = max(most, shifts(matrix, k));
            return most - least;
        };
        const i32 down = spread(rows), across = spread(columns);
        if (min(down, across) > (SINGLE ? 23 : 52) / 3 || max(down, across) > TOP_EXPONENT) job.report(matrix, SINGULAR);
    }
}

// Reports a solution whose rounding may cost its right side the first digit, where no element of the matrix is
// above 2. A team takes a column.
KERNEL survey_solutions(Job job, Source sides, Matrices solutions) {
    const Team team(job);
    for_each_team(item, job.count * solutions.columns) {
        const u64 matrix = item / solutions.columns;
        const u32 j = item % solutions.columns;
        const Matrix x = solutions[matrix];
        f64 side = 0, solution = 0;
        for_each_member(i, 0, x.rows) side = fmax(side, taxicab(sides({matrix, i, j}))), solution = fmax(solution, taxicab(x(i, j)));
        side = team.most(side);
        solution = team.most(solution);
        if (16 * ULP * x.rows * solution > side) job.report(matrix, SINGULAR);
    }
}

// Finds x and y, and returns the likely rounding error of pivot k over its size, or NaN if that is out of range.
inline f64 noise(Team team, Matrix lu, u32 k, Note* notes) {
    // These counters are signed, since NVRTC 13.0 gives only one turn to a loop that is to end by wrapping.
    for (i32 p = k; p >= 0; p--) {
        const auto term = [&](u32 i) { return cast<Wide>(lu(i, p)) * notes[i].y; };
        Wide y{};
        f64 total = 0, squares = 0;
        for_each_member(i, p + 1, k + 1) y = y - term(i), total += taxicab(term(i));
        y = p == k ? cast<Wide>(1.0) : team.sum(y);
        total = team.sum(total);
        const i32 twos = total > 0 && isfinite(total) ? ilogb(total) : 0;
        for_each_member(i, p + 1, k + 1) squares += squared(shifted(term(i), -twos));
        const f64 norm = shifted(sqrt(team.sum(squares) + squared(shifted(y, -twos))), twos);
        if (team.rank == 0) notes[p] = {Wide{}, y, norm / taxicab(lu(k, k)), 0, 0};
        team.wait();
    }
    // Until back substitution reaches it, an x holds the sum of its row.
    f64 variance = 0;
    for (i32 j = k; j >= 0; j--) {
        const Wide unknown = j == k ? cast<Wide>(1.0) : divide(-notes[j].x, cast<Wide>(lu(j, j)));
        team.wait();
        for_each_member(p, 0, j + 1) {
            const Wide term = cast<Wide>(lu(p, j)) * unknown;
            variance += squared(term * notes[p].weight);
            notes[p].x = p == j ? unknown : notes[p].x + term;
        }
        team.wait();
    }
    const f64 likely = ULP * (1.5 + 0.5 * sqrt(f64(k))) * sqrt(team.sum(variance));
    return isfinite(likely) ? likely : NAN;
}

// A sum of products that also keeps what rounding takes from it.
struct ExactSum {
    f64 sum = 0, lost = 0;
    void add(f64 a, f64 b) {
        const f64 product = a * b, before = sum;
        sum += product;
        const f64 taken = sum - before;
        lost += fma(a, b, -product) + ((before - (sum - taken)) + (product - taken));
    }
};

// The line of the original matrix that the first `steps` exchanges brought to `line`.
inline u32 origin(const i64* pivots, u32 steps, u32 line) {
    for (i32 k = steps - 1; pivots && k >= 0; k--) line = line == k ? pivots[k] - 1 : line == pivots[k] - 1 ? k : line;
    return line;
}

// The actual relative error of pivot k, by comparison with y' A x in twice the precision.
inline f64 actual_error(Team team, Source original, u64 matrix, Matrix lu, u32 k, const Note* notes) {
    Wide pivot{};
    for_each_member(i, 0, k + 1) {
        ExactSum re, im;
        for (u32 j = 0; j <= k; j++) {
            const Wide a = cast<Wide>(original({matrix, notes[i].row, notes[j].column})), x = notes[j].x;
            re.add(real_part(a), real_part(x));
            if constexpr (is_complex<T>) {
                re.add(-imag_part(a), imag_part(x));
                im.add(real_part(a), imag_part(x));
                im.add(imag_part(a), real_part(x));
            }
        }
        pivot = pivot + notes[i].y * cast<Wide>(Complex<f64>{re.sum + re.lost, im.sum + im.lost});
    }
    return taxicab(team.sum(pivot) - cast<Wide>(lu(k, k))) / taxicab(lu(k, k));
}

// Examines the worst suspect by each ratio, and the last pivot, whose noise a small one before it magnifies.
// With `weak_too`, it also reports a pivot that has hardly a correct digit.
KERNEL examine_pivots(Job job, Matrices factors, const Ratios* ratios, Source original, const i64* pivots, const i64* exchanges, Note* all_notes, bool weak_too) {
    const f64 limit = weak_too ? 0.125 : 1;
    const Team team(job);
    const u32 steps = factors[0].steps();
    for_each_team(matrix, job.count) {
        const auto worst = [&](int measure) {
            Best best{-INFINITY, steps};
            for_each_member(k, 0, steps) best = best.or_else({-ratios[matrix * steps + k].to[measure], k});
            best = team.best(best);
            return -best.size < suspicion(steps) ? best.place : steps;
        };
        const u32 first = worst(0), second = worst(1);
        Note* notes = all_notes + matrix * steps;
#pragma unroll 1
        for (int turn = 0; turn < 3 && first < steps; turn++) {
            const u32 k = turn == 0 ? first : turn == 1 ? second : steps - 1;
            if (k == steps || (turn > 0 && k == first) || (turn > 1 && k == second)) continue;
            const f64 likely = noise(team, factors[matrix], k, notes);
            bool is_noise = likely >= limit;
            // Errors that all lean one way, as in a matrix with many equal elements, can outgrow the estimate.
            if (!is_noise && likely * (k + 1) * sqrt(k + 1.0) >= 0.1) {
                for_each_member(p, 0, k + 1) {
                    notes[p].row = origin(pivots + matrix * steps, steps, p);
                    notes[p].column = origin(exchanges ? exchanges + matrix * steps : nullptr, steps, p);
                }
                team.wait();
                is_noise = actual_error(team, original, matrix, factors[matrix], k, notes) >= 0.5 * limit;
            }
            if (is_noise) job.report(matrix, SINGULAR);
        }
    }
}
