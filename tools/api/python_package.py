"""The API of the installed Python package: all that `__all__` leads to, and the NumPy functions that it serves.

Annotations are left out, since each version of Python spells them differently.
"""

import importlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypeGuard

# These come and go with the version of Python, or are on every class.
INCIDENTAL = {
    "__annotate__", "__annotate_func__", "__buffer__", "__class_getitem__", "__dict__", "__getnewargs__",
    "__getstate__", "__init__", "__new__", "__release_buffer__", "__replace__", "__setstate__", "__weakref__",
}  # fmt: skip


def is_ours(kind: object) -> TypeGuard[type]:
    return isinstance(kind, type) and kind.__module__.partition(".")[0] == "ndium"


def signature(function: Any) -> str:
    try:
        found = inspect.signature(function)
    except ValueError:
        return "(...)"
    parameters = [parameter.replace(annotation=parameter.empty) for parameter in found.parameters.values()]
    return str(inspect.Signature(parameters))


class Reader:
    def __init__(self) -> None:
        self.classes: dict[type, str] = {}
        self.results: dict[type, str] = {}
        self.undocumented: list[str] = []

    def expect_docs(self, name: str, item: object) -> None:
        if not item.__doc__:
            self.undocumented.append(name)

    def function(self, name: str, function: Any) -> str:
        if is_ours(result := getattr(function, "__annotations__", {}).get("return")):
            self.results.setdefault(result, f"{name}()")
        return f"{name}: def {signature(function)}"

    def members(self, name: str, kind: type) -> Iterator[str]:
        self.classes[kind] = name
        self.expect_docs(name, kind)
        is_error = issubclass(kind, BaseException)
        bases = ", ".join(base.__name__ for base in kind.__bases__)
        yield f"{name}: exception({bases})" if is_error else f"{name}: class {signature(kind)}"
        for member in {
            member for base in filter(is_ours, kind.__mro__) for member in vars(base)
        } - INCIDENTAL:
            item, full = getattr(kind, member), f"{name}.{member}"
            if member.startswith("__"):
                yield from [f"{full}: method"] if callable(item) else []
            elif not member.startswith("_"):
                if callable(item) or isinstance(item, property) or inspect.isgetsetdescriptor(item):
                    self.expect_docs(full, item)
                yield self.function(full, item) if callable(item) else f"{full}: attribute"

    def module(self, module: ModuleType) -> Iterator[str]:
        self.expect_docs(module.__name__, module)
        for member in module.__all__:
            item, name = getattr(module, member), f"{module.__name__}.{member}"
            if isinstance(item, ModuleType):
                yield f"{name}: module"
                yield from self.module(item)
            elif isinstance(item, type):
                yield from (
                    [f"{name}: {self.classes[item]}"] if item in self.classes else self.members(name, item)
                )
            elif callable(item):
                self.expect_docs(name, item)
                yield self.function(name, item)
            else:
                yield f"{name}: {type(item).__name__}"


def read(root: Path) -> tuple[str, list[str]]:
    reader = Reader()
    lines = list(reader.module(importlib.import_module("ndium")))
    # A class that is only ever returned is listed under the first function that returns it.
    while unnamed := [kind for kind in reader.results if kind not in reader.classes]:
        lines += reader.members(reader.results[unnamed[0]], unnamed[0])
    if reader.undocumented:
        sys.exit(f"These have no docstring: {', '.join(sorted(reader.undocumented))}")
    return "What `import ndium` gives", lines
