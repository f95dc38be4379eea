"""A worker's side of its dealings with the supervisor: claiming items, and recording what came of them."""

import faulthandler
import hashlib
import json
import os
import re
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

REHEARSING = os.environ.get("GPU_TRIAL_REHEARSING") == "1"
#: The exit status with which a worker asks to be replaced, since its process has lost the GPU.
GPU_LOST = 75


def scratch() -> Path:
    return Path(os.environ["GPU_TRIAL_SCRATCH"])


def is_wanted(name: str) -> bool:
    return re.search(os.environ["GPU_TRIAL_ONLY"], name) is not None


def claim_file(folder: Path, stage_and_team: str, name: str) -> Path:
    return folder / "claims" / hashlib.sha256(f"{stage_and_team} {name}".encode()).hexdigest()


def _claim_file(name: str) -> Path:
    return claim_file(scratch(), os.environ["GPU_TRIAL_TEAM"], name)


def is_claimed(name: str) -> bool:
    return _claim_file(name).exists()


def claim(name: str) -> bool:
    """Whether this worker is the first of its team to ask for an item. So one that kills a worker is tried once."""
    try:
        _claim_file(name).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def record(name: str, status: str, **facts: Any) -> None:
    """A later record of an item replaces an earlier one.

    One left as "started" is a failure. One left as "ready" is offered again to the worker's replacement.
    """
    with open(os.environ["GPU_TRIAL_JOURNAL"], "a") as journal:
        journal.write(json.dumps({"name": name, "status": status, **facts}) + "\n")


def start(name: str, seconds: float) -> None:
    """After `seconds`, the process prints its stacks and ends, even from within a call of the driver."""
    record(name, "started")
    faulthandler.dump_traceback_later(seconds * (10 if REHEARSING else 1), exit=True, file=2)


def leave(status: int) -> NoReturn:
    sys.stdout.flush()
    os._exit(status)


def leave_if_gpu_is_lost(problem: str) -> None:
    """A kernel's fault ruins its context, so every later item would fail too."""
    if re.search(
        r"ILLEGAL_?(ADDRESS|INSTRUCTION)|MISALIGNED_?ADDRESS|LAUNCH_?FAIL|ERROR_?ASSERT", problem.upper()
    ):
        leave(GPU_LOST)


@contextmanager
def item(name: str, seconds: float, *, on_error: str = "failed") -> Iterator[dict[str, Any]]:
    """Records the block as one item, with the facts that it puts in the dictionary."""
    facts: dict[str, Any] = {"status": "passed"}
    start(name, seconds)
    began, problem = time.monotonic(), ""
    try:
        yield facts
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        problem = f"{type(error).__name__}: {error}"
        facts |= {"status": on_error, "problem": problem[:2000], "detail": traceback.format_exc()[-6000:]}
    faulthandler.cancel_dump_traceback_later()
    record(name, elapsed=round(time.monotonic() - began, 3), **facts)
    leave_if_gpu_is_lost(problem)
