"""Indexing by arrays, and sums by index."""

from collections.abc import Iterator
from typing import Any

from gpu_trial.cases.case import Case, case, integers, jax, normal, scaled, uniform


def _scatter_add(xp: Any, values: Any, indices: Any, start: Any) -> Any:
    totals = start.copy()
    xp.scatter_add(totals, indices, values)
    return totals


def _add_at(xp: Any, values: Any, indices: Any, start: Any) -> Any:
    totals = start.copy()
    xp.add.at(totals, indices, values)
    return totals


def _assign(xp: Any, x: Any, indices: Any) -> Any:
    y = x + 0
    y[indices] = 1.0
    return y


def cases() -> Iterator[Case]:
    n = 1 << 24
    yield case("index: x[i]", [normal(n), integers(n, below=n)], lambda xp, x, i: x[i], exact=True)
    yield case(
        "index: rows", [normal(50257, 768), integers(1 << 16, below=50257)], lambda xp, x, i: x[i], exact=True
    )
    yield case(
        "index: take along 1",
        [normal(8192, 2048), integers(8192, 2048, below=2048)],
        lambda xp, x, i: xp.take_along_axis(x, i, axis=1),
        torch=lambda xp, x, i: xp.gather(x, 1, i),
        exact=True,
    )
    yield case(
        "index: x[i] = 1",
        [normal(n), integers(1 << 22, below=n)],
        _assign,
        jax=lambda xp, x, i: x.at[i].set(1.0),
        exact=True,
    )
    for bins in (256, 1 << 20):
        yield case(
            f"group: bincount into {bins}",
            [integers(n, below=bins)],
            lambda xp, i, bins=scaled(bins): xp.bincount(i, minlength=bins),
            jax=lambda xp, i, bins=scaled(bins): xp.bincount(i, length=bins),
            exact=True,
        )
    yield case(
        "group: weighted bincount into 1000",
        [uniform(n, dtype="float64"), integers(n, below=1000)],
        lambda xp, w, i: xp.bincount(i, weights=w, minlength=scaled(1000)),
        jax=lambda xp, w, i: xp.bincount(i, weights=w, length=scaled(1000)),
    )
    # The edges are exact in every type, so that no library's rounding moves a value to another bin.
    yield case(
        "group: histogram into 8",
        [uniform(n)],
        lambda xp, x: xp.histogram(x, bins=8, range=(0.0, 2.0))[0],
        torch=lambda xp, x: xp.histc(x, bins=8, min=0.0, max=2.0),
        exact=True,
    )
    for shape, groups in (((n,), 1000), ((n,), 1 << 20), ((1 << 16, 768), 50257)):
        yield case(
            f"group: scatter_add into {groups}",
            [uniform(*shape), integers(shape[0], below=groups), normal(groups, *shape[1:])],
            _scatter_add,
            torch=lambda xp, values, i, start: start.index_add(0, i, values),
            cupy=_add_at,
            jax=lambda xp, values, i, start: start.at[i].add(values),
        )
    for groups in (64, 1 << 16):
        yield case(
            f"group: segment sum into {groups}",
            [uniform(1 << 20, 32), integers(1 << 20, below=groups)],
            lambda xp, x, i, n=scaled(groups): xp.segment_sum(x, i, n),
            torch=lambda xp, x, i, n=scaled(groups): x.new_zeros(n, x.shape[1]).index_add_(0, i, x),
            cupy=lambda xp, x, i, n=scaled(groups): _add_at(xp, x, i, xp.zeros((n, x.shape[1]), x.dtype)),
            jax=lambda xp, x, i, n=scaled(groups): jax.ops.segment_sum(x, i, n),
        )
