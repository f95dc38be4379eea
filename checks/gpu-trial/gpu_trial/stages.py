"""The workers that each stage needs."""

import importlib.util
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gpu_trial.supervisor import Worker


def cores() -> int:
    return len(os.sched_getaffinity(0))


@dataclass
class Plan:
    #: Where the bundle is unpacked, and the workers keep their files.
    scratch: Path
    only: str
    peers: list[str]
    jobs: int
    rehearse: bool

    def environment(self) -> dict[str, str]:
        # The trial's caches start empty, unless the caller names one.
        defaults = {
            "NDIUM_CUDA_CACHE": str(self.scratch / "kernels"),
            "CUPY_CACHE_DIR": str(self.scratch / "cupy"),
            "NDIUM_TEST_EXAMPLES": "3",
            "OPENBLAS_NUM_THREADS": "2",
        }
        paths = [str(self.scratch / "site"), os.environ["PYTHONPATH"]]
        settled = {
            "GPU_TRIAL_SCRATCH": str(self.scratch),
            "GPU_TRIAL_ONLY": self.only,
            "GPU_TRIAL_REHEARSING": str(int(self.rehearse)),
            "GPU_TRIAL_SCALE": "tiny" if self.rehearse else "real",
            "PYTHONPATH": os.pathsep.join(paths),
            "PYTHONUNBUFFERED": "1",
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        }
        return defaults | dict(os.environ) | settled

    def share(self, sixteenths: int) -> int:
        return max(1, self.jobs * sixteenths // 16)

    def rivals(self) -> list[str]:
        """CuPy cannot run without a GPU, so in a rehearsal NumPy computes its forms."""
        return ["numpy" if self.rehearse and peer == "cupy" else peer for peer in self.peers]


def _program(name: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", f"gpu_trial.workers.{name}", *map(str, arguments)]


def _absence(stage: str, name: str) -> Worker:
    return Worker(stage, name, _program("absence", name))


def libraries(plan: Plan) -> list[Worker]:
    return [Worker("libraries", "", _program("libraries"))]


def selftest(plan: Plan) -> list[Worker]:
    return [Worker("selftest", "", _program("selftest")) for _ in range(plan.share(4))]


def sanitizer(plan: Plan) -> list[Worker]:
    """The emulator makes the same checks by itself, so a rehearsal runs the cases bare, in its other order."""
    if plan.rehearse:
        return [Worker("sanitizer", "", _program("sizes", "own"), {"CUDA_EMULATOR_ORDER": "reverse"})]
    path = os.pathsep.join([os.environ["PATH"], "/usr/local/cuda/bin"])
    if (program := shutil.which("compute-sanitizer", path=path)) is None:
        return [_absence("sanitizer", "compute-sanitizer")]
    checked = [program, "--error-exitcode", "9", "--print-limit", "8", "--report-api-errors", "no", "--tool"]
    environment = {"GPU_TRIAL_SCALE": "modest", "NDIUM_CUDA_RECYCLE": "0", "NDIUM_NUM_THREADS": "2"}
    return [
        Worker("sanitizer", tool, [*checked, tool, *_program("sizes", cases)], environment)
        for tool, cases, share in (("memcheck", "all", 2), ("racecheck", "own", 2))
        for _ in range(plan.share(share))
    ]


def sizes(plan: Plan) -> list[Worker]:
    program = _program("sizes", "all")
    environment = {"NDIUM_CUDA_RECYCLE": "1", "NDIUM_NUM_THREADS": "4"}
    return [Worker("sizes", "", program, environment) for _ in range(plan.share(5))]


def python(plan: Plan) -> list[Worker]:
    if importlib.util.find_spec("hypothesis") is None:
        return [_absence("python", "hypothesis")]
    shards = plan.share(12)
    return [
        Worker("python", "", _program("suite", shard, shards), {"NDIUM_DEVICE": "cuda:0"})
        for shard in range(shards)
    ]


def exchange(plan: Plan) -> list[Worker]:
    return [
        Worker("exchange", f"{first}, then {second}", _program("exchange", first, second))
        if importlib.util.find_spec(peer)
        else _absence("exchange", peer)
        for peer in plan.rivals()
        for first, second in (("ndium", peer), (peer, "ndium"))
    ]


def race(plan: Plan) -> list[Worker]:
    """Those that compile most get most workers. JAX never gives memory back, so each of its is held to a tenth."""
    shares = {"ndium": 3, "torch": 2, "cupy": 5, "numpy": 1, "jax": 5}
    environment = {"XLA_PYTHON_CLIENT_MEM_FRACTION": "0.1"}
    return [
        Worker(
            "race", name, _program("race", name), environment, "failed" if name == "ndium" else "passed over"
        )
        if name == "ndium" or importlib.util.find_spec(name)
        else _absence("race", name)
        for name in ("ndium", *plan.rivals())
        for _ in range(plan.share(shares[name]))
    ]


#: In the order of starting. The stages with the longest single items come early.
ALL: dict[str, Callable[[Plan], list[Worker]]] = {
    stage.__name__: stage for stage in (libraries, selftest, sizes, sanitizer, python, exchange, race)
}
