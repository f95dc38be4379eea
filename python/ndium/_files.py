"""Loading and saving files."""

import operator
import warnings
from collections.abc import Iterable, Mapping
from os import PathLike
from types import EllipsisType
from typing import Any, Literal, SupportsIndex

from ndium import _core
from ndium._core import Array, SparseMatrix
from ndium._creation import asarray
from ndium._types import ArrayLike, DeviceLike, DTypeLike
from ndium.sparse._arrays import as_sparse, is_any_sparse, wrap

__all__ = ["Archive", "load", "loadtxt", "save", "savetxt"]

MAX_UNPACKED = 16 << 30
MOST_COLUMNS = 1 << 24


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


def _listed(op: str, what: str, given: Any, kinds: Any = str) -> list[Any]:
    """One item or several, as a list."""
    if isinstance(given, kinds):
        return [given]
    if operator.length_hint(given) > MOST_COLUMNS:
        raise ValueError(f"{op}: {what} is over the limit of {MOST_COLUMNS} items")
    return list(given)


def _character(op: str, what: str, given: str | None) -> str | None:
    if given is not None and not (isinstance(given, str) and len(given) == 1):
        raise ValueError(f"{op}: {what} must be one character, not {given!r}")
    return given


def _count(op: str, what: str, given: SupportsIndex) -> int:
    if (count := operator.index(given)) < 0:
        raise ValueError(f"{op}: {what} cannot be negative")
    return min(count, 2**63)


def load(
    path: str | PathLike[str],
    mmap_mode: Literal["r"] | None = None,
    *,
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
    byte-swapped elements are copied instead, with a warning.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(f"{folder}/model.safetensors", {"bias": asarray([1.0, 2.0])})
    ...     load(f"{folder}/model.safetensors")["bias"]
    Array([1., 2.])
    """
    names = None if members is None else _listed("load", "members", members)
    if mmap_mode is None:
        content = _core.load_file(path, names, _count("load", "max_unpacked", max_unpacked), device)
    elif not isinstance(mmap_mode, str) or mmap_mode != "r":
        raise ValueError(f"load: a mapping is read-only, so mmap_mode must be 'r' or None, not {mmap_mode!r}")
    elif device is not None and _core.Device(device) != "cpu":
        raise ValueError(f"load: a mapped file is on the cpu, not on {device}; move it with `to_device`")
    else:
        content, copied = _core.map_file(path, names)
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
    path: str | PathLike[str], x: Any, *, metadata: Mapping[str, str] | None = None, compressed: bool = False
) -> None:
    """Writes an array, a sparse array or a dict of arrays, in the format that the extension names.

    A dict needs .npz or .safetensors, and a sparse array .npz or .mtx. An array may also be .npy, ND4J's .bin or
    .nd4j, or text as .csv, .tsv or .txt. A further .gz packs any but .npz, which takes `compressed`. Only
    safetensors holds `metadata`, which is an `Archive`'s own by default.

    The file is written under another name and then renamed, so a failure leaves the old one whole. It keeps the
    old one's owner, group, mode, ACL and extended attributes. Where it cannot, or the old one has hard links, that is
    an OSError.
    """
    if isinstance(x, Archive):
        if lost := [name for name in x.refused if name not in x]:
            raise ValueError(
                f"save: the members {lost} were not read, and would be lost; save `dict(archive)`"
            )
        metadata = x.metadata if metadata is None else metadata
    content: Array | SparseMatrix | list[tuple[str, Array]]
    if is_any_sparse(x):
        content = _sparse(x)
    else:
        content = [_member(*item) for item in x.items()] if isinstance(x, Mapping) else asarray(x)
    if not isinstance(metadata, Mapping | None):
        raise TypeError(f"save: metadata must map str to str, not be a {type(metadata).__name__}")
    _core.save_file(path, content, dict(metadata or {}), bool(compressed))


def loadtxt(
    path: str | PathLike[str],
    delimiter: str | None = None,
    *,
    dtype: DTypeLike = "float64",
    usecols: int | str | Iterable[int | str] | None = None,
    return_names: bool = False,
    header: bool | None = None,
    skiprows: int = 0,
    max_rows: int | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    missing: str | float | Iterable[str | float] = (),
    comments: str | Iterable[str] | EllipsisType | None = ...,
    quotechar: str | None = '"',
    encoding: str | None = None,
    keep_empty_rows: bool | None = None,
    unpack: bool = False,
    ndmin: Literal[0, 1, 2] = 0,
    device: DeviceLike | None = None,
    max_unpacked: int = MAX_UNPACKED,
) -> Any:
    """Reads delimited text, packed with gzip or not. With `return_names`, it gives the array and its columns' names.

    The `delimiter`, `decimal` mark and `thousands` mark are detected unless given; a space as the delimiter means
    any run of spaces and tabs. The text is UTF-8, unless it has a byte-order mark or `encoding` names another.
    Blank lines, `#` comments, a header, and titles with no value in a chosen column are passed over. `header` says
    whether the first line after `skiprows` is names or data, and `comments` gives other marks, or None.

    `usecols` chooses columns by index or name, and the others may hold any text. An empty cell, `NA` or one of
    `missing` is NaN. `keep_empty_rows` says whether a line of delimiters alone is a row of NaN or a blank line.
    Text with two readings raises a ValueError that names the option to settle it.

    As in NumPy, a single row or column loses its other axis unless `ndmin` is 2, and `unpack` transposes.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     savetxt(f"{folder}/plots.csv", [[1, 2.5], [2, 4]], names=["plot", "area"])
    ...     loadtxt(f"{folder}/plots.csv", usecols="area")
    Array([2.5, 4. ])
    """
    op = "loadtxt"
    if operator.index(ndmin) not in (0, 1, 2):
        raise ValueError(f"{op}: ndmin must be 0, 1 or 2, not {ndmin}")
    if usecols is not None:
        is_one = isinstance(usecols, str) or (
            hasattr(usecols, "__index__") and not getattr(usecols, "ndim", 0)
        )
        chosen: list[Any] = [usecols] if is_one else _listed(op, "usecols", usecols)
        usecols = [column if isinstance(column, str) else operator.index(column) for column in chosen]
    marks = {"delimiter": delimiter, "decimal": decimal, "thousands": thousands, "quotechar": quotechar}
    settings = {name: _character(op, name, mark) for name, mark in marks.items()} | {
        "comments": None
        if comments is ...
        else _listed(op, "comments", () if comments is None else comments),
        "encoding": encoding,
        "skiprows": _count(op, "skiprows", skiprows),
        "header": header,
        "max_rows": None if max_rows is None else _count(op, "max_rows", max_rows),
        "usecols": usecols,
        "missing": [str(mark) for mark in _listed(op, "missing", missing, str | int | float)],
        "keep_empty_rows": None if keep_empty_rows is None else bool(keep_empty_rows),
        "max_unpacked": _count(op, "max_unpacked", max_unpacked),
    }
    if not isinstance(header, bool | None):
        raise TypeError(f"{op}: header must be True, False or None, not {header!r}; `skiprows` takes a count")
    values, names = _core.read_table(path, dtype, device, settings, bool(return_names))
    if ndmin < 2 and 1 in values.shape:
        values = values.reshape(() if values.size == 1 and ndmin == 0 else (values.size,))
    values = values.T if unpack and values.ndim == 2 else values
    return (values, names) if return_names else values


def savetxt(
    path: str | PathLike[str],
    x: ArrayLike,
    *,
    delimiter: str | None = None,
    names: Iterable[str] = (),
    header: str = "",
    decimal: str = ".",
) -> None:
    """Writes a matrix, or a vector as one column, with just enough digits to read back exactly.

    Without a `delimiter`, .csv takes a comma, .tsv a tab and any other name a space. A further .gz packs the file.
    `names` gives a line of column names, and `header` is a comment above it, as in NumPy.
    """
    op = "savetxt"
    marks = (_character(op, "delimiter", delimiter), _character(op, "decimal", decimal) or ".")
    _core.write_table(path, asarray(x), marks, _listed(op, "names", names), header)
