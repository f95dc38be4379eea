"""What is special to GPUs. With NDIUM_DEVICE=cuda:0, the other files run on one too.

The other library in the DLPack tests is made of calls to the driver, on a stream of its own.
"""

import ctypes
import pickle
import time
from pathlib import Path

import ndium as xp
import numpy as np
import pytest
from emulator import FOLDER as EMULATOR, counts, needs_emulator
from support import run

GPUS = xp.__array_namespace_info__().devices()[1:]
needs_gpu = pytest.mark.skipif(not GPUS, reason="there is no GPU")


class Neighbour:
    """A library with a stream of its own in the first GPU's primary context."""

    def __init__(self):
        self.driver, context, self.stream = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuStreamCreate", ctypes.byref(self.stream), 1)

    def call(self, name, *arguments):
        assert getattr(self.driver, name)(*arguments) == 0, name

    def address(self, capsule):
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        return ctypes.c_uint64.from_address(pointer(capsule, b"dltensor"))

    def read(self, capsule, count, stream):
        values = (ctypes.c_uint8 * count)()
        self.call("cuMemcpyDtoHAsync_v2", values, self.address(capsule), ctypes.c_size_t(count), stream)
        self.call("cuStreamSynchronize", stream)
        return list(values)

    def fill(self, capsule, value, count):
        self.call("cuMemsetD8Async", self.address(capsule), value, ctypes.c_size_t(count), self.stream)


class Producer:
    """The neighbour's array, whose values are still being written on its stream."""

    def __init__(self, neighbour, memory):
        self.neighbour, self.memory = neighbour, memory
        self.capsule = memory.__dlpack__(stream=neighbour.stream.value)
        neighbour.fill(self.capsule, 7, memory.size)

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, stream=None):
        event = ctypes.c_void_p()
        self.neighbour.call("cuEventCreate", ctypes.byref(event), 2)
        self.neighbour.call("cuEventRecord", event, self.neighbour.stream)
        self.neighbour.call("cuStreamWaitEvent", ctypes.c_void_p(stream or 1), event, 0)
        return self.capsule


@pytest.mark.skipif(GPUS, reason="there is a GPU")
def test_without_a_gpu_the_error_says_what_is_missing():
    with pytest.raises(ValueError, match=r"cannot use device `cuda:0`: .*(driver|NVRTC)"):
        xp.zeros(1, device="cuda:0")
    assert xp.Device("best") == "cpu"


@needs_gpu
def test_data_moves_only_when_asked():
    x = xp.arange(3.0, device="cuda:0")
    assert (repr(x), x.__dlpack_device__()) == ("Array([0., 1., 2.], device='cuda:0')", (2, 0))
    assert x.to_device(GPUS[-1]).to_device("cpu").tolist() == [0, 1, 2]
    assert pickle.loads(pickle.dumps(x)).device == "cuda:0"
    with pytest.raises(ValueError, match="one operand is on cuda:0 and another on cpu"):
        x + xp.ones(3)
    with pytest.raises(TypeError, match="to_device"):
        np.asarray(x)
    assert np.from_dlpack(x, device="cpu").tolist() == [0, 1, 2]
    assert xp.from_dlpack(np.ones(2), device="cuda:0").device == "cuda:0"


@needs_gpu
@pytest.mark.parametrize("default", [False, True])
def test_a_consumer_s_stream_waits_for_ours(default):
    neighbour, x = Neighbour(), xp.zeros(4, dtype="uint8", device="cuda:0")
    x.device.synchronize()
    x += 5
    capsule = x.__dlpack__(stream=None if default else neighbour.stream.value)
    assert neighbour.read(capsule, 4, ctypes.c_void_p(1) if default else neighbour.stream) == [5] * 4
    with pytest.raises(ValueError, match="0 is not a CUDA stream"):
        x.__dlpack__(stream=0)


@needs_gpu
def test_our_stream_waits_for_a_producer_s():
    memory = xp.zeros(4, dtype="uint8", device="cuda:0")
    x = xp.from_dlpack(Producer(Neighbour(), memory))
    assert (x.device, (x + 1).tolist(), xp.may_share_memory(x, memory)) == ("cuda:0", [8] * 4, True)


@needs_gpu
def test_our_work_follows_the_consumer_s_once_a_loan_ends():
    neighbour, x = Neighbour(), xp.zeros(4, dtype="uint8", device="cuda:0")
    capsule = x.__dlpack__(stream=neighbour.stream.value)
    neighbour.fill(capsule, 9, 4)
    del capsule
    assert x.tolist() == [9] * 4


@needs_gpu
def test_a_producer_s_work_follows_ours_once_a_loan_ends():
    neighbour, memory = Neighbour(), xp.zeros(4, dtype="uint8", device="cuda:0")
    kept = memory.__dlpack__(stream=-1)
    total = xp.from_dlpack(Producer(neighbour, memory)) + 1
    neighbour.fill(kept, 9, 4)
    assert neighbour.read(kept, 4, neighbour.stream) == [9] * 4
    assert total.tolist() == [8] * 4


@needs_emulator
def test_the_end_of_a_loan_makes_the_host_wait_only_with_an_old_driver(tmp_path):
    x = xp.zeros(4, dtype="uint8", device="cuda:0")
    before = counts()["waits"]
    xp.from_dlpack(x)
    assert counts()["waits"] == before
    code = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
from test_cuda import *
test_our_work_follows_the_consumer_s_once_a_loan_ends()
test_a_producer_s_work_follows_ours_once_a_loan_ends()
before = counts()["waits"]
xp.from_dlpack(xp.zeros(4, dtype="uint8", device="cuda:0"))
print(counts()["waits"] - before)
"""
    (tmp_path / "libnvrtc.so.12").symlink_to(EMULATOR / "libnvrtc.so")
    assert run(code, CUDA_EMULATOR_VERSION="12040", NDIUM_CUDA_LIBRARIES=str(tmp_path)) == "2\n"


class Offer:
    """An object that has only a `__cuda_array_interface__`."""

    def __init__(self, x, **changes):
        self.x, self.__cuda_array_interface__ = x, x.__cuda_array_interface__ | changes


@needs_gpu
def test_the_cuda_array_interface_describes_an_array_whose_work_the_default_stream_follows():
    neighbour, x = Neighbour(), xp.zeros((2, 2), dtype="uint8", device="cuda:0")
    capsule = x.__dlpack__(stream=-1)
    x += 5
    address = neighbour.address(capsule).value
    plain = {"version": 3, "shape": (2, 2), "typestr": "|u1", "data": (address, False), "stream": 1}
    assert x.__cuda_array_interface__ == plain | {"strides": None}
    assert neighbour.read(capsule, 4, ctypes.c_void_p(1)) == [5] * 4
    assert x.T.__cuda_array_interface__ == plain | {"strides": (1, 2)}
    assert x.diagonal().__cuda_array_interface__["data"] == (address, True)
    for other in (x.to_device("cpu"), x.astype("bfloat16")):
        assert not hasattr(other, "__cuda_array_interface__")


@needs_gpu
def test_a_loan_through_the_cuda_array_interface_ends_with_the_object():
    neighbour, x = Neighbour(), xp.zeros(4, dtype="uint8", device="cuda:0")
    x.device.synchronize()
    view = x[:]
    address = ctypes.c_uint64(view.__cuda_array_interface__["data"][0])
    neighbour.call("cuMemsetD8Async", address, 9, ctypes.c_size_t(4), neighbour.stream)
    del view
    assert x.tolist() == [9] * 4


@needs_gpu
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float16", "float64", "complex64"])
def test_an_array_is_made_from_a_cuda_array_interface(dtype):
    values = (np.arange(12).reshape(3, 4) % 5).astype(dtype)
    x = xp.asarray(values, device=GPUS[-1])
    for view, expected in [(x, values), (x.T[::-2], values.T[::-2])]:
        taken = xp.asarray(Offer(view))
        assert (taken.device, taken.dtype, taken.tolist()) == (x.device, dtype, expected.tolist())
        assert xp.may_share_memory(taken, x)
    assert not xp.asarray(Offer(x.diagonal())).writeable
    assert xp.asarray(Offer(x[:0])).shape == (0, 4)


@needs_gpu
def test_our_stream_waits_for_that_of_a_cuda_array_interface():
    neighbour, x = Neighbour(), xp.zeros(4, dtype="uint8", device="cuda:0")
    capsule = x.__dlpack__(stream=neighbour.stream.value)
    neighbour.fill(capsule, 7, 4)
    assert xp.asarray(Offer(x, stream=neighbour.stream.value)).tolist() == [7] * 4


@needs_gpu
def test_a_faulty_cuda_array_interface_is_refused():
    x, host = xp.zeros(4, device="cuda:0"), np.zeros(4)
    for changes, error, message in [
        ({"typestr": "<U2"}, TypeError, "no element type for `<U2`"),
        ({"mask": x}, ValueError, "mask would be lost"),
        ({"stream": 0}, ValueError, "stream may not be 0"),
        ({"strides": (8, 8)}, ValueError, "each axis needs a stride"),
        ({"data": (host.ctypes.data, False)}, ValueError, "no GPU has memory at"),
    ]:
        with pytest.raises(error, match=message):
            xp.asarray(Offer(x, **changes))


@needs_gpu
def test_a_fused_function_is_one_launch_and_compiles_once():
    step = xp.fuse(lambda w, g, rate: w - rate * xp.tanh(g))
    w = xp.ones(8, device="cuda:0")
    step(w, w * 2, 0.5)
    g, before = w * 3, xp.cuda.statistics()
    for rate in (0.1, 0.2, 0.3):
        step(w, g, rate)
    changed = {
        name: count - before[name] for name, count in xp.cuda.statistics().items() if count != before[name]
    }
    assert {name: count for name, count in changed.items() if "bytes" not in name} == {"launches": 3}


@needs_gpu
def test_settings():
    before = xp.cuda.configure(pool_cap=xp.cuda.statistics()["used_bytes"] + 100, placement="pinned")
    try:
        assert xp.cuda.settings().placement == "pinned"
        with pytest.raises(MemoryError, match="800 bytes on cuda:0"):
            xp.zeros(100, device="cuda:0")
        with pytest.raises(ValueError, match="max_block must be from 32"):
            xp.cuda.configure(max_block=5)
        with pytest.raises(ValueError, match=r"max_grid.*out of range"):
            xp.cuda.configure(max_grid=-1)
    finally:
        xp.cuda.configure(**before._asdict())
    with pytest.raises(ValueError, match="cpu is not a GPU"):
        xp.cuda.model("cpu")


@needs_gpu
def test_a_sequential_upload_waits():
    before, waits = xp.cuda.configure(execution="sequential"), xp.cuda.statistics()["waits"]
    try:
        xp.ones(3, device="cpu").to_device("cuda:0")
        assert xp.cuda.statistics()["waits"] == waits + 1
    finally:
        xp.cuda.configure(**before._asdict())


@needs_gpu
def test_writing_one_value_through_indices_needs_no_table():
    x, indices = xp.zeros(5, device="cuda:0"), xp.asarray([4, 1, 4], device="cuda:0")
    launches = []
    for value in (xp.asarray([1.0, 2.0, 3.0], device="cuda:0"), xp.asarray(7.0, device="cuda:0")):
        before = xp.cuda.statistics()["launches"]
        x[indices] = value
        launches.append(xp.cuda.statistics()["launches"] - before)
    assert x.tolist() == [0, 7, 0, 0, 7]
    assert launches[1] < launches[0]


@needs_gpu
def test_an_idle_gpu_gives_its_spare_memory_back():
    kept = xp.arange(3, device=GPUS[0])
    xp.cuda.trim(GPUS[0])
    before, deadline = xp.cuda.statistics(GPUS[0])["reserved_bytes"], time.monotonic() + 60
    xp.empty(1 << 27, dtype="uint8", device=GPUS[0])
    assert xp.cuda.statistics(GPUS[0])["reserved_bytes"] >= 1 << 27
    while xp.cuda.statistics(GPUS[0])["reserved_bytes"] > before:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert kept.tolist() == [0, 1, 2]
