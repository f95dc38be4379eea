"""Which copy of each of NVIDIA's libraries is loaded. The copies are of the emulator's, or are built here from C."""

import shutil
import subprocess
from pathlib import Path

import pytest
from emulator import FOLDER, needs_emulator
from support import run

pytestmark = needs_emulator

STAND_INS = {
    "libnvrtc.so.13": "libnvrtc.so",
    "libcublas.so.13": "libcublas.so",
    "libcusolver.so.12": "libcusolver.so",
    "libcufft.so.12": "libcufft.so",
}
#: A library that must never be loaded.
DECOY = "void abort(void); __attribute__((constructor)) static void refuse(void) { abort(); }"
#: An NVRTC from before the emulated GPU.
OLD_NVRTC = """
int nvrtcVersion(int *major, int *minor) { *major = 13; *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int *known) { *known = 80; return 0; }
"""
PROGRAM = r"""
import ctypes, re, sys
sys.path.append(sys.argv[1] + "/site")
for file in sys.argv[2:]:
    ctypes.CDLL(file)
import ndium as xp
try:
    a = xp.eye(300, device="cuda:0")  # Too large for ndium's own solvers.
    assert xp.sum(xp.linalg.eigvalsh(a @ a)) == xp.fft.fftn(a)[0, 0] == 300
except ValueError as error:
    print(xp.Device("best"), error)
else:
    print(*sorted(set(re.findall(sys.argv[1] + r"/(\S+)", open("/proc/self/maps").read()))))
"""


def build(file: Path, source: str = "") -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", file, f"-Wl,-soname,{file.name}"]
    subprocess.run(command, input=source, text=True, check=True)


class Machine:
    """Folders of libraries. That on the system's path starts with the driver, and with decoys under the names that
    only a toolkit has."""

    def __init__(self, root: Path) -> None:
        self.root = root
        build(root / "system/libcublas.so", DECOY)
        for name in ("libnvrtc.so", "libcusolver.so", "libcufft.so"):
            (root / "system" / name).symlink_to("libcublas.so")
        for name in ("libcuda.so", "libcuda.so.1", "libnvrtc-real.so"):
            (root / "system" / name).symlink_to(FOLDER / name)
        # A package of its own hides any that is installed.
        (root / "site/nvidia").mkdir(parents=True)
        (root / "site/nvidia/__init__.py").touch()

    def install(self, folder: str, *names: str) -> list[str]:
        """Puts these libraries there, or all of them, and returns their files."""
        names = names or (*STAND_INS, "libcublasLt.so.13")
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name in names:
            if name in STAND_INS:
                shutil.copy(FOLDER / STAND_INS[name], self.root / folder / name)
            else:
                build(self.root / folder / name)
        if "libnvrtc.so.13" in names:
            (self.root / folder / "libnvrtc-builtins.so.13.0").symlink_to(
                FOLDER / "libnvrtc-builtins.so.13.0"
            )
        return sorted(f"{folder}/{name}" for name in names)

    def outcome(self, *loaded: str, gpus: str = "sm_90", **folders: str) -> str:
        """The files that a new process has used after a product, a solver and a transform, or its error."""
        variables = dict.fromkeys(["NDIUM_CUDA_LIBRARIES", "CONDA_PREFIX", "CUDA_PATH", "CUDA_HOME"], "")
        for name, paths in (folders | {"LD_LIBRARY_PATH": "system"}).items():
            variables[name] = ":".join(str(self.root / path) for path in paths.split(":"))
        files = [str(self.root / file) for file in loaded]
        return run(PROGRAM, str(self.root), *files, CUDA_EMULATOR_GPUS=gpus, **variables).strip()


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


def test_each_place_is_preferred_to_the_next(machine: Machine) -> None:
    folders = {"NDIUM_CUDA_LIBRARIES": "absent:named", "CONDA_PREFIX": "conda", "CUDA_HOME": "toolkit"}
    assert "NVRTC was not found" in machine.outcome(**folders)
    for folder in ("toolkit/lib64", "conda/lib", "site/nvidia/cu13/lib", "named"):
        files = machine.install(folder)
        assert machine.outcome(**folders).split() == files


def test_pip_s_packages_come_before_the_system_and_that_before_a_toolkit(machine: Machine) -> None:
    machine.install("toolkit/lib64")
    files = machine.install("system", *STAND_INS)
    assert machine.outcome(CUDA_PATH="toolkit").split() == files
    files = machine.install("site/nvidia/cu13/lib")
    assert machine.outcome(CUDA_PATH="toolkit").split() == files


@pytest.mark.parametrize("first", ["libcublas.so.13", "libcublasLt.so.13"])
def test_a_family_comes_from_where_a_loaded_member_did(machine: Machine, first: str) -> None:
    machine.install("named")
    family = machine.install("other", "libcublas.so.13", "libcublasLt.so.13", "libcusolver.so.12")
    files = machine.outcome(f"other/{first}", NDIUM_CUDA_LIBRARIES="named").split()
    assert files == ["named/libcufft.so.12", "named/libnvrtc.so.13", *family]


def test_what_a_library_needs_may_be_in_another_of_pip_s_packages(machine: Machine) -> None:
    files = machine.install("site/nvidia/first/lib") + machine.install(
        "site/nvidia/second/lib", "libnvJitLink.so.13"
    )
    assert machine.outcome().split() == files


def test_the_newest_release_that_the_driver_supports_is_taken(machine: Machine) -> None:
    for file in ("old/libcublas.so.12", "old/libnvrtc.so.12", "new/libcublas.so.14", "new/libnvrtc.so.14"):
        build(machine.root / file, DECOY)
    files = machine.install("suited")
    assert machine.outcome(NDIUM_CUDA_LIBRARIES="new:old:suited").split() == files


def test_an_nvrtc_that_does_not_know_the_gpu_is_passed_over(machine: Machine) -> None:
    old = "named/libnvrtc.so.13"
    build(machine.root / old, OLD_NVRTC)
    refusal = machine.outcome(NDIUM_CUDA_LIBRARIES="named")
    assert refusal.endswith(f"{old}) cannot compile for its architecture, sm_90; install a newer one")
    files = machine.install("site/nvidia/cu13/lib")
    assert machine.outcome(NDIUM_CUDA_LIBRARIES="named").split() == files
    assert machine.outcome(old).split() == [old, *files]


def test_a_gpu_that_no_nvrtc_knows_is_refused(machine: Machine) -> None:
    machine.install("system")
    refusal = machine.outcome(gpus="sm_70")
    assert refusal.startswith("cpu ")
    assert refusal.endswith("sm_70; install an older one")
