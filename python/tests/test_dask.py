"""Our arrays as Dask's chunks, on two worker processes."""

import doctest
import operator
import os
import subprocess
import sys
from pathlib import Path

import dask
import dask.array as da
import dask_cases
import ndium as xp
import numpy as np
import pytest
from clusters import two_workers
from dask.base import tokenize
from dask.sizeof import sizeof
from support import host_only

pytestmark = host_only

LIMIT = 1 << 30
THEIRS, OURS = dask_cases.names(np.asarray), dask_cases.names(xp.asarray)


@pytest.fixture(scope="module")
def client():
    with two_workers(LIMIT) as client:
        yield client


def on_workers(client, x):
    """The whole result, after checking the class of each chunk where it lies."""
    x = client.persist(x)
    kinds = client.map(type, client.futures_of(x))
    assert all(
        issubclass(kind, xp.Array if x.ndim else xp.Array | xp.Scalar) for kind in client.gather(kinds)
    )
    result = client.compute(x, sync=True)
    assert (isinstance(result, xp.Array | xp.Scalar), result.dtype) == (True, x.dtype)
    return np.asarray(result)


@pytest.mark.parametrize("case", dask_cases.ALL)
def test_values_are_numpy_s_and_chunks_stay_ours(client, case):
    with dask.config.set(scheduler="sync"):
        expected, lazy = eval(case, THEIRS).compute(), eval(case, OURS)
    assert isinstance(lazy, da.Array)
    tolerance = 1000 * np.finfo(np.result_type(expected, np.float32)).eps
    np.testing.assert_allclose(on_workers(client, lazy), expected, tolerance, tolerance, strict=True)


def test_decompositions_are_those_of_the_whole_matrix(client):
    whole = THEIRS["t"].compute(scheduler="sync")
    q, r = (on_workers(client, factor) for factor in da.linalg.qr(OURS["t"]))
    u, s, vh = (on_workers(client, factor) for factor in da.linalg.svd(OURS["t"]))
    for got, expected in [
        (q @ r, whole),
        (q.T @ q, np.eye(6)),
        (r, np.triu(r)),
        (u * s @ vh, whole),
        (s, np.linalg.svdvals(whole)),
    ]:
        np.testing.assert_allclose(got, expected, atol=1e-13)


def test_rechunking_from_peer_to_peer(client):
    whole = np.arange(6000.0).reshape(60, 100)
    x = da.from_array(xp.asarray(whole), (7, -1)).rechunk((-1, 9), method="p2p")
    np.testing.assert_array_equal(on_workers(client, x), whole, strict=True)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "bfloat16", "complex64"])
def test_a_chunk_goes_from_one_worker_to_the_other(client, dtype):
    first, second = client.nthreads()
    x = xp.arange(60_000).reshape(200, 300).astype(dtype).T[::2]
    sent = client.submit(xp.asarray, x, workers=first, pure=False)
    there = client.submit(lambda x: (os.getpid(), x), sent, workers=second)
    process, back = there.result()
    assert process == client.run(os.getpid)[second] != os.getpid()
    assert back.dtype == dtype and (back == x).all()


def test_a_chunk_is_spilled_to_disk_and_read_back(client):
    x = client.persist(da.arange(300_000, chunks=100_000, like=xp.zeros(0)) * 2)
    assert client.compute(x.sum(), sync=True) == 299_999 * 300_000

    def spill(dask_worker):
        while dask_worker.data.fast:
            dask_worker.data.evict()
        return dask_worker.data.spilled_total.memory

    assert sum(client.run(spill).values()) >= x.nbytes
    np.testing.assert_array_equal(on_workers(client, x + 1), np.arange(300_000) * 2 + 1)


def test_workers_know_the_chunk_type_and_fit_the_cache_to_their_limit(client):
    def report():
        return isinstance(da.ones(2) + xp.ones(2), da.Array), xp.memory.cache_limit()

    for worker in client.nthreads():
        assert client.submit(report, workers=worker, pure=False).result() == (True, LIMIT // 10)


def run(code, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr


AT_ONCE = """
import threading
threads = [threading.Thread(target=__import__, args=[name]) for name in ("dask.array", "ndium")]
for thread in threads: thread.start()
for thread in threads: thread.join()
"""


@pytest.mark.parametrize(
    "imports",
    [
        "import sys, ndium; assert not {'dask', 'numpy'} & sys.modules.keys(); import dask.array",
        "import dask.array, ndium",
        "import dask, ndium, importlib.util; importlib.util.find_spec('dask.array.backends')",
        AT_ONCE,
    ],
    ids=["ndium first", "dask first", "in between", "at once"],
)
def test_any_order_of_imports_registers_the_chunk_type(imports):
    run(
        f"{imports}\nimport dask.array as da, ndium\n"
        "assert da.chunk_types.is_valid_chunk_type(ndium.Array)\n"
        "assert type((da.ones(2) + ndium.ones(2)).compute()) is ndium.Array\n"
        "assert 'ndium' not in type(da.backends.__loader__).__module__"
    )


@pytest.mark.parametrize(
    "change",
    [
        "del da.backends.numel_lookup",
        "del Worker._instances",
        "Worker._instances = [object()]",
    ],
)
def test_a_change_in_dask_s_internals_is_a_warning(change):
    run(
        f"import dask.array as da, pytest; from distributed import Worker; {change}\n"
        "with pytest.warns(RuntimeWarning, match='this version of Dask'): import ndium\n"
        "assert type(da.ones(2).to_backend('ndium').compute()) is ndium.Array"
    )


def test_a_lazy_index_to_assign_by_needs_numpy_s_chunks():
    index = da.from_array(xp.asarray([2, 0]), 2)
    refused, x = (da.from_array(xp.asarray([1.0, 2.0, 3.0]), 2) for _ in range(2))
    refused[index] = 7
    with pytest.raises(IndexError):
        refused.compute(scheduler="sync")
    x[index.to_backend("numpy")] = 7
    assert x.compute(scheduler="sync").tolist() == [7, 2, 7]


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
@pytest.mark.parametrize(("openmp", "own", "helpers"), [("1", "", 0), ("3,1", "", 3), ("1", "2", 2)])
def test_the_limit_on_threads_that_dask_sets_is_obeyed(openmp, own, helpers):
    # The arrays stay alive, since freeing them would start the cache's sleeping thread, which computes nothing.
    run(
        "import ndium, os; x = ndium.ones(10**6); y = ndium.exp(x)\n"
        f"assert len(os.listdir('/proc/self/task')) == 1 + {helpers}",
        OMP_NUM_THREADS=openmp,
        NDIUM_NUM_THREADS=own,
    )


@pytest.mark.parametrize(
    "combine", [operator.add, operator.lt, operator.pow, operator.matmul, np.add, np.dot]
)
def test_a_dask_array_beside_ours_is_not_computed(combine):
    def fail(block):
        raise AssertionError("it was computed")

    lazy = da.ones(3).map_blocks(fail, meta=np.zeros(0))
    assert isinstance(combine(xp.ones(3), lazy), da.Array)
    assert isinstance(combine(lazy, xp.ones(3)), da.Array)


def test_the_backend_makes_and_converts_chunks():
    with dask.config.set({"array.backend": "ndium"}):
        made = [da.ones(3, chunks=2), da.zeros(1, dtype="i1"), da.full(2, 7.0), da.arange(3), da.empty(0)]
    made.append(da.arange(2).to_backend("ndium"))
    assert [(type(x), x.tolist()) for x in dask.compute(*made, scheduler="sync")] == [
        (xp.Array, values) for values in ([1, 1, 1], [0], [7, 7], [0, 1, 2], [], [0, 1])
    ]
    assert type(made[0].to_backend("numpy").compute(scheduler="sync")) is np.ndarray


def test_a_small_slice_does_not_keep_its_chunk():
    x = xp.ones(1000)
    assert not xp.may_share_memory(da.chunk.getitem(x, slice(10)), x)
    assert xp.may_share_memory(da.chunk.getitem(x, slice(900)), x)


def test_dask_weighs_and_names_chunks_by_their_elements():
    x = xp.arange(1000.0)
    assert 8000 < sizeof(x) < 8500
    assert tokenize(x) == tokenize(x.copy())
    assert len({tokenize(y) for y in (x, x + 1, x.reshape(10, 100), x.view("int64"))}) == 4


def test_the_example_in_the_docs():
    result = doctest.testfile(str(Path(__file__).parents[2] / "docs/scaling.md"), module_relative=False)
    assert result.attempted > 0 and result.failed == 0
