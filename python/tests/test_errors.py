"""Bad input raises one of Python's usual exceptions, and never reaches a panic."""

import contextlib
import inspect
import math
import operator
import random

import ndium as xp
import numpy as np
import pytest
from hypothesis import settings
from support import (
    DEVICE,
    ours,
    sample,
)

USUAL = (TypeError, ValueError, IndexError, OverflowError, MemoryError, BufferError, AttributeError)
# Empty shapes. A result with an element for each place along their other axes cannot be allocated at all.
VAST = [(0, 2**40), (2**40, 0), (2**40, 0, 0), (2**40, 3, 0)]
LOOP = []
LOOP.append(LOOP)


def arrays():
    shapes = [(), (0,), (1,), (2,), (3,), (2, 2), (0, 2), (2, 0), (2, 3), (2, 0, 0), (0, 2, 2), (1,) * 32]
    dtypes = ["bool", "int8", "uint64", "float16", "float64", "float64", "complex64"]
    rng = np.random.default_rng(0)
    made = [ours(sample(rng, shape, dtype)) for shape in shapes for dtype in dtypes]
    return [*made, *(xp.zeros(shape, device=DEVICE) for shape in VAST)]


OTHERS = [
    None, True, 0, 1, 1, 2, -1, -1, -2, 33, 2**62, -(2**63), 2**64, -(2**127), 10**400, 0.5, math.nan, math.inf, 1j,
    "", "lower", "upper", "left", "unit", "cpu", "fro", b"ab", xp.int8, xp.float32, xp.bfloat16, xp.complex128, float,
    (), (0,), (0, 0), (1, -1), (2, 2), (2**62, 2**62), (1,) * 33, [], [[]], [0, 1], LOOP, range(10**18),
    ..., slice(1), object(),
]  # fmt: skip


def functions():
    for module in (xp, xp.linalg, xp.fft, xp.blas, xp.nn, xp.signal):
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                yield pytest.param(function, id=f"{module.__name__}.{name}")
    for name in ("getitem", "setitem", "iadd", "ipow", "imatmul", "matmul", "lt"):
        yield pytest.param(getattr(operator, name), id=name)


@pytest.mark.parametrize("function", list(functions()))
def test_no_argument_reaches_a_panic(function, tmp_path, monkeypatch):
    # Some take a string for a file's name.
    monkeypatch.chdir(tmp_path)
    rng, pool = random.Random(0), arrays()
    documented = [ZeroDivisionError if function is xp.average else FileNotFoundError]
    if function in (xp.unstack, xp.concat, xp.stack):
        # These make an object for each position, even of an empty array.
        pool = pool[: -len(VAST)]
    for _ in range(4 * settings.default.max_examples):
        model, positional, named = rng.choice(pool), [], {}
        for name, parameter in inspect.signature(function).parameters.items():
            is_array = rng.random() < (
                0.9 if any(word in str(parameter) for word in ("Array", "Modified")) or name == "a" else 0.2
            )
            value = rng.choice([model, rng.choice(pool)] if is_array else OTHERS)
            if "Sequence[ndium.Array]" in str(parameter):
                value = [model, value]
            if parameter.kind != parameter.KEYWORD_ONLY:
                positional.append(value)
            elif rng.random() < 0.5:
                named[name] = value
        # Without one of ours, an operator is Python's own.
        if not inspect.isfunction(function) and not any(isinstance(x, xp.Array) for x in positional):
            continue
        # A panic is no `Exception`, and fails the test as any unusual one does.
        with contextlib.suppress(*USUAL, *documented), xp.printoptions():
            function(*positional, **named)


@pytest.mark.parametrize(
    "request_",
    [
        lambda: xp.zeros(2**55, device=DEVICE),
        lambda: xp.asarray([[[0] * 10**5] * 10**5] * 10**6),
        lambda: xp.broadcast_to(ours(1.0), (2**28, 2**28)) + 1,
        lambda: xp.sort(xp.broadcast_to(ours(1.0), (2**55,))),
        lambda: xp.fft.fft(ours([1.0]), n=2**50),
        lambda: xp.broadcast_to(ours(1.0), (2**55,)).tolist(),
        lambda: xp.linalg.lu(xp.zeros((2**29, 2**29, 0), device=DEVICE)),
        lambda: xp.repeat(ours([1]), ours([2**55])),
    ],
)
def test_running_out_of_memory(request_):
    with pytest.raises(MemoryError, match="cannot allocate"):
        request_()
    assert xp.sum(ours([1, 2])) == 3


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda x: x + x.T, ValueError, r"add: .* \[2, 3\] and \[3, 2\]"),
        (lambda x: x @ x, ValueError, "inner dimensions 3 and 2"),
        (lambda x: x.sum(2), xp.exceptions.AxisError, "sum: axis 2 is out of range"),
        (lambda x: x[2], IndexError, "index 2 is out of range for axis 0"),
        (lambda x: x[0, 0, 0], IndexError, "too many"),
        (lambda x: x[0.5], IndexError, "integers or bools"),
        (lambda x: x.reshape(4, -1), ValueError, r"6 elements the shape \[4, -1\]"),
        (lambda x: ~x, TypeError, "bitwise_invert is not defined for float64"),
        (lambda x: x + "1", TypeError, "unsupported operand"),
        (lambda x: x.astype("int8") + 128, OverflowError, "128 is out of range for int8"),
        (lambda x: xp.fft.fftn(x, s=range(10**18)), ValueError, "at most 32 axes"),
        (bool, ValueError, "use `any` or `all`"),
        (hash, TypeError, "unhashable"),
        (lambda x: x.to_device("tpu"), ValueError, "cannot use device `tpu`"),
    ],
)
def test_a_mistake_names_its_cause(mistake, kind, message):
    with pytest.raises(kind, match=message):
        mistake(ours(np.zeros((2, 3))))


@pytest.mark.parametrize(
    ("work", "shape", "result"),
    [
        (lambda a: xp.linalg.lu(a)[2], (0, 2**40), (0, 2**40)),
        (lambda a: xp.linalg.lu(a)[0], (0, 2**28, 2**28), (0, 2**28, 2**28)),
        (lambda a: xp.linalg.LU(a).lower(), (2**40, 0), (2**40, 0)),
        (lambda a: xp.linalg.LU(a).permutation(), (0, 2**40, 2), (0, 2**40)),
        (lambda a: xp.linalg.qr(a).R, (0, 2**40), (0, 2**40)),
        (lambda a: xp.linalg.QR(a).permutation(), (0, 2, 2**40), (0, 2**40)),
        (lambda a: xp.linalg.QR(a).solve(a), (0, 2**28, 2**28), (0, 2**28, 2**28)),
        (lambda a: xp.linalg.lstsq(a, a)[0], (0, 2**28, 2**28), (0, 2**28, 2**28)),
        (xp.linalg.pinv, (2**40, 0, 3), (2**40, 3, 0)),
        (lambda a: xp.linalg.matrix_norm(a, ord=1), (0, 2**40), ()),
    ],
)
def test_an_empty_matrix_costs_nothing_however_long_its_sides(work, shape, result):
    assert work(xp.zeros(shape, device=DEVICE)).shape == result
