"""NumPy's seeds, bit generators and older functions, the rarer distributions, and single draws."""

import collections
import copy
import math
import pickle

import ndium as xp
import numpy as np
import pytest
from scipy import stats
from support import DEVICE, assert_same, host_only, run, theirs
from test_random import DRAWS, assert_counts_fit, assert_fits, generator

LAWS = [
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("logistic", (1, 2), stats.logistic(1, 2)),
    ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
    ("standard_cauchy", (), stats.cauchy()),
    ("rayleigh", (3,), stats.rayleigh(scale=3)),
    ("weibull", (0.7,), stats.weibull_min(0.7)),
    ("pareto", (2.5,), stats.lomax(2.5)),
    ("power", (3,), stats.powerlaw(3)),
    ("triangular", (-1, 0, 3), stats.triang(0.25, -1, 4)),
    ("triangular", (0, 0, 1), stats.triang(0)),
    *(("standard_t", (df,), stats.t(df)) for df in (0.5, 30)),
    ("f", (3, 7), stats.f(3, 7)),
    ("noncentral_chisquare", (0.5, 4), stats.ncx2(0.5, 4)),
    ("noncentral_f", (3, 9, 2), stats.ncf(3, 9, 2)),
    *(("wald", (2, scale), stats.invgauss(2 / scale, scale=scale)) for scale in (0.1, 50)),
    *(("vonmises", (0, kappa), stats.vonmises(kappa)) for kappa in (0.3, 8)),
    ("vonmises", (2, 0), stats.uniform(-math.pi, math.tau)),
    ("vonmises", (1, 1e12), stats.norm(1, 1e-6)),
    *(("geometric", (p,), stats.geom(p)) for p in (0.7, 1e-6)),
    ("negative_binomial", (2.5, 0.2), stats.nbinom(2.5, 0.2)),
    *(
        ("hypergeometric", (good, bad, n), stats.hypergeom(good + bad, good, n))
        for good, bad, n in [(1, 1, 1), (7, 3, 8), (2, 900, 30), (4000, 2500, 5000)]
    ),
    ("logseries", (0.9,), stats.logser(0.9)),
    ("zipf", (3,), stats.zipf(3)),
]


@pytest.mark.parametrize(
    ("name", "arguments", "law"), LAWS, ids=lambda x: str(x) if isinstance(x, tuple) else None
)
def test_goodness_of_fit(name, arguments, law):
    assert_fits(getattr(generator(), name)(*arguments, DRAWS // 4), law)


def test_vectors():
    rng, count = generator(), DRAWS // 10
    shares = rng.dirichlet([0.5, 2, 0, 4], count)
    assert abs(shares.sum(-1) - 1).max() < 1e-15 and not shares[:, 2].any()
    assert_fits(shares[:, 0] + shares[:, 3], stats.beta(4.5, 2))
    counts = rng.multivariate_hypergeometric([5, 0, 20, 9], 12, count)
    assert (counts.sum(-1) == 12).all()
    assert_fits(counts[:, 0] + counts[:, 3], stats.hypergeom(34, 14, 12))
    for method, cov in [
        ("svd", [[4, -1], [-1, 2]]),
        ("cholesky", [[4, -1], [-1, 2]]),
        ("eigh", [[1, 2], [2, 4]]),
    ]:
        points = rng.multivariate_normal([1, -2], cov, count, method=method)
        for direction in np.array([[1, 0], [1, 1], [-1, 3]]):
            law = stats.norm(direction @ [1, -2], math.sqrt(direction @ cov @ direction))
            assert_fits(points @ xp.asarray(direction * 1.0, device=DEVICE), law)
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]])
    with pytest.raises(ValueError, match="positive-semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 0.5], [0, 1]], check_valid="raise")
    assert_counts_fit(np.bincount(np.frombuffer(rng.bytes(9999), "uint8") // 16), np.full(16, 1 / 16))


SINGLES = [
    ("random", ()),
    ("uniform", (-1, 3.5)),
    ("uniform", (1, math.nextafter(1, 2))),
    ("standard_normal", ()),
    ("normal", (1.5, 0.3)),
    ("exponential", (3,)),
    ("gamma", (0.5, 3)),
    ("chisquare", (5,)),
    ("poisson", (3,)),
    ("poisson", (300,)),
    ("binomial", (100, 0.3)),
    ("integers", (10,)),
    ("integers", (-(2**63), 2**63)),
    ("choice", (7,)),
    ("lognormal", ()),
    ("beta", (2, 3)),
    *((name, arguments) for name, arguments, _ in LAWS),
]


@host_only
@pytest.mark.parametrize(("name", "arguments"), SINGLES)
def test_a_single_draw_is_numpy_s_kind_of_number_and_the_first_of_an_array(name, arguments):
    singly, together = generator(5), generator(5)
    for _ in range(200):
        value = getattr(singly, name)(*arguments)
        assert value == getattr(together, name)(*arguments, size=1).item()
    assert singly.state == together.state
    kind = type(getattr(np.random.default_rng(), name)(*arguments))
    assert type(value) is kind or (kind is np.int64 and isinstance(value, xp.Scalar))


@pytest.mark.parametrize(
    "source",
    [
        "rand() ",
        " rand(2, 3) ",
        " randn() ",
        " randn(0, 2) ",
        " randint(5) ",
        ' randint(1, 5, (2, 2), "uint8") ',
        " randint([3, 9])\n    ",
        " random(3) ",
        " random_sample(()) ",
        " ranf() ",
        " sample(2) ",
        " choice(5) ",
        " choice([1.5, 2], 3, p=[0.5, 0.5]) ",
        " permutation(4)\n    ",
        " normal(size=2) ",
        " standard_exponential(2) ",
        " multinomial(3, [0.5, 0.5]) ",
        " dirichlet([1, 2], (2, 1)) ",
        " bytes(5)\n    ",
        " multivariate_normal([0, 0], [[1, 0], [0, 1]], 3) ",
        " zipf([2, 3]) ",
        " hypergeometric([[3], [4]], 5, [1, 2])",
    ],
)
def test_the_older_functions_give_numpy_s_shapes_and_types(source):
    got, expected = (eval(f"module.{source.strip()}", {"module": module.random}) for module in (xp, np))
    assert type(got) is (xp.Array if isinstance(expected, np.ndarray) else type(expected))
    assert (np.shape(got), np.asarray(got).dtype) == (np.shape(expected), np.asarray(expected).dtype)


def test_a_seed_or_a_state_repeats_the_older_functions():
    xp.random.seed(3)
    expected = xp.random.RandomState(3).rand(4).tolist()
    assert xp.random.rand(2).tolist() == expected[:2]
    for state in (xp.random.get_state(), xp.random.get_state(legacy=False)):
        xp.random.seed()
        xp.random.set_state(pickle.loads(pickle.dumps(state)))
        assert xp.random.rand(2).tolist() == expected[2:]
    assert set(xp.random.random_integers(3, size=99).tolist()) == {1, 2, 3}
    with pytest.raises(ValueError, match="not NumPy's"):
        xp.random.set_state(np.random.get_state())
    assert len({run("import ndium; print(ndium.random.rand())") for _ in range(2)}) == 2


def test_each_way_to_part_streams_gives_another():
    random, sequence = xp.random, xp.random.SeedSequence(7)
    kinds = [random.PCG64, random.PCG64DXSM, random.MT19937, random.Philox, random.SFC64]
    first, second = sequence.spawn(2)
    seeds = [*(kind(7) for kind in kinds), first, second, *sequence.spawn(1), *first.spawn(1), [7, 0]]
    seeds += [random.PCG64(7).jumped(), random.PCG64(7).jumped(2), *random.PCG64(7).spawn(2)]
    assert len({random.default_rng(seed).random() for seed in seeds}) == len(seeds)
    assert random.RandomState(7).rand() != random.default_rng(7).random()
    alike = [7, random.SeedSequence(7), np.random.SeedSequence(7), random.PCG64(7)]
    assert {random.default_rng(seed).state for seed in alike} == {(7, 0, 0)}
    unseeded = random.SeedSequence()
    words = unseeded.generate_state(3)
    assert (
        words.dtype == xp.uint32
        and words.tolist() == random.SeedSequence(unseeded.entropy).generate_state(3).tolist()
    )


def test_a_bit_generator_is_the_generator_s_position():
    bits = xp.random.Philox(1)
    rng, start = xp.random.Generator(bits, device=DEVICE), bits.state
    expected = [theirs(rng.random(1)) for _ in range(3)]
    rng.bit_generator.state = start
    bits.advance(2)
    for other in (copy.deepcopy(rng), pickle.loads(pickle.dumps(rng, 0)), rng):
        assert type(other.bit_generator) is xp.random.Philox
        assert_same(other.random(1), expected[2])
    bits.state = start
    assert (bits.random_raw() >> 11) / 2**53 == expected[0]


def test_a_released_pickle_opens():
    saved = (
        b"\x80\x02cndium.random._generator\nGenerator\n)\x81K\x07K\x00K\x02\x87"
        + pickle.dumps(xp.Device("cpu"), 2)[2:-1]
        + b"\x86b."
    )
    assert pickle.loads(saved).state == (7, 0, 2)


def test_items_that_no_array_holds():
    rng, names = generator(), ["a", "b", "c"]
    assert rng.choice(names) in names and rng.choice(np.array(names), p=[0, 1, 0]) == "b"
    assert rng.choice(tuple(names), (2, 1), p=[0, 0, 1]).tolist() == [["c"], ["c"]]
    assert sorted(rng.permutation(names)) == names
    generator().shuffle(queue := collections.deque(range(6)))
    assert list(queue) == generator().permutation(6).tolist()


# The first value from the seed 2024, and the blocks that it takes. These may never change.
PINNED = {
    "laplace": (-0.2430430128931773, 1),
    "logistic": (-1.003848215970105, 1),
    "gumbel": (0.45283063031845106, 1),
    "standard_cauchy": (-0.8896724382560297, 1),
    "rayleigh": (4.8645694944278075, 1),
    "weibull": (1.4782149782176512, 1),
    "pareto": (0.6919259150646084, 1),
    "power": (0.6451819585648033, 1),
    "triangular": (0.03735919222235129, 1),
    "standard_t": (1.5505847343294503, 257),
    "f": (0.22682937958078214, 512),
    "noncentral_chisquare": (4.190838071877431, 512),
    "noncentral_f": (1.2467184162832075, 768),
    "wald": (0.17737174852310392, 2),
    "vonmises": (-1.1798396987315138, 256),
    "geometric": (2, 1),
    "negative_binomial": (9, 512),
    "hypergeometric": (0, 256),
    "logseries": (2, 2),
    "zipf": (1, 256),
}


@pytest.mark.parametrize("name", dict.fromkeys(name for name, _, _ in LAWS))
def test_the_stream_is_as_promised(name):
    rng, arguments = generator(2024), next(arguments for each, arguments, _ in LAWS if each == name)
    assert (float(getattr(rng, name)(*arguments)), rng.state[2]) == pytest.approx(PINNED[name], rel=1e-13)
