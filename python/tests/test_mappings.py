"""Files that are not read from start to end at will: mapped ones, and pipes."""

import gzip
import os
import threading

import ndium as xp
import numpy as np
import pytest
from crafted import MARKET, entry, load, npy, tensors
from support import assert_same, host_only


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


@host_only
def test_a_pipe_is_read_once():
    reading, writing = os.pipe()
    os.write(writing, MARKET.encode())
    os.close(writing)
    assert xp.load(f"/dev/fd/{reading}").nnz == 2
    os.close(reading)
