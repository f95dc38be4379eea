"""The environment variables that the library reads. Each must be in the manual."""

import re
import sys
from pathlib import Path


def read(root: Path) -> tuple[str, list[str]]:
    sources = list((root / "python/ndium").rglob("*.py"))
    for manifest in (root / "crates").glob("*/Cargo.toml"):
        if "publish = false" not in manifest.read_text() or manifest.parent.name == "ndium-python":
            sources += (manifest.parent / "src").rglob("*.rs")
    code = "".join(source.read_text().partition("#[cfg(test)]\nmod tests {")[0] for source in sources)
    names = set(re.findall(r'"((?:NDIUM|OMP)_\w+)"', code))
    manual = "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    if undocumented := sorted(name for name in names if f"`{name}`" not in manual):
        sys.exit(f"The manual does not mention {', '.join(undocumented)}.")
    return "The names in the sources", list(names)
