"""The top-level functions beside NumPy's: one expression, with `np` as each library in turn."""

import re
import warnings

import ndium as xp
import numpy as np
import pytest
from support import ALL, ours, sample, theirs

# `x` is 3 x 4, `t` is 2 x 3 x 4, `v` is a vector of 4, `n` has integers from 0 to 2, `h` has NaN, `z` is complex,
# `f` is of float32, `u` is of uint8, `e` is empty, and `w` is a long vector.
CALLS = """
arange(1, 1.3, 0.1); arange(0, 1, 0.1); arange(-3, 7.5, 0.7); arange(5, dtype=float); arange(stop=3); arange(3, 1)
arange(n[0, 0], n.sum()); arange(0.5, 4); arange(10, 0, -3, 'i2'); linspace(0, 1); linspace(0, 1, 0)
linspace(2, 3, 5, False, True); linspace(v, 2 * v, 3); linspace(0, v, 3, axis=1); linspace(f[0], f[1], 4)
linspace(0, 10, 4, dtype=int); linspace(x.min(), x.max(), 3); linspace(0, 1, 1); linspace(1j, 2, 3); logspace(0, 2, 5)
logspace(0, 3, 4, base=2); logspace(1, 2, 3, base=[2, 3]); logspace(0, v, 2, axis=-1); geomspace(1, 256, 9)
geomspace(-1, -8, 4, False); geomspace(1j, 1000j, 4); geomspace([1, 2], 16, 3, axis=1); mgrid[:3]; mgrid[:2, 1:4]
mgrid[-1:1:5j, 0:2]; ogrid[:2, :3, 0:1:2j]; mgrid[0:1:0.25]; indices((2, 3)); indices((2, 3), sparse=True)
indices(()); fromfunction(lambda i, j: i * j, (2, 3)); fromfunction(lambda i: i % 2, (4,), dtype=np.int32)
meshgrid(v, n[0]); meshgrid(v, u, f, indexing='ij', sparse=True); meshgrid(v); meshgrid([1, 2], 3, copy=False)
ix_([0, 1], [True, False, True]); r_[v, 0, 1:3]; r_[-1:1:3j, [0] * 2]; r_['0,2', v, v]; r_['1,2,0', v, v]; r_[f, 2]
c_[v, v]; c_[x, [1, 2, 3]]; s_[1::2, 0]; index_exp[2]; unravel_index(7, (3, 4)); unravel_index(n, (2, 2), 'F')
ravel_multi_index((n[0], n[1]), (2, 2), 'clip'); ravel_multi_index((1, 2), (3, 4), order='F'); eye(2, 3, 1, int)
eye(0); identity(3, bool); tri(3, 4, -1); tri(2, dtype=int); tril(t, 1); triu(v); diag(v, -2); diag(x, 1)
diagflat(n[:2, :2], 1); diagonal(t, 1, 2, 1); trace(t, 0, 1, 2); trace(n > 0); diag_indices(3, 3); vander(v)
diag_indices_from(x[:, :3]); tril_indices(3, -1, 4); triu_indices(3, 1); triu_indices_from(x); tril_indices_from(x, 1)
mask_indices(3, np.triu, 1); vander(u, 2, True); vander(v, 0)
stack([x, n], -1); stack(x); stack([1, 2.0]); stack([f, f], dtype='f8'); vstack([v, x]); vstack([1, 2]); hstack([v, 1])
hstack([x, n]); hstack(t); hstack([[], [1]]); dstack([v, v]); dstack([x, n]); column_stack([v, x.T]); append(x, 1)
append(x, [v], 0); append([], u); block([[x, n], [t[0], t[1]]]); block([v, 1]); block([[1], [2]]); block([[t], [t]])
split(x, 2, 1); split(w, [3, 10, 5]); array_split(v, 6); array_split(x, n[0], -1); hsplit(x, [1]); hsplit(v, 2)
vsplit(x, 3); dsplit(t, 2); unstack(t, axis=1); atleast_1d(1, v); atleast_2d(x[0, 0]); atleast_3d(v, x, 1)
transpose(t, (1, 2, 0)); transpose([[1, 2]]); swapaxes(t, 0, -1); moveaxis(t, [0, 1], [-1, 0]); rollaxis(t, 2)
rollaxis(t, 0, 3); expand_dims(v, (0, -1)); squeeze(t[:1, :1]); squeeze(t[:1, :1], 1); flip(t, (0, 2)); flip([1, 2])
fliplr(t); flipud(v); rot90(t, -1, (1, 2)); roll(x, 5); roll(x, (1, -1), (0, 1)); roll(x, 1, (0, 1)); roll(e, 1)
ravel(t.T, 'K'); ravel(x, 'F'); resize(v, (3, 3)); resize(e, 2); tile(v, (2, 2)); tile(3, 2); tile(x, 0)
repeat(x, 2); repeat(x, [1, 0, 2], 0); repeat(3, 4); repeat(v, [2]); broadcast_arrays(v, x, 1); broadcast_to(3, (2,))
broadcast_shapes(4, (3, 1)); shape([[1], [2]]); ndim(3); size(t, 1); size(t); broadcast(x, v).shape
delete(x, 1, 0); delete(x, [0, -1], 1); delete(w, np.s_[::3]); delete(v, v > 0); delete(x, []); insert(v, 1, 9)
insert(x, 1, [7, 8, 9], 1); insert(x, [1], [[7], [8], [9]], 1); insert(v, [1, 1, 4], [7, 8, 9]); insert(n, 2, 1.7)
insert(v, np.s_[::2], 0); trim_zeros(n[0] * 0); trim_zeros(np.pad(x, 1)); trim_zeros([0, 1, 0, 2, 0], 'b')
pad(x, 1); pad(x, ((1, 0), (0, 2)), constant_values=((1, 2), (3, 4))); pad(v, 9, 'reflect'); pad(v, 9, 'symmetric')
pad(v, (5, 9), 'reflect', reflect_type='odd'); pad(x, 5, 'symmetric', reflect_type='odd'); pad(t, 1, 'edge')
pad(x, (5, 1), 'wrap'); pad(x, 2, 'linear_ramp', end_values=(1, -1)); pad(n, 2, 'mean'); pad(x, 1, 'median')
pad(x, 1, 'maximum', stat_length=2); pad(u, 1, 'minimum'); pad(e, 1); pad([1, 2], (0, 1), constant_values=1.5)
take(x, 5); take(x, [[0, 1]], 1); take(v, [-9, 9], mode='wrap'); take(v, [-9, 9], mode='clip'); take([1, 2], [])
take_along_axis(x, n, 1); take_along_axis(x, n[0], None); compress([1, 0, 1], x, 0); compress(v > 0, v)
extract(n, x); choose(n, [x, v, 0]); choose([0, 5], [[1, 2], [3, 4]], mode='clip'); choose(1, [5, 6])
select([x > 1, x < 0], [x, -x], 9); select([f > 0.2], [f]); piecewise(v, [v < 0], [abs, 7]); piecewise(v, v > 0, [1])
piecewise(x, [x < 0, x > 1], [lambda a: a * a, 2]); nonzero(t > 9); flatnonzero(n); argwhere(n); argwhere(e)
sort(h, None); sort(z); sort([3, 1]); argsort(n, 0, 'stable'); argsort(h, None, stable=True); sort_complex(u)
lexsort((x[0], n[0])); lexsort(n); partition(w, 7)[7]; partition(w, [0, -1])[[0, -1]]; argpartition(w, 3)[3]
searchsorted([1, 2, 3], 2); searchsorted(np.sort(v), x, 'right'); searchsorted(v, 0, sorter=np.argsort(v))
unique(n); unique(h); unique(n, True, True, True); unique(n.T // 2, True, True, True, 0); unique(n, axis=1); unique(e)
unique([]); unique(3); unique(t > 3, return_counts=True); isin(n, [0, 2]); isin(1, n); isin(n, [], invert=True)
union1d(n, [7.5]); intersect1d(t, n); intersect1d(t, u, return_indices=True); setdiff1d(t, n); setxor1d(n, [2, 3])
setdiff1d([3, 1, 2], [1], True); bincount(n[0], minlength=5); bincount(n[0], v); bincount([True, False])
bincount(u, f); digitize(w, [-1, 0, 1]); digitize(0.5, [1, 0], True); histogram(w); histogram(w, 4, (-1, 1), True)
histogram(w, [-1, 0, 3], weights=w); histogram(n, 3); histogram(t, 4, weights=t); histogram(f, 2); histogram([1, 1])
histogram(e); histogram(w, 'auto'); histogram(w.astype('f4'), 7)
histogram(w, np.linspace(-1, 1, 11).tolist()); histogram(u)
histogram_bin_edges(w, 'fd'); histogram_bin_edges(w, 'doane'); histogram_bin_edges(w, 'scott', (-1, 1))
histogram_bin_edges(w, 'stone'); histogram_bin_edges(w, 'rice'); histogram_bin_edges(t, 'sturges')
histogram_bin_edges(w, 'sqrt'); histogram2d(w, w[::-1], (2, 3)); histogram2d(w, w * w, [-1, 0, 2], density=True)
histogram2d(w, -w, 3, [[0, 1], [-2, 2]], weights=w); histogramdd(w.reshape(-1, 4), 2); histogramdd([v, v], [[0, 1], 2])
median(x); median(n, 0); median(h, 1); median(f); median([1, 2]); nanmedian(h, (0, 1), keepdims=True); quantile(f, 0.3)
quantile(f, [0.3]); quantile(n, [0.2, 0.9], 1, method='nearest'); percentile(w, [25, 75]); percentile(u, 50)
nanpercentile(h, 30, 0); nanquantile(h, [[0.5]], 1); quantile(x, 0.4, 1, method='inverted_cdf', weights=v * v)
nanpercentile(h, [0, 60], method='inverted_cdf', weights=n + 1); average(x); average(n, 1, v, True); average(f, None, u)
average([1, 2], weights=[3, 1]); average(t, (0, 2), keepdims=True, returned=True); cov(x); cov(v); cov(v, v * v); cov(f)
cov(x, n, False, True); cov(z); cov(x, ddof=0, fweights=n[0] + 1, aweights=v * v); corrcoef(x); corrcoef(v, n[0])
corrcoef(x, rowvar=False, dtype='f4'); diff(x); diff(t, 2, 1); diff(n > 0); diff(u); diff(x, prepend=0, append=n)
ediff1d(x, [1, 2], 0); gradient(v); gradient(x, 2, [0, 1, 3, 7]); gradient(n, axis=0, edge_order=2); gradient(f, 0.5)
gradient(z, v.cumsum(), axis=1, edge_order=2); gradient(t, axis=(0, 2)); trapezoid(v); trapezoid(x, v); trapezoid(u)
trapezoid(x, dx=0.5, axis=0); trapezoid(x, n); trapezoid(f, dx=0.1); trapezoid([1, 2], [0, 3]); trapezoid(e)
interp(0.5, [0, 1], [2, 4]); interp(x, [-1, 0, 1], z[0, :3], 0, 9); interp(w * 9, [1, 5, 2], u, period=6)
unwrap(w * 3); unwrap(x * 400, axis=0, period=360); unwrap(t, period=5); unwrap(f * 50); unwrap(w * 3, 5)
convolve(w, v, 'same'); convolve([1, 2], u); correlate(v, w, 'valid'); correlate(z[0], z[1, :2], 'full')
tensordot(t, x); tensordot(t, x, 0); tensordot(t, x, ([2, 1], [1, 0])); tensordot(x, v, 1); vdot(z, x); inner(t, x)
inner(2, v); inner([1, 2], [3, 4]); kron(x, v); kron(n, t); kron(2, 3); cross(x.T, [1, 0, 0]); cross(x, n, axis=0)
cross([1, 2], [3, 4]); cross(x[:, :2], v[:3]); einsum('ij,j', x, v); einsum('ii', n[:, :3]); einsum(t, [0, ...], [...])
einsum('bij,ij->b', t, x, optimize=True); round(x, 2); round(2.5); round(t, -1); around([0.15, 1.5]); fix(x * 3)
real(z); imag(3 + 2j) + x; angle(z); angle(-1, True); sinc(x); sinc(0); i0(w * 9); i0(f); i0(n); isreal(z * n)
iscomplex(z); isrealobj([1]); iscomplexobj(1j); real_if_close(x + 1e-15j); real_if_close(z); isposinf(x * np.inf)
isneginf(-np.inf); nan_to_num(h); nan_to_num(x * np.inf, posinf=1); nan_to_num(np.nan); nan_to_num(h, nan=v)
isclose(x, x + 1e-9); isclose(1, 1.1, 0.2); isclose(h, h, equal_nan=True); allclose([1, 2], [1, 2.0]); allclose(x, v)
array_equal([1, 2], [1, 2]); array_equal(h, h, True); array_equiv(v, [v, v]); array_equiv(v, [1, 2])
hanning(6); hamming(5); blackman(7); bartlett(4); kaiser(8, 14); kaiser(1, 2); hanning(0); emath.sqrt(v); emath.log(v)
emath.power(v, 0.5); emath.arccos(v * 3); emath.logn(2, u); emath.sqrt(4); packbits(n); packbits(t > 9, 1, 'little')
unpackbits(u); unpackbits(u[:, None], 1, 5, 'little'); binary_repr(-3, 8); binary_repr(10); base_repr(255, 16, 2)
apply_along_axis(np.sum, 1, t); apply_along_axis(lambda a: a[:2, None] * 1.5, 0, x); apply_over_axes(np.sum, t, (0, 2))
vectorize(max)(x, v); vectorize(divmod)(t, 5); vectorize(abs, [float])(n); vectorize(abs)(-3)
vectorize(lambda a: a + a)(f); vectorize(lambda a: a // 2, cache=True)(u)
partition(e, 0); asarray(n).choose(x, v, 0); histogram(f, 1, np.linspace(0.1, 1, 2) + 1e-8)
pad(x.T, 1).strides; delete(x.T, 0, 1).strides; insert(x.T, [0, 1], 0, 1).strides; block([x.T, x.T]).strides
vectorize(lambda a, b: a @ b, signature='(n),(n)->()')(x, v); fromiter(range(9), float, 3); fromiter([], int)
frombuffer(b'abcdef', 'i2', 2, 2); frombuffer(b'ab', np.uint8); ascontiguousarray(x.T, 'f4'); ascontiguousarray(1)
asfortranarray(x); isfortran(x.T); require(x.T, int, 'CW'); asarray_chkfinite([1, 2]); iterable(x); iterable(x[0, 0])
isscalar(x[0, 0]); isscalar(v); isscalar(1.5); shares_memory(w[::2], w[1::2]); shares_memory(t[:, 1:], t.T[1])
may_share_memory(w[:9], w[8:]); may_share_memory(x, v); float32(0.1); int8('3'); float64([1, 2]); bool_(2)
int64(2.9); uint8(v > 0); complex64(1, 2); float32(); int32(x[0, 0] * 9); result_type(f, 1, 1.5); result_type('i1', u)
promote_types(int, 'f4'); can_cast(int, float); can_cast('f8', 'f4', 'same_kind'); can_cast('i1', 'u8', 'same_kind')
min_scalar_type(-129); min_scalar_type(1e5); dtype(np.common_type(f, n)); mintypecode('fd'); dtype('<u2'); dtype(None)
issubdtype(f.dtype, np.floating); issubdtype(int, np.unsignedinteger); issubdtype(bool, np.number); iinfo('i2').min
dtype(float).char; dtype('c8').str; dtype(int).num; finfo('f4').nmant; finfo(float).precision; finfo(f.dtype).maxexp
array2string(x, precision=2, separator=','); array2string(w, threshold=5, edgeitems=2, sign='+'); array_str(z, 30, 3)
array2string(v * 1e-6, suppress_small=True); array2string(h, floatmode='fixed', precision=1); array_str(t > 3)
array2string(f, formatter={'float_kind': lambda a: f'{a:.1f}'}); array2string(f * 1e7); array2string(e)
format_float_positional(f[0]); format_float_positional(1e20, trim='-'); format_float_positional(1.25, 1, pad_left=3)
format_float_scientific(f[1], exp_digits=3); format_float_scientific(12345.678, 2, False, sign=True)
"""
# Each of these writes to its first argument.
WRITES = """
put(x, [0, -1, 5], [7, 8]); put(x.T, [1, 13], 0, 'wrap'); putmask(x, n > 0, [1, 2, 3]); putmask(n, x > 0, 9)
place(x, n, [7, 8]); copyto(x, v, where=n > 0); copyto(f, 2); copyto(n, x, 'unsafe'); put_along_axis(x, n[:, :1], 9, 1)
fill_diagonal(x, [1, 2]); fill_diagonal(w.reshape(-1, 4), 0, True); fill_diagonal(t[:, :2, :2], 1.5)
nan_to_num(h, False); take(x, [0, 1, 2, 3], out=v); stack([v] * 3, out=x); round(x, 1, x); median(x, 0, v)
"""
MISTAKES = """
arange(); linspace(0, 1, -1); linspace(0, 1, 2.5); geomspace(0, 1); stack([]); stack([x, v])
hstack([x, v]); vstack(a for a in x); block([[x], x]); block([x, ()]); split(v, 3); array_split(v, 0); vsplit(v, 2)
transpose(t, (0, 0, 1)); swapaxes(x, 0, 2); squeeze(x, 0); expand_dims(v, 2); flip(v, 1); fliplr(v); repeat(v, -1)
repeat(v, [1, 2]); delete(v, 4); delete(v, 0.5); insert(v, 5, 0); pad(v, -1); pad(v, 1.5); pad(v, 1, 'nothing')
pad(e, 1, 'edge'); take(v, 4); take(v, v); choose(n, [1, 2]); select([x > 0], [1, 2]); diag(t); trace(v); eye(-1)
bincount([-1]); bincount(v); histogram(w, 0); histogram(w, [1, 0]); histogram(h); histogram(w, 2, (1, 0)); median(x, 2)
quantile(v, 2); percentile(v, -1); average(v, weights=v * 0); average(x, weights=v); cov(t); diff(x[0, 0]); diff(v, -1)
gradient(v[:1]); gradient(x, 1, 2, 3); interp(1, [], []); convolve(e, v); cross(v, v); tensordot(x, x, 1); put(v, 4, 0)
einsum('ij,j', x, u); lexsort([]); partition(v, 4); sort(x, 2); unique(x, axis=2); unravel_index(12, (3, 4)); ix_(x)
ravel_multi_index((3, 0), (3, 4)); meshgrid(v, indexing='z'); packbits(v); unpackbits(n); fromiter([1], int, 2)
frombuffer(b'abc', 'i2'); asarray_chkfinite(h); copyto(n, x); copyto([1], 2); uint8(256); iinfo(float); finfo(int)
dtype('nothing'); vectorize(abs)(e); apply_along_axis(sum, 2, x); broadcast_shapes(2, 3); broadcast_to(x, 4)
"""


def split(text):
    return re.split(r"; |\n", text.strip())


def variables(library):
    rng = np.random.default_rng(0)
    x, v = rng.normal(size=(3, 4)), np.array([0.3, -1.25, 2.0, 0.7])
    arrays = {"x": x, "v": v, "n": rng.integers(0, 3, (3, 4)), "z": x + 1j * v, "w": rng.normal(size=200)}
    arrays |= {"t": np.arange(24).reshape(2, 3, 4) * 7 % 24, "h": np.where(np.eye(3, 4), np.nan, x)}
    arrays |= {"f": np.float32([0.1, 0.2, 0.35]), "u": np.uint8([200, 3, 5]), "e": np.zeros(0)}
    return {name: ours(a) if library is xp else a for name, a in arrays.items()} | {"np": library}


def evaluate(call, names):
    with warnings.catch_warnings(action="ignore" if names["np"] is np else "error"):
        return eval(f"np.{call}", names)


def assert_alike(got, expected):
    if isinstance(expected, tuple | list):
        assert isinstance(got, tuple if isinstance(expected, tuple) else list)
        for pair in zip(got, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, np.ndarray | np.generic):
        # A computed result with no axes is always a scalar here, and mostly in NumPy.
        assert isinstance(got, xp.Scalar) or (isinstance(got, xp.Array) and isinstance(expected, np.ndarray))
        assert (got.shape, got.dtype.name) == (expected.shape, expected.dtype.name)
        if expected.dtype.kind not in "fc":
            return np.testing.assert_array_equal(theirs(got), expected)
        tolerance = 32 * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(theirs(got), expected, tolerance, tolerance)
    else:
        assert (type(got), got) == (xp.DType if isinstance(expected, np.dtype) else type(expected), expected)


@pytest.mark.parametrize("call", split(CALLS))
def test_values_and_types(call):
    assert_alike(evaluate(call, variables(xp)), evaluate(call, variables(np)))


@pytest.mark.parametrize("call", split(WRITES))
def test_what_is_written(call):
    got, expected = variables(xp), variables(np)
    assert_alike(evaluate(call, got), evaluate(call, expected))
    for name in "xvnwthf":
        assert_alike(got[name], expected[name])


@pytest.mark.parametrize("call", split(MISTAKES))
def test_a_mistake_raises_numpy_s_kind_of_error(call):
    with pytest.raises((ValueError, TypeError, IndexError, ArithmeticError)) as expected:
        evaluate(call, variables(np))
    with pytest.raises(getattr(xp.exceptions, expected.type.__name__, expected.type)):
        evaluate(call, variables(xp))


OF_ANY_TYPE = """
hstack([a, a]); block([[a], [a]]); r_[a[0], 1]; insert(a, 1, 1, 0); delete(a, [1], 1); pad(a, 2, 'symmetric'); tril(a)
pad(a, 1, 'maximum'); diag(a[0]); trace(a); vander(a[0], 2); unique(a, axis=0); union1d(a, a[0]); setdiff1d(a, a[0])
isin(a, a[0]); lexsort(a); select([a == 1], [a]); choose([0, 1, 1, 0], a); kron(a, a); inner(a, a); vdot(a, a)
diff(a); ediff1d(a); gradient(a); trapezoid(a); average(a); average(a, 0, [1, 2, 3]); median(a, 0); cov(a)
quantile(a, 0.25); percentile(a, [50]); histogram(a, 4); round(a); fix(a); angle(a); sinc(a); nan_to_num(a); isreal(a)
isclose(a, 1); convolve(a[0], a[1]); interp(a, [0, 1], [1, 3]); linspace(a[0], a[1], 3); trim_zeros(a[0]); i0(a)
sort_complex(a); cross(a.T, a.T[::-1]); unwrap(a); digitize(a, [0, 2]); meshgrid(a[0], a[1]); emath.sqrt(a)
"""


# Kinds and types that are refused, or for which NumPy's result is an accident: it adds bools by `or`, lets unsigned
# differences wrap around, and has no rule for the precision of a function of bools or for a complex float16.
APART = {"median": "c", "histogram": "c", "trapezoid": "b", "unwrap": "u", "round": "b", "angle": "b"}
APART |= {"emath.sqrt": "float16"}


@pytest.mark.parametrize("call", split(OF_ANY_TYPE))
def test_every_element_type(call):
    compared = 0
    for dtype in ALL:
        if APART.get(call.partition("(")[0]) in (dtype, np.dtype(dtype).kind):
            continue
        a = sample(np.random.default_rng(1), (3, 4), dtype, edges=False)
        try:
            expected = evaluate(call, {"np": np, "a": a})
        except (TypeError, ValueError):
            continue
        assert_alike(evaluate(call, {"np": xp, "a": ours(a)}), expected)
        compared += 1
    assert compared >= 8
