"""Running out of memory raises MemoryError, however small the request that fails."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import host_only, run

pytestmark = [host_only, pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")]

PROGRAM = """
import ndium as xp, resource
x = xp.ones(2 * 10**7)
x.sum()
pairs, numbers, kept = [x[:2]] * 5_000_000, [x[0], 1] * 10**7, []
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (100 << 20),) * 2)
for attempt in range(3):
    try:
        {}
    except MemoryError:
        kept.clear()
    else:
        raise SystemExit("it fitted")
assert (xp.arange(4) * 2).tolist() == [0, 2, 4, 6]
"""


@pytest.mark.parametrize(
    "statement",
    [
        "x[: 10**7].tolist()",
        "x[: 10**6].astype('int64').reshape(-1, 1, 1, 1).tolist()",
        "xp.stack(pairs)",
        "xp.concat(pairs)",
        "xp.broadcast_shapes(*[(2,)] * 4_000_000)",
        "xp.split(x, 10**7)",
        "xp.array_split(x, 700_000)",
        "xp.array_split(x, range(10**6))",
        "xp.unstack(x.reshape(-1, 2))",
        "list(x)",
        "xp.asarray(numbers)",
        "xp.random.default_rng(0).spawn(10**7)",
        "while True: kept.append(x[:3] + 1)",
        "while True: kept.append(x[:3].astype('int8').sum())",
    ],
)
def test_it_raises_and_the_process_goes_on(statement):
    run(PROGRAM.format(statement))


@pytest.mark.parametrize("factor", ["splu", "cholesky"])
@pytest.mark.parametrize("megabytes", [5, 30, 90, 150, 250, 400])
def test_a_sparse_factorisation_raises_or_succeeds(factor, megabytes):
    code = f"""
import ndium as xp, resource
k = 150
a = xp.sparse.diags_array([-1.0, -1.0, 4.1, -1.0, -1.0], offsets=[-k, -1, 0, 1, k], shape=(k * k, k * k)).tocsc()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + ({megabytes} << 20),) * 2)
try:
    assert abs(a @ xp.sparse.linalg.{factor}(a).solve(xp.ones((k * k, 40))) - 1).max() < 1e-12
except MemoryError:
    pass
"""
    # What another thread takes meanwhile depends on timing, so several run at once.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, [code] * 4))
