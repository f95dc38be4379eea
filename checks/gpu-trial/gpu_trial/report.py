"""All that the trial has found, kept on disk as it grows."""

import json
import time
from pathlib import Path
from typing import Any, TypeAlias

from gpu_trial.standings import standings

Record: TypeAlias = dict[str, Any]

SAVE_SECONDS = 5
#: So many characters are kept from each end of a worker's output.
LOG_ENDS = 30_000
#: The failures beyond so many keep their problem, and lose their detail.
DETAILED = 600


class Report:
    def __init__(self, folder: Path, stages: list[str], rehearsal: bool) -> None:
        self.folder, self.stages, self.rehearsal = folder, stages, rehearsal
        self.records: dict[tuple[str, str, str], Record] = {}
        self.began = self.saved = time.monotonic()
        self.details = 0
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "log.txt").write_text("")

    def elapsed(self) -> float:
        return round(time.monotonic() - self.began, 1)

    def add(self, stage: str, team: str, record: Record) -> None:
        self.details += "detail" in record
        if self.details > DETAILED:
            record.pop("detail", None)
        self.records[stage, team, record["name"]] = {
            "stage": stage,
            "team": team,
            "at": self.elapsed(),
        } | record

    def of(self, stage: str) -> list[Record]:
        return [record for record in self.records.values() if record["stage"] == stage]

    def failures(self) -> list[Record]:
        return [record for record in self.records.values() if record["status"] == "failed"]

    def log(self, title: str, text: str) -> None:
        if len(text) > 2 * LOG_ENDS:
            text = f"{text[:LOG_ENDS]}\n...\n{text[-LOG_ENDS:]}"
        with (self.folder / "log.txt").open("a") as log:
            log.write(f"== at {self.elapsed()} s, {title}\n{text}\n")

    def finish(self) -> None:
        """Adds the failures that no one worker could see."""
        for row in standings(self.of("race"))["cases"]:
            if "mismatch" in row:
                self.add(
                    "race", "answers", {"name": row["name"], "status": "failed", "problem": row["mismatch"]}
                )
        if not any(record["status"] in ("passed", "failed") for record in self.records.values()):
            self.add(self.stages[0], "", {"name": "the trial", "status": "failed", "problem": "nothing ran"})
        self.save()

    def save_now_and_then(self) -> None:
        if time.monotonic() > self.saved + SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        results = {
            "rehearsal": self.rehearsal,
            "seconds": self.elapsed(),
            "failures": self.failures(),
            "race": standings(self.of("race")),
            "records": [
                {key: value for key, value in record.items() if key != "answer"}
                for record in self.records.values()
                if record["status"] != "failed"
            ],
        }
        partial = self.folder / "results.partial"
        partial.write_text(json.dumps(results, indent=1))
        partial.replace(self.folder / "results.json")
        self.saved = time.monotonic()
