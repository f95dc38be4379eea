"""The ways to spell a factor and an option."""

from typing import Literal, NamedTuple, TypeAlias

from ndium._core import Array

__all__ = ["Adjoint", "Conj", "Transpose"]

Triangle: TypeAlias = Literal["lower", "upper"]
Side: TypeAlias = Literal["left", "right"]
Diagonal: TypeAlias = Literal["stored", "unit"]


class Modified(NamedTuple):
    """An array, and what a routine does to its matrix as it reads it."""

    array: Array
    transposed: bool
    conjugated: bool


Factor: TypeAlias = Array | Modified


def _modified(a: Factor, transposed: bool, conjugated: bool) -> Modified:
    if isinstance(a, Modified):
        return Modified(a.array, a.transposed ^ transposed, a.conjugated ^ conjugated)
    return Modified(a, transposed, conjugated)


def Conj(a: Factor, /) -> Modified:
    """The complex conjugate of a factor, without a copy."""
    return _modified(a, False, True)


def Transpose(a: Factor, /) -> Modified:
    """The transpose of the matrix that a factor holds. Unlike `.T`, it suits banded and packed storage too."""
    return _modified(a, True, False)


def Adjoint(a: Factor, /) -> Modified:
    """The conjugate transpose of the matrix that a factor holds, without a copy."""
    return _modified(a, True, True)
