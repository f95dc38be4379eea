"""Races ndium's Python module against the fastest peer of each case, in one run.

A case's ratio is the fastest peer's time over ndium's, so above 1 is a win. Rounds are interleaved and the best round
counts. A near miss gives everyone more rounds. ndium's result is compared with NumPy's, and a wrong one fails the run.
"""

import argparse
import json
import math
import os
import re
import statistics
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import limits
import numpy as np
from case import Case
from contestant import CORES, Remote, Sample, load_cases
from report import SLOWEST_ALLOWED, duration, processor

PEERS = ("numpy", "torch", "jax", "numexpr", "polars")


def fault(ours: Sample | Exception | None, reference: Sample, tolerance: float) -> str | None:
    if ours is None or isinstance(ours, Exception):
        return str(ours or "no entry")
    if ours[0] != reference[0]:
        return f"shape {ours[0]}, expected {reference[0]}"
    error = np.linalg.norm(np.subtract(ours[1], reference[1])) / np.linalg.norm(reference[1])
    return None if error <= tolerance else f"relative error {error:.1e}"


def best_times(field: list[Remote], rounds: int) -> dict[str, float]:
    best: dict[str, float] = {}
    for done in range(1, 4 * rounds + 1):
        for remote in field:
            best[remote.name] = min(best.get(remote.name, math.inf), remote.ask("seconds"))
        leader = min(time for name, time in best.items() if name != "ndium")
        field = [remote for remote in field if remote.name == "ndium" or best[remote.name] < 4 * leader]
        is_near_miss = "ndium" in best and 0.7 < leader / best["ndium"] < SLOWEST_ALLOWED
        if done >= rounds and not is_near_miss:
            break
    return best


def run_case(index: int, case: Case, remotes: list[Remote], options: argparse.Namespace) -> dict[str, Any]:
    samples = {remote.name: remote.ask("prepare", index) for remote in remotes}
    for name, sample in samples.items():
        if isinstance(sample, Exception) and name != "ndium":
            sys.exit(f"{case.name}: {name} failed, so there is no fair race: {sample}")
    if wrong := fault(samples["ndium"], samples["numpy"], case.tolerance):
        samples["ndium"] = None
    best = best_times([remote for remote in remotes if samples[remote.name] is not None], options.rounds)
    ours, peer = best.pop("ndium", None), min(best, key=best.__getitem__)
    row = {"case": case.name, "target": case.target, "peers": best, "fastest": peer, "fault": wrong}
    row |= {"seconds": ours, "ratio": ours and best[peer] / ours}
    if ours and case.limit and options.limits:
        row["share"] = f"{case.limit.seconds(options.limits) / ours:.0%} of {case.limit.name}"
    return row


def describe(row: dict[str, Any]) -> str:
    line = f"{row['case']:46} {row['fastest']:8}{duration(row['peers'][row['fastest']]):>9}"
    if row["fault"]:
        return f"{line}   FAILED {row['fault']}"
    ours = f"ndium {duration(row['seconds']):>9} {row['ratio']:6.2f} of {row['target']:<5g}"
    return f"{line}   {ours}{row.get('share', '')}"


def passes(rows: list[dict[str, Any]]) -> bool:
    ratios = [row["ratio"] for row in rows if row["ratio"]]
    failed, slow = len(rows) - len(ratios), sum(ratio < SLOWEST_ALLOWED for ratio in ratios)
    mean = statistics.geometric_mean(ratios) if ratios else 0.0
    goal = statistics.geometric_mean(row["target"] for row in rows)
    print(f"{len(rows)} cases: geometric mean {mean:.2f} (target {goal:.2f}), ", end="")
    print(f"{slow} under {SLOWEST_ALLOWED}, {failed} failed")
    return not failed and not slow and mean >= goal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="", help="run the cases whose name matches")
    parser.add_argument("--cases", default="cases", help="the module that lists them")
    parser.add_argument("--peers", default=",".join(PEERS), help="numpy always takes part")
    parser.add_argument("--python", action="append", default=[], metavar="NAME=PATH")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--limits", metavar="PROGRAM", help="ndium-bench's `limits`")
    parser.add_argument("--json", type=Path)
    options = parser.parse_args()

    cases = [
        pair for pair in enumerate(load_cases(options.cases)) if re.search(options.pattern, pair[1].name)
    ]
    if not cases:
        sys.exit("no case matches")
    pythons = dict(pair.split("=", 1) for pair in options.python)
    os.environ.update({f"{name}_NUM_THREADS": str(CORES) for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")})
    for handicap in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "NDIUM_NUM_THREADS", "NDIUM_SIMD"):
        os.environ.pop(handicap, None)

    rows = []
    with ExitStack() as stack:
        remotes = [
            stack.enter_context(Remote(name, options.cases, pythons.get(name, sys.executable)))
            for name in dict.fromkeys(["numpy", *options.peers.split(","), "ndium"])
        ]
        versions = {remote.name: remote.ask("version") for remote in remotes}
        for index, case in cases:
            rows.append(run_case(index, case, remotes, options))
            print(describe(rows[-1]), flush=True)
    if options.json:
        machine = {
            "processor": processor(),
            "cores": CORES,
            "limits": options.limits and limits.ask(options.limits),
        }
        options.json.write_text(json.dumps(machine | {"versions": versions, "rows": rows}, indent=1))
    return 0 if passes(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
