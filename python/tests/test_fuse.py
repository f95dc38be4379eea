"""A fused function means what it does unfused."""

import functools
import math
import operator
import types

import ndium as xp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import (
    INTEGERS,
    assert_same,
    host_only,
    narrower,
    ours,
    theirs,
    twins,
)

FORMULAS = [
    lambda a, b: 2 * a + 3 * b * a - b,
    lambda a, b: xp.where(a > b, a, b / 4),
    lambda a, b: xp.exp(xp.astype(a, xp.float64)) ** 2 + abs(b),
    lambda a, b: xp.clip(a, 0, 3) * (a != b),
    lambda a, b: a,
]


@given(st.sampled_from(FORMULAS), twins([*INTEGERS, "float32", "float64"]), st.data())
def test_the_bits_are_those_of_the_eager_form(formula, a, data):
    b = data.draw(twins([*INTEGERS, "float32", "float64"], shape=data.draw(narrower(a.numpy.shape))))
    assert_same(xp.fuse(formula)(a.ndium, b.ndium), theirs(formula(a.ndium, b.ndium)))


def test_scalars_and_captured_values_are_never_stale():
    settings, weights = types.SimpleNamespace(gain=1.0), ours([1.0, 1.0])

    @xp.fuse
    def scaled(x, offset=0.0):
        return x * settings.gain * (weights + 1) + offset

    x = ours([1.0, 2.0])
    assert scaled(x).tolist() == [2, 4]
    settings.gain, weights[0] = 10.0, 0
    assert scaled(x, offset=0.5).tolist() == [10.5, 40.5]


def test_reductions_tuples_and_nesting():
    square = xp.fuse(lambda x: x * x)
    shares, total = xp.fuse(lambda x: (square(x) / square(x).sum(), xp.sum(x)))(ours([3.0, 4.0]))
    assert (shares.tolist(), total.item()) == ([0.36, 0.64], 7)


def test_an_intermediate_can_be_updated():
    @xp.fuse
    def twice(x):
        total = same = x + 1
        total *= 2
        return same

    assert twice(ours([1])).tolist() == [4]


def test_a_long_formula():
    arrays = [ours([float(i)]) for i in range(200)]
    assert xp.fuse(lambda *xs: sum(x * 2 for x in xs))(*arrays).item() == 199 * 200


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x if x > 0 else -x, "cannot branch"),
        (math.sqrt, "cannot branch"),
        (lambda x: max(x, 0), "cannot branch"),
        (lambda x: x @ x, "only element-wise"),
        (lambda x: x[0], "only element-wise"),
        (xp.sort, "only element-wise"),
        (np.asarray, "only element-wise"),
        (lambda x: operator.iadd(x, 1), "cannot write"),
        (lambda x: operator.iadd(ours([1.0]), x), "cannot write"),
    ],
)
def test_what_cannot_be_fused_says_so(function, message):
    with pytest.raises(TypeError, match=message):
        xp.fuse(function)(ours([1.0]))


def test_a_write_cannot_reach_back_to_an_earlier_step():
    # Memory that is NumPy's would be read at once.
    offset, calls = ours([1.0]).copy(), ours([0])

    @xp.fuse
    def shifted(x, changed):
        result = x + offset
        changed()
        return result

    x = ours([2.0]).copy()
    for changed in (offset, x):
        with pytest.raises(TypeError, match="cannot write"):
            shifted(x, functools.partial(changed.fill, 5))
    assert shifted(x, lambda: calls.fill(1)).tolist() == [3]
    offset += 1
    assert (offset.tolist(), calls.tolist()) == ([2], [1])


def test_a_conversion_that_changes_nothing_is_no_copy():
    def bumped(x):
        total = x + 1
        same, other = xp.asarray(total), total.astype(total.dtype)
        same += 10
        other += 100
        return total

    assert xp.fuse(bumped)(ours([1])).tolist() == bumped(ours([1])).tolist() == [12]
    with pytest.raises(TypeError, match="cannot write"):
        xp.fuse(lambda x: operator.iadd(xp.asarray(x), 1))(ours([1]))


def test_a_stand_in_knows_its_shape():
    seen = xp.fuse(lambda x: (len(x), repr(x)))(ours([1.0, 2.0]))
    assert seen == (2, "<tracer from `fuse`, shape=(2,), dtype=float64>")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge, operator.ne])
def test_a_choice_of_one_side_of_its_own_comparison(compare, dtype):
    values = np.array([-np.inf, -1, -0.0, 0, 1, np.nan], dtype)
    arrays = [grid.ravel() for grid in np.meshgrid(values, values, values)]
    for yes, no in np.ndindex(4, 4):
        for left, right in (0, 1), (0, 3), (3, 1):

            def formula(*arrays, where=xp.where, places=(left, right, yes, no)):
                x, y, p, q = ((*arrays, 0.0)[place] for place in places)
                return where(compare(x, y), p, q)

            if (yes, no) != (3, 3):
                got = np.asarray(theirs(xp.fuse(formula)(*map(ours, arrays))))
                assert got.tobytes() == formula(*arrays, where=np.where).tobytes()


@host_only
@pytest.mark.parametrize("through", ["numpy", "borrowed", "lent", "lent meanwhile", "argument", "view"])
def test_a_step_reads_shared_memory_before_another_library_changes_it(through):
    def run(wrap):
        theirs, own = np.ones(2), ours([1.0, 1.0])
        operand = {"numpy": theirs, "borrowed": xp.asarray(theirs), "argument": theirs}.get(through, own)
        if through in ("lent", "view"):
            theirs = np.asarray(own if through == "lent" else own.view("uint64")).view("float64")

        def doubling(x, given):
            for _ in range(3):
                x = x + (given if through == "argument" else operand)
                x += given if through == "argument" else operand
                (np.asarray(own) if through == "lent meanwhile" else theirs)[...] *= 2
            return x

        return wrap(doubling)(ours([0.0, 1.0]), operand).tolist()

    assert run(xp.fuse) == run(lambda function: function) == [14, 15]


@host_only
def test_a_function_that_makes_or_is_lent_its_own_arrays_is_watched():
    captured = ours([1.0])

    def making(x):
        c = np.ones(1)
        x = x + xp.asarray(c)
        c *= 2
        return x

    def borrowing(x):
        x = x + captured
        np.from_dlpack(captured)[0] = 2
        return x

    assert [xp.fuse(function)(ours([0.0])).item() for function in (making, borrowing)] == [1, 1]


@host_only
def test_numpy_s_arrays_are_fused_where_nothing_could_write_them():
    def helper(x, gain=2):
        return np.tanh(x) * math.sqrt(gain)

    def formula(a, b):
        return xp.where(a > b, helper(a), abs(b) + np.float64(1))

    a = np.linspace(0, 1, 100)
    with xp.diagnostics.profile() as profile:
        xp.fuse(formula)(a, xp.asarray(a[::-1]))
    # Two inputs are read and one result is written, beside a few single numbers.
    assert sum(entry.bytes for entry in profile.entries) < 4 * a.nbytes


def test_scalars_in_a_fused_function_are_numbers():
    def normalised(x):
        total = first = x.sum()
        total += 1
        return x / first if total > 2 else x

    assert xp.fuse(normalised)(ours([1.0, 3.0])).tolist() == [0.25, 0.75]


def test_a_fused_function_loses_no_write_to_a_part():
    def through_real(x):
        y = x + 1
        part = y.real
        part += 1
        return y

    def under_a_part(x):
        y = x + 1
        part = y.real
        y += 1
        return part

    for function in through_real, under_a_part:
        assert xp.fuse(function)(ours([1.0])).tolist() == [3]
        with pytest.raises(TypeError, match="cannot write"):
            xp.fuse(function)(ours([1j]))
    z = ours([1j])
    xp.fuse(lambda x: x.imag)(z)[0] = 5
    assert z.tolist() == [5j]
