"""Define functions, variables, fields and macros, and note what is only declared."""

import re

from thrice.extractor.languages.c import literals
from thrice.extractor.languages.c.declarators import Declarator, unwrap
from thrice.extractor.languages.c.names import (
    dotted,
    exactly,
    home_scope,
    key_of,
    scope_key,
    spelled,
    steps_of,
)
from thrice.extractor.languages.c.preprocess import TEXT
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_IMPORT,
    AS_VALUE,
    FUNCTION,
    GLOBAL,
    ITEM,
    NO_SYMBOL,
    VARIABLE,
    Import,
)
from thrice.extractor.reading.scopes import BLOCK, MEMBERS, ROUTINE, TOP, Binding, Origin

_MACRO_WORD = re.compile(
    TEXT + rb"|(?P<before>(?:\.|->|::|#|\b(?:struct|union|enum)\b)[\s\\]*)?"
    rb"\b(?P<name>[A-Za-z_]\w*)(?=(?P<after>[ \t]*(?:\(|##))?)"
)
_KEYWORDS = (
    b"break case char const continue default do double else extern float for goto if inline int"
    b" long return short signed sizeof static switch typedef unsigned void volatile while"
)
_NO_NAMES = frozenset(_KEYWORDS.split())
_FIXTURE = re.compile(rb"(?:TEST_[FP]|TYPED_TEST)\((\w+),")
_OPENS_NAMESPACE = re.compile(rb"[\s\\]+namespace (\w+) ?\{")
_NO_DEFINITION = re.compile(rb"=\s*0\s*;\Z")


def define(declarer: Declarer, names: list[Node], nature: int, kind: str) -> int:
    """Define and export a name. One with a qualifier belongs to a class defined elsewhere."""
    scope = home_scope(declarer)
    declarer.claimed.update([name.start_byte for name in names[-1:] + names[-1].named_children])
    text, owner = dotted(declarer, names).encode(), scope.owner
    # Types have a home of their own, since a C function may share a tag's name.
    home = 2 * owner + (nature in (FUNCTION, VARIABLE))
    number = declarer.define(text, nature, kind, names[-1].start_byte, parent=owner, home=home)
    draft, binding = declarer.drafts[number], declarer.binding_of(number)
    if len(names) > 1:
        draft.name = dotted(declarer, names[-1:])
        _note_apart(declarer, owner, text)
    elif scope.sort == MEMBERS:
        declarer.drafts[owner].members[text] = binding
    elif scope.in_routine:
        declarer.bind(scope, text, binding)
    declarer.exports.setdefault(key_of(draft.path), binding)
    return number


def _note_apart(declarer: Declarer, owner: int, path: bytes) -> None:
    scope, written = scope_key(declarer, owner), path.decode("utf-8", "replace")
    declarer.notes[f"apart {scope} {written}"] = (scope, written)


def _words_before(declarer: Declarer, node: Node, declarator: Node) -> list[bytes]:
    return declarer.source[node.start_byte : declarator.start_byte].partition(b"{")[0].split()


def _note_linkage(declarer: Declarer, key: str, words: list[bytes]) -> None:
    scope = home_scope(declarer)
    is_unnamed_namespace = scope.parent is not None and scope.symbol == NO_SYMBOL
    if scope.sort == TOP and (b"static" in words or is_unnamed_namespace):
        declarer.notes[f"static {key}"] = ()


def _origin(declared: Node | None, found: Declarator) -> Origin:
    if declared is not None and declared.type == "placeholder_type_specifier":
        return Origin(None, found.value)
    if found.is_callable and found.parameters is None:
        return Origin()
    return Origin(declared, None, found.steps)


def function(declarer: Declarer, node: Node, captures: Captures) -> None:
    declarator, declared = node.child_by_field_name("declarator"), node.child_by_field_name("type")
    outer, found = home_scope(declarer), unwrap(declarator)
    if declarator is None or (outer.in_routine and outer.sort != MEMBERS):
        # Inside a function, this is a macro that loops.
        if declared is not None:
            declarer.roles[declared.end_byte] = AS_CALLEE
        return
    names = steps_of(found.name)
    if not names:
        declarer.enter(ROUTINE, node, NO_SYMBOL)
        return
    if (macro := _defining_macro(declarer, declared, found, names)) is not None:
        number = _made_by_macro(declarer, macro, declarator)
    else:
        kind = "method" if outer.sort == MEMBERS or len(names) > 1 else "function"
        number = define(declarer, names, FUNCTION, kind)
        declarer.drafts[number].origins.append(_origin(declared, found))
        key = key_of(declarer.drafts[number].path)
        _note_linkage(declarer, key, _words_before(declarer, node, declarator))
    scope, body = declarer.enter(ROUTINE, node, number), node.child_by_field_name("body")
    if scope is not None and body is not None:
        scope.body_start = body.start_byte
        if found.parameters is not None:
            scope.visible_from = found.parameters.start_byte


def _defining_macro(
    declarer: Declarer, declared: Node | None, found: Declarator, names: list[Node]
) -> Node | None:
    """The macro in `TEST(name) {`, which the grammar takes for a type or a function's name."""
    if not found.is_callable and names[-1].type != "operator_cast":
        return declared or names[0]
    is_bare = len(names) == 1 and (declared is None or declared.is_missing)
    return names[0] if is_bare and declarer.text(names[0]).isupper() else None


def _made_by_macro(declarer: Declarer, macro: Node, declarator: Node) -> int:
    declarer.roles[macro.end_byte] = AS_CALLEE
    head = declarer.source[macro.start_byte : declarator.end_byte][:200]
    for word in re.finditer(rb"(?<=\W)\w+", head):
        declarer.claimed.add(macro.start_byte + word.start())
    name, owner = b"".join(head.split()).replace(b".", b""), declarer.scopes.current.owner
    # The body of a GoogleTest case is a method of its fixture.
    fixture = _FIXTURE.match(name)
    path = name if fixture is None else b"%b.%b" % (fixture[1], name)
    number = declarer.define(path, FUNCTION, "function", macro.start_byte, parent=owner, home=-3)
    declarer.drafts[number].name = name.decode("utf-8", "replace")
    if fixture is not None:
        _note_apart(declarer, owner, path)
    return number


def parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    # The parameters of a prototype or a function pointer bind no names.
    _parameters(declarer, node, binds=node.start_byte == declarer.scopes.current.visible_from)


def _parameters(declarer: Declarer, listed: Node, binds: bool) -> None:
    names = declarer.scopes.current.names
    for node in listed.named_children:
        name, origin = node, Origin()
        if "type_parameter" in node.type:
            name = next((it for it in node.named_children if it.type == "type_identifier"), node)
        elif (found := unwrap(node.child_by_field_name("declarator"))).name is not None:
            name, origin = found.name, _origin(node.child_by_field_name("type"), found)
        if name.type.endswith("identifier"):
            text = declarer.claim_local(name)
            if binds:
                names[text] = [Binding(name.end_byte, None, origin, is_hoisted=False)]


def headed_block(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A lambda, a `catch` or a template: a block that starts with parameters."""
    head = node.child_by_field_name("declarator") or node
    listed = head.child_by_field_name("parameters")
    if declarer.enter(BLOCK, node, NO_SYMBOL) is not None and listed is not None:
        _parameters(declarer, listed, binds=True)


def _bind_local(declarer: Declarer, name: Node, origin: Origin) -> None:
    is_several = name.type == "structured_binding_declarator"
    for it in name.named_children if is_several else [name]:
        binding = Binding(it.start_byte, None, Origin() if is_several else origin, is_hoisted=False)
        declarer.bind(declarer.scopes.current, declarer.claim_local(it), binding)


def range_variable(declarer: Declarer, node: Node, captures: Captures) -> None:
    found = unwrap(node.child_by_field_name("declarator"))
    if found.name is not None:
        origin = _origin(node.child_by_field_name("type"), found)
        if origin.type is None:
            origin = Origin(None, node.child_by_field_name("right"), (ITEM,))
        _bind_local(declarer, found.name, origin)


def declaration(declarer: Declarer, node: Node, captures: Captures, is_cpp: bool = False) -> None:
    scope, declared = home_scope(declarer), node.child_by_field_name("type")
    is_local = scope.in_routine and scope.sort != MEMBERS
    declarators = node.children_by_field_name("declarator")
    words = _words_before(declarer, node, declarators[0]) if declarators else []
    for declarator in declarators:
        found = unwrap(declarator)
        if found.name is None or not (names := steps_of(found.name)):
            continue
        origin, is_function = _origin(declared, found), found.parameters is not None
        if is_cpp and declared is not None and not found.steps:
            has_arguments = found.value is not None and found.value.type.endswith("_list")
            if (has_arguments or (is_function and is_local)) and (written := steps_of(declared)):
                declarer.roles[written[-1].end_byte] = AS_CONSTRUCTOR
        if is_cpp and is_local and found.parameters is not None:
            # The grammar reads `Lock guard(mutex);` as a prototype.
            arguments = found.parameters.named_children
            declarer.roles.update({it.end_byte: AS_VALUE for it in arguments})
            is_function = False
        if is_function and declared is None and declarer.text(found.name).isupper():
            declarer.roles[found.name.end_byte] = AS_CALLEE
        elif is_function and _NO_DEFINITION.search(declarer.text(node)):
            declarer.drafts[define(declarer, names, FUNCTION, "method")].origins.append(origin)
        elif is_function or (b"extern" in words and found.value is None):
            _promise(declarer, names, words)
        elif is_local:
            _bind_local(declarer, found.name, origin)
        elif scope.sort != MEMBERS or scope.symbol != NO_SYMBOL:
            kind = "field" if scope.sort == MEMBERS or len(names) > 1 else "variable"
            draft = declarer.drafts[define(declarer, names, VARIABLE, kind)]
            draft.origins.append(origin)
            _note_linkage(declarer, key_of(draft.path), words)
        if found.value is not None and found.value.type == "initializer_list":
            literals.designators(declarer, found.value, origin)


def _promise(declarer: Declarer, names: list[Node], words: list[bytes]) -> None:
    """A declaration is no symbol, but a use of the definition that it stands for."""
    scope = home_scope(declarer)
    declarer.claimed.update([name.start_byte for name in names[-1:] + names[-1].named_children])
    holder = scope_key(declarer, scope.owner)
    if b"friend" in words:
        holder = holder.rpartition(".")[0]
    key = f"{holder}.{dotted(declarer, names)}".lstrip(".")
    declarer.notes[f"declared {key}"] = ()
    _note_linkage(declarer, key, words)
    term = exactly(declarer, key)
    declarer.extra_uses.append((names[-1].start_byte, term, AS_IMPORT))
    if scope.sort == MEMBERS and b"friend" not in words:
        members = declarer.drafts[scope.symbol].members
        members.setdefault(spelled(declarer, names[-1]), Binding(0, term, None, True))


def cpp_declaration(declarer: Declarer, node: Node, captures: Captures) -> None:
    declaration(declarer, node, captures, is_cpp=True)


def include(declarer: Declarer, node: Node, captures: Captures) -> None:
    path = node.child_by_field_name("path")
    if path is not None and (written := declarer.string(path).strip())[:1] in ('"', "<"):
        specifier = written.strip('"')
        declarer.imports.append(Import(specifier, "", declarer.line(node.start_byte)))


def macro(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A macro belongs to the file wherever it stands. Its body is read as words."""
    name, listed = node.child_by_field_name("name"), node.child_by_field_name("parameters")
    if name is None or name.is_missing:
        return
    text, start = declarer.claim(name), name.start_byte
    number = declarer.define(text, FUNCTION, "macro", start, parent=NO_SYMBOL, home=-4)
    declarer.exports[f"#{declarer.drafts[number].name}"] = declarer.binding_of(number)
    declarer.enter(BLOCK, node, number)
    if opened := _OPENS_NAMESPACE.match(declarer.source, name.end_byte, node.end_byte):
        declarer.notes.add("opened", opened[1].decode())
    own = {text, *map(declarer.claim, listed.named_children if listed else ())}
    for word in _MACRO_WORD.finditer(declarer.source, (listed or name).end_byte, node.end_byte):
        used, before, after = word["name"], word["before"], (word["after"] or b"").strip()
        if not used or used in own or used in _NO_NAMES or after == b"##":
            continue
        if before is None or before[:1].isalpha():
            term = declarer.terms.add(GLOBAL, 0, b"\0struct\0" + used if before else used)
            role = AS_CALLEE if after else AS_VALUE
            declarer.extra_uses.append((word.start("name"), term, role))
