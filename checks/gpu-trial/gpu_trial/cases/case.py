"""What a case is: random inputs, and the way that a user of each library would compute with them."""

import fcntl
import importlib
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from gpu_trial import journal
from gpu_trial.agreement import Values

#: It takes the library's namespace and then the inputs.
Form: TypeAlias = Callable[..., Any]

SHORT = {"float": "f", "uint": "u", "int": "i", "complex": "c"}
TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "complex64": 2e-5}
DOUBLE_TOLERANCE = 1e-11


def scaled(extent: int) -> int:
    """A real extent, or a smaller one for the sanitizer or the emulator. Their order is kept."""
    match os.environ.get("GPU_TRIAL_SCALE", "real"):
        case "modest" if extent > 32:
            return math.isqrt(32 * extent) + 1
        case "tiny" if extent > 8:
            return extent.bit_length() * (40 if extent >= 1 << 20 else 1) + 4
    return extent


class Lazy:
    """A module that is imported when a form first uses it, and so only in its own library's process."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        value = getattr(importlib.import_module(self._name), attribute)
        setattr(self, attribute, value)
        return value


jax = Lazy("jax")
F = Lazy("torch.nn.functional")


def cupy_scipy(module: str) -> Lazy:
    """In a rehearsal NumPy stands for CuPy, and SciPy for CuPy's version of it."""
    return Lazy(f"scipy.{module}" if journal.REHEARSING else f"cupyx.scipy.{module}")


@dataclass(frozen=True)
class Input:
    """Random values, which are the same in every process."""

    #: "normal", "uniform" (from 0.5 to 1.5), "near one", "integers" (below `bound`), "general" or "positive".
    #: The last two are well-conditioned matrices.
    kind: str
    shape: tuple[int, ...]
    dtype: str
    seed: int = 0
    bound: int = 0
    #: "device", or "pageable" or "pinned" for a NumPy array.
    memory: str = "device"

    def __str__(self) -> str:
        extents = (
            f"2^{n.bit_length() - 1}" if n >= 1 << 16 and n.bit_count() == 1 else n for n in self.shape
        )
        dtype = self.dtype
        for long, short in SHORT.items():
            dtype = dtype.replace(long, short)
        return f"{dtype} {'x'.join(map(str, extents))}"

    def values(self) -> Values:
        """They are drawn once, and then mapped from a file. `bfloat16` comes as `float32`."""
        shape = tuple(map(scaled, self.shape))
        drawn = shape if self.kind in ("general", "positive") else (math.prod(shape),)
        file = journal.scratch() / f"{self.kind} {drawn} {self.dtype} {self.seed} {scaled(self.bound)}.npy"
        with open(f"{file}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not file.exists():
                dtype = "float32" if self.dtype == "bfloat16" else self.dtype
                np.save(f"{file}.partial.npy", self._draw(drawn).astype(dtype, copy=False))
                os.rename(f"{file}.partial.npy", file)
        return np.asarray(np.load(file, mmap_mode="c")).reshape(shape)

    def _draw(self, shape: tuple[int, ...]) -> Values:
        rng = np.random.default_rng(self.seed)
        real: Any = np.float64 if self.dtype in ("float64", "complex128") else np.float32
        if self.kind == "integers":
            return rng.integers(scaled(self.bound), size=shape)
        if self.kind == "uniform":
            return np.asarray(rng.random(shape, real) + 0.5)
        x: Values = rng.standard_normal(shape, real)
        if "complex" in self.dtype:
            x = x + 1j * rng.standard_normal(shape, real)
        if self.kind == "near one":
            return 1 + x / 4096
        if self.kind == "normal":
            return x
        # The eigenvalues of such noise lie within about 1 of zero, or within 1.5 once it is symmetric.
        x /= math.sqrt(shape[-1])
        if self.kind == "positive":
            return np.asarray((x + x.conj().swapaxes(-1, -2)) / 2 + 4 * np.eye(shape[-1], dtype=real))
        # Shuffling the rows makes a factorisation pivot.
        return np.asarray(x + 4 * np.eye(shape[-1], dtype=real))[..., rng.permutation(shape[-1]), :]


def normal(*shape: int, dtype: str = "float32", seed: int = 0) -> Input:
    return Input("normal", shape, dtype, seed)


def uniform(*shape: int, dtype: str = "float32", seed: int = 0) -> Input:
    return Input("uniform", shape, dtype, seed)


def integers(*shape: int, below: int, dtype: str = "int64") -> Input:
    return Input("integers", shape, dtype, seed=9, bound=below)


def _as_they_are(*results: Values) -> list[Values]:
    return list(results)


@dataclass(eq=False)
class Case:
    name: str
    inputs: list[Input]
    #: By library. One that has no entry uses ndium's, and one whose entry is None sits the case out.
    forms: dict[str, Form | None]
    #: The error allowed, over the largest element of the result.
    tolerance: float
    #: Removes what may rightly differ between libraries, such as the signs of eigenvectors.
    canonical: Callable[..., list[Values]] = field(default=_as_they_are)
    #: What bounds its speed: "copy", the type of a cuBLAS product, or "" for nothing that is measured.
    limit: str = "copy"
    flops: float = 0
    sets_limit: bool = False
    #: Whether ndium and CuPy get it through their `fuse`, and whether JAX can get it through `jit`.
    fused: bool = False
    traceable: bool = True
    calls_vendor: bool = False
    raced: bool = True

    def work(self, results: list[Values]) -> float:
        """Its operations, or the least traffic possible: each input read once, and each result written once."""
        sizes = [x.nbytes for x in (*(wanted.values() for wanted in self.inputs), *results)]
        return self.flops or sum(sizes) / (2 if self.inputs[0].dtype == "bfloat16" else 1)


def case(
    title: str, inputs: list[Input], form: Form, *, exact: bool = False, slack: float = 1, **more: Any
) -> Case:
    """`more` has the peers' own forms, and other fields. `slack` multiplies the first input's usual tolerance."""
    forms = {"ndium": form} | {peer: more.pop(peer) for peer in ("torch", "cupy", "jax") if peer in more}
    tolerance = 0 if exact else slack * TOLERANCES.get(inputs[0].dtype, DOUBLE_TOLERANCE)
    return Case(f"{title} {inputs[0]}", inputs, forms, tolerance, **more)
