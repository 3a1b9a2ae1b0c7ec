"""NestJS: controllers, and the modules and settings that give them prefixes."""

from __future__ import annotations

from thrice.extractor.languages.javascript.frameworks.values import entries, items, value_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import ANY, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import NO_SYMBOL

_NAME = "nestjs"
_METHODS = {"All": ANY, "Sse": "GET"}
_ROUTES_READ = 500
_ARGUMENTS = 3


def read(scan: Scan) -> None:
    for call, target in scan.annotations(b"Controller"):
        given = call.argument(0)
        options = entries(scan, given)
        paths = _texts(scan, options.get("path") if options else given) or ((),)
        scan.add_note(_NAME, "controller", call.word, *paths, term=scan.defined(target))
        if "version" in options:
            versions = _texts(scan, options["version"])
            scan.add_note(_NAME, "version", call.word, *versions, term=scan.defined(target))
    for call, target in scan.annotations(b"Version"):
        versions = _texts(scan, call.argument(0))
        scan.add_note(_NAME, "version", call.word, *versions, term=scan.defined(target))
    for call, target in scan.annotations(b"Get|Post|Put|Patch|Delete|Options|Head|All|Sse"):
        number = scan.number_of(target)
        if number == NO_SYMBOL or scan.declared.drafts[number].parent == NO_SYMBOL:
            continue
        draft, method = scan.declared.drafts[number], _METHODS.get(call.name, call.name.upper())
        holder = Router(scan.declared.drafts[draft.parent].term)
        for path in _texts(scan, call.argument(0)) or ((),):
            scan.add_route(_NAME, holder, method, path, call.word, draft.term)
    for call, target in scan.annotations(b"Module"):
        module = Router(scan.defined(target))
        for it in items(scan, entries(scan, call.argument(0)).get("controllers")):
            scan.add_note(_NAME, "module", it, term=scan.term(it), router=module)
    for call in scan.calls(b"register|forRoutes", rb"RouterModule\."):
        given = call.argument(0)
        if given is not None and value_of(scan, given).type != "array":
            scan.add_note(_NAME, "elsewhere", call.word, term=scan.term(given))
        elif given is not None:
            _module_paths(scan, given)
    for word in scan.words(rb"\bexport const (\w++): ?Routes ?="):
        scan.add_note(_NAME, "routes", word, term=scan.term(word))
        _module_paths(scan, word.parent and word.parent.child_by_field_name("value"))
    _own_decorators(scan)
    _settings(scan)


def _own_decorators(scan: Scan) -> None:
    """A function that calls `Controller` is a decorator that stands for it."""
    for call in scan.calls(rb"\bController"):
        if call.node.parent is not None and call.node.parent.type != "decorator":
            given = call.argument(0)
            paths = _texts(scan, entries(scan, given).get("path", given))
            scan.add_note(_NAME, "decorator", call.word, *paths[:1], term=scan.enclosing(call.node))
    for call, target in scan.annotations(rb"(?<=@)(?!Controller\b)[A-Z]\w*+"):
        is_own = not scan.written(scan.term(call.callee)).startswith("@nestjs/")
        if is_own and target.type == "class_declaration":
            texts = map(scan.text, call.arguments[:_ARGUMENTS])
            marked = Router(scan.defined(target))
            scan.add_note(
                _NAME, "marked", call.word, *texts, term=scan.term(call.callee), router=marked
            )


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
            scan.add_note(_NAME, "mount", module, path, term=scan.term(module))
        if len(pending) < _ROUTES_READ:
            pending += [(it, path) for it in items(scan, route.get("children"))]


def _settings(scan: Scan) -> None:
    for call in scan.calls(b"setGlobalPrefix", rb"\."):
        scan.add_note(_NAME, "prefix", call.word, scan.text(call.argument(0)))
        for it in items(scan, entries(scan, call.argument(1)).get("exclude")):
            route = entries(scan, it)
            method = scan.string(route.get("method")).rpartition(".")[2] or "ALL"
            scan.add_note(_NAME, "exclude", it, scan.text(route.get("path", it)), method)
    for call in scan.calls(b"enableVersioning", rb"\."):
        options = entries(scan, call.argument(0))
        if "type" not in options or scan.string(options["type"]).endswith("URI"):
            given = options.get("prefix")
            mark = ("v",) if given is None else () if given.type == "false" else scan.text(given)
            versions = _texts(scan, options.get("defaultVersion"))
            scan.add_note(_NAME, "versioning", call.word, mark, *versions)
