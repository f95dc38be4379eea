"""Arrays over files that the system maps into memory."""

import math
import mmap
import os
import weakref
from collections.abc import Callable
from typing import Any, Literal

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, zeros
from ndium._files import streams
from ndium._files.options import counted
from ndium._files.raw import stored_type
from ndium._files.streams import File, Path
from ndium._manipulation import read_only
from ndium._types import DTypeLike, Integers

_SHORT = {"readonly": "r", "readwrite": "r+", "write": "w+", "copyonwrite": "c"}
_MODES = {
    "r": ("rb", mmap.ACCESS_READ),
    "r+": ("r+b", mmap.ACCESS_WRITE),
    "w+": ("w+b", mmap.ACCESS_WRITE),
    "c": ("rb", mmap.ACCESS_COPY),
}
# The addresses of each mapping that an array still looks into.
_LIVE: weakref.WeakKeyDictionary[mmap.mmap, range] = weakref.WeakKeyDictionary()


def _mapping_of(x: object) -> mmap.mmap | None:
    if not _LIVE or not isinstance(x, Array) or x.device != "cpu":
        return None
    address = _core.address_of(x)
    return next((memory for ref in _LIVE.keyrefs() if (memory := ref()) and address in _LIVE[memory]), None)


def flush(self: Array) -> Callable[[], None]:
    """Waits until the changes to a `memmap` are on the disk."""
    if (memory := _mapping_of(self)) is not None:
        return memory.flush
    if self.size:
        raise AttributeError("only an array that `memmap` gave, or a view of one, has `flush`")
    return lambda: None


class _Mapped(type):
    def __instancecheck__(cls, x: object) -> bool:
        return _mapping_of(x) is not None


class memmap(metaclass=_Mapped):
    """An `Array` over the bytes of a file from `offset` on. It and its views have `flush`.

    The `mode` is "r" to read, "r+" to write too, "w+" to start a new file, or "c" to keep writes in memory. To
    write, a file that is too short is made longer. No process may shorten it while the array lives, or this one
    may crash.
    """

    def __new__(  # type: ignore[misc]
        cls,
        filename: File,
        dtype: DTypeLike = "uint8",
        mode: str = "r+",
        offset: int = 0,
        shape: Integers | None = None,
        order: Literal["C", "F"] = "C",
    ) -> Array:
        mode, (kind, is_swapped) = _SHORT.get(mode, mode), stored_type(dtype)
        if mode not in _MODES or order not in ("C", "F"):
            raise ValueError(
                f"memmap: mode must be in {list(_MODES)} and order 'C' or 'F', not {mode!r} and {order!r}"
            )
        if is_swapped or counted("memmap", "offset", offset) % (kind.itemsize // (1 + (kind.kind == "c"))):
            raise ValueError("memmap: the elements are byte-swapped or misaligned; read them with `fromfile`")
        if shape is None and mode == "w+":
            raise ValueError("memmap: a new file needs a shape")
        extents = None if shape is None else _core.broadcast_shapes([shape])
        with streams.opened(filename, _MODES[mode][0]) as file:
            held = file.seek(0, os.SEEK_END) - offset
            if extents is None and (held < 0 or held % kind.itemsize):
                raise ValueError(f"memmap: {held} bytes are not a whole number of elements of {kind}")
            extents = [held // kind.itemsize] if extents is None else extents
            if (length := math.prod(extents) * kind.itemsize) > held:
                if mode in ("r", "c"):
                    raise ValueError(f"memmap: the shape needs {length} bytes, but the file has {held}")
                file.truncate(offset + length)
            if not length:
                nothing = zeros(extents, dtype=kind)
                return read_only(nothing) if mode == "r" else nothing
            file.flush()
            margin = offset % mmap.ALLOCATIONGRANULARITY
            memory = mmap.mmap(file.fileno(), margin + length, access=_MODES[mode][1], offset=offset - margin)
        flat = _core.reinterpret(asarray(memory)[margin:], kind)
        _LIVE[memory] = range(start := _core.address_of(flat), start + length)
        return flat.reshape(extents) if order == "C" else flat.reshape(extents[::-1]).T


def open_memmap(
    filename: Path,
    mode: str = "r+",
    dtype: DTypeLike | None = None,
    shape: Integers | None = None,
    fortran_order: bool = False,
) -> Any:
    """A `memmap` of a .npy file. With "w+" it makes one of this `dtype` and `shape`, which holds zeros."""
    path, mode = os.fsdecode(filename), _SHORT.get(mode, mode)
    if mode == "w+":
        if shape is None:
            raise ValueError("open_memmap: a new file needs a shape")
        shape, dtype = (
            tuple(_core.broadcast_shapes([shape])),
            _core.DType("float64" if dtype is None else dtype),
        )
        head, mode = _header(dtype, shape, fortran_order), "r+"
        _core.write_file(path, head, False)
    else:
        with open(path, "rb") as file:
            head = streams.npy_head(file)
        if not head.startswith(streams.NPY):
            raise ValueError(f"{path} is not a .npy file, so it cannot be mapped with the mode {mode!r}")
        model, copied = _core.map_file(path, None)
        if copied or not isinstance(model, Array):
            raise ValueError(
                f"the elements of {path} are unaligned or byte-swapped, so they cannot be mapped"
            )
        shape, dtype, fortran_order = model.shape, model.dtype, not model.is_contiguous("C")
    return memmap(path, dtype, mode, len(head), shape, "F" if fortran_order else "C")


def _header(dtype: _core.DType, shape: tuple[int, ...], fortran_order: bool) -> bytes:
    """That of an empty vector, with the shape and the order replaced."""
    empty = _core.save_bytes("open_memmap", zeros(0, dtype=dtype), False)
    text = (
        empty[10:]
        .rstrip()
        .replace(b"(0,)", repr(shape).encode())
        .replace(b"False", b"%r" % bool(fortran_order))
    )
    text += b" " * (-(len(text) + 11) % 64) + b"\n"
    return empty[:8] + len(text).to_bytes(2, "little") + text
