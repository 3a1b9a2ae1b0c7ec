"""Where C# uses a name, and the hook behind each capture."""

from functools import partial

from thrice.extractor.languages.dotnet.csharp import branches, members, namespaces, variables
from thrice.extractor.languages.dotnet.csharp.context import context_of
from thrice.extractor.languages.dotnet.csharp.values import FORMS, target_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_KEY,
    AS_TYPE,
    AS_VALUE,
    LABEL,
)
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.scopes import Origin, look_up
from thrice.extractor.reading.syntax import Syntax

_HOLDING_TYPES = (
    "type_argument_list nullable_type array_type base_list qualified_name using_directive"
    " explicit_interface_specifier attribute"
)
_TYPE_PARENTS = frozenset(_HOLDING_TYPES.split())
_TYPE_FIELDS = {"method_declaration": "returns", "as_expression": "right", "is_expression": "right"}
# A name at the start of one of these, before `=` or `:`, is a member of something else.
_LABELLED = frozenset(
    {
        "argument",
        "attribute_argument",
        "anonymous_object_creation_expression",
        "assignment_expression",
        "labeled_statement",
        "subpattern",
        "with_initializer",
    }
)
_NO_USES = ("preproc", "goto_statement", "extern_alias_directive", "tuple_element")


def _role(declarer: Declarer, node: Node, parent: Node, sort: str) -> int:
    if sort in ("object_creation_expression", "attribute"):
        return AS_CONSTRUCTOR
    if sort in _TYPE_PARENTS or parent.child_by_field_name(_TYPE_FIELDS.get(sort, "type")) == node:
        return AS_TYPE
    return AS_CALLEE if sort == "invocation_expression" else AS_VALUE


def _name(declarer: Declarer, node: Node, captures: Captures) -> None:
    start = node.start_byte
    if start in declarer.claimed:
        return
    name = declarer.source[start : node.end_byte]
    binding = look_up(declarer.scopes.current, name, start)
    is_local = binding is not None and not binding.is_linked
    if is_local:
        declarer.locals.append(start)
    # A local may share its name with a type or a member only if it is spelled like one.
    if (is_local and not name[:1].isupper()) or name in (b"", b"_", b"nameof", b"global"):
        return
    parent = node.parent
    if parent is not None and parent.type in ("generic_name", "alias_qualified_name"):
        node, parent = parent, parent.parent
    if parent is None:
        return
    sort, context = parent.type, context_of(declarer)
    if sort in _LABELLED and _use_label(declarer, node, parent):
        return
    role = _role(declarer, node, parent, sort)
    if role in (AS_TYPE, AS_CONSTRUCTOR):
        context.type_names.add(start)
        if sort == "attribute":
            context.attributes.add(start)
    elif sort.startswith(_NO_USES) or sort == "ERROR":
        return
    elif sort in ("member_access_expression", "constant_pattern") or _is_in_nameof(declarer, start):
        context.qualifiers.add(start)
    if not is_local:
        role = declarer.roles.get(node.end_byte, role)
        declarer.extra_uses.append((start, Origin(None, node), role))


def _is_in_nameof(declarer: Declarer, start: int) -> bool:
    return declarer.source.endswith(b"nameof(", 0, start)


def _use_label(declarer: Declarer, name: Node, parent: Node) -> bool:
    """Deal with the `A` of `new T { A = 1 }`, `x is T { A: 1 }` or `F(A: 1)`, if it is one."""
    after = declarer.source[name.end_byte : name.end_byte + 40].lstrip()
    if not after.startswith((b"=", b":")) or after.startswith((b"==", b"=>")):
        return False
    sort, outer = parent.type, parent.parent
    holder = None
    if outer is None:
        return False
    if sort == "assignment_expression":
        if outer.type != "initializer_expression":
            return False
        holder = outer
    elif sort == "subpattern":
        holder = outer.parent and outer.parent.child_by_field_name("type")
    elif sort == "attribute_argument" and after.startswith(b"="):
        holder = outer.parent and outer.parent.child_by_field_name("name")
    elif sort == "with_initializer":
        holder = outer.child(0)
    else:
        if sort == "argument" and (call := outer.parent) is not None:
            callee = call.child_by_field_name("function") or call
            term = partial(_labelled, callee, declarer.text(name))
            declarer.late_uses.append((name.start_byte, term, AS_KEY))
        return True
    origin = Origin(None, holder, (declarer.text(name),))
    declarer.extra_uses.append((name.start_byte, origin, AS_VALUE))
    return True


def _labelled(callee: Node, name: bytes, expressions: Expressions) -> int:
    return expressions.terms.add(LABEL, expressions.term(callee), name)


def _member(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.is_missing or name.start_byte in declarer.claimed:
        return
    start, end = name.byte_range
    declarer.claimed.add(start)
    role = AS_CALLEE if declarer.source.startswith(b"(", end) else AS_VALUE
    if node.type == "qualified_name" and (parent := node.parent) is not None:
        role = declarer.roles.get(end, _role(declarer, node, parent, parent.type))
        if parent.type == "attribute":
            context_of(declarer).attributes.add(start)
    elif declarer.source.endswith((b".Value", b".Result"), 0, end):
        node = name.prev_sibling or node
    declarer.extra_uses.append((start, Origin(None, node), role))


def _new(declarer: Declarer, node: Node, captures: Captures) -> None:
    made = target_type(declarer, node)
    if made is not None:
        declarer.extra_uses.append((node.start_byte, Origin(None, made), AS_CONSTRUCTOR))


SYNTAX = Syntax(
    forms=FORMS,
    hooks={
        "block": variables.block,
        "closure": variables.closure,
        "function": members.function,
        "local": variables.local,
        "loop": variables.loop,
        "member": _member,
        "name": _name,
        "namespace": namespaces.namespace,
        "new": _new,
        "property": members.property_,
        "type": members.type_,
        "using": namespaces.using,
        "variables": members.variables,
    },
    prepare=branches.prepare,
    member_reach=MemberReach.METHODS_TOO,
)
