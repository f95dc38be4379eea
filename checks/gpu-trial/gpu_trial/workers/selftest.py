"""The self-test's checks. They run on threads of one process, and each that fails then runs alone."""

import glob
import importlib.util
import os
import re
import subprocess

from gpu_trial import journal

SECONDS = 2000 if journal.REHEARSING else 240


def run(words: list[str], seconds: float) -> tuple[dict[str, tuple[float, str]], str, bool]:
    """Each check's time and outcome, all the output, and whether the program got to its end."""
    command = [str(journal.scratch() / "ndium-selftest"), "--device", "cuda:0", "--no-timings", *words]
    try:
        output = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=seconds
        ).stdout
    except subprocess.TimeoutExpired as late:
        output = (late.stdout or b"") + b"\nIt ran out of time."
    text = re.sub(r"(?m)^ndium: .*: ok\n", "", output.decode(errors="replace"))
    lines = re.findall(r"(?m)^cuda:0 +(\w+) +([\d.]+) s  (.*)$", text)
    return {name: (float(time), outcome) for name, time, outcome in lines}, text, " passed, " in text


def main() -> None:
    if not journal.REHEARSING and (found := importlib.util.find_spec("nvidia")):
        folders = [
            lib for root in found.submodule_search_locations or () for lib in glob.glob(f"{root}/*/lib")
        ]
        os.environ.setdefault("NDIUM_CUDA_LIBRARIES", os.pathsep.join(folders))
    only = os.environ["GPU_TRIAL_ONLY"]
    outcomes, text, has_ended = run(only.split("|") if only else [], SECONDS)
    print(text)
    if not has_ended:
        journal.record("the whole", "failed", problem="it did not get to its end", detail=text[-8000:])
    for name, (seconds, outcome) in outcomes.items():
        journal.record(name, "passed" if outcome == "ok" else "failed", elapsed=seconds, problem=outcome)
    for name, (_, outcome) in outcomes.items():
        if outcome != "ok":
            alone, text, _ = run([name], SECONDS / 4)
            panic = re.search(r"panicked at (.*\n.*)", text)
            passes = alone.get(name, (0, ""))[1] == "ok"
            problem = (
                f"it passes alone, but not with the rest: {outcome}"
                if passes
                else panic[1]
                if panic
                else outcome
            )
            journal.record(name, "failed", problem=problem, detail=text[-6000:])


main()
