"""Profiles, traps and memory statistics."""

import math
from concurrent.futures import ThreadPoolExecutor

import ndium as xp
import numpy as np
import pytest
from ndium.diagnostics import profile, trap
from support import (
    DEVICE,
    assert_close,
    assert_same,
    host_only,
    ours,
)


def totals(recorded):
    return {entry.name: (entry.calls, entry.bytes) for entry in recorded.entries}


def test_a_profile_counts_each_kind_of_job():
    a, row = ours(np.eye(4) * 2), ours(np.ones(4))
    with profile() as recorded:
        for _ in range(3):
            a + a
        xp.fuse(lambda a: xp.exp(a * row + 1))(a)
        with profile() as inner:
            a @ a
            a.sum(axis=0)
        xp.sort(a)
        xp.linalg.inv(a)
        xp.fft.rfft(a)
        xp.blas.axpy(2.0, a[0], row)
    assert totals(inner) == {"gemm": (1, 384), "sum": (1, 160)}
    assert totals(recorded) == totals(inner) | {
        "add": (3, 3 * 384),
        "fused(multiply, add, exp)": (1, 288),
        "sort": (1, 256),
        "inv": (1, 256),
        "rfft": (1, 128 + 192),
        "axpy": (1, 96),
    }
    times = [entry.seconds for entry in recorded.entries]
    assert times == sorted(times, reverse=True)
    assert min(times) > 0
    assert {entry.device for entry in recorded.entries} == {DEVICE}
    assert [line.split()[-1] for line in str(inner).splitlines()] == ["operation", *totals(inner)]


def test_a_profile_counts_transfers():
    with profile() as recorded:
        x = ours(np.ones(5))
        float((x + 1)[0])
    moved = {entry.name: (entry.transfers, entry.bytes) for entry in recorded.entries if entry.transfers}
    assert moved == ({} if DEVICE == "cpu" else {"upload": (1, 40), "download": (1, 8)})


def test_other_threads_and_later_work_are_left_alone():
    x = ours([-1.0])
    with ThreadPoolExecutor(1) as pool, trap(), profile() as recorded:
        assert math.isnan(pool.submit(lambda: float(xp.log(x)[0])).result())
    with pytest.raises(FloatingPointError), trap():
        xp.log(x)
    assert_same(xp.log(x), [math.nan])
    assert recorded.entries == []


def in_place(x):
    x *= 1e10


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda x: xp.sqrt(-x), "sqrt produced NaN, in a result of 4 float64"),
        (lambda x: xp.sqrt(-x.T[::-1, :1]), "sqrt produced NaN, in a result of 2 float64"),
        (lambda x: x.astype("float16"), "cast produced infinity, in a result of 4 float16"),
        (lambda x: (x * 1j) ** 2, "square produced (NaN|infinity), in a result of 4 complex128"),
        (xp.fuse(lambda x: xp.log(x - x)), r"fused\(subtract, log\) produced infinity"),
        (in_place, "multiply produced infinity"),
        (lambda x: x.sum(), "sum produced infinity, in a result of 1 float64"),
        (lambda x: xp.cumulative_sum(x, axis=0), "cumulative_sum produced infinity"),
        (lambda x: x @ x, "gemm produced infinity"),
        (lambda x: xp.blas.dot(x[0], x[1]), "dot produced infinity"),
        (lambda x: xp.blas.axpy(9.0, x[0], x[1]), "axpy produced infinity"),
        (lambda x: xp.nn.conv(x[None], x[None]), "conv produced infinity"),
        (lambda x: xp.nn.layer_norm(xp.eye(2, device=DEVICE), x[0], x[1]), "produced infinity"),
        (lambda x: xp.segment_sum(x, [0, 0]), "produced infinity"),
        (lambda x: xp.cdist(x, -x, "cityblock"), "produced infinity"),
        (xp.linalg.vector_norm, "produced infinity"),
        (xp.fft.rfft, "rfft produced (NaN|infinity)"),
        (lambda x: xp.linalg.det(xp.triu(x)), "det produced infinity"),
    ],
)
def test_a_trap_names_the_job(work, message):
    x = ours(np.full((2, 2), 1e308))
    with pytest.raises(FloatingPointError, match=message), trap():
        work(x)


def test_what_a_trap_lets_through():
    masked, missing = ours([-math.inf, 0]), ours([math.nan, 1])
    with trap():
        assert_same(xp.exp(masked + 1 - 1), [0.0, 1])
        assert_same(xp.where(missing > 0, missing * 2, -math.inf), [-math.inf, 2])
        with pytest.raises(FloatingPointError, match="subtract produced NaN"):
            masked - masked
        with trap(infinity=False):
            assert_same(1 / masked[1], math.inf)
        with trap(nan=False):
            assert_same(masked - masked, [math.nan, 0])
        with pytest.raises(FloatingPointError, match="divide produced infinity"):
            1 / masked[1]
    with pytest.raises(FloatingPointError, match="add produced NaN"), trap(inherited=True):
        missing + 1


@pytest.mark.parametrize(
    "overflow",
    [
        lambda x: x + 70000.0,
        lambda x: xp.where(x > 0, -1e9, x),
        lambda x: xp.full_like(x, 10**6),
        lambda x: xp.asarray([1e300j], dtype=xp.complex64),
        lambda x: x.__setitem__(0, 1e5),
    ],
)
def test_a_trap_stops_at_a_number_that_overflows_its_type(overflow):
    x = xp.ones(2, dtype=xp.float16)
    with trap(), pytest.raises(FloatingPointError, match="cast produced infinity"):
        overflow(x)
    with trap():
        assert xp.all(xp.isinf(x - np.inf))
    with trap(infinity=False):
        overflow(x)


def test_a_trap_ignores_what_an_operation_recovers_from():
    vast, zeros = ours([3e200, 4e200]), ours([0.0, 0])
    with trap():
        assert_close(xp.linalg.vector_norm(vast), 5e200)
        assert_close(xp.nn.layer_norm(vast), [-1.0, 1])
        assert_same(xp.linalg.vector_norm(zeros, ord=3), 0.0)
        assert_close(xp.std(vast), 5e199)
        assert_close(xp.mean(ours([[1e308, 1.0], [1e308, 3.0]]), axis=0), [1e308, 2.0])


@pytest.mark.parametrize(
    ("statistic", "values"), [(xp.var, [3e200, 4e200]), (xp.var, [1.0, np.inf]), (xp.mean, [-np.inf, np.inf])]
)
def test_a_trap_stops_at_what_a_moment_cannot_recover_from(statistic, values):
    x = ours(values)
    with trap(), pytest.raises(FloatingPointError):
        statistic(x)


@host_only
def test_a_kernel_of_the_host_is_one_job():
    x, images = xp.ones((8, 8)), xp.ones((4, 8, 100, 100))
    with profile() as recorded:
        xp.nn.softmax(x)
        xp.nn.rms_norm(x, x[0])
        xp.nn.conv(images, x[:, :, None, None])
    assert totals(recorded) == {
        "softmax": (1, 1024),
        "rms_norm": (1, 1088),
        "conv": (1, 16 * images.size + 512),
    }


@host_only
def test_memory_statistics():
    xp.memory.clear_cache()
    xp.memory.reset_peak()
    before, size = xp.memory.statistics(), 1 << 22
    pair = [xp.zeros(size, dtype="uint8") for _ in range(2)]
    pair.pop()
    pair[0] = pair[0] + 1
    changes = {name: value - before[name] for name, value in xp.memory.statistics().items()}
    assert changes == {
        "used_bytes": size,
        "peak_bytes": 2 * size,
        "cached_bytes": size,
        "allocations": 2,
        "reuses": 1,
    }


@host_only
def test_sparse_operations_are_watched_too():
    a = xp.sparse.csr_array(xp.asarray([[4.0, 0], [1, 3]]))
    with profile() as recorded:
        a @ a + a, xp.sparse.linalg.spsolve(a, xp.ones(2)), xp.sparse.linalg.spsolve_triangular(a, xp.ones(2))
    assert {f"sparse_{job}" for job in ("matmul", "merge", "factor", "solve", "substitute")} <= set(
        totals(recorded)
    )
    huge = a * 1e200
    with trap(), pytest.raises(FloatingPointError, match="sparse_matmul produced infinity"):
        huge @ huge
    with trap(), pytest.raises(FloatingPointError, match="sparse_merge produced infinity"):
        huge * huge


@pytest.mark.parametrize("statistic", [lambda x: xp.std(x, correction=1), xp.cov, lambda x: xp.median(x[:0])])
def test_a_statistic_of_too_few_elements_is_trapped(statistic):
    x = ours(np.ones(1))
    assert math.isnan(statistic(x))
    with trap(), pytest.raises(FloatingPointError, match="produced NaN"):
        statistic(x)
