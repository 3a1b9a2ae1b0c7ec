"""Imports and exports, of ECMAScript modules and of CommonJS."""

import re
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from thrice.extractor.languages.javascript import calls
from thrice.extractor.languages.javascript.names import (
    COMPONENT,
    CONTROLLER,
    REGISTERED_NOTE,
    pascal_case,
)
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import NO_SYMBOL, STAR, WHOLE
from thrice.extractor.reading.scopes import Binding, Origin, Scope

# The specifier by which a CommonJS file names its own `exports`.
OWN_MODULE = ""
# Noted for a file of declarations only, whose names are global.
GLOBALS_NOTE = "globals"

_BIGINT = re.compile(rb"bigint(?<![\w$]bigint)(?![\w$])")
_DECLARATIONS = (
    "ambient_declaration",
    "interface_declaration",
    "type_alias_declaration",
    "comment",
)
# Exported values share this home: `exports.f` is not the `f` that the file may also declare.
_EXPORTS_HOME = -1
_ALIASES = ("identifier", "member_expression")
_REGISTRATION = re.compile(rb"""\.(?:register|component)(?=\(\s*["'])""")
# Finding a node by its offset takes as long as the tree is deep and wide.
_NAMES_SOUGHT = 2000
_TYPE = attrgetter("type")


def _unquoted(declarer: Declarer, node: Node) -> str:
    return declarer.string(node).strip("\"'`")


def _has_keyword(node: Node, keyword: str) -> bool:
    return keyword in map(_TYPE, node.children)


def program(declarer: Declarer, node: Node, captures: Captures) -> None:
    if b".register(" in declarer.source or b".component(" in declarer.source:
        _registrations(declarer, node)
    for method in names_at(declarer, node, calls.VISITS):
        calls.lend_elements(declarer, method)
    for found in islice(calls.TESTS.finditer(declarer.source, *node.byte_range), _NAMES_SOUGHT):
        name = node.descendant_for_byte_range(found.start() - 1, found.start())
        if name is not None and name.type == "identifier":
            calls.instance_test(declarer, name)
    # The grammar takes this keyword for the name of a type.
    for keyword in names_at(declarer, node, _BIGINT, "type_identifier"):
        declarer.claim_local(keyword)
    for field in names_at(declarer, node, calls.TAGS):
        calls.tag_test(declarer, field)
    for callee in names_at(declarer, node, calls.GUARDS):
        calls.guard_test(declarer, callee)
    is_declaring = all(statement.type in _DECLARATIONS for statement in node.named_children)
    if is_declaring and declarer.text(node).strip() == declarer.source.strip():
        declarer.exporting = range(node.end_byte)
        declarer.notes[GLOBALS_NOTE] = ()


def names_at(
    declarer: Declarer, root: Node, pattern: re.Pattern[bytes], bare: str = "identifier"
) -> Iterator[Node]:
    """The names that end where a pattern does. For a rare name, this is cheaper than a query."""
    for found in islice(pattern.finditer(declarer.source, *root.byte_range), _NAMES_SOUGHT):
        node = root.descendant_for_byte_range(found.end() - 1, found.end())
        kind = "property_identifier" if found[0].startswith(b".") else bare
        if node is not None and node.type == kind:
            yield node


def _registrations(declarer: Declarer, root: Node) -> None:
    """Stimulus's `application.register("a-b", C)` and Vue's `app.component("AB", C)`."""
    registered = []
    for method in names_at(declarer, root, _REGISTRATION):
        call = method.parent and method.parent.parent
        arguments = call.child_by_field_name("arguments") if call else None
        if arguments is not None and arguments.named_child_count == 2:
            key, value = arguments.named_children
            name, is_vue = _unquoted(declarer, key), declarer.text(method) == b"component"
            if value.type in _ALIASES:
                registered.append(COMPONENT + pascal_case(name) if is_vue else CONTROLLER + name)
                declarer.exports[registered[-1]] = _alias(value)
    if registered:
        earlier = declarer.notes.get(REGISTERED_NOTE, ())
        declarer.notes[REGISTERED_NOTE] = tuple(dict.fromkeys([*earlier, *registered]))


def augmentation(declarer: Declarer, node: Node, captures: Captures) -> None:
    """`declare module "./x"` adds types to another file, and so depends on it."""
    specifier = _unquoted(declarer, node)
    if specifier.startswith("."):
        declarer.add_import(specifier, "", node.start_byte, type_only=True)


def import_statement(declarer: Declarer, node: Node, captures: Captures) -> None:
    if not node.named_child_count:
        return
    clause, start = node.named_children[0], node.start_byte
    source = node.child_by_field_name("source") or clause.child_by_field_name("source")
    if source is None:
        return
    specifier, type_only = _unquoted(declarer, source), _has_keyword(node, "type")
    count = len(declarer.imports)
    for part in clause.named_children if clause.type.startswith("import_") else ():
        if part.type == "identifier":
            name = "default" if clause.type == "import_clause" else ""
            term = declarer.add_import(specifier, name, start, type_only=type_only)
            declarer.use_imported(part, term)
            declarer.bind_import(part, term)
        elif part.type == "namespace_import" and part.named_child_count:
            term = declarer.add_import(specifier, "", start, type_only=type_only)
            declarer.bind_import(part.named_children[-1], term)
        elif part.type == "named_imports":
            for local, term in _import_names(declarer, part, specifier, start, type_only):
                declarer.bind_import(local, term)
    if len(declarer.imports) == count:
        declarer.add_import(specifier, "", start, type_only=type_only)


def _import_names(
    declarer: Declarer, braces: Node, specifier: str, start: int, type_only: bool
) -> list[tuple[Node, int]]:
    """Import each name in `{a, b as c}`, and return what it is called here."""
    imported = []
    for entry in braces.named_children:
        name = entry.child_by_field_name("name")
        if name is not None:
            # Only the keyword `type` can stand before the name.
            is_type = type_only or name.start_byte > entry.start_byte
            term = declarer.add_import(
                specifier, _unquoted(declarer, name), start, type_only=is_type
            )
            declarer.use_imported(name, term)
            imported.append((entry.child_by_field_name("alias") or name, term))
    return imported


def export_statement(declarer: Declarer, node: Node, captures: Captures) -> None:
    source, declaration = (
        node.child_by_field_name("source"),
        node.child_by_field_name("declaration"),
    )
    if source is not None:
        _export_from(declarer, node, _unquoted(declarer, source))
    elif declarer.scopes.current.parent is not None:
        return  # All that a namespace declares is a member of it.
    elif declaration is not None:
        if _has_keyword(node, "default"):
            declarer.exports["default"] = _alias(declaration.child_by_field_name("name"))
        else:
            declarer.exporting = range(declaration.start_byte, declaration.end_byte)
    elif (value := node.child_by_field_name("value")) is not None:
        declarer.exports["default"] = _exported_value(declarer, b"default", value, value)
    elif _has_keyword(node, "=") and node.named_child_count:
        value = node.named_children[0]
        declarer.exports[WHOLE] = _exported_value(declarer, b"exports", value, value)
    else:
        _export_names(declarer, node)


def _export_names(declarer: Declarer, node: Node) -> None:
    for braces in node.named_children:
        for entry in braces.named_children:
            name, alias = entry.child_by_field_name("name"), entry.child_by_field_name("alias")
            if name is not None:
                declarer.exports[_unquoted(declarer, alias or name)] = _alias(name)
            if alias is not None:
                declarer.claim(alias)


def _export_from(declarer: Declarer, node: Node, specifier: str) -> None:
    clause, start, type_only = node.named_children[0], node.start_byte, _has_keyword(node, "type")
    named: list[tuple[Node, int]] = []
    if clause.type == "export_clause":
        named = _import_names(declarer, clause, specifier, start, type_only)
    elif clause.type == "namespace_export":
        named = [
            (clause.children[-1], declarer.add_import(specifier, "", start, type_only=type_only))
        ]
    else:
        # The grammar does not know `export type *`, and sets the keyword aside as an error.
        type_only = declarer.text(node).split(None, 2)[1:2] == [b"type"]
        declarer.add_import(specifier, STAR, start, type_only=type_only)
    for name, term in named:
        declarer.claim(name)
        if declarer.scopes.current.parent is None:
            declarer.exports[_unquoted(declarer, name)] = Binding(0, term)


def _alias(value: Node | None) -> Binding:
    return Binding(0, None, Origin(None, value))


def _exported_value(declarer: Declarer, name: bytes, place: Node, value: Node) -> Binding:
    """Export what a name or an import already means, or else a new definition."""
    value = final_value(declarer, value)
    if value.type in _ALIASES or required(declarer, value):
        return _alias(value)
    own_name = value.child_by_field_name("name") if value.id in declarer.nameless else None
    if own_name is not None and name in (b"default", b"exports"):
        name = declarer.text(own_name)
    origin = Origin(None, value)
    number = declarer.define_value(
        name, "variable", place.start_byte, origin, parent=NO_SYMBOL, home=_EXPORTS_HOME
    )
    return declarer.binding_of(number)


def is_the_module(declarer: Declarer, number: int) -> bool:
    """Whether a definition is what `module.exports` is set to."""
    name = declarer.drafts[number].path.encode()
    assigned = rb"module\.exports = %b(?![\w$.(])|\b%b = module\.exports = " % (
        (re.escape(name),) * 2
    )
    is_named = b"module.exports = " in declarer.source and re.search(assigned, declarer.source)
    return name == b"exports" or bool(is_named)


def final_value(declarer: Declarer, value: Node) -> Node:
    """The `c` of `a = b = (c)`."""
    for _ in range(limits.EXPRESSION_DEPTH):
        value = declarer.unwrap(value) or value
        inner = (
            value.child_by_field_name("right") if value.type == "assignment_expression" else None
        )
        if inner is None:
            break
        value = inner
    return value


def export_assigned(declarer: Declarer, assignment: Node) -> bool:
    """Handle `module.exports = x` and `exports.name = x`, and say whether it was one."""
    if not declarer.source.startswith((b"module.exports", b"exports."), assignment.start_byte):
        return False
    target, value = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
    name = target.child_by_field_name("property") if target is not None else None
    if target is None or name is None or value is None:
        return False
    holder = declarer.source[target.start_byte : name.start_byte]
    if holder not in (b"module.", b"module.exports.", b"exports."):
        return False
    declarer.claimed.add(target.start_byte)
    if b"exports" not in declarer.scopes.top.names:
        own = declarer.add_import(OWN_MODULE, "", target.start_byte, implied=True)
        declarer.bind(declarer.scopes.top, b"exports", Binding(0, own))
    if holder == b"module.":
        declarer.claim(name)
        if assignment.id not in declarer.settled:
            declarer.exports[WHOLE] = _exported_value(declarer, b"exports", target, value)
    elif declarer.text(final_value(declarer, value)) not in (b"void 0", b"undefined"):
        binding = _exported_value(declarer, declarer.claim(name), name, value)
        declarer.exports[declarer.string(name)] = binding
    return True


def export_through_variable(declarer: Declarer, name: Node, value: Node) -> Node:
    """In `var app = module.exports = {}` the variable is the module. Return what it holds."""
    link = declarer.unwrap(value)
    while link is not None and link.type == "assignment_expression":
        target = link.child_by_field_name("left")
        if target is not None and declarer.text(target) == b"module.exports":
            declarer.exports[WHOLE] = _alias(name)
            declarer.settled[link.id] = 0
            return final_value(declarer, value)
        link = declarer.unwrap(link.child_by_field_name("right"))
    return value


def _specifier(declarer: Declarer, call: Node) -> str | None:
    """The literal argument of `require(...)` or `import(...)`."""
    is_load = declarer.source.startswith((b"require(", b"import("), call.start_byte)
    if not is_load or call.type != "call_expression":
        return None
    callee, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    if callee is None or arguments is None or callee.type not in ("identifier", "import"):
        return None
    first = next((it for it in arguments.named_children if it.type != "comment"), None)
    if first is None or first.type not in ("string", "template_string"):
        return None
    specifier = _unquoted(declarer, first)
    return specifier if specifier and "${" not in specifier else None


def _add_load(declarer: Declarer, call: Node, specifier: str, name: str) -> int:
    is_dynamic = declarer.source.startswith(b"import", call.start_byte)
    is_type = is_dynamic and _stands_in_type(call)
    return declarer.add_import(
        specifier, name, call.start_byte, type_only=is_type, deferred=is_dynamic and not is_type
    )


def _stands_in_type(call: Node) -> bool:
    above = call.parent
    while above is not None and above.type == "member_expression":
        above = above.parent
    return above is not None and ("type" in above.type or above.type == "constraint")


def required(declarer: Declarer, call: Node) -> bool:
    """Record the import if this is a call of `require` or `import`, and say whether it is."""
    specifier = _specifier(declarer, call)
    if specifier is not None and call.id not in declarer.settled:
        declarer.settled[call.id] = _add_load(declarer, call, specifier, "")
    return specifier is not None


def bind_required(declarer: Declarer, scope: Scope, target: Node, value: Node) -> bool:
    """Bind `a = require("x")`, `a = require("x").b` or `{a, b: c} = require("x")` as imports."""
    if not declarer.source.startswith((b"require(", b"await import("), value.start_byte):
        return False
    picked = value.child_by_field_name("property")
    call = value if value.type == "call_expression" else first_named(value)
    specifier = _specifier(declarer, call) if call is not None else None
    if call is None or specifier is None:
        return False
    wanted: list[tuple[Node | None, Node | None]] = [(picked, target)]
    if target.type == "object_pattern" and picked is None:
        wanted = [
            (entry.child_by_field_name("key") or entry, entry.child_by_field_name("value") or entry)
            for entry in target.named_children
            if entry.type != "comment"
        ]
    is_plain = wanted and all(
        local is not None and "identifier" in local.type for _, local in wanted
    )
    if not is_plain or value.type not in (
        "call_expression",
        "member_expression",
        "await_expression",
    ):
        return False
    declarer.settled[call.id] = 0
    for name, local in wanted:
        term = _add_load(declarer, call, specifier, "" if name is None else declarer.string(name))
        if local is not None:
            declarer.use_imported(name or local, term)
            declarer.bind(scope, declarer.claim(local), Binding(local.start_byte, term, None, True))
    return True
