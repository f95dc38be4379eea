"""Each public name of NumPy is served with its signature, or is left out for a reason that the manual states."""

import contextlib
import functools
import inspect
import re
from pathlib import Path

import ndium as xp
import numpy as np
import pytest
from ndium._left_out import REASONS

MANUAL = (Path(__file__).parents[2] / "docs/compatibility.md").read_text()
pytestmark = pytest.mark.skipif(
    not np.__version__.startswith("2.4."), reason="the lists are those of NumPy 2.4's names"
)

MODULES = """numpy emath exceptions fft lib lib.array_utils lib.npyio lib.scimath lib.stride_tricks linalg
polynomial polynomial.chebyshev polynomial.hermite polynomial.hermite_e polynomial.laguerre polynomial.legendre
polynomial.polynomial polynomial.polyutils random testing typing""".split()  # noqa: SIM905
# A class is judged by an instance, which has all of its attributes.
INSTANCES = {
    "broadcast": "broadcast(1, 2)",
    "dtype": "dtype(float)",
    "flatiter": "ones(2).flat",
    "float64": "float64(1)",
    "ndarray": "ones((2, 2))",
    "nditer": "nditer(np.ones(2), ['multi_index', 'c_index'])",
    "poly1d": "poly1d([1, 2])",
    "polynomial.Polynomial": "polynomial.Polynomial([1, 2])",
    "random.Generator": "random.default_rng(0)",
    "random.RandomState": "random.RandomState(0)",
    "random.SeedSequence": "random.SeedSequence(0)",
    "ufunc": "add",
}
# The signatures that differ. The manual lists them.
DEVIATIONS = {
    "numpy": {
        "clip": "a_min elsewhere, a_max elsewhere",
        "load": "max_header_size=None for 10000",
        "loadtxt": "comments=Ellipsis for '#', quotechar='\"' for None",
        "savetxt": "fmt=None for '%.18e', delimiter=None for ' '",
        "where": "x=Ellipsis for None, y=Ellipsis for None",
    },
    "ndarray": {"resize": "refcheck=Ellipsis for True"},
    "polynomial.chebyshev": {"chebpow": "maxpower=None for 16"},
    "polynomial.hermite": {"hermpow": "maxpower=None for 16"},
    "polynomial.hermite_e": {"hermepow": "maxpower=None for 16"},
    "polynomial.laguerre": {"lagpow": "maxpower=None for 16"},
    "polynomial.legendre": {"legpow": "maxpower=None for 16"},
    "random": {"Philox": "counter by name, counter by position, key by name, key by position"},
}


def find(library, space):
    if space in INSTANCES:
        return eval(f"np.{INSTANCES[space]}", {"np": library})
    return library if space == "numpy" else functools.reduce(getattr, space.split("."), library)


def public(space):
    found = find(np, space)
    return {name for name in getattr(found, "__all__", dir(found)) if not name.startswith("_")}


def served(space):
    found = find(xp, space)
    if isinstance(found, xp.Scalar):
        # What it inherits from NumPy's class is not there without NumPy.
        found = type(found).__bases__[1]
        return public(space) & {*dir(found), *dir(float)}
    return public(space) & set(dir(found))


def left_out(space):
    """The names in the manual's table, whose rows have a place, its names, and a reason."""
    table = MANUAL.partition("## What is left out")[2].partition("\n## ")[0]
    rows = re.findall(rf"\n\| [^|]*`{re.escape(space)}`[^|]* \| ([^|]+) \| \w", table)
    return {name for row in rows for name in re.findall(r"`(\w+)`", row)}


@pytest.mark.parametrize("space", [*MODULES, *INSTANCES])
def test_each_name_is_served_or_left_out(space):
    assert public(space) - served(space) == left_out(space)


def test_a_top_level_name_that_is_left_out_says_why():
    assert REASONS.keys() == left_out("numpy")
    assert f"{len(served('numpy'))} of NumPy 2.4's {len(public('numpy'))} top-level names" in MANUAL


def misfits(theirs, ours):
    """The parameters of NumPy's signature that a call could not pass in the same way, or leave out to the same end."""
    kinds = {parameter.kind for parameter in ours.parameters.values()}
    positional = [
        p for p in ours.parameters.values() if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
    ]
    for position, wanted in enumerate(theirs.parameters.values()):
        if wanted.kind in (wanted.VAR_POSITIONAL, wanted.VAR_KEYWORD):
            continue
        found = ours.parameters.get(wanted.name)
        has_name = found is not None and found.kind in (found.POSITIONAL_OR_KEYWORD, found.KEYWORD_ONLY)
        if wanted.kind != wanted.POSITIONAL_ONLY and not has_name:
            if inspect.Parameter.VAR_KEYWORD not in kinds:
                yield f"{wanted.name} by name"
            found = None
        if wanted.kind != wanted.KEYWORD_ONLY:
            if position >= len(positional):
                if inspect.Parameter.VAR_POSITIONAL not in kinds:
                    yield f"{wanted.name} by position"
            elif found not in (None, positional[position]) and wanted.kind != wanted.POSITIONAL_ONLY:
                yield f"{wanted.name} elsewhere"
            else:
                found = positional[position]
        if found is not None and wanted.default is not wanted.empty:
            if found.default is found.empty:
                yield f"{wanted.name} required"
            elif (
                isinstance(wanted.default, int | float | str | tuple | None)
                and found.default != wanted.default
            ):
                yield f"{wanted.name}={found.default!r} for {wanted.default!r}"


@pytest.mark.parametrize("space", [*MODULES, *INSTANCES])
def test_signatures_take_numpy_s_calls(space):
    found = {}
    for name in served(space):
        # Some attributes cannot be read in every state, and some are not functions or have no signature.
        with contextlib.suppress(TypeError, ValueError, AttributeError):
            theirs = None
            theirs = inspect.signature(getattr(find(np, space), name))
        if theirs is None or space == "typing":
            continue
        own = getattr(find(xp, space), name)
        if differences := list(
            misfits(theirs, inspect.signature(own.__call__ if type(own) is xp.DType else own))
        ):
            found[name] = ", ".join(differences)
    assert found == DEVIATIONS.get(space, {})
