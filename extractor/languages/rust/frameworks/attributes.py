"""Handlers whose attributes give their routes: Rocket's, actix's and utoipa's."""

from __future__ import annotations

import re

from thrice.extractor.languages.rust.frameworks import DOCUMENTED, HANDLER
from thrice.extractor.languages.rust.frameworks.adapter import VERBS, of_tokens
from thrice.extractor.languages.rust.frameworks.tokens import settings, split
from thrice.extractor.languages.rust.frameworks.types import origin
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, TRIMMED, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan

_FRAMEWORKS = {"actix_web": "actix", "actix_web_codegen": "actix", "rocket": "rocket"}


def read(scan: Scan) -> None:
    for attribute, item in scan.annotations("|".join([*VERBS, "route", "path"]).encode()):
        function = scan.defined(item) if item.type == "function_item" else 0
        if function and attribute.name == "path":
            _documented(scan, attribute, function)
        elif function:
            _served(scan, attribute, function)


def actix_path(path: Text) -> Text:
    """`{tail}*` takes the rest of the path."""
    last = path[-1]
    return (
        (*path[:-1], f"{last[:-2]}:.*}}") if isinstance(last, str) and last[-2:] == "}*" else path
    )


def _served(scan: Scan, attribute: Invocation, function: int) -> None:
    given = settings(scan.expressions, attribute.argument(0))
    words = [it for name, it in given if name in ("", "uri", "path")]
    path = next((scan.literal(it[0]) for it in words if "string" in it[0].type), None)
    if path is None:
        return
    crate, is_qualified, _ = scan.string(attribute.callee).partition("::")
    crate = crate if is_qualified else origin(scan, attribute.word)[0]
    # Rocket's macros are often in scope through the crate's root. Then the mount names it.
    imported = (name for it, name in _FRAMEWORKS.items() if scan.imports(it))
    framework = _FRAMEWORKS.get(crate) or (next(imported, "") if crate in (*VERBS, "route") else "")
    methods = [attribute.name]
    if methods == ["route"]:
        named = [
            it
            for name, it in given
            if name == "method" or (not name and it[0].type == "identifier")
        ]
        methods = [word for it in named for word in re.findall(r"[\w-]+", scan.string(it[0]))]
    router, style = Router(function, HANDLER), 0
    if framework != "actix":
        path, style = path.partition("?")[0], TRIMMED
    if framework:
        scan.add_router(framework, router, needs_mount=True)
    at, whole = attribute.word, (*_scopes(scan, attribute.node), path)
    for method in methods or [ANY]:
        scan.add_route(framework, router, method, actix_path(whole), at, function, style)


def _scopes(scan: Scan, inside: Node) -> Text:
    """The prefix that actix's `#[scope]` gives to the handlers of a module."""
    scopes = scan.annotations(b"scope") if b"scope(" in scan.source else ()
    return tuple(
        piece
        for it, item in scopes
        if item.type == "mod_item" and item.start_byte < inside.start_byte < item.end_byte
        for part in split(it.argument(0))[:1]
        for piece in of_tokens(scan, part)
    )


def _documented(scan: Scan, attribute: Invocation, function: int) -> None:
    given = settings(scan.expressions, attribute.argument(0))
    named = dict(given)
    is_utoipa = scan.string(attribute.callee).startswith("utoipa") or scan.imports("utoipa")
    if "path" not in named or not is_utoipa:
        return
    path = of_tokens(scan, named["path"])
    if "context_path" in named:
        path = of_tokens(scan, named["context_path"]) + path
    words = [it[0] for name, it in given if not name and len(it) == 1]
    for name, tokens in given:
        if not name and len(tokens) == 2 and scan.string(tokens[0]) == "method":
            words += [it[0] for it in split(tokens[1])]
    router, path = Router(function, DOCUMENTED), ("",) if path == ("/",) else path
    for method in map(scan.string, words):
        if method in VERBS:
            scan.add_route("utoipa", router, method, path, attribute.word, function)
