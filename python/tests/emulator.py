"""What tests need of the CUDA emulator."""

import ctypes
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("LD_LIBRARY_PATH", "").split(":")[0])
needs_emulator = pytest.mark.skipif(not (FOLDER / "libnvrtc-real.so").exists(), reason="there is no emulator")


def counts() -> dict[str, int]:
    """The first few of the emulator's counts."""
    values = (ctypes.c_uint64 * 9)()
    ctypes.CDLL("libcuda.so.1").cuemuCounts(values)
    return dict(zip(["calls", "launches", "library_calls", "waits"], values, strict=False))
