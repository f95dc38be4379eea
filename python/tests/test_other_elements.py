"""Strings, dates and objects, which no array holds, beside arrays."""

import ndium as xp
import numpy as np
import pandas as pd
import pytest
from support import host_only, run

pytestmark = host_only


@pytest.mark.parametrize(
    "call",
    [
        "np.where(x > 1, 'up', 'down')",
        "np.where(x > 1, x, None)",
        "np.select([x > 1], ['up'], 'down')",
        "np.column_stack([['a', 'b', 'c'], x])",
        "np.datetime64('2020-01-01') + x",
        "np.array(['2020-01-01'], 'M8[D]') + x",
        "x == None",
        "x[x != 'a']",
    ],
)
def test_numpy_takes_arrays_beside_them(call):
    got, expected = (eval(call, {"np": np, "x": module.arange(3)}) for module in (xp, np))
    np.testing.assert_array_equal(np.asarray(got), expected, strict=True)


@pytest.mark.parametrize("choices", [("up", "down"), (1, None), (None, None), (np.array(["a"]), 1)])
def test_our_functions_name_the_remedy(choices):
    with pytest.raises(TypeError, match="For strings, dates, records and objects use NumPy"):
        xp.where(xp.ones(1) > 0, *choices)


def test_objects_that_are_numbers_are_read():
    frame = pd.DataFrame({"name": ["1.5", "2"], "x": [1.5, 2.5], "on": [True, False]})
    assert xp.array(frame, float).tolist() == [[1.5, 1.5, 1], [2, 2.5, 0]]
    assert xp.mean(frame.values[:, 1]) == 2


def test_drawn_strings_compare_one_by_one():
    rng, names = xp.random.default_rng(0), np.array(list("abcdefgh"))
    assert 0.45 < xp.mean(rng.choice(["H", "T"], 4000) == "H") < 0.55
    rng.shuffle(names)
    assert "".join(names) != "abcdefgh" == "".join(sorted(names))


@pytest.mark.parametrize("first", ["", "import numpy", "import numpy.random"])
def test_a_seed_reaches_those_who_draw_from_numpy(first):
    printed = run(f"""{first}
import ndium as np
np.random.seed(7)
import numpy
assert isinstance(np.int8(1), numpy.int8)
print(numpy.random.randint(10**9))""")
    assert int(printed) == np.random.RandomState(7).randint(10**9)


def test_a_series_keeps_its_labels_when_it_is_rearranged():
    series = pd.Series([2.5, 1.5], ["a", "b"])
    for call in (lambda m: m.argsort(series), lambda m: m.repeat(series, 2), lambda m: m.round(series)):
        pd.testing.assert_series_equal(call(xp), call(np))
