"""NumPy's functions and methods on our arrays, beside what they give on NumPy's."""

import contextlib
import re
import sys

import ml_dtypes
import ndium as xp
import numpy as np
import numpy.testing.overrides
import pytest
import scipy.special
from ndium._numpy import ufuncs
from support import ALL, host_only, sample

pytestmark = host_only

# `x` is 3 x 4, `h` has NaN, `n` has integers from 0 to 2, `v` is a vector, `z` is complex, `s` is positive definite.
CALLS = """
array(x, 'f4', ndmin=3, like=x); asarray([1, 2], like=x); asanyarray(x, np.longlong, like=x)
ascontiguousarray(x.T, like=x); asfortranarray(x, like=x); full((2, 3), [1, 2, 3], like=x); zeros(2, like=x)
ones((1, 2), '?', 'F', like=x); empty(0, like=x); eye(2, 3, 1, like=x); identity(2, int, like=x)
arange(3, like=x); arange(1, 2, 0.25, 'f4', like=x); full_like(n, 2.5); zeros_like(x, shape=2); ones_like(x, 'd')
empty_like(x, shape=0); copy(x); astype(x, np.float32); meshgrid(v, n[0], indexing='ij')
array_split(x, 3, 1); split(x, [1]); broadcast_arrays(x, v); broadcast_to(v, (2, 4)); diag(v, 1); diag(x)
diagonal(x, 1, 1, 0); expand_dims(x, (0, 2)); flip(x); fliplr(x); flipud(x); matrix_transpose(x)
linalg.matrix_transpose(x); lib.stride_tricks.sliding_window_view(v, 2); may_share_memory(x, x[0])
moveaxis(x, 0, 1); ndim(x); shape(x); size(x); size(x, 1); ravel(x); ravel(x, 'F'); repeat(x, 2, 0); roll(x, 1)
rot90(x); squeeze(x[:1]); swapaxes(x, 0, 1); tile(x, (2, 1)); transpose(x); tril(x, 1); triu(x); unstack(x)
reshape(x, (2, 6)); reshape(x, (2, -1), order='F'); atleast_1d(x[0, 0], v); atleast_2d(v); atleast_3d(v)
atleast_3d(x); concatenate([x, n], 1); concatenate([x, np.ones(2)], None, dtype='f4'); stack([x, x], -1)
vstack([x, v]); hstack([v, v]); hstack([x, n]); dstack([x, x]); column_stack([v, x.T]); append(v, [1, 2])
pad(x, 1, constant_values=7); pad(v, (1, 2), 'wrap'); take(x, [0, 5]); take(x, 1, 1); take_along_axis(x, n, 1)
compress([0, 1], x, 1); unravel_index(n * 2, (2, 3)); ravel_multi_index((n[0], n[1]), (3, 4))
min(x, 0); amin(x); max(x, (0, 1), None, True); amax(x, 1); argmin(x); argmax(x, 1, keepdims=True); any(n, 0); all(n)
nanmin(h, 1); nanmax(h); nanargmin(h, 0); nanargmax(h); ptp(x, 0); count_nonzero(n, 1); sum(x, 0, 'f4'); sum(n > 0)
prod(x, 1); mean(n); mean(x, dtype='f4'); nansum(h, 0); nansum(n, dtype='i1'); nanprod(h); nanmean(h, 1)
var(x, 0, None, None, 1); var(z); std(x, correction=1); nanvar(h, ddof=1); nanstd(h, 1); cumsum(x); cumprod(n, 1, 'f4')
nancumsum(h, 0); nancumprod(h); cumulative_sum(v, include_initial=True); cumulative_prod(x, axis=1); median(x, 0)
nanmedian(h); quantile(x, [0.2, 0.9], 1); nanquantile(h, 0.5, method='lower'); percentile(x, 30); nanpercentile(h, 9, 1)
average(x, 1, v * v); cov(x); corrcoef(x); bincount(n[0], v); histogram(x, 3); histogram(x, [-1, 0, 2]); diff(x, 2)
gradient(x); gradient(n, 0.5, axis=1); trace(x, 1); nonzero(n); unique_all(n); unique_counts(n); unique_inverse(n)
unique_values(n[:1, :1]); unique(h); unique(h, True, True, True); unique(n, return_counts=True); where(n)
unique(h, equal_nan=False); where(x > 0, x, 0); flatnonzero(n); argwhere(n); sort(h); sort(x, None)
argsort(n, 0, 'stable'); partition(v[:2], 1); argpartition(v[:2], 0); searchsorted([-1, 0, 1], x, 'right')
digitize(n, [0, 1]); digitize(n, [2, 1], True); isin(n, [1], invert=True); real(z); imag(z); imag(x); isreal(z)
iscomplex(x); isrealobj(x); iscomplexobj(z); isposinf(x * np.inf); isneginf(x * np.inf); fix(x); round(x, 1)
around(n * 17, -1); round(z, 2); angle(z, True); sinc(n); interp(x, [-1, 0, 1], [3, 5, 4]); interp(v, [0], [2], -1)
interp(n, [0, 1, 1, 2], v); select([x > 1, x > 0], [x, n], 9); choose(n, [x, 1, v]); clip(x, -0.5, v)
clip(n, 0.5, None); clip(x, max=0); nan_to_num(h, nan=5); isclose(h, h * (1 + 1e-6))
isclose(h, h, equal_nan=True); isclose(n, 1)
allclose(x, x + 1e-3); array_equal(h, h); array_equal(h, h, True); array_equal(x, v); result_type(n, 1.0, 'f4')
can_cast(x, 'f4'); dot(x, v); dot(x, 2); dot(x, np.ones((2, 4, 5))); vdot(z, z); inner(x, x); outer(x, [1, 2])
tensordot(x, x); tensordot(x, x, (0, 0)); tensordot(x, n, ([1], [1])); cross(x.T, n.T); einsum('ij,kj', x, n)
einsum('ij->', n, dtype='f8'); convolve(v, [1, 2]); correlate(v, v, 'full'); linalg.cholesky(s); linalg.cond(s)
linalg.multi_dot([s, s, x]); linalg.tensorinv(s, 1); linalg.tensorsolve(s, s[0])
linalg.cross(s, s.T); linalg.det(s); linalg.diagonal(s); linalg.eigvalsh(s, 'U'); linalg.eigh(s)[0]; linalg.inv(s)
linalg.eig(s[:1, :1] * 1j); linalg.eigvals(s[:1, :1] * 1j); linalg.lstsq(x.T, v)[:2]; linalg.matmul(s, x)
linalg.matrix_norm(x); linalg.matrix_power(s, 2); linalg.norm(x, 1, 0); linalg.outer(v, v); linalg.slogdet(s)
linalg.solve(s, x); linalg.svdvals(x); linalg.tensordot(s, x, axes=1); linalg.trace(s); linalg.vecdot(x, v)
linalg.vector_norm(x); linalg.qr(x, 'r') ** 2; linalg.qr(x).Q ** 2; linalg.svd(x, False, False); linalg.svd(x).U ** 2
linalg.pinv(x); linalg.pinv(x, 0.9); linalg.matrix_rank(x); linalg.matrix_rank(s, 2.0); fft.fft(x, 5, 0, 'ortho')
fft.ifft(z); fft.rfft(x); fft.irfft(z); fft.hfft(z); fft.ihfft(x); fft.fftn(x); fft.ifftn(z); fft.rfftn(x)
fft.irfftn(z); fft.fft2(x); fft.ifft2(z); fft.rfft2(x); fft.irfft2(z); fft.fftshift(x); fft.ifftshift(x, 0)
add.reduce(x); multiply.reduce(n, None, 'f4', keepdims=True); maximum.reduce(x, 1); fmin.reduce(h)
logical_or.reduce(n); add.accumulate(n); minimum.accumulate(x, 1); subtract.outer(v, x); add(n, 1, dtype='f4')
less(x, 0.5, dtype=bool); add(x, 1, out=n * 1.0, where=x > 0); divmod(x, 2, out=(x * 0, None)); matmul(s, x)
vecdot(x, x); sum(x, 0, out=v * 0); multiply(np.float32(2), x); subtract(np.ones(4), x)
clip(x.astype("f4"), v, 1); clip(n, [0, 1, 1, 0], None)
unwrap(v * 9); linalg.tensorinv(s, 1); pad(x, 1, 'mean'); unique(n, axis=0)
"""
METHODS = """x.dot(v); x.round(1); n.round(2); z.conjugate(); x.diagonal(1); x.trace(); x.view('i8'); z.view('f8')
x.view(); x.T.tobytes(); np.sort(v).searchsorted(0.1); v[:2].argpartition(1); n.astype('f8', casting='safe')
x.T.flags.f_contiguous; x.flags.writeable; z[:0].astype('f8')"""


def split(text):
    return re.split(r"; |\n", text.strip())


def names(convert):
    rng = np.random.default_rng(0)
    x, v = rng.normal(size=(3, 4)), rng.normal(size=4)
    arrays = {"x": x, "v": v, "n": rng.integers(0, 3, (3, 4)), "z": x + 1j * v, "s": x @ x.T + np.eye(3)}
    arrays["h"] = np.where(np.eye(3, 4), np.nan, x)
    return {name: convert(values) for name, values in arrays.items()} | {"np": np}


def assert_alike(got, expected):
    if isinstance(expected, tuple | list):
        for pair in zip(got, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, np.ndarray | np.generic):
        assert isinstance(
            got, xp.Scalar if np.isscalar(expected) else xp.Array if expected.ndim else xp.Array | xp.Scalar
        )
        tolerance = 50 * np.finfo(expected.dtype).eps if expected.dtype.kind in "fc" else 0
        np.testing.assert_allclose(np.asarray(got), np.asarray(expected), tolerance, tolerance, strict=True)
    else:
        assert (type(got), got) == (type(expected), expected)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("call", [*(f"np.{call}" for call in split(CALLS)), *split(METHODS)])
def test_a_call_gives_numpy_s_values_in_our_arrays(call):
    assert_alike(eval(call, names(xp.asarray)), eval(call, names(np.asarray)))


# `A` makes an array, `u` is of uint8, `f` of float32, and `t` has three axes. Rounding would hide these faults.
EXACT = """
nanprod(A([nan, 2.0]), dtype=int); nansum(A([nan, 0.0]), dtype=bool); nanprod(A([nan, 2.0]), out=A(0))
sum(A([2**62] * 4), out=A(0.0)); prod(A([2**40] * 3), out=A(0.0)); sum(A([0.5, 0.75]), out=A(0))
nansum(A([2**62] * 4), out=A(0.0)); add.reduce(A([2**62] * 4), out=A(0.0)); einsum('i,i', u, u, out=A(0))
cumsum(A([2**62] * 3), out=A([0.0] * 3)); add.accumulate(A([2**62] * 3), out=A([0.0] * 3))
mean(A([2**24, 1, 0, 0], 'f4'), out=A(0.0)); trace(A([[2**62] * 2] * 2), out=A(0.0))
ptp(A([-100, 100], 'i1'), out=A(0)); concatenate([A([2**53 + 1]), A([1.0])], out=A([0, 0]), casting='unsafe')
diff(u, prepend=0); diff(f, append=1.0); diff(u, 0, prepend=0); einsum('i,->i', u, 2); einsum(u, [0], 2, [], [0])
reshape(t, np.array([4, 6]), order='F'); reshape(t, A([4, 6]), order='F'); reshape(t.T, (4, 6), order='A')
reshape(u, (1, 3), order=None); ravel(t.T, 'K'); ravel(t.T, 'A'); ravel(t.swapaxes(0, 1)[::-1], 'K')
ravel(u[::2]).flags.c_contiguous; may_share_memory(np.ravel(u[::2]), u); may_share_memory(t.T.ravel('F'), t)
copy(t.flatten('F')); select([u == 100, u == 200], [f.astype('f8'), f], 1e300); select([u > 9, u < 9], [f, 1])
select([u == 100, u == 200], [u.astype('i8'), u], -1); choose(u % 3, [f.astype('f8'), f, 2**24 + 1])
multiply(A([3, 1]), 1.5, dtype='i8', casting='unsafe'); multiply(u, [1.5] * 3, dtype='i8', casting='unsafe')
abs(A([3 + 4j]), dtype='f8'); add(u, 300, dtype='i8'); add(u, u, casting='no'); less(u, -1, dtype=bool)
add(u, 1, out=None, where=A([[True], [True]])); add(u, 1, out=A([[0] * 3] * 2)); clip(u, 9, 99, A([[0] * 3] * 2))
searchsorted(f, 0.1, 'right'); copy(f.searchsorted(0.1, 'right')); digitize(0.1, f); searchsorted(u[::-1], 300)
quantile(A([2**53 + 1] * 3), 0.5, method='lower'); quantile(A([2**53 + 1, 0]), 1)
percentile(t, [[10, 70]], (2, 0), method='nearest', keepdims=True); nanquantile(t, [0.3], -2, method='inverted_cdf')
histogram(A([2**60, 2**60 + 1, 2**61, -1, 2**62]), [0, 2**60 + 1, 2**61]); histogram(u, [0, 128, 2**60], density=True)
interp(A([1.5, 2.5, nan]), [1, 2, 3], [inf, inf, 1]); interp(A([nan]), [1], [2]); interp(A([1.5]), [1, 2], [-inf, inf])
interp(A([0.0, 1.5, 9.0]), [1, 2], [1j, 3 + 2j], -1, 2j); interp(1.5, A([1, 2]), [2, 4]); gradient(t, 2, axis=-2)
gradient(u[:2]); unravel_index(A(2**62 + 1), (2**31, 2**31 + 1)); ravel_multi_index(A([[1], [2]]), (3, 4))
clip(u, -5, 2**70); digitize(300, u); fmax(A([nan, 1.0]), 0); isclose(f, 0.2, atol=A([0.2, 0.0, 0.0]))
sum(t, keepdims=np._NoValue); max(t, 0, None, np._NoValue); sum(t, where=np._NoValue)
zeros_like(t.T).flags.f_contiguous; ones_like(t.T, order='A').flags.f_contiguous; ones_like(t.T, shape=(2, 3))
full_like(t.transpose(1, 2, 0), [1, 2]); zeros_like(t.transpose(1, 2, 0)).transpose(2, 0, 1).flags.c_contiguous
may_share_memory(np.real(f), f)
zeros_like(A(1)); size(t, (0, -1)); array_equal(u, None); array_equal('a', u); tril(u); triu(u, 1)
"""


@pytest.mark.parametrize("call", split(EXACT))
def test_a_call_gives_exactly_numpy_s_result(call):
    def result(convert):
        def make(*arguments):
            return convert(np.array(*arguments))

        arrays = {"u": make([200, 100, 5], "u1"), "f": make([0.1, 0.2, 0.3], "f4")}
        arrays["t"] = make(np.arange(24).reshape(2, 3, 4) * 7 % 24)
        return eval(f"np.{call}", arrays | {"A": make, "np": np, "nan": np.nan, "inf": np.inf})

    got, expected = result(xp.asarray), result(np.asarray)
    assert_alike(got, expected)
    for pair in zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]:
        np.testing.assert_array_equal(*map(np.asarray, pair), strict=True)


def test_weights_that_sum_to_zero():
    with pytest.raises(ZeroDivisionError):
        np.average(xp.ones((2, 2)), 1, [[1, -1], [1, 1]])


def test_writing_with_no_axis_or_with_spare_ones():
    x = xp.zeros((2, 2))
    np.copyto(x, xp.asarray([[[1.0, 2.0]]]))
    np.put_along_axis(x, xp.asarray([0]), 8, None)
    np.put_along_axis(x.T, xp.asarray([1]), 9, None)
    assert x.tolist() == [[8, 2], [9, 2]]


def test_functions_that_write(tmp_path):
    x = xp.zeros((2, 2))
    np.copyto(x, 7, where=np.eye(2, dtype=bool))
    np.put_along_axis(x, np.array([[1], [1]]), 3, 1)
    np.add.at(x, ([1, 1], [0, 0]), 1)
    np.save(tmp_path / "x.npy", x)
    assert np.load(tmp_path / "x.npy").tolist() == [[7, 3], [2, 3]]


UFUNCS = [name for name, item in vars(np).items() if isinstance(item, np.ufunc) and item.__name__ == name]
SERVED = sorted(name for name in UFUNCS if ufuncs.find(getattr(np, name), "__call__"))


def test_every_ufunc_is_served_but_that_of_dates():
    assert set(UFUNCS) - set(SERVED) == {"isnat"}


@pytest.mark.parametrize("name", SERVED)
def test_a_ufunc_has_numpy_s_types_and_values(name):
    """Dask works out the type of a result with NumPy's arrays, and trusts the chunks to have it."""
    ufunc, rng, compared = getattr(np, name), np.random.default_rng(0), 0
    for dtype in ALL:
        operands = [sample(rng, (5, 5), dtype, edges=False) for _ in range(ufunc.nin)]
        if name in ("power", "reciprocal", "left_shift", "right_shift"):
            operands[-1] = np.where(operands[-1].real > 0, operands[-1], np.ones((), dtype))
        with np.errstate(all="ignore"):
            try:
                expected = ufunc(*operands)
            except TypeError:
                continue
        try:
            got = ufunc(*map(xp.asarray, operands))
        except TypeError:
            assert np.dtype(dtype).kind in "bc", dtype
            continue
        assert_alike(got, expected)
        compared += 1
    assert compared >= 3


@pytest.mark.parametrize("name", sorted(ufuncs._SCIPY))
def test_scipy_s_ufuncs(name):
    ufunc = getattr(scipy.special, name)
    operands = np.random.default_rng(0).uniform(0.1, 0.9, (ufunc.nin, 5))
    assert_alike(ufunc(*map(xp.asarray, operands)), ufunc(*operands))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("np.zeros_like(x, 'i4,f8')", "not an element type"),
        ("np.add(n, 0.5, out=n)", "cannot cast float64 to int64"),
        ("np.add(x, 1, dtype=int)", "cannot cast"),
        ("np.add(x, n, casting='no')", "cannot cast"),
        ("np.sqrt(n, dtype='i8')", "cannot give a result of int64"),
        ("np.divide(n, 2, dtype='i8')", "cannot give a result of int64"),
        ("np.add(x, 1, out=x, where=n)", "must be of bools, not int64"),
        ("np.concatenate([x, n], casting='no')", "cannot cast"),
        ("np.select([n], [x])", "must be bool"),
        ("np.broadcast_to(v, (2, 4)).ravel('K')", "broadcast array"),
        ("x.astype('f4', casting='safe')", "cannot cast"),
        ("z[0, 0].astype('f8')", "imaginary part"),
        ("np.add(x, np.ma.ones(4))", "NotImplemented"),
        ("np.concatenate([v, np.ma.ones(4)])", "no implementation found"),
    ],
)
def test_what_is_not_supported_is_a_type_error(call, message):
    with pytest.raises(TypeError, match=message):
        eval(call, names(xp.asarray))


@pytest.mark.parametrize(
    "call",
    split("""np.linalg.inv(s * 0); np.sum(x, 2); np.add(x, 1, out=v); np.unravel_index(n, (1, 2)); np.choose(n, [x])
np.digitize(x, [0, 2, 1]); np.where(n, x); x.T.view('f4'); np.gradient(x[:1]); np.interp(x, [1, 2], [1])
np.sum(v, out=v); np.sum(x, 0, out=x); np.dot(v, v, out=v); np.concatenate([v[:1]], out=v)
np.matmul(x, v[:, None], out=x); np.imag(x).fill(0)
np.dot(n, n[0], out=v[:3]); np.add(v, 1, out=v, where=x > 0); np.size(x, 2); x.ravel('Z'); np.select([], [v])
np.diag(s).fill(0); np.diagonal(s).fill(0); np.linalg.diagonal(s).fill(0); np.histogram(n, [2**60 + 1, 2**60])"""),
)
def test_a_mistake_raises_numpy_s_exception(call):
    with pytest.raises(ValueError) as theirs:
        eval(call, names(np.asarray))
    with pytest.raises(theirs.type):
        eval(call, names(xp.asarray))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_no_function_of_numpy_s_converts_in_silence():
    def is_numpy_s(result):
        parts = result if isinstance(result, tuple | list) else [result]
        return any(
            isinstance(part, np.ndarray | np.generic)
            and not isinstance(part, xp.Scalar)
            and not part.dtype.names
            for part in parts
        )

    functions = np.testing.overrides.get_overridable_numpy_array_functions()
    # Those that take `like=` are told by that alone which library is wanted. The rest here take a file first.
    functions = [f for f in functions if hasattr(f, "_implementation") and not f.__name__.startswith("save")]
    # Only NumPy has records.
    functions = [f for f in functions if f.__module__ != "numpy.lib.recfunctions"]
    answered = []
    for function in [*functions, *np.testing.overrides.get_overridable_numpy_ufuncs()]:
        for count in (1, 2, 3):
            with contextlib.suppress(TypeError, ValueError, IndexError, AttributeError):
                answered.append((function, function(*[xp.eye(2) for _ in range(count)])))
    assert len(answered) > 200
    assert {function.__name__ for function, result in answered if is_numpy_s(result)} == set()


def test_out_may_be_numpy_s_and_is_what_comes_back():
    out = np.zeros(2, "f4")
    assert np.add(xp.ones(2), 1, out=out) is out and out.tolist() == [2, 2]


def test_ufuncs_are_fused():
    @xp.fuse
    def formula(x):
        step = np.exp(-x) * np.float64(2)
        assert not isinstance(step, xp.Array)
        return np.sum(step)

    x = xp.arange(4.0)
    assert formula(x) == xp.sum(xp.exp(-x) * 2)


@pytest.mark.parametrize("name", [*ALL, "bfloat16"])
def test_numpy_converts_our_types(name):
    ours, theirs = xp.DType(name), np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)
    assert np.dtype(ours) == np.zeros(1, ours).dtype == ours.dtype == theirs
    assert ours == theirs and issubclass(ours.type, np.floating) == (theirs.kind == "f")


def test_the_size_counts_each_element_once():
    x = xp.ones(1000)
    views = [x, x[::-2], xp.broadcast_to(x, (50, 1000)), xp.sliding_window_view(x, 100), x[0, ...], x[:0]]
    assert [sys.getsizeof(view) - sys.getsizeof(x[:0]) for view in views] == [8000, 4000, 8000, 8000, 8, 0]
