"""Checks of the options that the readers and writers share."""

import operator
from typing import Any, SupportsIndex

MAX_UNPACKED = 16 << 30
MOST_COLUMNS = 1 << 24


def listed(op: str, what: str, given: Any, kinds: Any = str) -> list[Any]:
    """One item or several, as a list."""
    if isinstance(given, kinds):
        return [given]
    if operator.length_hint(given) > MOST_COLUMNS:
        raise ValueError(f"{op}: {what} is over the limit of {MOST_COLUMNS} items")
    return list(given)


def character(op: str, what: str, given: str | None) -> str | None:
    if given is not None and not (isinstance(given, str) and len(given) == 1):
        raise ValueError(f"{op}: {what} must be one character, not {given!r}")
    return given


def counted(op: str, what: str, given: SupportsIndex) -> int:
    if (count := operator.index(given)) < 0:
        raise ValueError(f"{op}: {what} cannot be negative")
    return min(count, 2**63)


def device_for(device: Any, like: Any) -> Any:
    """NumPy's `like` is an array whose device the result goes to."""
    return getattr(like, "device", None) if device is None else device
