"""einsum, against NumPy's."""

import ndium as xp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import assert_close, assert_same, ours, theirs, twins


@st.composite
def contractions(draw):
    """Subscripts with diagonals, ellipses and extents that broadcast, and operands for them."""
    extents = {letter: draw(st.sampled_from([0, 1] + [2, 3, 4] * 6)) for letter in "abcAB"}
    spare = draw(st.lists(st.integers(1, 3), max_size=2))
    dtype = draw(st.sampled_from(["bool", "int8", "uint64", "float32", "float64", "complex128"]))
    inputs, operands = [], []
    for _ in range(draw(st.integers(1, 4))):
        letters = draw(st.lists(st.sampled_from(list(extents)), max_size=3))
        own = {letter: draw(st.sampled_from([extent] * 7 + [1])) for letter, extent in extents.items()}
        shape = [own[letter] for letter in letters]
        if draw(st.booleans()):
            place = draw(st.integers(0, len(letters)))
            letters.insert(place, "...")
            shape[place:place] = spare[draw(st.integers(0, len(spare))) :]
        inputs.append("".join(letters))
        operands.append(draw(twins([dtype], shape=tuple(shape), edges=False)))
    subscripts = ",".join(inputs)
    if draw(st.booleans()):
        kept = [letter for letter in extents if letter in subscripts and draw(st.booleans())]
        subscripts += " -> " + "".join(draw(st.permutations([*kept, "..."])))
    return subscripts, operands


@given(contractions())
def test_any_contraction(case):
    subscripts, operands = case
    expected = np.einsum(subscripts, *(x.numpy for x in operands))
    scale = np.max(np.einsum(subscripts, *(abs(x.numpy) for x in operands)), initial=0)
    assert_close(xp.einsum(subscripts, *(x.ndium for x in operands)), expected, 16, float(scale))


@pytest.mark.parametrize(
    "subscripts",
    ["bhqd,bhkd->bhqk", "ab,cd,bd->ca", "abc,cbd->da", "ab,ab->a", "a,b,c", "aab,bcc", "ab,bc,cd,da"],
)
def test_products_of_every_kind(subscripts):
    rng, extents = np.random.default_rng(0), dict(zip("abcdhkq", (5, 3, 7, 9, 2, 6, 4), strict=True))
    shapes = [[extents[letter] for letter in term] for term in subscripts.split("->")[0].split(",")]
    operands = [rng.integers(-5, 6, shape).astype("f4") for shape in shapes]
    assert_same(xp.einsum(subscripts, *map(ours, operands)), np.einsum(subscripts, *operands))


@pytest.mark.parametrize("count", [4, 14])
def test_the_order_avoids_what_memory_could_not_hold(count):
    """Taken from the left, the first two operands would make 10**10 elements."""
    pairs = [
        operand for label in (0, 1, 1, 0) for operand in (xp.ones(10**5, device=ours(0).device), [label])
    ]
    pairs += [ours([1.0, 1.0]), [2]] * (count - 4)
    assert xp.einsum(*pairs, []) == 10**10 * (2 if count > 4 else 1)


def test_types():
    halves = ours(np.full((2, 4096), 64, "f2"))
    # The sums over `j` alone are beyond float16.
    assert_same(xp.einsum("ij,k->ik", halves, ours([2**-8], "f2")), np.full((2, 1), 1024, "f2"))
    assert xp.einsum("i,", ours([1], "f4"), 2.5).dtype == np.einsum("i,", np.float32([1]), 2.5).dtype
    assert xp.einsum("i,i", ours([1], "i1"), ours([1], "u1")).dtype == xp.int16


def test_a_sum_is_no_view_even_of_one_term():
    x = ours(np.eye(2))
    xp.einsum("ijk->ji", x[..., None])[...] = 7
    assert theirs(x).max() == 1


@pytest.mark.parametrize(
    ("subscripts", "message"),
    [
        ("ij,jk->il", "`l`, which no operand has"),
        ("ij,jk->ii", "`i` twice"),
        ("ij", "subscripts for 1 operands, not 2"),
        ("ijk,jk", "operand 0 has 2 axes and 3 subscripts"),
        ("ij,kj", "`j` has the extents 3 and 4"),
        ("ii,jk", "`i` has the extents 2 and 3"),
        ("i1,jk", "`1` is neither a letter"),
        ("ij,jé", "`é` is neither a letter"),
        ("i..,jk", r"`\.` is neither"),
        ("ij,jk->i->k", "`-` is neither"),
        ("...i...,jk", "more than one ellipsis"),
        ("...j,jk->k", "no `...`"),
        ("...,...", "an axis of `...` has the extents 2 and 3"),
    ],
)
def test_a_mistake_is_named(subscripts, message):
    with pytest.raises(ValueError, match=f"einsum: .*{message}"):
        xp.einsum(subscripts, ours(np.ones((2, 3))), ours(np.ones((3, 4))))
