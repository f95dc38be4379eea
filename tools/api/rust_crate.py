"""The API of the crate `ndium`, from rustdoc's JSON.

cargo-public-api and cargo-semver-checks read one crate, and so miss the types that `ndium` re-exports from the
internal ones. This follows them, and refuses any other internal type that shows in a signature.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from rust_syntax import Json, Syntax, tagged

Origin = tuple[str, ...]

# The others are unstable, and come and go with the compiler.
AUTO_TRAITS = {"Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"}
UNSTABLE_DERIVED = {"StructuralPartialEq", "TrivialClone"}
INTERNAL = "internal::"
# A scalar on the left of an operator has an impl for each type. They share a line.
SCALAR = r"\b(?:bool|[iuf](?:8|16|32|64)|b?f16|Complex<f(?:32|64)>)"


def is_ours(path: Origin) -> bool:
    return path[0].startswith("ndium")


def has(item: Json, attribute: str) -> bool:
    return attribute in json.dumps(item["attrs"]).lower()


def is_hidden(item: Json) -> bool:
    return has(item, "doc(hidden)") or has(item, "hidden: some")


class Crate:
    def __init__(self, file: Path, public: dict[Origin, str]) -> None:
        self.data, self.public = json.loads(file.read_text()), public
        self.syntax = Syntax(self.name_of)

    def item(self, id: int) -> Json:
        return self.data["index"][str(id)]

    def shown(self, ids: list[int | None]) -> list[Json]:
        return [item for item in (self.item(id) for id in ids if id is not None) if not is_hidden(item)]

    def origin(self, id: int) -> Origin:
        """Where an item is defined, which is how crates agree on what they mean."""
        return tuple(self.data["paths"].get(str(id), {"path": ["ndium", "?"]})["path"])

    def at(self, origin: Origin, kind: str) -> Json:
        paths = self.data["paths"].items()
        return next(self.item(id) for id, to in paths if (tuple(to["path"]), to["kind"]) == (origin, kind))

    def name_of(self, path: Json) -> str:
        origin = self.origin(path["id"])
        if origin in self.public:
            return self.public[origin]
        if is_ours(origin):
            return INTERNAL + str(path["path"]).split("::")[-1]
        return origin[-1] if origin[0] in ("core", "alloc", "std") else f"{origin[0]}::{origin[-1]}"

    def exports(self, module: Json, prefix: str) -> Iterator[tuple[str, int]]:
        """Each public path, and the id of the item that it names."""
        for item in self.shown(module["inner"]["module"]["items"]):
            kind, inner = tagged(item["inner"])
            if kind == "use" and inner["is_glob"]:
                yield from self.exports(self.item(inner["id"]), prefix)
            elif kind == "use":
                yield prefix + inner["name"], inner["id"]
            else:
                yield prefix + item["name"], item["id"]
                if kind == "module":
                    yield from self.exports(item, f"{prefix}{item['name']}::")

    def fields(self, kind: Json) -> str:
        form, inner = tagged(kind)
        if inner is None:
            return ""
        ids = inner if form == "tuple" else inner["fields"]
        fields = [
            (field["name"], self.syntax.type(field["inner"]["struct_field"])) for field in self.shown(ids)
        ]
        parts = [type if form == "tuple" else f"{name}: {type}" for name, type in fields]
        if len(fields) < len(ids) or (form != "tuple" and inner["has_stripped_fields"]):
            parts.append("..")
        return (
            "{ .. }"
            if parts == [".."]
            else f"({', '.join(parts)})"
            if form == "tuple"
            else f"{{ {', '.join(parts)} }}"
        )

    def declaration(self, item: Json) -> str:
        syntax, (kind, inner) = self.syntax, tagged(item["inner"])
        generics = inner.get("generics") if isinstance(inner, dict) else None
        head = kind + (syntax.parameters(generics) + syntax.where(generics) if generics else "")
        match kind:
            case "function":
                text = syntax.function(inner) + ("" if inner["has_body"] else ";")
            case "struct" | "variant":
                text = f"{head} {self.fields(inner['kind'])}".strip()
            case "trait":
                bounds = re.sub(
                    rf"{INTERNAL}\w+(<\S+( \S+\))?>)?", "(sealed)", syntax.bounded(inner["bounds"])
                )
                text = "unsafe " * inner["is_unsafe"] + head + bounds
            case "assoc_type" | "type_alias":
                value = f" = {syntax.type(inner['type'])}" if inner["type"] else ""
                text = head.replace(kind, "type") + syntax.bounded(inner.get("bounds")) + value
            case "assoc_const" | "constant":
                text = f"const {syntax.type(inner['type'])}"
            case _:
                text = head
        return "#[non_exhaustive] " * has(item, "non_exhaustive") + text

    def definition(self, name: str, item: Json) -> Iterator[str]:
        yield f"{name}: {self.declaration(item)}"
        kind, inner = tagged(item["inner"])
        for member in self.shown(
            inner["variants"] if kind == "enum" else inner["items"] if kind == "trait" else []
        ):
            yield f"{name}::{member['name']}: {self.declaration(member)}"

    def owner(self, impl: Json) -> str | None:
        """The public item that an impl is listed under: its type, or else its trait or the trait's argument."""
        mentioned = map(int, re.findall(r'"id": (\d+)', json.dumps([impl["for"], impl["trait"]])))
        origin = next(filter(is_ours, map(self.origin, mentioned)), ())
        return self.public.get(origin)

    def impls(self) -> Iterator[str]:
        syntax = self.syntax
        for item in self.data["index"].values():
            impl = item["inner"].get("impl")
            if not impl or item["crate_id"] != 0 or impl["blanket_impl"] or not (owner := self.owner(impl)):
                continue
            start, subject = f"impl{syntax.parameters(impl['generics'])}", syntax.type(impl["for"])
            where, members = syntax.where(impl["generics"]), self.shown(impl["items"])
            if not impl["trait"]:
                for member in [] if is_hidden(item) else members:
                    yield f"{owner}::{member['name']}: {start} {subject}{where} {{ {self.declaration(member)} }}"
                continue
            trait, full = syntax.name_of(impl["trait"]), syntax.path(impl["trait"])
            if (
                trait.startswith(INTERNAL)
                or trait in UNSTABLE_DERIVED
                or (is_hidden(item) and INTERNAL in full)
            ):
                continue
            if impl["is_synthetic"]:
                if trait in AUTO_TRAITS and not impl["is_negative"]:
                    yield f"{owner} is {trait}: impl {trait} for {subject}{where}"
                continue
            types = [(member["name"], member["inner"].get("assoc_type")) for member in members]
            body = "".join(f", {name} = {syntax.type(inner['type'])}" for name, inner in types if inner)
            yield f"{owner} is {trait}: {start} {full} for {subject}{where}{body}"


def with_scalars_joined(lines: list[str]) -> Iterator[str]:
    scalars: dict[str, set[str]] = {}
    for line in lines:
        if found := re.search(rf" for ({SCALAR}), Output = ", line):
            scalars.setdefault(re.sub(rf"\b{found[1]}(?!\w)", "S", line), set()).add(found[1])
        else:
            yield line
    yield from (f"{line}, for S in {' '.join(sorted(types))}" for line, types in scalars.items())


def documented(root: Path) -> Path:
    """The folder of the JSON. The packages and features are those that CI has already checked."""
    settings = {
        "RUSTDOC": str(Path(__file__).with_name("rustdoc-json")),
        "RUSTDOCFLAGS": "-Zunstable-options --output-format json --document-hidden-items --cap-lints allow",
    }
    command = ["cargo", "doc", "--quiet", "--locked", "--workspace", "--all-features", "--no-deps"]
    subprocess.run(command, cwd=root, env=os.environ | settings, check=True)
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=root)
    return Path(json.loads(metadata)["target_directory"]) / "doc"


def read(root: Path) -> tuple[str, list[str]]:
    folder = documented(root)
    public: dict[Origin, str] = {}
    front = Crate(folder / "ndium.json", public)
    exports = sorted(front.exports(front.item(front.data["root"]), ""))
    for name, id in exports:
        public.setdefault(front.origin(id), name)
    internal = {origin[0] for origin in public if is_ours(origin)} - {"ndium"}
    crates = {"ndium": front} | {name: Crate(folder / f"{name}.json", public) for name in internal}

    lines = [line for crate in crates.values() for line in crate.impls()]
    for name, id in exports:
        origin = front.origin(id)
        if not is_ours(origin):
            lines.append(f"{name}: use {'::'.join(origin)}")
        elif public[origin] != name:
            lines.append(f"{name}: use {public[origin]}")
        else:
            crate = crates[origin[0]]
            lines += crate.definition(name, crate.at(origin, front.data["paths"][str(id)]["kind"]))
    if leaks := [line for line in lines if INTERNAL in line]:
        sys.exit("\n".join(["These show a type that users cannot name:", *sorted(leaks)]))

    features = tomllib.loads((root / "crates/ndium/Cargo.toml").read_text())["features"]
    lines += [
        f"feature {name}: {'on' if name in features['default'] else 'off'} by default"
        for name in features
        if name != "default"
    ]
    return f"rustdoc's format {front.data['format_version']}", list(with_scalars_joined(lines))
