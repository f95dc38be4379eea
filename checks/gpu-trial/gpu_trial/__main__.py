"""Tries ndium on the first GPU, and races it against PyTorch, CuPy and JAX."""

import argparse
import math
import re
import signal
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from gpu_trial import stages
from gpu_trial.contenders import PEERS
from gpu_trial.report import Report
from gpu_trial.supervisor import Supervisor
from gpu_trial.verdict import verdict

#: The limit for all the checks together, and for the race. A rehearsal has none.
STAGE_SECONDS = 470


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    add = parser.add_argument
    add("stages", nargs="*", metavar="STAGE", help=f"some of {', '.join(stages.ALL)} (default: all)")
    add("--only", metavar="REGEX", default="", help="only the checks, tests and cases whose names match")
    add("--out", type=Path, default=Path("trial"), help="the folder for results.json and log.txt")
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="those to race and exchange with")
    add("--jobs", type=int, default=stages.cores(), help="how many workers check at once")
    add("--seconds", type=float, default=math.inf, help="when to stop, and report what is done")
    add("--rehearse", action="store_true", help="small sizes for the emulator, and peers on the CPU")
    chosen = parser.parse_args()
    if unknown := set(chosen.stages) - set(stages.ALL):
        parser.error(f"there is no stage {unknown.pop()}")
    if chosen.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        re.compile(chosen.only)
        chosen.out.mkdir(parents=True, exist_ok=True)
    except re.error as problem:
        parser.error(f"--only is not a regular expression: {problem}")
    except OSError as problem:
        parser.error(f"--out must be a folder that can be written: {problem}")
    chosen.stages = [stage for stage in stages.ALL if stage in chosen.stages or not chosen.stages]
    return chosen


def main() -> int:
    chosen, start = options(), time.monotonic()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    report = Report(chosen.out, chosen.stages, chosen.rehearse)
    with tempfile.TemporaryDirectory(prefix="gpu-trial-") as folder:
        with tarfile.open(Path(__file__).parents[1] / "ndium.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        plan = stages.Plan(Path(folder), chosen.only, chosen.peers, chosen.jobs, chosen.rehearse)
        supervisor = Supervisor(plan.scratch, plan.environment(), report)
        checks = [worker for stage in chosen.stages if stage != "race" for worker in stages.ALL[stage](plan)]
        racers = stages.race(plan) if "race" in chosen.stages else []
        # The checks share the GPU. The race follows them, and all its workers must be alive at once.
        for workers, jobs in ((checks, chosen.jobs), (racers, len(racers))):
            deadline = start + chosen.seconds
            if not chosen.rehearse:
                deadline = min(deadline, time.monotonic() + STAGE_SECONDS)
            supervisor.run(workers, jobs, deadline)
    report.finish()
    print(verdict(report))
    return 1 if report.failures() else 0


sys.exit(main())
