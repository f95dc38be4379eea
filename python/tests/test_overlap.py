"""Writing to an array that shares memory with an input gives what a copy of the input would."""

import operator

import ndium as xp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import (
    assert_same,
    host_only,
    ours,
    twins,
)

VIEWS = [
    lambda x: x,
    lambda x: x.T,
    lambda x: x[::-1],
    lambda x: x[:, ::-1],
    lambda x: x[0],
    lambda x: x[:, :1],
    lambda x: x[1, 1, ...],
]


@st.composite
def windows(draw):
    """Two square windows on one array, the second turned or narrowed."""
    n, steps = draw(st.sampled_from([2, 5, 128, 200])), st.sampled_from([1, 1, 2])
    whole = np.arange((2 * n + 2) ** 2).reshape(2 * n + 2, -1) % 1000

    def window():
        starts, step = (draw(st.integers(0, 2)), draw(st.integers(0, 2))), draw(steps)
        return tuple(slice(start, start + n * step, step) for start in starts)

    first, second, view = window(), window(), draw(st.sampled_from(VIEWS))
    return whole.astype(draw(st.sampled_from(["int32", "float64"]))), first, lambda x: view(x[second])


@pytest.mark.parametrize("update", [operator.iadd, operator.imul, lambda a, b: operator.setitem(a, ..., b)])
@given(windows())
def test_in_place(update, case):
    expected, first, second = case
    x = ours(expected)
    update(x[first], second(x))
    update(expected[first], second(expected).copy())
    assert_same(x, expected)


@given(twins(), twins(shape=()))
def test_in_place_converts_within_a_kind(x, other):
    try:
        with np.errstate(all="ignore"):
            np.add(x.numpy, other.numpy, out=x.numpy)
    except TypeError:
        with pytest.raises(TypeError, match="in place"):
            operator.iadd(x.ndium, other.ndium)
    else:
        assert operator.iadd(x.ndium, other.ndium) is x.ndium
    assert_same(x.ndium, x.numpy)


def test_indices_and_masks_may_be_the_array_itself():
    x = ours([2, 0, 1])
    x[x] = ours([7, 8, 9])
    assert x.tolist() == [8, 9, 7]
    mask = ours(np.arange(5000) < 2500)
    mask[mask[::-1]] = True
    mask[mask[::-1]] = False
    assert not mask.any()


def test_a_product_in_place():
    a = ours([[1.0, 2.0], [3.0, 4.0]])
    a @= a
    assert a.tolist() == [[7, 10], [15, 22]]
    xp.blas.gemm(1, a, a.T, 0, a)
    assert a.tolist() == [[149, 325], [325, 709]]


@host_only
def test_two_imports_of_one_memory_overlap():
    memory = np.arange(10_000, dtype="int32")
    expected = memory[1:] + memory[:-1]
    later = xp.asarray(memory[1:])
    later += xp.from_dlpack(memory[:-1])
    np.testing.assert_array_equal(memory[1:], expected)


@host_only
def test_another_type_at_the_same_address_overlaps():
    memory = np.arange(10_000, dtype="int64")
    halves = memory.view("int32")[:10_000]
    expected = memory + halves
    operator.iadd(xp.asarray(memory), xp.asarray(halves))
    np.testing.assert_array_equal(memory, expected)


@host_only
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["u1", "u2", "u8"]), st.integers(0, 5), st.integers(1, 4), st.integers(0, 4)
        ),
        min_size=2,
        max_size=2,
    )
)
def test_no_shared_byte_is_missed(cuts):
    memory = np.zeros(32, "u8")
    a, b = (memory.view(dtype)[start::step][:count] for dtype, start, step, count in cuts)
    assert xp.may_share_memory(a, b) or not np.shares_memory(a, b)
    assert not xp.may_share_memory(memory[::2], memory[1::2])


def test_what_repeats_an_element_is_read_only():
    overlapping = np.lib.stride_tricks.as_strided(np.zeros(3), (2, 2), (8, 8))
    for x in (
        xp.broadcast_to(ours([1.0]), (3,))[1:],
        xp.asarray(overlapping),
        xp.asarray(b"ab"),
        ours([1.0]).imag,
    ):
        with pytest.raises(ValueError, match="read-only"):
            x += 1
        with pytest.raises(ValueError, match="read-only"):
            x[[0]] = 1
