"""How names, types and expressions become terms."""

import re
from collections.abc import Mapping

from thrice.extractor.languages.dotnet.csharp.context import STATIC, ask, context_of, key_of
from thrice.extractor.languages.dotnet.nodes import TYPE_MARK, plain_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.overloads import shape_of
from thrice.extractor.reading.records import (
    ELEMENT,
    INSTANCE,
    ITEM,
    KEYED,
    LITERAL,
    MANY,
    MEMBER,
    OR_INSIDE,
    PARAMETER,
    PREFERRED,
    SUPER,
    SYMBOL,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Binding, Scope, look_up


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


_DOTTED = re.compile(rb"\w+\.(\w+)")
_SEQUENCES = _words(
    b"List IList IReadOnlyList IEnumerable IAsyncEnumerable ICollection IReadOnlyCollection"
    b" Collection ObservableCollection HashSet ISet Queue Stack IQueryable DbSet ImmutableArray"
    b" ImmutableList Span ReadOnlySpan IOrderedEnumerable"
)
# These wrap their last type argument, which is reached by an index, `await` or `.Value`.
_HOLDERS = _words(
    b"Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary SortedDictionary Task"
    b" ValueTask Lazy IOptions"
)
_FILTERS = _words(
    b"Where OrderBy OrderByDescending ThenBy ThenByDescending Skip Take Distinct Reverse Concat"
    b" ToList ToArray ToHashSet AsEnumerable AsQueryable AsNoTracking Include"
)
_PICKERS = _words(
    b"First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt Find MinBy MaxBy"
    b" Peek Pop Dequeue"
)
# Methods of the usual libraries that return their type argument.
_CASTS = _words(
    b"GetService GetRequiredService Deserialize DeserializeObject IsType CreateInstance"
)
_LITERALS = (
    "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression"
    " integer_literal real_literal boolean_literal character_literal predefined_type"
    " typeof_expression"
)


def _type(expressions: Expressions, key: bytes, offset: int) -> int:
    declared = expressions.declared
    scope, context = declared.scopes.at(offset), context_of(declared)
    if offset in context.attributes and not key.endswith(b"Attribute"):
        key += b"Attribute"
    binding = look_up(scope, key + TYPE_MARK, offset)
    if binding is not None and not _is_within(_source_of(binding), offset):
        return expressions.bound(binding)
    body, namespace = context.place(scope)
    name = key.decode("utf-8", "replace")
    term = ask(declared, f"type {namespace} {name}", name)
    # A nested type may be inherited, but not by the list of bases itself.
    if body is not None and offset >= body.start and (body.is_partial or body.first_base):
        term = declared.terms.either(term, declared.terms.add(MEMBER, scope.receiver, key))
    for outer in _outer_types(declared, scope):
        term = declared.terms.either(term, declared.terms.add(MEMBER, outer, key))
    return term


def _outer_types(declared: Declarations, scope: Scope | None) -> list[int]:
    """The types around the innermost one that may have members which this file does not show."""
    types, found = context_of(declared).types, []
    while scope is not None:
        if (body := types.get(id(scope))) is not None:
            found.append(scope.receiver if body.is_partial or body.first_base else UNKNOWN)
        scope = scope.parent
    return [it for it in found[1:] if it]


def _source_of(binding: Binding) -> Node | None:
    return None if binding.origin is None else binding.origin.value


def _is_within(node: Node | None, offset: int) -> bool:
    return node is not None and node.start_byte <= offset < node.end_byte


def _named(expressions: Expressions, key: bytes, offset: int) -> int:
    declared, terms = expressions.declared, expressions.terms
    scope, context = declared.scopes.at(offset), context_of(declared)
    if offset in context.type_names:
        return _type(expressions, key, offset)
    binding = look_up(scope, key, offset)
    if binding is not None:
        term, written = expressions.bound(binding), context.member_types.get(binding.term or 0)
        after = written and offset in context.qualifiers and _DOTTED.match(declared.source, offset)
        if written and after and declared.text(written) == key:
            # A property may be named as its type, which `Color.Red` then means.
            static = terms.add(MEMBER, _type(expressions, key, offset), STATIC + after[1])
            return terms.add(PREFERRED, term, static)
        return term
    namespace, name = context.place(scope)[1], key.decode("utf-8", "replace")
    sort = "qualifier" if offset in context.qualifiers else "value"
    holder = terms.either(ask(declared, f"{sort} {namespace} {name}"), scope.receiver or LITERAL)
    term = terms.add(MEMBER, holder, key)
    for outer in _outer_types(declared, scope):
        term = terms.add(OR_INSIDE, term, terms.add(MEMBER, outer, key))
    return term


def _name(expressions: Expressions, node: Node) -> int:
    start, end = node.byte_range
    return _named(expressions, expressions.declared.source[start:end].removeprefix(b"@"), start)


def _generic(expressions: Expressions, node: Node) -> int:
    declared, terms, start = expressions.declared, expressions.terms, node.start_byte
    name, context = declared.text(node.children[0]), context_of(declared)
    if start not in context.type_names and start not in context.qualifiers:
        return _named(expressions, name, start)
    own = _type(expressions, key_of(declared, node), start)
    if (name in _SEQUENCES or name in _HOLDERS) and node.end_byte not in declared.roles:
        held = terms.apply(INSTANCE, forms.last_child(expressions, node.children[-1]))
        return terms.either(own, terms.add(MANY if name in _SEQUENCES else KEYED, held))
    return own


def _rooted(expressions: Expressions, node: Node) -> int:
    name = key_of(expressions.declared, node.children[-1]).decode("utf-8", "replace")
    return ask(expressions.declared, f"type  {name}", name)


def receiver_of(node: Node) -> Node | None:
    """What stands before the dot. For `a?.b`, the grammar puts it outside the node."""
    if node.type != "member_binding_expression":
        return node.child(0)
    outer = node.parent
    while outer is not None and outer.start_byte == node.start_byte:
        outer = outer.parent
    is_conditional = outer is not None and outer.type == "conditional_access_expression"
    return outer.child(0) if outer is not None and is_conditional else None


def written_type(declared: Declarations, receiver: Node) -> Node | None:
    if receiver.type != "identifier":
        return receiver.child_by_field_name("type")
    offset = receiver.start_byte
    binding = look_up(declared.scopes.at(offset), declared.text(receiver), offset)
    if binding is None or binding.origin is None or binding.origin.value is None:
        return context_of(declared).member_types.get((binding and binding.term) or UNKNOWN)
    value = binding.origin.value
    return value if binding.origin.steps == (INSTANCE,) else value.child_by_field_name("type")


def _extended(expressions: Expressions, node: Node, receiver: Node, name: bytes) -> int:
    """Ask for an extension method on a type of a library, which only its name can match."""
    declared, call = expressions.declared, node.next_sibling
    scope = declared.scopes.at(node.start_byte)
    written = written_type(declared, receiver)
    is_untyped_name = written is None and receiver.type == "identifier"
    if is_untyped_name and look_up(scope, declared.text(receiver), receiver.start_byte) is None:
        return UNKNOWN
    extended = "" if written is None else plain_name(declared, written)
    if extended and (bound := look_up(scope, extended.encode() + TYPE_MARK, node.start_byte)):
        constraint = _source_of(bound)
        extended = "" if constraint is None else plain_name(declared, constraint)
    count = call.child_count // 2 - (call.child_count == 2) if call else 0
    namespace, method = context_of(declared).place(scope)[1], name.decode("utf-8", "replace")
    return ask(declared, f"extension {namespace} {method} {extended} {count}")


def _member(expressions: Expressions, node: Node) -> int:
    declared, terms = expressions.declared, expressions.terms
    receiver, name = receiver_of(node), node.child_by_field_name("name")
    if name is None:
        return UNKNOWN
    holder, key = expressions.term(receiver), key_of(declared, name)
    if name.start_byte in context_of(declared).attributes and not key.endswith(b"Attribute"):
        key += b"Attribute"
    elif node.type != "qualified_name" and declared.source.startswith(b"(", node.end_byte):
        key = key.partition(b"`")[0]
        if receiver is not None:
            holder = terms.either(_extended(expressions, node, receiver, key), holder)
    return terms.add(MEMBER, holder, key)


def _member_value(expressions: Expressions, node: Node) -> int:
    term, source = _member(expressions, node), expressions.declared.source
    if source.endswith((b".Value", b".Result"), 0, node.end_byte):
        held = expressions.terms.apply(ITEM, expressions.term(receiver_of(node)))
        return expressions.terms.either(term, held)
    return term


def _of_type_argument(expressions: Expressions, method: Node) -> int:
    name = expressions.declared.text(method.children[0])
    if name not in _CASTS and name not in (b"OfType", b"Cast"):
        return UNKNOWN
    made = expressions.terms.apply(INSTANCE, forms.last_child(expressions, method.children[-1]))
    return made if name in _CASTS else expressions.terms.apply(MANY, made)


def _call(expressions: Expressions, node: Node) -> int:
    terms, callee = expressions.terms, node.child_by_field_name("function")
    listed = node.child_by_field_name("arguments")
    count = 0 if listed is None else listed.child_count // 2 - (listed.child_count == 2)
    result = terms.call(
        expressions.term(callee),
        shape_of(expressions.declared.source, (listed or node).start_byte, count),
    )
    method = callee and callee.child_by_field_name("name")
    if callee is None or method is None:
        return result
    written = expressions.declared.text(method)
    name = written.removesuffix(b"Async")
    if method.type == "generic_name":
        return terms.either(result, _of_type_argument(expressions, method))
    if name == b"ConfigureAwait":
        return expressions.term(receiver_of(callee))
    if name not in _FILTERS and name not in _PICKERS:
        return result
    found = terms.apply(ELEMENT, expressions.term(receiver_of(callee)))
    found = terms.apply(MANY, found) if name in _FILTERS else found
    return terms.either(result, found if name == written else terms.apply(KEYED, found))


def _base(expressions: Expressions, node: Node) -> int:
    declared, terms = expressions.declared, expressions.terms
    body = context_of(declared).place(declared.scopes.at(node.start_byte))[0]
    if body is None:
        return UNKNOWN
    if body.first_base is not None:
        return terms.apply(INSTANCE, expressions.term(body.first_base))
    leading = expressions.term(body.name) if body.is_partial else UNKNOWN
    return terms.add(SUPER, terms.either(leading, terms.add(SYMBOL, body.number)))


def target_type(declared: Declarations, creation: Node) -> Node | None:
    """The written type that a `new()` or a `[...]` takes from its surroundings."""
    parent = creation.parent
    if parent is None:
        return None
    if parent.type == "variable_declarator":
        return parent.parent and parent.parent.child_by_field_name("type")
    if parent.type == "assignment_expression" and _initialized(parent) is None:
        return written_type(declared, parent.children[0])
    if parent.type in ("property_declaration", "return_statement", "arrow_expression_clause"):
        results = context_of(declared).results
        scope: Scope | None = declared.scopes.at(creation.start_byte)
        while scope is not None and id(scope) not in results:
            scope = scope.parent
        return results.get(id(scope))
    return None


def _initialized(assignment: Node) -> Node | None:
    """The initializer that an assignment is an entry of."""
    outer = assignment.parent
    return outer if outer is not None and outer.type == "initializer_expression" else None


def _target(expressions: Expressions, node: Node) -> int:
    """The value of a `new()`, a `[...]` or a `{...}`: that of the place it is put in."""
    terms, parent = expressions.terms, node.parent
    if parent is None:
        return UNKNOWN
    if parent.type.endswith("creation_expression"):
        return expressions.term(parent)
    if parent.type in ("expression_element", "collection_element"):
        return expressions.term(parent.parent) if node.type != "collection_expression" else UNKNOWN
    if parent.type in ("collection_expression", "initializer_expression"):
        return terms.apply(ELEMENT, expressions.term(parent))
    if parent.type == "argument" and parent.child_count == 1 and (listed := parent.parent):
        callee = listed.parent and listed.parent.child_by_field_name("function")
        position = listed.named_children.index(parent)
        return terms.follow(expressions.term(callee), (PARAMETER % position,))
    if parent.type == "assignment_expression":
        left, outer = parent.children[0], _initialized(parent)
        if outer is None:
            return expressions.term(left)
        return terms.add(MEMBER, expressions.term(outer), expressions.declared.text(left))
    return terms.apply(INSTANCE, expressions.term(target_type(expressions.declared, node)))


def _indexed(expressions: Expressions, node: Node) -> int:
    terms, holder = expressions.terms, forms.first_child(expressions, node)
    return holder and terms.either(terms.add(ITEM, holder), terms.add(MEMBER, holder, b"this[]"))


def _array(expressions: Expressions, node: Node) -> int:
    element = expressions.term(node.child_by_field_name("type"))
    return expressions.terms.add(MANY, expressions.terms.apply(INSTANCE, element))


def _binary(expressions: Expressions, node: Node) -> int:
    operator = node.child_by_field_name("operator")
    is_choice = operator is not None and operator.type == "??"
    return forms.first_child(expressions, node) if is_choice else UNKNOWN


FORMS: Mapping[str, Form] = {
    "identifier": _name,
    "generic_name": _generic,
    "alias_qualified_name": _rooted,
    "qualified_name": _member,
    "member_access_expression": _member_value,
    "member_binding_expression": _member_value,
    # A use of `.Value` is of the member, whatever value it stands for. Its dot says so.
    ".": lambda found, node: _member(found, node.parent or node),
    "this": forms.receiver,
    "base": _base,
    "nullable_type": forms.field("type"),
    "ref_type": forms.field("type"),
    "scoped_type": forms.field("type"),
    "array_type": _array,
    "invocation_expression": _call,
    "object_creation_expression": forms.applied(INSTANCE, "type"),
    "implicit_object_creation_expression": _target,
    "initializer_expression": _target,
    "collection_expression": _target,
    "collection_element": _target,
    "expression_element": _target,
    "array_creation_expression": forms.field("type"),
    "cast_expression": forms.applied(INSTANCE, "type"),
    "as_expression": forms.applied(INSTANCE, "right"),
    "await_expression": lambda found, node: found.terms.apply(ITEM, forms.last_child(found, node)),
    "element_access_expression": _indexed,
    "conditional_access_expression": forms.last_child,
    "conditional_expression": forms.either("consequence", "alternative"),
    "binary_expression": _binary,
    "parenthesized_expression": forms.first_child,
    "postfix_unary_expression": forms.first_child,
    "with_expression": forms.first_child,
    **dict.fromkeys(_LITERALS.split(), forms.literal),
}
