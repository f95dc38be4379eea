"""pandas takes our scalars and masks as it does NumPy's."""

import numpy as np
import pandas as pd
import pytest
from support import ALL, host_only, ours, run, sample

pytestmark = [host_only, pytest.mark.filterwarnings("ignore:Treating an array-like")]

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


def written(indexer, key):
    table = TABLE.copy()
    (getattr(table, indexer) if indexer else table)[key] = 0
    return table


CHOICES = {
    "rows by a mask": lambda x: TABLE[x > 2],
    "iloc by a mask": lambda x: TABLE.iloc[x > 2],
    "series by a mask": lambda x: TABLE.x[x > 2].to_frame(),
    "labels by a mask": lambda x: TABLE.drop(TABLE.index[x > 2]),
    "labels by a list": lambda x: TABLE.drop(TABLE.index[list(x > 2)]),
    "a label": lambda x: TABLE.loc[[x.argmax()]].assign(has=x.argmax() in TABLE.index),
    "a category": lambda x: TABLE[TABLE.group.astype("category") == x.argmax()],
    "a value": lambda x: TABLE.replace(x[0], 77),
    "a gap": lambda x: TABLE.assign(missing=pd.isna(x[-1])),
    "write by a label": lambda x: written("loc", x.argmax()),
    "write by a list": lambda x: written("", list(x > 2)),
    "write by a mask": lambda x: written("loc", x > 2),
}


@pytest.mark.parametrize("name", CHOICES)
def test_the_same_rows_are_chosen(name):
    for values in (np.array([1, 9, 3, np.nan], "float32"), np.array([1, 9, 3, 0], "int8")):
        pd.testing.assert_frame_equal(CHOICES[name](ours(values)), CHOICES[name](values))


@pytest.mark.parametrize("first", ["ndium", "pandas"])
def test_either_may_be_imported_first(first):
    run(f"""if True:
        import warnings, {first}, ndium
        warnings.simplefilter("ignore", DeprecationWarning)
        scores = ndium.asarray([[100, 1], [100, 0], [100, 1]], dtype="int8")
        passed, best = [row.all() for row in scores], [row.max() for row in scores]
        means = list(ndium.asarray([1, ndium.nan, 2], dtype="float32"))
        import pandas
        assert (repr(best[0]), best[0] + 1) == ("int8(100)", 101)
        assert pandas.Series([5, 6, 7])[scores[:, 1] > 0].tolist() == [5, 7]
        assert pandas.DataFrame(zip(passed, best, means)).sum().tolist() == [2, 300, 3]""")
