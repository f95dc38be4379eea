"""Delimited text, as people save it."""

import csv
import gzip
import os
import random
from pathlib import Path

import ndium as xp
import numpy as np
import pytest
from hypothesis import given
from support import DEVICE, assert_same, host_only, ours, twins

NAN = np.nan
PLAIN = [[1.5, -2], [3, 4]]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return xp.loadtxt(tmp_path / "a.csv", **{"ndmin": 2, "device": DEVICE} | options)

    return read


def test_every_mixture_of_ordinary_habits(read):
    rng = random.Random(0)
    for _ in range(400 if DEVICE == "cpu" else 10):
        delimiter, width = rng.choice([",", ";", "\t", " ", "|", ", ", "   "]), rng.randint(2, 4)
        quote, comma = rng.choice(["", "", '"']), rng.random() < 0.4
        quote = '"' if comma and "," in delimiter else quote
        rows = [
            [rng.choice([0.5, -12.25, 7.0, 1e-7, 1234.5]) for _ in range(width)]
            for _ in range(rng.randint(1, 4))
        ]
        names = rng.choice([[], ["größe", "x", "Na", "t_2"][:width]])
        tail = rng.choice(["", delimiter])
        spell = rng.choice(["{:.10g}", "{:+.8e}", "{:.7f}"]).format
        cells = [[spell(x).replace(".", "," if comma else ".") for x in row] for row in rows]
        lines = [
            delimiter.join(quote + cell + quote for cell in row) + tail for row in [names, *cells] if row
        ]
        lines.insert(rng.randint(0, len(lines)), rng.choice(["", "  ", "# 1, 2; 3"]))
        lines += [delimiter * (width - 1)] * rng.randint(0, 2)
        title = rng.choice([[], ["Report"], ["Results of the run in March 2024", ""]])
        end = rng.choice(["\n", "\r\n", "\r"])
        text = end.join(title + lines) + rng.choice(["", end, end * 2])
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
        content = gzip.compress(text.encode(encoding)) if rng.random() < 0.2 else text.encode(encoding)
        is_evident = encoding in ("utf-8", "utf-8-sig", "utf-16")
        values, found = read(content, return_names=True, encoding=None if is_evident else encoding)
        assert (values.tolist(), found) == (rows, names), text


@pytest.mark.parametrize(
    ("text", "options", "expected", "names"),
    [
        ("sep=;\na;b\n1,5;-2\n3;4", {}, PLAIN, "a b"),
        ("Samples,2\nRate,100\nx,y\n1.5,-2\n3,4", {"skiprows": 2}, PLAIN, "x y"),
        ("Berlin, Germany\n\nx,y\n1.5,-2\n3,4", {}, PLAIN, "x y"),
        ('"x" "y"\n"1" 1.5 -2\n"2" 3 4', {"usecols": ["x", "y"]}, PLAIN, "x y"),
        ("town,n\nAlby,4\nBeck,\nCray,NA\n12,6\nDale,9", {"usecols": 1}, [[4], [NAN], [NAN], [6], [9]], "n"),
        ("a\tb\n1\t2 500\n3\t12 000", {}, [[1, 2500], [3, 12000]], "a b"),
        (
            "a,b,c\n1,9 Mill Ln #2,3\n4,# of b,6",
            {"usecols": [0, 2], "comments": None},
            [[1, 3], [4, 6]],
            "a c",
        ),
        ("id,# of b,c\n1,9 Mill Ln #2,3", {"usecols": [0, 2]}, [[1, 3]], "id c"),
        ("id,n,note\n\nA,,x\nB,2,y", {"usecols": 1}, [[NAN], [2]], "n"),
        ("2m,when\n7,dawn", {"usecols": "2m"}, [[7]], "2m"),
        ("true,guess\n1,0", {"usecols": "true"}, [[1]], "true"),
        ("a,b\n1,2\n,\n3,4\n,", {"keep_empty_rows": False}, [[1, 2], [3, 4]], "a b"),
        ("größe,x\n1,2".encode("cp1252"), {"usecols": 1}, [[2]], "x"),
        ("Report,\n,\nx,y\n1.5,-2\n3,4\n,\n", {}, PLAIN, "x y"),
        ("Values,\nx,y\n1.5,-2\n3,4", {}, PLAIN, "x y"),
        ("x,y\n(m),[kg]\n1.5,-2\n3,4", {}, PLAIN, "x y"),
        ("x   y\n--- ---\n1.5 -2\n3 4", {}, PLAIN, "x y"),
        ("# x y\n1.5 -2 # first\n3\t4#last", {}, PLAIN, "x y"),
        ("x,y\n1.5,-2,\n3,4,", {}, PLAIN, "x y"),
        ("15D-1,\N{MINUS SIGN}2\n\N{NO-BREAK SPACE}3,4", {}, PLAIN, ""),
        ("% a\n1.5,-2 // b\n3,4", {"comments": ["%", "//"]}, PLAIN, ""),
        ("1.5:'-2'\n3:4", {"delimiter": ":", "quotechar": "'"}, PLAIN, ""),
        (
            "9\n2019,2020\n1.5,-2\n3,4\nTotal",
            {"skiprows": 1, "header": True, "max_rows": 2},
            PLAIN,
            "2019 2020",
        ),
        ('id,Y,note,X\nRoom 101,-2,"a,\n""b""",1.5\nRoom 7,4,,3', {"usecols": ["x", 1]}, PLAIN, "X Y"),
        ("2024-01-01 10:00,1.5,-2\n2024-01-01 11:00,3,4", {"usecols": [-2, -1]}, PLAIN, ""),
        ("Item 1,2\nItem 2,35", {"usecols": 1}, [[2], [35]], ""),
        ("name,a,b\nbob,,\nal,1,2", {"usecols": [1, 2]}, [[NAN, NAN], [1, 2]], "a b"),
        ("bob,1,NA\nal,2,3", {"usecols": [1, 2]}, [[1, NAN], [2, 3]], ""),
        ("bob,1\nal,2\n42,3", {"usecols": 1}, [[1], [2], [3]], ""),
        ("ж,я\n1,2".encode("cp1251"), {"encoding": "cp1251"}, [[1, 2]], "ж я"),
        ('"1,234.5",2\n"2,000",1', {}, [[1234.5, 2], [2000, 1]], ""),
        ("1.000;1 234,5\n1.234.567;2\N{NO-BREAK SPACE}000", {}, [[1000, 1234.5], [1234567, 2000]], ""),
        ("1,234;2", {"decimal": ","}, [[1.234, 2]], ""),
        ("1,234\n12", {"thousands": ","}, [[1234], [12]], ""),
        ("1,5\n2,25", {"decimal": ","}, [[1.5], [2.25]], ""),
        ("1 234\n2 345", {}, [[1, 234], [2, 345]], ""),
        ("Run 5\n\nheight\n1\n2", {}, [[1], [2]], "height"),
        ("1\t\t3\n\t5\tn/a", {}, [[1, NAN, 3], [NAN, 5, NAN]], ""),
        ("NA,NA\n?,-999\n-inf,TRUE", {"missing": ["?", -999]}, [[NAN, NAN], [NAN, NAN], [-np.inf, 1]], ""),
        ("a,b\n,\n1,2\n\n", {"keep_empty_rows": True}, [[NAN, NAN], [1, 2]], "a b"),
        ("a,b\n1,\n2,", {}, [[1, NAN], [2, NAN]], "a b"),
        ("0,1\n2,3", {}, [[0, 1], [2, 3]], ""),
        ("0,1\n0.5,1.5", {"header": False}, [[0, 1], [0.5, 1.5]], ""),
        ("a,1\n#7,2", {"usecols": 1, "comments": None}, [[1], [2]], ""),
        ("1.5,-2\n#7,2\n3,4\n\x1a", {}, PLAIN, ""),
        ("1 1.#INF00\n-1.#INF -1.#IND", {}, [[1, np.inf], [-np.inf, NAN]], ""),
        ("x;y\n1;2\n#Error;3", {"missing": "#Error"}, [[1, 2], [NAN, 3]], "x y"),
        ("-999;1,5\n-999,00;-9.99e2", {"missing": -999.0, "usecols": 0}, [[NAN], [NAN]], ""),
        ("Station,Berlin\ndate,rate\n2020-01-01,2", {"usecols": "rate"}, [[2]], "rate"),
    ],
)
def test_particular_files(read, text, options, expected, names):
    values, found = read(text, return_names=True, **options)
    assert_same(values, np.array(expected, float))
    assert found == names.split()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,234;2\n3;4", {}, "line 1, column 1.*set `decimal`"),
        ("1;2.500", {}, "column 2.*set `decimal`"),
        ('"1,234",2', {}, "set `decimal`"),
        ("1,5;2.5", {}, "other numbers have a decimal comma"),
        ("height\n1,5\n2,25", {}, "two columns, or one with decimal commas"),
        ("0,05\n1,25", {}, "two columns, or one with decimal commas"),
        ("1,5\n2\n3,25", {}, "line 2.*set `decimal`"),
        ("2\n3\n1,5\n4", {}, "line 3.*set `decimal`"),
        ("a,b\n1,5,2,5", {}, "2 names, but the first row has 4"),
        ("0,1,2\n0.5,1.5,2.5", {}, "pandas.*set `header`"),
        ("name,2019\n1,2", {}, "line 1, column 1.*set `header`"),
        ("1;2\n3,4\n5,6", {}, "line 1"),
        ("about 1.5 2\n3 4\n5 6", {}, "line 1"),
        ("a,b,c\nx,2\n1,2,3\n4,5,6", {}, "3 names, but the first row has 2"),
        ("Samples,2\nx,y\n1,2", {}, "line 1.*`skiprows`"),
        ("Samples,2\nx,y\n1,2", {"usecols": "y"}, "line 1.*above the header.*`skiprows`"),
        ("Station,Berlin\ndate,rate\n2020-01-01,2", {"usecols": 1}, "line 2.*`skiprows`"),
        ("x,y\nm,kg\n1,2", {}, "line 2.*`skiprows`"),
        ("x,y\nlost,broken\n1,2", {}, "line 2"),
        ("town,n\nAlby,4\nBeck,5\n\nleast,most\n4,5", {"usecols": 1}, "line 5.*`max_rows`"),
        ("Alby,\nBeck,5", {"usecols": 1}, "line 1.*title or a row.*`header`"),
        ("id,2019\n1,2", {"usecols": 1}, "line 1.*`header`"),
        ("town,2019,2020\nAlby,1,2", {"usecols": [1, 2]}, "years.*`header`"),
        ("a,b\n1,2\n,\n3,4", {}, "line 3.*`keep_empty_rows`"),
        ("a,b\n1,\n3,4\n,", {}, "line 4.*`keep_empty_rows`"),
        ("1\t2 500\n3\t4 000", {}, "`thousands` or `delimiter`"),
        ("a,b\n1,2 500\n3,4 000", {}, "`delimiter`"),
        ("id,n\n4,1\n#5,2", {"usecols": 1}, "line 3.*`comments`"),
        ("id,flat,n\n1,12 #7,4\n2,9,5\n3,8,6", {"usecols": 2}, "`comments`"),
        ("größe,x\n1,2".encode("cp1252"), {"return_names": True}, "`encoding`"),
        ("größe,x\n1,2".encode("cp1252"), {"usecols": "größe"}, "`encoding`"),
        ("1\xa0234;2".encode("cp1252"), {}, "`encoding`"),
        ("1,2".encode("utf-16-le"), {}, "`encoding`"),
        ("height\nunknown\n2", {}, "line 2.*`skiprows`"),
        ("name,a\nbob,unknown\nal,3", {"usecols": 1}, "line 2, column 2.*not a number"),
        ("bob,1\nal,2,3\ncy,4,5", {"usecols": 1}, "line 1 has 2"),
        ("?,?\n1,2", {}, "line 1.*`missing`"),
        ("1.5 kg,2 kg\n3,4", {}, "line 1"),
        ("a,1\n#7,2", {"usecols": 1}, "line 2.*set `comments`"),
        ('1,"a\n2,"b\n3,c', {"usecols": 0}, "line 1, column 2.*`quotechar`"),
        ("1,2\n3,4\nEnd of data", {}, "line 3.*`max_rows`"),
        ("1,x\n2,y", {}, "column 2.*`usecols`"),
        ("1,(2.5)", {}, "not brackets"),
        ("1,5%", {}, "percent"),
        ("1,2+3j", {}, "complex type"),
        ("a,a\n1,2", {"usecols": "a"}, "all called"),
        ("a,b\n1,2", {"usecols": "c"}, r'no column "c" among \["a", "b"\]'),
        ("1,2", {"usecols": 2}, "no column 2"),
        ("1,2".encode("utf-16")[:-1], {}, "did not decode"),
        (gzip.compress(b"1,2\n" * 99)[:-5], {}, "cut short"),
        ("date,rate\n2020-01-01,ND\n2020-01-02,1.88", {"usecols": 1}, "line 2, column 2.*not a number"),
        *[(f"age,bmi\n{row}\n1,2", {}, "line 2") for row in ["ERR,ERR", "NA,ERR", "?,?", ".,.", "<LOD,<LOD"]],
        *[
            (f"amount\n{rows}", {}, "two columns, or one")
            for rows in ["1,5e-9\n+2,5", "1.234,50\n999,00", "1,234.50\n2,345.75", "1 234\n2 345", "\n1,5"]
        ],
        *[
            (f"x;y\n1;2\n{mark};3", {}, "line 3.*`missing`")
            for mark in ["#N/D", "#¡DIV/0!", "#ЗНАЧ!", "#Error"]
        ],
        ("1,2\n3,12#4", {}, "line 2, column 2"),
        ("1,2\n3,--4", {}, "line 2, column 2"),
        ("1,2\n3,(4)", {}, "not brackets"),
        ("1,2", {"encoding": "klingon"}, "unknown"),
        ("1,2", {"delimiter": "::"}, "one character"),
    ],
)
def test_what_is_doubtful_names_its_cause(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


@host_only
def test_a_long_file_is_read_in_parts(read):
    count = 60_000
    expected = np.arange(count)[:, None] * [1.0, 2]
    lines = [f"{i};{2 * i};" + "\r\n# remark\r\n" * (i % 999 == 0) for i in range(count)]
    assert_same(read("\r\n".join(lines)), expected)
    # What settles the decimal mark and the width comes last.
    late = read("\n".join([*lines, "0,5;1;2"]))
    assert (late.shape, late[-1].tolist()) == ((count + 1, 3), [0.5, 1, 2])
    quoted = "".join(f'{i},"7,x,7\n7,x,7\n7,x,7",{2 * i}\n' for i in range(count))
    assert_same(read(quoted, usecols=[0, 2]), expected)
    damaged = "1,2\r" * 200_000 + "3,x\r" + "1,2\r" * 100_000 + "y"
    with pytest.raises(ValueError, match="line 200001, column 2"):
        read(damaged)
    assert read(damaged, max_rows=200_000).shape == (200_000, 2)
    assert read("1," * 500_000 + "\n" * 500_000).shape == (1, 500_000)


@given(twins(min_rank=2, max_rank=2, least=1))
def test_every_type_and_layout_reads_back_here_and_in_numpy(tmp_path_factory, x):
    folder = tmp_path_factory.getbasetemp()
    for name, delimiter in [("a.csv", ","), ("a.tsv.gz", "\t"), ("a.txt", None)]:
        xp.savetxt(folder / name, x.ndium, header="two\nlines")
        assert_same(xp.loadtxt(folder / name, dtype=x.ndium.dtype, ndmin=2, device=DEVICE), x.numpy)
        read = np.loadtxt(folder / name, x.numpy.dtype, delimiter=delimiter, ndmin=2)
        np.testing.assert_array_equal(read, x.numpy)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_any_bits_read_back_exactly(tmp_path, dtype):
    values = np.frombuffer(np.random.default_rng(0).bytes(480_000), dtype).reshape(-1, 3)
    for decimal in ".,":
        xp.savetxt(tmp_path / "a.csv", ours(values), decimal=decimal)
        assert_same(xp.loadtxt(tmp_path / "a.csv", dtype=dtype, device=DEVICE), values)


def test_we_read_what_numpy_writes_into_numpy_s_shapes(tmp_path):
    path, rng = tmp_path / "a.txt", np.random.default_rng(0)
    for shape in [(3, 2), (3, 1), (1, 3), (1, 1)]:
        np.savetxt(path, rng.normal(size=shape), header="a b")
        for options in [
            {},
            {"ndmin": 1},
            {"ndmin": 2, "unpack": True},
            {"usecols": 0},
            {"usecols": np.array([0, 0])},
        ]:
            assert_same(xp.loadtxt(path, device=DEVICE, **options), np.loadtxt(path, **options))
    np.savetxt(path, z := rng.normal(size=(2, 2)) + 1j * rng.normal(size=(2, 2)))
    assert_same(xp.load(path, device=DEVICE), z)


def test_names_and_comments_stay_text(tmp_path):
    path = tmp_path / "a.csv"
    hard = ["=1+1", "@x", "-y", "2020", "NA", "", "#id", 'a,"b"\nc', "'q", "PM 2.5", "sep=;", "größe (m)"]
    for names in [hard, *([name] for name in hard), *([name, name] for name in hard)]:
        xp.savetxt(path, ours([[1] * len(names)]), names=names, header='a,=cmd(),"+b"\r1,2')
        values, found = xp.loadtxt(path, return_names=True, ndmin=2)
        assert (values.tolist(), found) == ([[1] * len(names)], names)
        with path.open(newline="", encoding="utf-8") as file:
            assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


@pytest.mark.skipif("NDIUM_TEST_DATA" not in os.environ, reason="NDIUM_TEST_DATA is not set")
def test_real_files():
    folder = Path(os.environ["NDIUM_TEST_DATA"])
    assert_same(
        xp.load(folder / "digits.csv", device=DEVICE), np.loadtxt(folder / "digits.csv", delimiter=",")
    )
    for path in (folder / "nist").glob("*.dat"):
        assert_same(xp.loadtxt(path, skiprows=60, device=DEVICE), np.loadtxt(path, skiprows=60))
        # Their headers have tables of numbers too.
        with pytest.raises(ValueError, match="skiprows"):
            xp.loadtxt(path)


def test_one_column_of_decimal_commas_reads_back(tmp_path):
    for name in ["a.csv", "a.txt"]:
        xp.savetxt(tmp_path / name, [1.5, 2.5], decimal=",")
        assert xp.loadtxt(tmp_path / name).tolist() == [1.5, 2.5]


@host_only
def test_decimals_of_every_length_are_rounded_correctly(read):
    rng = random.Random(1)
    digits = lambda count: "".join(rng.choices("0123456789", k=count))  # noqa: E731
    cells = [
        f"{sign}{digits(whole)}.{digits(fraction)}{exponent}"
        for whole in range(17)
        for fraction in range(whole == 0, 18)
        for sign in ("", "-", "+")
        for exponent in ("", "", "", "e2", "E-3")
    ]
    got = read("".join(f"{cell},-0.0\n" for cell in cells))
    assert np.asarray(got).tobytes() == np.array([[float(cell), -0.0] for cell in cells]).tobytes()


def test_numbers_read_the_same_beside_text_that_does_not_decode(read):
    text = "größe,n\nBjörn,\N{MINUS SIGN}2\n".encode() + "Åsa,3\n".encode("cp1252")
    assert read(text, usecols=1).tolist() == [[-2], [3]]


def test_brackets_do_not_make_a_table_complex(tmp_path):
    (tmp_path / "a.csv").write_text("1,2\n3,(4)")
    with pytest.raises(ValueError, match="not brackets"):
        xp.load(tmp_path / "a.csv")
