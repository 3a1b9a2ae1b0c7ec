"""What shows a struct to be a GORM model, and what its table is called."""

from __future__ import annotations

import re

from thrice.extractor.languages.go.frameworks.packages import Packages
from thrice.extractor.languages.go.nodes import core, slots
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of, node_at
from thrice.extractor.reading.records import UNKNOWN

_RETURN = re.compile(b"return")


def read(scan: Scan) -> None:
    def note(kind: str, term: int = UNKNOWN, *texts: Text) -> None:
        scan.add_note("gorm", kind, 0, *texts, term=term)

    found = Packages(scan).types(b"Model")
    marks = [(written, "keyed") for written, library, _ in found if library == "gorm"]
    for tag in re.finditer(rb'gorm:"([^"\n]*+)', scan.source):
        node = node_at(scan.roots, tag.start(), tag.start() + 1)
        if node is not None and "string" in node.type:
            marks.append((node, "keyed" if re.search(rb"(?i)primary_?key", tag[1]) else "tagged"))
    for struct, kind in dict.fromkeys((scan.enclosing(node), kind) for node, kind in marks):
        if struct:
            note(kind, struct)
    for call in scan.calls(b"AutoMigrate|CreateTable"):
        for argument in call.arguments if call.name == "AutoMigrate" or _is_gorm(scan) else ():
            note("migrated", scan.term(argument))
    for word in scan.words(rb"\) (TableName)\(\) string"):
        method = word.parent
        receivers = slots(method and method.child_by_field_name("receiver"))
        results = (it.next_named_sibling for it in _returns(scan, word))
        values = [value for result in results for value in children_of(result)]
        if receivers:
            name = scan.text(values[0]) if len(values) == 1 else (UNKNOWN,)
            note("named", scan.term(core(receivers[0][2])), name)
    if any(scan.words(rb"(SingularTable)(?:: ++|\()true")):
        note("singular")
    for word in scan.words(rb"(TablePrefix):"):
        value = word.parent and word.parent.next_named_sibling
        note("prefix", UNKNOWN, scan.text(value and value.named_child(0)))


def _is_gorm(scan: Scan) -> bool:
    return scan.imports("gorm.io/gorm", "github.com/jinzhu/gorm")


def _returns(scan: Scan, name: Node) -> list[Node]:
    start, end = (name.parent or name).byte_range
    spans = (it.span() for it in _RETURN.finditer(scan.source, start, end))
    return [it for span in spans if (it := node_at(scan.roots, *span)) and it.type == "return"]
