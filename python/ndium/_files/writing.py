"""Writing delimited text."""

import os
from collections.abc import Iterable, Sequence

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._files import streams
from ndium._files.options import character, listed
from ndium._files.streams import File
from ndium._types import ArrayLike

OP = "savetxt"


def _formatted(x: Array, fmt: str | Sequence[str], delimiter: str, decimal: str) -> list[str]:
    if x.ndim not in (1, 2):
        raise ValueError(f"{OP}: the array must be a vector or a matrix, not of shape {x.shape}")
    x, is_complex = x[:, None] if x.ndim == 1 else x, x.dtype.kind == "c"
    if not isinstance(fmt, str):
        formats = listed(OP, "fmt", fmt)
    elif fmt.replace("%%", "").count("%") == 1:
        formats = [f" ({fmt}+{fmt}j)" if is_complex else fmt] * x.shape[1]
    else:
        formats = [fmt]
    # A mark that no format holds keeps the delimiter out of the changes below.
    line = "\0".join(formats)
    if line.replace("%%", "").count("%") != (count := x.shape[1] * (1 + is_complex)):
        raise ValueError(f"{OP}: fmt must have one format, or one for each of the {count} numbers of a row")
    # Python's own numbers are quicker, but only a narrow float knows its shortest spelling.
    rows = x if "%s" in line and x.dtype.kind in "fc" else x.tolist()
    if is_complex:
        lines = [
            (line % tuple(part for z in row for part in (z.real, z.imag))).replace("+-", "-") for row in rows
        ]
    else:
        lines = [line % tuple(row) for row in rows]
    return [line.replace(".", decimal).replace("\0", delimiter) for line in lines]


def savetxt(
    fname: File,
    X: ArrayLike,
    fmt: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
    *,
    names: Iterable[str] = (),
    decimal: str = ".",
) -> None:
    """Writes a matrix, or a vector as one column, with just enough digits to read back exactly.

    `fmt` is a format such as "%.3f" instead: for every cell, for each column in a list, or for a whole row. Without
    a `delimiter`, .csv takes a comma, .tsv a tab and any other name a space. A further .gz packs the file. `names`
    gives a line of column names. Each line of `header` and `footer` comes after the mark `comments`.
    """
    x, name = asarray(X), streams.name_of(fname)
    decimal, names = character(OP, "decimal", decimal) or ".", listed(OP, "names", names)
    is_usual = fmt is None and (delimiter is None or len(delimiter) == 1)
    if (
        is_usual
        and streams.is_path(fname)
        and (newline, footer, comments, encoding) == ("\n", "", "# ", None)
    ):
        return _core.write_table(name, x, (delimiter, decimal, names, header))

    def spelt(table: Array, mark: str | None, heads: list[str]) -> list[str]:
        return _core.spell_table(name, table, (mark, decimal, heads, "")).decode().split("\n")[:-1]

    if delimiter is None:
        delimiter = spelt(asarray([[0, 0]]), None, [])[0][1]
    mark = delimiter if len(delimiter) == 1 and fmt is None else "\t"
    lines = spelt(x, mark, names) if fmt is None else spelt(x[:1], mark, names)[:-1] if names else []
    lines = [line.replace(mark, delimiter) for line in lines]
    if fmt is not None:
        lines += _formatted(x, fmt, delimiter, decimal)
    above, below = (
        [comments + part.replace("\n", "\n" + comments)] if part else [] for part in (header, footer)
    )
    text = newline.join([*above, *lines, *below, ""])
    if streams.is_path(fname):
        return _core.write_file(os.fsdecode(fname), text.encode(encoding or "utf-8"), True)
    return streams.write_text(fname, text, encoding)
