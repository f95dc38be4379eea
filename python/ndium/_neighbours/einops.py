"""Our back end for einops, which looks among the subclasses of its own."""

import sys
from types import ModuleType
from typing import Any

from ndium._core import Array, Scalar
from ndium._imports import or_warn

# A class knows its subclasses only while something else keeps them.
_BACKENDS: list[type] = []


def register(backends: ModuleType) -> None:
    with or_warn("einops", "register its back end"):

        class Backend(backends.NumpyBackend):  # type: ignore[name-defined, misc]
            framework_name = "ndium"

            def __init__(self) -> None:
                self.np = sys.modules["ndium"]

            def is_appropriate_type(self, tensor: object) -> bool:
                return isinstance(tensor, Array | Scalar)

            def from_numpy(self, x: Any) -> Any:
                return self.np.asarray(x)

            def to_numpy(self, x: Any) -> Any:
                return self.np.asarray(x).to_numpy()

        _BACKENDS.append(Backend)
