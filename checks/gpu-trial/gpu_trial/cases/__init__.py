"""The work that is checked at real sizes, run under the sanitizer, and raced."""

from gpu_trial.cases import calls, grouping, layers, linalg, maps, order, programs, reductions

CASES = [
    case
    for topic in (maps, reductions, order, grouping, layers, linalg, calls, programs)
    for case in topic.cases()
]
assert len({case.name for case in CASES}) == len(CASES), "two cases have one name"
