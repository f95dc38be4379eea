"""Time stamps, half precision, and the ends of each type's range."""

import itertools
import math
from fractions import Fraction

import ndium as xp
import numpy as np
import pytest
from support import DEVICE, INTEGERS, assert_close, assert_same, ours, theirs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
STAMP = 1_700_000_000_123_456_789
FIELDS = ["float32", "float64", "complex64", "complex128"]
LENGTHS = [2, 6, 34, 200, 9000, 300_000] if DEVICE == "cpu" else [34, 9000]


def layouts(line):
    """Arrays with the line along one axis and ones beside it, that axis, and the line's place among the results."""
    yield ours(line), None, ()
    rows = np.stack([np.ones_like(line), line, np.ones_like(line)])
    yield ours(rows), 1, 1
    yield ours(rows.T.copy()), 0, 1


@pytest.mark.parametrize("dtype", FIELDS)
def test_a_product_does_not_leave_the_range_on_the_way(dtype):
    top = 2.0 ** (np.finfo(dtype).maxexp - 2)
    # The third takes its even elements through the subnormal numbers, where they would lose digits.
    small = 3 * math.sqrt(np.finfo(dtype).smallest_subnormal)
    for n in LENGTHS:
        dipping = np.ones(max(n, 200))
        dipping[[0, 1, 32, 33, 64, 65, 96, 97]] = np.array([small, 1 / small])[[0, 1, 0, 1, 1, 0, 1, 0]]
        for line, expected in (np.arange(n), 0), ([top, 1 / top] * (n // 2), 1), (dipping, 1):
            for x, axis, place in layouts(np.array(line, dtype)):
                assert_close(x.prod(axis)[place], np.array(expected, dtype), 8)
    assert_same(xp.nanprod(ours([top, np.nan, 1 / top] * 50, dtype)), np.array(1, dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_product_ends_at_the_limits(dtype):
    info = np.finfo(dtype)
    cases = {
        (info.max, -2): -np.inf,
        (info.smallest_normal, 0.25): info.smallest_normal / 4,
        (info.smallest_subnormal, 2.0**40): info.smallest_subnormal * 2.0**40,
        (info.smallest_subnormal, -0.25): -0.0,
        (np.inf, -0.5): -np.inf,
        (np.inf, 0): np.nan,
        (np.nan, 0): np.nan,
    }
    for factors, expected in cases.items():
        got = theirs(ours([*factors, *[1] * 70], dtype).prod())
        assert np.isnan(got) if np.isnan(expected) else got.tobytes() == np.array(expected, dtype).tobytes()


@pytest.mark.parametrize("dtype", FIELDS)
def test_a_sum_does_not_overflow_on_the_way(dtype):
    top = 2.0 ** (np.finfo(dtype).maxexp - 1)
    for n in LENGTHS:
        for line in [top, -top] * (n // 2) + [top], [-top] + [top, top, -top, -top] * (n // 4) + [top, top]:
            line = np.array(line, dtype) * (1j if "complex" in dtype else 1)
            expected = np.cumsum(line)
            for x, axis, place in layouts(line):
                assert_same(x.sum(axis)[place], expected[-1])
                running = x.cumsum(axis)
                assert_same(running if axis is None else xp.moveaxis(running, axis, 0)[:, place], expected)
            assert_same(ours(line[::-1].copy())[::-1].cumsum(), expected)


def test_a_second_attempt_at_one_sum_leaves_the_others():
    rows = np.full((3, 64), 5e-324)
    rows[0], rows[1, :2] = [1e308, -1e308] * 32, [np.inf, 1]
    assert_same(ours(rows).sum(1), [0, np.inf, 64 * 5e-324])


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_groups_do_not_leave_the_range_on_the_way(dtype):
    n = 400_000 if DEVICE == "cpu" and dtype == "float64" else 400
    groups = ours(np.zeros(n + 1, int))
    assert_same(xp.segment_prod(ours(np.arange(n + 1), dtype), groups), np.zeros(1, dtype))
    assert_same(xp.segment_prod(ours(np.arange(n + 1)[::-1], dtype), groups), np.zeros(1, dtype))
    factors = np.array([2.0**-1000] + [2.0**1000, 2.0**1000, 2.0**-1000, 2.0**-1000] * (n // 4), dtype)
    assert_same(xp.segment_prod(ours(factors), groups), factors[:1])
    terms = np.array([-(2.0**1023)] + [2.0**1023, 2.0**1023, -(2.0**1023), -(2.0**1023)] * (n // 4), dtype)
    assert_same(xp.segment_sum(ours(terms), groups), terms[:1])
    x = ours([0, 2.0**-1000, -(2.0**1023), 5], dtype)
    xp.scatter_multiply(x, [0, 0, 1, 1], 2.0**1000)
    xp.scatter_add(x, [2, 2], 2.0**1023)
    assert_same(x, np.array([0, 2.0**1000, 2.0**1023, 5], dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("width", [2, 37, 3000])
def test_log_softmax_keeps_the_loss_of_a_confident_guess(dtype, width):
    logits = np.zeros((2, width), dtype)
    logits[0, -1], logits[1, :2] = 60, 60
    expected = np.array([-(width - 1) * math.exp(-60), -math.log(2)], dtype)
    for result in xp.nn.log_softmax(ours(logits)), xp.nn.log_softmax(ours(logits.T.copy()), axis=0).T:
        assert_close(result.max(1), expected, 16)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_whole_powers_of_two_are_exact(dtype):
    info = np.finfo(dtype)
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    assert_same(2 ** ours(exponents.astype(dtype)), np.ldexp(info.dtype.type(1), exponents))


@pytest.mark.parametrize("dtype", FIELDS)
def test_means_and_spreads_leave_the_range_only_if_their_values_do(dtype):
    info = np.finfo(dtype)
    top, tiny, root = (2.0**power for power in (info.maxexp - 1, info.minexp + 2, info.maxexp // 2 - 1))
    columns = np.array([[top, top, tiny, root, 1, 0], [top, -top, 3 * tiny, -root, 3, 0]] * 40, dtype)
    expected = {
        "mean": np.array([top, 0, 2 * tiny, 0, 2, 0], dtype),
        "std": np.array([0, top, tiny, root, 1, 0], info.dtype),
        "var": np.array([0, np.inf, 0, root * root, 1, 0], info.dtype),
    }
    for name, values in expected.items():
        assert_same(getattr(xp, name)(ours(columns), axis=0), values)
        assert_same(getattr(xp, name)(ours(columns.T.copy()), axis=1), values)
        assert_same(getattr(xp, f"nan{name}")(ours([*columns, [np.nan] * 6], dtype), axis=0), values)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_norms_of_rows_and_distances_at_the_ends_of_the_range(dtype):
    top, tiny = 2.0 ** (np.finfo(dtype).maxexp - 2), 2.0 ** (np.finfo(dtype).minexp + 9)
    assert_close(xp.nn.layer_norm(ours([[top, 2 * top] * 20], dtype)), np.array([[-1, 1] * 20], dtype))
    points = ours([[1, 0], [1, 3 * tiny], [1, 4 * tiny]], dtype)
    assert_close(xp.pdist(points), np.array([3 * tiny, 4 * tiny, tiny], dtype))


def test_the_spread_of_time_stamps():
    stamps = ours([STAMP, STAMP + 2, STAMP + 4])
    assert [
        stamps.var(),
        xp.cov(stamps),
        xp.nanvar(stamps),
        xp.corrcoef(stamps, stamps)[0, 1],
    ] == pytest.approx([8 / 3, 4, 8 / 3, 1])
    assert xp.cov(stamps, ours([0.0, 1.0, 2.0])).tolist() == [[4, 2], [2, 1]]
    assert xp.standardize(stamps, correction=1).tolist() == pytest.approx([-1, 0, 1])
    assert ours([-(2**63), 2**63 - 1]).std() == 2.0**63


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_round_exactly_or_not_at_all(dtype):
    info, rng = np.iinfo(dtype), np.random.default_rng(0)
    values = [info.min, info.max, 5, 15, 25, *rng.integers(info.min, info.max, 20, dtype).tolist()]
    values += [-5, -15, -25] * bool(info.min)
    for decimals in (3, 0, -1, -2, -3, -9, -18, -19, -20, -(10**6)):
        multiples = {value: round(value, max(decimals, -30)) for value in values}
        fitting = {value: near for value, near in multiples.items() if info.min <= near <= info.max}
        assert_same(ours(list(fitting), dtype).round(decimals), np.array(list(fitting.values()), dtype))
        for value in multiples.keys() - fitting.keys():
            with pytest.raises(OverflowError, match=f"round: .* out of range for {dtype}"):
                ours([value], dtype).round(decimals)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_round_over_their_whole_range(dtype):
    info = np.finfo(dtype)
    values = np.array(
        [info.max / 64, -info.smallest_subnormal * 7, 100.56, -0.3, 1 / 3, 1234.0, np.inf, np.nan], dtype
    )
    for decimals in (0, 1, 3, 11, 25, 40, 320, 10**6, -1, -2, -40, -400):
        expected = np.array([round(value, decimals) for value in values.tolist()], dtype)
        assert_close(ours(values).round(decimals), expected, 1)
    seconds = 1.7e9 + np.random.default_rng(0).random(100)
    assert_same(ours(seconds).round(9), seconds)
    assert_same(ours([3e306 + 0.1234j]).round(3), [3e306 + 0.123j])


@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace_of_integers_is_exact(endpoint):
    cases = [
        (STAMP, STAMP + 10, "int64"),
        (STAMP, -7, "int64"),
        (-(2**63), 2**63 - 1, "int64"),
        (2**64 - 1, 0, "uint64"),
        (0, 1e18, "int64"),
        (-128, 127, "int8"),
    ]
    for (start, stop, dtype), num in itertools.product(cases, (0, 1, 2, 11, 98)):
        step = Fraction(int(stop) - start, max(num - endpoint, 1))
        got = xp.linspace(start, stop, num, dtype=dtype, endpoint=endpoint, device=DEVICE)
        assert got.tolist() == [math.floor(start + i * step) for i in range(num)]


def test_linspace_at_the_ends_of_the_range():
    assert xp.linspace(0, 256, 4, endpoint=False, dtype="uint8", device=DEVICE).tolist() == [0, 64, 128, 192]
    assert xp.linspace(0, 1e-323, 7, device=DEVICE).tolist() == [0, 0, 5e-324, 5e-324, 5e-324, 1e-323, 1e-323]
    assert xp.linspace(-1.5e308, 1.5e308, 3, device=DEVICE).tolist() == [-1.5e308, 0, 1.5e308]


def test_arange_counts_time_stamps():
    def arange(*bounds, **options):
        return xp.arange(*bounds, **options, device=DEVICE).tolist()

    assert arange(STAMP, STAMP + 5, 2.0, dtype="int64") == [STAMP, STAMP + 2, STAMP + 4]
    assert arange(STAMP, STAMP + 3e9, 1e9, dtype="int64")[:3] == [STAMP + i * 10**9 for i in range(3)]
    assert len(arange(STAMP, STAMP + 5, 2.0)) == 3
    assert len(arange(STAMP, STAMP + 5, 0.5)) == 10
    assert arange(0, 2.5, 1, dtype="int8") == [0, 1, 2]
    assert arange(-(2.0**1023), 2.0**1023, 2.0**1022) == [-(2.0**1023), -(2.0**1022), 0, 2.0**1022]
    with pytest.raises(ValueError, match="need whole ends and steps"):
        arange(STAMP, STAMP + 5, 1.5, dtype="int64")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@pytest.mark.parametrize("sign", [1, -1])
def test_arange_in_a_narrow_type_has_its_length_and_not_its_stop(dtype, sign):
    x = xp.arange(0, sign, sign * 2.0**-14, dtype=dtype, device=DEVICE) * sign
    assert (len(x), bool(0.99 < x[-1] < 1), bool((x[1:] >= x[:-1]).all())) == (2**14, True, True)


@pytest.mark.parametrize(
    "make",
    [
        lambda: xp.arange(70_000, dtype="float16"),
        lambda: xp.arange(0, 300.0, 0.5, dtype="uint8"),
        lambda: xp.linspace(0, 256, 4, dtype="uint8"),
        lambda: xp.linspace(-0.5, 3, 4, dtype="uint8"),
        lambda: xp.linspace(0, 1e5, 4, dtype="float16"),
    ],
)
def test_a_range_that_does_not_fit_is_refused(make):
    with pytest.raises(OverflowError, match="out of range for"):
        make()


@pytest.mark.parametrize(
    "values",
    [
        [STAMP + i for i in range(50)],
        [STAMP + 997 * i for i in range(50)],
        [STAMP] * 3,
        [-(2**63), 2**63 - 1, 0],
        np.array([0, 2**64 - 1, 2**63 + 1], "uint64"),
        [1e300] * 3,
        [-1.7e308, 1.7e308, 0.0],
        [0.0, 5e-324],
        np.array([-65504, 65504, 0.1], "float16"),
        np.array([2048, 2050], "float16"),
    ],
)
def test_a_histogram_counts_every_element_between_its_edges(values):
    x = ours(values)
    counts, edges = (part.tolist() for part in xp.histogram(x, 7))
    # Python compares integers with floats exactly.
    bins = [sum(edge <= value for edge in edges[:-1]) - 1 for value in x.tolist()]
    assert edges[0] <= min(x.tolist()) <= max(x.tolist()) <= edges[-1]
    assert counts == [bins.count(i) for i in range(7)]


def test_time_stamps_fall_in_equal_bins():
    stamps = ours(STAMP + np.arange(1000))
    assert xp.histogram(stamps, 100)[0].tolist() == [10] * 100
    assert np.histogram(stamps, 2, (STAMP - 10, STAMP + 10))[0].tolist() == [0, 11]
    with pytest.raises(ValueError, match="too narrow"):
        xp.histogram(stamps, 5, (STAMP, STAMP + 2))


def test_a_histogram_between_edges_of_another_type():
    def counts(values, edges, **options):
        return xp.histogram(ours(values), edges, **options)[0].tolist()

    stamps = [STAMP + i for i in range(10)]
    assert counts(stamps, [STAMP + 1, STAMP + 3, STAMP + 8]) == [2, 6]
    assert xp.histogram(ours(stamps), stamps[::3])[1].tolist() == stamps[::3]
    assert counts(stamps, [STAMP, STAMP + 1, STAMP + 5], density=True) == pytest.approx([1 / 6, 5 / 24])
    assert counts([2.0**60], [2**60 - 9, 2**60 + 1, 2**60 + 9]) == [1, 0]
    assert counts(np.array([0, 2**64 - 1], "uint64"), [-np.inf, -1, 0.5, 1e30, np.inf]) == [0, 1, 1, 0]
    assert counts(np.array([0, 3], "uint8"), [-5, -1]) == counts([2**63 - 1], [1e19, 1e20]) == [0]
    assert counts([0.0], [-1.5e308, 1.5e308], density=True) == pytest.approx(
        [0.5 / 1.5e308], rel=1e-14, abs=0
    )
