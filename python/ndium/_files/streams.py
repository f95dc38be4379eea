"""Files that are given by path or already open."""

import contextlib
import os
from typing import IO, Any, TypeAlias, TypeGuard

Path: TypeAlias = str | bytes | os.PathLike[str]
File: TypeAlias = Path | IO[Any]

NPY = b"\x93NUMPY"
_PIECE = 1 << 24
_LONGEST_HEADER = 1 << 20


def is_path(file: object) -> TypeGuard[Path]:
    return isinstance(file, str | bytes | os.PathLike) and not hasattr(file, "read")


def name_of(file: Any) -> str:
    """What errors call the file."""
    name = file if is_path(file) else getattr(file, "name", None)
    return os.fsdecode(name) if is_path(name) else f"<{type(file).__name__}>"


def opened(file: Any, mode: str) -> contextlib.AbstractContextManager[Any]:
    """A context with the open file, which closes it only if it was given by path."""
    return open(file, mode) if is_path(file) else contextlib.nullcontext(file)


def _expect(file: Any, method: str) -> None:
    if not hasattr(file, method):
        raise TypeError(f"a file is a path or has a method `{method}`, unlike a {type(file).__name__}")


def read(file: Any, count: int | None = None) -> bytes:
    """`count` bytes, or fewer if the file ends. Memory follows what is there, and not what was asked for."""
    _expect(file, "read")
    pieces, left = [], float("inf") if count is None else count
    while left and (piece := file.read(int(min(left, _PIECE)))):
        if isinstance(piece, str):
            raise TypeError(f"{name_of(file)} is open as text, but must be opened with 'rb'")
        pieces.append(piece)
        left -= len(piece)
    return b"".join(pieces)


def write(file: Any, content: bytes | memoryview) -> None:
    """An unbuffered file may take only a part at a time."""
    _expect(file, "write")
    done = file.write(content)
    while isinstance(done, int) and done < len(content):
        content = memoryview(content)[done:]
        done = file.write(content)


def write_text(file: Any, text: str, encoding: str | None) -> None:
    """Writes to a file that is open as text or as bytes."""
    _expect(file, "write")
    try:
        file.write(text)
    except TypeError:
        write(file, text.encode(encoding or "utf-8"))


def npy_head(file: Any) -> bytes:
    """All that comes before the elements of a .npy file, or the first bytes of any other."""
    head = read(file, len(NPY) + 2)
    if head[:-2] != NPY:
        return head
    length = read(file, 2 if head[-2] == 1 else 4)
    return head + length + read(file, min(int.from_bytes(length, "little"), _LONGEST_HEADER))
