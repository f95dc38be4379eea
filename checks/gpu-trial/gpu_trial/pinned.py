"""NumPy arrays in pinned memory, got from the driver so that every library has the same."""

import ctypes

import numpy as np

from gpu_trial.agreement import Values

PORTABLE = 1


def pinned_copy(values: Values) -> Values:
    """Its memory is held until the process ends."""
    driver, context, start = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()

    def call(name: str, *arguments: object) -> None:
        if status := getattr(driver, name)(*arguments):
            raise RuntimeError(f"{name} gave {status}")

    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxPushCurrent_v2", context)
    call("cuMemHostAlloc", ctypes.byref(start), ctypes.c_size_t(values.nbytes), PORTABLE)
    call("cuCtxPopCurrent_v2", ctypes.byref(context))
    memory = ctypes.cast(start, ctypes.POINTER(ctypes.c_char * values.nbytes)).contents
    copy = np.frombuffer(memoryview(memory), values.dtype).reshape(values.shape)
    copy[...] = values
    return copy
