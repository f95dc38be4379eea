"""The GIL, arrays that threads share, and forks."""

import contextlib
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import ndium as xp
import numpy as np
import pytest
from support import (
    host_only,
    ours,
)

pytestmark = host_only


@pytest.mark.parametrize(
    "work", [xp.exp, xp.sort, xp.sum, lambda x: x @ x, xp.linalg.qr, xp.fft.fft, lambda x: x[x > 0]]
)
def test_large_work_releases_the_gil(work):
    """With switching turned off, the other thread can run only if the GIL is given up."""
    x, ran, go = ours(np.random.default_rng(0).random((300, 300))), [], threading.Event()
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(5000):
            work(x)
            if ran:
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_that_write_each_others_operands_stay_within_them():
    n = 60_000
    guarded = np.full(3 * n, -7.0)
    x, indices, mask = xp.asarray(guarded[n:-n]), xp.arange(n), xp.zeros(n, dtype=bool)
    x[...] = 1

    def scramble(turn):
        indices[...] = xp.arange(n)[::-1] * (1 if turn % 2 else 10**9)
        mask[...] = turn % 2
        x[::3] = [xp.nan, 1.0, 5.0][turn % 3]

    jobs = [
        scramble,
        lambda _: (x[indices], x[mask], xp.nonzero(mask), xp.repeat(x, mask.astype(int))),
        lambda _: (x.__setitem__(indices, 2.0), x.__setitem__(mask, x[mask])),
        lambda _: (xp.sort(x), xp.argsort(x), xp.unique_all(x), xp.isin(x, x), xp.searchsorted(x, x)),
        lambda _: (
            xp.linalg.solve(x[:40_000].reshape(200, 200), x[:200]),
            xp.linalg.eigh(x[:10_000].reshape(100, 100)),
        ),
    ]

    def repeat(job):
        for turn in range(40):
            with contextlib.suppress(IndexError, ValueError):
                job(turn)

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(repeat, jobs, timeout=120))
    assert np.all(guarded[:n] == -7) and np.all(guarded[-n:] == -7)


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda i: xp.sum(xp.full(500_000, i) * 2).item(), range(64))
    assert list(sums) == [10**6 * i for i in range(64)]


def busy_work():
    x = xp.ones((400, 400))
    return (xp.sum(x @ x + xp.sort(x)) + xp.fft.fft(x)[0, 0].real).item()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_forked_in_the_middle_of_work_computes():
    expected, done = busy_work(), threading.Event()
    other = threading.Thread(target=lambda: [busy_work() for _ in iter(done.is_set, True)])
    other.start()
    try:
        for _ in range(10):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert pool.apply_async(busy_work).get(60) == expected
    finally:
        done.set()
        other.join()


SHARED = xp.random.default_rng(0)


def draw():
    return SHARED.random(3).shape


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_draws_from_a_generator_that_was_in_use():
    done = threading.Event()
    other = threading.Thread(
        target=lambda: [SHARED.gamma(2.0, size=10**6).size for _ in iter(done.is_set, True)]
    )
    other.start()
    try:
        for _ in range(5):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert pool.apply_async(draw).get(60) == (3,)
    finally:
        done.set()
        other.join()


def test_the_number_of_threads_changes_no_result():
    x, default = ours(np.random.default_rng(0).random((700, 700))), xp.num_threads()
    try:
        results = []
        for count in (1, 3):
            xp.set_num_threads(count)
            assert xp.num_threads() == count
            results.append(float(xp.sum(xp.exp(x))))
        assert results[0] == results[1]
        for bad in (-1, 10**6):
            with pytest.raises(ValueError, match="set_num_threads"):
                xp.set_num_threads(bad)
    finally:
        xp.set_num_threads(0)
    assert xp.num_threads() == default
