"""Fails if the top-level modules of a Rust crate or a Python package depend on each other in a circle.

Usage: python tools/circles.py FOLDER...

A folder is a crate's `src` or a package. Its `lib.rs` or `__init__.py` stands above the modules, and so is
part of no circle, but a name that `lib.rs` re-exports counts as the module that it comes from.
"""

import ast
import graphlib
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Comments and literals are matched only so that what they hold is passed over.
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | [bc]?r(\#*)".*?"\1 | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])'
    | (?P<code>\w+ | :: | \S)""",
    re.DOTALL | re.VERBOSE,
)
ITEMS = {"const", "enum", "fn", "mod", "static", "struct", "trait", "type"}

Names = tuple[str, ...]
# A module, one that it uses, and the file that does so.
Use = tuple[str, str, Path]


def tokens_of(file: Path) -> list[str]:
    return [match["code"] for match in TOKEN.finditer(file.read_text()) if match["code"]]


def module_of(file: Path, root: Path) -> Names:
    parts = file.relative_to(root).with_suffix("").parts
    return parts[:-1] if parts[-1] == "mod" else parts


def use_tree(tokens: list[str], at: int, prefix: Names = ()) -> tuple[list[tuple[Names, str]], int]:
    """The paths of the tree that starts at `at`, each with the name that it binds, and where the tree ends."""
    if tokens[at] == "{":
        paths: list[tuple[Names, str]] = []
        at += 1
        while tokens[at] != "}":
            branch, at = use_tree(tokens, at, prefix)
            paths += branch
            at += tokens[at] == ","
        return paths, at + 1
    path = prefix if prefix and tokens[at] == "self" else (*prefix, tokens[at])
    if tokens[at + 1] == "::":
        return use_tree(tokens, at + 2, path)
    return ([(path, tokens[at + 2])], at + 3) if tokens[at + 1] == "as" else ([(path, path[-1])], at + 1)


def root_names(root: Path, files: dict[Path, list[str]]) -> dict[str, str]:
    """The top-level module behind each name at the root of the crate."""
    modules = {file: module_of(file, root)[0] for file in files}
    owners: dict[str, str] = {}
    tokens = tokens_of(root / "lib.rs")
    for at in (at for at, token in enumerate(tokens) if token == "use"):
        for path, name in use_tree(tokens, at + 1)[0]:
            source = next((part for part in path if part not in ("crate", "self")), "")
            globbed = (files[file] for file in files if name == "*" and modules[file] == source)
            items = [b for code in globbed for a, b in itertools.pairwise(code) if a in ITEMS]
            owners |= dict.fromkeys([name, *items] if source in modules.values() else [], source)
    for file, code in files.items():
        exported = re.findall(r"macro_export \](?: # \[ .*? \])* macro_rules ! (\w+)", " ".join(code))
        owners |= dict.fromkeys(exported, modules[file])
    return owners | {module: module for module in modules.values()}


def absolute_paths(tokens: list[str], module: Names) -> Iterator[Names]:
    """The paths that start with `crate`, `super` or `self`, from the root of the crate."""
    scopes = [module]
    for at, token in enumerate(tokens):
        if token == "{":
            scopes.append((*scopes[-1], tokens[at - 1]) if tokens[at - 2] == "mod" else scopes[-1])
        elif token == "}":
            scopes.pop()
        elif token in ("crate", "super", "self") and tokens[at + 1] == "::" and tokens[at - 1] != "::":
            for path, _ in use_tree(tokens, at)[0]:
                found = scopes[-1]
                for part in path:
                    found = {"crate": (), "super": found[:-1], "self": found}.get(part, (*found, part))
                yield found


def rust_uses(root: Path) -> Iterator[Use]:
    files = {file: tokens_of(file) for file in sorted(root.rglob("*.rs")) if file != root / "lib.rs"}
    owners = root_names(root, files)
    for file, tokens in files.items():
        module = module_of(file, root)
        for path in absolute_paths(tokens, module):
            names = tokens if path == ("*",) else path[:1]
            yield from ((module[0], owners[name], file) for name in names if name in owners)


def python_uses(root: Path) -> Iterator[Use]:
    for file in sorted(set(root.rglob("*.py")) - {root / "__init__.py"}):
        module = (root.name, *module_of(file, root))
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                source = []
                if isinstance(node, ast.ImportFrom):
                    source = [*module[: -node.level], node.module or ""]
                for alias in node.names:
                    path = ".".join(filter(None, [*source, alias.name])).split(".")
                    if path[0] == root.name and len(path) > 1:
                        yield module[1], path[1], file


def circle_in(root: Path) -> list[str]:
    """A line for each step of one circle, or none."""
    if not (root / "lib.rs").exists() and not (root / "__init__.py").exists():
        sys.exit(f"{root} has neither a lib.rs nor an __init__.py")
    graph: dict[str, dict[str, Path]] = {}
    for user, used, file in rust_uses(root) if (root / "lib.rs").exists() else python_uses(root):
        if user != used:
            graph.setdefault(user, {}).setdefault(used, file)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        steps = itertools.pairwise(reversed(error.args[1]))
        return [f"  {user} uses {used}, in {graph[user][used]}" for user, used in steps]
    return []


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    circles = {folder: circle_in(Path(folder)) for folder in sys.argv[1:]}
    lines = [
        line for folder, steps in circles.items() if steps for line in (f"{folder} has a circle:", *steps)
    ]
    sys.exit("\n".join(lines) or None)
