"""What an array tells Python and other libraries about its memory."""

from typing import Any

from ndium import _core
from ndium._core import Array

_KEYS = {
    "C": "c_contiguous",
    "F": "f_contiguous",
    "O": "owndata",
    "W": "writeable",
    "A": "aligned",
    "X": "writebackifcopy",
}


class Flags:
    """NumPy's flags, as attributes or as items such as `flags["C_CONTIGUOUS"]`. Only `writeable` can be set."""

    __slots__ = ("_array",)

    aligned = True
    writebackifcopy = False

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        return self._array.is_contiguous("C")

    @property
    def f_contiguous(self) -> bool:
        return self._array.is_contiguous("F")

    contiguous, fortran = c_contiguous, f_contiguous

    @property
    def forc(self) -> bool:
        return self.c_contiguous or self.f_contiguous

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def owndata(self) -> bool:
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        return self._array.writeable

    @writeable.setter
    def writeable(self, value: bool) -> None:
        self._array.setflags(write=value)

    def __getitem__(self, key: str) -> bool:
        if not key.isupper() or not hasattr(self, name := _KEYS.get(key, key.lower())):
            raise KeyError(f"there is no flag {key!r}")
        return bool(getattr(self, name))

    def __setitem__(self, key: str, value: bool) -> None:
        if key not in ("W", "WRITEABLE"):
            raise KeyError(f"the flag {key!r} cannot be set")
        self.writeable = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and repr(self) == repr(other)

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {getattr(self, name)}\n" for name in _KEYS.values())


class Foreign:
    """Keeps alive the memory that an array has from a file or from another library."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array


def _base(self: Array) -> object:
    """The array that owns the memory, or None if this one does.

    For memory that is not ndium's, an object that holds it.
    """
    owner = self._base
    return Foreign(self) if owner is None and not self._is_own else owner


def _sizeof(self: Array) -> int:
    """The bytes of the object and of its elements, where one that the view repeats counts once."""
    distinct = span = self.itemsize if self.size else 0
    for extent, stride in zip(self.shape, self.strides, strict=True):
        if stride and distinct:
            distinct *= extent
            span += (extent - 1) * abs(stride)
    return object.__sizeof__(self) + min(distinct, span)


def _ctypes(self: Array) -> Any:
    """NumPy's helper for passing the memory to C."""
    return self.__array__().ctypes


for _owner, _name, _value in (
    (Array, "flags", property(Flags, doc="Whether the array is contiguous, writeable and so on.")),
    (Array, "base", property(_base)),
    (Array, "ctypes", property(_ctypes)),
    (_core.Operators, "data", property(memoryview, doc="The memory as a `memoryview`.")),
    (Array, "__sizeof__", _sizeof),
):
    setattr(_owner, _name, _value)
