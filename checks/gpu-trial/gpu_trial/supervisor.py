"""Running workers side by side, replacing those that die, and gathering their records."""

import json
import os
import signal
import subprocess
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from gpu_trial.journal import GPU_LOST, claim_file
from gpu_trial.report import Report

#: A worker that dies this often is not replaced again.
LIVES = 12


@dataclass
class Worker:
    stage: str
    #: The workers of a team share one list of items.
    team: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    #: The status of an item during which it dies.
    on_death: str = "failed"
    lives: int = LIVES


class Process:
    def __init__(self, worker: Worker, stem: Path, environment: dict[str, str]) -> None:
        self.worker, self.log, self.began = worker, stem.with_suffix(".log"), time.monotonic()
        self.journal, self.lines_read = stem.with_suffix(".jsonl"), 0
        self.statuses: dict[str, str] = {}
        self.scratch, self.team = stem.parents[1], f"{worker.stage} {worker.team}"
        self.journal.touch()
        own = {"GPU_TRIAL_TEAM": self.team, "GPU_TRIAL_JOURNAL": str(self.journal)}
        with self.log.open("w") as log:
            self.child = subprocess.Popen(
                worker.command,
                env=environment | worker.environment | own,
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )

    def gather(self, report: Report) -> None:
        whole_lines = self.journal.read_text().split("\n")[self.lines_read : -1]
        self.lines_read += len(whole_lines)
        for record in map(json.loads, whole_lines):
            self.statuses[record["name"]] = record["status"]
            report.add(self.worker.stage, self.worker.team, record)

    def kill(self) -> None:
        if self.child.poll() is None:
            os.killpg(self.child.pid, signal.SIGKILL)
            self.child.wait()

    def conclude(self, report: Report, is_late: bool) -> bool:
        """Reports how it ended, and tells whether another should take up its work."""
        self.gather(report)
        worker, status, log = self.worker, self.child.returncode, self.log.read_text(errors="replace")
        seconds = time.monotonic() - self.began
        report.log(f"{worker.stage} {worker.team}: status {status} after {seconds:.1f} s", log)
        unfinished = [name for name, state in self.statuses.items() if state == "started"]
        for name, state in self.statuses.items():
            if state == "ready":
                claim_file(self.scratch, self.team, name).unlink()
        if status == 0 and not unfinished:
            return False
        if status != GPU_LOST or worker.lives == 1:
            problem = "the trial ran out of time" if is_late else f"the worker ended with status {status}"
            detail = log if len(log) < 12000 else f"{log[:6000]}\n...\n{log[-6000:]}"
            for name in unfinished or [f"worker {self.log.stem}"]:
                record = {"name": name, "status": worker.on_death, "problem": problem, "detail": detail}
                report.add(worker.stage, worker.team, record)
        worker.lives -= 1
        return not is_late and worker.lives > 0 and (status == GPU_LOST or bool(unfinished))


class Supervisor:
    def __init__(self, scratch: Path, environment: dict[str, str], report: Report) -> None:
        self.folder, self.environment, self.report, self.started = scratch / "workers", environment, report, 0
        self.folder.mkdir()
        (scratch / "claims").mkdir()

    def run(self, workers: list[Worker], jobs: int, deadline: float) -> None:
        waiting = deque(workers)
        running: list[Process] = []
        try:
            while (waiting or running) and time.monotonic() < deadline:
                while waiting and len(running) < jobs:
                    self.started += 1
                    running.append(
                        Process(waiting.popleft(), self.folder / str(self.started), self.environment)
                    )
                time.sleep(0.2)
                for process in list(running):
                    process.gather(self.report)
                    if process.child.poll() is not None:
                        running.remove(process)
                        if process.conclude(self.report, is_late=False):
                            waiting.appendleft(process.worker)
                self.report.save_now_and_then()
        finally:
            for process in running:
                process.kill()
                process.conclude(self.report, is_late=True)
            for worker in waiting:
                record = {"name": "a worker", "status": "failed", "problem": "no time was left to start it"}
                self.report.add(worker.stage, worker.team, record)
            self.report.save()
