"""Rust's syntax for the types, bounds and functions in rustdoc's JSON."""

from collections.abc import Callable, Iterable
from typing import Any

Json = Any


def tagged(value: Json) -> tuple[str, Json]:
    """The variant of one of rustdoc's enums, and what it holds."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: Iterable[str]) -> str:
    text = ", ".join(parts)
    return text and f"<{text}>"


class Syntax:
    """A form that a later rustdoc adds is spelled `?`, so that the names around it can still be compared."""

    def __init__(self, name_of: Callable[[Json], str]) -> None:
        self.name_of = name_of

    def path(self, path: Json) -> str:
        return self.name_of(path) + self.arguments(path["args"])

    def arguments(self, arguments: Json) -> str:
        match tagged(arguments or "none"):
            case "angle_bracketed", inner:
                return angled([*map(self.term, inner["args"]), *map(self.constraint, inner["constraints"])])
            case "parenthesized", inner:
                return f"({', '.join(map(self.type, inner['inputs']))}){self.output(inner['output'])}"
        return "?" if arguments else ""

    def constraint(self, constraint: Json) -> str:
        kind, inner = tagged(constraint["binding"])
        return str(constraint["name"]) + (
            f" = {self.term(inner)}" if kind == "equality" else self.bounded(inner)
        )

    def term(self, term: Json) -> str:
        match tagged(term):
            case "type", inner:
                return self.type(inner)
            case "const" | "constant", inner:
                return str(inner["expr"])
            case "lifetime" | "param", name:
                return str(name)
        return "?"

    def type(self, type: Json) -> str:
        match tagged(type):
            case "resolved_path", path:
                return self.path(path)
            case "generic" | "primitive", name:
                return str(name)
            case "tuple", parts:
                return f"({', '.join(map(self.type, parts))}{',' * (len(parts) == 1)})"
            case "slice", inner:
                return f"[{self.type(inner)}]"
            case "array", inner:
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref", inner:
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] else ""
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "raw_pointer", inner:
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", inner:
                return "dyn " + " + ".join(self.path(each["trait"]) for each in inner["traits"])
            case "qualified_path", inner:
                owner, trait = self.type(inner["self_type"]), inner["trait"]
                is_named = trait and trait["path"]
                return (
                    f"<{owner} as {self.path(trait)}>::{inner['name']}"
                    if is_named
                    else f"{owner}::{inner['name']}"
                )
        return "?"

    def bound(self, bound: Json) -> str:
        match tagged(bound):
            case "trait_bound", inner:
                binder = angled(parameter["name"] for parameter in inner["generic_params"])
                return (
                    (binder and f"for{binder} ")
                    + ("?" if inner["modifier"] == "maybe" else "")
                    + self.path(inner["trait"])
                )
            case "outlives", lifetime:
                return str(lifetime)
            case "use", captures:
                return f"use<{', '.join(map(self.term, captures))}>"
        return "?"

    def bounds(self, bounds: Json) -> str:
        return " + ".join(map(self.bound, bounds))

    def bounded(self, bounds: Json) -> str:
        return f": {self.bounds(bounds)}" if bounds else ""

    def parameter(self, parameter: Json) -> str:
        name: str = parameter["name"]
        match tagged(parameter["kind"]):
            case "type", inner if inner["is_synthetic"]:
                return ""
            case "type", inner:
                default = f" = {self.type(inner['default'])}" if inner["default"] else ""
                return name + self.bounded(inner["bounds"]) + default
            case "const", inner:
                return f"const {name}: {self.type(inner['type'])}"
            case "lifetime", inner if inner["outlives"]:
                return f"{name}: {' + '.join(inner['outlives'])}"
        return name

    def parameters(self, generics: Json) -> str:
        return angled(filter(None, map(self.parameter, generics["params"])))

    def where(self, generics: Json) -> str:
        clauses = [
            self.type(inner["type"]) + self.bounded(inner["bounds"]) if kind == "bound_predicate" else "?"
            for kind, inner in map(tagged, generics["where_predicates"])
        ]
        return f" where {', '.join(clauses)}" if clauses else ""

    def output(self, type: Json) -> str:
        return f" -> {self.type(type)}" if type else ""

    def function(self, function: Json) -> str:
        header, signature, generics = function["header"], function["sig"], function["generics"]
        inputs = [
            self.type(type).replace("Self", "self") if name == "self" else f"{name}: {self.type(type)}"
            for name, type in signature["inputs"]
        ]
        return (
            f"{'const ' * header['is_const']}{'unsafe ' * header['is_unsafe']}fn{self.parameters(generics)}"
            f"({', '.join(inputs)}){self.output(signature['output'])}{self.where(generics)}"
        )
