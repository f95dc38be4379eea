"""Loading and saving arrays in the formats that describe themselves."""

import os
import warnings
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any, Literal, Self

from ndium import _core
from ndium._core import Array, SparseMatrix
from ndium._creation import asarray
from ndium._files import streams
from ndium._files.mapping import open_memmap
from ndium._files.options import MAX_UNPACKED, counted, listed
from ndium._files.streams import File
from ndium._types import DeviceLike
from ndium.sparse._arrays import as_sparse, is_any_sparse, wrap

EXTENSIONS = (".npy", ".npz", ".safetensors", ".bin", ".nd4j", ".mtx", ".csv", ".tsv", ".txt")


class Archive(dict[str, Array]):
    """The arrays of a file, by name.

    `metadata` is a safetensors file's, or a DL4J model's configuration. `refused` has the reason for each member
    that ndium cannot hold, and looking such a member up raises that as a ValueError.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.metadata: dict[str, str] = {}
        self.refused: dict[str, str] = {}

    def __missing__(self, name: str) -> Array:
        raise ValueError(self.refused[name]) if name in self.refused else KeyError(name)

    @property
    def files(self) -> list[str]:
        """The names of the arrays."""
        return list(self)

    @property
    def f(self) -> SimpleNamespace:
        """The arrays as attributes."""
        return SimpleNamespace(**self)

    def close(self) -> None:
        """Does nothing, since `load` has read the arrays and closed the file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


def _source(file: Any) -> str | tuple[str, bytes]:
    if streams.is_path(file):
        return os.fsdecode(file)
    name, head = streams.name_of(file), streams.npy_head(file)
    if not head:
        raise EOFError(f"load: nothing is left in {name}")
    length = _core.npy_length((name, head)) if head.startswith(streams.NPY) else None
    return name, head + streams.read(file, length)


def load(
    file: File,
    mmap_mode: Literal["r", "r+", "c"] | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int | None = None,
    members: str | Iterable[str] | None = None,
    device: DeviceLike | None = None,
    max_unpacked: int = MAX_UNPACKED,
) -> Any:
    """Reads a file in whichever format its content shows: an array, a sparse array, or an `Archive`, which is a dict.

    It reads .npy, .npz, safetensors, ND4J's arrays and data sets, DL4J models, Matrix Market and delimited text, packed
    with gzip or not. `members` chooses among an archive's arrays. One that ndium cannot hold, such as pickled
    objects, gives a warning and does not block the rest. Compressed data may unpack to `max_unpacked` bytes.

    With `mmap_mode="r"`, the arrays of a .npy or safetensors file are read-only views of it. No process may write
    to the file or shorten it while they live, or this one may crash; `save` to the same path is safe. Unaligned or
    byte-swapped elements are copied instead, with a warning. "r+" and "c" map a .npy file as `memmap` does.

    From an open file, each call reads one .npy array, or else all that is left. Nothing is ever unpickled, so
    `allow_pickle`, `fix_imports` and `encoding` change nothing. Nor does `max_header_size`, which guards
    Python's parser in NumPy.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(f"{folder}/model.safetensors", {"bias": asarray([1.0, 2.0])})
    ...     load(f"{folder}/model.safetensors")["bias"]
    Array([1., 2.])
    """
    names = None if members is None else listed("load", "members", members)
    if mmap_mode is None:
        content = _core.load_file(_source(file), names, counted("load", "max_unpacked", max_unpacked), device)
    elif not isinstance(mmap_mode, str) or mmap_mode not in ("r", "r+", "c"):
        raise ValueError(f"load: mmap_mode must be 'r', 'r+', 'c' or None, not {mmap_mode!r}")
    elif not streams.is_path(file):
        raise ValueError("load: mmap_mode needs the file's path, and not an open file")
    elif device is not None and _core.Device(device) != "cpu":
        raise ValueError(f"load: a mapped file is on the cpu, not on {device}; move it with `to_device`")
    elif mmap_mode != "r":
        if names is not None:
            raise ValueError(f"load: mmap_mode {mmap_mode!r} takes a .npy file, which has no members")
        return open_memmap(file, mmap_mode)
    else:
        content, copied = _core.map_file(path := os.fsdecode(file), names)
        if copied:
            problem = "unaligned, byte-swapped or invalid where they lie"
            warnings.warn(
                f"load: {copied} of the arrays in {path} are {problem}, so they were copied", stacklevel=2
            )
    if not isinstance(content, tuple):
        return wrap(content) if isinstance(content, SparseMatrix) else content
    archive = Archive((name, member) for name, member in content[0] if isinstance(member, Array))
    archive.refused = {name: reason for name, reason in content[0] if isinstance(reason, str)}
    archive.metadata = content[1]
    if archive.refused:
        first = next(iter(archive.refused.values()))
        if names is not None:
            raise ValueError(first)
        warnings.warn(
            f"load: `refused` lists {len(archive.refused)} that could not be read: {first}", stacklevel=2
        )
    return archive


def _sparse(x: Any) -> SparseMatrix:
    if getattr(x.dtype, "kind", "f") in "iu" and not _core.fits_float64(x.tocoo().data):
        raise ValueError("save: sparse values are floating-point, and one of these integers would be rounded")
    return as_sparse(x)._raw


def _member(name: object, value: Any) -> tuple[str, Array]:
    if not isinstance(name, str):
        raise TypeError(f"save: an array's name must be a str, not {name!r}")
    if is_any_sparse(value):
        raise TypeError(f"save: {name!r} is sparse, and so needs a file of its own")
    return name, asarray(value)


def save(
    file: File,
    arr: Any,
    allow_pickle: bool = True,
    *,
    metadata: Mapping[str, str] | None = None,
    compressed: bool = False,
) -> None:
    """Writes an array, a sparse array or a dict of arrays, in the format that the extension names.

    A dict needs .npz or .safetensors, and a sparse array .npz or .mtx. An array may also be .npy, ND4J's .bin or
    .nd4j, or text as .csv, .tsv or .txt. A further .gz packs any but .npz, which takes `compressed`. Only
    safetensors holds `metadata`, which is an `Archive`'s own by default. As in NumPy, an array's file gets .npy
    added to any other name. An open file gets .npy, or .npz for a dict. Nothing is ever pickled.

    The file is written under another name and then renamed, so a failure leaves the old one whole. It keeps the
    old one's owner, group, mode, ACL and extended attributes. Where it cannot, or the old one has hard links, that is
    an OSError.
    """
    if isinstance(arr, Archive):
        if lost := [name for name in arr.refused if name not in arr]:
            raise ValueError(
                f"save: the members {lost} were not read, and would be lost; save `dict(archive)`"
            )
        metadata = arr.metadata if metadata is None else metadata
    content: Array | SparseMatrix | list[tuple[str, Array]]
    if is_any_sparse(arr):
        content = _sparse(arr)
    else:
        content = [_member(*item) for item in arr.items()] if isinstance(arr, Mapping) else asarray(arr)
    if not isinstance(metadata, Mapping | None):
        raise TypeError(f"save: metadata must map str to str, not be a {type(metadata).__name__}")
    if streams.is_path(file):
        path = os.fsdecode(file)
        if isinstance(content, Array) and not path.lower().removesuffix(".gz").endswith(EXTENSIONS):
            path += ".npy"
        _core.save_file(path, content, dict(metadata or {}), bool(compressed))
    elif metadata:
        raise ValueError("save: only .safetensors holds metadata, and that needs a path")
    else:
        streams.write(file, _core.save_bytes(streams.name_of(file), content, bool(compressed)))


def _save_zipped(file: File, unnamed: Iterable[Any], named: dict[str, Any], compressed: bool) -> None:
    numbered = {f"arr_{i}": x for i, x in enumerate(unnamed)}
    if clashes := sorted(numbered.keys() & named.keys()):
        raise ValueError(f"savez: {clashes[0]} is also the name of an array that was given by position")
    if streams.is_path(file) and not os.fsdecode(file).endswith(".npz"):
        file = f"{os.fsdecode(file)}.npz"
    save(file, named | numbered, compressed=compressed)


def savez(file: File, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """Writes arrays to a .npz file, adding that to a name without it. Unnamed ones are `arr_0`, `arr_1` and so on."""
    _save_zipped(file, args, kwds, False)


def savez_compressed(file: File, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """`savez`, with each array deflated."""
    _save_zipped(file, args, kwds, True)
