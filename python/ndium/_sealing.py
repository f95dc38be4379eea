"""Whether a function could write to an array through another library.

`fuse` puts off the steps of a function, which is right only while their inputs stay as they are. ndium sees its own
writes, and sees when it lends memory or borrows it. What remains is an array of another library's that the
function had all along. A function is *sealed* if it can reach nothing but values that hold no such array.
"""

import builtins
import dis
import functools
import numbers
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, EllipsisType, FunctionType, ModuleType, NoneType

from ndium._core import Device, DType, Operators, Universal

_PLAIN = (Operators, Universal, float, int, str, NoneType, EllipsisType, DType, Device, range, numbers.Number)
# These keep no array of a user's.
_PACKAGES = ("ndium", "math", "cmath", "operator", "_operator", "numpy", "scipy")
_BUILTINS = """abs all any bool complex dict divmod enumerate float int isinstance len list map max min pow range
    reversed round slice sum tuple zip"""
_HARMLESS = {id(getattr(builtins, name)) for name in _BUILTINS.split()}


@functools.lru_cache(maxsize=256)
def _globals_read(code: CodeType) -> frozenset[str] | None:
    """The globals that `code` and the functions inside it name, or None if it has other ways to reach an object."""
    names = set()
    for step in dis.get_instructions(code):
        is_special = "ATTR" in step.opname or "METHOD" in step.opname
        if step.opname.startswith(("IMPORT", "STORE_GLOBAL")) or (is_special and step.argval.startswith("_")):
            return None
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            names.add(step.argval)
        elif isinstance(step.argval, CodeType):
            if (inner := _globals_read(step.argval)) is None:
                return None
            names |= inner
    return frozenset(names)


def _is_trusted(module: str | None) -> bool:
    return module is not None and module.partition(".")[0] in _PACKAGES


def _reached_by(function: FunctionType) -> Iterator[object]:
    """What a function starts with. A new `object` stands for what cannot be known."""
    yield from vars(function).values()
    if _is_trusted(function.__globals__.get("__name__")):
        return
    if (names := _globals_read(function.__code__)) is None:
        yield object()
        return
    for name in names:
        yield function.__globals__.get(name, getattr(builtins, name, None))
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            continue
    yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())


def is_sealed(*values: object) -> bool:
    """Whether nothing that is reached from these functions and arguments can hold another library's array."""
    waiting, seen = list(values), set(_HARMLESS)
    while waiting:
        value = waiting.pop()
        if isinstance(value, _PLAIN) or id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) is tuple:
            waiting += value
        elif isinstance(value, FunctionType):
            waiting += _reached_by(value)
        elif type(value) is functools.partial:
            waiting += (value.func, *value.args, *value.keywords.values())
        elif isinstance(value, BuiltinFunctionType):
            waiting.append(value.__self__ or object())
        elif isinstance(value, ModuleType):
            if not _is_trusted(value.__name__):
                return False
        elif type(value) is not getattr(sys.modules.get("numpy"), "ufunc", None):
            return False
    return True
