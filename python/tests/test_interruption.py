"""A signal whose handler raises stops a long operation, and leaves the library as it was."""

import contextlib
import signal
import time

import ndium as xp
import numpy as np
import pytest
from support import host_only, run

pytestmark = [host_only, pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer")]


@contextlib.contextmanager
def alarm(handler, delay, interval=0):
    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, delay, interval)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def noise(*shape):
    return xp.random.default_rng(0).random(shape)


def endless(value, *shape):
    return xp.broadcast_to(xp.asarray(value), shape)


def grid(n):
    line = xp.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    return line.tocsr()


# Left alone, each would take from ten seconds to years on two cores.
LONG = {
    "product": lambda: (xp.matmul, endless(1.0, 3000, 10**7), endless(1.0, 10**7, 3000)),
    "integer product": lambda: (xp.matmul, endless(1, 2000, 10**5), endless(1, 10**5, 2000)),
    "sum": lambda: (xp.sum, endless(1.0, 10**14)),
    "row sums": lambda: (lambda x: x.sum(1), endless(1.0, 100, 10**12)),
    "map": lambda: (xp.betainc, 1e4, 1e4, xp.full(3 * 10**7, 0.4999)),
    "distances": lambda: (xp.cdist, noise(10_000, 3000), noise(10_000, 3000)),
    "differences": lambda: (lambda x: xp.diff(x, n=10**6 - 1), noise(10**6)),
    "eig": lambda: (xp.linalg.eig, noise(4000, 4000)),
    "svd": lambda: (xp.linalg.svd, noise(5000, 5000)),
    "iteration": lambda: (lambda a: xp.sparse.linalg.cg(a, noise(10**6), rtol=1e-14), grid(10**6)),
    "lists": lambda: (lambda lists: xp.asarray(lists, dtype="bool"), [[[0] * 1000] * 1000] * 1000),
}


@pytest.mark.parametrize("name", LONG)
def test_a_long_operation_stops(name):
    function, *arguments = LONG[name]()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler, 0.05):
        function(*arguments)
    assert time.monotonic() - start < 5
    a = noise(300, 300) + 300 * xp.eye(300)
    np.testing.assert_allclose(np.asarray(a @ xp.linalg.inv(a)), np.eye(300), atol=1e-12)


def test_a_sparse_factorisation_stops():
    # It fills in, and is left to end by itself, so it has a process of its own.
    code = """
import ndium as xp, signal, time
n = 12_000
places = tuple(xp.random.default_rng(0).integers(0, n, (2, 20 * n)))
a = xp.sparse.coo_array((xp.ones(20 * n), places), shape=(n, n)) + 50 * xp.sparse.eye_array(n)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.5)
start = time.monotonic()
try:
    xp.sparse.linalg.splu(a)
except KeyboardInterrupt:
    assert time.monotonic() - start < 3
    print(xp.sparse.linalg.spsolve(4 * xp.sparse.eye_array(2000), xp.ones(2000)).sum())
"""
    assert run(code) == "500.0\n"


def test_a_handler_that_returns_may_use_ndium_and_changes_nothing():
    a, heard = noise(300, 300), []
    expected = (a @ a).tolist()

    def handler(*_):
        heard.append((a @ a).tolist() == expected)

    with alarm(handler, 0.05, 0.1):
        size = 2**28
        while len(heard) < 2:
            heard.clear()
            size *= 2
            assert endless(1, size).sum() == size
    assert all(heard)


def test_an_update_in_place_is_never_left_half_done():
    x = xp.full(2 * 10**7, 1e300)
    with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler, 0.01):
        x %= 7.0
    assert x.min() == x.max() == 1e300
    with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler, 0.001):
        while True:
            x /= 2
    assert x.min() == x.max()


@pytest.mark.parametrize("name", ["a.npy.gz", "a.csv"])
def test_an_interrupted_save_leaves_the_old_file(tmp_path, name):
    xp.save(path := tmp_path / name, xp.ones((2, 2)))
    with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler, 0.05):
        xp.save(path, xp.broadcast_to(noise(10**5), (10**3, 10**5)))
    assert (xp.load(path).tolist(), list(tmp_path.iterdir())) == ([[1, 1], [1, 1]], [path])
