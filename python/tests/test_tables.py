"""Random tables as pandas, R and spreadsheets write them. No row is lost or made up, and few tables need an option."""

import csv
import io
import math
import random
import re
from dataclasses import dataclass

import ndium as xp
import numpy as np
import pandas as pd
import pytest
from support import host_only

LABELS = [
    "Ann",
    "Bob Lee",
    "42",
    "7",
    "2024-03-01",
    "3.5",
    "NA",
    "None",
    "a,b",
    "x;y",
    'the "one"',
    "12 Park Rd #7",
]
LABELS += ["Björn", "1st", "two\nlines", "#5", "Total 9", ""]  # fmt: skip
NAMES = ["score", "Na", "10m wind", "cost (€)", "a,b", "PM 2.5", "item #", "t_2"]
TITLES = [
    ["Report"],
    ["Survey of March 2024", ""],
    ["Results, final", ""],
    ["Sheet 1", "Exported 2024-03-01", ""],
]


@dataclass
class Table:
    """Named columns: the `chosen` ones of numbers with None for a gap, and the others of text."""

    columns: dict[str, list]
    chosen: list[str]


@dataclass
class Written:
    text: str
    delimiter: str
    decimal: str = "."
    # How many columns stand before the table's own, and how many lines above its header.
    index: int = 0
    titles: int = 0


def table(rng):
    count, gaps = rng.choice([1, 2, 3, 5, 8, 30]), rng.choice([0, 0.1, 0.5])
    # Alone over decimal commas, "a,b" would be two names.
    chosen = rng.sample(NAMES, rng.randint(1, 3))
    chosen = ["score"] if chosen == ["a,b"] else chosen
    columns = {}
    for name in chosen:
        pool = rng.choice([[0, 1, 2, 35, -7, 2020], [0.5, -12.25, 1e-7, 1234.5, 3.0, 0.125]])
        columns[name] = [None if rng.random() < gaps else rng.choice(pool) for _ in range(count)]
    # Empty lines at the very end may be a spreadsheet's blank ones. `test_text` has those.
    columns[rng.choice(chosen)][-1] = 5
    for name in rng.sample(["name", "note"], rng.randint(0, 2)):
        pool = rng.sample(LABELS, rng.randint(1, 5))
        columns[name] = rng.choices(pool, k=count)
    return Table(dict(rng.sample(list(columns.items()), len(columns))), chosen)


def by_pandas(rng, t):
    frame = pd.DataFrame(
        {k: pd.Series(v, dtype=float if k in t.chosen else str) for k, v in t.columns.items()}
    )
    frame = frame.convert_dtypes() if rng.random() < 0.5 else frame
    index = rng.choice([None, frame.index, pd.date_range("2024-01-01", periods=len(frame))])
    frame.index = frame.index if index is None else index
    delimiter, decimal = rng.choice([",.", ",.", "\t.", ";,", ";.", "|."])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
    options = {"na_rep": rng.choice(["", "", "NaN"]), "quoting": quoting, "index": index is not None}
    # Nullable floats ignore `decimal`.
    frame = frame.astype(dict.fromkeys(t.chosen, float)) if decimal == "," else frame
    text = frame.to_csv(sep=delimiter, decimal=decimal, lineterminator="\n", **options)
    return Written(text, delimiter, decimal if "," in text else ".", int(index is not None))


def by_r(rng, t):
    """`write.csv`, `write.csv2` and `write.table`, which alone gives the row names no name."""
    delimiter, decimal, corner = rng.choice([(",", ".", 1), (";", ",", 1), (" ", ".", 0), ("\t", ".", 0)])
    index, gap = int(rng.random() < 0.6), "NA" if delimiter == " " else rng.choice(["NA", "NA", ""])

    def cell(x):
        if isinstance(x, str):
            return '"' + x.replace('"', '""') + '"'
        return gap if x is None else f"{x:.15g}".replace(".", decimal)

    rows = [[str(i + 1)] * index + list(row) for i, row in enumerate(zip(*t.columns.values(), strict=True))]
    lines = [delimiter.join(map(cell, row)) for row in [[""] * (index * corner) + list(t.columns), *rows]]
    # A lone gap would be a blank line, which R itself passes over.
    return Written("\n".join(line or "NA" for line in lines) + "\n", delimiter, decimal, index)


def by_spreadsheet(rng, t):
    delimiter, decimal = rng.choice([",.", ";,", "\t.", "\t,"])
    titles, margin = rng.choice([[], [], *TITLES]), rng.choice([0, 0, 2])
    width = len(t.columns) + margin

    def cell(x):
        return x if isinstance(x, str) else "" if x is None else f"{x:.15G}".replace(".", decimal)

    rows = [
        *([title] if title else [] for title in titles),
        list(t.columns),
        *zip(*t.columns.values(), strict=True),
    ]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(
        [*map(cell, row), *[""] * (width - len(row) if row or width > 1 else 0)] for row in rows
    )
    return Written(rng.choice(["", "\ufeff"]) + text.getvalue(), delimiter, decimal, titles=len(titles))


@host_only
@pytest.mark.parametrize("write", [by_pandas, by_r, by_spreadsheet])
def test_no_row_is_lost(tmp_path, write):
    rng, path, refused, count = random.Random(0), tmp_path / "a.csv", 0, 600
    for _ in range(count):
        t = table(rng)
        w = write(rng, t)
        path.write_bytes(w.text.encode())
        places = [list(t.columns).index(name) + w.index for name in t.chosen]
        expected = np.array([[math.nan if x is None else x for x in t.columns[k]] for k in t.chosen], float).T

        def check(path=path, expected=expected, text=w.text, **options):
            got = np.asarray(xp.loadtxt(path, ndmin=2, **options))
            np.testing.assert_array_equal(got, expected, f"{text!r} with {options}", strict=True)

        settled = {"delimiter": w.delimiter, "decimal": w.decimal, "skiprows": w.titles, "header": True}
        check(usecols=places, comments=None, keep_empty_rows=True, **settled)
        try:
            check(usecols=rng.choice([places, t.chosen]))
        except ValueError as error:
            assert re.search("`(header|skiprows|delimiter|decimal|comments|keep_empty_rows)`", str(error)), (
                w.text
            )
            refused += 1
    assert refused < count / 5
