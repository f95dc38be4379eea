"""Entering our types in another package, once that has been imported."""

import contextlib
import importlib
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Loader:
    """Loads a module as its own loader would, and then calls a function."""

    def __init__(self, loader: Any, then: Callable[[ModuleType], None]) -> None:
        self._loader, self._then = loader, then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._then(module)


class _Finder:
    """Lets the other finders find a module, and wraps its loader if it is awaited.

    It stays in `sys.meta_path`, since taking it out would make an import in another thread skip a finder.
    """

    def __init__(self) -> None:
        self.awaited: dict[str, Callable[[ModuleType], None]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.awaited:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)) is not None:
                spec.loader = _Loader(spec.loader, self.awaited[name])  # type: ignore[assignment]
                return spec
        return None


_FINDER = _Finder()


def after_import(name: str, then: Callable[[ModuleType], None]) -> None:
    """Calls `then` with the module `name` when that has been imported, and perhaps twice.

    It is a package, or a submodule that its package imports.
    """
    _FINDER.awaited[name] = then
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    package = name.rpartition(".")[0] or name
    if sys.modules.get(package) is not None:
        # Another thread may be in the middle of the package, and past the finders already. This waits for it.
        importlib.import_module(package)
        if name in sys.modules:
            then(sys.modules[name])


@contextlib.contextmanager
def or_warn(package: str, what: str) -> Iterator[None]:
    """Turns a failure to do `what` into a warning. A change in a package's private parts must not break its import."""
    try:
        yield
    except Exception as error:
        message = f"ndium could not {what} with this version of {package}: {error!r}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
