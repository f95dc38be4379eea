"""NumPy's functions for files, with its arguments, on paths and on open files."""

import gzip
import io
import pickle
import zipfile

import ndium as xp
import numpy as np
import pytest
from support import DEVICE, assert_same, host_only, ours

TABLE = np.array([[1.5, -2, 3e10], [4, 5.25, 0.1]])


class Trickle(io.RawIOBase):
    """Like a pipe, it cannot seek, and moves a few bytes at a time."""

    def __init__(self, content=b""):
        self.content = bytearray(content)

    def write(self, data):
        self.content += bytes(data)[:7]
        return min(len(data), 7)

    def read(self, count):
        piece = bytes(self.content[: min(count, 7)])
        del self.content[: len(piece)]
        return piece


@pytest.mark.parametrize("kind", [io.BytesIO, Trickle])
def test_arrays_follow_one_another_in_an_open_file(kind):
    arrays, file = [TABLE.T, np.int8(3), np.zeros((0, 2), bool)], kind()
    for x in arrays:
        xp.save(file, ours(x))
    content = file.getvalue() if kind is io.BytesIO else file.content
    file, reference = kind(content), io.BytesIO(content)
    for x in arrays:
        assert_same(xp.load(file, device=DEVICE), x)
        np.testing.assert_array_equal(np.load(reference), x, strict=True)
    with pytest.raises(EOFError):
        xp.load(file)


@pytest.mark.parametrize("name", ["savez", "savez_compressed"])
def test_archives_pass_both_ways(name, tmp_path):
    for writer, reader in [(xp, np), (np, xp)]:
        for file in (tmp_path / "a.b", io.BytesIO()):
            getattr(writer, name)(file, TABLE, [1, 2], named=TABLE[0])
            file = io.BytesIO(file.getvalue()) if isinstance(file, io.BytesIO) else tmp_path / "a.b.npz"
            with reader.load(file, allow_pickle=True) as archive:
                assert archive.files == ["named", "arr_0", "arr_1"]
                assert (archive["arr_0"].tolist(), archive.f.arr_1.tolist()) == (TABLE.tolist(), [1, 2])
            with zipfile.ZipFile(file) as packed:
                assert bool(packed.infolist()[0].compress_type) == (name != "savez")
    with pytest.raises(ValueError, match="arr_0 is also the name"):
        xp.savez(tmp_path / "x", 1, arr_0=2)


def test_a_name_without_a_format_gets_npy(tmp_path):
    for name in ("a", "a.dat", "b.npy"):
        xp.save(tmp_path / name, TABLE)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.dat.npy", "a.npy", "b.npy"]


def test_an_open_file_is_refused_for_its_cause():
    file = io.BytesIO()
    np.save(file, np.array([{}]))
    huge = file.getvalue().replace(b"|O", b"f8").replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }")
    for content, message in [(file.getvalue(), "object"), (huge, "byte"), (pickle.dumps(1), "pickle")]:
        with pytest.raises(ValueError, match=message):
            xp.load(io.BytesIO(content), allow_pickle=True)
    with pytest.raises(TypeError, match="'rb'"):
        xp.load(io.StringIO("1"))


def sources(text, folder):
    (folder / "t.txt").write_text(text)
    (folder / "t.gz").write_bytes(gzip.compress(text.encode()))
    lines = text.splitlines()
    return [
        folder / "t.txt",
        folder / "t.gz",
        io.StringIO(text),
        io.BytesIO(text.encode()),
        lines,
        iter(lines),
    ]


@pytest.mark.parametrize(
    ("name", "text", "arguments", "options"),
    [
        ("loadtxt", "x y\n% c\n1 2\n3 4\n", (int, "%", None, None, 1, (1,)), {}),
        ("loadtxt", "1,2\n\n# c\n3,4\n5,6\n", (), {"delimiter": ",", "max_rows": 2, "unpack": True}),
        (
            "loadtxt",
            "a;5%\nbb;7%\n",
            (),
            {"delimiter": ";", "converters": {0: len, -1: lambda s: float(s[:-1])}},
        ),
        ("loadtxt", "x 0x1f\ny 0xa\n", ("u1",), {"converters": lambda s: int(s, 16), "usecols": 1}),
        (
            "loadtxt",
            '"1,5",2\n',
            (),
            {"delimiter": ",", "quotechar": '"', "converters": {0: len}, "ndmin": 2},
        ),
        ("loadtxt", f"{2**63 - 1} a\n", (int,), {"converters": {1: ord}}),
        ("genfromtxt", "a,b,c\n1,,3\n4,x,\n", (), {"delimiter": ","}),
        ("genfromtxt", "1,2,\n,,\n3,4,\n", (), {"delimiter": ","}),
        ("genfromtxt", "a,b\n1,\nnan,NA\nsum\n", (), {"delimiter": ",", "skip_header": 1, "skip_footer": 1}),
        (
            "genfromtxt",
            "1,\nnan,N/A\n",
            (),
            {"delimiter": ",", "filling_values": -7, "missing_values": "N/A"},
        ),
        ("genfromtxt", "1,,x\n?,2,3\n", (int,), {"delimiter": ","}),
        ("genfromtxt", ",,\n1,?,3\n", (), {"delimiter": ",", "filling_values": {0: 5, 1: 6}}),
        ("genfromtxt", ",,\n1,2,3\n", (), {"delimiter": ",", "filling_values": (8, 9), "usecols": (2, 0)}),
        ("genfromtxt", "1::2\n3::\n", (), {"delimiter": "::"}),
        ("genfromtxt", "  1 22\n333  4\n", (), {"delimiter": 3}),
        ("genfromtxt", "123456\n7   8.\n", (), {"delimiter": (1, 3, 2)}),
        ("genfromtxt", "1 2\n3 4\n", (None,), {}),
        ("genfromtxt", "1.5 2.5\n3 4\n", (None,), {"max_rows": 2}),
        ("genfromtxt", "Ann 2%\nBo 4%\n", (), {"converters": {1: lambda s: float(s[:-1]) / 100}}),
        ("genfromtxt", "Ann,1.5,2\nBo,,4\n", (), {"delimiter": ",", "usecols": (1, 2), "unpack": True}),
    ],
)
@pytest.mark.filterwarnings("ignore:Input line")
def test_text_is_read_as_by_numpy(name, text, arguments, options, tmp_path):
    expected = getattr(np, name)(io.StringIO(text), *arguments, **options)
    for source in sources(text, tmp_path):
        assert_same(getattr(xp, name)(source, *arguments, **options, device=DEVICE), expected)


def test_an_open_table_is_read_in_parts():
    file = io.StringIO("Survey\nx,y\n1,2\n\n3,4\n# c\n5,6\n7,8\n9,0\n")
    parts = [xp.loadtxt(file, max_rows=count, ndmin=2).tolist() for count in (1, 2, 5)]
    assert parts == [[[1, 2]], [[3, 4], [5, 6]], [[7, 8], [9, 0]]]
    with pytest.warns(UserWarning, match="no rows are left"):
        assert xp.loadtxt(file, max_rows=2).shape == (0,)


def test_rows_and_cells_that_do_not_fit():
    with pytest.warns(UserWarning, match="line 2 has 1 cells"):
        assert xp.genfromtxt(["1 2", "3", "4 5"], invalid_raise=False).tolist() == [[1, 2], [4, 5]]
    assert xp.genfromtxt(["1 -999"], missing_values=-999, filling_values=0).tolist() == [1, 0]
    with pytest.warns(UserWarning, match="`delimiter` may be another"):
        xp.genfromtxt(["1;2", "3;4"])
    for call, message in [
        (lambda: xp.genfromtxt(["1,2", "3,4"]), '"1,2" is not a number; .* pass delimiter=","'),
        (lambda: xp.genfromtxt(["1 2", "3"]), "line 2"),
        (lambda: xp.genfromtxt(["1 2", "3 \uff14"]), "digits are not ASCII"),
        (lambda: xp.genfromtxt(["1 2", "3 x"], loose=False), "line 2"),
        (lambda: xp.genfromtxt(["1 Ann"], dtype=None), "Ann"),
        (lambda: xp.genfromtxt(["1 2.5"], int), "2.5"),
        (lambda: xp.loadtxt(["1 2", "3 x"], converters=float), "'x' in line 2, column 2"),
        (lambda: xp.loadtxt(["1 2"], converters={2: float}), "no column 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="return_names"):
        xp.genfromtxt(["a b", "1 2"], names=True)


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (TABLE, {"fmt": "%.18e"}),
        (TABLE, {"fmt": "%7.2f", "delimiter": ", ", "header": "a\nb", "footer": "end", "newline": "\r\n"}),
        (TABLE, {"fmt": ["%d", "%.1f%%", "%g"], "delimiter": "\t", "header": "x,é", "comments": ""}),
        (TABLE, {"fmt": "%d: %f and %s"}),
        (np.float32([0.1, 2]), {"fmt": "%s"}),
        (np.array([[2**63 - 1, 0]]), {"fmt": "%d"}),
        (np.array([[1 - 2j, 3j]]), {"fmt": "%.1f"}),
        (np.array([True, False]), {"fmt": "%i"}),
    ],
)
def test_a_format_writes_numpy_s_text(x, options, tmp_path):
    np.savetxt(expected := io.StringIO(), x, **options)
    for file in (text := io.StringIO(), binary := io.BytesIO(), tmp_path / "t.txt", tmp_path / "t.gz"):
        xp.savetxt(file, ours(x), **options)
    packed, plain = gzip.decompress((tmp_path / "t.gz").read_bytes()), (tmp_path / "t.txt").read_bytes()
    assert {text.getvalue().encode(), binary.getvalue(), plain, packed} == {expected.getvalue().encode()}


def test_the_options_of_both_libraries_combine(tmp_path):
    xp.savetxt(
        file := io.StringIO(), [[1.5, 2]], delimiter=" ; ", names=["a", "b"], decimal=",", footer="end"
    )
    assert file.getvalue() == "a ; b\n1,5 ; 2,0\n# end\n"
    xp.savetxt(tmp_path / "t.csv", [[1.5, 2]], "%.2f", names=["a", "b,c"])
    assert (tmp_path / "t.csv").read_text() == 'a,"b,c"\n1.50,2.00\n'
    with pytest.raises(ValueError, match="each of the 3 numbers"):
        xp.savetxt(file, TABLE, "%d %d")


@pytest.mark.parametrize("sep", ["", " ", ", ", "\n"])
@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
def test_bare_elements_pass_both_ways(sep, dtype, tmp_path):
    x, path = (TABLE % 100).astype(dtype).T, tmp_path / "x.gz"
    ours(x).tofile(path, sep)
    np.testing.assert_array_equal(np.fromfile(path, dtype, sep=sep), x.ravel())
    x.tofile(path, sep)
    with open(path, "rb") as file:
        first, rest = (xp.fromfile(file, dtype, count, sep, device=DEVICE) for count in (2, 99))
    assert_same(first, x.ravel()[:2])
    assert_same(rest, x.ravel()[2:])
    first += 1


def test_offsets_byte_orders_and_separators(file):
    path = file(b"abc" + np.array([1 + 2j, 3], ">c8").tobytes() + b"z")
    assert xp.fromfile(path, ">c8", offset=3).tolist() == [1 + 2j, 3]
    assert xp.fromstring(" 1, 2 ,3,", int, sep=",").tolist() == [1, 2, 3]
    for text in ("1,,2", "1,x"):
        with pytest.raises(ValueError, match=r"missing after the first 1|`x`|\"x\""):
            xp.fromstring(text, sep=",")


@host_only
def test_a_mapping_writes_to_its_file(tmp_path):
    path = tmp_path / "x.dat"
    x = xp.memmap(path, "float32", "w+", 8, (2, 3), "F")
    x[...] = TABLE
    x[1].flush()
    assert isinstance(x[1], xp.memmap) and not isinstance(x + 1, xp.memmap) and not hasattr(x + 1, "flush")
    np.testing.assert_array_equal(np.memmap(path, "float32", "r", 8, (2, 3), "F"), np.float32(TABLE))
    xp.memmap(path, "float32", "c")[...] = 7
    xp.memmap(path, "float32", offset=12, shape=6)[0] = 9
    assert xp.memmap(path, "float32", "r")[[0, 2, 3, 8]].tolist() == [0, 1.5, 9, 0]
    for call, message in [
        (lambda: xp.memmap(path, mode="r").fill(0), "read-only"),
        (lambda: xp.memmap(path, mode="r", shape=99), "needs 99 bytes"),
        (lambda: xp.memmap(path, "float32", offset=1, shape=1), "misaligned"),
        (lambda: xp.memmap(path, ">f4"), "byte-swapped"),
        (lambda: xp.memmap(path, mode="w+"), "needs a shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert path.stat().st_size == 36


@host_only
@pytest.mark.parametrize("fortran_order", [False, True])
def test_a_npy_file_is_mapped_to_write(fortran_order, tmp_path):
    path = tmp_path / "x.npy"
    xp.lib.format.open_memmap(path, "w+", "float64", (2, 3), fortran_order)[...] = TABLE
    xp.load(path, "r+")[1] += 1
    xp.load(path, "c")[...] = 0
    np.testing.assert_array_equal(np.load(path), TABLE + np.array([[0], [1]]))
    assert np.load(path).flags.f_contiguous == fortran_order


@pytest.mark.parametrize("cell", ["1,234", "1'234", "NA", "5%"])
def test_separated_text_holds_only_plain_numbers(cell):
    with pytest.raises(ValueError, match="is not a number"):
        xp.fromstring(f"1.234 {cell}", sep=" ")
