"""Rewrites the tables in docs/performance.md, and the chart, from the files of `race.py --json`.

report.py FOLDER
"""

import json
import math
import platform
import re
import statistics
import sys
from html import escape
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parents[2] / "docs"
NAMES = {"numpy": "NumPy", "torch": "PyTorch", "jax": "JAX", "numexpr": "numexpr", "polars": "Polars"}
SLOWEST_ALLOWED = 0.9

Row = dict[str, Any]


def duration(seconds: float) -> str:
    unit, scale = next(u for u in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= u[1])
    return f"{seconds / (scale or 1e-9):.3g} {unit}"


def processor() -> str:
    """The model's name, and on Linux its family and widest SIMD, which virtual machines leave out of the name."""
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", info, re.MULTILINE))
    if "model name" not in fields or "cpu family" not in fields:
        return platform.processor() or platform.machine()
    simd = "AVX-512" if " avx512f " in info else "AVX2" if " avx2 " in info else "SSE2"
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']}, {simd})"


def mean(rows: list[Row]) -> float:
    return statistics.geometric_mean(row["ratio"] for row in rows)


def table(rows: list[Row]) -> str:
    lines = [
        "| case | fastest peer | ndium | ratio | target | share of the limit |",
        "|---|---|---|---|---|---|",
    ]
    for row in rows:
        peer = f"{NAMES[row['fastest']]} {duration(row['peers'][row['fastest']])}"
        target = f"{row['target']:g}" + ", missed" * (row["ratio"] < row["target"])
        cells = [f"`{row['case']}`", peer, duration(row["seconds"]), f"{row['ratio']:.2f}", target]
        lines.append(f"| {' | '.join([*cells, row.get('share', '')])} |")
    return "\n".join(lines)


def summary(rows: list[Row]) -> str:
    least = min(rows, key=lambda row: row["ratio"])
    behind = sum(row["ratio"] < SLOWEST_ALLOWED for row in rows)
    missed = f" The aim of none under {SLOWEST_ALLOWED} is **missed**, in {behind} of them." if behind else ""
    return (
        f"The geometric mean of the {len(rows)} cases is **{mean(rows):.2f}**."
        f" The lowest is {least['ratio']:.2f}, for `{least['case']}`.{missed}"
    )


def sections(first: dict[str, Any], second: dict[str, Any], tuned: dict[str, Any]) -> dict[str, str]:
    peers = [f"{NAMES[name]} {version}" for name, version in first["versions"].items() if name in NAMES]
    others = "\n".join(
        f"| `{row['case']}` | {NAMES[row['fastest']]} | {row['ratio']:.2f} |" for row in second["rows"]
    )
    return {
        "machine": f"{first['cores']} cores of an {first['processor']}, with {', '.join(peers)}.\n\n{first['limits']}",
        "race": f"{summary(first['rows'])} With the allocator tuned, the mean is {mean(tuned['rows']):.2f}."
        f"\n\n{table(first['rows'])}",
        "second set": f"{summary(second['rows'])}\n\n| case | fastest peer | ratio |\n|---|---|---|\n{others}",
    }


def chart(rows: list[Row]) -> str:
    """A bar for each case, on a logarithmic scale, in two columns."""
    width, label, pitch, top, doubling = 460, 262, 14, 56, 36
    rows, per_column = sorted(rows, key=lambda row: -row["ratio"]), (len(rows) + 1) // 2
    bottom = top + per_column * pitch
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * width} {bottom + 8}"'
        ' font-family="sans-serif" font-size="10.5" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{width}" y="22" text-anchor="middle" font-size="14">ndium\'s speed over that of the fastest of'
        f" {', '.join(NAMES.values())}. The geometric mean is {mean(rows):.2f}.</text>",
    ]
    for column in range(2):
        for power in range(5):
            x = column * width + label + power * doubling
            parts.append(f'<path d="M{x} {top - 4}V{bottom}" stroke="{"#e2e2e2" if power else "#222"}"/>')
            parts.append(f'<text x="{x}" y="{top - 9}" text-anchor="middle">{2**power}</text>')
    for index, row in enumerate(rows):
        x, y = index // per_column * width + label, top + index % per_column * pitch
        length, colour = doubling * math.log2(row["ratio"]), "#2a6fb0" if row["ratio"] >= 1 else "#c8442c"
        parts += [
            f'<text x="{x - 14}" y="{y + 9}" text-anchor="end">{escape(row["case"])}</text>',
            f'<rect x="{x + min(length, 0):.1f}" y="{y}" width="{abs(length):.1f}" height="10" fill="{colour}"/>',
            f'<text x="{x + max(length, 0) + 4:.1f}" y="{y + 9}">{row["ratio"]:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


def main(folder: Path) -> None:
    runs = [json.loads((folder / f"{name}.json").read_text()) for name in ("cases", "other_cases", "tuned")]
    if wrong := [row["case"] for run in runs for row in run["rows"] if row["fault"]]:
        sys.exit(f"nothing was rewritten, since these cases failed: {'; '.join(wrong)}")
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    for name, text in sections(*runs).items():
        start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
        page = f"{page[: page.index(start)]}{start}\n\n{text.strip()}\n\n{page[page.index(end) :]}"
    (DOCS / "performance.md").write_text(page, encoding="utf-8")
    (DOCS / "race.svg").write_text(chart(runs[0]["rows"]), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
