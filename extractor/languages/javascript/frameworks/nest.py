"""NestJS: controllers, and the modules and settings that give them prefixes."""

from __future__ import annotations

from tree_sitter import Node

from thrice.extractor.languages.javascript.frameworks.nodes import (
    decorators,
    entries,
    invocations,
    items,
    value_of,
)
from thrice.extractor.reading.frameworks.records import ANY, Endpoint, Note, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

_NAME = "nestjs"
_METHODS = {"All": ANY, "Sse": "GET"}
_ROUTES_READ = 500


def read(scan: Scan) -> None:
    for call, target in decorators(scan, b"Controller"):
        given = call.argument(0)
        options = entries(scan, given)
        paths = _texts(scan, options.get("path") if options else given) or ((),)
        _note(scan, "controller", call.word, scan.defined(target), paths)
        if "version" in options:
            _note(
                scan, "version", call.word, scan.defined(target), _texts(scan, options["version"])
            )
    for call, target in decorators(scan, b"Version"):
        _note(scan, "version", call.word, scan.defined(target), _texts(scan, call.argument(0)))
    for call, target in decorators(scan, b"Get|Post|Put|Patch|Delete|Options|Head|All|Sse"):
        number = scan.number_of(target)
        if number == NO_SYMBOL or scan.declared.drafts[number].parent == NO_SYMBOL:
            continue
        draft, method = scan.declared.drafts[number], _METHODS.get(call.name, call.name.upper())
        holder, line = Router(scan.declared.drafts[draft.parent].term), scan.line(call.word)
        for path in _texts(scan, call.argument(0)) or ((),):
            scan.wiring.endpoints.append(Endpoint(_NAME, holder, method, path, line, draft.term))
    for call, target in decorators(scan, b"Module"):
        module = Router(scan.defined(target))
        for it in items(scan, entries(scan, call.argument(0)).get("controllers")):
            scan.wiring.notes.append(
                Note(_NAME, "module", scan.line(it), scan.term(it), (), module)
            )
    for call in invocations(scan, rb"RouterModule\.(register|forRoutes)"):
        _module_paths(scan, call.argument(0))
    _settings(scan)


def _note(scan: Scan, kind: str, at: Node, term: int, texts: tuple[Text, ...]) -> None:
    scan.wiring.notes.append(Note(_NAME, kind, scan.line(at), term, texts))


def _texts(scan: Scan, node: Node | None) -> tuple[Text, ...]:
    return tuple(
        () if scan.string(it) == "VERSION_NEUTRAL" else scan.text(it) for it in items(scan, node)
    )


def _module_paths(scan: Scan, routes: Node | None) -> None:
    pending: list[tuple[Node, Text]] = [(it, ()) for it in items(scan, routes)]
    for node, above in pending:
        route = entries(scan, node)
        path = (*above, "/", *scan.text(route["path"])) if "path" in route else above
        module = route.get("module") if value_of(scan, node).type == "object" else node
        if module is not None:
            _note(scan, "mount", module, scan.term(module), (path,))
        if len(pending) < _ROUTES_READ:
            pending += [(it, path) for it in items(scan, route.get("children"))]


def _settings(scan: Scan) -> None:
    for call in invocations(scan, rb"\.(setGlobalPrefix)"):
        _note(scan, "prefix", call.word, UNKNOWN, (scan.text(call.argument(0)),))
        for it in items(scan, entries(scan, call.argument(1)).get("exclude")):
            route = entries(scan, it)
            method = scan.string(route.get("method")).rpartition(".")[2] or "ALL"
            _note(scan, "exclude", it, UNKNOWN, (scan.text(route.get("path", it)), (method,)))
    for call in invocations(scan, rb"\.(enableVersioning)"):
        options = entries(scan, call.argument(0))
        if "type" not in options or scan.string(options["type"]).endswith("URI"):
            given = options.get("prefix")
            mark = ("v",) if given is None else () if given.type == "false" else scan.text(given)
            versions = _texts(scan, options.get("defaultVersion"))
            _note(scan, "versioning", call.word, UNKNOWN, (mark, *versions))
