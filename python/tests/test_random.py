"""The generator's distributions against SciPy's, and its arguments against NumPy's."""

import collections
import contextlib
import copy
import inspect
import itertools
import math
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import ndium as xp
import numpy as np
import pytest
from scipy import stats
from support import (
    DEVICE,
    INTEGERS,
    assert_close,
    assert_same,
    host_only,
    ours,
    theirs,
)
from test_errors import OTHERS, USUAL, VAST, arrays

# Another device is shown to agree with the CPU, value by value, so it needs few draws.
DRAWS = int(os.environ.get("NDIUM_TEST_DRAWS", 2_000_000 if DEVICE == "cpu" else 2000))
INF = math.inf


def generator(seed=0):
    return xp.random.default_rng(seed, device=DEVICE)


def assert_counts_fit(counts, chances):
    """Pearson's test, and one of each bin alone, which notices a tail that the rest would outweigh."""
    counts, chances = np.asarray(counts), np.asarray(chances)
    assert not counts[chances == 0].any()
    counts, chances, n = counts[chances > 0], chances[chances > 0], counts.sum()
    assert (
        np.minimum(stats.binom.cdf(counts, n, chances), stats.binom.sf(counts - 1, n, chances)).min() > 1e-6
    )
    assert stats.chi2.sf(((counts - n * chances) ** 2 / (n * chances)).sum(), len(counts) - 1) > 1e-4


def assert_fits(values, law):
    """In fifty even bins, with the outer ones cut by powers of ten for as long as each expects a few values."""
    values = theirs(values).ravel()
    tails = [10.0**-power for power in range(2, 9) if len(values) > 10 ** (power + 1)]
    edges = np.unique([*law.ppf([*np.arange(1, 50) / 50, *tails]), *law.isf(tails)])
    chances = np.diff([0, *law.cdf(edges), 1])
    assert_counts_fit(np.bincount(np.searchsorted(edges, values), minlength=len(chances)), chances)


def truncated(low, high, loc=0, scale=1):
    law = stats.truncnorm((low - loc) / scale, (high - loc) / scale, loc, scale)
    return "truncated_normal", {"loc": loc, "scale": scale, "low": low, "high": high}, law


LAWS = [
    ("random", {}, stats.uniform()),
    ("uniform", {"low": -2, "high": 5, "dtype": "float32"}, stats.uniform(-2, 7)),
    ("integers", {"low": -3, "high": 4, "dtype": "int8"}, stats.randint(-3, 4)),
    # A multiplication of only 64 bits would favour every other value of this range.
    ("integers", {"low": 3 * 2**62, "dtype": "uint64"}, stats.uniform(0, 3.0 * 2**62)),
    ("standard_normal", {}, stats.norm()),
    ("normal", {"loc": 3, "scale": 2, "dtype": "float32"}, stats.norm(3, 2)),
    ("lognormal", {"mean": 1, "sigma": 0.5}, stats.lognorm(0.5, scale=math.e)),
    *(
        truncated(*ends)
        for ends in [(-2, 2), (-INF, INF), (-0.1, 3), (0, INF), (-INF, -8), (40, 40.01), (1, 1.001)]
    ),
    truncated(0, 4, loc=5, scale=3),
    ("exponential", {"scale": 3}, stats.expon(scale=3)),
    ("standard_exponential", {"dtype": "float32"}, stats.expon()),
    *(
        ("gamma", {"shape": a, "scale": 2}, stats.gamma(a, scale=2))
        for a in (0.03, 0.5, 0.999, 1, 2.5, 100, 1e5)
    ),
    *(("beta", {"a": a, "b": b}, stats.beta(a, b)) for a, b in [(0.5, 0.5), (0.03, 4), (2, 3), (1e4, 1e6)]),
    ("chisquare", {"df": 3}, stats.chi2(3)),
    ("bernoulli", {"p": 0.3}, stats.bernoulli(0.3)),
    *(("poisson", {"lam": lam}, stats.poisson(lam)) for lam in (0.05, 1, 9.99, 10, 14.5, 300, 1e6)),
    *(
        ("binomial", {"n": n, "p": p}, stats.binom(n, p))
        for n, p in [
            (1, 0.5),
            (19, 0.5),
            (20, 0.5),
            (50, 0.9),
            (101, 0.1),
            (1000, 0.7),
            (10**12, 5e-12),
            (10**6, 0.3),
        ]
    ),
    # These are normal, to far better than the test can tell.
    ("poisson", {"lam": 1e15}, stats.norm(1e15, 1e15**0.5)),
    ("binomial", {"n": 10**15, "p": 0.5}, stats.norm(5e14, 2.5e14**0.5)),
    ("standard_gamma", {"shape": 1e16}, stats.norm(1e16, 1e8)),
]


@pytest.mark.parametrize(
    ("name", "parameters", "law"), LAWS, ids=lambda x: str(x) if isinstance(x, dict) else None
)
def test_goodness_of_fit(name, parameters, law):
    assert_fits(getattr(generator(), name)(**parameters, size=DRAWS), law)


def test_each_element_has_its_own_parameters():
    """The columns take both of a law's methods, side by side in the same vectors."""
    rng, size = generator(), (DRAWS // 8, 3)
    means, trials, shapes = [0.5, 40, 3], [5, 900, 30], [0.2, 1, 7]
    draws = [
        (rng.poisson(means, size), map(stats.poisson, means)),
        (rng.binomial(ours(trials), [[0.8]], size), (stats.binom(n, 0.8) for n in trials)),
        (
            rng.gamma(shapes, np.float32(means), size),
            map(lambda a, s: stats.gamma(a, scale=s), shapes, means),
        ),
        (rng.uniform(-1, shapes, size), (stats.uniform(-1, high + 1) for high in shapes)),
        (rng.normal(means, shapes, size), map(stats.norm, means, shapes)),
        (rng.truncated_normal(low=shapes, size=size), (stats.truncnorm(low, INF) for low in shapes)),
        (rng.integers([-5, 0, 2], trials, size), map(stats.randint, [-5, 0, 2], trials)),
    ]
    for values, laws in draws:
        for column, law in zip(values.T, laws, strict=True):
            assert_fits(column, law)


def test_a_parameter_moves_no_other_element_and_no_later_draw():
    first, second = generator(), generator()
    same = first.poisson(30, 99)
    assert_same(second.poisson([30, 0.5, 1e9] * 33)[::3], theirs(same[::3]))
    assert first.state == second.state


def test_parameters_at_their_limits():
    rng = generator()
    assert_same(rng.binomial([0, 7, 7, 10**15], [0.5, 0, 1, 1]), [0, 0, 7, 10**15])
    assert_same(rng.poisson(0, 3), [0, 0, 0])
    assert_same(rng.gamma([0, 1e300], [1, 0]), [0.0, 0])
    assert_same(rng.uniform(2, 2, ()), 2.0)
    assert_same(rng.normal([1, 2], 0), [1.0, 2])
    assert_same(rng.bernoulli([0, 1]), [False, True])
    assert_same(rng.truncated_normal(low=[3, 1e300, -INF], high=[3, INF, -1e300]), [3, 1e300, -1e300])
    ends = theirs(rng.beta(1e-300, 3e-300, 2000))
    assert_counts_fit(
        [(ends == 0).sum(), (ends == 1).sum(), ((ends > 0) & (ends < 1)).sum()], [0.75, 0.25, 0]
    )
    assert not np.isnan(ends).any()
    for high in (1.001, [1.001]):
        assert_same(rng.uniform(1, high, 99, dtype="float16"), np.ones(99, "float16"))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_reach_both_ends_of_their_type(dtype):
    rng, info = generator(), np.iinfo(dtype)
    assert set(rng.integers(info.max - 1, info.max + 1, 99, dtype).tolist()) == {info.max - 1, info.max}
    assert set(rng.integers(ours([info.min], dtype), info.min + 1, 99, dtype, True).tolist()) == {
        info.min,
        info.min + 1,
    }
    whole = rng.integers(info.min, info.max, 999, dtype, endpoint=True)
    assert whole.dtype == xp.asarray(0, dtype=dtype).dtype
    assert_counts_fit(np.bincount(theirs(whole).view("uint8") // 32), np.full(8, 1 / 8))


def assert_orders_fit(draw, chances):
    counts = collections.Counter(tuple(draw().tolist()) for _ in range(6000 if DEVICE == "cpu" else 60))
    assert counts.keys() <= chances.keys()
    assert_counts_fit([counts[order] for order in chances], list(chances.values()))


def test_choices_with_replacement():
    rng, weights = generator(), np.array([0, 5, 1e-3, 0, 2, 3, 0])
    places = theirs(rng.choice(7, DRAWS, p=weights / weights.sum()))
    assert_counts_fit(np.bincount(places, minlength=7), weights / weights.sum())
    # Each type's own rounding is allowed for.
    for dtype in ("float16", "float32", "float64"):
        assert rng.choice(7, p=np.full(7, 1 / 7, dtype)) < 7
    assert_fits(rng.choice(11, (DRAWS // 2, 2)), stats.randint(0, 11))


def test_choices_without_replacement():
    rng, p = generator(), [0.5, 0, 0.3, 0.15, 0.05]
    pairs = list(itertools.permutations(range(5), 2))
    assert_orders_fit(
        lambda: rng.choice(5, 2, False, p), {(i, j): p[i] * p[j] / (1 - p[i]) for i, j in pairs}
    )
    assert_orders_fit(lambda: rng.choice(5, 2, False), dict.fromkeys(pairs, 1 / 20))
    assert rng.choice(2**62, 3, replace=False).shape == (3,)
    # Few of many are found another way, which must be the same steps of the same shuffle.
    few, all_ = (generator(5).choice(1000, count, replace=False).tolist() for count in (124, 1000))
    assert (few, sorted(all_)) == (all_[:124], list(range(1000)))


def test_multinomial_counts():
    p = np.array([[0.1, 0, 0.25, 0.05, 0.6], [0.2] * 5])
    counts = generator().multinomial([30, 7], p, (DRAWS // 10, 2))
    assert_same(counts.sum(axis=-1), np.broadcast_to([30, 7], counts.shape[:2]))
    assert not counts[:, 0, 1].any()
    for outcome in (0, 2, 3, 4):
        assert_fits(counts[:, 0, outcome], stats.binom(30, p[0, outcome]))
    # The counts of two outcomes depend on each other as they should.
    assert_fits(counts[:, 1, 1] + counts[:, 1, 4], stats.binom(7, 0.4))
    assert_same(generator().multinomial(5, [0, 0.5]), [0, 5])
    assert_same(generator().multinomial([3, 4], [1]), [[3], [4]])


def test_shuffles():
    rng, table = generator(), np.arange(24).reshape(6, 4)
    x, labels, order = ours(table), ours(table[:, 0], "float32"), theirs(generator().permutation(6))
    rng.shuffle_together(x, labels, x)
    assert_same(x, table[order])
    assert_same(labels, np.float32(table[order, 0]))
    assert_same(generator().permutation(ours(table.T), axis=-1), table.T[:, order])
    generator().shuffle(items := list(range(6)))
    assert items == order.tolist() != sorted(items)
    assert_same(xp.sort(rng.permuted(ours(table)).reshape(-1)), table.ravel())
    lanes = theirs(rng.permuted(xp.tile(ours([[0], [1], [2]]), (1, DRAWS // 10)), axis=0))
    counts = collections.Counter(map(tuple, lanes.T.tolist()))
    assert counts.keys() == set(itertools.permutations(range(3)))
    assert_counts_fit(list(counts.values()), np.full(6, 1 / 6))


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.random(),
        lambda rng: rng.random((2, 0), "float32"),
        lambda rng: rng.normal([[0], [1]], [1, 2, 3]),
        lambda rng: rng.integers(np.int32(5)),
        lambda rng: rng.integers(1e3, size=2),
        lambda rng: rng.integers(0, 2, 3, "bool"),
        lambda rng: rng.integers(0, [256, 9], dtype="uint8"),
        lambda rng: rng.integers(0, size=0),
        lambda rng: rng.binomial([], 0.5),
        lambda rng: rng.multinomial([[1], [2]], [[0.5, 0.5]] * 3),
        lambda rng: rng.multinomial(1, np.float32([0.25] * 4), (0, 3)),
        lambda rng: rng.choice(5),
        lambda rng: rng.choice(np.int64(0), 0),
        lambda rng: rng.choice([1.5, 2.5]),
        lambda rng: rng.choice(np.ones((2, 3, 4), "int8"), (3, 1), False, [0.2, 0.3, 0.5], axis=1),
        lambda rng: rng.permutation(0),
        lambda rng: rng.permutation(np.ones((2, 3))),
        lambda rng: rng.permuted([[1, 2]], axis=1),
    ],
)
def test_shapes_and_types_are_numpy_s(call):
    got, expected = xp.asarray(call(generator())), np.asarray(call(np.random.default_rng(0)))
    assert (got.shape, theirs(got).dtype, got.device) == (expected.shape, expected.dtype, DEVICE)


def test_results_follow_arrays_and_fill_out():
    assert xp.random.default_rng(0).normal(ours([0.0]), [1, 2]).device == DEVICE
    out = ours(np.zeros((3, 4))).T
    assert generator().standard_normal(out=out) is out
    assert_same(out, theirs(generator().standard_normal((4, 3))))


def test_a_state_is_saved_and_restored():
    rng = generator([1, 2**200])
    rng.gamma(2, size=3)
    state, copies = rng.state, [pickle.loads(pickle.dumps(rng)), copy.copy(rng), copy.deepcopy(rng)]
    expected = theirs(rng.random(5))
    rng.state = state
    for other in [rng, *copies]:
        assert_same(other.random(5), expected)
    assert xp.random.default_rng(rng) is rng
    seeds = [None, None, 1, [1], [1, 0], 2**64, 2**128, [], np.array([2, 3])]
    assert len({generator(seed).state for seed in seeds}) == len(seeds)
    assert generator(np.uint8(1)).state == (1, 0, 0)


def test_spawned_streams_are_independent():
    parent = generator()
    children = parent.spawn(2)
    streams = [parent, *children, *parent.spawn(1), *children[0].spawn(1), generator(1)]
    # Each gives one bit of a number, which is uniform only if they are independent.
    assert_fits(
        sum(rng.integers(2, size=DRAWS // 4) << i for i, rng in enumerate(streams)), stats.randint(0, 64)
    )


@host_only
def test_threads_that_share_a_generator_share_out_its_stream():
    rng = generator()
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(rng.random, [2, 50_000] * 20))
    assert_same(xp.sort(xp.concat(parts)), np.sort(theirs(generator().random(20 * 50_002))))


# A first draw from the seed 2024, and the blocks that it takes. These may never change.
PINNED = [
    ("random", (3,), [0.26856328700755017, 0.08359602535716226, 0.43589427749306986], 2),
    ("random", (3, "float32"), np.float32([0.60368985, 0.26856327, 0.9845987]), 1),
    ("uniform", (-1, 3, 2), [0.07425314803020067, -0.665615898571351], 1),
    ("integers", (0, 1000000000000, 2), [83596025357, 502824357066], 512),
    ("standard_normal", (3,), [0.684267445168803, 0.3965693149061362, -1.0426919247132695], 2),
    ("standard_normal", (3, "float32"), np.float32([-0.15833104, 1.3513132, 2.4996028]), 1),
    ("lognormal", (0, 1, 2), [1.9823191460473606, 1.4867154859477276], 1),
    ("truncated_normal", (1, 2, 2), [-0.2430430128931773, 3.6899995420178997], 512),
    ("exponential", (2, 2), [0.625489158042963, 0.17459598235291252], 1),
    ("gamma", ([0.5, 5], 2), [0.011643414273161094, 18.829848581459704], 512),
    ("beta", ([0.5, 5], 2), [0.002005595645975297, 0.7462506867553661], 1024),
    ("chisquare", (3, 2), [1.4771949091068262, 4.69270733029345], 512),
    ("bernoulli", (0.3, 8), [True, True, False, False, True, True, False, True], 4),
    ("binomial", ([10, 1000], 0.3), [2, 319], 512),
    ("poisson", ([3, 300],), [2, 322], 512),
    ("multinomial", (100, [0.2, 0.3, 0.5]), [23, 23, 54], 768),
    ("choice", (100, 4), [8, 50, 88, 8], 1024),
    ("choice", (100, 4, False), [8, 50, 88, 11], 1024),
    ("choice", (4, 4, True, [0.1, 0.2, 0.3, 0.4]), [0, 2, 3, 0], 1024),
    ("choice", (4, 4, False, [0.1, 0.2, 0.3, 0.4]), [1, 3, 2, 0], 2),
    ("permutation", (6,), [5, 3, 0, 2, 1, 4], 3),
    ("permuted", ([0, 1, 2, 3, 4, 5],), [5, 3, 0, 2, 1, 4], 3),
]


@pytest.mark.parametrize(("name", "arguments", "expected", "blocks"), PINNED)
def test_the_stream_is_as_promised(name, arguments, expected, blocks):
    rng = generator(2024)
    got, after = getattr(rng, name)(*arguments), rng.state[2]
    assert_close(got, expected, ulps=0 if name in ("random", "uniform") else 16)
    assert after == blocks


def test_children_and_lanes_are_as_promised():
    assert generator(2024).spawn(1)[0].state == (4954118223022484339, 1542074485342906809, 0)
    assert generator(2024).permuted([0, 1, 2, 3, 4, 5], axis=0).tolist() == [4, 5, 1, 0, 2, 3]


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda rng: rng.normal(0, -1), ValueError, "normal: scale must be finite and at least 0, not -1.0"),
        (lambda rng: rng.normal([0, math.nan]), ValueError, "normal: loc must be finite, not NaN"),
        (lambda rng: rng.normal([0, 1], size=3), ValueError, r"loc does not broadcast .* \[2\] and \[3\]"),
        (lambda rng: rng.normal(ours(1j)), TypeError, "normal is not defined for complex128"),
        (lambda rng: rng.random(2, "int64"), TypeError, "random is not defined for int64"),
        (lambda rng: rng.random(-1), ValueError, "random: a size cannot be negative"),
        (lambda rng: rng.uniform(1, [2, 0]), ValueError, "uniform: high - low must be finite and at least 0"),
        (lambda rng: rng.uniform(-1e308, 1e308), ValueError, "high - low must be finite"),
        (lambda rng: rng.truncated_normal(low=1, high=0), ValueError, "high - low must be at least 0"),
        (lambda rng: rng.truncated_normal(0, 0), ValueError, "scale must be finite and above 0"),
        (lambda rng: rng.gamma(-1), ValueError, "gamma: shape must be"),
        (lambda rng: rng.beta(1, 0), ValueError, "beta: b must be finite and above 0"),
        (lambda rng: rng.chisquare(0), ValueError, "chisquare: df must be"),
        (lambda rng: rng.bernoulli(1.5), ValueError, "bernoulli: p must be from 0 to 1, not 1.5"),
        (lambda rng: rng.binomial([2.5], 0.5), ValueError, "binomial: n must be a whole number"),
        (lambda rng: rng.poisson(1e16), ValueError, "poisson: lam must be from 0 to 1e15, not 1e16"),
        (lambda rng: rng.integers(3, 3), ValueError, "low must be less than high, but they are 3 and 3"),
        (lambda rng: rng.integers([0, 5], 4), ValueError, "low must be less than high"),
        (lambda rng: rng.integers(257, dtype="uint8"), ValueError, "high must be from 1 to 256 .* not 257"),
        (lambda rng: rng.multinomial(3, [0.7, 0.7, 0]), ValueError, r"sum of pvals\[:-1\] must be at most 1"),
        (lambda rng: rng.multinomial(-3, [1]), ValueError, "multinomial: n must be from 0"),
        (lambda rng: rng.choice(0), ValueError, "cannot take 1 from 0 choices"),
        (
            lambda rng: rng.choice(3, 3, False, [0.5, 0, 0.5]),
            ValueError,
            "3 without replacement from 2 choices whose",
        ),
        (lambda rng: rng.choice(3, p=[0.5, 0.5]), ValueError, "p must be a vector of 3 weights"),
        (lambda rng: rng.choice(2, p=[0.6, 0.3999]), ValueError, "p must add up to 1, not 0.9999"),
        (lambda rng: rng.choice([4, 5], 2, False, [1, 3]), ValueError, "p must add up to 1, not 4"),
        (
            lambda rng: rng.choice(2, p=[2, -1]),
            ValueError,
            "choice: p must be finite and at least 0, not -1.0",
        ),
        (lambda rng: rng.shuffle_together(ours([1, 2]), ours([1])), ValueError, "one extent along axis 0"),
        (
            lambda rng: rng.shuffle(ours([1, 2]), 1),
            xp.exceptions.AxisError,
            "shuffle: axis 1 is out of range",
        ),
        (lambda rng: rng.shuffle((1, 2)), ValueError, "copy"),
        (lambda _: generator(-1), ValueError, "a seed cannot be negative"),
        (lambda _: generator(0.5), TypeError, "a seed is None, an integer or"),
        (lambda rng: setattr(rng, "state", (1, 2)), ValueError, "a state is three integers"),
    ],
)
def test_a_mistake_names_its_cause_and_draws_nothing(mistake, kind, message):
    rng = generator()
    with pytest.raises(kind, match=message):
        mistake(rng)
    assert rng.state == (0, 0, 0)


@host_only
@pytest.mark.parametrize(
    "name", [name for name, _ in inspect.getmembers(generator(), callable) if name[0] != "_"]
)
def test_no_argument_reaches_a_panic(name):
    # A draw for each place along a vast axis would be no mistake, but would take days.
    rng, pool, method = random.Random(0), arrays()[: -len(VAST)], getattr(generator(), name)
    for _ in range(400):
        positional, named = [], {}
        for key, parameter in inspect.signature(method).parameters.items():
            value = rng.choice(pool if rng.random() < 0.5 and "Array" in str(parameter) else OTHERS)
            if parameter.default is parameter.empty:
                positional.append(value)
            elif rng.random() < 0.4:
                named[key] = value
        with contextlib.suppress(*USUAL):
            method(*positional, **named)
