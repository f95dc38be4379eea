"""A GPU's memory, with and without the driver's pools, and with and without ndium's own reuse of blocks."""

from pathlib import Path

import pytest
from emulator import needs_emulator
from support import run

pytestmark = needs_emulator

PRELUDE = f"""
import sys, time
sys.path.append({str(Path(__file__).parent)!r})
import ndium as xp
from emulator import counts
MIB = 1 << 20
def take(size): return xp.empty(size, dtype="uint8", device="cuda:0")
def held(): return xp.cuda.statistics()["used_bytes"], xp.cuda.statistics()["reserved_bytes"]
"""


def outcome(code: str, pools: str, recycle: str = "1") -> list[str]:
    machine = {"CUDA_EMULATOR_MEMORY_MIB": "64", "CUDA_EMULATOR_POOLS": pools}
    return run(PRELUDE + code, NDIUM_CUDA_RECYCLE=recycle, **machine).splitlines()


each_source = pytest.mark.parametrize("pools", ["1", "0"])


@each_source
@pytest.mark.parametrize("recycle", ["1", "0"])
def test_queued_work_keeps_the_blocks_that_it_needs(pools: str, recycle: str) -> None:
    code = """
x = xp.zeros(200, dtype="int64", device="cuda:0")
for size in [*range(1, 200), *range(1, 200)]:
    x[:size] = x[:size] + 1
print(x.tolist() == [2 * (199 - i) for i in range(200)], held()[0])
del x
xp.cuda.trim()
print(held())
"""
    assert outcome(code, pools, recycle) == ["True 1600", "(0, 0)"]


@each_source
def test_a_repeated_operation_allocates_nothing(pools: str) -> None:
    code = """
a, c = xp.ones(9, device="cuda:0"), xp.ones(9, device="cuda:0")
for work in (lambda: a + a, lambda: c.__iadd__(a)):
    work()
    before = counts()["calls"]
    for _ in range(10):
        work()
    print((counts()["calls"] - before) / 10)
"""
    with_result, in_place = map(float, outcome(code, pools))
    assert with_result == in_place <= 2
    assert float(outcome(code, pools, recycle="0")[0]) > in_place


@each_source
def test_kept_blocks_give_way_when_memory_runs_out(pools: str) -> None:
    code = """
kept = [take(2 * MIB + i) for i in range(7)]
del kept
print(held()[0], held()[1] >= 14 * MIB)
whole = take(60 * MIB)
try: take(60 * MIB)
except MemoryError: print("refused", held()[0] // MIB)
"""
    assert outcome(code, pools) == ["0 True", "refused 60"]


@each_source
def test_a_cap_bounds_what_is_kept(pools: str) -> None:
    code = """
take(8 * MIB)
print(held()[1] >= 8 * MIB)
xp.cuda.configure(pool_cap=4 * MIB)
for i in range(5):
    take(3 * MIB + i)
xp.Device("cuda:0").synchronize()
print(held()[1] <= 4 * MIB)
"""
    assert outcome(code, pools) == ["True", "True"]


@each_source
def test_kept_blocks_are_given_back_when_idle(pools: str) -> None:
    code = """
take(4 * MIB)
print(held()[1] >= 4 * MIB)
deadline = time.monotonic() + 60
while held()[1] and time.monotonic() < deadline:
    time.sleep(0.05)
print(held())
"""
    assert outcome(code, pools) == ["True", "(0, 0)"]
