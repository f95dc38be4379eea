"""What cannot be read or written is refused quickly, by its cause, and with nothing lost."""

import errno
import gzip
import io
import os
import pickle
import struct
import sys
import zipfile

import ndium as xp
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from crafted import MARKET, entry, load, nd4j, npy, tensors, zipped
from support import assert_same, host_only, ours, run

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
        ("a.h5", {"x": x}, {}, "must end in"),
    ]:
        (path := tmp_path / name).write_text("old")
        with pytest.raises(ValueError, match=cause):
            xp.save(path, content, **options)
        assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
        path.unlink()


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
    for greatest in (np.int64(2**63 - 1), np.uint64(2**64 - 1)):
        with pytest.raises(ValueError, match="rounded"):
            xp.save(tmp_path / "a.npz", scipy.sparse.csr_array(np.array([[greatest]])))
    scipy.sparse.save_npz(tmp_path / "a.npz", large)
    with pytest.raises(ValueError, match="would round"):
        xp.load(tmp_path / "a.npz")
