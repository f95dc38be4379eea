"""NumPy's abstract classes of scalars, and what lets an element type stand where NumPy has a class."""

import sys
from types import GenericAlias, NoneType
from typing import Any

from ndium import _dtypes
from ndium._core import Array, DType, Scalar

__all__ = [
    "False_",
    "True_",
    "complexfloating",
    "floating",
    "generic",
    "inexact",
    "integer",
    "isscalar",
    "issubdtype",
    "little_endian",
    "number",
    "signedinteger",
    "unsignedinteger",
]

little_endian = sys.byteorder == "little"
_PLAIN_SCALARS = (float, int, Scalar, complex, str, bytes, memoryview)
False_, True_ = _dtypes.bool(False), _dtypes.bool(True)


def _is_typed_scalar(value: object) -> bool:
    """Whether it is one of our scalars or of NumPy's, which other libraries hand back."""
    return isinstance(value, (Scalar, getattr(sys.modules.get("numpy"), "generic", Scalar)))


def _of_class(class_: object) -> DType | None:
    """The element type that a class of scalars has, if it is one."""
    if isinstance(class_, DType):
        return class_
    if isinstance(class_, type) and hasattr(class_, "dtype"):
        return _dtypes.sctypeDict.get(class_.__name__.lower())
    return None


class _Abstract(type):
    """A class whose members are the scalars of some kinds."""

    _kinds: str

    def __instancecheck__(cls, value: Any) -> bool:
        return _is_typed_scalar(value) and (cls is generic or value.dtype.kind in cls._kinds)

    def __subclasscheck__(cls, other: Any) -> bool:
        dtype = _of_class(other)
        return super().__subclasscheck__(other) if dtype is None else dtype.kind in cls._kinds


class generic(metaclass=_Abstract):
    """Any scalar."""

    _kinds = "biufc"

    def __new__(cls, *arguments: object) -> "generic":
        raise TypeError(f"{cls.__name__} is abstract; use a type such as float64")

    def __class_getitem__(cls, parameters: object) -> GenericAlias:
        return GenericAlias(cls, parameters)


class number(generic):
    """Any scalar but a bool."""

    _kinds = "iufc"


class integer(number):
    """A signed or an unsigned integer."""

    _kinds = "iu"


class signedinteger(integer):
    """An integer of a type that has negative values."""

    _kinds = "i"


class unsignedinteger(integer):
    """An integer of a type that has no negative values."""

    _kinds = "u"


class inexact(number):
    """A real or a complex floating-point number."""

    _kinds = "fc"


class floating(inexact):
    """A real floating-point number."""

    _kinds = "f"


class complexfloating(inexact):
    """A complex number."""

    _kinds = "c"


_PARENTS = {"b": generic, "i": signedinteger, "u": unsignedinteger, "f": floating, "c": complexfloating}
_ABSTRACT = {each.__name__: each for each in (*_PARENTS.values(), number, integer, inexact)}
for _class in _ABSTRACT.values():
    _class.__module__ = "ndium"


def _as_class(spelling: Any) -> Any:
    """An abstract class or an element type. NumPy's types that ndium lacks are merely `generic`."""
    if isinstance(spelling, type) and spelling.__name__ in _ABSTRACT:
        return _ABSTRACT[spelling.__name__]
    return generic if getattr(spelling, "kind", "b") not in _PARENTS else DType(spelling)


def issubdtype(arg1: Any, arg2: Any) -> bool:
    """Whether the type `arg1` is `arg2`, or belongs to the abstract class `arg2`.

    >>> issubdtype("f4", floating), issubdtype("f4", float), issubdtype(bool, number)
    (True, False, False)
    """
    return issubclass(_as_class(arg1), _as_class(arg2))


def isscalar(element: object) -> bool:
    """Whether it is a scalar, a number or a string. An array with no axes is not."""
    if isinstance(element, _PLAIN_SCALARS):
        return True
    if type(element) is Array:
        return False
    if _is_typed_scalar(element):
        return True
    return isinstance(element, getattr(sys.modules.get("numbers"), "Number", int))


class _Union(tuple[Any, ...]):
    """`float32 | float64`, for annotations and for `isinstance`."""

    def __or__(self, other: object) -> "_Union":
        return _Union((*self, NoneType if other is None else other))

    __ror__ = __or__

    def __repr__(self) -> str:
        return " | ".join(map(repr, self))


def _bases(self: DType) -> tuple[type, ...]:
    """What `issubclass` follows. With NumPy's class among them, `issubclass(x.dtype.type, numpy.floating)` works."""
    built_in = {"float64": float, "complex128": complex}.get(self.name)
    theirs = getattr(sys.modules.get("numpy"), self.name, None)
    return tuple(base for base in (_PARENTS[self.kind], built_in, theirs) if base is not None)


def _code(self: DType) -> str:
    """The type as the array interface spells it, such as "<f8"."""
    order = "|" if self.itemsize == 1 else "<" if little_endian else ">"
    return f"{order}{'V' if self is _dtypes.bfloat16 else self.kind}{self.itemsize}"


def without_byte_order(dtype: Any) -> tuple[DType, bool]:
    """The type that a code such as ">i4" has in this machine's byte order, and whether its own is the other."""
    code = dtype if isinstance(dtype, str) else getattr(dtype, "str", None)
    if isinstance(code, str) and code.startswith(">" if little_endian else "<"):
        return DType(code[1:]), DType(code[1:]).itemsize > 1
    return DType(dtype), False


def _newbyteorder(self: DType, new_order: str = "S", /) -> DType:
    """The type itself, if it has that byte order. Arrays have no other."""
    native = "<L" if little_endian else ">B"
    if (letter := new_order[:1].upper()) not in tuple("S<L>B=N|I"):
        raise ValueError(f"newbyteorder: {new_order!r} is not a byte order")
    if self.itemsize > 1 and letter not in f"{native}=N|I":
        raise TypeError(
            "newbyteorder: arrays have this machine's byte order; `byteswap` reverses their bytes"
        )
    return self


_NUMBERS = dict(zip("?bBhHiIlLfdFDeE", (*range(9), 11, 12, 14, 15, 23, 256), strict=True))
_ATTRIBUTES = {
    "_bases": _bases,
    "__class_getitem__": classmethod(GenericAlias),
    "__instancecheck__": lambda self, value: _is_typed_scalar(value) and self == value.dtype,
    "__subclasscheck__": lambda self, other: _of_class(other) is self,
    "__or__": lambda self, other: _Union([self]) | other,
    "__ror__": lambda self, other: _Union([self]) | other,
    "type": property(lambda self: self, doc="The type itself, which makes scalars when it is called."),
    "base": property(lambda self: self, doc="The type itself, since none holds an array."),
    "str": property(_code),
    "descr": property(lambda self: [("", self.str)], doc="The array interface's description."),
    "num": property(lambda self: _NUMBERS[self.char], doc="NumPy's number for the type."),
    "byteorder": property(lambda self: "=" if self.itemsize > 1 else "|", doc="Native, or not applicable."),
    "alignment": property(lambda self: self.itemsize // (1 + (self.kind == "c")), doc="In bytes."),
    "newbyteorder": _newbyteorder,
    **dict.fromkeys(("fields", "metadata", "names", "subdtype")),
    **{"flags": 0, "hasobject": False, "isalignedstruct": False, "isbuiltin": 1, "isnative": True},
    **{"ndim": 0, "shape": ()},
}
for _name, _value in _ATTRIBUTES.items():
    setattr(DType, _name, _value)
