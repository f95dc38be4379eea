"""The self-test's checks. They run in groups, on threads of one process, and each that fails then runs alone."""

import re
import subprocess
from itertools import islice

from gpu_trial import journal

#: Starting CUDA takes about as long as a check does.
GROUP = 6
SECONDS = 1200 if journal.REHEARSING else 100
PROGRAM = str(journal.scratch() / "ndium-selftest")


def run(names: list[str]) -> str:
    """The output, without the log of launches that went well."""
    command = [PROGRAM, "--device", "cuda:0", "--no-timings", "--verbose", "--exact", *names]
    try:
        output = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=SECONDS
        ).stdout
    except subprocess.TimeoutExpired as late:
        output = (late.stdout or b"") + b"\nFAILED: it ran out of time"
    text = re.sub(r"(?m)^ndium: .*: ok\n", "", output.decode(errors="replace"))
    print(text)
    return text


def passed(output: str) -> dict[str, float]:
    return {name: float(time) for name, time in re.findall(r"(?m)^cuda:0 +(\w+) +([\d.]+) s  ok$", output)}


def problem_in(output: str) -> str:
    found = re.search(r"panicked at (.*\n.*)", output) or re.search(r"FAILED: (.*)", output)
    return found[1] if found else f"it ended early: {output[-200:]}"


def main() -> None:
    every = subprocess.check_output([PROGRAM, "--list"], text=True).split()
    claimed = (name for name in every if journal.is_wanted(name) and journal.claim(name))
    while names := list(islice(claimed, GROUP)):
        for name in names:
            journal.record(name, "started")
        together = run(names)
        times = passed(together)
        for name, seconds in times.items():
            journal.record(name, "passed", elapsed=seconds)
        alone = {name: run([name]) for name in names if name not in times}
        # One check's fault fails the rest of its group. If none fails alone, sharing the GPU is what broke them.
        has_culprit = any(name not in passed(output) for name, output in alone.items())
        for name, output in alone.items():
            if name not in passed(output):
                journal.record(name, "failed", problem=problem_in(output), detail=output[-6000:])
            elif has_culprit:
                journal.record(name, "passed", elapsed=passed(output)[name])
            else:
                problem = f"only beside other checks: {problem_in(together)}"
                journal.record(name, "failed", problem=problem, detail=together[-6000:])


main()
