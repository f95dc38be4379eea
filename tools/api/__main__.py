"""Compares the public API with its snapshot in api/, or with --update writes the snapshot anew.

Each line of a snapshot is `name: declaration`. The Python part describes the `ndium` that this interpreter imports.
"""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import c_headers
import environment
import python_package
import rust_crate

ROOT = Path(__file__).resolve().parents[2]

# A first line says what read the API, if another version of that could spell the same API differently.
READERS: dict[str, Callable[[Path], tuple[str, Iterable[str]]]] = {
    "c": c_headers.read,
    "environment": environment.read,
    "python": python_package.read,
    "rust": rust_crate.read,
}


def names(lines: set[str]) -> set[str]:
    return {line.partition(": ")[0] for line in lines}


def differences(saved: list[str], found: list[str]) -> list[str]:
    """The lines that are gone, marked `-`, and those that are new, marked `+`."""
    old, new = set(saved[1:]), set(found[1:])
    if old != new and saved[0] != found[0]:
        print(f"The snapshot has {saved[0]!r} and this run {found[0]!r}, so only names are compared.")
        old, new = names(old), names(new)
    changes = [f"- {line}" for line in old - new] + [f"+ {line}" for line in new - old]
    return sorted(changes, key=lambda change: (change[2:].partition(": ")[0], change[0] == "+", change))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python tools/api", description=__doc__)
    parser.add_argument("--update", action="store_true", help="write the snapshot")
    parser.add_argument("--folder", type=Path, default=ROOT / "api", help="where the snapshot is")
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(READERS)}; by default all"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(READERS):
        parser.error(f"there is no part called {unknown.pop()}")

    status = 0
    for part in arguments.parts or READERS:
        reader, lines = READERS[part](ROOT)
        found, path = [f"# {reader}", *sorted(set(lines))], arguments.folder / f"{part}.txt"
        if arguments.update:
            path.write_text("\n".join(found) + "\n")
        elif changes := differences(path.read_text().splitlines(), found):
            print(*changes, sep="\n")
            print(
                f"The API differs from {path.name}. A line with `-` may break its users: see api/README.md."
            )
            status = 1
        else:
            print(f"{path.name}: {len(found) - 1} lines, unchanged")
    return status


if __name__ == "__main__":
    sys.exit(main())
