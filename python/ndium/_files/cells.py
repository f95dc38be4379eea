"""What the reader of tables leaves to Python: lines from an iterator, and cells that are cut or converted first."""

import csv
import gzip
import itertools
import operator
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ndium._files import streams

Converter = Callable[[str], Any]


def lines_of(source: Any, encoding: str | None) -> Iterator[str]:
    """The lines of a file or an iterable, without their ends. Only those that are asked for are taken from it."""
    if streams.is_path(source):
        opener: Any = gzip.open if os.fsdecode(source).lower().endswith(".gz") else open
        with opener(source, "rt", encoding=encoding or "utf-8-sig") as file:
            yield from [line.rstrip("\r\n") for line in file]
        return
    if not isinstance(source, Iterable):
        raise TypeError(f"a table is a path, an open file or some lines, not a {type(source).__name__}")
    for line in source:
        if not isinstance(line, str | bytes):
            raise TypeError(f"a table's lines must be str or bytes, not {type(line).__name__}")
        yield (line if isinstance(line, str) else str(line, encoding or "utf-8-sig")).rstrip("\r\n")


def uncommented(line: str, comments: Sequence[str]) -> str:
    for mark in comments:
        line = line.partition(mark)[0]
    return line


def take_rows(lines: Iterator[str], count: int, comments: Sequence[str]) -> list[str]:
    """Lines up to the last of the next `count` that are neither blank nor comments."""
    taken: list[str] = []
    while count > 0 and (line := next(lines, None)) is not None:
        taken.append(line)
        count -= bool(uncommented(line, comments).strip())
    return taken


def splitter(delimiter: Any, quote: str | None) -> Callable[[str], list[str]]:
    """`delimiter` is None for white space, any text, the width of every cell, or that of each."""
    if delimiter is None or (isinstance(delimiter, str) and not delimiter.strip(" ")):
        return str.split
    if isinstance(delimiter, str):
        if len(delimiter) > 1 or quote is None:
            return lambda line: line.split(delimiter)
        return lambda line: next(csv.reader([line], delimiter=delimiter, quotechar=quote))
    is_one = not isinstance(delimiter, Iterable)
    widths = [
        operator.index(width) for width in ([delimiter] if is_one else itertools.islice(delimiter, 1 << 16))
    ]
    if min(widths, default=0) < 1:
        raise ValueError(f"the widths of cells must be above 0, not {delimiter}")
    if is_one:
        return lambda line: [line[at : at + widths[0]] for at in range(0, len(line), widths[0])]
    ends = list(itertools.pairwise(itertools.accumulate(widths, initial=0)))
    return lambda line: [line[start:end] for start, end in ends]


def of_column(given: Any, column: int, width: int, default: Any = None) -> Any:
    """What a dict of columns has for one of them. The key None stands for all."""
    return given.get(column, given.get(column - width, given.get(None, default)))


def converted_rows(
    op: str,
    rows: Iterable[tuple[int, list[str]]],
    usecols: Sequence[Any] | None,
    converters: Mapping[Any, Converter],
    skip_ragged: bool,
) -> Iterator[list[Any]]:
    """The chosen cells of each numbered line, as text or as what their converter gives."""
    if any(isinstance(column, str) for column in [*(usecols or ()), *converters]):
        raise ValueError(f"{op}: with these options, columns must be given by number and not by name")
    first = None
    for number, cells in rows:
        width = len(cells)
        if first is None:
            first = width
            if strays := [key for key in converters if key is not None and not -width <= key < width]:
                raise ValueError(f"{op}: the table has {width} columns, so there is no column {strays[0]}")
        if width != first if usecols is None else not all(-width <= column < width for column in usecols):
            wanted = f"the first row has {first}" if usecols is None else f"the columns {usecols} are chosen"
            problem = f"{op}: line {number} has {width} cells, but {wanted}"
            if not skip_ragged:
                raise ValueError(problem)
            warnings.warn(f"{problem}, so it is left out", stacklevel=5)
            continue
        row = []
        for column in range(width) if usecols is None else usecols:
            convert = of_column(converters, column % width, width)
            try:
                row.append(cells[column] if convert is None else convert(cells[column]))
            except Exception as error:
                where = f"line {number}, column {column % width + 1}"
                raise ValueError(f"{op}: could not convert {cells[column]!r} in {where}: {error}") from error
        yield row
