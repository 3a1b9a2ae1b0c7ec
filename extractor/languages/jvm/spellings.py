"""How one JVM language writes the properties and accessors of another."""

import re

from thrice.extractor.model.renaming import Spelling, capitalized

_ACCESSOR = re.compile(r"(?:get|set)([A-Z]+(?![a-z])|[A-Z])(\w*)|is[A-Z]\w*")
_ALL = ("java", "kotlin", "scala")


def property_of(accessor: str) -> str:
    """Kotlin's name for a Java accessor: `url` for `getURL`, and `isOpen` for `isOpen`."""
    found = _ACCESSOR.fullmatch(accessor)
    if found is None:
        return ""
    return found[1].lower() + found[2] if found[1] else accessor


def _accessors(name: str, verbs: tuple[str, ...], languages: tuple[str, ...]) -> list[Spelling]:
    if re.match(r"is[A-Z]", name):
        return [Spelling(f"set{name[2:]}", "set{Property}", languages)]
    return [Spelling(it + capitalized(name), it + "{Name}", languages) for it in verbs]


def in_java(name: str, kind: str, text: str) -> list[Spelling]:
    if kind == "field" and "lombok" in text:
        return _accessors(name, ("get", "set", "is", "with"), _ALL)
    seen = property_of(name) if kind == "method" else ""
    return [Spelling(seen, "{property}", ("kotlin",))] if seen else []


def in_kotlin(name: str, kind: str, text: str) -> list[Spelling]:
    is_property = kind in ("field", "variable")
    return _accessors(name, ("get", "set"), ("java", "scala")) if is_property else []
