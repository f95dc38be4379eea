"""Reading delimited text."""

import itertools
import operator
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from types import EllipsisType
from typing import Any, Literal

from ndium import _core
from ndium._core import Array, DType
from ndium._files import cells, streams
from ndium._files.cells import Converter
from ndium._files.options import MAX_UNPACKED, character, counted, device_for, listed
from ndium._files.streams import File
from ndium._types import DeviceLike, DTypeLike

Columns = int | str | Iterable[int | str] | None
Converters = Converter | Mapping[int, Converter] | None
Table = tuple[Array, list[str]]


def settings_of(op: str, comments: Any, usecols: Any, max_rows: Any, **others: Any) -> dict[str, Any]:
    """The fields of the reader's options."""
    if usecols is not None:
        is_one = isinstance(usecols, str) or (
            hasattr(usecols, "__index__") and not getattr(usecols, "ndim", 0)
        )
        chosen: list[Any] = [usecols] if is_one else listed(op, "usecols", usecols)
        usecols = [column if isinstance(column, str) else operator.index(column) for column in chosen]
    return {
        **dict.fromkeys(["decimal", "thousands", "quotechar", "fill"]),
        "comments": None if comments is ... else listed(op, "comments", () if comments is None else comments),
        "usecols": usecols,
        "max_rows": None if max_rows is None else counted(op, "max_rows", max_rows),
        "skip_footer": 0,
        "fill_text": False,
        "max_unpacked": MAX_UNPACKED,
        **others,
    }


def _marks(settings: dict[str, Any]) -> list[str]:
    marks: list[str] | None = settings["comments"]
    return ["#"] * (settings["delimiter"] != "#") if marks is None else marks


def read(source: Any, settings: dict[str, Any], parse: Callable[[Any, dict[str, Any]], Table]) -> Table:
    """Takes from an open file only the lines that `max_rows` needs, so that another call can go on from there."""
    if streams.is_path(source):
        return parse(os.fsdecode(source), settings)
    name, wanted, decoded = streams.name_of(source), settings["max_rows"], settings | {"encoding": None}
    if wanted is None and hasattr(source, "read"):
        text = source.read()
        return (
            parse((name, text.encode()), decoded) if isinstance(text, str) else parse((name, text), settings)
        )
    lines = cells.lines_of(source, settings["encoding"])
    taken = list(itertools.islice(lines, None if wanted is None else settings["skiprows"]))
    more = cells.take_rows(lines, wanted or 0, _marks(settings))
    if wanted and not more:
        warnings.warn(f"no rows are left in {name}", stacklevel=3)
        return parse((name, b"0"), decoded | {"skiprows": 0, "usecols": None, "header": False})[0][:0], []
    # Titles and a header are not rows, so more lines may be needed.
    while True:
        taken += more
        try:
            table = parse((name, "\n".join([*taken, ""]).encode()), decoded)
        except ValueError as error:
            if "has no rows" not in str(error) or not (more := cells.take_rows(lines, 1, _marks(settings))):
                raise
        else:
            if not (more := cells.take_rows(lines, (wanted or 0) - len(table[0]), _marks(settings))):
                return table


def rewritten(
    op: str, source: Any, settings: dict[str, Any], converters: Any, skip_ragged: bool = False
) -> tuple[list[str], dict[str, Any]]:
    """Lines of the chosen cells, cut and converted, and the settings that read those."""
    converters = {None: converters} if callable(converters) else converters or {}
    if not isinstance(converters, Mapping):
        raise TypeError(f"{op}: converters must be a function, or a dict of one for each column")
    marks, split = _marks(settings), cells.splitter(settings["delimiter"], settings["quotechar"])
    lines = itertools.islice(
        enumerate(cells.lines_of(source, settings["encoding"]), 1), settings["skiprows"], None
    )
    rows: Iterable[tuple[int, list[str]]]
    rows = (
        (number, split(bare)) for number, line in lines if (bare := cells.uncommented(line, marks)).strip()
    )
    if settings["skip_footer"]:
        rows = list(rows)[: -settings["skip_footer"]]
    heads = itertools.islice(rows, bool(settings["header"]))
    names = list(cells.converted_rows(op, heads, settings["usecols"], {}, False))
    body = cells.converted_rows(op, rows, settings["usecols"], converters, skip_ragged)
    decimal = settings["decimal"] or "."

    def spelt(cell: Any) -> str:
        if not isinstance(cell, str):
            cell = cell.item() if hasattr(cell, "item") else cell
            cell = str(int(cell) if isinstance(cell, bool) else cell).strip("()").replace(".", decimal)
        return " ".join(cell.split()) or "NA"

    text = ["\t".join(map(spelt, row)) for row in (*names, *itertools.islice(body, settings["max_rows"]))]
    unset = dict.fromkeys(["usecols", "max_rows", "encoding", "quotechar"])
    fixed: dict[str, Any] = {
        "delimiter": "\t",
        "decimal": decimal,
        "comments": [],
        "skiprows": 0,
        "skip_footer": 0,
    }
    return text, settings | unset | fixed | {"header": bool(names)}


def shaped(op: str, values: Array, ndmin: int, unpack: Any) -> Array:
    if operator.index(ndmin) not in (0, 1, 2):
        raise ValueError(f"{op}: ndmin must be 0, 1 or 2, not {ndmin}")
    if ndmin < 2 and 1 in values.shape:
        values = values.reshape(() if values.size == 1 and ndmin == 0 else (values.size,))
    return values.T if unpack and values.ndim == 2 else values


def loadtxt(
    fname: File | Iterable[str],
    dtype: DTypeLike = float,
    comments: str | Iterable[str] | EllipsisType | None = ...,
    delimiter: str | None = None,
    converters: Converters = None,
    skiprows: int = 0,
    usecols: Columns = None,
    unpack: bool = False,
    ndmin: Literal[0, 1, 2] = 0,
    encoding: str | None = None,
    max_rows: int | None = None,
    *,
    quotechar: str | None = '"',
    like: Any = None,
    return_names: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    missing: str | float | Iterable[str | float] = (),
    keep_empty_rows: bool | None = None,
    device: DeviceLike | None = None,
    max_unpacked: int = MAX_UNPACKED,
) -> Any:
    """Reads delimited text from a path, packed with gzip or not, an open file, or some lines.

    The `delimiter`, `decimal` mark and `thousands` mark are detected unless given; a space as the delimiter means
    any run of spaces and tabs. The text is UTF-8, unless it has a byte-order mark or `encoding` names another.
    Blank lines, `#` comments, a header, and titles with no value in a chosen column are passed over. `header` says
    whether the first line after `skiprows` is names or data, and `comments` gives other marks, or None. With
    `return_names`, the result is the array and its columns' names.

    `usecols` chooses columns by index or name, and the others may hold any text. An empty cell, `NA` or one of
    `missing` is NaN. `keep_empty_rows` says whether a line of delimiters alone is a row of NaN or a blank line.
    Text with two readings raises a ValueError that names the option to settle it.

    `converters` is a function from a cell's text to its number, or a dict of them by column. With it nothing is
    detected. As in NumPy, a single row or column loses its other axis unless `ndmin` is 2, and `unpack` transposes.

    >>> loadtxt(["plot,area", "1,2.5", "2,4"], usecols="area")
    Array([2.5, 4. ])
    """
    op = "loadtxt"
    if not isinstance(header, bool | None):
        raise TypeError(f"{op}: header must be True, False or None, not {header!r}; `skiprows` takes a count")
    marks = {"delimiter": delimiter, "decimal": decimal, "thousands": thousands, "quotechar": quotechar}
    settings = settings_of(
        op,
        comments,
        usecols,
        max_rows,
        **{name: character(op, name, mark) for name, mark in marks.items()},
        encoding=encoding,
        skiprows=counted(op, "skiprows", skiprows),
        header=header,
        missing=[str(mark) for mark in listed(op, "missing", missing, str | int | float)],
        keep_empty_rows=None if keep_empty_rows is None else bool(keep_empty_rows),
        max_unpacked=counted(op, "max_unpacked", max_unpacked),
    )
    kind, device = DType(dtype), device_for(device, like)
    if converters is not None:
        fname, settings = rewritten(op, fname, settings, converters)
    values, names = read(
        fname,
        settings,
        lambda source, given: _core.read_table(source, kind, device, given, bool(return_names)),
    )
    values = shaped(op, values, ndmin, unpack)
    return (values, names) if return_names else values
