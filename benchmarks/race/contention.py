"""Checks that ndium's threads never cost much when cores are scarce, and nothing when it is idle.

Each case is timed on all threads and on one, under the same load: beside a busy process, and called from many threads.
The rounds are interleaved, and stalls count, since the figure is the time over the calls that were finished.
"""

import argparse
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from contestant import CORES, Remote, load_cases

SLOWEST_ALLOWED = 1.2
BUSIEST_ALLOWED = 0.002
ROUND_SECONDS = 0.1
CALLERS = 4 * CORES


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    processes = [subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def slowdown(threaded: Remote, single: Remote, busy: int, callers: int, rounds: int) -> float:
    """The median over rounds. One that is over the mark gets more of them."""
    ratios = []
    while len(ratios) < rounds or (len(ratios) < 4 * rounds and statistics.median(ratios) > SLOWEST_ALLOWED):
        with busy_processes(busy):
            ours, alone = (
                remote.ask("mean_seconds", callers, ROUND_SECONDS) for remote in (threaded, single)
            )
        ratios.append(ours / alone)
    return float(statistics.median(ratios))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose name matches")
    parser.add_argument("--busy", type=int, default=1, help="how many busy processes to start")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    if CORES < 2:
        sys.exit("there are no threads to compare on one core")
    worst = []
    print(f"{'time over that of one thread':46} {'busy':>6} {CALLERS:>3} callers")
    with (
        Remote("ndium", "cases", NDIUM_NUM_THREADS=str(CORES)) as threaded,
        Remote("ndium", "cases", NDIUM_NUM_THREADS="1") as single,
    ):
        for index, case in enumerate(load_cases("cases")):
            if not re.search(options.pattern, case.name):
                continue
            for remote in (threaded, single):
                if isinstance(error := remote.ask("prepare", index), Exception):
                    sys.exit(f"{case.name}: {error}")
            busy = slowdown(threaded, single, options.busy, 1, options.rounds)
            crowded = slowdown(threaded, single, 0, CALLERS, options.rounds)
            worst.append(max(busy, crowded))
            print(f"{case.name:46} {busy:6.2f} {crowded:6.2f}", flush=True)
        if not worst:
            sys.exit("no case matches")
        idle = threaded.ask("idle_share")
    print(
        f"The worst is {max(worst):.2f}. In the second after a call, ndium used {idle * 1e3:.2f} ms of a core."
    )
    return int(max(worst) > SLOWEST_ALLOWED or idle > BUSIEST_ALLOWED)


if __name__ == "__main__":
    sys.exit(main())
