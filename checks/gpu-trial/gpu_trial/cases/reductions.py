"""Reductions, scans and masks."""

from collections.abc import Iterator

from gpu_trial.cases.case import Case, Input, case, integers, normal, uniform


def cases() -> Iterator[Case]:
    square = normal(8192, 8192)
    axis: int | None
    for x in (uniform(1 << 28), uniform(1 << 20), uniform(1 << 25, dtype="float64")):
        yield case("reduce: sum", [x], lambda xp, x: xp.sum(x))
    for x in (square, normal(1 << 22, 16), normal(8192, 8192, dtype="float16")):
        for axis in (0, 1):
            yield case(
                f"reduce: sum along {axis}", [x], lambda xp, x, axis=axis: xp.sum(x, axis=axis), slack=4
            )
    yield case("reduce: max", [square], lambda xp, x: xp.max(x), exact=True)
    yield case("reduce: argmax along 1", [square], lambda xp, x: xp.argmax(x, axis=1), exact=True)
    for axis in (None, 0, 1):
        yield case(
            "reduce: variance" + ("" if axis is None else f" along {axis}"),
            [square],
            lambda xp, x, axis=axis: xp.var(x, axis=axis),
            torch=lambda xp, x, axis=axis: xp.var(x, dim=axis, correction=0),
        )
        yield case(
            "reduce: vector norm" + ("" if axis is None else f" along {axis}"),
            [square],
            lambda xp, x, axis=axis: xp.linalg.vector_norm(x, axis=axis),
            torch=lambda xp, x, axis=axis: xp.linalg.vector_norm(x, dim=axis),
            cupy=lambda xp, x, axis=axis: xp.linalg.norm(x, axis=axis),
        )

    scans = [(uniform(1 << 26), 0), (integers(1 << 25, below=100), 0), (square, 0), (square, 1)]
    for x, axis in [*scans, (integers(1 << 28, below=100), 0)]:
        yield case(
            f"scan: sum along {axis}",
            [x],
            lambda xp, x, axis=axis: x.cumsum(axis),
            slack=4,
            raced=(x, axis) in scans,
        )
    yield case(
        "scan: product", [Input("near one", (1 << 22,), "float64")], lambda xp, x: x.cumprod(0), slack=100
    )
    for x in (normal(1 << 26), normal(1 << 28)):
        raced = x == normal(1 << 26)
        yield case("mask: x[x > 0]", [x], lambda xp, x: x[x > 0], exact=True, traceable=False, raced=raced)
    yield case(
        "mask: nonzero(x > 2)",
        [square],
        lambda xp, x: xp.nonzero(x > 2),
        torch=lambda xp, x: xp.nonzero(x > 2, as_tuple=True),
        exact=True,
        traceable=False,
    )
