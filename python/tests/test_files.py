"""The binary formats, against NumPy, SciPy, the safetensors package and files that ND4J wrote."""

import errno
import gzip
import io
import json
import os
import pickle
import struct
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import ml_dtypes
import ndium as xp
import numpy as np
import pytest
import safetensors
import safetensors.numpy
import scipy.io
import scipy.sparse
from hypothesis import given
from support import ALL, DEVICE, assert_same, host_only, ours, sample, theirs, twins

DATA = Path(os.environ.get("NDIUM_TEST_DATA", ""))
needs_data = pytest.mark.skipif("NDIUM_TEST_DATA" not in os.environ, reason="NDIUM_TEST_DATA is not set")
REAL = [dtype for dtype in ALL if "complex" not in dtype]
ND4J_TYPES = {
    "bool": ("BOOL", 1 << 19), "float16": ("HALF", 4096), "float32": ("FLOAT", 8192), "float64": ("DOUBLE", 16384),
    "int8": ("BYTE", 32768), "int16": ("SHORT", 65536), "int32": ("INT", 131072), "int64": ("LONG", 262144),
    "uint8": ("UBYTE", 32768 + 2**23), "uint16": ("UINT16", 65536 + 2**23), "uint32": ("UINT32", 131072 + 2**23),
    "uint64": ("UINT64", 262144 + 2**23),
}  # fmt: skip


def load(path, **options):
    return xp.load(path, device=DEVICE, **options)


@pytest.fixture
def file(tmp_path):
    """Makes a file whose name says nothing of its format."""

    def make(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return make


def npy(values, version=None):
    np.lib.format.write_array(buffer := io.BytesIO(), values, version)
    return buffer.getvalue()


def tensors(header, data=b"", padding=0):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    text += b" " * (-len(text) % 8 + padding)
    return struct.pack("<Q", len(text)) + text + data


def record(name, values, mode="MIXED_DATA_TYPES", count=None):
    def word(text):
        return struct.pack(">H", len(text)) + text.encode()

    count = struct.pack(">q" if "_" in mode else ">i", values.size if count is None else count)
    return word(mode) + count + word(name) + values.astype(values.dtype.newbyteorder(">")).tobytes()


def nd4j(shape, strides, values, name="FLOAT", flags=0, mode="MIXED_DATA_TYPES", count=None):
    numbers = np.array([len(shape), *shape, *strides, flags, 1, 99], "i8" if "_" in mode else "i4")
    return record("LONG" if "_" in mode else "INT", numbers, mode) + record(name, values, mode, count)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("dtype", ALL)
def test_we_read_what_numpy_writes(file, dtype):
    values = sample(np.random.default_rng(0), (3, 4, 2), dtype)
    for version, mark, order in [
        ((1, 0), "<", "C"),
        ((2, 0), ">", "F"),
        ((3, 0), ">", "C"),
        ((1, 0), "<", "F"),
    ]:
        assert_same(load(file(npy(values.astype(values.dtype.newbyteorder(mark), order), version))), values)
    arrays = {"a": values, "layer/0.größe": values.T, "none": values[:0], "one": values[0, 0, 0, ...]}
    for write in (np.savez, np.savez_compressed):
        write(buffer := io.BytesIO(), **arrays)
        read = load(file(buffer.getvalue()))
        assert isinstance(read, dict) and list(read) == list(arrays)
        for name, expected in arrays.items():
            assert_same(read[name], expected)


@given(twins())
def test_numpy_reads_any_layout_that_we_write(tmp_path_factory, x):
    folder = tmp_path_factory.getbasetemp()
    xp.save(folder / "a.npy", x.ndium)
    xp.save(folder / "a.npz", {"x": x.ndium, "ü/y": x.ndium}, compressed=x.numpy.size % 2)
    with np.load(folder / "a.npz") as archive:
        for read in (np.load(folder / "a.npy"), archive["x"], archive["ü/y"]):
            np.testing.assert_array_equal(read, x.numpy, strict=True)


@pytest.mark.parametrize("dtype", [*REAL, "complex64"])
def test_safetensors_both_ways(tmp_path, dtype):
    path, metadata = tmp_path / "a.safetensors", {'quo"te\n': "é\\\0😀", "": ""}
    values = sample(np.random.default_rng(0), (3, 5), dtype)
    arrays = {"odd": np.arange(3, dtype="u1"), 'a"\n😀': values, "none": values[:0], "one": values[0, 0, ...]}
    safetensors.numpy.save_file(arrays, path, metadata)
    read = load(path)
    assert (read.metadata, read.keys()) == (metadata, arrays.keys())
    for name, expected in arrays.items():
        assert_same(read[name], expected)
    read["turned"], arrays["turned"] = read['a"\n😀'].T[::-1], values.T[::-1]
    xp.save(path, read)
    with safetensors.safe_open(path, "numpy") as written:
        assert written.metadata() == metadata
        for name, expected in arrays.items():
            np.testing.assert_array_equal(written.get_tensor(name), expected, strict=True)


def test_bfloat16(tmp_path):
    values, path = np.array([1.5, -3e38, np.inf], ml_dtypes.bfloat16), tmp_path / "a.safetensors"
    safetensors.numpy.save_file({"w": values}, path)
    read = load(path)["w"]
    assert read.dtype == xp.bfloat16
    assert_same(read.astype("float32"), values.astype("f4"))
    xp.save(path, {"w": read})
    np.testing.assert_array_equal(safetensors.numpy.load_file(path)["w"], values, strict=True)
    xp.save(tmp_path / "a.bin", read)
    assert (tmp_path / "a.bin").read_bytes() == nd4j([3], [1], values.view("u2"), "BFLOAT16", 2048)


@pytest.mark.parametrize("dtype", REAL)
def test_nd4j_both_ways(tmp_path, dtype):
    values, path = sample(np.random.default_rng(0), (2, 3), dtype), tmp_path / "a.bin"
    xp.save(path, ours(values.T).T)
    assert path.read_bytes() == nd4j([2, 3], [3, 1], values, *ND4J_TYPES[dtype])
    assert_same(load(path), values)


def test_nd4j_s_strides_decide_the_layout(file):
    flat = np.arange(40, dtype="f4")
    for mode in ("DIRECT", "HEAP", "JAVACPP", "LONG_SHAPE", "MIXED_DATA_TYPES"):
        for shape, strides in [
            ((2, 4, 5), (1, 10, 2)),
            ((2, 3), (10, 2)),
            ((1, 4), (1, 1)),
            ((), ()),
            ((0, 2), (2, 1)),
        ]:
            expected = np.lib.stride_tricks.as_strided(flat, shape, [4 * stride for stride in strides])
            assert_same(load(file(nd4j(shape, strides, flat, mode=mode))), expected)
    several = load(path := file(nd4j([40], [1], flat) + nd4j([], [], flat[7:8])))
    assert (list(several), float(several["1"])) == (["0", "1"], 7)
    xp.save(path.with_suffix(".nd4j"), several)
    assert_same(load(path.with_suffix(".nd4j"), members="0")["0"], flat)


def test_nd4j_is_told_that_an_array_is_empty(tmp_path):
    xp.save(path := tmp_path / "a.bin", ours(np.zeros((0, 2), "f4")))
    assert path.read_bytes() == nd4j([0, 2], [2, 1], np.zeros(0, "f4"), flags=8192 + 8)
    assert load(path).shape == (0, 2)


def test_nd4j_s_data_sets(file):
    def vector(*values):
        return nd4j([len(values)], [1], np.array(values, "f4"))

    def read(content, **options):
        return {name: x.tolist() for name, x in load(file(content), **options).items()}

    x, y, mask = vector(1, 2), vector(3), vector(0, 1)
    assert read(b"\x01" + x) == {"features": [1, 2]}
    assert read(b"\x13" + x + y + mask) == {"features": [1, 2], "labels": [3], "labelsMask": [0, 1]}
    assert read(b"\x0d" + x + mask) == {"features": [1, 2], "labels": [1, 2], "featuresMask": [0, 1]}
    assert read(gzip.compress(b"\x03" + x + y), members="labels") == {"labels": [3]}
    several = struct.pack(">4i", 2, 1, 2, 0) + x + y + y + vector(-1) + mask
    expected = {"features0": [1, 2], "features1": [3], "labels0": [3], "featuresMask1": [0, 1]}
    assert read(several) == expected
    for content, arrays in [(b"\x21" + x, {"features": [1, 2]}), (several + struct.pack(">i", 1), expected)]:
        with pytest.warns(UserWarning, match="Java objects"):
            assert read(content + b"\xac\xed\0\x05") == arrays
    for content, cause in [(b"\x03" + x, "ends"), (b"\x01" + x + y, "follow the data set")]:
        with pytest.raises(ValueError, match=cause):
            read(content)


@needs_data
def test_every_file_that_nd4j_wrote():
    expected = {
        name: e for name, e in json.loads((DATA / "expected.json").read_text()).items() if "nd4j/" in name
    }
    found = {}
    for path in (DATA / "nd4j").glob("*.[bz]i[np]"):
        if isinstance(content := load(path), dict):
            assert json.loads(content.metadata["configuration.json"])["confs"]
            found |= {f"nd4j/{path.name}!{name}.bin": x for name, x in content.items()}
        else:
            found[f"nd4j/{path.name}"] = content
    assert found.keys() == expected.keys()
    for name, x in found.items():
        wanted, flat = expected[name], theirs(x).astype("f8").ravel()
        assert (ND4J_TYPES[theirs(x).dtype.name][0], list(x.shape)) == (wanted["dtype"], wanted["shape"])
        assert flat[:6].tolist() == wanted["first_row_major"]
        sums = [flat.sum(), flat @ np.arange(1, flat.size + 1)]
        assert sums == pytest.approx([wanted["sum"], wanted["weighted_sum"]], rel=1e-12)


@needs_data
def test_every_file_that_numpy_and_scipy_wrote():
    folder = DATA / "npy"
    assert_same(load(folder / "win64python2.npy"), np.ones(2))
    assert_same(
        load(folder / "csc_py3.npz").toarray(), scipy.sparse.load_npz(folder / "csc_py3.npz").toarray() * 1.0
    )
    read = load(folder / "carex_6_data.npz")
    with np.load(folder / "carex_6_data.npz") as expected:
        assert list(read) == expected.files
        for name in read:
            assert_same(read[name], expected[name].astype(expected[name].dtype.newbyteorder("=")))
    for name, cause in [("py2-objarr.npy", "pickled"), ("stable-loc-scale-sample-data.npy", "structured")]:
        with pytest.raises(ValueError, match=cause):
            load(folder / name)


@pytest.mark.parametrize("name", ["a.npz", "a.mtx", "a.mtx.gz"])
def test_sparse_matrices_both_ways(tmp_path, name):
    a, path = scipy.sparse.random_array((7, 5), density=0.3, format="csr", rng=0), tmp_path / name
    xp.save(path, xp.sparse.csr_array(a).to_device(DEVICE))
    read = scipy.sparse.load_npz(path) if name == "a.npz" else scipy.io.mmread(path)
    np.testing.assert_array_equal(read.toarray(), a.toarray())
    assert_same(load(path).toarray(), a.toarray())
    if not name.endswith("gz"):
        (scipy.sparse.save_npz if name == "a.npz" else scipy.io.mmwrite)(path, a * 2)
        assert_same(load(path.rename(tmp_path / "file")).toarray(), a.toarray() * 2)


def test_a_refused_member_does_not_block_the_rest(tmp_path):
    path = tmp_path / "a.npz"
    odd = {"pickled": np.array([{}]), "strings": np.array(["a"]), "structured": np.zeros(2, "i4,f8")}
    np.savez(path, **odd, x=np.arange(3), format=np.array("csr"), dates=np.zeros(1, "M8[s]"))
    with pytest.warns(UserWarning, match="lists 5 that could not be read.*pickled"):
        read = load(path)
    assert list(read) == ["x"] == list(load(path, members=["x"]))
    for cause in [*odd, "dates"]:
        with pytest.raises(ValueError, match=f'member "{cause}.npy".* holds {cause}'):
            read[cause]
    with pytest.raises(KeyError):
        read["y"]
    with pytest.raises(ValueError, match="holds strings"):
        load(path, members="strings")
    with pytest.raises(ValueError, match=r'no member "y" among \["pickled"'):
        load(path, members="y")
    with pytest.raises(ValueError, match="would be lost"):
        xp.save(path, read)
    header = {"a": {"dtype": "F8_E4M3", "shape": [2], "data_offsets": [0, 2]}}
    path.write_bytes(
        tensors(header | {"b": {"dtype": "I16", "shape": [], "data_offsets": [2, 4]}}, b"..\7\0")
    )
    with pytest.warns(UserWarning, match="F8_E4M3"):
        assert int(load(path)["b"]) == 7


def entry(shape, start, end, dtype="U8"):
    return json.dumps({"dtype": dtype, "shape": shape, "data_offsets": [start, end]})


FLOATS = np.zeros(4, "f4")
UNREADABLE = [
    (tensors(f'{{"a":{entry([1], 0, 1)},"a":{entry([1], 1, 2)}}}', b".."), 'the tensor "a" twice'),
    (tensors(f'{{"a":{entry([2], 0, 2)},"b":{entry([2], 1, 3)}}}', b"..."), "the one before ends at 2"),
    (tensors(f'{{"a":{entry([3], 0, 2)}}}', b".."), "has 2 bytes"),
    (tensors(f'{{"a":{entry([2**62, 4], 0, 0)}}}'), "has 0 bytes"),
    (tensors(f'{{"a":{entry([-1], 0, 0)}}}'), "its shape cannot be"),
    (tensors(f'{{"a":{entry([1], 0, 1)}}}', b".."), "1 bytes follow"),
    (tensors({"__metadata__": {"a": 1}}), "in the metadata"),
    (tensors('{"a":' + "[" * 100_000), "not valid JSON"),
    (nd4j([4], [1], FLOATS, "UTF8"), "UTF8"),
    (nd4j([4], [1], FLOATS, "COMPRESSED"), "COMPRESSED"),
    (nd4j([5], [1], FLOATS), "more than the 4 elements"),
    (nd4j([10**6, 10**6], [0, 0], FLOATS), "overlap"),
    (nd4j([4], [-1], FLOATS), "negative"),
    (nd4j([2], [1], FLOATS, flags=2, mode="HEAP"), "offset"),
    (nd4j([1] * 33, [1] * 33, FLOATS), "more than 32 axes"),
    (zipped({"a.npy": npy(FLOATS), "a": npy(FLOATS)}), "two members"),
    (
        zipped({"a.npy": npy(np.full(9, 7, "u1"))}, zipfile.ZIP_STORED).replace(b"\7" * 9, b"\6" * 9),
        "checksum",
    ),
    (zipped({"model/data.pkl": "."}), "PyTorch"),
    (zipped({"xl/workbook.xml": "."}), "spreadsheet"),
    (zipped({"a.csv": "1,2"}), "holds no arrays"),
    (gzip.compress(gzip.compress(b"1,2")), "gzip twice"),
    (pickle.dumps([1.0]), "pickled"),
    (b"\x89HDF\r\n\x1a\n", "HDF5"),
    (np.arange(9.0).tobytes(), "binary"),
    (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS"),
    (b"", "no rows"),
]


@pytest.mark.parametrize(("content", "cause"), UNREADABLE, ids=[cause for _, cause in UNREADABLE])
def test_what_cannot_be_read_is_named(file, content, cause):
    with pytest.raises(ValueError, match=cause):
        load(file(content))


def test_what_cannot_be_written_is_named_and_the_old_file_stays(tmp_path):
    x, z, half = ours([1.0]), ours([1j]), ours([1.0]).astype(xp.bfloat16)
    for name, content, options, cause in [
        ("a.npy", half, {}, "no bf16"),
        ("a.npz", {"x": x, "h": half}, {}, "no bf16"),
        ("a.safetensors", z, {}, "no Complex<f64>"),
        ("a.bin", z, {}, "no Complex<f64>"),
        ("a.npy", {"x": x}, {}, "named arrays need"),
        ("a.csv", xp.sparse.eye_array(2), {}, "sparse matrix needs"),
        ("a.npz", x, {"metadata": {"a": "b"}}, "only .safetensors holds metadata"),
        ("a.npy", x, {"compressed": True}, "only .npz"),
        ("a.npz", {"../x": x}, {}, "cannot be a name"),
        ("a.safetensors", {"__metadata__": x}, {}, "keeps the name"),
        ("a.h5", x, {}, "must end in"),
    ]:
        (path := tmp_path / name).write_text("old")
        with pytest.raises(ValueError, match=cause):
            xp.save(path, content, **options)
        assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
        path.unlink()


def run(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@host_only
def test_a_full_disk_leaves_the_old_file(tmp_path):
    paths = [
        tmp_path / f"a.{extension}" for extension in ("npy", "npz", "safetensors", "bin", "csv", "npy.gz")
    ]
    for path in paths:
        path.write_text("old")
    code = """if True:
        import ndium, resource, sys
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        for path in sys.argv[1:]:
            try:
                ndium.save(path, ndium.random.default_rng(0).random(20_000))
            except OSError as error:
                print(error)
        try:
            ndium.save(sys.argv[2], ndium.random.default_rng(0).random(20_000), compressed=True)
        except OSError as error:
            print(error)"""
    assert run(code, *paths).count("too large") == len(paths) + 1
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")


@host_only
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
def test_lies_and_truncation_are_refused_within_a_second_and_100_mb(tmp_path):
    def claim(count):
        np.lib.format.write_array_header_1_0(
            buffer := io.BytesIO(), {"descr": "|u1", "fortran_order": False, "shape": (count,)}
        )
        return buffer.getvalue()

    def lying_zip(count, noise):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
            archive.writestr("a.npy", claim(count) + bytes(noise))
            archive.filelist[0].file_size = len(claim(count)) + count
        return buffer.getvalue()

    gigabyte, terabytes = 2**30, 2**42
    # Each of these is followed by a gigabyte of hole.
    cut_short = [
        claim(2 * gigabyte),
        claim(terabytes),
        b"\x93NUMPY\2\0" + struct.pack("<I", gigabyte),
        tensors(f'{{"a":{entry([gigabyte], 0, gigabyte)},"b":{entry([9], gigabyte, gigabyte + 9)}}}'),
        tensors(f'{{"a":{entry([terabytes], 0, terabytes)}}}'),
        struct.pack("<Q", gigabyte) + b"{",
        nd4j([terabytes], [1], FLOATS, count=terabytes),
        nd4j([gigabyte // 4 - 1], [1], FLOATS[:0], count=gigabyte // 4 - 1),
        zipped({"a.npy": claim(9)})[:60],
    ]
    whole = [
        lying_zip(terabytes, 0),
        lying_zip(2 * gigabyte, 3 << 20),
        zipped({"a.npy": claim(terabytes)}),
        gzip.compress(claim(terabytes)),
        (gzip.compress(b"1,2\n" * 2**20) * 40)[:-9],
        tensors('{"__metadata__":{' + "".join(f'"{i}":"",' for i in range(10**6))),
        tensors('{"a":{"shape":[' + "1," * 8_000_000 + "1]}}"),
        b"%%MatrixMarket matrix array real general\n2000000 2000000\n1\n",
    ]
    for i, content in enumerate(cut_short + whole):
        (tmp_path / str(i)).write_bytes(content)
        os.truncate(tmp_path / str(i), len(content) + gigabyte * (i < len(cut_short)))
    code = """if True:
        import ndium, sys, time
        for path in sys.argv[1:]:
            start = time.process_time()
            try:
                ndium.load(path)
                sys.exit(f"{path} was read")
            except ValueError:
                peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
                assert (seconds := time.process_time() - start) < 1 and peak < 97_000, (path, seconds, peak)"""
    run(code, *tmp_path.iterdir())


@host_only
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
def test_packed_junk_is_refused_by_its_start(tmp_path):
    starts = [
        b"",
        b"a,b\n1,2\n",
        b"%%MatrixMarket matrix array real general\n",
        npy(np.ones(1))[:9],
        tensors("{"),
    ]
    starts += [nd4j([1], [1], np.ones(1, "f4"))]
    for i, (start, junk) in enumerate(
        [(x, b"\0") for x in starts] + [(x, b"no table\n") for x in starts[:3]]
    ):
        (tmp_path / f"{i}.gz").write_bytes(
            gzip.compress(start) + gzip.compress(junk * (2**22 // len(junk))) * 64
        )
    (tmp_path / "a.npz").write_bytes(zipped({"a.npy": bytes(2**28)}))
    sparse = {"format.npy": npy(np.array("csr")), "shape.npy": npy(np.zeros(2**25, int))}
    (tmp_path / "b.npz").write_bytes(zipped(sparse))
    code = """if True:
        import ndium, sys
        for path in sys.argv[1:]:
            for read in (ndium.load, ndium.loadtxt):
                ndium.memory.clear_cache()
                try:
                    read(path)
                    sys.exit(f"{path} was read")
                except ValueError:
                    peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
                    assert peak < 150_000, (path, peak)"""
    run(code, *tmp_path.iterdir())


@host_only
def test_what_a_packed_file_s_start_cannot_settle_is_left_to_the_whole(file):
    def packed(start, middle, end):
        count = (36 << 20) // len(middle)
        return file(gzip.compress(start + middle * count + end, 1)), count

    padding = b" " * 1000
    path, count = packed(b"", b"1.234;2" + padding + b"\n", b"0,5;3")
    assert xp.load(path).sum(axis=0).tolist() == [1234 * count + 0.5, 2 * count + 3]
    assert xp.loadtxt(packed(b'1,"', padding + b"\n", b'"\n2,x')[0], usecols=0).tolist() == [1, 2]
    path, count = packed(b"", b"text" + padding + b"\n", b"7")
    assert xp.loadtxt(path, skiprows=count) == 7
    path, _ = packed(b"%%MatrixMarket matrix array real general\n1 1\n", padding + b"\n", b"7")
    assert xp.load(path).tolist() == [[7]]
    assert_same(xp.load(packed(npy(np.arange(9 << 19)), b"x", b"")[0]), np.arange(9 << 19))


@pytest.mark.parametrize("extension", ["npy", "npz", "safetensors", "bin", "mtx", "csv", "tsv", "txt.gz"])
def test_what_is_saved_loads_with_every_value(tmp_path, extension):
    nan, path = np.nan, tmp_path / f"a.{extension}"
    tables = [
        [[2**53 + 1, -(2**63)]],
        [[0, 1], [2**63 + 1, 2**64 - 1]],
        [[2019, 2020], [1, 2]],
        [[1, 234], [5, 678]],
    ]
    tables += [
        [[nan, nan], [1e300, 1.2345678901234567e18], [nan, nan]],
        [[0.0, 1], [0.5, -np.inf]],
        [[True], [False]],
    ]
    tables += [[[complex(nan, nan)], [1j]]] * (extension not in ("safetensors", "bin"))
    for table in tables:
        values = np.array(table, "uint64" if table[-1][-1] == 2**64 - 1 else None)
        xp.save(path, ours(values))
        got = load(path)
        np.testing.assert_equal((got["arr_0"] if isinstance(got, dict) else got).tolist(), table)


def test_symmetric_integers_keep_their_digits_in_matrix_market(tmp_path):
    for symmetry, sign in [("symmetric", 1), ("skew-symmetric", -1)]:
        table = [[0, sign * (2**60 + 1)], [2**60 + 1, 0]]
        xp.sparse.mmwrite(tmp_path / "a.mtx", ours(table), symmetry=symmetry)
        assert xp.sparse.mmread(tmp_path / "a.mtx").tolist() == table


def test_an_os_error_is_as_python_s_own(tmp_path):
    absent = tmp_path / "no" / "a.npz"
    calls = [xp.load, xp.loadtxt, xp.sparse.mmread, xp.sparse.load_npz, lambda path: xp.load(path, "r")]
    for call in [*calls, lambda path: xp.save(path, [1]), lambda path: xp.savetxt(path, [1])]:
        with pytest.raises(FileNotFoundError) as caught:
            call(absent)
        error = caught.value
        assert (error.errno, error.strerror, error.filename) == (
            errno.ENOENT,
            os.strerror(errno.ENOENT),
            str(absent),
        )


def test_zeros_may_follow_gzip_but_not_stand_within_it(file):
    first, second = gzip.compress(b"1,2\n"), gzip.compress(b"3,4\n")
    for count in (0, 1, 20_000):
        assert load(file(first + second + bytes(count))).tolist() == [[1, 2], [3, 4]]
    for damaged in (first + bytes(20_000) + second, first + b"junk", first[:-8] + bytes(512)):
        with pytest.raises(ValueError, match="damaged or cut short"):
            load(file(damaged))


def test_the_limit_on_unpacking(file):
    content = npy(np.zeros(1000))
    for packed in (gzip.compress(content), zipped({"a.npy": content})):
        load(file(packed), max_unpacked=len(content))
        with pytest.raises(ValueError, match="raise `max_unpacked`"):
            load(file(packed), max_unpacked=len(content) - 1)


@host_only
def test_arrays_of_many_pieces(file):
    values = np.arange(4_500_000)
    swapped = npy(values.astype(">i8"))
    for content in (swapped, gzip.compress(swapped, 0), nd4j(values.shape, [1], values, "LONG")):
        assert np.array_equal(load(file(content)), values)


def test_zip64_records(file, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    np.savez_compressed(buffer := io.BytesIO(), a=np.arange(9), b=np.eye(2))
    assert b"PK\6\6" in buffer.getvalue()
    assert_same(load(file(buffer.getvalue()))["b"], np.eye(2))


def test_a_pipe(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    for content in (npy(np.eye(1)), b"1\n", b"%%MatrixMarket matrix array real general\n1 1\n1\n")[:2]:
        (writer := threading.Thread(target=path.write_bytes, args=[content])).start()
        assert_same(load(path), np.eye(1))
        writer.join()


@host_only
def test_a_mapping_is_a_read_only_view_of_the_file(tmp_path):
    values = np.asfortranarray(np.arange(12.0).reshape(3, 4))
    np.save(tmp_path / "a.npy", values)
    xp.save(tmp_path / "a.safetensors", {"odd": np.ones(3, bool), "x": values}, metadata={"k": "v"})
    archive = xp.load(tmp_path / "a.safetensors", "r")
    assert archive.metadata == {"k": "v"}
    for name, x in [
        ("a.npy", xp.load(tmp_path / "a.npy", mmap_mode="r")),
        ("a.safetensors", archive.pop("x")),
    ]:
        with pytest.raises(ValueError, match="read-only"):
            x[0, 0] = 1
        assert not np.asarray(x).flags.writeable
        xp.save(tmp_path / name, x + 1)
        assert_same(x, values)
    # A terabyte could not be read.
    np.lib.format.open_memmap(tmp_path / "vast.npy", "w+", "f8", (2**37,))[-1] = 7
    assert xp.load(tmp_path / "vast.npy", "r")[-2:].tolist() == [0, 7]
    (tmp_path / "vast.npy").unlink()


@host_only
def test_what_cannot_be_mapped_in_place_is_copied_with_a_warning(file):
    values = np.arange(3, dtype="f4")
    unaligned = tensors(f'{{"x":{entry([3], 0, 12, "F32")}}}', values.tobytes(), padding=1)
    assert_same(load(file(unaligned))["x"], values)
    with pytest.warns(UserWarning, match="copied"):
        assert_same(xp.load(file(unaligned), "r")["x"], values)
    with pytest.warns(UserWarning, match="copied"):
        assert_same(xp.load(file(npy(values.astype(">f4"))), "r"), values)
    with pytest.warns(UserWarning, match="copied"):
        assert int(xp.load(file(npy(np.array([0, 7], "u1").view(bool))), "r").sum()) == 1
    with pytest.raises(ValueError, match="can be mapped"):
        xp.load(file(gzip.compress(npy(values))), "r")


MARKET = "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 1.5\n2 2 4\n"


@host_only
def test_a_pipe_is_read_once():
    reading, writing = os.pipe()
    os.write(writing, MARKET.encode())
    os.close(writing)
    assert xp.load(f"/dev/fd/{reading}").nnz == 2
    os.close(reading)


@host_only
def test_a_sparse_matrix_s_entries_never_pass_for_a_table(tmp_path):
    for name, text in [("a.txt", "# from elsewhere\n" + MARKET), ("a.mtx", MARKET.split("\n", 1)[1])]:
        (tmp_path / name).write_text(text)
        with pytest.raises(ValueError, match="%%MatrixMarket"):
            xp.load(tmp_path / name)
    (tmp_path / "b").write_text("% a long preamble\n" * 200 + MARKET)
    assert xp.load(tmp_path / "b").nnz == 2


@host_only
def test_no_mask_or_digit_is_lost_silently(tmp_path):
    with pytest.raises(ValueError, match="mask would be lost"):
        xp.save(tmp_path / "a.npy", np.ma.masked_array([1.0, 2], [0, 1]))
    large = scipy.sparse.csr_array(np.array([[2**53 + 1]]))
    with pytest.raises(ValueError, match="rounded"):
        xp.save(tmp_path / "a.npz", large)
    scipy.sparse.save_npz(tmp_path / "a.npz", large)
    with pytest.raises(ValueError, match="would round"):
        xp.load(tmp_path / "a.npz")


@host_only
def test_saving_through_a_link_to_no_file_makes_that_file(tmp_path):
    (tmp_path / "link.npy").symlink_to("real.npy")
    xp.save(tmp_path / "link.npy", [1, 2])
    assert (tmp_path / "link.npy").is_symlink()
    assert np.load(tmp_path / "real.npy").tolist() == [1, 2]
