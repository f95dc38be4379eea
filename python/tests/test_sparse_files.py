"""Matrix Market files and SciPy's .npz."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from ndium import sparse
from support import ours, theirs

BANNER = "%%MatrixMarket matrix "
REAL = BANNER + "coordinate real general\n"


def elements(a):
    return theirs(a.toarray()) if sparse.issparse(a) else theirs(a)


def read(folder, content):
    path = folder / "a.mtx"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return sparse.mmread(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("coordinate real general\n2 2 3\n2 1 1.5D1\n1 2 -.5\n2 1 1", [[0, -0.5], [16, 0]]),
        ("COORDINATE Pattern Symmetric\n%\n\n2 2 2\n% a note\n2 1\n\n2\t2 % another\n", [[0, 1], [1, 1]]),
        ("coordinate integer skew-symmetric\n2 2 1\n2 1 +3\n", [[0, -3], [3, 0]]),
        ("coordinate complex hermitian\n2 2 1\n2 1 1 2\n", [[0, 1 - 2j], [1 + 2j, 0]]),
        ("coordinate real symmetric\n2 2 1\n1 2 7\n", [[0, 7], [7, 0]]),
        ("coordinate real general\n1 1 1\n1 1 0.25-100\n", [[0.25e-100]]),
        ("coordinate real general\n1 2 0\n", [[0, 0]]),
        ("array real general\n2 3\n1\n2\n3\n4\n5\n6\n", [[1, 3, 5], [2, 4, 6]]),
        ("array real symmetric\n2 2\n1\n2\n3\n", [[1, 2], [2, 3]]),
        ("array integer skew-symmetric\n3 3\n1\n2\n3\n", [[0, -1, -2], [1, 0, -3], [2, 3, 0]]),
    ],
)
def test_each_kind_of_file_in_each_wrapping(tmp_path, text, expected):
    plain = (BANNER + text).encode()
    line_ends = [plain.replace(b"\n", end) for end in (b"\r\n", b"\r")]
    for content in [plain, gzip.compress(plain), b"\xef\xbb\xbf" + plain, *line_ends]:
        assert elements(read(tmp_path, content)).tolist() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a Matrix Market file"),
        ("1 2 3\n", "not a Matrix Market file"),
        (BANNER + "coordinate quaternion general\n", "quaternion"),
        (REAL, "before its line of sizes"),
        (REAL + "2 2 1000000000000000\n1 1 1\n", "after 1 of the 1000000000000000"),
        (BANNER + "array real general\n1000000000 1000000000\n1\n", "after 1 of"),
        (REAL + "2 2 1\n1 1 1\n2 2 2\n", "more entries"),
        (REAL + "2 2 1\n0 1 1\n", "a row must be a whole number from 1 to 2"),
        (REAL + "2 2 1\n1 3 1\n", "a column must be"),
        (REAL + "2 2 1\n1 1 1 2\n", "must have 3 numbers"),
        (REAL + "2 2 1\n1 1 1,5\n", '"1,5" is not a number'),
        (REAL + "2 2 1\n1 1 1e999\n", "too large"),
        (BANNER + "coordinate integer general\n1 1 1\n1 1 9007199254740993\n", "too many digits"),
        (BANNER + "coordinate integer general\n1 1 1\n1 1 " + "7" * 45, "too many digits"),
        (BANNER + "coordinate integer general\n1 1 1\n1 1 1.5", '"1.5" is not an integer'),
        (BANNER + "array integer general\n1 1\nnan", "is not an integer"),
        (BANNER + "coordinate real symmetric\n2 3 0\n", "cannot be 2 by 3"),
        (BANNER + "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "both triangles"),
        (BANNER + "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "diagonal"),
        (REAL.encode("utf-16-le"), "save it as UTF-8"),
        (gzip.compress(REAL.encode(), mtime=0)[:-9], "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, content)


def test_memory_follows_the_entries_and_not_the_shape(tmp_path):
    a = read(tmp_path, REAL + "1000000000000 1000000000000 1\n999999999999 7 2.5\n")
    assert [theirs(part).tolist() for part in (a.row, a.col, a.data)] == [[999999999998], [6], [2.5]]


@pytest.mark.parametrize("name", ["a.mtx", "a.mtx.gz"])
@pytest.mark.parametrize("make", [lambda x: x, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
def test_what_is_written_reads_back_exactly_here_and_in_scipy(tmp_path, name, make, symmetry):
    rng = np.random.default_rng(3)
    x = (rng.normal(size=(5, 5)) + 1j * rng.normal(size=(5, 5))) * 10.0 ** rng.integers(-99, 99, (5, 5))
    x *= rng.random((5, 5)) < 0.4
    x = x + {"general": 0, "symmetric": x.T, "skew-symmetric": -x.T, "hermitian": x.conj().T}[symmetry]
    path = tmp_path / name
    sparse.mmwrite(path, make(ours(x)), comment="a note\n5 5 0\r1 1 1", symmetry=symmetry)
    np.testing.assert_array_equal(elements(sparse.mmread(path)), x)
    np.testing.assert_array_equal(scipy.sparse.coo_array(scipy.io.mmread(path)).toarray(), x)


def test_a_symmetry_that_the_matrix_lacks_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.mtx"
    path.write_text("old")
    with pytest.raises(ValueError, match="symmetric"):
        sparse.mmwrite(path, sparse.csr_array(ours([[1.0, 2.0], [3.0, 4.0]])), symmetry="symmetric")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("a", [ours([[np.nan]]), ours(np.int8([[-128]])), sparse.csr_array(ours([[np.nan]]))])
def test_a_skew_matrix_has_nothing_on_its_diagonal(tmp_path, a):
    with pytest.raises(ValueError, match="not skew-symmetric"):
        sparse.mmwrite(tmp_path / "a.mtx", a, symmetry="skew-symmetric")


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
@pytest.mark.parametrize("format", ["coo", "csr", "csc", "dia", "bsr"])
def test_npz_goes_both_ways_with_scipy(tmp_path, format, dtype, compressed):
    x = (9 * scipy.sparse.random_array((4, 6), density=0.5, rng=2)).astype(dtype)
    path = tmp_path / "a.npz"
    scipy.sparse.save_npz(path, x.tobsr((2, 3)) if format == "bsr" else x.asformat(format), compressed)
    a = sparse.load_npz(path)
    np.testing.assert_array_equal(elements(a), x.toarray())
    sparse.save_npz(path, a, compressed)
    back = scipy.sparse.load_npz(path)
    assert back.format == a.format
    np.testing.assert_array_equal(back.toarray(), x.toarray())


def test_a_repeated_truth_in_an_npz_is_one(tmp_path):
    scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.coo_array(([True, True], ([0, 0], [0, 0]))))
    assert elements(sparse.load_npz(tmp_path / "a.npz")).tolist() == [[1]]


def test_a_damaged_npz_is_refused(tmp_path):
    path = tmp_path / "a.npz"
    parts = {"format": b"csr", "shape": [1, 2], "data": [1.0], "indices": [1], "indptr": [0, 1]}
    for change, cause in [
        ({"indices": [2]}, "damaged"),
        ({"indptr": [0, 9]}, "damaged"),
        ({"shape": [10**15, 2]}, "damaged"),
        ({"shape": [-1, 2]}, "not the shape"),
        ({"format": b"ell"}, "ell"),
    ]:
        np.savez(path, **parts | change)
        with pytest.raises(ValueError, match=cause):
            sparse.load_npz(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match="not a whole"):
        sparse.load_npz(path)


@pytest.mark.skipif("NDIUM_TEST_DATA" not in os.environ, reason="NDIUM_TEST_DATA is not set")
def test_files_from_other_software():
    folder = Path(os.environ["NDIUM_TEST_DATA"])
    expected = json.loads((folder / "expected.json").read_text())
    paths = sorted(folder.glob("mtx/*.mtx"))
    assert paths
    for path in paths:
        x, facts = elements(sparse.mmread(path)), expected[f"mtx/{path.name}"]
        assert (list(x.shape), np.count_nonzero(x)) == (facts["shape"], facts["nonzeros"]), path.name
        np.testing.assert_array_equal(x, scipy.sparse.coo_array(scipy.io.mmread(path)).toarray())
        if facts["sum"] is not None:
            assert x.sum() == pytest.approx(complex(*facts["sum"]), rel=1e-12), path.name
            assert np.linalg.norm(x) == pytest.approx(facts["frobenius"], rel=1e-12), path.name
