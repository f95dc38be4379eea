"""A reduction or a full index gives a number that nothing can change."""

import copy
import fractions
import json
import math
import numbers
import operator
import pickle
import statistics
from collections.abc import Iterable, Sized

import ndium as xp
import numpy as np
import pytest
from support import ALL, DEVICE, assert_same, host_only, ours, run, sample, theirs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_a_random_walk_keeps_every_position():
    position, path = ours([0.0])[0], []
    for step in ours([[1.0, 1.0], [-3.0, -1.0], [4.0, 4.0]]):
        position += step.mean()
        path.append(position)
    assert [float(place) for place in path] == [1, -1, 3]


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64", "uint64"])
def test_a_scalar_index_gives_a_view(dtype):
    table, scores = ours(np.zeros((3, 3), int)), ours([[1, 9, 2], [7, 0, 0], [1, 9, 2]])
    for label, row in zip(ours([2, 0, 2], dtype), scores, strict=True):
        table[label][row.argmax()] += 1
        table[label, :][2] -= 1
    assert table.tolist() == [[1, 0, -1], [0, 0, 0], [0, 2, -2]]


STATISTICS = "all argmax average count_nonzero cov entropy logsumexp max median nanmean nanstd std"
COMPUTED = {
    "index": lambda m, v, s: m[1, 0],
    "index by arrays": lambda m, v, s: v[s.astype("int64")],
    "iteration": lambda m, v, s: next(iter(v)),
    "unstack": lambda m, v, s: xp.unstack(v)[0],
    "operator": lambda m, v, s: s + 1,
    "function": lambda m, v, s: xp.exp(s),
    "converting function": lambda m, v, s: xp.add(s, s.astype("int8")),
    "activation": lambda m, v, s: xp.nn.relu(s),
    "round": lambda m, v, s: s.round(1),
    "clip": lambda m, v, s: xp.clip(s, 0, 1),
    "fused": lambda m, v, s: xp.fuse(lambda x: (x * x).sum() + 1)(v),
    "all axes by name": lambda m, v, s: m.sum((0, 1)),
    "sum with a type": lambda m, v, s: m.sum(dtype="float32"),
    "product": lambda m, v, s: v @ v,
    "einsum": lambda m, v, s: xp.einsum("ii", m),
    "take": lambda m, v, s: xp.take(v, ours(1)),
    "searchsorted": lambda m, v, s: xp.searchsorted(v, 1.5),
    "searchsorted across signs": lambda m, v, s: xp.searchsorted(v.astype("uint64"), s.astype("int64")),
    "quantile": lambda m, v, s: xp.quantile(v, 0.3),
    "slogdet": lambda m, v, s: xp.linalg.slogdet(m)[1],
    "rank": lambda m, v, s: xp.linalg.lstsq(m, v)[2],
    "astype": lambda m, v, s: v[0].astype("int32"),
    "copy": lambda m, v, s: v[0].copy(),
    "real": lambda m, v, s: (v[0] * 1j).real,
    "numpy.interp": lambda m, v, s: np.interp(1.5, v, v),
    "numpy.add.reduce": lambda m, v, s: np.add.reduce(v),
    "numpy.sin": lambda m, v, s: np.sin(s),
    **{f"ndium.{name}": lambda m, v, s, name=name: getattr(xp, name)(v) for name in STATISTICS.split()},
    **{
        f"linalg.{name}": lambda m, v, s, name=name: getattr(xp.linalg, name)(m)
        for name in ["cond", "det", "matrix_norm", "matrix_rank", "norm", "trace", "vector_norm"]
    },
    **{
        f"numpy.{name}": lambda m, v, s, name=name: getattr(np, name)(m)
        for name in ["argmin", "average", "mean", "median", "nansum", "ptp", "std", "sum", "trace"]
    },
}
MADE = {
    "asarray": lambda m, v, s: xp.asarray(v[0]),
    "zeros": lambda m, v, s: xp.zeros((), device=DEVICE),
    "zeros_like": lambda m, v, s: xp.zeros_like(v[0]),
    "ellipsis": lambda m, v, s: v[0, ...],
    "reshape": lambda m, v, s: v[:1].reshape(()),
    "squeeze": lambda m, v, s: v[:1].squeeze(),
    "transpose": lambda m, v, s: s.T,
    "copy": lambda m, v, s: s.copy(),
    "astype": lambda m, v, s: s.astype("float32"),
    "real": lambda m, v, s: s.astype("complex128").real,
    "where": lambda m, v, s: xp.where(s > 0, s, 0),
    "pickle": lambda m, v, s: pickle.loads(pickle.dumps(s)),
}


def operands():
    return ours([[2.0, 1.0], [1.0, 3.0]]), ours([1.0, 2.0]), ours(1.0)


@pytest.mark.parametrize("name", COMPUTED)
def test_what_is_computed_is_a_scalar(name):
    result = COMPUTED[name](*operands())
    assert isinstance(result, xp.Scalar)
    assert result.device == DEVICE
    with pytest.raises(TypeError):
        result[...] = 0


@pytest.mark.parametrize("name", MADE)
def test_what_is_made_or_viewed_stays_an_array(name):
    result = same = MADE[name](*operands())
    result[...] = 4
    result += 1
    assert (type(result), same.item()) == (xp.Array, 5)


@pytest.mark.parametrize("dtype", [*ALL, "bfloat16"])
def test_a_scalar_has_its_value_and_an_array_s_attributes(dtype):
    x = ours([1, 0]).astype(dtype)
    one = x[0]
    x[0] = 0
    assert (one.item(), one.tolist(), complex(one), bool(one)) == (1, 1, 1, True)
    assert (one.dtype, one.shape, one.strides, one.ndim, one.size) == (dtype, (), (), 0, 1)
    assert (one.itemsize, one.nbytes, one.flags.writeable) == (x.itemsize, x.itemsize, False)
    assert (
        one.sum() == one.T == one.reshape(1)[0] == one[None, ...].max() == 1
        if "complex" not in dtype
        else one == 1
    )
    assert {1: "found"}[one] == "found"
    assert not isinstance(one, Iterable | Sized)
    for twin in (copy.copy(one), copy.deepcopy(one), pickle.loads(pickle.dumps(one))):
        assert (type(twin), twin.dtype, twin.device, twin.item()) == (type(one), dtype, DEVICE, 1)
    for array in (xp.asarray(one), one[...], one[None], one.reshape(1)):
        array[...] = 0
    assert one == 1
    assert xp.asarray([one, one]).dtype == dtype


def test_scalars_serve_where_python_wants_numbers():
    labels = ours([3, 1, 3])
    two = (labels == 3).sum()
    assert len(set(labels)) == 2
    assert [0] * two == two * [0] == [0, 0]
    assert ("ab" * two, b"ab" * two, (1,) * two) == ("abab", b"abab", (1, 1))
    assert ("abc"[two], list(range(two)), f"{two:03d}", fractions.Fraction(two, 4)) == (
        "c",
        [0, 1],
        "002",
        0.5,
    )
    assert "%d %.1f" % (labels.mean(), two) == "2 2.0"  # noqa: UP031
    assert sorted(labels) == [1, 3, 3]
    assert (round(labels.mean(), 2), math.floor(labels.mean()), divmod(labels[0], 2)) == (2.33, 2, (1, 1))
    assert isinstance(two, numbers.Integral)
    assert isinstance(labels.astype("float32")[0], numbers.Real)
    for other in (labels.mean(), labels.any()):
        with pytest.raises(TypeError):
            operator.index(other)
    nan = ours([np.nan], "float32")[0]
    assert nan in {nan}


@host_only
def test_a_float64_is_a_float():
    x = ours([0.5, 2.5])
    assert isinstance(x.mean(), float)
    assert json.dumps({"mean": x.mean()}) == '{"mean": 1.5}'
    assert statistics.mean(x) == 1.5
    assert (repr(x[0]), str(x[0]), repr(x[0] > 0), repr(x.argmax())) == (
        "float64(0.5)",
        "0.5",
        "bool(True)",
        "int64(1)",
    )
    assert x[0] / 0 == math.inf
    # Unlike a Python float, it has a precision of its own.
    assert (x.astype("float32") * x[0]).dtype == "float64"


@pytest.mark.parametrize("first", ALL)
def test_scalars_compute_the_bits_that_arrays_do(first):
    rng = np.random.default_rng(0)
    functions = [operator.add, operator.mul, operator.truediv, operator.pow, operator.eq]
    for second in ALL if DEVICE == "cpu" else [first]:
        a, b = (ours(sample(rng, 4, dtype)) for dtype in (first, second))
        for function in [
            *functions,
            lambda a, b: xp.exp(a),
            lambda a, b: abs(a) < abs(b),
            lambda a, b: a * 2.5,
        ]:
            for i in range(len(a)):
                assert_same(function(a[i], b[i]), theirs(function(a, b))[i])


def test_scalars_of_two_signs_compare_exactly():
    assert ours([2**63 - 1])[0] < ours([2**63], "uint64")[0]


def test_a_scalar_from_the_host_goes_with_any_device():
    x, half = ours([2.0, 4.0]), xp.asarray([0.5], dtype="float32")[0]
    x[0] = half
    x *= half
    assert_same(xp.where(x > half, half, x), [0.25, 0.5])
    assert_same(xp.searchsorted(x, half), 1)


@host_only
def test_to_numpy_a_scalar_is_a_number():
    x, a = ours([1.0, 3.0]), np.ones(2, "float32")
    for result in (
        a * x[1],
        x[1] * a,
        np.maximum(a, x[1]),
        np.linspace(x.min() * 3, x.max(), 2),
        np.array([x[1]] * 2),
    ):
        assert (type(result), result.dtype, result.tolist()) == (np.ndarray, "float64", [3, 3])
    assert np.histogram(a, 2, (0, x.argmax()))[0].tolist() == [0, 2]
    assert_same(np.add(x[0], x), [2.0, 4.0])
    assert_same(np.where(x > 2, x[0], x[1]), [3.0, 1.0])


def test_a_scalar_is_cast_where_it_is_stored():
    x = ours([0, 0, 0], "uint8")
    x[0], x[1], x[2] = ours([300])[0], ours([300.0])[0], ours([np.nan])[0]
    assert x.tolist() == [44, 255, 0]


def test_a_scalar_is_no_place_to_write():
    one = ours([1.0])[0]
    for write in (lambda: one.fill(2), lambda: xp.blas.scal(2, one), lambda: np.add(1, 1, out=one)):
        with pytest.raises((TypeError, ValueError)):
            write()
    assert one == 1


def test_one_of_numpy_s_scalars_is_copied():
    x = xp.asarray(np.float32(1))
    x += 1
    assert (x.item(), x.dtype) == (2, "float32")


@host_only
@pytest.mark.parametrize("dtype", ALL)
def test_numpy_reads_a_scalar_as_its_own(dtype):
    values = sample(np.random.default_rng(1), 40, dtype)
    found = list(ours(values))
    np.testing.assert_array_equal(np.array(found), values, strict=True)
    assert all(isinstance(x, xp.Scalar) for x in (found[0] * values[1], found[0].real, found[0].copy()))


@host_only
def test_numpy_reads_the_value_of_a_boolean():
    yes, no = ours([True, False])
    assert [np.True_ & yes, np.False_ | yes, np.False_ ^ yes, np.bool(yes), np.bool(no)] == [1, 1, 1, 1, 0]
    assert np.arange(2)[[no, yes]].tolist() == [1]


def test_a_class_with_a_field_of_another_kind_cannot_hold_scalars():
    run("""if True:
        import types, ndium
        other, pointer = types.ModuleType("other"), type("Pointer", (), {"__slots__": ("target",)})
        vars(other).update({name: pointer for name in dir(ndium)})
        ndium._core.derive_scalars(other)
        assert not isinstance(ndium.int64(1), pointer)
    """)
