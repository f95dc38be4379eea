"""NumPy's types, iterators and settings, and its own functions on our arrays."""

import copy
import pickle
import threading

import ndium as xp
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from support import ALL, COMPLEX, FLOATS, INTEGERS, assert_same, host_only, ours, twins

ABSTRACT = "generic number integer signedinteger unsignedinteger inexact floating complexfloating".split()  # noqa: SIM905
RULES = ["no", "equiv", "safe", "same_kind", "unsafe"]


@pytest.mark.parametrize("name", ALL)
def test_a_type_has_numpy_s_attributes_and_ancestors(name):
    own, other = getattr(xp, name), np.dtype(name)
    for attribute in [name for name in dir(other) if not name.startswith("_")]:
        if attribute not in ("type", "newbyteorder"):
            assert getattr(own, attribute) == getattr(other, attribute), attribute
    assert xp.dtype(other.char) is xp.dtype(other.str) is xp.dtype(other) is xp.dtype(other.type) is own
    assert isinstance(own(1), own) and not isinstance(ours([1], name), own)
    for parent in ABSTRACT:
        expected = issubclass(other.type, getattr(np, parent))
        for class_ in (getattr(xp, parent), getattr(np, parent)):
            assert xp.issubdtype(own, class_) == issubclass(own.type, class_) == expected
        assert isinstance(own(1), getattr(xp, parent)) == expected
    for to in ALL:
        assert xp.promote_types(own, to) == np.promote_types(other, to)
        assert [xp.can_cast(own, to, rule) for rule in RULES] == [
            np.can_cast(other, to, rule) for rule in RULES
        ]


@pytest.mark.parametrize("name", [*INTEGERS, *FLOATS, *COMPLEX])
def test_limits(name):
    function = "iinfo" if name in INTEGERS else "finfo"
    own, other = getattr(xp, function)(name), getattr(np, function)(name)
    for attribute in [name for name in dir(other) if not name.startswith("_") and name != "key"]:
        assert getattr(own, attribute) == getattr(other, attribute), attribute
    assert pickle.loads(pickle.dumps(own)) is copy.deepcopy(own) is own


@given(
    twins(max_rank=3),
    st.fixed_dictionaries(
        {},
        optional={
            "precision": st.integers(0, 9),
            "threshold": st.sampled_from([0, 20, 10**6]),
            "edgeitems": st.integers(1, 4),
            "linewidth": st.integers(20, 120),
            "suppress": st.booleans(),
            "sign": st.sampled_from("+- "),
            "floatmode": st.sampled_from(["fixed", "unique", "maxprec", "maxprec_equal"]),
            "nanstr": st.just("NaN"),
        },
    ),
    st.sampled_from([1, 7, 1e-5]),
)
def test_print_options(x, options, divisor):
    with np.errstate(all="ignore"):
        a = np.asarray(x.numpy / divisor) if x.numpy.dtype.kind in "fc" else x.numpy
    # NumPy also keeps room for the sign of an infinity.
    assume(options.get("sign") != " " or np.isfinite(a).all())
    with xp.printoptions(**options), np.printoptions(**options):
        assert xp.array2string(ours(a)) == np.array2string(a)
        assert repr(xp.asarray(a)) == repr(a).replace("array", "Array")
    assert xp.get_printoptions() == np.get_printoptions()


def test_floating_point_errors_raise_only_where_that_is_set():
    x, elsewhere = ours([0.0, 1.0]), []
    with xp.errstate(divide="raise"):
        with pytest.raises(FloatingPointError):
            1 / x
        with xp.errstate(all="ignore"):
            assert_same(1 / x, [np.inf, 1])
        thread = threading.Thread(target=lambda: elsewhere.append(1 / x))
        thread.start()
        thread.join()
    assert_same(elsewhere[0], [np.inf, 1])
    assert set(xp.geterr().values()) == {"ignore"}
    with pytest.raises(FloatingPointError):
        xp.errstate(invalid="raise")(xp.sqrt)(x - 1)
    assert_same(xp.sqrt(x - 1), [np.nan, 0])


@given(twins(edges=False, max_rank=3, least=1), st.sampled_from("CFAK"))
def test_iterators_visit_what_numpy_s_do(x, order):
    def visits(library, a):
        found = [(index, value.item()) for index, value in library.ndenumerate(a)]
        iterator = library.nditer(a, ["multi_index", "f_index"], order=order)
        steps = [(iterator.multi_index, iterator.index, value.item()) for value in iterator]
        # In the order of memory, NumPy's also turns reversed axes round.
        return found, list(library.ndindex(a.shape)), sorted(steps) if order in "KA" else steps

    assert visits(xp, x.ndium) == visits(np, x.numpy)


def test_writing_through_nditer_and_broadcasting():
    x = ours([[1, 2], [3, 4]])
    with xp.nditer(
        [x, [10, 20], None], op_flags=[["readwrite"], ["readonly"], ["writeonly", "allocate"]]
    ) as each:
        for a, b, total in each:
            a[...] *= 2
            total[...] = a + b
        assert_same(each.operands[2], [[12, 24], [16, 28]])
    pairs = xp.broadcast(x, [7, 8])
    assert [tuple(map(int, pair)) for pair in pairs] == [(2, 7), (4, 8), (6, 7), (8, 8)]
    with pytest.raises(ValueError, match="read-only"):
        next(xp.nditer(x))[...] = 0


@host_only
@given(st.data())
def test_shared_memory_is_found_exactly(data):
    a = np.zeros((4, 6, 5), "i2")
    cut = st.builds(slice, st.none() | st.integers(0, 4), st.none(), st.sampled_from([1, 2, 3, -1, -2]))
    first, second = (data.draw(st.tuples(cut, cut, cut)) for _ in range(2))
    x, y = a[first], a.view("i1")[second]
    assert xp.shares_memory(xp.asarray(x), xp.asarray(y)) == np.shares_memory(x, y)


@host_only
def test_a_function_that_ndium_lacks_is_numpy_s_on_the_same_memory():
    from numpy.lib import recfunctions

    x = xp.arange(6.0).reshape(3, 2)
    records = recfunctions.unstructured_to_structured(x)
    assert type(records) is np.ndarray
    records["f1"] = 0
    assert_same(x, [[0.0, 0], [2, 0], [4, 0]])
    column = recfunctions.repack_fields(x[:, 0])
    assert_same(column, [0.0, 2, 4])


def test_what_is_left_out_says_why():
    with pytest.raises(AttributeError, match="'datetime64', since arrays hold no dates"):
        xp.datetime64  # noqa: B018
    for dtype in ("U3", "M8[s]", object, np.longdouble, [("a", "f8")]):
        with pytest.raises(TypeError, match="no strings, dates, records, objects or longdouble"):
            xp.zeros(2, dtype=dtype)


def test_the_helpers_for_other_libraries():
    for library in (np, xp):
        utils, x = library.lib.array_utils, library.zeros((4, 6))
        low, high = utils.byte_bounds(x[::-2, 1:4])
        assert (low - utils.byte_bounds(x)[0], high - low) == (56, 120)
        assert (utils.normalize_axis_index(-1, 3), utils.normalize_axis_tuple([0, -1], 3)) == (2, (0, 2))
        with pytest.raises(ValueError, match="repeated"):
            utils.normalize_axis_tuple([0, -3], 3)
