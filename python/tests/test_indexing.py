"""Reading and writing by every kind of index, against NumPy."""

import ndium as xp
import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from support import (
    INTEGERS,
    assert_same,
    axis_of,
    narrower,
    ours,
    shapes,
    twins,
)


@st.composite
def keys(draw, shape):
    """A tuple of slices, positions, new axes, arrays and masks. A few are out of range or do not fit."""
    rng, common = (
        np.random.default_rng(draw(st.integers(0, 2**32))),
        draw(shapes(max_rank=2).filter(lambda s: sum(s) < 12)),
    )
    ends, key, axis = st.none() | st.integers(-9, 9), [], 0
    while axis < len(shape) and draw(st.integers(0, 9)):
        extent, kind = (
            shape[axis],
            draw(st.sampled_from(["slice", "at", "array", "array", "mask", "new", "rest"])),
        )
        if kind == "slice":
            key.append(slice(draw(ends), draw(ends), draw(st.sampled_from([None, 1, 2, -1, -3]))))
        elif kind == "at":
            key.append(draw(st.integers(-extent, max(extent - 1, 0))))
        elif kind == "array":
            dtype, slack = np.dtype(draw(st.sampled_from(INTEGERS))), draw(st.integers(0, 19)) == 0
            least = -extent * (dtype.kind == "i")
            key.append(
                np.asarray(rng.integers(least, max(extent + slack, 1), draw(narrower(common)))).astype(dtype)
            )
        elif kind == "mask":
            rank = draw(st.integers(0, len(shape) - axis))
            key.append(np.asarray(rng.random(shape[axis : axis + rank]) < 0.5))
            axis += rank - 1
        elif kind == "new" or any(item is ... for item in key):
            key.append(None)
            axis -= 1
        else:
            key.append(...)
            axis = draw(st.integers(axis, len(shape))) - 1
            key.extend(slice(None) for _ in range(axis + 1, len(shape) - 1))
            axis = max(axis, len(shape) - 2)
        axis += 1
    return tuple(key)


def converted(key):
    return tuple(ours(item) if isinstance(item, np.ndarray) else item for item in key)


def chosen(x, key):
    """What NumPy reads, or None if it refuses. It checks no index if it reads nothing, where ndium may."""
    try:
        expected = np.asarray(x.numpy[key])
    except IndexError:
        return None
    if expected.size == 0:
        try:
            x.ndium[converted(key)]
        except IndexError as error:
            assume("out of range" not in str(error))
    return expected


pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@settings(max_examples=10 * settings.default.max_examples)
@given(twins(), st.data())
def test_reading(x, data):
    key = data.draw(keys(x.numpy.shape))
    if (expected := chosen(x, key)) is not None:
        assert_same(x.ndium[converted(key)], expected)
    elif x.numpy.size:
        with pytest.raises(IndexError):
            x.ndium[converted(key)]


@settings(max_examples=10 * settings.default.max_examples)
@given(twins(least=1), st.data())
def test_writing(x, data):
    key = data.draw(keys(x.numpy.shape))
    if (expected := chosen(x, key)) is None:
        with pytest.raises(IndexError):
            x.ndium[converted(key)] = 1
    else:
        values = data.draw(twins([x.numpy.dtype], shape=data.draw(narrower(expected.shape))))
        x.ndium[converted(key)] = values.ndium
        # The last value for a place wins. NumPy promises that only for one axis of indices.
        places = np.arange(x.numpy.size).reshape(x.numpy.shape)[key]
        for place, value in zip(
            np.ravel(places), np.broadcast_to(values.numpy, expected.shape).ravel(), strict=True
        ):
            x.numpy.flat[place] = value
    assert_same(x.ndium, x.numpy)


@given(twins(min_rank=1, least=1), st.data())
def test_along_an_axis(x, data):
    axis = data.draw(axis_of(x.numpy))
    order = np.argsort(np.random.default_rng(0).random(x.numpy.shape), axis).take(
        range(data.draw(st.integers(0, x.numpy.shape[axis]))), axis
    )
    assert_same(xp.take_along_axis(x.ndium, ours(order), axis=axis), np.take_along_axis(x.numpy, order, axis))
    assert_same(xp.take(x.ndium, ours([-1, 0]), axis=axis), np.take(x.numpy, [-1, 0], axis))
    xp.put_along_axis(x.ndium, ours(order), 1, axis)
    np.put_along_axis(x.numpy, order, 1, axis)
    assert_same(x.ndium, x.numpy)


def test_a_large_write_to_repeated_places_keeps_the_last():
    x = ours(np.zeros(7))
    x[ours(np.arange(300_000) % 7)] = ours(np.arange(300_000.0))
    assert sorted(x.tolist()) == list(range(300_000 - 7, 300_000))


def test_a_slice_writes_through_and_an_element_does_not():
    x = ours([[1, 2], [3, 4]])
    x[:, 0][...] = 0
    x[0, 1], x[1, 1] = x[1, 1], x[0, 1]
    assert x.tolist() == [[0, 4], [0, 2]]


def test_lists_and_numpy_numbers_index():
    x = ours([10, 20, 30])
    assert (x[[2, 0]].tolist(), x[[True, False, True]].tolist(), x[[]].shape) == ([30, 10], [10, 30], (0,))
    assert (x[np.int8(1)].item(), x[range(2)].tolist(), x[True].shape) == (20, [10, 20], (1, 3))


def test_an_error_names_the_index_and_its_axis():
    with pytest.raises(IndexError, match=r"index 7 is out of range for axis 2 of shape \[2, 3, 4\]"):
        ours(np.zeros((2, 3, 4)))[[0, 1], None, 1, [3, 7]]
