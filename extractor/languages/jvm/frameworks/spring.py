"""Spring's annotated controllers and clients, and its functional routes."""

from __future__ import annotations

from tree_sitter import Node

from thrice.extractor.languages.jvm.frameworks.adapter import VERBS, element, elements, verb
from thrice.extractor.languages.jvm.frameworks.types import draft_of
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.records import Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import CLASS, MEMBER, NO_SYMBOL, UNKNOWN

_MAPPINGS = rb"(?:Request|Http|Get|Post|Put|Patch|Delete)(?:Mapping|Exchange)"
_NESTING = ("nest", "andNest", "path")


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
            kind = "stereotype" if _is_abstract(item) else "controller"
            scan.add_note("spring", kind, it.word, term=draft.term)
    if {note.kind for note in scan.wiring.notes} == {"mapping"}:
        # An annotation of the repository's own may stand for `@RestController`.
        for it, item in scan.annotations(rb"[A-Z]\w*+"):
            draft = draft_of(scan, item)
            if draft is not None and draft.nature == CLASS and not _is_abstract(item):
                mark = Router(scan.term(it.word), "type")
                scan.add_note("spring", "marked", it.word, term=draft.term, router=mark)
    if b".function.server" in scan.source or b".servlet.function" in scan.source:
        for call in scan.calls("|".join(VERBS).encode()):
            _functional(scan, call)


def _is_abstract(item: Node) -> bool:
    modifiers = [
        it for child in item.children if child.type == "modifiers" for it in child.children
    ]
    words = [*item.children, *modifiers, *(it.children[0] for it in modifiers if it.child_count)]
    return any(
        it.type in ("abstract", "interface", "@interface", "annotation") and not it.is_named
        for it in words
    )


def _mapping(scan: Scan, annotation: Invocation, item: Node) -> None:
    draft, name = draft_of(scan, item), annotation.name
    if draft is None:
        return
    methods = [name.removesuffix("Mapping").removesuffix("Exchange").upper()]
    if methods[0] not in VERBS:
        methods = [verb(scan, it) for it in elements(scan, annotation, "method")]
    holder, member = draft, ""
    if draft.nature != CLASS:
        if draft.parent == NO_SYMBOL:
            return
        listed = children_of(parameter_list(item))
        count = sum(it.type.endswith("parameter") for it in listed)
        holder, member = scan.declared.drafts[draft.parent], f"{draft.name}/{count}"
    paths = map(
        scan.text, elements(scan, annotation, "value", "path", "url")[: limits.ROUTER_PREFIXES]
    )
    kind = "mapping" if name.endswith("Mapping") else "exchange"
    texts = ((member,), (" ".join(methods),), *paths)
    scan.add_note("spring", kind, annotation.word, *texts, term=holder.term)


def _functional(scan: Scan, call: Invocation) -> None:
    """`GET(path, handler)` on a builder or in the DSL, or `route(GET(path), handler)`."""
    if not call.arguments:
        return
    first, handler = call.arguments[0], call.arguments[-1]
    has_path = not (first.type.startswith("lambda") or first.type.endswith("_reference"))
    if has_path and len(call.arguments) == 1:
        around = scan.call_taking(scan.outermost(call).node)
        if around is None or around.name not in ("route", "andRoute"):
            return
        handler = around.arguments[-1]
    inner = scan.call(first)
    has_path &= inner is None or inner.name not in ("accept", "contentType", "queryParam")
    path: Text = scan.text(first) if has_path else ()
    for prefix in _prefixes(scan, call.node):
        path = (*prefix, "/", *path) if path else prefix
    term = _referred(scan, handler)
    scan.add_route("spring", Router(), call.name, path or ("",), call.word, term)


def _referred(scan: Scan, node: Node) -> int:
    if node.type != "method_reference":
        return scan.term(node) if node.type != "lambda_literal" else UNKNOWN
    holder, name = node.children[0], node.children[-1]
    return scan.declared.terms.add(MEMBER, scan.term(holder), scan.declared.text(name))


def _prefixes(scan: Scan, node: Node) -> list[Text]:
    """The prefixes that the calls around a node give it, innermost first."""
    found, start = [], node.start_byte
    for _ in range(limits.SCOPE_DEPTH):
        if node.parent is None:
            break
        node = node.parent
        call = scan.call(node)
        if call is None or call.name not in _NESTING or not call.arguments:
            continue
        if start < call.arguments[-1].start_byte:
            continue
        predicate = call.arguments[0] if len(call.arguments) > 1 else call.receiver
        steps = scan.chain(predicate)
        if predicate is not None and (call.name == "path" or not steps):
            predicate = scan.bare(predicate)
            if predicate.type == "infix_expression":
                predicate = predicate.children[0]
            if scan.call(predicate) is None:
                found.append(scan.text(predicate))
        else:
            steps += [it for step in steps for arg in step.arguments for it in scan.chain(arg)]
            found += [
                scan.text(it.arguments[0]) for it in steps if it.name == "path" and it.arguments
            ]
    return found
