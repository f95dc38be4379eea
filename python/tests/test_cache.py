"""What is kept for reuse heeds the limits on memory, and is given back when it lies unused."""

import os
import subprocess
import sys

import pytest
from support import host_only

pytestmark = [host_only, pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")]

HEAD = """
import mmap, os, resource, time
from pathlib import Path
import ndium as xp
from ndium.memory import cache_limit, statistics

MB = 1 << 20

def in_use(field):
    return int(Path("/proc/self/statm").read_text().split()[field]) * mmap.PAGESIZE

def wait_until(has_happened):
    deadline = time.monotonic() + 60
    while not has_happened():
        assert time.monotonic() < deadline
        time.sleep(0.05)

def watchers():
    return sum(name.read_text() == "ndium-cache\\n" for name in Path("/proc/self/task").glob("*/comm"))

if True:"""


def run(code):
    environment = {name: value for name, value in os.environ.items() if name != "NDIUM_CACHE_BYTES"}
    # glibc reserves 64 MiB of addresses for each thread, whenever that first runs. That is not what is measured here.
    environment["MALLOC_ARENA_MAX"] = "1"
    command = [sys.executable, "-W", "ignore", "-c", HEAD + code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("limit", "field"), [("RLIMIT_AS", 0), ("RLIMIT_DATA", 5)])
@pytest.mark.parametrize("pieces", [1, 400])
def test_freed_arrays_leave_room_under_a_limit_that_came_later(limit, field, pieces):
    run(f"""
    xp.ones(MB).sum()
    resource.setrlimit(resource.{limit}, (in_use({field}) + 600 * MB,) * 2)
    arrays = [xp.empty(400 * MB // {pieces}, dtype="uint8") for _ in range({pieces})]
    del arrays
    assert cache_limit() < 100 * MB
    mmap.mmap(-1, 400 * MB, mmap.MAP_PRIVATE)""")


def test_idle_memory_is_given_back_also_in_a_forked_child():
    run("""
    before = in_use(1)
    def work():
        return [xp.ones(MB) for _ in range(8)] + [xp.fft.fft(xp.ones(300_007))]
    work()
    child = os.fork()
    work()
    assert statistics()["cached_bytes"] > 64 * MB
    wait_until(lambda: statistics()["cached_bytes"] == 0 and in_use(1) < before + 32 * MB)
    wait_until(lambda: watchers() == 0)
    assert child == 0 or os.waitpid(child, 0)[1] == 0""")


def test_what_a_loop_reuses_stays_while_the_rest_goes():
    run("""
    xp.ones(4 * MB), xp.ones(MB)
    taken = statistics()["allocations"]
    wait_until(lambda: xp.ones(MB).size and statistics()["cached_bytes"] == 8 * MB)
    assert statistics()["allocations"] == taken""")
