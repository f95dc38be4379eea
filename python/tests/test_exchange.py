"""Lists, buffers, DLPack and pickles."""

import array
import copy
import hashlib
import pickle
import weakref

import ml_dtypes
import ndium as xp
import numpy as np
import pytest
from hypothesis import given
from support import (
    DEVICE,
    assert_same,
    host_only,
    theirs,
    twins,
)


def address(x):
    return np.asarray(x).__array_interface__["data"][0]


class OldProducer:
    """An array from before DLPack 1.0."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@given(twins(least=1))
def test_lists(x):
    assert repr(x.ndium.tolist()) == repr(x.numpy.tolist())
    assert_same(xp.asarray(x.numpy.tolist(), dtype=x.numpy.dtype, device=DEVICE), x.numpy)


@pytest.mark.parametrize(
    "value",
    [
        [],
        [[], []],
        True,
        [True, 2],
        [1, 2.5, 1j],
        (range(2), [3, 4]),
        [np.float32(1), np.int8(2)],
        [np.ones(2, "f4")] * 3,
        [np.zeros(2), [1, 2]],
        array.array("H", [1, 2]),
    ],
)
def test_the_type_and_shape_of_lists_are_numpy_s(value):
    assert_same(xp.asarray(value, device=DEVICE), np.asarray(value))


@pytest.mark.parametrize(
    "value", [[[1], [2, 3]], [[1, 2], [3]], [1, [2]], [[1], 2], [np.zeros(2), np.zeros(3)], [[], [1]]]
)
def test_ragged_lists_are_refused(value):
    with pytest.raises(ValueError, match=r"ragged: item \[1\]"):
        xp.asarray(value)


@host_only
@pytest.mark.parametrize("to_ours", [xp.asarray, xp.from_dlpack])
@pytest.mark.parametrize("to_theirs", [np.asarray, np.from_dlpack])
@given(twins())
def test_memory_is_shared_both_ways(to_ours, to_theirs, x):
    back = to_theirs(to_ours(x.numpy, copy=False))
    np.testing.assert_array_equal(back, x.numpy, strict=True)
    if x.numpy.size:
        assert (address(back), back.flags.writeable) == (address(x.numpy), True)
        assert not np.shares_memory(to_theirs(to_ours(x.numpy, copy=True)), x.numpy)


@pytest.mark.parametrize("convert", [xp.asarray, xp.from_dlpack, lambda x: xp.from_dlpack(OldProducer(x))])
def test_the_owner_lives_as_long_as_any_view(convert):
    owner = np.arange(4.0)
    alive = weakref.ref(owner)
    view = np.from_dlpack(convert(owner)[1:])
    del owner
    assert (alive() is not None, view.tolist()) == (True, [1, 2, 3])
    del view
    assert alive() is None


def test_an_unused_capsule_lets_go():
    owner = np.arange(4.0)
    alive = weakref.ref(owner)
    capsules = [xp.asarray(owner).__dlpack__(max_version=version) for version in (None, (1, 0))]
    del owner, capsules
    assert alive() is None


def test_an_old_consumer_gets_a_copy_of_a_read_only_array():
    assert np.from_dlpack(OldProducer(xp.arange(3))).tolist() == [0, 1, 2]
    frozen = xp.asarray(b"abc")
    copy = xp.from_dlpack(OldProducer(frozen))
    assert (copy.tolist(), xp.may_share_memory(copy, frozen)) == ([97, 98, 99], False)
    with pytest.raises(BufferError, match="read-only"):
        frozen.__dlpack__(copy=False)


def test_read_only_memory_stays_so():
    frozen = np.frombuffer(b"abcdefgh")
    for x in (xp.asarray(frozen), xp.from_dlpack(frozen)):
        assert not (x.writeable or np.asarray(x).flags.writeable or np.from_dlpack(x).flags.writeable)


@pytest.mark.parametrize("dtype", ["i2", "f8", "c8", "c16"])
def test_awkward_memory_is_copied(dtype):
    values = np.arange(6).reshape(2, 3).astype(dtype) * (1 + 2j if "c" in dtype else 3)
    records = np.zeros((2, 3), [("pad", "u1"), ("value", dtype)])
    records["value"] = values
    for awkward in (
        records["value"],
        values.astype(values.dtype.newbyteorder()),
        records["value"].T[::-1].T[:, ::-1],
    ):
        np.testing.assert_array_equal(np.asarray(xp.asarray(awkward)), values, strict=True)
        with pytest.raises(ValueError, match="copy=False"):
            xp.asarray(awkward, copy=False)


def test_any_byte_but_zero_is_true():
    mask = xp.asarray(np.uint8([0, 2, 255, 1]).view(bool))
    assert (mask.tolist(), mask.sum().item(), xp.equal(mask, True).all().item()) == (
        [False, True, True, True],
        3,
        False,
    )
    assert (~mask).tolist() == [True, False, False, False]
    assert xp.arange(4)[mask].tolist() == [1, 2, 3]


def test_a_consumer_that_needs_contiguous_bytes_gets_no_others():
    x = xp.reshape(xp.arange(4, dtype="uint8"), (2, 2))
    assert hashlib.sha1(x).digest() == hashlib.sha1(bytes(range(4))).digest()
    with pytest.raises(BufferError, match="not contiguous"):
        hashlib.sha1(x.T)


def test_bfloat16_goes_through_ml_dtypes():
    values = np.array([1.5, -3], ml_dtypes.bfloat16)
    x = xp.asarray(values)
    assert (x.dtype, x.tolist(), xp.from_dlpack(x).dtype) == (xp.bfloat16, [1.5, -3], xp.bfloat16)
    assert (np.asarray(x).dtype, np.shares_memory(np.asarray(x), values)) == (values.dtype, True)


@pytest.mark.parametrize(
    "value",
    [np.array(["a"]), np.array([None]), np.zeros(1, "M8[s]"), np.zeros(1, "i4,i4"), "12", {1}, [None]],
)
def test_other_kinds_of_data_are_refused(value):
    with pytest.raises(TypeError):
        xp.asarray(value)


@pytest.mark.parametrize("protocol", [2, 4, 5])
@given(twins())
def test_pickles(protocol, x):
    for again in (pickle.loads(pickle.dumps(x.ndium, protocol)), copy.deepcopy(x.ndium)):
        assert_same(again, x.numpy)
        assert again.writeable
        assert not xp.may_share_memory(again, x.ndium)


@host_only
def test_out_of_band_buffers():
    x, buffers = xp.reshape(xp.arange(1000.0), (10, 100)).T, []
    data = pickle.dumps(x, 5, buffer_callback=buffers.append)
    assert len(data) < 300
    assert address(pickle.loads(data, buffers=buffers)) == address(x)
    raw = bytes(buffers[0].raw())
    for arrived in (raw, memoryview(bytearray(b"." + raw))[1:]):
        again = pickle.loads(data, buffers=[arrived])
        again += 0
        assert_same(again, theirs(x))
    with pytest.raises(ValueError, match="shape"):
        pickle.loads(data, buffers=[raw[8:]])


def test_a_pickle_from_a_big_endian_machine():
    rebuild, _ = xp.zeros(1).__reduce_ex__(4)
    values = np.array([1 + 2j, 3], ">c8")
    assert rebuild(values.tobytes(), "complex64", (2,), False, "big", "cpu").tolist() == [1 + 2j, 3]


def test_types_and_devices_pickle():
    assert pickle.loads(pickle.dumps(xp.float32)) is xp.float32
    assert pickle.loads(pickle.dumps(xp.Device(DEVICE))) == DEVICE


@pytest.mark.parametrize("scalar", [np.datetime64("2020"), np.timedelta64(2, "s"), np.void(b"ab")])
def test_a_scalar_that_is_no_number_is_not_read_as_bytes(scalar):
    for given_ in (scalar, [scalar]):
        with pytest.raises(TypeError, match="no element type"):
            xp.asarray(given_)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "std", "min", "max", "argmax", "any", "all"])
def test_numpys_reductions_take_our_arrays(name):
    a, function = np.asarray([[1.0, 3.0], [5.0, 3.0]]), getattr(np, name)
    assert function(xp.asarray(a), axis=0).tolist() == function(a, axis=0).tolist()


def test_a_numpy_scalar_defers_and_a_numpy_array_does_not():
    x, a = xp.ones(2), np.ones(2)
    assert isinstance(np.float64(2) * x, xp.Array)
    same = a
    a += x
    assert a is same and a.tolist() == [2, 2]


def test_a_foreign_mask_of_one_element_is_no_position():
    class Tensor:
        """Like PyTorch's, it will stand for an integer."""

        def __index__(self):
            return 1

        def __dlpack__(self, **options):
            return np.asarray([True]).__dlpack__(**options)

    assert xp.asarray([7])[Tensor()].tolist() == [7]


@pytest.mark.parametrize("back", [xp.asarray, xp.from_dlpack])
def test_a_long_chain_of_loans_is_released(back):
    first = np.ones(2)
    x, alive = xp.asarray(first), weakref.ref(first)
    del first
    for _ in range(100_000):
        x = back(np.asarray(x))
    assert alive() is not None
    del x
    assert alive() is None


def test_a_mask_is_never_dropped():
    x, masked = xp.ones(2), np.ma.array([1.0, 1000], mask=[0, 1])
    for use in (
        xp.asarray,
        lambda m: x * m,
        lambda m: x.__setitem__(..., m),
        lambda m: x.__setitem__(0, m[1]),
    ):
        with pytest.raises(ValueError, match="mask would be lost"):
            use(masked)
    assert (x + masked[:1]).tolist() == [2, 2]


def test_a_null_address_is_refused_unless_there_are_no_elements():
    def described(shape):
        return type(
            "Null", (), {"__array_interface__": {"data": (0, True), "typestr": "<f8", "shape": shape}}
        )()

    for shape in [(), (3,)]:
        with pytest.raises(ValueError, match="null address"):
            xp.asarray(described(shape))
    assert xp.asarray(described((0, 2))).shape == (0, 2)
