"""Checks that THIRD-PARTY-NOTICES.md names each crate that ndium's Python module links, under its licence."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NOTICES, TEXTS = ROOT / "THIRD-PARTY-NOTICES.md", ROOT / "THIRD-PARTY-LICENSES.txt"
TARGETS = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
HEAD = "| licence | crates |\n|---|---|\n"


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, text=True)


def linked() -> list[dict[str, Any]]:
    """Cargo's description of each crate from elsewhere. Macros and build scripts are not linked."""
    tree = cargo(
        "tree",
        "-p",
        "ndium-python",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        *(f"--target={target}" for target in TARGETS),
    )
    wanted = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    platforms = (f"--filter-platform={target}" for target in TARGETS)
    packages = json.loads(cargo("metadata", "--format-version=1", *platforms))["packages"]
    return [crate for crate in packages if crate["source"] and (crate["name"], crate["version"]) in wanted]


def table(crates: list[dict[str, Any]]) -> str:
    names: dict[str, set[str]] = {}
    for crate in crates:
        licence = crate["license"].replace("/", " OR ")
        if " AND " not in licence:
            licence = " OR ".join(sorted(licence.split(" OR ")))
        names.setdefault(licence, set()).add(crate["name"])
    return HEAD + "".join(
        f"| {licence} | {', '.join(sorted(names[licence]))} |\n" for licence in sorted(names)
    )


def texts(crates: list[dict[str, Any]]) -> str:
    """The licence files in each crate's source. A text that several share is given once."""
    owners: dict[str, list[str]] = {}
    for crate in crates:
        name, folder = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent
        files = [
            file
            for file in sorted(folder.iterdir())
            if file.is_file() and re.match("(UN)?LICEN[CS]E|COPY|NOTICE", file.name.upper())
        ]
        for file in files:
            owners.setdefault(file.read_text("utf-8").strip(), []).append(f"{name}: {file.name}")
        if not any("LICEN" in file.name.upper() for file in files):
            authors = ", ".join(crate["authors"]) or "not named"
            note = f"Its manifest gives the licence as {crate['license']}. Its authors: {authors}."
            owners.setdefault(note, []).append(name)
    return "".join("\n".join(["=" * 100, *names, "", text, "", ""]) for text, names in owners.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="write the table anew")
    parser.add_argument(
        "--texts", action="store_true", help=f"write {TEXTS.name}, which a wheel then carries"
    )
    arguments, crates, saved = parser.parse_args(), linked(), NOTICES.read_text("utf-8")
    current = saved.partition(HEAD)[0] + table(crates)
    if arguments.update:
        NOTICES.write_text(current, "utf-8")
    elif current != saved:
        print(
            f"{NOTICES.name} is out of date: run `python tools/notices.py --update`, and read the new licences."
        )
        return 1
    if arguments.texts:
        TEXTS.write_text(texts(crates), "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
