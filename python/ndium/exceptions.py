"""The exceptions and warnings that ndium adds to Python's own. Most have the names of NumPy's."""

__all__ = [
    "AxisError",
    "ComplexWarning",
    "DTypePromotionError",
    "ElementTypeError",
    "LinAlgError",
    "RankWarning",
    "TooHardError",
    "VisibleDeprecationWarning",
]


class AxisError(ValueError, IndexError):
    """An axis that the array does not have. It is given a message, or the axis and the number of axes."""

    def __init__(self, axis: int | str, ndim: int | None = None, msg_prefix: str | None = None) -> None:
        super().__init__(*((axis,) if ndim is None else (axis, ndim, msg_prefix)))
        self.axis, self.ndim = None if ndim is None else axis, ndim

    def __str__(self) -> str:
        if self.ndim is None:
            return str(self.args[0])
        prefix = f"{self.args[2]}: " if self.args[2] else ""
        return f"{prefix}axis {self.axis} is out of bounds for array of dimension {self.ndim}"


class ElementTypeError(TypeError):
    """An argument holds what no array can, such as strings, dates, records or other objects."""


class LinAlgError(ValueError):
    """A matrix is singular, indefinite or not finite, or a solver's result does not exist or does not fit."""


class TooHardError(RuntimeError):
    """`shares_memory` needs more work than it was allowed."""


class RankWarning(RuntimeWarning):
    """A polynomial fit is poorly conditioned."""


class DTypePromotionError(TypeError):
    """Two types have none in common. Any two of ndium's have, so this is only for programs that catch it."""


class ComplexWarning(RuntimeWarning):
    """For programs that filter it. ndium raises TypeError where a conversion would drop an imaginary part."""


class VisibleDeprecationWarning(UserWarning):
    """A deprecation that is shown by default."""
