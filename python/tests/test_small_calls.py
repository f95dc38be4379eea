"""Small calls are answered in front of the general path. They must give what that does, and what NumPy does."""

import copy
import gc
import inspect
import pickle
import re
import sys
import weakref

import ndium as xp
import numpy as np
import pytest
from ndium._quick import GENERAL
from support import ALL, host_only, run, sample

pytestmark = host_only

# `a` and `b` are vectors and `m` a matrix. `s` and `t` are scalars, `n` is one of NumPy's, and `p` a Python number.
EXACT = """a[i] | m[i, j] | m[i] | m[i:, ::j] | m[..., i] | m[None, ..., i] | m[..., i, j] | m[..., ...]
m[:, None, i] | a[ids] | m[ids] | m[ids, ids] | a[[i, j]] | a[a != 0] | m[a != 0] | a[ids[0]] | list(a) | list(m)
m.tolist() | len(m) | a[i] = s | a[1:] = a[:-1] | m[:, i] = a | a[ids] = a[0] | a[ids] = a[:3].copy()
m[ids, ids] = a[:3] | a + b | a - s | n * a | a * n | p - a | a < p | a == b | s + t | s * n | s - p | s < t
s == p | -s | s ** 2 | a & b | s|t | a *= a | a += a[::-1] | m[:, i] -= m[j] | m += a | xp.add(a, b)
xp.negative(a) | xp.less(p, a) | xp.logical_and(a, b) | xp.add(a, a, out=a) | xp.multiply(a[::-1], a, a)
xp.subtract(a, m[0], out=m[:, 0]) | xp.less(a, a[0], out=a) | xp.zeros((i, 2), a.dtype) | xp.ones(i, dtype=int)
xp.zeros_like(m) | xp.ones_like(m.T, float) | xp.arange(i, j) | xp.array(m) | xp.array([p, 1])
xp.array([[1, p], [2, 3]]) | xp.array([[1.5, p], [2]]) | xp.array([a, b]) | xp.array([s, t]) | a.copy() | m.copy()
m.reshape(-1) | m.reshape(i, -1) | m.ravel() | xp.flip(a) | m.T | a.item(i) | xp.concat([a, b])
xp.concat((m, m), None) | xp.concat([m, m], axis=i) | xp.hstack([a, b]) | xp.append(a, p) | xp.where(a != 0, a, b)
xp.where(a != 0, p, a) | a.any() | m.all(axis=i) | m.max(i, keepdims=True) | a.argmin() | xp.outer(a, b)
a.astype(complex) | bool(s) | xp.searchsorted(xp.arange(4), p)"""
# These round, or differ from NumPy by design.
OTHERS = """a / b | s / t | s / p | s // t | s % p | a // p | abs(s) | s << t | xp.sqrt(s) | xp.sqrt(a)
xp.exp(p) | float(s) | int(s) | a @ b | m @ a | a.dot(m) | xp.matmul(m, m) | m.sum(axis=i) | a.prod() | m.mean(i)
a.std() | m.var(axis=0) | a.clip(p, 2) | a[i] = p | a[i] = n | a[:] = p | a += p | a /= b | a.astype(int)
xp.array([p, p], dtype=int) | xp.maximum(a, n) | m[i] = m[:, j] | xp.reshape(m, (j, 8))"""


def statements(text):
    return text.replace("\n", " | ").split(" | ")


def outcome(statement, module, seed):
    """All that a statement gives and leaves behind, or the class of its error."""
    rng = np.random.default_rng(seed)
    first = rng.choice([*ALL, "float64", "float64", "int64", "int64"])
    second = first if rng.random() < 0.7 else rng.choice(ALL)
    a, b, m = (module.array(sample(rng, *x)) for x in ((8, first), (8, second), ((4, 4), first)))
    names = {
        "xp": module,
        "a": a[:: rng.choice([-2, 2])] if seed % 2 else a[:4],
        "b": b[:4],
        "s": a[0],
        "t": b[0],
    }
    names |= {
        "m": m.T if seed % 3 == 0 else m,
        "ids": module.array(rng.integers(-4, 5, 3)),
        "n": sample(rng, 1, second)[0],
    }
    names |= dict(
        zip("ij", rng.integers(-4, 5, 2).tolist(), strict=True), p=[1, 3, 0.5, -2.0, True][seed % 5]
    )
    try:
        with np.errstate(all="ignore"):
            exec(statement if re.search(" [-+*/]?= ", statement) else f"x = {statement}", names)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        return type(error)
    return [np.array(x) for x in (names.get("x", 0), a, m)]


def assert_equal(got, expected, seed):
    if isinstance(got, type) or isinstance(expected, type):
        assert got is expected, seed
        return
    for x, y in zip(got, expected, strict=True):
        np.testing.assert_array_equal(x, y, f"seed {seed}", strict=True)


@pytest.mark.parametrize("statement", statements(f"{EXACT}\n{OTHERS}"))
def test_the_general_path_agrees(statement):
    for seed in range(60):
        # A profile sees every call, so none takes the short way.
        with xp.diagnostics.profile():
            expected = outcome(statement, xp, seed)
        assert_equal(outcome(statement, xp, seed), expected, seed)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("statement", statements(EXACT))
def test_numpy_agrees(statement):
    for seed in range(60):
        got, expected = outcome(statement, xp, seed), outcome(statement, np, seed)
        if isinstance(expected, type):
            assert isinstance(got, type), seed
        elif not any(x.dtype.kind == "c" and not np.isfinite(x).all() for x in expected):
            assert_equal(got, expected, seed)


@pytest.mark.parametrize("statement", statements(EXACT))
def test_nothing_leaks(statement):
    def blocks():
        for seed in range(30):
            outcome(statement, xp, seed)
        gc.collect(0)
        return sys.getallocatedblocks(), sys.getrefcount(xp.Array)

    before = [blocks() for _ in range(2)][-1]
    assert all(now - then < 25 for now, then in zip(blocks(), before, strict=True))


def test_a_built_in_function_passes_for_the_one_behind_it():
    for front, general in GENERAL.items():
        assert front.__doc__ == inspect.getdoc(general)
        assert list(inspect.signature(front).parameters) == list(inspect.signature(general).parameters)
        assert pickle.loads(pickle.dumps(front)) is copy.deepcopy(front) is front


def test_an_array_outlives_its_changes_of_shape_and_its_weak_references_do_not():
    x = xp.arange(6)
    view, reference = x[1:], weakref.ref(x)
    for shape in [(2, 3), (3, 2), 6] * 3:
        x.shape = shape
    assert view.base is x and x.base is None and reference() is x
    del x
    assert view.tolist() == [1, 2, 3, 4, 5] and reference() is not None
    del view
    assert reference() is None


def test_scalars_that_were_made_before_numpy_came_become_its_too():
    run("""if True:
        import ndium as xp
        kept = [list(xp.arange(200).astype(dtype)) for dtype in ("int16", "float64", "complex128")]
        del kept[0][::2], kept[1][50:]
        import numpy as np
        assert all(isinstance(x, np.number) and isinstance(x, xp.Scalar) for some in kept for x in some)
        assert [sum(some) for some in kept] == [10000, 1225, 19900] and isinstance(kept[1][0], float)
    """)


def test_only_a_temporary_is_overwritten():
    x = xp.ones(1 << 16)
    held = np.empty(1, object)
    held[0] = x + 1

    def named(y):
        z = y + 1
        return 2 - z * 3, z, (y + 1)[:] + 1, held + 1, [y + 1][0] * 2

    first, z, *_ = named(x)
    assert (first[-1], z[-1], x[-1], held[0][-1]) == (-4, 2, 1, 2)


@pytest.mark.skipif(
    sys.version_info < (3, 14) or sys.platform == "win32", reason="Python cannot tell a temporary"
)
def test_a_formula_takes_the_memory_of_one_array():
    x = xp.ones(1 << 20)
    xp.memory.reset_peak()
    before = xp.memory.statistics()["peak_bytes"]
    assert (1 - 2 * (x + x + x) / x)[0] == -5
    assert xp.memory.statistics()["peak_bytes"] - before < 1.5 * x.nbytes
