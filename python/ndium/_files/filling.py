"""NumPy's reader of tables with gaps."""

import contextlib
import itertools
import math
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ndium import _core
from ndium._core import Array, DType
from ndium._files.cells import Converter
from ndium._files.options import counted, device_for
from ndium._files.streams import File
from ndium._files.tables import Converters, Table, read, rewritten, settings_of, shaped
from ndium._types import DeviceLike, DTypeLike


def _by_column(given: Any, usecols: list[int] | None) -> dict[Any, Any]:
    """An option of `genfromtxt` that is for all columns, for each chosen one in turn, or for some by number."""
    if isinstance(given, Mapping):
        return dict(given)
    if isinstance(given, list | tuple):
        return dict(zip(usecols or itertools.count(), given, strict=False))
    return {} if given is None else {None: given}


def _missing_marks(given: Any) -> list[str]:
    marks = (
        given.split(",") if isinstance(given, str) else given if isinstance(given, list | tuple) else [given]
    )
    return [str(mark).strip() for mark in marks if mark is not None and str(mark).strip()]


def _filler(convert: Converter | None, marks: list[str], fill: Any, loose: bool) -> Converter:
    def filled(cell: str) -> Any:
        if cell.strip() in marks:
            return fill
        try:
            if convert is not None:
                return convert(cell)
            complex(cell)
        except ValueError:
            if cell.strip() and not loose:
                raise
            return cell if convert is None and cell.strip().lower() in ("true", "false") else fill
        return cell

    return filled


def genfromtxt(
    fname: File | Iterable[str],
    dtype: DTypeLike | None = float,
    comments: str | None = "#",
    delimiter: str | int | Iterable[int] | None = None,
    skip_header: int = 0,
    skip_footer: int = 0,
    converters: Converters = None,
    missing_values: Any = None,
    filling_values: Any = None,
    usecols: int | Iterable[int] | None = None,
    names: None = None,
    excludelist: Any = None,
    deletechars: str = " !#$%&'()*+,-./:;<=>?@[\\]^{|}~",
    replace_space: str = "_",
    autostrip: bool = False,
    case_sensitive: bool | str = True,
    defaultfmt: str = "f%i",
    unpack: bool | None = None,
    usemask: bool = False,
    loose: bool = True,
    invalid_raise: bool = True,
    max_rows: int | None = None,
    encoding: str | None = None,
    *,
    ndmin: Literal[0, 1, 2] = 0,
    like: Any = None,
    device: DeviceLike | None = None,
) -> Array:
    """Reads every line of a table as a row, a header too, and fills the cells that hold no number.

    An empty cell, one of `missing_values`, and with `loose` any other text, becomes `filling_values`: by default
    NaN, or -1 for integers. Both options may be given for each column, in a list or a dict. `delimiter` is any
    text, or the widths of the cells. Without `invalid_raise`, a row of another length is left out.

    Arrays hold no records and have no masks, so `names` and `usemask` are refused, and the options that tidy names
    change nothing. `loadtxt` gives the names with `return_names`.

    >>> genfromtxt(["1,,3", "4,5,x"], delimiter=",", filling_values=0)
    Array([[1., 0., 3.],
           [4., 5., 0.]])
    """
    op = "genfromtxt"
    if names not in (None, False) or usemask:
        raise TypeError(f"{op}: arrays hold no records and have no masks; `loadtxt` has `return_names`")
    if max_rows is not None and skip_footer:
        raise ValueError(f"{op}: give max_rows or skip_footer, but not both")
    settings = settings_of(
        op,
        comments,
        usecols,
        max_rows,
        delimiter=" " if delimiter is None else delimiter,
        encoding=encoding,
        skiprows=counted(op, "skip_header", skip_header),
        skip_footer=counted(op, "skip_footer", skip_footer),
        # Between spaces, a comma is more likely a delimiter that was not named than a part of a number.
        **({"decimal": ".", "thousands": "'"} if delimiter is None else {}),
        header=False,
        keep_empty_rows=True,
    )
    kind, device = DType("float64" if dtype is None else dtype), device_for(device, like)
    # Where the type is left open, a column of text would be NumPy's strings, and so is no gap to fill.
    loose = bool(loose) and dtype is not None
    gaps, fills = (_by_column(given, settings["usecols"]) for given in (missing_values, filling_values))
    fill = fills.get(None, {"b": 0, "i": -1, "u": 2 ** (8 * kind.itemsize) - 1}.get(kind.kind, math.nan))
    settings |= {
        "missing": _missing_marks(gaps.get(None)),
        "fill": str(fill + 0).strip("()"),
        "fill_text": loose,
    }
    is_plain = delimiter is None or (isinstance(delimiter, str) and len(delimiter) == 1)
    if converters or (gaps.keys() | fills.keys()) - {None} or not (is_plain and invalid_raise):
        given = _by_column(converters, None)
        each = {
            key: _filler(
                given.get(key, given.get(None)),
                settings["missing"] + _missing_marks(gaps.get(key)),
                fills.get(key, fill),
                loose,
            )
            for key in given.keys() | gaps.keys() | fills.keys()
        }
        fname, settings = rewritten(op, fname, settings, each, not invalid_raise)

    def parse(source: Any, given: dict[str, Any]) -> Table:
        try:
            table = _core.read_table(source, kind, device, given, False)
        except ValueError as error:
            cell, is_notation, _ = str(error).partition(": the other numbers have a decimal point")
            if is_notation and delimiter is None:
                raise ValueError(f'{cell}; if commas are between the cells, pass delimiter=","') from None
            raise
        if dtype is None and (table[0] == table[0].round()).all():
            with contextlib.suppress(ValueError):
                return _core.read_table(source, "int64", device, given, False)
        return table

    values = read(fname, settings, parse)[0]
    if values.size and (values != values).all():
        warnings.warn(f"{op}: no cell holds a number, so the `delimiter` may be another", stacklevel=2)
    return shaped(op, values, ndmin, unpack)
