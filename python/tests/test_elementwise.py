"""Element-wise functions and type promotion, against NumPy."""

import itertools

import ndium as xp
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from support import (
    ALL,
    COMPLEX,
    FLOATS,
    INTEGERS,
    ORDERED,
    assert_close,
    assert_same,
    host_only,
    narrower,
    ours,
    theirs,
    twins,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EXACT_UNARY = [
    "bitwise_invert",
    "ceil",
    "floor",
    "imag",
    "isfinite",
    "isinf",
    "isnan",
    "logical_not",
    "negative",
    "real",
    "signbit",
    "trunc",
]
EXACT_BINARY = [
    "add",
    "subtract",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "bitwise_left_shift",
    "bitwise_right_shift",
    "equal",
    "not_equal",
    "logical_and",
    "logical_or",
    "logical_xor",
]
REAL_BINARY = [
    "multiply",
    "divide",
    "floor_divide",
    "remainder",
    "maximum",
    "minimum",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
]
ROUNDED_UNARY = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "exp",
    "expm1",
    "log",
    "log1p",
    "log2",
    "log10",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]


def compare(name, check, *operands):
    """NumPy and ndium agree on the result, or on there being none for these types."""
    try:
        expected = getattr(np, name)(*(operand[0] for operand in operands))
    except (TypeError, OverflowError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else OverflowError):
            getattr(xp, name)(*(operand[1] for operand in operands))
    else:
        check(getattr(xp, name)(*(operand[1] for operand in operands)), expected)


@st.composite
def pairs(draw, dtypes, edges=True):
    first = draw(twins(dtypes, edges=edges))
    second = draw(twins(dtypes, shape=draw(narrower(first.numpy.shape)), edges=edges))
    return draw(st.permutations([first, second]))


@pytest.mark.parametrize("name", EXACT_UNARY)
@given(twins())
def test_exact_unary(name, x):
    compare(name, assert_same, x)


@pytest.mark.parametrize("name", ["abs", "conj", "positive", "round", "sign", "square"])
@given(twins(INTEGERS + FLOATS))
def test_exact_on_real_numbers(name, x):
    compare(name, assert_same, x)


@pytest.mark.parametrize("name", ROUNDED_UNARY)
@given(twins(ORDERED))
def test_rounded_unary(name, x):
    compare(name, lambda got, expected: assert_close(got, expected, 8), x)


@pytest.mark.parametrize("name", [*ROUNDED_UNARY, "abs", "reciprocal", "sign", "square"])
@given(twins(COMPLEX, edges=False))
def test_complex_unary(name, x):
    assume(np.all(x.numpy.real * x.numpy.imag != 0))
    compare(name, lambda got, expected: assert_close(got, expected, 16), x)


@pytest.mark.parametrize("name", EXACT_BINARY)
@given(pairs(ALL))
def test_exact_binary(name, operands):
    compare(name, assert_same, *operands)


@pytest.mark.parametrize("name", REAL_BINARY)
@given(pairs(ORDERED))
def test_exact_on_pairs_of_real_numbers(name, operands):
    # With an infinity, NumPy floors as Python does, and not as the standard prefers.
    assume(name != "floor_divide" or not any(np.isinf(x.numpy).any() for x in operands))
    compare(name, assert_same, *operands)


@pytest.mark.parametrize("name", ["atan2", "copysign", "heaviside", "hypot", "logaddexp", "nextafter", "pow"])
@given(pairs(FLOATS))
def test_rounded_binary(name, operands):
    ulps = 0 if name in ("copysign", "heaviside", "nextafter") else 8
    compare(
        name, lambda got, expected: assert_close(got, expected, ulps, scale=name == "logaddexp"), *operands
    )


@pytest.mark.parametrize("name", ["add", "subtract", "equal", "less"])
@given(twins(ORDERED), st.sampled_from([True, 3, -3, 200, 2**40, 2**63, 2**70, -(2**70), 0.5]), st.booleans())
def test_a_python_number_has_a_kind_but_no_precision(name, x, number, first):
    assume(x.numpy.dtype != bool or abs(number) < 2**63)
    operands = [(number, number), x]
    compare(name, assert_same, *(operands if first else operands[::-1]))


def test_every_pair_of_types_promotes_as_in_numpy():
    for a, b in itertools.product(ALL, repeat=2):
        assert xp.result_type(a, b) == np.result_type(a, b), (a, b)
        assert xp.can_cast(a, b) == np.can_cast(a, b), (a, b)
    others = [
        xp.result_type(xp.bfloat16, other).name for other in ("float16", "int8", "int16", "complex64", 1.0)
    ]
    assert others == ["float32", "bfloat16", "float32", "complex64", "bfloat16"]


def test_signed_and_unsigned_compare_exactly():
    signed, unsigned = ours([2**63 - 1, -1, 5], "int64"), ours([2**63, 2**64 - 1, 5], "uint64")
    assert (signed < unsigned).tolist() == [True, True, False]
    assert (unsigned == signed).tolist() == [False, False, True]


def test_a_numpy_scalar_keeps_its_type():
    assert (ours([1], "float32") * np.float64(2)).dtype == xp.float64
    assert (ours([1], "float32") * 2.0).dtype == xp.float32


@given(pairs(ALL), st.data())
def test_where(operands, data):
    a, b = operands
    condition = data.draw(twins(["bool"], shape=data.draw(narrower(a.numpy.shape))))
    compare("where", assert_same, condition, a, b)


@given(twins(), st.sampled_from(ALL))
def test_astype(x, dtype):
    source, target = x.numpy.dtype, np.dtype(dtype)
    if source.kind == "c" and target.kind not in "cb":
        with pytest.raises(TypeError, match="imaginary"):
            x.ndium.astype(dtype)
    elif source.kind == "f" and target.kind in "iu":
        info = np.iinfo(target)
        saturated = [0 if v != v else int(min(max(v, info.min), info.max)) for v in x.numpy.ravel().tolist()]
        assert_same(x.ndium.astype(dtype), np.array(saturated, dtype).reshape(x.numpy.shape))
    else:
        assert_same(x.ndium.astype(dtype), x.numpy.astype(dtype))


def test_clip_keeps_the_type():
    x = ours([-100, 0, 100], "int8")
    assert_same(xp.clip(x, -1000, 50), np.int8([-100, 0, 50]))
    assert_same(xp.clip(x, ours([-1000, 5, -1000]), None), np.int8([-100, 5, 100]))
    assert_same(xp.clip(ours([2**64 - 1], "uint64"), ours([-1])), np.uint64([2**64 - 1]))
    assert_same(xp.clip(x, 0.5, 1.5), [0.5, 0.5, 1.5])
    assert_same(xp.clip(ours([1, 2], "float32"), max=ours([np.nan, 1.5])), np.float32([np.nan, 1.5]))
    assert not xp.may_share_memory(xp.clip(x), x)


@host_only
@pytest.mark.parametrize("dtype", ["i1", "f4", "c16"])
def test_results_too_large_for_the_caches(dtype):
    columns = 4099
    shape = (33_000_000 // np.dtype(dtype).itemsize // columns, columns)
    a = np.random.default_rng(0).integers(0, 9, shape, "i1").astype(dtype)
    x, formula = ours(a), lambda a, b, c: a * b + c
    assert np.array_equal(theirs(x + 1), a + 1)
    assert np.array_equal(theirs(x[:, 1:] - x[:, :-1]), a[:, 1:] - a[:, :-1])
    assert np.array_equal(theirs(xp.fuse(formula)(x, x[:, :1], x[0, ::-1])), formula(a, a[:, :1], a[0, ::-1]))
