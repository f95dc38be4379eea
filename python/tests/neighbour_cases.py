"""Ordinary calls into other packages. Each takes `d`, whose attributes are new arrays of NumPy's or of ours.

Run as a script, it checks the tables that it is given the names of.
"""

import io
import sys
from collections.abc import Mapping

import einops
import einops.array_api
import matplotlib.colors
import ndium
import numba
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import scipy
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from sklearn import cluster, ensemble, linear_model, metrics, model_selection, neighbors, preprocessing, svm

_rng = np.random.default_rng(3)
_square = _rng.normal(size=(4, 4))
VALUES = {
    "t": np.linspace(0.0, 3.0, 12),
    "v": _rng.normal(size=12),
    "w": _rng.random(12).astype("float32") + 0.5,
    "gaps": np.where(np.arange(12) % 5 == 2, np.nan, np.arange(12.0)),
    "k": _rng.integers(0, 3, 12),
    "mask": np.arange(12) % 3 == 1,
    "rows": np.array([7, 0, 3]),
    "m": _rng.normal(size=(12, 4)),
    "spd": _square @ _square.T + 4 * np.eye(4),
    "b": _rng.normal(size=4),
    "z": _rng.normal(size=8) + 1j * _rng.normal(size=8),
    "grey": _rng.integers(0, 256, (6, 8), dtype="uint8"),
    "rgb": _rng.integers(0, 256, (6, 8, 3), dtype="uint8"),
    "cube": _rng.normal(size=(2, 4, 6)),
}


class Data:
    def __init__(self, np):
        self.np = np

    def __getattr__(self, name):
        return self.np.asarray(VALUES[name].copy())


def drawn(draw, **options):
    """The pixels of a plot."""

    def case(d):
        canvas = FigureCanvasAgg(Figure((1.2, 1.2), 50))
        axes = canvas.figure.add_subplot(**options)
        axes.set_axis_off()
        draw(axes, d)
        canvas.draw()
        return np.array(canvas.buffer_rgba())

    return case


def saved(d):
    matplotlib.image.imsave(file := io.BytesIO(), d.rgb, format="png")
    return np.asarray(Image.open(file))


PLOTS = {
    "plot": lambda ax, d: ax.plot(d.t, d.v),
    "plot of one": lambda ax, d: ax.plot(d.v[::-2]),
    "plot of columns": lambda ax, d: ax.plot(d.t, d.m),
    "semilogy": lambda ax, d: ax.semilogy(d.t, d.w),
    "scatter": lambda ax, d: ax.scatter(d.t, d.v, s=d.w * 9, c=d.k),
    "scatter in colours": lambda ax, d: ax.scatter(d.t, d.v, c=abs(d.m) / 9),
    "bar": lambda ax, d: ax.bar(d.t, d.v, 0.2, yerr=d.w),
    "barh": lambda ax, d: ax.barh(list("abcd"), d.b),
    "hist": lambda ax, d: ax.hist(d.v, 5, weights=d.w),
    "hist with edges": lambda ax, d: ax.hist(d.m, d.t - 1),
    "hist2d": lambda ax, d: ax.hist2d(d.t, d.v, 3),
    "hexbin": lambda ax, d: ax.hexbin(d.t, d.v, gridsize=4),
    "errorbar": lambda ax, d: ax.errorbar(d.t, d.v, d.w),
    "fill_between": lambda ax, d: ax.fill_between(d.t, d.v, 0, where=d.v > 0),
    "step": lambda ax, d: ax.step(d.t, d.gaps),
    "stairs": lambda ax, d: ax.stairs(d.v[1:], d.t),
    "stem": lambda ax, d: ax.stem(d.t, d.v),
    "stackplot": lambda ax, d: ax.stackplot(d.t, abs(d.m.T)),
    "boxplot": lambda ax, d: ax.boxplot([d.v, d.w]),
    "violinplot": lambda ax, d: ax.violinplot(d.m),
    "pie": lambda ax, d: ax.pie(d.w),
    "imshow": lambda ax, d: ax.imshow(d.m, vmin=d.m.min(), vmax=d.w.max()),
    "imshow of colours": lambda ax, d: ax.imshow(d.rgb),
    "matshow": lambda ax, d: ax.matshow(d.m > 0),
    "spy": lambda ax, d: ax.spy(d.m > 0),
    "colorbar": lambda ax, d: ax.figure.colorbar(ax.imshow(d.m), ticks=d.b),
    "pcolormesh": lambda ax, d: ax.pcolormesh(d.t[:4], d.t, d.m),
    "contour": lambda ax, d: ax.contour(*d.np.meshgrid(d.t[:4], d.t), d.m),
    "contourf": lambda ax, d: ax.contourf(d.m, levels=d.t - 1),
    "quiver": lambda ax, d: ax.quiver(d.t, d.v, d.w, d.v),
    "streamplot": lambda ax, d: ax.streamplot(d.t[:4], d.t[:4], d.spd, d.spd.T, density=0.2),
    "tricontourf": lambda ax, d: ax.tricontourf(d.t, d.v, d.w),
    "lines": lambda ax, d: (ax.vlines(d.t, 0, d.v), ax.axhline(d.w.mean()), ax.axvline(d.k.max())),
    "limits": lambda ax, d: (ax.plot(d.v), ax.set(xlim=d.t[[1, 9]], ylim=(d.v.min(), 2), xticks=d.t)),
    "annotate": lambda ax, d: ax.annotate(f"{d.w[0]:.1f}", d.w[:2] / 3),
    "psd": lambda ax, d: ax.psd(d.v, NFFT=8),
}
MATPLOTLIB = {name: drawn(draw) for name, draw in PLOTS.items()} | {
    "polar": drawn(lambda ax, d: ax.plot(d.t, d.w), projection="polar"),
    "surface": drawn(lambda ax, d: ax.plot_surface(*d.np.meshgrid(d.t[:4], d.t), d.m), projection="3d"),
    "scatter in space": drawn(lambda ax, d: ax.scatter(d.t, d.v, d.w), projection="3d"),
    "colour map": lambda d: matplotlib.colormaps["viridis"](d.w - 0.5),
    "norm": lambda d: matplotlib.colors.Normalize()(d.v),
    "hsv": lambda d: matplotlib.colors.rgb_to_hsv(d.rgb / 255),
    "imsave": saved,
    "norm of a mask": lambda d: matplotlib.colors.Normalize()(d.mask),
    "scatter by a mask": drawn(lambda ax, d: ax.scatter(d.t, d.v, c=d.mask)),
    "LogNorm": lambda d: matplotlib.colors.LogNorm()(d.w),
    "BoundaryNorm": lambda d: matplotlib.colors.BoundaryNorm(d.t, 256)(d.w),
    "colours by number": lambda d: [
        matplotlib.colormaps["tab10"](d.k),
        matplotlib.colormaps["tab10"](d.k[0]),
        matplotlib.colormaps["tab10"](d.w[0]),
    ],
    "to_rgba": lambda d: [
        matplotlib.colors.to_rgba(d.w[:3] / 2),
        matplotlib.colors.to_rgba_array(abs(d.m) / 9),
    ],
    "colour": drawn(lambda ax, d: ax.plot(d.t, color=d.w[:3] / 2, lw=d.w[0], alpha=d.w[1] / 2)),
    "polygon": drawn(lambda ax, d: ax.add_patch(matplotlib.patches.Polygon(d.m[:, :2]))),
    "collection": drawn(
        lambda ax, d: ax.add_collection(
            matplotlib.collections.LineCollection(d.m.reshape(12, 2, 2), array=d.v)
        )
    ),
    "set_data": drawn(
        lambda ax, d: (
            ax.plot([0, 3], [-2, 2])[0].set_data(d.t, d.v),
            ax.imshow([[0, 1]], extent=d.b).set_data(d.m),
        )
    ),
    "hist of list": drawn(lambda ax, d: ax.hist([d.v, d.w], stacked=True)),
    "hist of scalars": drawn(lambda ax, d: ax.hist(list(d.w))),
    "boxplot matrix": drawn(lambda ax, d: ax.boxplot(d.m)),
    "eventplot": drawn(lambda ax, d: ax.eventplot(d.m)),
    "fill": drawn(lambda ax, d: ax.fill(d.t, d.v)),
    "ecdf": drawn(lambda ax, d: ax.ecdf(d.v)),
    "specgram": drawn(lambda ax, d: ax.specgram(d.v, NFFT=4, noverlap=1)),
    "acorr": drawn(lambda ax, d: ax.acorr(d.v)),
    "pcolor": drawn(lambda ax, d: ax.pcolor(d.m)),
    "transform": lambda d: matplotlib.transforms.Affine2D().rotate(d.v[0]).transform(d.m[:, :2]),
}


def table():
    return pd.DataFrame(VALUES["m"].copy(), columns=list("abcd"))


def written(make, indexer, key, value):
    target = make()
    (getattr(target, indexer) if indexer else target)[key] = value
    return target


def column():
    return table().a.copy()


def after_a_write(d):
    """pandas keeps its own copy."""
    v, m = d.v, d.m
    made = [
        pd.Series(v),
        pd.Index(v),
        pd.DataFrame(m),
        pd.DataFrame({"v": v}),
        written(table, "", "e", v),
        table().assign(e=v),
    ]
    v[...] = m[...] = 0
    return made


PANDAS = {
    "Series": lambda d: [pd.Series(x) for x in (d.v, d.w, d.k, d.mask, d.z, d.v[::-2])],
    "Series with an index": lambda d: pd.Series(d.v, index=d.t),
    "DataFrame": lambda d: pd.DataFrame(d.m, index=d.k, columns=d.b),
    "DataFrame of a vector": lambda d: pd.DataFrame(d.w),
    "DataFrame of a dict": lambda d: pd.DataFrame({"v": d.v, "w": d.w, "k": d.k, "mask": d.mask}),
    "DataFrame of rows": lambda d: pd.DataFrame([d.v, d.t]),
    "Index": lambda d: [pd.Index(x) for x in (d.k, d.w, d.mask)],
    "MultiIndex": lambda d: pd.MultiIndex.from_arrays([d.k, d.t]).to_frame(),
    "array": lambda d: pd.Series(pd.array(d.k)),
    "Categorical": lambda d: pd.Series(pd.Categorical(d.k)),
    "copies": after_a_write,
    "new column": lambda d: written(table, "", "e", d.w),
    "new columns": lambda d: written(table, "", ["e", "f"], d.m[:, :2]),
    "assign": lambda d: table().assign(e=d.k),
    "insert": lambda d: ((t := table()).insert(0, "e", d.w), t),
    "to ours": lambda d: [d.np.asarray(x) for x in (table(), column(), table().index)],
    "our function": lambda d: [d.np.mean(column()), np.asarray(d.np.sqrt(abs(column())))],
    "Series + array": lambda d: column() + d.v,
    "array + Series": lambda d: d.v + column(),
    "array < Series": lambda d: d.v < column(),
    "Series == array": lambda d: column() == d.v,
    "mask & Series": lambda d: [d.mask & (column() > 0), (column() > 0) | d.mask],
    "DataFrame - row": lambda d: table() - d.b,
    "row - DataFrame": lambda d: d.b - table(),
    "DataFrame * matrix": lambda d: table() * d.m,
    "DataFrame @ vector": lambda d: table() @ d.b,
    "scalar * Series": lambda d: [d.w[0] * column(), d.v.sum() * column(), d.k[0] + table()],
    "iloc": lambda d: [table().iloc[d.rows], table().iloc[d.rows, d.k[:2]], column().iloc[d.rows]],
    "loc": lambda d: [table().loc[d.rows, "a"], column()[d.rows], table().index[d.rows]],
    "take": lambda d: table().take(d.rows),
    "write by positions": lambda d: written(table, "iloc", (d.rows, 0), d.b[:3]),
    "write a row": lambda d: written(table, "loc", 3, d.b),
    "index by a Series": lambda d: [d.v[column() > 0], d.v[pd.Series([3, 1])], d.v[pd.Index([3, 1])]],
    "groupby": lambda d: table().groupby(d.k).mean(),
    "groupby two": lambda d: table().groupby([d.k, d.mask]).sum(),
    "set_index": lambda d: table().set_index(d.t),
    "reindex": lambda d: column().reindex(d.rows),
    "drop": lambda d: table().drop(d.rows),
    "isin": lambda d: pd.Series(range(9)).isin(d.rows),
    "isna": lambda d: [pd.isna(d.gaps), pd.notna(d.gaps)],
    "cut": lambda d: [pd.cut(d.v, 3).codes, pd.cut(column(), d.t).cat.codes, pd.qcut(d.v, 3).codes],
    "unique": lambda d: [pd.unique(d.k), pd.factorize(d.k)],
    "crosstab": lambda d: pd.crosstab(d.k, d.mask),
    "get_dummies": lambda d: pd.get_dummies(d.k),
    "to_datetime": lambda d: [pd.to_datetime(d.k, unit="D"), pd.to_timedelta(d.t, unit="s")],
    "to_numeric": lambda d: pd.to_numeric(d.k, downcast="integer"),
    "quantile": lambda d: column().quantile(d.t[:4]),
    "clip": lambda d: column().clip(d.v, None),
    "searchsorted": lambda d: pd.Series(VALUES["t"]).searchsorted(d.w),
    "sample": lambda d: table().sample(3, weights=d.w, random_state=0, replace=True),
    "apply": lambda d: table().apply(lambda c: d.np.asarray(c) * 2),
    "rolling": lambda d: column().rolling(3).apply(lambda x: d.np.asarray(x).max()),
    # Each of these could take the Booleans for the positions or the labels 0 and 1.
    **{
        f"read {make.__name__}.{indexer}": lambda d, make=make, indexer=indexer: (
            getattr(make(), indexer) if indexer else make()
        )[d.mask]
        for make in (table, column)
        for indexer in ("", "loc", "iloc")
    },
    **{
        f"write {make.__name__}.{indexer}": lambda d, make=make, indexer=indexer: [
            written(make, indexer, d.mask, 0.0),
            written(make, indexer, d.mask, d.spd if make is table else d.b),
        ]
        for make in (table, column)
        for indexer in ("", "loc", "iloc")
    },
    "masks of both axes": lambda d: [table().loc[d.mask, d.b > 0], table().iloc[d.mask, d.b > 0]],
    "write by both axes": lambda d: [written(table, by, (d.mask, d.b > 0), 0.0) for by in ("loc", "iloc")],
    "write a column by a mask": lambda d: written(table, "loc", (d.mask, "b"), d.b),
    "mask of cells": lambda d: written(table, "", d.m > 0, 0.0),
    "mask of an index": lambda d: [
        index[d.mask]
        for index in (
            pd.RangeIndex(12),
            pd.Index(list("abcdefghijkl")),
            pd.date_range("2020", periods=12),
            pd.interval_range(0, 12),
            pd.MultiIndex.from_product([range(3), range(4)]),
        )
    ],
    "mask of an extension": lambda d: [
        [pd.Series(x[d.mask]), pd.Series(written(x.copy, "", d.mask, x[0]))]
        for dtype in ("Int64", "category", "str", "int64[pyarrow]", "datetime64[s]")
        for x in [pd.Series(range(12)).astype(dtype).array]
    ],
    "mask of a level": lambda d: table().set_index([VALUES["k"], VALUES["t"]]).loc[(d.mask, slice(None)), :],
    "where": lambda d: [column().where(d.mask), column().mask(d.mask, d.v), table().where(d.m > 0, d.m * 2)],
    "callable mask": lambda d: table().loc[lambda t: d.mask],
    "fillna": lambda d: pd.Series(d.gaps).fillna(d.w[0]),
    "replace": lambda d: pd.Series(d.k).replace(d.rows, d.rows + 1),
    "DataFrame's methods": lambda d: [
        table() > d.m * 2,
        table() == d.b,
        table().add(d.v, axis=0),
        table().dot(d.spd),
    ],
    "DataFrame += matrix": lambda d: table().__iadd__(d.m),
    "array += Series": lambda d: np.asarray(d.v.__iadd__(column())),
    "write a Series into ours": lambda d: written(lambda: d.v, "", slice(None), column()),
    "map": lambda d: pd.Series(d.k).map(pd.Series(d.b)),
    "write a slice": lambda d: written(column, "", slice(0, 4), d.b),
    "at": lambda d: written(table, "at", (d.k[0], "a"), d.v[0]),
    "new labels": lambda d: ((t := table()).__setattr__("index", d.t), t.__setattr__("columns", d.b), t),
    "Index's methods": lambda d: [
        pd.RangeIndex(12).where(d.mask),
        pd.RangeIndex(12).delete(d.rows),
        pd.RangeIndex(12).putmask(d.mask, 0),
        pd.RangeIndex(12).get_indexer(d.rows),
        pd.RangeIndex(12).difference(d.rows),
        pd.RangeIndex(12) + d.k,
        pd.RangeIndex(12) == d.k,
    ],
    "delete by a mask": lambda d: pd.Index(range(0, 24, 2)).delete(d.mask),
    "repeat": lambda d: column().repeat(d.k),
    "merge": lambda d: table().merge(table(), left_on=d.k, right_on=d.k).shape,
    "pivot": lambda d: table().pivot_table("a", index=d.k),
    "from_records": lambda d: pd.DataFrame.from_records(d.m),
    "explode": lambda d: pd.Series([d.b, d.b]).explode().astype(float),
    "value_counts": lambda d: column().value_counts(bins=d.t),
    "astype": lambda d: table().astype(d.np.float32),
    "our types": lambda d: [
        pd.Series([1, 2], dtype=d.np.int8),
        table().select_dtypes(d.np.float64),
        table().to_numpy(d.np.float32),
        pd.read_csv(io.StringIO("a\n1"), dtype={"a": d.np.float32}),
    ],
    "our abstract types": lambda d: table().select_dtypes(d.np.number),
    "agg": lambda d: [
        table().groupby(VALUES["k"]).agg(d.np.mean),
        table().apply(d.np.sum),
        table().apply(d.np.abs),
        table().agg(d.np.max),
    ],
    "our where": lambda d: written(table, "", "e", d.np.where(column() > 0, 1, 0)),
    "our ufunc": lambda d: d.np.log(abs(table())),
    "our reductions": lambda d: [
        d.np.mean(table(), axis=0),
        d.np.sum(table(), axis=0),
        d.np.round(table(), 1),
        d.np.clip(column(), 0, 1),
    ],
    "from_codes": lambda d: pd.Series(pd.Categorical.from_codes(d.k, list("abc"))),
    "mask of dates": lambda d: pd.Series(pd.date_range("2020", periods=12))[d.mask],
}


def cube(d):
    return xr.DataArray(d.cube, {"y": d.t[:4], "x": d.t[:6]}, ("time", "y", "x"), "c")


def line(d, values="gaps"):
    return xr.DataArray(getattr(d, values), {"t": d.t}, "t")


XARRAY = {
    "DataArray": cube,
    "Dataset": lambda d: xr.Dataset({"a": (("t", "c"), d.m), "b": ("t", d.k)}, {"t": d.t}).mean("t"),
    "repr": lambda d: [bool(repr(cube(d))), bool(cube(d)._repr_html_()), bool(repr(cube(d).to_dataset()))],
    "values": lambda d: [cube(d).values, cube(d).to_numpy(), cube(d)[0, 0, 0].item()],
    "arithmetic": lambda d: (cube(d) - cube(d).mean("time")) / cube(d).std() ** 2,
    "array + DataArray": lambda d: [d.v + line(d), line(d) * d.v, d.v > line(d), d.w[0] * line(d)],
    "ufunc": lambda d: np.sin(cube(d)),
    "reductions": lambda d: [
        getattr(line(d), name)() for name in ("sum", "min", "var", "median", "count", "prod")
    ],
    "any": lambda d: [(cube(d) > 1).any("x"), (cube(d) > -1).all(["x", "y"])],
    "argmax": lambda d: [cube(d).argmax("x"), cube(d).idxmin("y"), line(d).argmin("t")],
    "cumsum": lambda d: line(d).cumsum("t"),
    "quantile": lambda d: cube(d).quantile([0.2, 0.5], "x"),
    "isel": lambda d: [cube(d).isel(x=d.k[:3], y=slice(1, 3)), line(d)[d.mask], line(d)[d.k[0]]],
    "sel": lambda d: [
        cube(d).sel(x=0.5, method="nearest"),
        line(d).sel(t=d.t[2:4]),
        line(d).sel(t=slice(1, 2)),
    ],
    "pointwise": lambda d: cube(d).isel(x=xr.DataArray(d.k), y=xr.DataArray(d.k)),
    "write": lambda d: written(lambda: cube(d), "", {"x": [0, 2]}, 1.0),
    "where": lambda d: [
        cube(d).where(cube(d) > 0),
        xr.where(line(d) > 3, 1, 0),
        line(d).where(line(d) > 3, drop=True),
    ],
    "gaps": lambda d: [line(d).fillna(0), line(d).dropna("t"), line(d).isnull()],
    "interpolate_na": lambda d: line(d).interpolate_na("t"),
    "interp": lambda d: line(d, "v").interp(t=d.w),
    "transpose": lambda d: [cube(d).T, cube(d).expand_dims("e").squeeze()],
    "stack": lambda d: cube(d).stack(p=("y", "x")).unstack(),
    "concat": lambda d: xr.concat([cube(d), cube(d)], "time"),
    "align": lambda d: xr.align(line(d)[2:], line(d)[:5], join="outer"),
    "broadcast": lambda d: xr.broadcast(line(d), cube(d)),
    "groupby": lambda d: line(d).assign_coords(k=("t", d.k)).groupby("k").mean(),
    "rolling": lambda d: line(d).rolling(t=3, min_periods=1).mean(),
    "coarsen": lambda d: cube(d).coarsen(x=2).max(),
    "weighted": lambda d: line(d).weighted(line(d, "w")).mean(),
    "shift": lambda d: [line(d).shift(t=2), line(d).roll(t=1), line(d).diff("t"), line(d).pad(t=1)],
    "calculus": lambda d: [cube(d).differentiate("x"), cube(d).integrate("x")],
    "dot": lambda d: [xr.dot(cube(d), cube(d), dim="x"), xr.corr(line(d, "v"), line(d))],
    "polyfit": lambda d: line(d, "v").polyfit("t", 2),
    "sortby": lambda d: line(d).sortby(line(d, "v")),
    "clip": lambda d: cube(d).clip(0, 1).round(2).astype("float32"),
    "like": lambda d: [xr.zeros_like(cube(d)), xr.full_like(cube(d), 2), cube(d).copy()],
    "equals": lambda d: [line(d).equals(line(d)), line(d).identical(line(d, "v"))],
    "apply_ufunc": lambda d: xr.apply_ufunc(d.np.tanh, cube(d)),
    "to pandas": lambda d: [cube(d).to_dataframe(), line(d).to_series()],
    "netcdf": lambda d: xr.load_dataarray(io.BytesIO(cube(d).to_netcdf(engine="scipy"))),
    "plot": drawn(lambda ax, d: cube(d)[0].plot(ax=ax, add_colorbar=False)),
    "our functions": lambda d: [d.np.sqrt(abs(cube(d))), d.np.mean(cube(d))],
    "sel by a mask": lambda d: line(d).sel(t=d.mask),
    "write by a mask": lambda d: written(lambda: line(d), "", d.mask, 0.0),
    "groupby_bins": lambda d: line(d).groupby_bins("t", d.t[::3]).sum().values,
    "testing": lambda d: xr.testing.assert_allclose(line(d), line(d)),
    "chunk": lambda d: cube(d).chunk(x=2).mean("x").compute(),
    "windows": lambda d: [
        line(d).rolling(t=2).construct("w"),
        line(d).cumulative("t").sum(),
        line(d).reindex(t=d.t + 0.0),
        line(d).isin(d.rows),
    ],
}


def decay(d):
    return lambda t, a, b: a * d.np.exp(-b * t)


SCIPY = {
    "solve": lambda d: scipy.linalg.solve(d.spd, d.b),
    "cho_solve": lambda d: scipy.linalg.cho_solve(scipy.linalg.cho_factor(d.spd), d.b),
    "eigh": lambda d: scipy.linalg.eigh(d.spd)[0],
    "lstsq": lambda d: scipy.linalg.lstsq(d.m, d.v)[0],
    "expm": lambda d: scipy.linalg.expm(d.spd / 9),
    "matrices": lambda d: [
        scipy.linalg.toeplitz(d.b),
        scipy.linalg.block_diag(d.spd, d.m),
        scipy.linalg.norm(d.m),
    ],
    "blas": lambda d: scipy.linalg.blas.dgemm(1.0, d.m, d.spd),
    "fft": lambda d: [scipy.fft.fft(d.z), scipy.fft.rfft2(d.m), scipy.fft.dct(d.v), scipy.fft.fftshift(d.v)],
    "special": lambda d: [
        getattr(scipy.special, name)(d.t + 1) for name in ("erf", "gamma", "j0", "ndtr", "expit")
    ],
    "special of two": lambda d: [
        scipy.special.jv(d.k, d.t),
        scipy.special.xlogy(d.t, d.t),
        scipy.special.comb(5, d.k),
    ],
    "softmax": lambda d: [scipy.special.softmax(d.m, axis=1), scipy.special.logsumexp(d.m, axis=0)],
    "describe": lambda d: scipy.stats.describe(d.m),
    "tests": lambda d: [
        scipy.stats.ttest_ind(d.v, d.t),
        scipy.stats.mannwhitneyu(d.v, d.t),
        scipy.stats.ks_2samp(d.v, d.t),
    ],
    "correlation": lambda d: [
        scipy.stats.pearsonr(d.v, d.t),
        scipy.stats.spearmanr(d.v, d.t),
        scipy.stats.linregress(d.t, d.v),
    ],
    "summaries": lambda d: [
        scipy.stats.zscore(d.m),
        scipy.stats.rankdata(d.k),
        scipy.stats.mode(d.k),
        scipy.stats.iqr(d.v),
    ],
    "distribution": lambda d: [
        scipy.stats.norm.pdf(d.v),
        scipy.stats.t(3).cdf(d.v),
        scipy.stats.poisson.pmf(d.k, d.t[5]),
    ],
    "fit": lambda d: scipy.stats.norm.fit(d.v),
    "kde": lambda d: scipy.stats.gaussian_kde(d.v)(d.t),
    "multivariate": lambda d: scipy.stats.multivariate_normal(d.b, d.spd).logpdf(d.m),
    "binned": lambda d: scipy.stats.binned_statistic(d.t, d.v, bins=3),
    "minimize": lambda d: (
        scipy.optimize.minimize(lambda x: d.np.sum((x - d.b) ** 2), d.t[:4], method="Nelder-Mead").x
    ),
    "minimize with a gradient": lambda d: [
        scipy.optimize.minimize(
            lambda x: x @ d.spd @ x / 2 - d.b @ x, d.b, jac=lambda x: d.spd @ x - d.b, method=method
        ).x
        for method in ("BFGS", "L-BFGS-B", "CG", "SLSQP")
    ],
    "curve_fit": lambda d: scipy.optimize.curve_fit(decay(d), d.t, decay(d)(d.t, 2, 0.5))[0],
    "least_squares": lambda d: scipy.optimize.least_squares(lambda x: d.spd @ x - d.b, d.b).x,
    "root": lambda d: [
        scipy.optimize.fsolve(lambda x: d.spd @ x - d.b, d.b),
        scipy.optimize.brentq(d.np.cos, 0, d.t[-1]),
    ],
    "linprog": lambda d: scipy.optimize.linprog(d.b, d.m, d.w, bounds=(-1, 1)).x,
    "assignment": lambda d: scipy.optimize.linear_sum_assignment(d.spd),
    "quad": lambda d: scipy.integrate.quad(d.np.sin, 0, d.t[-1])[0],
    "simpson": lambda d: [
        scipy.integrate.simpson(d.v, x=d.t),
        scipy.integrate.cumulative_trapezoid(d.v, d.t),
    ],
    "solve_ivp": lambda d: scipy.integrate.solve_ivp(lambda t, y: -d.spd @ y / 9, (0, 3), d.b, t_eval=d.t).y,
    "odeint": lambda d: scipy.integrate.odeint(lambda y, t: -d.spd @ y / 9, d.b, d.t),
    "splines": lambda d: [
        make(d.t, d.v)(d.w)
        for make in (
            scipy.interpolate.CubicSpline,
            scipy.interpolate.interp1d,
            scipy.interpolate.make_interp_spline,
        )
    ],
    "grid": lambda d: scipy.interpolate.RegularGridInterpolator((d.t, d.t[:4]), d.m)(d.t[:4].reshape(2, 2)),
    "griddata": lambda d: scipy.interpolate.griddata(d.m[:, :2], d.v, d.m[:, 2:]),
    "filters": lambda d: [
        scipy.signal.lfilter(d.b, [1, 0.5], d.v),
        scipy.signal.filtfilt(*scipy.signal.butter(2, 0.3), d.v),
    ],
    "sosfilt": lambda d: scipy.signal.sosfilt(d.np.asarray(scipy.signal.butter(2, 0.3, output="sos")), d.v),
    "convolve": lambda d: [
        scipy.signal.convolve(d.v, d.b),
        scipy.signal.fftconvolve(d.m, d.spd),
        scipy.signal.convolve2d(d.m, d.spd),
    ],
    "spectra": lambda d: [
        scipy.signal.welch(d.v, nperseg=4),
        scipy.signal.hilbert(d.v),
        scipy.signal.resample(d.v, 5),
    ],
    "peaks": lambda d: [scipy.signal.find_peaks(d.v, height=0), scipy.signal.savgol_filter(d.v, 5, 2)],
    "ndimage": lambda d: [
        scipy.ndimage.gaussian_filter(d.m, 1),
        scipy.ndimage.zoom(d.grey, 2),
        scipy.ndimage.sobel(d.m),
    ],
    "label": lambda d: [
        scipy.ndimage.label(d.m > 0),
        scipy.ndimage.center_of_mass(d.grey),
        scipy.ndimage.binary_dilation(d.m > 1),
    ],
    "distances": lambda d: [
        scipy.spatial.distance.cdist(d.m, d.spd),
        scipy.spatial.distance.pdist(d.m),
        scipy.spatial.distance.cosine(d.v, d.t),
    ],
    "geometry": lambda d: [
        scipy.spatial.KDTree(d.m).query(d.spd),
        scipy.spatial.ConvexHull(d.m[:, :2]).vertices,
    ],
    "rotation": lambda d: scipy.spatial.transform.Rotation.from_quat(d.b).apply(d.m[:, :3]),
    "clusters": lambda d: [
        scipy.cluster.hierarchy.linkage(d.m),
        scipy.cluster.vq.kmeans2(d.m, d.m[:2], minit="matrix"),
    ],
    "sparse": lambda d: scipy.sparse.csr_array(d.m).toarray(),
    "sparse of triples": lambda d: scipy.sparse.coo_array((d.v, (d.k, d.k[::-1]))).toarray(),
    "sparse @ array": lambda d: [scipy.sparse.csr_array(VALUES["m"]) @ x for x in (d.b, d.spd)],
    "array @ sparse": lambda d: d.v @ scipy.sparse.csr_array(VALUES["m"]),
    "sparse * array": lambda d: [
        (x * y).toarray()
        for s in [scipy.sparse.csr_array(VALUES["m"])]
        for x, y in ((s, d.m), (d.m, s), (d.w[0], s))
    ],
    "sparse rows": lambda d: [scipy.sparse.csr_array(VALUES["m"])[key].toarray() for key in (d.rows, d.mask)],
    "diags": lambda d: scipy.sparse.diags_array([d.b, d.b[1:]], offsets=[0, 1]).toarray(),
    "spsolve": lambda d: scipy.sparse.linalg.spsolve(scipy.sparse.csc_array(d.spd), d.b),
    "cg": lambda d: scipy.sparse.linalg.cg(d.spd, d.b),
    "operator": lambda d: scipy.sparse.linalg.gmres(
        scipy.sparse.linalg.LinearOperator((4, 4), lambda x: d.spd @ x), d.b
    ),
    "graph": lambda d: scipy.sparse.csgraph.shortest_path(abs(d.spd)),
    "savemat": lambda d: (scipy.io.savemat(file := io.BytesIO(), {"m": d.m}), scipy.io.loadmat(file)["m"]),
    "wavfile": lambda d: (scipy.io.wavfile.write(file := io.BytesIO(), 8000, d.w), file.getvalue()),
    "sparse dtype": lambda d: scipy.sparse.eye_array(3, dtype=d.np.float32).toarray(),
    "sparse set": lambda d: written(
        lambda: scipy.sparse.lil_array((12, 4)), "", (d.rows, d.k[:3]), d.b[:3]
    ).toarray(),
    "sparse of its parts": lambda d: scipy.sparse.csr_array((d.b[:3], d.rows, d.np.arange(4))).toarray(),
    "ndimage out": lambda d: (scipy.ndimage.uniform_filter(d.m, 3, output=(o := d.m)), o)[1],
    "special out": lambda d: (scipy.special.gamma(d.w, out=(o := d.w)), o)[1],
    "rvs": lambda d: scipy.stats.norm(d.b).rvs(random_state=0),
    "minimize with a Hessian": lambda d: [
        scipy.optimize.minimize(
            lambda x: x @ d.spd @ x / 2 - d.b @ x,
            d.b,
            jac=lambda x: d.spd @ x - d.b,
            hess=(lambda x: d.spd) if m[0] in "Nt" else None,
            method=m,
        ).x
        for m in ("Newton-CG", "trust-exact", "TNC", "trust-constr")
    ],
    "minimize with both at once": lambda d: (
        scipy.optimize.minimize(
            lambda x: (x @ d.spd @ x / 2 - d.b @ x, d.spd @ x - d.b), d.b, jac=True, bounds=[(-1, 1)] * 4
        ).x
    ),
    "constraints": lambda d: (
        scipy.optimize.minimize(
            lambda x: d.np.sum(x**2),
            d.b,
            constraints={"type": "eq", "fun": lambda x: d.m[:2] @ x - 1, "jac": lambda x: d.m[:2]},
        ).x
    ),
    "least_squares with a Jacobian": lambda d: [
        scipy.optimize.least_squares(lambda x: d.m @ x - d.v, d.b, lambda x: d.m, method=m).x
        for m in ("trf", "lm")
    ],
    "stiff solvers": lambda d: [
        scipy.integrate.solve_ivp(lambda t, y: d.np.array([y[1], -y[0]]), d.t[[0, 5]], d.b[:2], m).y[:, -1]
        for m in ("LSODA", "BDF", "Radau")
    ],
    "newton": lambda d: scipy.optimize.newton(lambda x: x * x - d.t - 1, d.t + 1),
}

SKLEARN = {
    "LinearRegression": lambda d: linear_model.LinearRegression().fit(d.m, d.v, d.w).predict(d.m),
    "LogisticRegression": lambda d: linear_model.LogisticRegression().fit(d.m, d.k).predict_proba(d.m),
    "forest": lambda d: ensemble.RandomForestClassifier(3, random_state=0).fit(d.m, d.k).predict(d.m),
    "kmeans": lambda d: cluster.KMeans(2, init=d.m[:2]).fit_predict(d.m),
    "split": lambda d: model_selection.train_test_split(d.m, d.k, d.mask, random_state=0),
    "cross_val_score": lambda d: model_selection.cross_val_score(linear_model.Ridge(), d.m, d.v, cv=3),
    "GridSearchCV": lambda d: (
        model_selection.GridSearchCV(linear_model.Ridge(), {"alpha": d.t[1:4]}, cv=2)
        .fit(d.m, d.v)
        .best_score_
    ),
    "metrics": lambda d: [
        metrics.accuracy_score(d.k, d.k[::-1]),
        metrics.confusion_matrix(d.k, d.k[::-1]),
        metrics.roc_auc_score(d.mask, d.v),
        metrics.r2_score(d.v, d.t),
    ],
    "scale": lambda d: [
        preprocessing.StandardScaler().fit_transform(d.m),
        preprocessing.LabelEncoder().fit_transform(d.k),
        preprocessing.OneHotEncoder().fit_transform(d.k[:, None]).toarray(),
    ],
    "SVC": lambda d: svm.SVC(C=d.w[0]).fit(d.m, d.k).predict(d.m),
    "NearestNeighbors": lambda d: (
        neighbors.NearestNeighbors(n_neighbors=d.k.max()).fit(d.m).kneighbors(d.spd)
    ),
}

PILLOW = {
    "grey": lambda d: Image.fromarray(d.grey),
    "colours": lambda d: Image.fromarray(d.rgb),
    "views": lambda d: [Image.fromarray(x) for x in (d.rgb[::-1, ::2], d.rgb[..., 1], d.grey.T)],
    "other types": lambda d: [
        Image.fromarray(d.grey.astype(t)) for t in ("bool", "uint16", "int32", "float32", "float64")
    ],
    "to ours": lambda d: [make(Image.fromarray(VALUES["rgb"])) for make in (d.np.asarray, d.np.array)],
    "bits to ours": lambda d: d.np.asarray(Image.fromarray(VALUES["grey"] > 99)).astype("uint8"),
    "frombuffer": lambda d: Image.frombuffer("L", (8, 6), d.grey),
    "a pixel": lambda d: Image.new("RGB", (d.k.max(), 2), tuple(d.rgb[0, 0])),
    "converted": lambda d: Image.fromarray(d.np.uint8(d.np.clip(d.m * 99, 0, 255))),
}

ARROW = {
    "array": lambda d: [pa.array(x) for x in (d.v, d.w, d.k, d.mask, d.grey[0], d.v[::-2], d.v[:0])],
    "array of a type": lambda d: pa.array(d.k, pa.float32()),
    "array with a mask": lambda d: pa.array(d.v, mask=d.mask),
    "table": lambda d: pa.table({"v": d.v, "k": d.k}),
    "batch": lambda d: pa.record_batch([d.v, d.mask], names=["v", "mask"]),
    "chunks": lambda d: pa.chunked_array([d.v, d.t]),
    "rows": lambda d: pa.array(list(d.m)),
    "scalar": lambda d: [pa.scalar(x[0]).as_py() for x in (d.v, d.w, d.k, d.mask)],
    "compute": lambda d: [pc.add(d.v, d.t), pc.sum(d.k).as_py()],
    "filter": lambda d: [pa.array(range(12)).filter(d.mask), pa.table({"a": range(12)}).take(d.rows)],
    "buffer": lambda d: pa.py_buffer(d.k).to_pybytes(),
    "to ours": lambda d: [
        d.np.asarray(pa.array([1.5, None])),
        d.np.asarray(pa.array([True])),
        d.np.asarray(pa.chunked_array([[1], [2]])),
    ],
    "DLPack": lambda d: d.np.from_dlpack(pa.array([1, 2])),
}


def frame():
    return pl.DataFrame(VALUES["m"], list("abcd"))


POLARS = {
    "Series": lambda d: [pl.Series("x", x) for x in (d.v, d.w, d.k, d.mask, d.v[::-2])],
    "Series with no name": lambda d: pl.Series(d.k),
    "Series of a type": lambda d: pl.Series("x", d.k, pl.Float32),
    "Series of rows": lambda d: pl.Series("x", d.m),
    "DataFrame of a dict": lambda d: pl.DataFrame({"v": d.v, "k": d.k, "mask": d.mask}),
    "DataFrame": lambda d: pl.DataFrame(d.m, list("abcd")),
    "from_numpy": lambda d: pl.from_numpy(d.m),
    "new column": lambda d: frame().with_columns(e=d.w),
    "expression": lambda d: frame().select(pl.col("a") * d.v + d.w[0]),
    "filter": lambda d: frame().filter(d.mask),
    "rows": lambda d: [frame()[d.rows], frame()["a"][d.rows], frame()["a"].gather(d.rows)],
    "is_in": lambda d: pl.Series(range(9)).is_in(d.rows),
    "Series + array": lambda d: frame()["a"] + d.v,
    "to ours": lambda d: [d.np.asarray(frame()), d.np.asarray(frame()["a"])],
    "expressions with scalars": lambda d: [
        frame().with_columns(pl.Series("e", d.k)),
        frame().filter(pl.col("a") > d.w.mean()),
        frame().select(d.np.exp(pl.col("a"))),
    ],
    "array + Series": lambda d: np.asarray(d.v + frame()["a"]),
}

EINOPS = {
    "rearrange": lambda d: einops.rearrange(d.cube, "a (b c) d -> (d b) a c 1", b=2),
    "stack": lambda d: einops.rearrange([d.m, d.m], "n a b -> a (n b)"),
    "reduce": lambda d: [
        einops.reduce(d.cube, "a b (c 2) -> c a", how) for how in ("mean", "max", "sum", "prod")
    ],
    "repeat": lambda d: einops.repeat(d.grey, "h w -> (h 2) w c", c=3),
    "einsum": lambda d: einops.einsum(d.m, d.b, "row column, column -> row"),
    "pack": lambda d: einops.unpack(*einops.pack([d.m, d.v], "n *"), "n *"),
    "parse_shape": lambda d: einops.parse_shape(d.cube, "a _ c"),
    "asnumpy": lambda d: einops.asnumpy(d.m),
    "array_api": lambda d: einops.array_api.reduce(d.cube, "a b c -> c a", "min"),
}


@numba.njit
def accumulate(x, into):
    for i in range(len(x)):
        into[i] += x[i] + into[i - 1]


@numba.njit
def formula(m):
    return np.sqrt(np.abs(m[1:] - m.T[0, 0])).sum(axis=0) + np.zeros_like(m[0])


NUMBA = {
    "loop": lambda d: [(accumulate(x, y := d.t), y) for x in (d.v, d.k[::-1])],
    "formula": lambda d: formula(d.m),
    "scalars": lambda d: numba.njit(lambda a, b, c: a * b + c)(d.v[0], d.w[0], d.k[0]),
    "vectorize": lambda d: numba.vectorize(lambda a, b: a * b + 1)(d.v, d.t),
    "one variable for both kinds": lambda d: numba.njit(lambda x, y: x if x[0, 0] > 99 else y * 2)(
        d.spd, VALUES["spd"]
    ),
}

TABLES = {
    "matplotlib": MATPLOTLIB,
    "pandas": PANDAS,
    "xarray": XARRAY,
    "scipy": SCIPY,
    "sklearn": SKLEARN,
    "pillow": PILLOW,
    "arrow": ARROW,
    "polars": POLARS,
    "einops": EINOPS,
    "numba": NUMBA,
}


def assert_alike(got, expected):
    """The same kind of result with the same values and element types, where our arrays stand for NumPy's."""
    if isinstance(expected, np.ndarray | np.generic | float):
        assert isinstance(got, np.ndarray | np.generic | float | ndium.Array | ndium.Scalar), type(got)
        np.testing.assert_allclose(np.asarray(got), np.asarray(expected), 1e-6, 1e-7, strict=True)
        return
    assert type(got) is type(expected)
    if isinstance(expected, Mapping):
        assert list(got) == list(expected)
        assert_alike([got[name] for name in got], [expected[name] for name in got])
    elif isinstance(expected, list | tuple):
        for pair in zip(got, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, xr.DataArray):
        assert (got.dims, list(got.coords)) == (expected.dims, list(expected.coords))
        assert_alike(*([x.values, *(x[name].values for name in x.coords)] for x in (got, expected)))
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(got, expected)
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(got, expected)
    elif isinstance(expected, pd.Index):
        pd.testing.assert_index_equal(got, expected)
    elif isinstance(expected, pl.Series | pl.DataFrame):
        assert got.equals(expected) and repr(got) == repr(expected)
    else:
        assert got == expected


def check(case):
    expected = case(Data(np))
    assert_alike(case(Data(ndium)), expected)


if __name__ == "__main__":
    for package in sys.argv[1:]:
        for name, case in TABLES[package].items():
            try:
                check(case)
            except Exception as error:
                print(package, name, repr(error), sep=": ")
