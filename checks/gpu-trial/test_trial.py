"""The trial notices what goes wrong, and goes on. Its rehearsal shows only the path on which all is well."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from gpu_trial import agreement
from gpu_trial.report import Report
from gpu_trial.supervisor import Supervisor, Worker
from gpu_trial.verdict import verdict

WORKER = """
import os, sys, time
from gpu_trial import journal
for name in sys.argv[1:]:
    if journal.claim(name):
        with journal.item(name, 0.5 if name == "hangs" else 60) as facts:
            if name == "raises": raise ValueError("bad")
            if name == "faults": raise RuntimeError("CUDA_ERROR_ILLEGAL_ADDRESS")
            if name == "crashes": os.abort()
            if name in ("hangs", "lasts"): time.sleep(60)
            facts["process"] = os.getpid()
"""


def outcomes(folder: Path, commands: list[list[str]], seconds: float = 60) -> dict[str, Any]:
    """What is on disk once these workers have run, one at a time."""
    own = {"PYTHONPATH": str(Path(__file__).parent), "GPU_TRIAL_SCRATCH": str(folder)}
    workers = [Worker("sizes", "", [sys.executable, "-c", *command]) for command in commands]
    supervisor = Supervisor(
        folder, dict(os.environ) | own, Report(folder / "out", ["sizes"], rehearsal=False)
    )
    supervisor.run(workers, 1, time.monotonic() + seconds)
    results = json.loads((folder / "out/results.json").read_text())
    return {record["name"]: record for record in results["failures"] + results["records"]}


def test_a_failure_costs_only_its_own_item(tmp_path: Path) -> None:
    names = ["first", "raises", "second", "faults", "third", "crashes", "hangs", "last"]
    found = outcomes(tmp_path, [[WORKER, *names]])
    assert sorted(found) == sorted(names)
    assert {name for name in names if found[name]["status"] == "failed"} == {
        "raises",
        "faults",
        "crashes",
        "hangs",
    }
    assert found["first"]["process"] == found["second"]["process"] != found["third"]["process"]
    assert "ValueError: bad" in found["raises"]["detail"]
    assert "Timeout" in found["hangs"]["detail"]


def test_a_worker_that_ends_badly_outside_any_item_is_a_failure(tmp_path: Path) -> None:
    [failure] = outcomes(tmp_path, [["print('Invalid read'); raise SystemExit(9)"]]).values()
    assert (failure["status"], failure["detail"]) == ("failed", "Invalid read\n")


def test_what_time_leaves_undone_is_a_failure(tmp_path: Path) -> None:
    found = outcomes(tmp_path, [[WORKER, "first", "lasts"], [WORKER, "never"]], seconds=3)
    statuses = {name: record["status"] for name, record in found.items()}
    assert statuses == {"first": "passed", "lasts": "failed", "a worker": "failed"}


@pytest.mark.parametrize("wrong", [2.002, np.nan, np.inf])
def test_one_wrong_element_is_found(wrong: float) -> None:
    expected = np.full(agreement.PIECE + 5, 2.0)
    got = expected + 1e-4
    assert agreement.disagreement([got], [expected], 1e-4) is None
    assert agreement.disagreement([got], [expected], 0) is not None
    got[-2] = wrong
    assert f"from element {len(got) - 2}" in str(agreement.disagreement([got], [expected], 1e-4))
    assert "shapes" in str(agreement.disagreement([got[1:]], [expected], 1e-4))


def test_the_verdict_has_failures_and_the_worst_cases_in_under_100_lines(tmp_path: Path) -> None:
    report = Report(tmp_path, ["python", "race"], rehearsal=False)
    for i in range(200):
        report.add("python", "", {"name": f"test {i}", "status": "failed", "problem": "two\nlines"})
        for team, seconds in (("ndium", 8 if i == 7 else 1), ("torch", 2), ("jax", 5)):
            answer = agreement.digest([np.arange(1000) + (team == "ndium" and i == 9)])
            record = {
                "name": f"case {i}",
                "status": "passed",
                "seconds": seconds,
                "answer": answer,
                "work": 6,
            }
            record |= {"tolerance": 0, "limit": "copy", "sets_limit": i == 0, "launches": 1, "waits": 0}
            report.add("race", team, record)
    report.finish()
    lines = verdict(report).splitlines()
    assert len(lines) < 100
    assert lines[-1].startswith("FAILED: 201 failures")
    assert any(line.startswith("FAILED race case 9: against torch") for line in lines)
    worst = next(line for line in lines if line.startswith("case ") and "worst" not in line).split()
    assert worst[1:3] + worst[5:7] == ["7", "0.25", "torch", "25%"]
    mean = json.loads((tmp_path / "results.json").read_text())["race"]["mean"]
    assert mean == pytest.approx((2**199 / 4) ** (1 / 200))
