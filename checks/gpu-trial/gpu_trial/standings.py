"""The race's table, made from each contender's records."""

import statistics
from collections import defaultdict
from typing import Any

from gpu_trial.agreement import disagreement_of_digests


def standings(records: list[dict[str, Any]]) -> dict[str, Any]:
    """`ratio` is the fastest peer's time over ndium's, and `share` is ndium's rate over the card's limit."""
    entries: dict[str, dict[str, Any]] = defaultdict(dict)
    for record in records:
        if "seconds" in record:
            entries[record["name"]][record["team"]] = record
    limits: dict[str, float] = {}
    for entry in entries.values():
        # ndium sets a limit only if no peer does.
        for record in [record for team, record in entry.items() if team != "ndium"] or entry.values():
            if record["sets_limit"]:
                rate = record["work"] / record["seconds"]
                limits[record["limit"]] = max(limits.get(record["limit"], 0), rate)
    rows = [_row(name, entry, limits) for name, entry in entries.items()]
    rows.sort(key=lambda row: row.get("ratio", float("inf")))
    ratios = [row["ratio"] for row in rows if "ratio" in row]
    return {"limits": limits, "mean": statistics.geometric_mean(ratios) if ratios else None, "cases": rows}


def _row(name: str, entry: dict[str, Any], limits: dict[str, float]) -> dict[str, Any]:
    row: dict[str, Any] = {
        "name": name,
        "seconds": {team: record["seconds"] for team, record in entry.items()},
    }
    if (ours := entry.get("ndium")) is None:
        return row
    row |= {"launches": ours["launches"], "waits": ours["waits"]}
    if ours["limit"] in limits:
        row["share"] = ours["work"] / ours["seconds"] / limits[ours["limit"]]
    problems = {
        team: disagreement_of_digests(ours["answer"], record["answer"], ours["tolerance"])
        for team, record in entry.items()
        if team != "ndium"
    }
    if not problems:
        return row
    fastest = min(problems, key=lambda team: entry[team]["seconds"])
    row |= {"fastest": fastest, "ratio": entry[fastest]["seconds"] / ours["seconds"]}
    differing = "; ".join(f"against {team}, {problem}" for team, problem in problems.items() if problem)
    if differing:
        row["mismatch" if all(problems.values()) else "differs"] = differing
    return row
