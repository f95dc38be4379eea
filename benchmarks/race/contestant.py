"""One library in a process of its own, and the handle by which the race questions it."""

import importlib
import multiprocessing.connection
import os
import signal
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from case import Case

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# A result's shape, and some of its elements.
Sample = tuple[tuple[int, ...], list[complex]]


def load_cases(name: str) -> list[Case]:
    return list(importlib.import_module(name).CASES)


class Contestant:
    """The side that runs in the library's process. Its public methods are the questions."""

    def __init__(self, name: str, cases: str) -> None:
        self.name, self.cases = name, load_cases(cases)
        self.xp = importlib.import_module("jax.numpy" if name == "jax" else name)
        self.call: Callable[[], Any] = lambda: None
        if name == "jax":
            importlib.import_module("jax").config.update("jax_enable_x64", True)
        if name == "torch":
            self.xp.set_grad_enabled(False)

    def _adopt(self, value: Any) -> Any:
        """Copies an input into memory that the library allocated itself."""
        if hasattr(value, "indptr") and self.name != "numpy":
            data, indices, indptr = map(self._adopt, (value.data, value.indices, value.indptr))
            if self.name == "torch":
                return self.xp.sparse_csr_tensor(indptr, indices, data, value.shape)
            return self.xp.sparse.csr_array((data, indices, indptr), shape=value.shape)
        if isinstance(value, np.ndarray) and self.name not in ("numexpr", "polars"):
            return self.xp.asarray(value, copy=True)
        return value

    def _bind(self, case: Case, function: Callable[..., Any]) -> Callable[[], Any]:
        inputs = [self._adopt(value) for value in case.inputs(np.random.default_rng(0))]
        if self.name != "jax":
            return partial(function, *inputs)
        jax = importlib.import_module("jax")
        compiled = jax.jit(function)
        return lambda: jax.block_until_ready(compiled(*inputs))

    def version(self) -> str:
        return str(importlib.import_module(self.name).__version__)

    def prepare(self, index: int) -> Sample | None:
        """Turns to a case, and returns a sample of its result, or None if this library does not enter it."""
        self.call, case = lambda: None, self.cases[index]
        if (function := case.entry(self.name, self.xp)) is None:
            return None
        self.call = self._bind(case, function)
        result = self.call()
        if self.name not in ("numpy", "ndium"):
            return (), []
        parts = result if isinstance(result, tuple) else (result,)
        result = np.asarray(case.judge(*map(np.asarray, parts)))
        picks = np.random.default_rng(1).integers(0, result.size, 1024)
        return result.shape, result.reshape(-1)[picks].astype(complex).tolist()

    def seconds(self) -> float:
        """The median time of a call, over samples of at least 2 ms."""
        call, clock = self.call, time.perf_counter
        start = clock()
        call()
        if (once := clock() - start) > 0.3:
            return once
        repeats = 1
        while once * repeats < 0.002:
            repeats *= 4
            start = clock()
            for _ in range(repeats):
                call()
            once = (clock() - start) / repeats
        samples: list[float] = []
        end = clock() + 0.04
        while len(samples) < (1 if once > 0.05 else 3) or clock() < end:
            start = clock()
            for _ in range(repeats):
                call()
            samples.append((clock() - start) / repeats)
        return statistics.median(samples)

    def mean_seconds(self, callers: int, duration: float) -> float:
        """The time for each call that is finished, stalls and all, while several threads call without pause."""

        def keep_calling(_: int) -> int:
            calls = 0
            while not calls or time.perf_counter() < start + duration:
                self.call()
                calls += 1
            return calls

        start = time.perf_counter()
        with ThreadPoolExecutor(callers) as pool:
            calls = sum(pool.map(keep_calling, range(callers)))
        return (time.perf_counter() - start) / calls

    def idle_share(self) -> float:
        """The share of a core that the process uses in the second after a call."""
        self.call()
        start = time.process_time()
        time.sleep(1)
        return time.process_time() - start


class Remote:
    """A contestant's process. It runs only while it is being asked something, because idle thread pools spin."""

    def __init__(self, name: str, cases: str, python: str = sys.executable, **environment: str) -> None:
        near, far = socket.socketpair()
        command = [python, "-W", "ignore", __file__, name, cases, str(far.fileno())]
        self.name = name
        self.process = subprocess.Popen(command, pass_fds=[far.fileno()], env=os.environ | environment)
        far.close()
        self.link = multiprocessing.connection.Connection(near.detach())
        self._reply()

    def __enter__(self) -> "Remote":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def _reply(self) -> Any:
        try:
            answer = self.link.recv()
        except (EOFError, ConnectionError):
            sys.exit(f"{self.name} could not be loaded, or crashed")
        self.process.send_signal(signal.SIGSTOP)
        return answer

    def ask(self, question: str, *arguments: object) -> Any:
        """The answer of a method of `Contestant`, or its exception."""
        self.process.send_signal(signal.SIGCONT)
        self.link.send((question, arguments))
        return self._reply()


def serve(name: str, cases: str, descriptor: str) -> None:
    link, contestant = multiprocessing.connection.Connection(int(descriptor)), Contestant(name, cases)
    link.send(None)
    while True:
        question, arguments = link.recv()
        try:
            link.send(getattr(contestant, question)(*arguments))
        except Exception as error:
            link.send(RuntimeError(f"{type(error).__name__}: {error}"[:120]))


if __name__ == "__main__":
    serve(*sys.argv[1:])
