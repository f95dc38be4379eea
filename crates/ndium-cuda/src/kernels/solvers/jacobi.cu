// Jacobi's method, on matrices in a team's shared memory whose largest part is in [1, 2). A sweep rotates every pair of
// lines once, in rounds of pairs that share no line.

// Convergence is quadratic, and takes about ten.
constexpr u32 MOST_SWEEPS = 40;
constexpr Real EPSILON = ULP;

// The rotation of two lines that makes the Hermitian matrix [[first, joint], [conj(joint), second]] diagonal.
struct Rotation {
    // It keeps 1 - cosine, since a cosine that rounds to 1 would lengthen the lines a little at every small rotation.
    Real versine;
    T sine;

    static Rotation of(Real first, Real second, T joint) {
        const Real size = magnitude(joint), ratio = (second - first) / (2 * size);
        const Real tangent = 1 / (ratio + copysign(sqrt(1 + ratio * ratio), ratio));
        const Real secant = sqrt(1 + tangent * tangent), sine = tangent / secant;
        return {sine * tangent / (1 + secant), joint * (sine / size)};
    }

    Rotation conjugated() const { return {versine, conjugate(sine)}; }

    void turn(Team team, Matrix a, u32 p, u32 q) const {
        for_each_member(i, 0, a.rows) {
            const T x = a(i, p), y = a(i, q);
            a(i, p) = x - minus_product(x * versine, -conjugate(sine), y);
            a(i, q) = y - minus_product(y * versine, sine, x);
        }
    }
};

// Calls `visit(part of the team, pair, p, q)` for the pairs of one round of a tournament among n lines, and waits. One
// line keeps its seat while the others move round it, and if n is odd that one is missing.
template <class Visit> void play_round(Team team, u32 n, u32 round, Visit visit) {
    const u32 seats = (n - 1) | 1;
    team.share(n / 2, [&](Team part, u32 pair) {
        const u32 gap = pair + n % 2, ahead = round + gap, behind = round + seats - gap;
        visit(part, pair, ahead < seats ? ahead : ahead - seats, gap == 0 ? seats : behind < seats ? behind : behind - seats);
    });
    team.wait();
}

// Sweeps until `play(round)` tells of no rotation by any member.
template <class Play> void sweep(Job job, Team team, u64 matrix, u32 n, Play play) {
#pragma unroll 1
    for (u32 sweeps = 0; sweeps < MOST_SWEEPS; sweeps++) {
        bool has_turned = false;
#pragma unroll 1
        for (u32 round = 0; round < ((n - 1) | 1); round++) has_turned |= play(round);
        if (!team.any(has_turned)) return;
    }
    job.report(matrix, NO_CONVERGENCE);
}

// A matrix with the product of its rotations below it, if that is wanted, so that both are turned together.
struct Stacked {
    Matrix both, a, v;
    Real* values;
    u32* places;

    Stacked(Room& room, u32 m, u32 n, bool with_vectors)
        : both(take_matrix(room, with_vectors ? m + n : m, n)), a(both.part(0, 0, m, n)), v(both.from(m, 0)),
          values(room.take<Real>(n)), places(room.take<u32>(n)) {}

    void start(Team team, Matrix from) const {
        team.wait();
        fill(team, a, false, from);
        fill(team, v, false, [](u32 i, u32 j) { return cast<T>(Real(i == j)); });
        team.wait();
    }

    // Writes the values in ascending order of `sign` times them, and notes where each went.
    void sort(Team team, Real sign, Real* to) const {
        team.wait();
        for_each_member(j, 0, a.columns) {
            u32 place = 0;
            for (u32 k = 0; k < a.columns; k++) place += sign * values[k] < sign * values[j] || (values[k] == values[j] && k < j);
            places[j] = place, to[place] = values[j];
        }
        team.wait();
    }

    void write_sorted(Team team, Matrix from, Matrix to) const {
        team.cover(from.rows, from.columns, false, [&](u32 i, u32 j) { to(i, places[j]) = from(i, j); });
    }
};

// Rotates both the columns and the rows of Hermitian matrices. The eigenvectors take their place.
KERNEL jacobi_eigh(Job job, Matrices stack, Real* values, bool with_vectors) {
    const Team team(job.bits);
    const u32 n = stack.rows;
    Room room(job);
    const Stacked work(room, n, n, with_vectors);
    const Matrix a = work.a;
    Rotation* const rotations = room.take<Rotation>(n / 2);
    for_each_team(matrix, job.count) {
        work.start(team, stack[matrix]);
        sweep(job, team, matrix, n, [&](u32 round) {
            bool has_turned = false;
            play_round(team, n, round, [&](Team part, u32 pair, u32 p, u32 q) {
                const Real first = real_part(a(p, p)), second = real_part(a(q, q));
                const T joint = a(p, q);
                const bool turns = magnitude(joint) > EPSILON * fmax(sqrt(fabs(first * second)) / 2, EPSILON);
                const Rotation rotation = turns ? Rotation::of(first, second, joint) : Rotation{};
                part.wait();
                if (part.rank == 0) rotations[pair] = rotation;
                if (turns) rotation.turn(part, work.both, p, q);
                has_turned |= turns;
            });
            play_round(team, n, round, [&](Team part, u32 pair, u32 p, u32 q) {
                const Rotation rotation = rotations[pair];
                if (rotation.sine != T{}) rotation.conjugated().turn(part, a.t(), p, q);
                part.wait();
                if (part.rank == 0) a(p, q) = a(q, p) = T{};
            });
            return has_turned;
        });
        for_each_member(k, 0, n) work.values[k] = real_part(a(k, k));
        work.sort(team, 1, values + matrix * n);
        work.write_sorted(team, work.v, stack[matrix]);
    }
}

// The products of two columns with themselves and with each other.
struct Gram {
    Real first, second;
    T joint;
    Gram operator+(Gram other) const { return {first + other.first, second + other.second, joint + other.joint}; }
};

// Rotates the columns of matrices that are not wide until they are orthogonal. Given a place for V, it leaves U S in
// place of each.
KERNEL jacobi_svd(Job job, Matrices stack, Real* values, Matrices vectors) {
    const Team team(job.bits);
    const u32 m = stack.rows, n = stack.columns;
    Room room(job);
    const Stacked work(room, m, n, vectors.start != nullptr);
    const Matrix a = work.a;
    const Real tolerance = sqrt(Real(m)) * EPSILON;
    for_each_team(matrix, job.count) {
        work.start(team, stack[matrix]);
        sweep(job, team, matrix, n, [&](u32 round) {
            bool has_turned = false;
            play_round(team, n, round, [&](Team part, u32, u32 p, u32 q) {
                Gram gram{};
#pragma unroll 4
                for (u32 i = part.rank; i < m; i += part.size) {
                    const T x = a(i, p), y = a(i, q);
                    gram = gram + Gram{real_part(conjugate(x) * x), real_part(conjugate(y) * y), conjugate(x) * y};
                }
                const auto [first, second, joint] = part.sum(gram);
                // A column that is far below the rounding of the matrix is left alone, or it might shrink for ever.
                const bool is_lost = fmin(first, second) < EPSILON * EPSILON * EPSILON;
                if (is_lost || !(magnitude(joint) > tolerance * sqrt(first) * sqrt(second))) return;
                Rotation::of(first, second, joint).turn(part, work.both, p, q);
                has_turned = true;
            });
            return has_turned;
        });
        team.share(n, [&](Team part, u32 j) {
            const Real found = length(part, 0, m, [&](u32 i) { return a(i, j); });
            if (part.rank == 0) work.values[j] = found;
        });
        work.sort(team, -1, values + matrix * n);
        if (!vectors.start) continue;
        work.write_sorted(team, a, stack[matrix]);
        work.write_sorted(team, work.v, vectors[matrix]);
    }
}

// Negates each column of `vectors` whose element on the diagonal of `r` is negative.
KERNEL take_signs(Job job, Matrices r, Matrices vectors) {
    const Team team(job.bits);
    for_each_team(matrix, job.count) {
        const Matrix v = vectors[matrix];
        fill(team, v, false, [&](u32 i, u32 j) { return real_part(r[matrix](j, j)) < 0 ? -v(i, j) : v(i, j); });
    }
}
