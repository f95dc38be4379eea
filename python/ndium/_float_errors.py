"""NumPy's settings for floating-point errors, over the traps of `ndium.diagnostics`."""

import contextlib
import threading

from ndium.diagnostics import trap

__all__ = ["errstate", "geterr", "seterr"]

_ACTIONS = ("ignore", "warn", "raise", "print", "log")


class _State(threading.local):
    def __init__(self) -> None:
        self.actions = dict.fromkeys(("divide", "over", "under", "invalid"), "ignore")
        self.traps_infinity = False
        self.trap = contextlib.ExitStack()

    def enter(self, actions: dict[str, str], traps_infinity: bool) -> None:
        self.trap.close()
        self.actions, self.traps_infinity = actions, traps_infinity
        if traps_infinity or actions["invalid"] == "raise":
            self.trap.enter_context(trap(nan=actions["invalid"] == "raise", infinity=traps_infinity))


_state = _State()


def geterr() -> dict[str, str]:
    """This thread's settings, as `seterr` takes them."""
    return dict(_state.actions)


def seterr(
    all: str | None = None,
    divide: str | None = None,
    over: str | None = None,
    under: str | None = None,
    invalid: str | None = None,
) -> dict[str, str]:
    """Sets what this thread does on each kind of floating-point error, and gives the earlier settings.

    "raise" sets a trap, which raises FloatingPointError at a new NaN (`invalid`) or a new infinity. It cannot tell
    `divide` from `over`, so the last call that names either decides for both. Underflow is not detected, and no other
    action reports anything.
    """
    named = {"divide": divide, "over": over, "under": under, "invalid": invalid}
    given = {kind: action or all or "" for kind, action in named.items() if action or all}
    if unknown := [action for action in given.values() if action not in _ACTIONS]:
        raise ValueError(f"seterr: the action is one of {', '.join(_ACTIONS)}, not {unknown[0]!r}")
    earlier, infinite = geterr(), [given[kind] for kind in ("divide", "over") if kind in given]
    _state.enter(earlier | given, "raise" in infinite if infinite else _state.traps_infinity)
    return earlier


class errstate(contextlib.ContextDecorator):
    """`seterr` for the length of a `with` block, or as a decorator for each call.

    >>> import ndium
    >>> with errstate(invalid="raise"):
    ...     ndium.sqrt(ndium.asarray([-1.0]))
    Traceback (most recent call last):
    FloatingPointError: sqrt produced NaN, in a result of 1 float64 on cpu
    """

    def __init__(
        self,
        *,
        call: None = None,
        all: str | None = None,
        divide: str | None = None,
        over: str | None = None,
        under: str | None = None,
        invalid: str | None = None,
    ) -> None:
        if call is not None:
            raise ValueError("errstate: a floating-point error calls no function; use 'raise'")
        self._actions = (all, divide, over, under, invalid)
        self._earlier: list[tuple[dict[str, str], bool]] = []

    def _recreate_cm(self) -> "errstate":
        """Each call of a decorated function has its own, since they may be on several threads."""
        own = errstate()
        own._actions = self._actions
        return own

    def __enter__(self) -> None:
        earlier = _state.actions, _state.traps_infinity
        seterr(*self._actions)
        self._earlier.append(earlier)

    def __exit__(self, *exception: object) -> None:
        _state.enter(*self._earlier.pop())
