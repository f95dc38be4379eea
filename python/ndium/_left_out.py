"""NumPy's top-level names that ndium does not have, and why."""

from typing import NoReturn

_GROUPS = {
    "arrays hold no strings": "bytes_ char character flexible str_ strings typename",
    "arrays hold no dates or times": """busday_count busday_offset busdaycalendar datetime64 datetime_as_string
        datetime_data is_busday isnat timedelta64""",
    "arrays hold no records": "fromregex rec recarray record void",
    "arrays hold no Python objects; `vectorize` applies a function to each element": "frompyfunc object_",
    "there are no masked arrays; use NaN with functions such as `nanmean`, or `where=`": "ma",
    "there is no class of matrices; use arrays, with `@` and `block`": "asmatrix bmat matrix",
    "no type is wider than float64": "clongdouble complex256 float128 longdouble",
    "an element type is a value, and has no class of its own; compare it with `==`": "dtypes",
    "it is for compiled extensions of NumPy; `numpy.asarray` shares an array's memory with them": """ctypeslib f2py
        get_include""",
    "it is about the inside of NumPy": """core getbufsize info nested_iters setbufsize show_config show_runtime
        test""",
    "floating-point errors call no function; `errstate` can make them raise": "geterrcall seterrcall",
}
REASONS = {name: reason for reason, names in _GROUPS.items() for name in names.split()}


def refuse(name: str) -> NoReturn:
    """The package's `__getattr__`."""
    reason = f", since {REASONS[name]}" if name in REASONS else ""
    raise AttributeError(f"module 'ndium' has no attribute {name!r}{reason}", name=name)
