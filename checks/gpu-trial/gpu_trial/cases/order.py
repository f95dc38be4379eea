"""Sorting, selecting and searching."""

from collections.abc import Iterator

import numpy as np

from gpu_trial.agreement import Values
from gpu_trial.cases.case import Case, case, integers, jax, normal, scaled, uniform


def cases() -> Iterator[Case]:
    long, rows, short = normal(1 << 26), normal(8192, 2048), normal(1 << 19, 32)
    keys = integers(1 << 26, below=(1 << 31) - 1, dtype="int32")
    huge = normal(1 << 28)
    for x in (
        long,
        keys,
        normal(1 << 24, dtype="float64"),
        normal(1 << 20),
        normal(64, 50257),
        rows,
        short,
        huge,
    ):
        yield case(
            "sort:",
            [x],
            lambda xp, x: xp.sort(x),
            torch=lambda xp, x: xp.sort(x).values,
            exact=True,
            raced=x != huge,
        )
    for x in (normal(1 << 24), rows, short):
        yield case(
            "sort: argsort",
            [x],
            lambda xp, x: xp.argsort(x),
            torch=lambda xp, x: xp.argsort(x, stable=True),
            cupy=lambda xp, x: xp.argsort(x, kind="stable"),
            exact=True,
        )
    for x, k in ((normal(64, 50257), 50), (normal(1 << 24), 100), (rows, 8)):
        yield case(
            f"select: top {k}",
            [x],
            lambda xp, x, k=scaled(k): xp.top_k(x, k)[0],
            torch=lambda xp, x, k=scaled(k): xp.topk(x, k).values,
            cupy=lambda xp, x, k=scaled(k): xp.sort(x)[..., : -k - 1 : -1],
            jax=lambda xp, x, k=scaled(k): jax.lax.top_k(x, k)[0],
            exact=True,
        )
    # The counts are odd, since PyTorch's median of an even count is the lower of the two.
    for x in (uniform((1 << 24) + 1), uniform(8192, 2049)):
        yield case(
            "select: median",
            [x],
            lambda xp, x: xp.median(x[..., 1 - x.shape[-1] % 2 :], axis=-1),
            torch=lambda xp, x: (
                xp.median(x[1 - len(x) % 2 :])
                if x.ndim == 1
                else x[:, 1 - x.shape[1] % 2 :].median(-1).values
            ),
            exact=True,
        )
    # PyTorch has no partition, and JAX's is a top-k, which is no use for so large a k.
    yield case(
        "select: partition",
        [normal(1 << 24)],
        lambda xp, x: xp.partition(x, len(x) // 2),
        torch=lambda xp, x: xp.sort(x).values,
        jax=lambda xp, x: xp.sort(x),
        canonical=_sorted_halves,
        exact=True,
    )
    yield case(
        "search: in 2^20",
        [uniform(1 << 24), uniform(1 << 20, seed=1)],
        lambda xp, x, table: xp.searchsorted(xp.sort(table), x),
        torch=lambda xp, x, table: xp.searchsorted(xp.sort(table).values, x),
        jax=lambda xp, x, table: xp.searchsorted(xp.sort(table), x, method="scan_unrolled"),
        exact=True,
    )
    yield case(
        "sort: unique",
        [integers(1 << 24, below=1 << 20, dtype="int32")],
        lambda xp, x: xp.unique_values(x),
        torch=lambda xp, x: xp.unique(x),
        cupy=lambda xp, x: xp.unique(x),
        jax=lambda xp, x: xp.unique(x),
        exact=True,
        traceable=False,
    )


def _sorted_halves(x: Values) -> list[Values]:
    middle = len(x) // 2
    return [np.sort(x[:middle]), x[middle : middle + 1], np.sort(x[middle + 1 :])]
