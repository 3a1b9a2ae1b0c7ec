"""Symfony's routes in PHP: attributes, annotations and `RoutingConfigurator`."""

from __future__ import annotations

from thrice.extractor.languages.php.frameworks.attributes import attributed
from thrice.extractor.languages.php.frameworks.values import (
    action,
    class_name,
    earlier,
    entries,
    later,
    options,
    strings,
)
from thrice.extractor.reading.frameworks.records import ANY, Router
from thrice.extractor.reading.frameworks.scan import Scan

_NAMESPACES = ("Symfony\\Component\\Routing\\", "Sensio\\Bundle\\FrameworkExtraBundle\\")


def read(scan: Scan) -> None:
    for node, attributes in attributed(scan, *_NAMESPACES):
        kind = "controller" if node.type == "class_declaration" else "action"
        shared = [value for it in attributes if it.name == "Method" for value in it.values("")]
        for route in (it for it in attributes if it.name == "Route"):
            methods = [text for _, text in route.values("methods") + shared]
            for locale, path in route.values("", "path", "value") or [("", ())]:
                texts = ((locale,), path, *methods)
                scan.add_note("symfony", kind, route.line, *texts, term=scan.defined(node))
    if b"RoutingConfigurator" in scan.source:
        _configured(scan)


def _configured(scan: Scan) -> None:
    for call in scan.calls(b"add|import"):
        start, before = earlier(scan, call)
        if not class_name(scan, start).endswith("\\RoutingConfigurator"):
            continue
        after = {name: it.argument(0) for name, it in later(scan, call).items()}
        if call.name == "import":
            resource = call.argument(0, "resource")
            text = scan.text(options(scan, resource).get("path", resource))
            for prefix in [scan.text(it) for _, it in entries(scan, after.get("prefix"))] or [()]:
                scan.add_note("symfony", "import", call.word, text, prefix)
            continue
        prefix = (*scan.text(before["prefix"].argument(0)), "/") if "prefix" in before else ()
        hint = action(scan, after.get("controller"))
        for _, path in entries(scan, call.argument(1, "path")):
            for method in strings(scan, after.get("methods")) or [ANY]:
                whole = prefix + scan.text(path)
                scan.add_route("symfony", Router(), method, whole, call.word, hint=hint)
