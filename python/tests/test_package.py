"""The package as a whole: its import, its docs, its printing, and a library built on the standard."""

import doctest
import importlib
import inspect
import math
import pkgutil
import subprocess
import sys
from pathlib import Path

import ndium as xp
import numpy as np
import pytest
from support import (
    host_only,
    ours,
    run,
)


def test_numpy_is_not_needed():
    run(
        "import sys; sys.modules['numpy'] = None; import ndium, pickle\n"
        "assert pickle.loads(pickle.dumps(ndium.eye(2))).sum() == 2"
    )


def test_every_public_function_has_a_docstring():
    for module in (xp, xp.linalg, xp.fft, xp.blas, xp.nn, xp.random, xp.signal, xp.sparse):
        items = {name: getattr(module, name) for name in module.__all__}
        assert [name for name, item in items.items() if callable(item) and not item.__doc__] == []


def test_every_element_wise_function_is_exported_and_type_checkers_see_each_export(tmp_path):
    functions = inspect.getmembers(xp._elementwise, lambda item: isinstance(item, xp.ufunc))
    assert {name for name, _ in functions} == set(xp._elementwise.__all__) <= set(xp.__all__)
    uses = [f"from ndium import {', '.join(xp.__all__)}", "import ndium", "x: ndium.Array = ndium.sin(1.0)"]
    uses += [f"{module.__name__}.{name}" for module in (xp.blas, xp.nn) for name in module.__all__]
    command = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={tmp_path}", "-c", "\n".join(uses)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_examples_in_docstrings_and_docs():
    modules = [
        xp,
        *(importlib.import_module(found.name) for found in pkgutil.walk_packages(xp.__path__, "ndium.")),
    ]
    results = [doctest.testmod(module) for module in modules]
    for page in ("README.md", "docs/compatibility.md", "docs/python.md", "docs/neighbours.md"):
        results.append(doctest.testfile(str(Path(__file__).parents[2] / page), module_relative=False))
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 15


@pytest.mark.parametrize(
    "value",
    [
        np.arange(6).reshape(2, 3),
        np.linspace(0, 1, 7),
        np.arange(2000.0),
        np.float32([1.5, np.nan]),
        np.array([1 + 2j]),
        np.zeros((0, 3), "i1"),
        np.array(2.5),
        np.zeros(0),
        np.ones((2, 2), bool),
    ],
)
def test_printing_is_numpy_s(value):
    assert repr(xp.asarray(value)) == repr(value).replace("array", "Array")
    assert str(xp.asarray(value)) == str(value)


def test_one_element_acts_as_a_number():
    assert (f"{ours(0.126):.2f}", int(ours(2.9)), complex(ours(1)), "abc"[ours(1)]) == ("0.13", 2, 1, "b")


@host_only
def test_scikit_learn_runs_on_these_arrays():
    run(
        f"import runpy; runpy.run_path({str(Path(__file__).with_name('estimators.py'))!r})",
        SCIPY_ARRAY_API="1",
    )


def test_an_array_with_no_axes_rounds_like_a_number():
    roundings = (round, math.trunc, math.floor, math.ceil)
    assert [rounded(xp.asarray(-2.5)) for rounded in roundings] == [-2, -2, -3, -2]
    assert {rounded(xp.asarray(2**62 + 1)) for rounded in roundings} == {2**62 + 1}
    assert round(xp.asarray(1.256), 2) == 1.26


def test_sizes_and_reversal():
    x = xp.arange(3, dtype="int16")
    assert (x.itemsize, x.nbytes, list(map(int, reversed(x)))) == (2, 6, [2, 1, 0])
