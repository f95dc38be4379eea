"""One shard of the Python suite, on the GPU. This module is also the pytest plugin that records it."""

import faulthandler
import os
import sys
from collections.abc import Generator

import pytest

from gpu_trial import journal

SECONDS = 120
#: The first tests a tool of the checkout. The second gives every function every bad argument, which takes too long.
LEFT_OUT = ["test_circles.py", "test_errors.py"]


class Recorder:
    def __init__(self, shard: int, shards: int) -> None:
        self.shard, self.shards = shard, shards
        self.reports: list[pytest.TestReport] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if report.failed:
            problem = report.longreprtext.strip().splitlines()[-1]
            is_missing = "ModuleNotFoundError" in problem and "ndium" not in problem
            status = "passed over" if is_missing else "failed"
            journal.record(report.nodeid, status, problem=problem, detail=report.longreprtext[-3000:])
            report.outcome, report.result = "passed", []
        return report

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # Neighbours in a file often need the same kernels, so they stay together in runs.
        mine = [item for i, item in enumerate(items) if i // 4 % self.shards == self.shard]
        items[:] = [
            item for item in mine if journal.is_wanted(item.nodeid) and not journal.is_claimed(item.nodeid)
        ]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        journal.claim(nodeid)
        journal.start(nodeid, SECONDS)
        self.reports = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        faulthandler.cancel_dump_traceback_later()
        elapsed = round(sum(report.duration for report in self.reports), 3)
        if failed := [report for report in self.reports if report.failed]:
            text = "\n".join(report.longreprtext + report.capstderr for report in failed)
            problem = " ".join(line[1:].strip() for line in text.splitlines() if line.startswith("E "))[:2000]
            if "ModuleNotFoundError" in problem and "named 'ndium" not in problem:
                journal.record(nodeid, "passed over", problem=problem)
            else:
                journal.record(nodeid, "failed", elapsed=elapsed, problem=problem, detail=text[-6000:])
            journal.leave_if_gpu_is_lost(problem)
        else:
            is_skipped = any(report.skipped for report in self.reports)
            journal.record(nodeid, "skipped" if is_skipped else "passed", elapsed=elapsed)


def main() -> int:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = ["--quiet", "--tb=short", "--no-summary", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    ignored = [f"--ignore=python/tests/{name}" for name in LEFT_OUT]
    status = pytest.main([*options, *ignored, "python/tests"], [Recorder(*map(int, sys.argv[1:]))])
    has_run = status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)
    return 0 if has_run else status


if __name__ == "__main__":
    sys.exit(main())
