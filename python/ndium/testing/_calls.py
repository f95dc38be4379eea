"""Assertions about conditions, text, and what a call raises or warns of."""

import contextlib
import importlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

__tracebackhide__ = True


def assert_(val: object, msg: str | Callable[[], str] = "") -> None:
    """`assert`, which `python -O` does not remove."""
    if not val:
        raise AssertionError(msg() if callable(msg) else msg)


def _case() -> Any:
    """unittest takes longer to import than ndium, so that waits until here."""
    return importlib.import_module("unittest").TestCase()


def assert_string_equal(actual: str, desired: str) -> None:
    """Fails with the lines that differ."""
    _case().assertMultiLineEqual(actual, desired)


def assert_raises(*args: Any, **kwargs: Any) -> Any:
    """unittest's `assertRaises`: it takes an exception's class and a call, or without a call is a context."""
    return _case().assertRaises(*args, **kwargs)


def assert_raises_regex(
    exception_class: type[BaseException], expected_regexp: str, *args: Any, **kwargs: Any
) -> Any:
    """`assert_raises`, where the message must hold a match of the pattern."""
    return _case().assertRaisesRegex(exception_class, expected_regexp, *args, **kwargs)


@contextlib.contextmanager
def _expecting(category: type[Warning] | None) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    if category is None:
        assert_(not caught, f"There were warnings: {[str(each.message) for each in caught]}")
    else:
        assert_(
            any(issubclass(each.category, category) for each in caught), f"There was no {category.__name__}"
        )


def _around(context: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if not args:
        if kwargs:
            raise TypeError(f"there is no function to give {sorted(kwargs)} to")
        return context
    with context:
        return args[0](*args[1:], **kwargs)


def assert_warns(warning_class: type[Warning], *args: Any, **kwargs: Any) -> Any:
    """Fails unless a call gives a warning of this class. Without a call it is a context."""
    return _around(_expecting(warning_class), args, kwargs)


def assert_no_warnings(*args: Any, **kwargs: Any) -> Any:
    """Fails if a call gives any warning. Without a call it is a context."""
    return _around(_expecting(None), args, kwargs)
