"""Sharing arrays with one peer. The arguments are the two libraries, in the order of their first use.

In a rehearsal the peer is on the CPU, and so are ndium's arrays.
"""

import gc
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from gpu_trial import journal
from gpu_trial.contenders import BY_NAME, Contender, Ndium
from gpu_trial.workers.libraries import expect_unmixed, loaded

DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int32",
    "int64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]
#: Work on this many elements is still running when the host has gone on.
LONG = 1 << (8 if journal.REHEARSING else 25)
STEPS = 40


def uses_vendor_libraries(library: Contender) -> None:
    a = np.random.default_rng(0).standard_normal((300, 300)) + 50 * np.eye(300)
    x, xp = library.put(a), library.xp
    assert_allclose(library.get(x @ x + 1), a @ a + 1, atol=1e-9)
    assert_allclose(library.get(xp.linalg.solve(x, x)), np.eye(300), atol=1e-9)
    assert_allclose(library.get(xp.fft.fft(x)), np.fft.fft(a), atol=1e-9)


def types_cross(giver: Contender, taker: Contender) -> None:
    for dtype in DTYPES:
        values = (np.arange(24).reshape(4, 6) % 5).astype(dtype)
        assert_array_equal(taker.get(taker.xp.from_dlpack(giver.put(values))), values, strict=True)


def a_transpose_crosses(giver: Contender, taker: Contender) -> None:
    values = np.arange(24.0).reshape(4, 6)
    assert_array_equal(taker.get(taker.xp.from_dlpack(giver.put(values).T) + 1), values.T + 1)


def memory_is_shared(giver: Contender, taker: Contender) -> None:
    if "jax" not in (giver.form, taker.form):
        x = giver.put(np.zeros(8))
        y = taker.xp.from_dlpack(x)
        y += 3
        taker.wait(y)
        assert_array_equal(giver.get(x), np.full(8, 3.0))


def the_taker_waits_for_queued_work(giver: Contender, taker: Contender) -> None:
    # The first turn compiles, which gives the GPU time to catch up.
    for turn in range(3):
        x = giver.put(np.full(LONG, turn, np.float32))
        for _ in range(STEPS):
            x = x + 1
        assert_array_equal(taker.get(taker.xp.from_dlpack(x) * 2), 2 * (turn + STEPS))


def memory_outlasts_the_taker_s_work(giver: Contender, taker: Contender) -> None:
    """The giver must not reuse the memory while work that reads it is still queued."""
    for _ in range(3):
        ones, total = giver.put(np.ones(LONG, np.float32)), taker.put(np.zeros(LONG, np.float32))
        borrowed = taker.xp.from_dlpack(ones + 0)
        for _ in range(STEPS):
            total = total + borrowed
        del borrowed
        reused = [ones * 1000 for _ in range(3)]
        assert_array_equal(taker.get(total), STEPS)
        del reused
        gc.collect()


def a_read_only_array_crosses(ndium: Contender, peer: Contender) -> None:
    values = np.arange(64.0)
    x = ndium.xp.broadcast_to(ndium.put(values), (64,))
    assert not x.writeable
    assert_array_equal(peer.get(peer.xp.from_dlpack(x)), values)


def the_cuda_array_interface_works(ndium: Contender, peer: Contender) -> None:
    class Offer:
        def __init__(self, x: Any) -> None:
            self.x, self.__cuda_array_interface__ = x, x.__cuda_array_interface__

    values = np.arange(24.0).reshape(4, 6)
    ours = ndium.put(values) + 1
    theirs = (
        peer.xp.as_tensor(Offer(ours), device="cuda")
        if peer.form == "torch"
        else peer.xp.asarray(Offer(ours))
    )
    assert_array_equal(peer.get(theirs), values + 1)
    assert_array_equal(ndium.get(ndium.xp.asarray(Offer(peer.put(values))) + 1), values + 1)


def attempt(name: str, check: Callable[..., None], *libraries: Contender) -> None:
    name = f"{', then '.join(sys.argv[1:])}: {name}"
    if journal.is_wanted(name) and journal.claim(name):
        with journal.item(name, 90) as facts:
            check(*libraries)
            facts |= {"files": loaded()} if check is uses_vendor_libraries else {}


def main() -> None:
    libraries = {}
    for name in sys.argv[1:]:
        libraries[name] = Ndium("cpu") if name == "ndium" and journal.REHEARSING else BY_NAME[name]()
        attempt(f"{name} computes", uses_vendor_libraries, libraries[name])
    attempt(f"{sys.argv[1]} still computes", uses_vendor_libraries, libraries[sys.argv[1]])
    attempt("each family of libraries is from one place", lambda: expect_unmixed(loaded()))
    ndium = libraries.pop("ndium")
    [peer] = libraries.values()
    for direction, pair in (("from ndium", (ndium, peer)), ("to ndium", (peer, ndium))):
        for check in (
            types_cross,
            a_transpose_crosses,
            memory_is_shared,
            the_taker_waits_for_queued_work,
            memory_outlasts_the_taker_s_work,
        ):
            attempt(f"{check.__name__} {direction}", check, *pair)
    attempt("a_read_only_array_crosses", a_read_only_array_crosses, ndium, peer)
    if not journal.REHEARSING:
        attempt("the_cuda_array_interface_works", the_cuda_array_interface_works, ndium, peer)


main()
