"""Elements with no header, as bytes or as separated numbers."""

import itertools
import operator
import os
import re
from typing import Any

from ndium import _core
from ndium._conversion import frombuffer
from ndium._core import Array, DType
from ndium._creation import asarray
from ndium._files import streams
from ndium._files.options import counted, device_for
from ndium._files.streams import File
from ndium._files.tables import loadtxt
from ndium._hierarchy import without_byte_order
from ndium._types import DeviceLike, DTypeLike

_NUMBER = re.compile(r"(?:[-+.()0-9ej]|nan|inf(?:inity)?|true|false)+", re.IGNORECASE)


def stored_type(dtype: Any) -> tuple[DType, bool]:
    return without_byte_order("float64" if dtype is None else dtype)


def _separated(op: str, text: str, dtype: Any, count: int, sep: str) -> tuple[Array, int]:
    """Up to `count` of the numbers, and how much of `text` they take with their separators."""
    mark = re.escape(sep.strip())
    item = re.compile(rf"\s*((?:(?!{mark})\S)+)\s*(?:{mark})?\s*" if mark else r"\s*(\S+)\s*")
    cells: list[str] = []
    end = 0
    while len(cells) != count and (found := item.match(text, end)):
        cells.append(found[1])
        end = found.end()
    if len(cells) != count and text[end:].strip():
        raise ValueError(f"{op}: a number is missing after the first {len(cells)}")
    # A table's reader would take a comma or an apostrophe for a part of the number, and a word for a gap.
    if (cell := next(itertools.filterfalse(_NUMBER.fullmatch, cells), None)) is not None:
        raise ValueError(f'{op}: "{cell}" is not a number, where {sep!r} is the separator')
    kind = stored_type(dtype)[0]
    if not cells:
        return asarray([], dtype=kind), end
    return loadtxt(cells, kind, None, "\t", ndmin=1, header=False, decimal=".", quotechar=None), end


def fromstring(
    string: str | bytes, dtype: DTypeLike | None = float, count: int = -1, *, sep: str, like: Any = None
) -> Array:
    """The vector of the numbers in `string`, between which are `sep` and any white space."""
    if not sep:
        raise ValueError("fromstring: there must be a separator; for bytes, use `frombuffer`")
    text = string if isinstance(string, str) else str(string, "utf-8")
    values = _separated("fromstring", text, dtype, operator.index(count), sep)[0]
    if len(values) < count:
        raise ValueError(f"fromstring: there are only {len(values)} of the {count} numbers")
    return asarray(values, device=device_for(None, like))


def fromfile(
    file: File,
    dtype: DTypeLike | None = None,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    like: Any = None,
    device: DeviceLike | None = None,
) -> Array:
    """Reads up to `count` elements, or all, as `tofile` wrote them: bytes after `offset`, or with `sep` text."""
    count, offset = operator.index(count), counted("fromfile", "offset", offset)
    if sep and offset:
        raise TypeError("fromfile: only a binary file takes an offset")
    with streams.opened(file, "rb") as source:
        if sep:
            values = _read_separated(source, dtype, count, sep)
        else:
            size = stored_type(dtype)[0].itemsize
            if offset:
                source.seek(offset, os.SEEK_CUR)
            content = streams.read(getattr(source, "buffer", source), None if count < 0 else count * size)
            values = frombuffer(content, dtype, len(content) // size).copy()
    return asarray(values, device=device_for(device, like))


def _read_separated(source: Any, dtype: Any, count: int, sep: str) -> Array:
    start = source.tell() if count >= 0 else None
    content = source.read()
    # Latin-1 keeps a character for each byte, so that the position can be put back.
    values, end = _separated(
        "fromfile", content if isinstance(content, str) else str(content, "latin-1"), dtype, count, sep
    )
    if start is not None:
        source.seek(start)
        source.read(end)
    return values


def tofile(self: Array, fid: File, /, sep: str = "", format: str = "%s") -> None:
    """Writes the elements in C order with no header: as bytes, or with `sep` as text."""
    flat = asarray(self, device="cpu").ravel()
    if sep:
        items = flat.tolist() if format != "%s" or flat.dtype.kind in "biu" else flat
        text = sep.join(format % (item,) for item in items)
        if not streams.is_path(fid):
            return streams.write_text(fid, text, None)
    content = text.encode() if sep else flat.tobytes()
    if streams.is_path(fid):
        return _core.write_file(os.fsdecode(fid), content, False)
    if hasattr(fid, "buffer"):
        fid.flush()  # type: ignore[union-attr]
    return streams.write(getattr(fid, "buffer", fid), content)
