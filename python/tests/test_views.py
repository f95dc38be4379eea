"""Whatever NumPy returns as a view is a view, and what it makes read-only is read-only."""

import os
import random

import ndium as xp
import numpy as np
import pytest
from support import assert_same, host_only, ours, run, theirs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
PROGRAMS = 10 * int(os.environ.get("NDIUM_TEST_EXAMPLES", "60"))


def test_parts_write_through():
    z = ours([1 + 2j, 3 + 4j])
    z.real[0] = 0
    z.imag *= 2
    np.real(z)[1] += 1
    xp.imag(z[::-1])[0] = -1
    assert z.tolist() == [4j, 4 - 1j]
    z.real = 7
    x = ours([1.0])
    xp.real(x)[0] = x.conj()[0] = 2
    assert (z.tolist(), x.tolist()) == ([7 + 4j, 7 - 1j], [2])
    with pytest.raises(ValueError, match="read-only"):
        x.imag[0] = 1


@pytest.mark.parametrize("subscripts", ["iij->ij", "iji->ji", "iii->i", "ijk->kij", "kji", "...ii->...i"])
def test_an_einsum_that_sums_nothing_writes_through(subscripts):
    a = np.arange(8).reshape(2, 2, 2)
    x = ours(a)
    for array, module in (a, np), (x, xp), (a, np), (x, np):
        module.einsum(subscripts, array)[0] += 10
    assert_same(x, a)


@pytest.mark.parametrize("diagonal", [xp.diag, xp.linalg.diagonal, xp.Array.diagonal, np.diag, np.diagonal])
def test_a_diagonal_follows_its_matrix_and_cannot_change_it(diagonal):
    covariance = ours([[4.0, 1.0], [1.0, 9.0]])
    variances = diagonal(covariance)
    with pytest.raises(ValueError, match="read-only"):
        variances **= 0.5
    covariance[0, 0] = 16
    assert variances.tolist() == [16, 9]


def test_matplotlib_takes_columns():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    x = ours(np.arange(30.0).reshape(10, 3))
    assert [line.get_ydata()[0] for line in figure.add_subplot().boxplot(x)["medians"]] == [13.5, 14.5, 15.5]
    assert figure.add_subplot().hist(x, bins=2)[0].tolist() == [[5, 5]] * 3
    assert len(figure.add_subplot().violinplot(x)["bodies"]) == 3


@host_only
def test_to_numpy_shares_memory():
    x = ours([1, 2])
    x.to_numpy()[0] = 5
    assert x.tolist() == [5, 2]


def any_key(rng, shape):
    """The source of an index. `at(n)` is a scalar, and `array` makes an array."""

    def item(extent):
        place = rng.randrange(-extent, extent) if extent else 0
        ends = [rng.choice(["", rng.randrange(-3, 4)]) for _ in range(2)]
        kinds = {
            f"{place}": 3,
            f"at({place})": 3,
            ":": 3,
            "{}:{}:{}".format(*ends, rng.choice([1, 1, -1, 2])): 4,
            f"[{place}, 0]": 1,
            f"array({place})": 1,
            f"array({[rng.random() < 0.6 for _ in range(extent)]}, 'bool')": 1,
        }
        return rng.choices(list(kinds), list(kinds.values()))[0]

    items = [item(extent) for extent in shape[: rng.randint(min(1, len(shape)), len(shape))]]
    if rng.random() < 0.2:
        items.insert(rng.randint(0, len(items)), "None")
    if rng.random() < 0.2:
        items.append("...")
    return ", ".join(items) or "()"


READS = """x[{key}]; x[{key}]; x[{key}]; x[{key}]; x.T; x.real; x.imag; m.real(x); m.imag(x); x.conj(); x.reshape(-1);
x.ravel(); x.flatten(); x.copy(); x.squeeze(); x.swapaxes(0, -1); m.flip(x, axis=0); m.moveaxis(x, 0, -1); m.rot90(x);
m.expand_dims(x, axis=0); x.diagonal(); m.diag(x); m.einsum('ii...->i...', x); m.einsum('i...->...i', x); m.asarray(x);
m.broadcast_to(x, (2, *x.shape)); m.array_split(x, 2)[0]; m.unstack(x)[0]; list(x)[-1]; x.astype(x.dtype, copy=False);
x.view(x.dtype); x.sum(); x.sum(axis=0); x.real.argmax(); x + y; -x; x * 1; m.where(x == 0, x, x); x.cumsum(axis=-1)"""
WRITES = """x += y; x += 1; x *= -1; x -= x[::-1]; x += x.T; x[{key}] = y; x[{key}] += 1; x[{key}] += y; x[{key}] = 7;
x[at(0)][at(-1)] += 1; x[0], x[-1] = x[-1], x[0]; x[1:] = x[:-1]; x[:-1] += x[1:]; x.real = 3; x.imag += 1; x.fill(2);
x[x.real > 2] -= 5; x[...] = x.sum(); x += y.sum(); x.real.sort()"""


def outcome(statement, names):
    try:
        exec(statement, names)
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        return error


def test_random_programs_do_what_numpy_does():
    reads, writes = ([line.strip() for line in lines.split(";")] for lines in (READS, WRITES))
    agreed = 0
    for seed in range(PROGRAMS):
        rng = random.Random(seed)
        shape = [rng.choice([1, 2, 3, 3]) for _ in range(rng.randint(1, 3))]
        first = (
            np.arange(np.prod(shape)).reshape(shape).astype(rng.choice(["int64", "float64", "complex128"]))
        )
        worlds = [
            {"m": module, "array": array, "at": lambda n, array=array: array([n])[0], "v0": array(first)}
            for module, array in ((np, np.array), (xp, ours))
        ]
        variables, program = ["v0"], []
        for _ in range(16):
            x, y = rng.choice(variables[-4:]), rng.choice(variables)
            model = worlds[0][x]
            is_read = rng.random() < 0.6
            step = rng.choice(reads if is_read else writes).format(key=any_key(rng, model.shape))
            # Whether a reshape copies depends on the layout, and that of a new array is each library's own choice.
            strides = [[s for s, n in zip(w[x].strides, model.shape, strict=True) if n > 1] for w in worlds]
            if ("reshape" in step or "ravel" in step) and strides[0] != strides[1]:
                continue
            # NumPy takes an axis where there is none, fills a scalar to no effect, and drops imaginary parts.
            if ("axis" in step and model.ndim == 0) or ("fill" in step and np.isscalar(model)):
                continue
            # It also takes the diagonal of 0 by 2.
            if "einsum" in step and model.size == 0:
                continue
            if "y" in step.replace("array", "") and worlds[0][y].dtype.kind == "c" != model.dtype.kind:
                continue
            new = f"v{len(variables)}"
            statement = f"x, y = {x}, {y}; " + (f"{new} = {step}" if is_read else f"{step}; {x} = x")
            before = {name: np.array(worlds[0][name]) for name in variables}
            if outcome(statement, worlds[0]):
                # ndium may accept more than NumPy does, but not a write that NumPy refuses.
                if any(not np.array_equal(before[name], worlds[0][name]) for name in variables):
                    break
                if not is_read and "read-only" in str(outcome(statement, worlds[0])):
                    assert outcome(statement, worlds[1]), [*program, statement]
                continue
            program.append(statement)
            assert not outcome(statement, worlds[1]), program
            variables += [new] * is_read
            for name in variables:
                expected, got = (world[name] for world in worlds)
                assert isinstance(got, xp.Scalar) == np.isscalar(expected), (name, program)
                np.testing.assert_array_equal(theirs(got), expected, f"{name} after {program}", strict=True)
            agreed += 1
    assert agreed > 8 * PROGRAMS


@host_only
def test_numpy_s_shuffle_is_refused_before_it_loses_a_row():
    run("""if True:
        import ndium, numpy, pytest
        rows = ndium.arange(20).reshape(10, 2)
        for shuffle in (numpy.random.shuffle, numpy.random.default_rng(0).shuffle):
            with pytest.raises(UserWarning, match="duplicates"):
                shuffle(rows)
        assert rows.ravel().tolist() == list(range(20))""")
