"""Read the targets that a Package.swift declares, without running it."""

import re

from msgspec import Struct

_TOKEN = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*"?|\w+:?|[()\[\],]', re.DOTALL)
_SOURCES = ("Sources", "Source", "src", "srcs")
# Where each sort of target lies if it gives no path.
_HOMES = {
    **dict.fromkeys(("target", "executableTarget", "macro", "systemLibrary"), _SOURCES),
    "testTarget": ("Tests", *_SOURCES),
    "plugin": ("Plugins",),
}


class Target(Struct, frozen=True, kw_only=True):
    name: str
    # The folders that it may lie in, relative to the package.
    paths: tuple[str, ...]
    sources: tuple[str, ...]
    exclude: tuple[str, ...]
    # The dependencies that it takes from other packages.
    products: tuple[str, ...]


class Manifest(Struct, frozen=True, kw_only=True):
    targets: tuple[Target, ...]
    has_local_dependencies: bool


def read_manifest(text: str) -> Manifest:
    targets, has_local = [], False
    # Inside a target: the strings after each of its labels.
    arguments: dict[str, list[str]] = {}
    sort = label = ""
    depth, recent = 0, ["", ""]
    for token in _TOKEN.findall(text):
        if token[0] == "/":
            continue
        if not depth:
            has_local |= token == "path:"
            if token == "name:" and recent[-1] == "(" and recent[-2] in _HOMES:
                sort, label, depth, arguments = recent[-2], token, 1, {}
        elif token in "([":
            depth += 1
        elif token in ")]":
            depth -= 1
            # A plugin's product has `targets`, and a name that is computed cannot be read.
            if not depth and arguments.get("name:") and "targets:" not in arguments:
                targets.append(_target(sort, arguments))
        elif token[0] == '"':
            key = "product" if recent[-3:] == ["product", "(", "name:"] else label
            arguments.setdefault(key, []).append(token.strip('"'))
        elif depth == 1 and token[-1] == ":":
            label = token
        recent.append(token)
    return Manifest(targets=tuple(targets), has_local_dependencies=has_local)


def _target(sort: str, arguments: dict[str, list[str]]) -> Target:
    name = arguments["name:"][0]
    return Target(
        name=name,
        paths=tuple(arguments.get("path:") or [f"{home}/{name}" for home in _HOMES[sort]]),
        sources=tuple(arguments.get("sources:", ())),
        exclude=tuple(arguments.get("exclude:", ())),
        products=tuple(arguments.get("product", ())),
    )
