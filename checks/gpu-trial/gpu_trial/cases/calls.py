"""Calls so small that the host's time is all of theirs, and transfers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gpu_trial.cases.case import Case, case, integers, jax, normal, uniform
from gpu_trial.journal import REHEARSING

call = partial(case, limit="")


def cases() -> Iterator[Case]:
    a, b = uniform(1024), uniform(1024, seed=1)
    yield call("small: a + a", [a], lambda xp, a: a + a, exact=True)
    yield call("small: a * b + 1", [a, b], lambda xp, a, b: a * b + 1)
    yield call("small: exp", [a], lambda xp, a: xp.exp(a))
    yield call("small: sum", [a], lambda xp, a: a.sum())
    yield call("small: sum to the host", [a], lambda xp, a: np.asarray(float(a.sum())), traceable=False)
    yield call("small: a[i]", [a, integers(256, below=1024)], lambda xp, a, i: a[i], exact=True)
    yield call("small: sort", [a], lambda xp, a: xp.sort(a), torch=lambda xp, a: a.sort().values, exact=True)
    yield call("small: matmul", [normal(32, 32)], lambda xp, a: a @ a, calls_vendor=True)

    sizes = [normal(1 << 26), normal(1 << 18), normal(256)]
    for x, memory in [*((x, "pageable") for x in sizes), (sizes[0], "pinned")]:
        yield call(
            f"transfer: {memory} upload",
            [replace(x, memory=memory)],
            lambda xp, x: xp.asarray(x, device="cuda:0"),
            torch=lambda xp, x: xp.from_numpy(x).to("cpu" if REHEARSING else "cuda"),
            cupy=lambda xp, x: xp.asarray(x),
            jax=lambda xp, x: jax.device_put(x).block_until_ready(),
            exact=True,
            traceable=False,
        )
    for x in sizes:
        # JAX keeps the host's copy of an array, so that only its first download could be timed.
        yield call(
            "transfer: download",
            [x],
            lambda xp, x: x.to_device("cpu"),
            torch=lambda xp, x: x.cpu(),
            cupy=lambda xp, x: x.copy() if REHEARSING else x.get(),
            jax=None,
            exact=True,
        )
