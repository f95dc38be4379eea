"""`tools/circles.py` finds a circle however its paths are written."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIB = "mod a; mod b; mod c; pub use a::{inner::Thing as Renamed, Plain}; pub use self::c::*;"


def check(*folders: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, ROOT / "tools/circles.py", *folders]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("code", "is_circle"),
    [
        ("use crate::a::Plain;", True),
        ("use crate::{b::{self, x}, a::{inner, Plain as P},};", True),
        ("fn f() { crate::Renamed::<u8>::new(); }", True),
        ("use super::super::Plain;", True),
        ("use self::super::super::a;", True),
        ("use crate::Globbed;", True),
        ("fn f() { crate::shout!(); }", True),
        ("use crate::*; fn f(_: Plain) {}", True),
        ("use super::a;", False),
        ("mod tests { use super::super::a; }", False),
        ('/// [`crate::a`]\nfn f<\'x>() { (\'"\', "crate::a", r#"" crate::a"#); } /* crate::a */', False),
    ],
)
def test_a_crate(tmp_path: Path, code: str, is_circle: bool) -> None:
    files = {
        "lib.rs": LIB,
        "a.rs": "use crate::b; #[macro_export] macro_rules! shout { () => {} }",
        "b/mod.rs": "mod part;",
        "b/part.rs": code,
        "c.rs": "pub struct Globbed(crate::Plain);",
    }
    result = check(write(tmp_path, files))
    assert (result.returncode, "a uses b, in" in result.stderr) == (is_circle, is_circle)


@pytest.mark.parametrize(
    "code", ["from pack import a", "import pack.a", "from ..a import x", "from .. import a"]
)
def test_a_package(tmp_path: Path, code: str) -> None:
    files = {"__init__.py": "from pack import a, b", "a.py": "from pack.b import x", "b/__init__.py": code}
    result = check(write(tmp_path / "pack", files))
    assert result.returncode == 1 and "b uses a, in" in result.stderr
