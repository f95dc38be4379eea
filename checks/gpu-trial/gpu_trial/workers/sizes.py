"""The cases on the GPU against ndium on the CPU, which computes in double precision unless they must be equal.

With the argument `own`, it leaves out the cases that call NVIDIA's libraries.
"""

import sys
from typing import Any

from gpu_trial import journal
from gpu_trial.agreement import Values, disagreement
from gpu_trial.cases import CASES
from gpu_trial.cases.case import Case
from gpu_trial.contenders import Ndium

SECONDS = 150
WIDER = {"float16": "float64", "bfloat16": "float64", "float32": "float64", "complex64": "complex128"}


def compute(contender: Ndium, case: Case, widen: bool) -> list[Values]:
    function = contender.function(case)
    assert function is not None
    arguments: list[Any] = []
    for wanted in case.inputs:
        x = contender.argument(wanted)
        arguments.append(contender.cast(x, WIDER[wanted.dtype]) if widen and wanted.dtype in WIDER else x)
    return case.canonical(*contender.results(function(*arguments)))


def main() -> None:
    gpu, cpu = Ndium(), Ndium("cpu")
    # The slowest on the CPU go first, so that the workers end together.
    for case in sorted(CASES, key=lambda case: (case.raced, not case.calls_vendor)):
        if (case.calls_vendor and sys.argv[1] == "own") or not journal.is_wanted(case.name):
            continue
        if journal.claim(case.name):
            with journal.item(case.name, SECONDS):
                got = compute(gpu, case, widen=False)
                gpu.release()
                problem = disagreement(got, compute(cpu, case, widen=case.tolerance > 0), case.tolerance)
                assert problem is None, problem


main()
