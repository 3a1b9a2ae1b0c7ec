"""What one file says of the definition that a node makes, and of a variable's type."""

from __future__ import annotations

from collections import defaultdict
from weakref import WeakKeyDictionary

from tree_sitter import Node

from thrice.extractor.languages.jvm.frameworks.nodes import chain, last_name
from thrice.extractor.reading.declarations import Draft
from thrice.extractor.reading.records import NO_SYMBOL, VARIABLE
from thrice.extractor.services.scan import Scan

_HOPS = 4
_LONGEST = 200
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


def type_name(scan: Scan, node: Node) -> str:
    """A variable's type as it is written, then the calls that lead from it to the value."""
    names: list[str] = []
    for _ in range(_HOPS):
        steps = chain(scan, node)
        names[:0] = [step.name for step in steps]
        start = steps[0].receiver if steps else node
        if start is None:
            break
        field, binding = field_of(scan, start), scan.local(start)
        origins = field.origins if field else [binding.origin] if binding and binding.origin else []
        value = origins[0].value if origins else None
        if not isinstance(value, Node) or "type" in value.type:
            written = value if isinstance(value, Node) else start
            names.insert(0, scan.string(written)[:_LONGEST].rstrip("?"))
            break
        node = value
    return ".".join(names)
