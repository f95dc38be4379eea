"""Ufunc objects, the qualifiers of reductions, and the methods of arrays, beside NumPy's."""

import collections
import decimal
import pickle

import ndium as xp
import numpy as np
import pandas as pd
import pytest
from support import assert_close, host_only, ours, theirs

CALLS = """add(x, v, out=y); add(x, 1, y, where=x > 0); add(n, n, out=y); sqrt(n * n, dtype='f4')
add(x, v, order='F'); add(x, 0.5, out=n, casting='unsafe'); subtract(x[::-1], x, out=x)
negative(x, out=(y,), where=[True, False, True, True]); less(x, v, out=y); less(x, v, dtype=bool)
abs(z.astype('c8'), dtype='f4'); add(1, 2, out=...); multiply(2, v, out=y); divmod(n, 3); divmod(x, 2, out=(x, y))
divmod(n, 4, n, None); modf(x); frexp(x); ldexp(x, n); gcd(n, 6); lcm(n, 4); spacing(x); bitwise_count(n)
logaddexp2(x, v); exp2(n); fmax(h, v); rint(n); deg2rad(n); maximum(z, 1); z < z[0]; n // -3; n % 2**60
add.reduce(x); add.reduce(x, None, initial=2); add.reduce(n, (0, 1), 'f4'); add.reduce(x, 1, where=x > 0)
add.reduce(x, out=v); subtract.reduce(x, 1); divide.reduce(x + 0.1, 0, keepdims=True); bitwise_xor.reduce(n, None)
bitwise_and.reduce(n[:0]); gcd.reduce(n, 1); logaddexp.reduce(x); hypot.reduce(x, 1); logical_xor.reduce(x > 0)
fmin.reduce(h, 1); power.reduce(abs(n[:2])); maximum.reduce(x, where=x < 0, initial=-9); add.accumulate(n, 1)
maximum.accumulate(x); subtract.accumulate(x, 1); bitwise_or.accumulate(n.ravel())
logical_and.accumulate(x > -1, 1); logaddexp.accumulate(v); multiply.accumulate(x, out=y)
add.reduceat(x, [0, 1, 3], 1); maximum.reduceat(v, [2, 0, 1]); bitwise_or.reduceat(n, [0, 2]); add.outer(v, n)
less.outer(v, 1); add.at(v, [0, 0, 3], 1); subtract.at(x, (slice(None), [1, 1]), 2.5); negative.at(v, [1, 1, 2])
bitwise_xor.at(n, [0, 0, 1], n[2]); maximum.at(v, [0, 1, 0], [5, -9, 7]); divide.at(v, [2, 2], 2)
sum(x, 0, None, v); sum(x, where=x > 0, initial=1); sum(v[0], 0); prod(n, 1, initial=2); mean(x, 1, where=x > -1)
var(x, 0, ddof=1); std(x, 1, mean=x[:, :1]); std(x, correction=1); ptp(n, 0); min(x[:0], 0, initial=3); max(z)
argmin(z, 1); all(x, where=x > 0); nansum(h, 1, initial=1); nanmean(h, where=x < 2); nanmax(h, 0, v); nancumsum(h)
cumsum(n, 0, out=y); cumprod(x, dtype='f4'); clip(x, -1, v, y); clip(x, a_min=0, a_max=None); where(x > 0)
dot(x, v); dot(2, x); dot(x[None], x.T[None]); outer(x, v > 0); matmul(x, x.T, dtype='f4'); matvec(x, x)
vecmat(z[:, 0], x); vecdot(x, x, axis=0, keepdims=True); matmul(x, x, axes=[(1, 0), (0, 1), (1, 0)])
concatenate([x, n], None); concatenate([v[:2]] * 2, 0, v); full_like(x, v); zeros_like(x.T).strides
array(x, ndmin=3); array(x, order='F').strides; copy(x.T).strides; reshape(x, (2, 6), 'F')
x.reshape(6, 2, order='F'); x.T.astype('f4', order='C').strides; x.T.copy('A').strides; x.T.flat[5]
x.T.flat[1::3]; x.T.flat[[0, -1]]; x.T.flat.__setitem__(slice(7), [1, 2]); setattr(x, 'flat', v[:3])
setattr(x, 'shape', (2, 6)); list(x.T.flat); x.item(5); x.item(1, 2); x.sort(0); n.put([0, 5], 7)
x.compress([0, 1], 1); x.take([9], mode='wrap'); x.trace(1); x.round(1); n.byteswap(); x[::2].view('u4')
x.flags['C_CONTIGUOUS']; x[1].flags.owndata; x.T.base is x; x.T.tobytes('F') == x.tobytes()
ndarray((2, 3), int).shape"""


def outcome(call, module, convert):
    x = np.array([[1.5, -2, 0.25, 3], [-0.5, 2, -1.25, 1], [4, 0.75, -3, 2.5]])
    arrays = {"x": x, "y": x * 0 + 7, "v": x[1] + 1, "n": (x * 4).astype(int), "z": x.round() + 1j * x[::-1]}
    arrays = {
        name: convert(value).copy() for name, value in (arrays | {"h": np.where(x == 2, np.nan, x)}).items()
    }
    result = eval(call, {name: getattr(module, name) for name in set(xp.__all__) & set(dir(np))} | arrays)
    results = [*(result if isinstance(result, tuple | list) else [result]), *arrays.values()]
    return results, [name for name, value in arrays.items() if value is result]


@pytest.mark.parametrize("call", CALLS.replace("\n", "; ").split("; "))
def test_as_numpy_does(call):
    (got, same), (expected, theirs_same) = outcome(call, xp, ours), outcome(call, np, np.array)
    assert same == theirs_same
    for x, y in zip(got, expected, strict=True):
        assert isinstance(x, xp.Array) == isinstance(y, np.ndarray)
        if isinstance(y, np.ndarray | np.generic):
            assert_close(ours(theirs(x)), y, 8, 1)
        else:
            assert x == y


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("add(x, 1, out=[0])", TypeError, "only an array can be written"),
        ("add(x, 1, out=x[0, 0])", TypeError, "only an array can be written"),
        ("add(x, 1, out=v)", ValueError, "broadcast"),
        ("add(x, 1, x, out=x)", TypeError, "both by position and by name"),
        ("add(x)", TypeError, "takes from 2 to 3"),
        ("add(x, 1, axis=0)", TypeError, "unexpected keyword argument 'axis'"),
        ("add(x, 1, casting='any')", ValueError, "casting must be"),
        ("add(x, 1, out=broadcast_to(v, x.shape))", ValueError, "read-only"),
        ("subtract.reduce(x, None)", ValueError, "the order matters"),
        ("subtract.reduce(x[:0])", ValueError, "no identity"),
        ("sqrt.reduce(x)", ValueError, "two operands"),
        ("add.reduceat(v, [4])", IndexError, "4"),
        ("max(x, where=x > 0)", ValueError, "initial"),
        ("setattr(x.T, 'shape', 12)", AttributeError, "needs a copy"),
        ("x.T.flat[12]", IndexError, "out of range"),
        ("x.setflags(write=False) or x.fill(0)", ValueError, "read-only"),
        ("broadcast_to(v, (2, 4)).setflags(write=True)", ValueError, "coincide"),
        ("x[0].resize(9)", ValueError, "does not own"),
    ],
)
def test_a_mistake_is_named(call, error, message):
    with pytest.raises(error, match=message):
        outcome(call, xp, ours)


def test_a_ufunc_describes_itself():
    for name in ("add", "arctan2", "divmod", "logical_and", "logaddexp", "bitwise_and", "sqrt"):
        own, other = getattr(xp, name), getattr(np, name)
        assert all(
            getattr(own, key) == getattr(other, key) for key in ("__name__", "nin", "nout", "identity")
        )
        assert pickle.loads(pickle.dumps(own)) is own and repr(own) == repr(other)
    assert "ff->f" in xp.add.types and xp.divide.resolve_dtypes((xp.int8, int, None)) == (xp.float64,) * 3


def test_resizing_in_place():
    x = ours([1, 2, 3]).copy()
    x.resize(2, 2)
    assert x.tolist() == [[1, 2], [3, 0]]


def test_what_an_array_can_be_made_of():
    assert xp.array(["1.5", None, decimal.Decimal(2)], float)[::2].tolist() == [1.5, 2]
    assert xp.array([collections.deque("12"), ["3", "4"]], int).tolist() == [[1, 2], [3, 4]]
    assert xp.array([1, 2**63 + 1]).tolist() == [1, 2**63 + 1]
    with pytest.raises(TypeError, match="cannot be a str"):
        xp.array(["1"])


@host_only
def test_a_series_keeps_its_labels_and_its_own_rules():
    series = pd.Series([1.0, np.nan, 4.0], list("abc"))
    pd.testing.assert_series_equal(xp.sqrt(series), np.sqrt(series))
    pd.testing.assert_series_equal(xp.add(xp.ones(3), series), series + 1)
    assert xp.mean(series) == np.mean(series) == 2.5
