"""Which variables, fields and parameters hold a router or a client."""

from __future__ import annotations

from thrice.extractor.languages.go.nodes import core, slots
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import RESULT, Router
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import FUNCTION, INSTANCE, MEMBER, NO_SYMBOL, UNKNOWN

# The most calls that are followed along one chain, or into one another's arguments.
CHAIN = 24
# The longest list of arguments, elements or parameters in which a position is looked for.
LISTED = 64

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal", "method_elem")


def holders(scan: Scan, written: Node) -> list[tuple[Node | None, Router]]:
    """The parameters, fields, variables, results or literals whose type is written here.

    Each comes with its name, if it has one.
    """
    declaration = written.parent
    if declaration is not None and declaration.type == "pointer_type":
        declaration = declaration.parent
    if declaration is None:
        return []
    kind, names = declaration.type, declaration.children_by_field_name("name")
    if kind == "composite_literal":
        return [(None, scan.value(declaration))]
    if kind in _FUNCTIONS:
        return _result(scan, declaration)
    if kind == "parameter_declaration":
        return _parameters(scan, declaration)
    names = [name for name in names if name.is_named]
    if kind == "var_spec":
        if scan.declared.scopes.at(written.start_byte).parent is not None:
            return [(it, _unassigned(declaration)) for it in names[:1]]
        return [(it, Router(scan.term(it))) for it in names if scan.term(it)]
    struct = scan.enclosing(written)
    if kind != "field_declaration" or not struct:
        return []
    fields = [(it, _member(scan, struct, it)) for it in names or written.named_children[-1:]]
    # A struct has the methods of what it embeds.
    return [*fields] if names else [*fields, (None, Router(struct))]


def field_of(scan: Scan, element: Node) -> Router | None:
    """The field that an element of a struct's literal sets.

    Without a key, the struct must be of this file.
    """
    literal = element.parent and element.parent.parent
    struct = scan.term(core(literal and literal.child_by_field_name("type")))
    if element.type == "keyed_element":
        return _member(scan, struct, element.named_children[0]) if struct else None
    members = draft.members if (draft := scan.draft(struct)) else {}
    pairs = zip(children_of(element.parent), members.values(), strict=False)
    return next((Router(field.term) for it, field in pairs if it == element and field.term), None)


def _member(scan: Scan, holder: int, name: Node) -> Router:
    return Router(scan.declared.terms.add(MEMBER, holder, scan.declared.text(name)))


def _result(scan: Scan, function: Node) -> list[tuple[Node | None, Router]]:
    term = scan.defined(function)
    return [(None, Router(term, RESULT))] if term else []


def _parameters(scan: Scan, declaration: Node) -> list[tuple[Node | None, Router]]:
    listed = declaration.parent
    function = listed and listed.parent
    if listed is None or function is None or function.type not in _FUNCTIONS:
        return []
    if listed.named_child_count > LISTED:
        return []
    own = [(at, name) for at, (it, name, _) in enumerate(slots(listed)) if it == declaration]
    if listed == function.child_by_field_name("parameters"):
        return [(name, scan.received(function, at)) for at, name in own if name is not None]
    is_first_result = listed == function.child_by_field_name("result") and own and not own[0][0]
    return _result(scan, function) if is_first_result else []


def function_around(scan: Scan, node: Node) -> int:
    owner = scan.owner(node)
    draft = None if owner == NO_SYMBOL else scan.declared.drafts[owner]
    return draft.term if draft is not None and draft.nature == FUNCTION else UNKNOWN


def value_of(scan: Scan, node: Node) -> Node | None:
    """The expression that gave a local its value, also in `var name Type = value`."""
    spec = _typed_local(scan, node)
    values = children_of(spec and spec.child_by_field_name("value"))
    return scan.assigned(node) or (values[0] if values else None)


def _typed_local(scan: Scan, node: Node) -> Node | None:
    """The `var name Type` that declares this local alone."""
    binding = scan.local(scan.bare(node))
    spec = binding and binding.origin and binding.origin.type and binding.origin.type.parent
    if not spec or spec.type != "var_spec":
        return None
    return spec if len(spec.children_by_field_name("name")) == 1 else None


def _unassigned(spec: Node) -> Router:
    return Router(UNKNOWN, f"var {spec.start_byte}")


def held(scan: Scan, node: Node) -> Router:
    """Like `scan.router`, but a receiver or a literal of one's own struct stands for the struct."""
    for _ in range(CHAIN):
        if (spec := _typed_local(scan, node)) is None:
            break
        if (value := value_of(scan, scan.bare(node))) is None:
            return _unassigned(spec)
        node = value
    router, term = scan.router(node), scan.term(node)
    is_instance = scan.declared.terms.parts(term)[0] == INSTANCE
    if is_instance and "#" not in router.slot and "." not in scan.written(term):
        value = scan.assigned(scan.bare(node))
        if value is None or scan.bare(value).type == "composite_literal":
            return Router(term)
    return router
