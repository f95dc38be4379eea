"""Whether two results are the same, within a tolerance that is relative to the largest element."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any]

SAMPLES = 256
#: Comparing a piece at a time keeps the temporary arrays small.
PIECE = 1 << 20


def disagreement(got: list[Values], expected: list[Values], tolerance: float) -> str | None:
    if [x.shape for x in got] != [x.shape for x in expected]:
        return f"the shapes are {[x.shape for x in got]}, and should be {[x.shape for x in expected]}"
    for output, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        pairs = [
            (start, a[start : start + PIECE], b[start : start + PIECE])
            for a, b in [(ours.reshape(-1), theirs.reshape(-1))]
            for start in range(0, a.size, PIECE)
        ]
        is_exact = tolerance == 0 or theirs.dtype.kind not in "fc"
        bound = 0 if is_exact else tolerance * max((float(np.abs(b).max()) for _, _, b in pairs), default=0)
        count, worst, first = 0, 0.0, ""
        for start, a, b in pairs:
            # No case has a NaN in its result, so one is always wrong.
            wrong = np.flatnonzero(a != b if is_exact else ~(np.abs(a - b) <= bound))
            if wrong.size:
                count += wrong.size
                worst = max(worst, float(np.abs(a[wrong].astype(complex) - b[wrong]).max()))
                first = first or f"from element {start + wrong[0]}, {a[wrong[:4]]} should be {b[wrong[:4]]}"
        if count:
            return f"output {output} has {count} of {ours.size} off by up to {worst:.3g} (allowed {bound:.3g}): {first}"
    return None


def digest(results: list[Values]) -> list[dict[str, Any]]:
    """Enough of each result for another process to compare it: its shape, and its values at fixed places."""
    digests = []
    for x in results:
        places = np.random.default_rng(0).integers(x.size, size=SAMPLES) if x.size > SAMPLES else slice(None)
        sample = np.asarray(x.flat[places])
        parts = np.concatenate([sample.real, sample.imag]) if x.dtype.kind == "c" else sample
        digests.append({"shape": x.shape, "values": parts.tolist()})
    return digests


def disagreement_of_digests(got: list[Any], expected: list[Any], tolerance: float) -> str | None:
    shapes = [[x["shape"] for x in side] for side in (got, expected)]
    if shapes[0] != shapes[1]:
        return f"the shapes are {shapes[0]}, and should be {shapes[1]}"
    ours, theirs = ([np.array(x["values"]) for x in side] for side in (got, expected))
    return disagreement(ours, theirs, tolerance)
