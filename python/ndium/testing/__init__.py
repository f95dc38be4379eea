"""Assertions about arrays, with NumPy's names and arguments. They need no NumPy, and take arrays on any device.

>>> assert_allclose([1.0, 2.0], [1.0, 2.0 + 1e-9])
>>> assert_array_equal([1, 2], [1, 3])
Traceback (most recent call last):
AssertionError: Arrays are not equal
Mismatched elements: 1 / 2 (50%)
First mismatch at index [1]: 2 against 3
Max absolute difference among violations: 1
Max relative difference among violations: 0.333333
 ACTUAL: Array([1, 2])
 DESIRED: Array([1, 3])
"""

from ndium.testing._arrays import (
    assert_allclose,
    assert_almost_equal,
    assert_approx_equal,
    assert_array_almost_equal,
    assert_array_almost_equal_nulp,
    assert_array_compare,
    assert_array_equal,
    assert_array_less,
    assert_array_max_ulp,
    assert_equal,
)
from ndium.testing._calls import (
    assert_,
    assert_no_warnings,
    assert_raises,
    assert_raises_regex,
    assert_string_equal,
    assert_warns,
)

__all__ = [
    "assert_",
    "assert_allclose",
    "assert_almost_equal",
    "assert_approx_equal",
    "assert_array_almost_equal",
    "assert_array_almost_equal_nulp",
    "assert_array_compare",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_max_ulp",
    "assert_equal",
    "assert_no_warnings",
    "assert_raises",
    "assert_raises_regex",
    "assert_string_equal",
    "assert_warns",
]
