"""Other packages give the same results for our arrays as for NumPy's."""

import gc
from pathlib import Path

import ndium as xp
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from neighbour_cases import TABLES, Data, check
from support import ALL, ORDERED, host_only, run, sample

pytestmark = [host_only, pytest.mark.filterwarnings("ignore:Treating an array-like")]

HERE = str(Path(__file__).parent)


@pytest.mark.parametrize(
    ("package", "name"), [(package, name) for package in TABLES for name in TABLES[package]]
)
def test_the_result_is_that_for_numpy_s_arrays(package, name):
    check(TABLES[package][name])


def test_scipy_with_its_array_api():
    code = "import runpy, sys; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    failures = run(code, f"{HERE}/neighbour_cases.py", "scipy", SCIPY_ARRAY_API="1").splitlines()
    # These pass on what SciPy gave as NumPy's arrays, and in this mode it refuses to mix any two libraries.
    assert [line.partition(" for array inputs")[0] for line in failures] == [
        f'scipy: {name}: TypeError("Multiple namespaces' for name in ("cho_solve", "filters")
    ]


def test_a_scalar_yields_to_any_library_s_arrays():
    run(
        """if True:
        import numpy, scipy.special, ndium
        from scipy._lib._array_api import array_namespace
        for x in (ndium.ones(2), ndium.ones(2, "float32")):
            assert array_namespace(x.sum(), 1.0) is array_namespace(x.sum(), x) is ndium
            assert type(scipy.special.logsumexp(numpy.ones((2, 2)), 0, x.sum())) is numpy.ndarray""",
        SCIPY_ARRAY_API="1",
    )


def test_the_packages_may_be_imported_first():
    run("""if True:
        import einops, numba, polars, pyarrow.compute, xarray, ndium
        x = ndium.ones((2, 3))
        assert einops.rearrange(x, "a b -> b a").shape == polars.DataFrame(x.T).shape == (3, 2)
        assert pyarrow.compute.sum(x[0]).as_py() == 3 and numba.typeof(x).name.startswith("ndium")
        assert xarray.DataArray(x).shift(dim_0=1).count() == 3""")


@pytest.mark.parametrize("dtype", ALL)
def test_the_array_interface_is_numpy_s(dtype):
    values = sample(np.random.default_rng(0), (3, 4), dtype)
    for view in (values, values.T, values[::-1, 1], np.broadcast_to(values[0], (2, 4))):
        assert xp.asarray(view).__array_interface__ == view.__array_interface__


@pytest.mark.parametrize("dtype", ORDERED)
def test_an_arrow_column_outlives_its_array(dtype):
    values = sample(np.random.default_rng(0), 21, dtype)
    columns = [
        pa.Array._import_from_c_capsule(*xp.array(values)[::step].__arrow_c_array__()) for step in (1, -2)
    ]
    gc.collect()
    for column, step in zip(columns, (1, -2), strict=True):
        np.testing.assert_array_equal(column.to_numpy(zero_copy_only=False), values[::step], strict=True)


def test_arrow_shares_a_vector_and_is_offered_nothing_else():
    x = xp.arange(3.0)
    assert pa.table({"x": x})["x"].chunk(0).buffers()[1].address == x.__array_interface__["data"][0]
    assert not any(hasattr(other, "__arrow_c_array__") for other in (x[None], x * 1j, x.astype("bfloat16")))


def test_pandas_warns_of_the_same_lines():
    table = pd.DataFrame({"a": [1, 2]})
    with pytest.warns(UserWarning) as warned:
        table.merge(pd.DataFrame({"a": [1.5]}))
    with pytest.warns(pd.errors.ChainedAssignmentError) as chained:
        table["a"][xp.asarray([True, False])] = 0
    assert warned[0].filename == chained[0].filename == __file__


def test_einops_keeps_our_arrays():
    assert type(TABLES["einops"]["rearrange"](Data(xp))) is xp.Array


def test_numba_s_cache_serves_another_process(tmp_path):
    (tmp_path / "kernel.py").write_text("import numba\n@numba.njit(cache=True)\ndef first(x): return x[:1]")
    code = f"""if True:
        import sys, ndium
        sys.path.append({str(tmp_path)!r})
        from kernel import first
        print(first(ndium.arange(5.0, 9.0)), len(first.stats.cache_hits))"""
    assert [run(code), run(code)] == ["[5.] 0\n", "[5.] 1\n"]
