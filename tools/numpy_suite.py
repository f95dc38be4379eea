"""Runs test modules of the installed NumPy with ndium in its place, and counts the outcomes.

    python tools/numpy_suite.py [--details] [-k EXPRESSION] [MODULE...]

A module is a path in NumPy's package, such as lib/tests/test_arraypad.py. It is read where it is installed. The
assertions stay NumPy's own, except that neither warnings nor the wording of errors are checked. A test that reaches for
something that ndium leaves out, or for a private part of NumPy, is counted apart, whether or not it passes.
"""

import argparse
import ast
import builtins
import collections
import contextlib
import functools
import importlib
import os
import re
import signal
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from types import BuiltinFunctionType, ModuleType
from typing import Any

import ndium
import numpy
import pytest

_LIB = "arraypad arraysetops function_base histograms index_tricks nanfunctions packbits shape_base stride_tricks"
_CORE = """api arrayprint einsum function_base getlimits indexing item_selection multiarray numeric numerictypes
    scalarmath shape_base ufunc umath"""
MODULES = [
    *(f"lib/tests/test_{name}.py" for name in f"{_LIB} polynomial twodim_base type_check ufunclike".split()),
    *(f"_core/tests/test_{name}.py" for name in _CORE.split()),
    "fft/tests/test_helper.py",
    "fft/tests/test_pocketfft.py",
    "linalg/tests/test_linalg.py",
]
ROOT = Path(numpy.__file__).parent
SECONDS_FOR_A_TEST = 30
# What ndium says of strings, dates, records, objects, longdouble, and classes derived from its array.
LEFT_OUT = re.compile(
    "not an element type|an element cannot be a|cannot be made of a|not an acceptable base|not (a )?(str|NoneType)$"
)
COLUMNS = ("passed", "failed", "left out", "skipped")

# The names of NumPy's own that the running test has used.
borrowed: set[str] = set()


def theirs(value: Any) -> Any:
    """`value`, with NumPy's arrays and types in place of ours."""
    if isinstance(value, ndium.DType):
        return numpy.dtype(value.name)
    if isinstance(value, ndium.Array | ndium.Scalar):
        return numpy.asarray(value) if isinstance(value, ndium.Array) else numpy.asarray(value)[()]
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(theirs, value))
    return value


def judging(name: str, check: Any) -> Any:
    """One of `numpy.testing`'s names, as the tests get it."""
    if name in ("assert_warns", "assert_no_warnings"):
        return unchecked
    if name == "assert_raises_regex":
        return lambda error, _, *call, **options: numpy.testing.assert_raises(error, *call, **options)
    if not name.startswith("assert_") or name == "assert_raises":
        return check
    return lambda *arguments, **options: check(*map(theirs, arguments), **options)


def unchecked(*arguments: Any, match: object = None, **options: Any) -> Any:
    """Stands for a check of warnings, in the form of a call or of a `with` block."""
    return arguments[1](*arguments[2:], **options) if len(arguments) > 1 else contextlib.nullcontext([])


def noting(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def noted(*arguments: Any, **options: Any) -> Any:
        borrowed.add(name)
        if isinstance(function, BuiltinFunctionType):
            raise NameError(f"{name} is compiled, and may read any object as one of NumPy's arrays")
        return function(*arguments, **options)

    return noted


class StandIn(ModuleType):
    """One of NumPy's modules, with ndium's names wherever it has them."""

    def __getattr__(self, name: str) -> Any:
        path = self.__name__
        try:
            own = getattr(importlib.import_module(path), name)
        except AttributeError:
            own = importlib.import_module(f"{path}.{name}") if f"{path}.{name}" in sys.modules else None
            if own is None:
                raise
        if isinstance(own, ModuleType):
            return StandIn(own.__name__) if own.__name__.startswith("numpy") else own
        if path.startswith("numpy.testing"):
            return judging(name, own)
        # A private module has its share of the names of a public one.
        for public in (
            path,
            ".".join(path.split(".")[:2]),
            "numpy.lib.stride_tricks",
            "numpy.lib.array_utils",
            "numpy.emath",
            "numpy",
        ):
            with contextlib.suppress(AttributeError):
                if (
                    "._" not in public
                    and functools.reduce(getattr, [*public.split(".")[1:], name], numpy) is own
                ):
                    return functools.reduce(getattr, [*public.split(".")[1:], name], ndium)
        borrowed.add(name)
        return noting(name, own) if callable(own) and not isinstance(own, type | numpy.ufunc) else own


def importing(name: str, globals: Any = None, locals: Any = None, names: Any = (), level: int = 0) -> Any:
    module = builtins.__import__(name, globals, locals, names, level)
    return StandIn(module.__name__) if name.partition(".")[0] == "numpy" else module


def spelled(value: object) -> str:
    return repr(value).replace("Array(", "array(")


REPLACED = {"__import__": importing, "repr": spelled}


def guarded(statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements, each of which may fail alone. One table of dates would otherwise stop a whole module."""
    blocks = []
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            statement.body = guarded(statement.body)
        tests = [
            node for node in ast.walk(statement) if getattr(node, "name", "").__str__().startswith("test")
        ]
        block: Any = ast.parse(f"try: pass\nexcept Exception: _not_collected.append({len(tests)})").body[0]
        block.body = [statement]
        blocks.append(block)
    return blocks


class Module(pytest.Module):
    """A test module whose imports of NumPy give stand-ins."""

    suite: "Suite"

    def _getobj(self) -> ModuleType:
        tree, module, lost = ast.parse(self.path.read_text()), ModuleType(self.path.stem), list[int]()
        tree.body = guarded(tree.body)
        module.__file__ = str(self.path)
        vars(module).update(__builtins__=vars(builtins) | REPLACED, _not_collected=lost)
        exec(compile(tree, self.path, "exec"), vars(module))
        self.suite.lose(self.path, sum(lost))
        return module


def why_left_out(error: BaseException | None) -> str | None:
    if borrowed:
        return f"it uses {min(borrowed)}"
    # A table that could not be built leaves its name undefined.
    return str(error) if isinstance(error, NameError) or LEFT_OUT.search(str(error)) else None


class Suite:
    """The plugin that loads the modules and keeps the counts."""

    def __init__(self) -> None:
        self.counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        self.reasons: collections.Counter[str] = collections.Counter()
        self.failures: list[str] = []

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> Module:
        collector = Module.from_parent(parent, path=module_path)
        collector.suite = self
        return collector

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except TypeError as error:
            # A generator of cases has come to a type that is left out.
            if not LEFT_OUT.search(str(error)):
                raise
            self.lose(collector.path, 1)
            return []

    def lose(self, path: Path, tests: int) -> None:
        self.counts[path.relative_to(ROOT).as_posix()]["left out"] += tests
        self.reasons["its definition fails"] += tests

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            print(report.longrepr, file=sys.stderr)

    def pytest_runtest_logstart(self) -> None:
        borrowed.clear()
        ndium.seterr(all="ignore")
        signal.alarm(SECONDS_FOR_A_TEST)

    def pytest_runtest_logfinish(self) -> None:
        signal.alarm(0)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        # Formatting a traceback takes longer than most tests.
        item.repr_failure = lambda *_, **__: ""  # type: ignore[method-assign]
        report = yield
        if call.when == "call" or (call.when == "setup" and not report.passed):
            self.count(item, report.outcome, call.excinfo)
        return report

    def count(self, item: pytest.Item, outcome: str, raised: pytest.ExceptionInfo[Any] | None) -> None:
        error, module = raised and raised.value, item.path.relative_to(ROOT).as_posix()
        if outcome != "skipped" and (reason := why_left_out(error)):
            outcome = "left out"
            self.reasons[reason[:100]] += 1
        self.counts[module][outcome] += 1
        if outcome == "failed" and raised:
            lines = [entry.lineno + 1 for entry in raised.traceback if entry.path == item.path]
            message = " ".join(f"{raised.typename}: {error}".split())
            self.failures.append(f"{module}:{lines[-1] if lines else ''} {item.name} {message[:300]}")


def give_up(*_: object) -> None:
    raise TimeoutError(f"it took over {SECONDS_FOR_A_TEST} seconds")


def run(suite: Suite, modules: list[str], chosen: str) -> None:
    raises = pytest.raises
    vars(pytest).update(warns=unchecked, raises=lambda *given, match=None, **more: raises(*given, **more))
    signal.signal(signal.SIGALRM, give_up)
    options = ["--noconftest", "-pno:cacheprovider", f"-c{os.devnull}", f"--rootdir={ROOT}", "-mnot slow"]
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        status = pytest.main(
            [*options, "--no-summary", "-k", chosen, *(str(ROOT / module) for module in modules)], [suite]
        )
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit(f"pytest ended with {status!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("modules", nargs="*", default=MODULES, metavar="MODULE")
    parser.add_argument("-k", default="", help="pytest's expression that chooses tests")
    parser.add_argument(
        "--details", action="store_true", help="list the failures, and why tests are left out"
    )
    arguments, suite = parser.parse_args(), Suite()
    run(suite, arguments.modules, arguments.k)
    if arguments.details:
        print(*suite.failures, sep="\n", end="\n\n")
        print(
            *(f"{count} left out: {why}" for why, count in suite.reasons.most_common()), sep="\n", end="\n\n"
        )
    print(f"| NumPy {numpy.__version__} | {' | '.join(COLUMNS)} |\n|---{'|--:' * len(COLUMNS)}|")
    for name, counts in [*suite.counts.items(), ("all", sum(suite.counts.values(), collections.Counter()))]:
        print(f"| {name} | {' | '.join(f'{counts[column]:,}' for column in COLUMNS)} |")


if __name__ == "__main__":
    main()
