"""Looks for cliffs: neighbouring sizes, shapes, types or layouts of which one costs twice as much for each element.

    sweep.py [PATTERN]

Each line is one kind of work over a series of neighbours, in nanoseconds for each element. A star marks a cliff,
and a figure in brackets is NumPy's, where NumPy is faster.
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import ndium
import numpy as np

CLIFF = 2.0
LOSS = 0.9
# Few enough to stay in the last cache, where a slow loop cannot hide behind memory.
ELEMENTS = 240_000

Work = Callable[[Any, Any, Any], Any]
# A name, the shape and type of both operands, and the view that is taken of the first.
Point = tuple[str, tuple[int, ...], str, Callable[[Any], Any]]

ELEMENTWISE: dict[str, Work] = {
    "add": lambda xp, a, b: a + b,
    "scale": lambda xp, a, b: a * a.dtype.type(3) if xp is np else a * 3,
    "in place": lambda xp, a, b: a.__iadd__(b),
    "compare": lambda xp, a, b: a < b,
    "where": lambda xp, a, b: xp.where(a < b, a, b),
    "cast": lambda xp, a, b: xp.astype(a, xp.float32),
    "exp": lambda xp, a, b: xp.exp(a),
}
REDUCTIONS = ("sum", "max", "argmax", "var", "cumulative_sum", "sort")
ROWS: dict[str, Work] = {
    "add a row": lambda xp, a, b: a + b[0],
    "add a column": lambda xp, a, b: a + b[:, :1],
    "add all but a column": lambda xp, a, b: a[:, 1:] + b[:, 1:],
    "transpose": lambda xp, a, b: xp.reshape(a.T, (-1,)),
    "join": lambda xp, a, b: xp.concat((a, b), axis=1),
    "product": lambda xp, a, b: a @ b[: a.shape[1]],
    "gram": lambda xp, a, b: a.T @ b,
    "times a vector": lambda xp, a, b: a @ b[0],
    "vector times": lambda xp, a, b: b[:, 0] @ a,
}


@dataclass
class Series:
    name: str
    work: Work
    points: list[Point]
    # What a point's cost is set against: the "previous" or "first" point, or both "sides".
    against: str
    per_byte: bool = False


def along(name: str, axis: int | None) -> Work:
    return lambda xp, a, b: getattr(xp, name)(a, axis=axis)


def same(x: Any) -> Any:
    return x


def all_series() -> Iterator[Series]:
    whole = ELEMENTWISE | {name: along(name, -1) for name in REDUCTIONS}
    sizes = [round(10 ** (half / 2)) for half in range(17)]
    for name, work in whole.items():
        yield Series(f"size: {name}", work, [(f"{n:.0e}", (n,), "f8", same) for n in sizes], "previous")

    types = ("u1", "i1", "i2", "u2", "f2", "i4", "u4", "f4", "i8", "u8", "f8", "c8", "c16")
    for name, work in whole.items():
        yield Series(f"type: {name}", work, [(t, (ELEMENTS,), t, same) for t in types], "previous", True)

    by_axis = {f"{name} axis {axis}": along(name, axis) for name in REDUCTIONS for axis in (0, 1)}
    for dtype in ("f4", "f8", "u1"):
        for name, work in (ROWS | by_axis).items():
            points: list[Point] = [(str(n), (ELEMENTS // n, n), dtype, same) for n in range(2, 41)]
            yield Series(f"inner axis, {dtype}: {name}", work, points, "sides")

    for name, work in (ROWS | by_axis).items():
        sides = (63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1023, 1024, 1025)
        yield Series(f"square: {name}", work, [(str(n), (n, n), "f4", same) for n in sides], "previous")

    layouts: list[Point] = [
        ("plain", (60, 50, 80), "f4", same),
        ("reversed", (60, 50, 80), "f4", lambda x: x[::-1, ::-1, ::-1]),
        ("rows-reversed", (60, 50, 80), "f4", lambda x: x[::-1]),
        ("inner-reversed", (60, 50, 80), "f4", lambda x: x[..., ::-1]),
        ("window", (62, 52, 82), "f4", lambda x: x[1:-1, 1:-1, 1:-1]),
        ("step-2", (60, 50, 160), "f4", lambda x: x[..., ::2]),
        ("step-3", (60, 50, 240), "f4", lambda x: x[..., ::3]),
        ("102", (50, 60, 80), "f4", lambda x: x.transpose(1, 0, 2)),
        ("021", (60, 80, 50), "f4", lambda x: x.transpose(0, 2, 1)),
        ("120", (80, 60, 50), "f4", lambda x: x.transpose(1, 2, 0)),
        ("210", (80, 50, 60), "f4", lambda x: x.transpose(2, 1, 0)),
    ]
    for name, work in (whole | {"sum of all": along("sum", None), "max of all": along("max", None)}).items():
        yield Series(f"layout: {name}", work, layouts, "first")


def seconds(call: Callable[[], Any]) -> float:
    """The best of a few samples, each at least half a millisecond long."""
    call()
    repeats, best, samples = 1, float("inf"), 0
    while samples < (5 if best < 0.02 else 1):
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        if (elapsed := time.perf_counter() - start) < 5e-4:
            repeats *= 4
        else:
            best, samples = min(best, elapsed / repeats), samples + 1
    return best


def cost(xp: Any, work: Work, point: Point) -> float | None:
    """Nanoseconds for each element, or None if the work is not defined for the type."""
    _, shape, dtype, view = point
    values = np.random.default_rng(0).random(shape, dtype="f4") * 9
    a = view(xp.asarray(values.astype(dtype), copy=True))
    b = xp.asarray(np.resize(values[::-1], a.shape).astype(dtype), copy=True)
    try:
        return seconds(partial(work, xp, a, b)) / a.size * 1e9
    except TypeError:
        return None


def describe(series: Series) -> str:
    measured = [(point, ours) for point in series.points if (ours := cost(ndium, series.work, point))]
    costs = [ours / (np.dtype(point[2]).itemsize if series.per_byte else 1) for point, ours in measured]
    cells = []
    for index, (point, ours) in enumerate(measured):
        before, after = costs[max(index - 1, 0)], costs[min(index + 1, len(costs) - 1)]
        base = {"previous": before, "first": costs[0], "sides": min(before, after)}[series.against]
        cell = f"{point[0]}={ours:.2g}" + "*" * (costs[index] > CLIFF * base)
        theirs = cost(np, series.work, point) if np.prod(point[1]) <= 10**7 else None
        cells.append(cell + (f"({theirs:.2g})" if theirs and theirs < LOSS * ours else ""))
    return f"{series.name}:  {' '.join(cells)}"


if __name__ == "__main__":
    np.seterr(all="ignore")
    for series in all_series():
        if re.search(sys.argv[1] if sys.argv[1:] else "", series.name):
            print(describe(series), flush=True)
