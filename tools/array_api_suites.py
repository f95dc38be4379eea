"""Runs the array API tests of the installed SciPy or scikit-learn on ndium's arrays, and counts the outcomes.

    python tools/array_api_suites.py scipy|sklearn [PATH...] [PYTEST OPTION...]

A path is relative to the package, such as stats/tests/test_stats.py. The tests are read where they are installed, and
run as they are, with ndium as one more library beside those that they know. Only its cases are run.
"""

import collections
import importlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ndium
import pytest

COLUMNS = ("passed", "failed", "skipped")


class Suite:
    """The plugin that keeps ndium's cases, and counts their outcomes for each subpackage."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.parts: dict[str, str] = {}
        self.outcomes: dict[str, str] = {}

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if "ndium" in item.name]
        self.parts = {item.nodeid: item.path.relative_to(self.root).parts[0] for item in items}

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            self.outcomes[report.nodeid] = report.outcome

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for test, outcome in self.outcomes.items():
            counts[self.parts[test]][outcome] += 1
        terminalreporter.line(f"{'':20}" + "".join(f"{column:>10}" for column in COLUMNS))
        for part, count in [*counts.items(), ("all", collections.Counter(self.outcomes.values()))]:
            terminalreporter.line(f"{part:20}" + "".join(f"{count[column]:10}" for column in COLUMNS))


def enter_in_scipy() -> str:
    """Makes ndium the only value of the fixture `xp`, and gives a pattern that each module with such tests has."""
    settings = importlib.import_module("scipy.conftest")
    settings.xp_known_backends.add("ndium")
    ours = pytest.param(ndium, id="ndium", marks=pytest.mark.array_api_backends)
    vars(settings)["xp"] = pytest.fixture(settings.xp.__wrapped__, params=[ours])
    # The marks that keep a test to NumPy go by the id of a back end.
    settings.xp_available_backends[:] = [ours]
    return r"\bxp\b"


def enter_in_sklearn() -> str:
    """Adds ndium, in both precisions, to the libraries that the tests are made for."""
    helpers = importlib.import_module("sklearn.utils._array_api")
    hook = "yield_namespace_device_dtype_combinations"

    def combinations(include_numpy_namespaces: bool = True) -> Iterator[tuple[str, str, str]]:
        for dtype in ("float64", "float32"):
            yield "ndium", "cpu", dtype

    for module in [module for name, module in sys.modules.items() if name.startswith("sklearn")]:
        if hook in vars(module):
            setattr(module, hook, combinations)
    vars(helpers)["yield_namespaces"] = lambda include_numpy_namespaces=True: iter(["ndium"])
    return "array_api"


def main(package: str, *arguments: str) -> int:
    os.environ["SCIPY_ARRAY_API"] = "1"
    word = {"scipy": enter_in_scipy, "sklearn": enter_in_sklearn}[package]()
    root = Path(sys.modules[package].__path__[0])
    places = [argument for argument in arguments if (root / argument.partition("::")[0]).exists()]
    paths = []
    for place in [root / place for place in places] or [root]:
        found = sorted(place.rglob("test_*.py")) if place.is_dir() else []
        # Each package holds copies of other projects, with their tests.
        own = [path for path in found if not {"externals", "array_api_extra"} & set(path.parts)]
        paths += [path for path in own if re.search(word, path.read_text("utf-8"))] if found else [place]
    options = [argument for argument in arguments if argument not in places]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        usual = ["-q", "-p", "no:cacheprovider", "--rootdir", str(root), "--disable-warnings", "--tb=line"]
        return pytest.main([*usual, *options, *map(str, paths)], [Suite(root)])


if __name__ == "__main__":
    if sys.argv[1:2] not in (["scipy"], ["sklearn"]):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
