"""Element-wise work, copies and casts."""

from collections.abc import Iterator

from gpu_trial.cases.case import Case, case, normal, uniform


def cases() -> Iterator[Case]:
    yield case(
        "map: copy",
        [normal(1 << 28)],
        lambda xp, x: x.copy(),
        exact=True,
        sets_limit=True,
        torch=lambda xp, x: x.clone(),
    )
    yield case("map: 2 * a", [normal(1 << 28)], lambda xp, x: 2 * x, exact=True)
    for n, dtype in ((1 << 26, "float32"), (1 << 26, "float16"), (1 << 25, "float64"), (1 << 20, "float32")):
        pair = [normal(n, dtype=dtype), normal(n, dtype=dtype, seed=1)]
        yield case("map: a + b", pair, lambda xp, a, b: a + b, exact=True)
    a, b = normal(8192, 8192), normal(8192, 8192, seed=1)
    yield case("map: exp", [a], lambda xp, x: xp.exp(x))
    yield case("map: sin", [normal(1 << 25, dtype="float64")], lambda xp, x: xp.sin(x))
    yield case("map: log", [uniform(1 << 26)], lambda xp, x: xp.log(x))
    yield case("map: fused 2 a + tanh(b)", [a, b], lambda xp, a, b: 2 * a + xp.tanh(b), fused=True)
    yield case("map: where(a > b, a, b)", [a, b], lambda xp, a, b: xp.where(a > b, a, b), exact=True)
    yield case("map: a + b.T", [a, b], lambda xp, a, b: a + b.T, exact=True)
    yield case("map: a + row", [a, normal(8192)], lambda xp, a, row: a + row, exact=True)
    yield case("map: a * column", [a, normal(8192, 1)], lambda xp, a, column: a * column, exact=True)
    yield case(
        "map: cast to f16", [a], lambda xp, x: x.astype(xp.float16), torch=lambda xp, x: x.half(), exact=True
    )
    yield case(
        "map: concatenate rows",
        [a, b],
        lambda xp, a, b: xp.concat([a, b], axis=1),
        cupy=lambda xp, a, b: xp.concatenate([a, b], axis=1),
        exact=True,
    )
    for x, axes in ((a, (1, 0)), (normal(64, 64, 128, 128), (0, 2, 3, 1))):
        yield case(
            f"map: transpose {''.join(map(str, axes))}",
            [x],
            lambda xp, x, axes=axes: xp.permute_dims(x, axes).copy(),
            torch=lambda xp, x, axes=axes: x.permute(axes).contiguous(),
            cupy=lambda xp, x, axes=axes: xp.ascontiguousarray(x.transpose(axes)),
            exact=True,
        )
