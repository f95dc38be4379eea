"""Views with any strides."""

import ndium as xp
import numpy as np
import pytest
from ndium.lib.stride_tricks import as_strided, sliding_window_view
from support import assert_same, host_only, ours

VALUES = np.arange(24.0)


@pytest.mark.parametrize(
    ("cut", "shape", "strides"),
    [
        (slice(None), (22, 3), (8, 8)),
        (slice(None), (2, 2, 2, 3), (96, 24, 48, 8)),
        (slice(None), (5, 24), (0, 8)),
        (slice(None), (4, 6), None),
        (slice(None, None, -2), None, None),
        (slice(None), (0, 99), (8, 8)),
        # A Toeplitz matrix reaches outside the view, and within what that is a view of.
        (slice(3, 6), (4, 5), (-8, 8)),
    ],
)
def test_the_view_is_numpy_s(cut, shape, strides):
    expected = np.lib.stride_tricks.as_strided(VALUES[cut], shape, strides)
    assert_same(as_strided(ours(VALUES)[cut], shape, strides), expected)


@pytest.mark.parametrize(
    ("shape", "strides"),
    [((25,), (8,)), ((2,), (-8,)), ((23, 3), (8, 8)), ((2,), (4,)), ((2, 2), (8,)), ((2**40, 3), (2**40, 8))],
)
def test_nothing_outside_the_array_is_reached(shape, strides):
    with pytest.raises(ValueError, match="as_strided"):
        as_strided(ours(VALUES), shape, strides)


def test_only_distinct_elements_are_written():
    x = ours(np.zeros((3, 3)))
    as_strided(x, (3,), (32,))[...] = 1
    assert_same(x, np.eye(3))
    sliding_window_view(x, (3, 3), writeable=True)[...] += 1
    assert_same(x, np.eye(3) + 1)
    views = [as_strided(x, (2, 2), (8, 8)), as_strided(x, writeable=False), as_strided(xp.linalg.diagonal(x))]
    assert not any(view.flags.writeable for view in [*views, sliding_window_view(x, 2, 0)])
    with pytest.raises(ValueError, match="windows that overlap"):
        sliding_window_view(x, 2, 0, writeable=True)


@host_only
def test_another_library_s_array_is_shared():
    values = np.arange(6.0)
    as_strided(values[2:], (2,), (-16,))[...] = -1
    assert values.tolist() == [-1, 1, -1, 3, 4, 5]
