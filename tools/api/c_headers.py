"""The C library's API, from its headers. A test of `ndium-cblas` holds those to the symbols that it exports."""

import re
from pathlib import Path


def read(root: Path) -> tuple[str, list[str]]:
    lines = []
    for header in (root / "crates/ndium-cblas/include").glob("*.h"):
        text = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", header.read_text(), flags=re.DOTALL)
        declarations = re.findall(r"^#define \w+ .*", text, re.MULTILINE)
        declarations += re.sub(r"^#.*", "", text, flags=re.MULTILINE).split(";")[:-1]
        for declaration in map(" ".join, map(str.split, declarations)):
            # A macro's name follows the directive, a function's comes before its arguments, and any other is last.
            name = re.findall(r"#define (\w+)|(\w+)\(|(\w+)$", declaration)[0]
            lines.append(f"{header.name} {''.join(name)}: {declaration}")
    return "The declarations in the headers", lines
