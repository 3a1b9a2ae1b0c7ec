"""The fields that an initializer's designators name."""

from thrice.extractor.languages.c.declarators import unwrap
from thrice.extractor.languages.c.names import steps_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import AS_CONSTRUCTOR, AS_VALUE, ITEM
from thrice.extractor.reading.scopes import Origin

_LONGEST = 12


def designators(declarer: Declarer, values: Node, origin: Origin) -> None:
    if len(origin.steps) > _LONGEST or b"." not in declarer.text(values):
        return
    for element in values.named_children:
        steps, value = (*origin.steps, ITEM), element
        if element.type == "initializer_pair":
            steps, value = origin.steps, element.named_children[-1]
            for designator in element.children_by_field_name("designator"):
                name = first_named(designator) if designator.type == "field_designator" else None
                steps = (*steps, ITEM if name is None else declarer.text(name))
                if name is not None:
                    field = Origin(origin.type, None, steps)
                    declarer.extra_uses.append((name.start_byte, field, AS_VALUE))
        if value.type == "initializer_list":
            designators(declarer, value, Origin(origin.type, None, steps))


def construction(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A compound literal, or `new`."""
    written, values = node.child_by_field_name("type"), node.child_by_field_name("value")
    steps: AccessPath = ()
    if written is not None and written.type == "type_descriptor":
        steps = unwrap(written.child_by_field_name("declarator")).steps
        written = written.child_by_field_name("type")
    if not steps and (names := steps_of(written)):
        declarer.roles[names[-1].end_byte] = AS_CONSTRUCTOR
    if values is not None:
        designators(declarer, values, Origin(written, None, steps))
