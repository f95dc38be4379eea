"""Which of NVIDIA's libraries ndium loads, and from where."""

import importlib.metadata
import platform
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

from gpu_trial import journal

#: The files of each family must come from one folder.
FAMILIES = {"cublasLt": "cublas", "nvrtc-builtins": "nvrtc"}


def loaded() -> dict[str, list[str]]:
    """The files that this process has mapped, by library."""
    files = defaultdict(set)
    pattern = (
        r"/\S*/lib(cuda|cudart|cublas|cublasLt|cusolver|cusparse|cufft|nvrtc|nvrtc-builtins|nvJitLink)\.so\S*"
    )
    for match in re.finditer(pattern, Path("/proc/self/maps").read_text()):
        files[match[1]].add(match[0])
    return {name: sorted(paths) for name, paths in sorted(files.items())}


def expect_unmixed(files: dict[str, list[str]]) -> None:
    """The emulator's NVRTC wraps NVIDIA's, so there it is in two places."""
    folders: dict[str, set[Path]] = defaultdict(set)
    for name, paths in files.items():
        folders[FAMILIES.get(name, name)] |= {Path(path).parent for path in paths}
    for family, places in folders.items():
        assert len(places) == 1 or (journal.REHEARSING and family == "nvrtc"), f"{family} is from {places}"


def main() -> None:
    with journal.item("the machine", 60) as facts:
        import ndium as xp

        assert Path(xp.__file__).is_relative_to(journal.scratch()), f"{xp.__file__} is not the bundle's"
        versions = {"python": platform.python_version()}
        for package in importlib.metadata.distributions():
            if re.match(r"numpy$|torch$|cupy|jax$|nvidia", package.name or ""):
                versions[package.name] = package.version
        facts["versions"] = versions
        if not journal.REHEARSING and shutil.which("nvidia-smi"):
            query = "--query-gpu=name,driver_version,memory.total,power.limit,clocks.max.sm"
            facts["nvidia-smi"] = subprocess.check_output(["nvidia-smi", query, "--format=csv"], text=True)
        shown = [f"{name} {number}" for name, number in sorted(versions.items()) if "nvidia" not in name]
        facts["summary"] = f"{xp.cuda.model()}; {', '.join(shown)}"

    for library, work in {
        "nvrtc": lambda a: xp.sum(a),
        "cublas": lambda a: (a @ a)[0, 0] * 300,
        "cusolver": lambda a: xp.sum(xp.linalg.eigvalsh(a)),
        "cufft": lambda a: xp.real(xp.fft.fftn(a))[0, 0],
    }.items():
        with journal.item(library, 90) as facts:
            total = float(work(xp.eye(300, device="cuda:0")))  # type: ignore[no-untyped-call]
            assert abs(total - 300) < 1e-9, total
            facts["files"] = files = loaded()
            facts["summary"] = f"{library} from {', '.join(files[library])}"
            expect_unmixed(files)


if __name__ == "__main__":
    main()
