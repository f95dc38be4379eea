"""One library's times for some of the cases.

All the workers first compute their cases once, side by side, which compiles what they need. They hold a lock
shared meanwhile. Then each takes it alone to time them, and keeps it until its process has ended.
"""

import fcntl
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from gpu_trial import journal
from gpu_trial.agreement import digest
from gpu_trial.cases import CASES
from gpu_trial.cases.case import Case, Input
from gpu_trial.contenders import BY_NAME, Contender

#: A sample is as many calls as take this long, and then one wait.
SAMPLE_SECONDS = 0 if journal.REHEARSING else 0.003
CASE_SECONDS = 0 if journal.REHEARSING else 0.05
#: A call that takes longer is timed only twice.
SLOW_SECONDS = 0 if journal.REHEARSING else 0.1


def measure(contender: Contender, call: Callable[[], Any]) -> dict[str, Any]:
    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        contender.wait(call())
        return (time.perf_counter() - start) / calls

    # The first call fills the library's pool of memory.
    first, second = sample(1), sample(1)
    if second > SLOW_SECONDS:
        return {"seconds": min(first, second), "samples": 2}
    calls = max(1, min(200, int(SAMPLE_SECONDS / second)))
    sample(calls)
    samples = [sample(calls) for _ in range(max(3, min(15, int(CASE_SECONDS / second / calls))))]
    return {
        "seconds": statistics.median(samples),
        "best": min(samples),
        "samples": len(samples),
        "calls": calls,
    }


def counts(ndium: Any, call: Callable[[], Any]) -> dict[str, int]:
    before = ndium.cuda.statistics()
    call()
    change = {name: count - before[name] for name, count in ndium.cuda.statistics().items()}
    return {"launches": change["launches"], "waits": change["waits"] + change["downloads"]}


def main(name: str) -> None:
    lock = os.open(journal.scratch() / "gpu.lock", os.O_RDWR | os.O_CREAT)
    fcntl.flock(lock, fcntl.LOCK_SH)
    contender = BY_NAME[name]()
    on_error, seconds = ("failed", 60) if name == "ndium" else ("passed over", 40)
    ready: list[tuple[Case, Callable[..., Any], dict[str, Any]]] = []
    for case in sorted(CASES, key=lambda case: not case.calls_vendor):
        function = contender.function(case)
        is_wanted = case.raced and (case.sets_limit or journal.is_wanted(case.name))
        if function is None or not is_wanted or not journal.claim(case.name):
            continue
        with journal.item(case.name, seconds, on_error=on_error) as facts:
            results = contender.results(function(*map(contender.argument, case.inputs)))
            facts |= {
                "status": "ready",
                "answer": digest(case.canonical(*results)),
                "work": case.work(results),
            }
            ready.append((case, function, facts))
            del results
            contender.release()

    fcntl.flock(lock, fcntl.LOCK_EX)
    arguments: dict[Input, Any] = {}
    for case, function, found in sorted(ready, key=lambda entry: CASES.index(entry[0])):
        with journal.item(case.name, seconds, on_error=on_error) as facts:
            arguments = {wanted: x for wanted, x in arguments.items() if wanted in case.inputs}
            arguments |= {
                wanted: contender.argument(wanted) for wanted in case.inputs if wanted not in arguments
            }
            given = [arguments[wanted] for wanted in case.inputs]
            contender.wait(given)
            call = partial(function, *given)
            facts |= counts(contender.xp, call) if name == "ndium" else {}
            facts |= {"answer": found["answer"], "work": found["work"], "tolerance": case.tolerance}
            facts |= {"limit": case.limit, "sets_limit": case.sets_limit} | measure(contender, call)
    journal.leave(0)


main(sys.argv[1])
