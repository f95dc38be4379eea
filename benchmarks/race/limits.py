"""The least time that the machine could take over a case, from the `limits` program of ndium-bench."""

import subprocess
from dataclasses import dataclass
from typing import Literal


def ask(program: str, *arguments: object) -> str:
    return subprocess.check_output([program, *map(str, arguments)], text=True)


@dataclass
class Arithmetic:
    """So many multiply-adds of numbers of `size` bytes."""

    terms: float
    size: int = 8
    name = "FMA"

    def seconds(self, program: str) -> float:
        return 2 * self.terms * self.size / 4 / float(ask(program, "fma"))


@dataclass
class Traffic:
    """One pass over `inputs` arrays of `size` bytes each, which stores as much nowhere, anew, or over the first."""

    inputs: int
    size: int
    output: Literal["none", "new", "first"] = "none"
    name = "bandwidth"

    def seconds(self, program: str) -> float:
        return float(ask(program, "pass", self.inputs, self.size, self.output))


Limit = Arithmetic | Traffic
