"""pandas makes the same columns of our scalars as of NumPy's."""

import numpy as np
import pandas as pd
import pytest
from support import ALL, host_only, ours, run, sample

TABLE = pd.DataFrame({"group": [0, 0, 1, 2], "x": [1.0, 2, 3, 4]})
COLUMNS = {
    "list": pd.Series,
    "after a gap": lambda v: pd.Series([None, *v]),
    "after a number": lambda v: pd.Series([0, *v]),
    "dict": lambda v: pd.Series(dict(enumerate(v))),
    "rows": lambda v: pd.DataFrame([("name", x) for x in v])[1],
    "records": lambda v: pd.DataFrame([{"a": x} for x in v]).a,
    "constant": lambda v: TABLE.assign(a=v[0]).a,
    "constant table": lambda v: pd.DataFrame({"group": [0, 1], "a": v[0]}).a,
    "map": lambda v: TABLE.group.map(v.__getitem__),
    "map past gaps": lambda v: TABLE.group.map(v.__getitem__, na_action="ignore"),
    "apply": lambda v: TABLE.apply(lambda row: v[row.name], axis=1),
    "groups": lambda v: TABLE.groupby("group").x.apply(lambda group: v[group.name]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_gets_the_scalars_type(name):
    for dtype in ALL:
        values = sample(np.random.default_rng(1), 20, dtype)
        pd.testing.assert_series_equal(COLUMNS[name](list(ours(values))), COLUMNS[name](list(values)))


def test_a_column_of_other_objects_keeps_them():
    items = ["text", ours([1])[0]]
    assert pd.Series(items)[1] is items[1]


@host_only
@pytest.mark.parametrize("first", ["ndium", "pandas"])
def test_either_may_be_imported_first(first):
    run(f"""if True:
        import {first}, ndium
        scores = ndium.asarray([[100, 1], [100, 0], [100, 1]], dtype="int8")
        passed, best = [row.all() for row in scores], [row.max() for row in scores]
        means = list(ndium.asarray([1, ndium.nan, 2], dtype="float32"))
        import pandas
        assert pandas.DataFrame(zip(passed, best, means)).sum().tolist() == [2, 300, 3]""")
