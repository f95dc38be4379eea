"""What a case is, and makers for its inputs."""

import importlib
import os
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from limits import Limit

Run = Callable[..., Any]
Inputs = Callable[[np.random.Generator], list[Any]]

# The relative error allowed in float32.
F32 = 2e-4
M = 10**6

module = importlib.import_module


class Case:
    """One piece of work, written once for each library that enters it. `target` is the ratio that is wanted.

    `run(xp, *inputs)` serves every array library. A keyword named after a library replaces it there, and None keeps
    that library out. `fused` marks `run` as element-wise, so that ndium enters it through `ndium.fuse`. `numexpr` is a
    formula over the inputs a, b, c and d. `judge` picks the part of the result that is unique enough to compare.
    """

    def __init__(
        self,
        name: str,
        target: float,
        inputs: Inputs,
        run: Run | None = None,
        *,
        tolerance: float = 1e-9,
        fused: bool = False,
        judge: Run = lambda first, *rest: first,
        limit: Limit | None = None,
        **special: Any,
    ) -> None:
        self.name, self.target, self.inputs, self.tolerance = name, target, inputs, tolerance
        self.fused, self.judge, self.limit = fused, judge, limit
        self.runs = dict.fromkeys(("numpy", "torch", "jax", "ndium"), run) | special

    def entry(self, library: str, xp: Any) -> Run | None:
        """The work as a function of the inputs, unless the library does not enter."""
        run = self.runs.get(library)
        if run is None:
            return None
        if library == "numexpr":
            return lambda *inputs: xp.evaluate(run, local_dict=dict(zip("abcd", inputs, strict=False)))
        return xp.fuse(partial(run, xp)) if library == "ndium" and self.fused else partial(run, xp)


def uniform(
    *shapes: int | tuple[int, ...], dtype: str = "f8", low: float = -1.0, high: float = 1.0
) -> Inputs:
    def make(rng: np.random.Generator) -> list[Any]:
        draw = partial(rng.uniform, low, high)
        is_complex = np.dtype(dtype).kind == "c"
        return [(draw(s) + 1j * draw(s) if is_complex else draw(s)).astype(dtype) for s in shapes]

    return make


def positive_definite(*shape: int, right_sides: int = 0) -> Inputs:
    def make(rng: np.random.Generator) -> list[Any]:
        a = rng.uniform(-1, 1, (*shape, shape[-1]))
        matrix = a @ a.swapaxes(-1, -2) + np.eye(shape[-1])
        return [matrix, rng.uniform(-1, 1, (*shape, right_sides))] if right_sides else [matrix]

    return make


def laplacian(side: int, *columns: int) -> Inputs:
    def make(rng: np.random.Generator) -> list[Any]:
        sparse = module("scipy.sparse")
        line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
        return [sparse.kronsum(line, line).tocsr(), rng.uniform(-1, 1, (side * side, *columns))]

    return make


def csv_file(rows: int, columns: int) -> Inputs:
    def make(rng: np.random.Generator) -> list[Any]:
        path = os.path.join(tempfile.gettempdir(), f"ndium-race-{rows}x{columns}.csv")
        if not os.path.exists(path):
            np.savetxt(path + ".part", rng.uniform(-1, 1, (rows, columns)), fmt="%.9f", delimiter=",")
            os.replace(path + ".part", path)
        return [path]

    return make
