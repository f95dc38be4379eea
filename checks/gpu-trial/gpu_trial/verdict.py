"""The summary of a trial, in under 100 lines."""

from collections import Counter
from typing import Any

from gpu_trial.report import Report
from gpu_trial.standings import standings

LINES = 99
FAILURE_LINES = 30
WIDTH = 125


def verdict(report: Report) -> str:
    lines = [record["summary"] for record in report.of("libraries") if "summary" in record]
    for stage in report.stages:
        records = report.of(stage)
        counts = Counter(record["status"] for record in records)
        tally = ", ".join(f"{count} {status}" for status, count in sorted(counts.items())) or "nothing ran"
        lines.append(f"{stage:10} {tally}; ended at {max((r['at'] for r in records), default=0):.0f} s")
    failures = report.failures()
    # Taking the stages in turn keeps one with many failures from hiding the others.
    turns = {id(r): [f for f in failures if f["stage"] == r["stage"]].index(r) for r in failures}
    for record in sorted(failures, key=lambda record: turns[id(record)])[:FAILURE_LINES]:
        lines.append(f"FAILED {record['stage']} {record['name']}: {' '.join(record['problem'].split())}")
    if "race" in report.stages:
        lines += _race(standings(report.of("race")), report.rehearsal)
    outcome = f"FAILED: {len(failures)} failures" if failures else "PASSED"
    last = f"{outcome} in {report.elapsed():.0f} s. Everything is in {report.folder / 'results.json'}"
    return "\n".join([*(line[:WIDTH] for line in lines[: LINES - 1]), last])


def _race(race: dict[str, Any], rehearsal: bool) -> list[str]:
    rows = [row for row in race["cases"] if "ndium" in row["seconds"]]
    limits = ", ".join(f"{name} {rate / 1e12:.3g}" for name, rate in sorted(race["limits"].items()))
    lines = [f"The card's limits, in TB/s and TFLOP/s: {limits}"]
    if race["mean"] is not None:
        ratios = [row["ratio"] for row in rows if "ratio" in row]
        lines.append(
            f"Speed beside the fastest peer: geometric mean {race['mean']:.2f} over {len(ratios)} cases, "
            f"{sum(ratio >= 1 for ratio in ratios)} won, {sum(ratio < 0.8 for ratio in ratios)} under 0.8"
        )
    lines.append(f"{'case, worst first':58} ratio   ndium us    peer us peer  limit launches waits")
    for row in rows:
        peer = row.get("fastest")
        against = f"{row['seconds'][peer] * 1e6:10.1f} {peer:5}" if peer else " " * 16
        ratio = f"{row['ratio']:5.2f}" if peer else " " * 5
        share = f"{row['share']:5.0%}" if "share" in row else " " * 5
        ours = f"{row['seconds']['ndium'] * 1e6:10.1f}"
        lines.append(
            f"{row['name']:58.58} {ratio} {ours} {against} {share} {row['launches']:8} {row['waits']:5}"
        )
    return ["This is a rehearsal, whose times mean nothing.", *lines[:8]] if rehearsal else lines
