"""What one file says of the definition that a node makes, and of a variable's type."""

from __future__ import annotations

import re
from collections import defaultdict
from weakref import WeakKeyDictionary

from thrice.extractor.languages.jvm.frameworks.adapter import last_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.frameworks.locals import parameter_list
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of, node_at
from thrice.extractor.reading.records import CLASS, NO_SYMBOL, VARIABLE

_HOPS = 4
_LONGEST = 200
_LONGEST_LINE = 1000
_NAMED: WeakKeyDictionary[Scan, defaultdict[str, list[Draft]]] = WeakKeyDictionary()


def _by_name(scan: Scan) -> dict[str, list[Draft]]:
    if scan not in _NAMED:
        drafts = _NAMED[scan] = defaultdict(list)
        for draft in scan.declared.drafts:
            drafts[draft.name].append(draft)
    return _NAMED[scan]


def draft_of(scan: Scan, item: Node) -> Draft | None:
    """`item` is a declaration, or the name of one that the grammar misread."""
    number = scan.number_of(item)
    if number != NO_SYMBOL:
        return scan.declared.drafts[number]
    named = _by_name(scan).get(last_name(scan, item), ())
    return next((it for it in named if it.sites[0][1] == scan.line(item)), None)


def field_of(scan: Scan, node: Node) -> Draft | None:
    """The field of an enclosing class that `name` or `this.name` is."""
    name = last_name(scan, node)
    if scan.local(node) or node.end_byte - node.start_byte > len(name) + len("this.!!"):
        return None
    if scan.string(node).rstrip("!").removeprefix("this.") != name:
        return None
    owners, drafts = [scan.owner(node)], scan.declared.drafts
    while owners[-1] != NO_SYMBOL:
        owners.append(drafts[owners[-1]].parent)
    named = _by_name(scan).get(name, ())
    fields = [it for it in named if it.nature == VARIABLE and it.parent in owners]
    return min(fields, key=lambda it: owners.index(it.parent), default=None)


def _declared(scan: Scan, field: Draft) -> Node | None:
    """A field's type, or else its value. Its draft keeps only a term."""
    start, end = scan.declared.line_span(field.sites[0][1])
    spelled = re.compile(rb"\b%b\b" % re.escape(field.name.encode()))
    for found in spelled.finditer(scan.source, start, min(end, start + _LONGEST_LINE)):
        name = node_at(scan.roots, *found.span())
        holder = name and name.parent
        if holder is None or holder.parent is None:
            continue
        if holder.type == "variable_declarator":
            return holder.parent.child_by_field_name("type")
        if holder.type in ("variable_declaration", "class_parameter", "formal_parameter"):
            types = [it for it in children_of(holder) if "type" in it.type]
            return types[0] if types else children_of(holder.parent)[-1]
    return None


def type_name(scan: Scan, node: Node) -> str:
    """A variable's type as it is written, then the calls that lead from it to the value."""
    names: list[str] = []
    for _ in range(_HOPS):
        steps = scan.chain(node)
        names[:0] = [step.name for step in steps]
        start = steps[0].receiver if steps else node
        if start is None:
            break
        field, binding = field_of(scan, start), scan.local(start)
        value = binding.origin.value if binding and binding.origin else None
        value = _declared(scan, field) if field else value
        if value is None or "type" in value.type:
            names.insert(0, scan.string(value or start)[:_LONGEST].rstrip("?"))
            break
        node = value
    return ".".join(names)


def member_of(scan: Scan, item: Node) -> tuple[Draft, str] | None:
    """The class that a declaration is, or else its class and `name/parameters`."""
    draft = draft_of(scan, item)
    if draft is None or draft.nature == CLASS:
        return (draft, "") if draft else None
    if draft.parent == NO_SYMBOL:
        return None
    count = sum(it.type.endswith("parameter") for it in children_of(parameter_list(item)))
    return scan.declared.drafts[draft.parent], f"{draft.name}/{count}"


def is_abstract(scan: Scan, item: Node) -> bool:
    # Kotlin's grammar can read `annotation class Name` as an expression of three words.
    if item.parent is not None and item.parent.type == "infix_expression":
        return scan.string(item.parent.children[0]) in ("annotation", "abstract")
    modifiers = [
        it for child in item.children if child.type == "modifiers" for it in child.children
    ]
    words = [*item.children, *modifiers, *(it.children[0] for it in modifiers if it.child_count)]
    return any(
        it.type in ("abstract", "interface", "@interface", "annotation") and not it.is_named
        for it in words
    )
