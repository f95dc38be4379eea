"""`ndium.testing` passes and fails where NumPy's does."""

import warnings
from math import inf, nan

import ndium as xp
import numpy as np
import pytest
from support import ours

PAIRS = [
    (1, 1), (1, 2), (1.0, 1 + 1e-8), (1.0, 1 + 1e-6), (0.0, -0.0), (nan, nan), (nan, 1.0), (inf, inf), (inf, -inf),
    (1e300, inf), ([1, 2], [1, 2]), ([1, 2], [1, 3]), ([1, 1], 1), ([1, 2], [[1, 2]]), ([1, 2], [1, 2, 3]), ([], []),
    ([], [1]), ([1, nan], [1, nan]), ([1, nan], [nan, 1]), ([1, inf], [2, inf]), ([0, -inf], [1, inf]),
    ([1.0, 2.0], [1, 2]), ([2**62], [2**62 + 1]), ([True], [False]), ([1j], [1j + 1e-9]), ([1j], [1.1j]),
    (np.uint8([1]), np.uint8([2])), (np.float32([0.1]), [0.1]), ([1e-10], [0.0]), ([1.0], [1 + 2e-16]),
]  # fmt: skip


def passes(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("assert_allclose", {}),
        ("assert_allclose", {"rtol": 0, "atol": 1, "equal_nan": False}),
        ("assert_allclose", {"strict": True}),
        ("assert_array_equal", {}),
        ("assert_array_equal", {"strict": True}),
        ("assert_equal", {}),
        ("assert_almost_equal", {}),
        ("assert_array_almost_equal", {"decimal": 5}),
        ("assert_array_less", {}),
    ],
)
def test_the_verdict_is_numpy_s(name, options):
    for a, b in [*PAIRS, *(pair[::-1] for pair in PAIRS)]:
        if name == "assert_array_less" and np.iscomplexobj(a):
            continue
        own, reference = (getattr(module.testing, name) for module in (xp, np))
        assert passes(own, a, b, **options) == passes(reference, a, b, **options), (a, b)
        expected = passes(reference, np.array(a), np.array(b), **options)
        assert passes(own, ours(a), ours(b), **options) == expected, (a, b)


@pytest.mark.parametrize(
    "name", ["assert_approx_equal", "assert_array_almost_equal_nulp", "assert_array_max_ulp"]
)
def test_digits_and_steps(name):
    for a in (1.0, -3e-20, 0.0, 9e9):
        for b in (a, -a, a * (1 + 2e-16), a * (1 + 1e-15), a * (1 + 1e-8), a * (1 + 1e-5), 1e-300, nan):
            assert passes(getattr(xp.testing, name), a, b) == passes(getattr(np.testing, name), a, b), (a, b)


def test_other_objects():
    equal = xp.testing.assert_equal
    equal({"a": [ours([1.0, nan]), "text", None]}, {"a": ([1, nan], "text", None)})
    xp.testing.assert_array_equal(np.array(["a", "b"]), ["a", "b"])
    for a, b in [
        ({"a": 1}, {"b": 1}),
        (["a"], ["b"]),
        (ours([1]), None),
        (ours([1]), ["1"]),
        (None, 0),
        ([1], 1.5),
    ]:
        assert not passes(equal, a, b)
    with pytest.raises(AssertionError, match=r"(?s)item=1.*key='a'.*why.*index \[0, 1\]: 2 against 5"):
        equal({"a": [0, ours([[1, 2]])]}, {"a": [0, [[1, 5]]]}, "why")


def test_calls():
    testing = xp.testing
    assert passes(testing.assert_raises, ValueError, int, "x")
    assert not passes(testing.assert_raises_regex, ValueError, "other", int, "x")
    assert passes(testing.assert_warns, UserWarning, warnings.warn, "x")
    assert not passes(testing.assert_warns, RuntimeWarning, warnings.warn, "x")
    assert not passes(testing.assert_no_warnings, warnings.warn, "x")
    assert not passes(testing.assert_, 0) and not passes(testing.assert_string_equal, "a", "b")
    with testing.assert_no_warnings(), testing.assert_raises(KeyError):
        {}[0]
