"""The binary formats, against NumPy, SciPy, the safetensors package and files that ND4J wrote."""

import gzip
import io
import json
import os
import struct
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
from crafted import load, nd4j, npy, tensors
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


@host_only
def test_saving_through_a_link_to_no_file_makes_that_file(tmp_path):
    (tmp_path / "link.npy").symlink_to("real.npy")
    xp.save(tmp_path / "link.npy", [1, 2])
    assert (tmp_path / "link.npy").is_symlink()
    assert np.load(tmp_path / "real.npy").tolist() == [1, 2]
