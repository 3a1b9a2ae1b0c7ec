"""What one file says of ASP.NET's controllers. Classes inherit routes, so the linker joins them."""

from __future__ import annotations

import re
from collections import defaultdict

from thrice.extractor.languages.dotnet.csharp.frameworks.declarations import (
    declarations,
    items,
    methods,
    modifiers,
)
from thrice.extractor.languages.dotnet.csharp.variables import parameters_in
from thrice.extractor.languages.dotnet.nodes import child_of_type, plain_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import value_at
from thrice.extractor.reading.records import UNKNOWN

_VERBS = {f"Http{it}": it for it in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")}
_MARKS = ("ApiController", "Controller", "NonController", "NonAction")
_NEVER_ROUTING = re.compile(
    "Produces|Consumes|From[A-Z]|Authorize|AllowAnonymous|Required|Obsolete"
)
_TEMPLATE = re.compile(rb"(?:: *+(?:base|\w++Attribute)\(|\bTemplate *+(?:\{[^{}]*+\} *+)?=>?)\s*+")
_BASES = ("Controller", "ControllerBase", "ODataController", "ApiController")


def read(scan: Scan) -> None:
    attributes = defaultdict[Node, list[Invocation]](list)
    for attribute, target in scan.annotations(rb"(?<=[\[,. ])[A-Z]\w*+"):
        if not _NEVER_ROUTING.match(attribute.name):
            attributes[target].append(attribute)
    for holder in declarations(scan, b"class"):
        listed = child_of_type(holder, "base_list")
        first = listed.named_child(0) if listed and listed.named_child_count else None
        base = "" if first is None else plain_name(scan.declared, first).partition("(")[0]
        name = scan.string(holder.child_by_field_name("name"))
        own = _traits(scan, holder, attributes[holder]) + [("mark", ("Controller",))] * (
            base in _BASES
        )
        actions = [(it, _traits(scan, it, attributes[it])) for it in methods(holder)]
        is_routed = any(
            not kind.startswith(("is", "own "))
            for _, its in [(holder, own), *actions]
            for kind, _ in its
        )
        _own_routing(scan, holder, name, scan.string(listed))
        if is_routed or "Controller" in f"{name} {base}":
            _note(scan, "controller", holder, own)
            for method, traits in actions:
                if ("is", ("public",)) in traits:
                    _note(scan, "action", method, traits)


def _own_routing(scan: Scan, holder: Node, name: str, bases: str) -> None:
    """An attribute of the repository's own that gives a template, or a convention that may."""
    if re.search(r"ModelConvention\b|IApplicationModelProvider", bases):
        if "AttributeRouteModel" in scan.string(holder):
            scan.add_note("aspnet", "base", holder, (UNKNOWN,), "controllers")
    elif found := re.search(r"\b(?:Http(\w+)|Route)Attribute\b|IRouteTemplateProvider", bases):
        given = _TEMPLATE.search(scan.source, *holder.byte_range)
        template = given and value_at(scan.roots, given.end())
        texts = (name.removesuffix("Attribute"), found[1] or "", scan.text(template))
        scan.add_note("aspnet", "attribute", holder, *texts)


def _note(scan: Scan, kind: str, node: Node, traits: list[tuple[str, Text]]) -> None:
    at, texts = node.child_by_field_name("name") or node, (it for pair in traits for it in pair)
    scan.add_note("aspnet", kind, at, *texts, term=scan.defined(node))


def _traits(scan: Scan, node: Node, attributes: list[Invocation]) -> list[tuple[str, Text]]:
    """Pairs that `actions.Traits` describes."""
    traits: list[tuple[str, Text]] = [("is", (it,)) for it in sorted(modifiers(scan, node))]
    if child_of_type(node, "type_parameter_list") is not None:
        traits.append(("is", ("generic",)))
    names = (scan.string(it) for it, _ in parameters_in(node.child_by_field_name("parameters")))
    traits += [("is", ("given id",)) for it in names if it.lower() == "id"]
    for it in attributes:
        template, verbs = it.argument(0, "template"), list[str]()
        if it.name in _VERBS:
            verbs = [_VERBS[it.name]]
        elif it.name == "AcceptVerbs":
            template = it.named.get("Route")
            listed = (item for argument in it.arguments for item in items(scan, argument))
            verbs = [verb for item in listed if (verb := scan.literal(item))]
        if verbs and template is None:
            traits += [("verb", (verb,)) for verb in verbs]
        elif verbs:
            traits += [(f"route {verb}", scan.text(template)) for verb in verbs]
        elif it.name in ("Route", "RoutePrefix"):
            traits.append(("route ", ("",) if template is None else scan.text(template)))
        elif it.name in ("Area", "ActionName"):
            traits.append((it.name, scan.text(template)))
        elif it.name in _MARKS:
            traits.append(("mark", (it.name.removeprefix("Api"),)))
        else:
            traits.append((f"own {it.name}", scan.optional(it.argument(0))))
    return traits
