"""Spring's annotated controllers and clients, and its functional routes."""

from __future__ import annotations

import re

from thrice.extractor.languages.jvm.frameworks import spring_functional
from thrice.extractor.languages.jvm.frameworks.adapter import (
    VERBS,
    annotation_at,
    element,
    elements,
    listed,
    verb,
)
from thrice.extractor.languages.jvm.frameworks.types import draft_of, is_abstract, member_of
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import CLASS, UNKNOWN

_MAPPINGS = rb"(?:Request|Http|Get|Post|Put|Patch|Delete)(?:Mapping|Exchange)"
_LIBRARIES = ("org.springframework.", "java.", "javax.", "jakarta.", "io.swagger.", "lombok.")
_JAVA_MARKS = ("Override", "Deprecated", "SuppressWarnings", "Retention", "Target", "Documented")
_STEREOTYPE = re.compile("Controller|Component")


def read(scan: Scan) -> None:
    for it, item in scan.annotations(_MAPPINGS):
        _mapping(scan, it, item)
    for it, item in scan.annotations(rb"\w{0,40}Controller|FeignClient"):
        draft = draft_of(scan, item)
        if draft is None or draft.nature != CLASS:
            continue
        if it.name == "FeignClient":
            named = (
                element(scan, it, *names) for names in (("name", "value"), ("url",), ("path",))
            )
            texts = map(scan.optional, named)
            scan.add_note("spring", "feign", it.word, *texts, term=draft.term)
        else:
            kind = "stereotype" if is_abstract(scan, item) else "controller"
            scan.add_note("spring", kind, it.word, it.name, term=draft.term)
    _marks(scan)
    _aliases(scan)
    for call in scan.calls(b"addPathPrefix"):
        if len(call.arguments) == 2:
            _path_prefix(scan, call)
    if b".function.server" in scan.source or b".servlet.function" in scan.source:
        spring_functional.read(scan)


def _mapping(scan: Scan, annotation: Invocation, item: Node) -> None:
    place, name = member_of(scan, item), annotation.name
    if place is None:
        return
    holder, member = place
    methods = [name.removesuffix("Mapping").removesuffix("Exchange").upper()]
    if methods[0] not in VERBS:
        methods = [verb(scan, it) for it in elements(scan, annotation, "method")]
    paths = map(
        scan.text, elements(scan, annotation, "value", "path", "url")[: limits.ROUTER_PREFIXES]
    )
    kind = "mapping" if name.endswith("Mapping") else "exchange"
    texts = ((member,), (" ".join(methods),), *paths)
    scan.add_note("spring", kind, annotation.word, *texts, term=holder.term)


def _marks(scan: Scan) -> None:
    """An annotation of the repository's own may stand for a mapping or for `@RestController`."""
    for it, item in scan.annotations(rb"[A-Z]\w*+"):
        term = scan.term(it.word)
        if it.name in _JAVA_MARKS or scan.written(term).startswith(_LIBRARIES):
            continue
        if place := member_of(scan, item):
            pairs = [
                text
                for name in ["value"] * bool(it.arguments) + list(it.named)
                for value in elements(scan, it, name)[: limits.ROUTER_PREFIXES]
                for text in ((name,), _value(scan, value))
            ]
            holder, mark = place[0].term, Router(term, "type")
            scan.add_note("spring", "marked", it.word, place[1], *pairs, term=holder, router=mark)
            if not place[1] and is_abstract(scan, item):
                scan.add_note("spring", "abstract", it.word, term=holder)


def _value(scan: Scan, node: Node) -> Text:
    return (name,) if (name := verb(scan, node)) else scan.text(node)


def _aliases(scan: Scan) -> None:
    """The elements of a composed annotation that stand for those of a mapping."""
    for word in scan.words(rb"@(?:get:)?(AliasFor)\b"):
        marked = annotation_at(scan, word)
        if marked is None:
            continue
        it, item = marked
        name = item.child_by_field_name("name") or next(
            (child for child in item.children if child.type == "simple_identifier"), None
        )
        target = scan.literal(element(scan, it, "attribute", "value")) or scan.string(name)
        owner = scan.string(element(scan, it, "annotation"))
        if target in ("value", "path", "method") and not _STEREOTYPE.search(owner):
            last = item.children[-1] if item.type == "class_parameter" else None
            default = item.child_by_field_name("value") or last
            is_given = default is not None and "type" not in default.type
            values = [_value(scan, one) for one in listed(scan, default)] if is_given else []
            holder = _class_around(scan, item)
            scan.add_note("spring", "alias", word, scan.string(name), target, *values, term=holder)


def _class_around(scan: Scan, node: Node) -> int:
    holder = node.parent
    while holder is not None and not holder.type.endswith(
        ("type_declaration", "class_declaration")
    ):
        holder = holder.parent
    return scan.defined(holder) if holder else UNKNOWN


def _path_prefix(scan: Scan, call: Invocation) -> None:
    """`addPathPrefix(prefix, predicate)`. A predicate that is not understood has no name."""
    prefix, predicate = scan.text(call.arguments[0]), scan.bare(call.arguments[1])
    predicate = scan.assigned(predicate) or predicate
    while predicate.type in ("lambda_expression", "lambda_literal", "statements"):
        predicate = (children_of(predicate) or [call.word])[-1]
    test = scan.call(predicate)
    name = test.name if test else "forAnyHandlerType" if scan.string(predicate) == "true" else ""
    arguments: list[Node | None] = [*test.arguments] if test and test.arguments else [None]
    for given in arguments:
        word = given
        while word is not None and word.named_child_count and "string" not in word.type:
            word = word.named_children[0]
        is_class = given is not None and "class" in scan.string(given) and word != given
        mark = Router(scan.term(word), "type") if is_class and scan.term(word) else None
        value = scan.string(word) if is_class else scan.text(given)
        scan.add_note("spring", "prefix", call.word, prefix, name, value, router=mark)
