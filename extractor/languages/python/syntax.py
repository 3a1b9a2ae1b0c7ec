"""How Python's expressions, bindings and annotations read."""

import re

from thrice.extractor.languages.python import calls, entries, statements
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.annotations import CLASS_OF, SAME, UNION, TypeNotation
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures, Marks, children_of, first_named
from thrice.extractor.reading.records import (
    AS_ECHO,
    AS_KEY,
    AS_TYPE,
    AS_VALUE,
    CALL,
    HAS_ENTRIES,
    INSTANCE,
    ITEM,
    KEYED,
    LITERAL,
    MANY,
    MEMBER,
    NO_SYMBOL,
    SUPER,
    UNKNOWN,
)
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.scopes import Narrowing, Origin
from thrice.extractor.reading.syntax import Syntax

_SEQUENCES = (
    b"list List set Set frozenset FrozenSet Sequence MutableSequence Collection Iterable Iterator"
    b" Generator AsyncIterable AsyncIterator AsyncGenerator deque Deque"
)
_MAPPINGS = b"dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict"
_TRANSPARENT = b"Optional Annotated ClassVar Final Awaitable Required NotRequired"
_LITERALS = "string concatenated_string integer float true false set tuple"
_FROM_CONTAINERS = (b".get", b".pop", b".popleft", b".values")
# These are told the name of the variable that they are assigned to.
_SELF_NAMING = re.compile(
    rb"""(?:\w+\.)?(?:TypeVar(?:Tuple)?|ParamSpec|NewType|(?i:namedtuple)|TypedDict|Enum)\(\s*["'](\w+)"""
)
_CASTS = (b"cast", b"t.cast", b"typing.cast")
_QUOTED_CAST = re.compile(rb"""cast\(\s*["']([\w.\[\]|, ]+)["']""")
_DOTTED_NAME = re.compile(rb"""(?<![\w.'"\x80-\xff])[A-Za-z_\x80-\xff][\w.\x80-\xff]*""")


def _call(expressions: Expressions, node: Node) -> int:
    callee = node.child_by_field_name("function")
    if callee is None:
        return UNKNOWN
    if callee.end_byte - callee.start_byte <= len(b"typing.cast"):
        name = expressions.declared.text(callee)
        if name == b"super":
            return expressions.terms.apply(SUPER, expressions.receiver(node.start_byte))
        if name in _CASTS:
            arguments = node.child_by_field_name("arguments")
            if arguments is not None and arguments.named_child_count:
                return expressions.typed(arguments.named_children[0])
    terms = expressions.terms
    called = terms.apply(CALL, expressions.term(callee))
    if expressions.declared.source.endswith(_FROM_CONTAINERS, 0, callee.end_byte):
        holder = callee.child_by_field_name("object")
        is_class = holder is None or expressions.declared.text(holder)[:1].isupper()
        item = UNKNOWN if is_class else terms.apply(ITEM, expressions.term(holder))
        is_many = expressions.declared.source.endswith(b".values", 0, callee.end_byte)
        return terms.either(called, terms.apply(MANY, item) if is_many else item)
    return called


def _dictionary(expressions: Expressions, node: Node) -> int:
    """It holds values like its first two."""
    terms, held = expressions.terms, UNKNOWN
    for at in range(min(node.named_child_count, 2)):
        pair = node.named_child(at)
        held = terms.any_of(held, expressions.term(pair and pair.child_by_field_name("value")))
    return terms.add(KEYED, held) if held > LITERAL else LITERAL


def _comprehension(expressions: Expressions, node: Node) -> int:
    return (
        expressions.terms.apply(MANY, expressions.term(node.child_by_field_name("body"))) or LITERAL
    )


def _subscript(expressions: Expressions, node: Node) -> int:
    holder = expressions.term(node.child_by_field_name("value"))
    index = node.child_by_field_name("subscript")
    if index is not None and index.type == "slice":
        return holder
    terms = expressions.terms
    own = terms.follow(holder, (b"__getitem__", CALL)) if holder else UNKNOWN
    own = terms.either(entries.entry(expressions, holder, index), own)
    return terms.either(terms.apply(ITEM, holder), own)


def _conditional(expressions: Expressions, node: Node) -> int:
    branches = node.named_children
    return expressions.terms.any_of(expressions.term(branches[0]), expressions.term(branches[-1]))


def _assignment(declarer: Declarer, node: Node, captures: Captures) -> None:
    target = node.child_by_field_name("left")
    if target is None:
        return
    origin = Origin(node.child_by_field_name("type"), node.child_by_field_name("right"))
    if target.type == "identifier":
        declarer.declare(declarer.scopes.current, target, origin, node.end_byte)
        if declarer.scopes.current.parent is None and origin.value is not None:
            found = _SELF_NAMING.match(declarer.source, origin.value.start_byte)
            if found and found[1] == declarer.text(target):
                declarer.extra_uses.append((found.start(1), Origin(None, target), AS_ECHO))
        if declarer.scopes.current.parent is None and declarer.text(target) == b"__all__":
            statements.set_public(declarer, origin.value)
        elif declarer.text(target) == b"__slots__" and declarer.scopes.current.receiver:
            _slots(declarer, origin.value)
    elif target.type == "attribute":
        holder = target.child_by_field_name("object")
        name = target.child_by_field_name("attribute")
        if holder is not None and name is not None and holder.type == "identifier":
            declarer.assign_field(holder, name, origin)


def _slots(declarer: Declarer, names: Node | None) -> None:
    for name in children_of(names):
        if name.type == "string" and name.named_child_count == 3:
            content, receiver = name.named_children[1], declarer.scopes.current.receiver
            term = declarer.terms.add(MEMBER, receiver, declarer.text(content))
            declarer.extra_uses.append((content.start_byte, term, AS_KEY))


def _bases(declarer: Declarer, node: Node, captures: Captures) -> None:
    for base in node.named_children:
        named = base.child_by_field_name("value") if base.type == "subscript" else base
        if named is not None and named.type not in ("keyword_argument", "comment"):
            declarer.base(named, captures, "")
            number = declarer.scopes.current.symbol
            if number != NO_SYMBOL and declarer.text(named).endswith(b"TypedDict"):
                declarer.drafts[number].members[HAS_ENTRIES.encode()] = declarer.binding_of(number)


def _outer(declarer: Declarer, node: Node, captures: Captures) -> None:
    """After `global` or `nonlocal`, an assignment to the name binds nothing in this scope."""
    if declarer.scopes.current.parent is not None:
        declarer.scopes.current.names[declarer.text(node)] = []


def _bind_target(declarer: Declarer, pattern: Node, origin: Origin) -> None:
    alias = pattern.child_by_field_name("alias")
    pending = [(child, origin) for child in alias.named_children] if alias is not None else []
    while pending:
        node, source = pending.pop()
        if node.type == "identifier":
            declarer.declare(declarer.scopes.current, node, source, pattern.end_byte)
        elif node.type in ("tuple", "list", "list_splat", "parenthesized_expression"):
            pending += [(child, Origin()) for child in reversed(node.named_children)]


def _entered(declarer: Declarer, node: Node, captures: Captures) -> None:
    statement_start = declarer.source.rfind(b"with", 0, node.start_byte)
    is_async = declarer.source.endswith(b"async ", 0, max(statement_start, 0))
    method = b"__aenter__" if is_async else b"__enter__"
    _bind_target(declarer, node, Origin(None, first_named(node), (method, CALL)))


def _caught(declarer: Declarer, node: Node, captures: Captures) -> None:
    _bind_target(declarer, node, Origin(None, first_named(node), (INSTANCE,)))


def _case(declarer: Declarer, node: Node, captures: Captures) -> None:
    """In a pattern, a bare name binds; a dotted name or a class's name is a use."""
    _narrow_subject(declarer, node)
    pending = [(node, "")]
    while pending:
        node, parent = pending.pop()
        children = node.named_children
        if node.type == "class_pattern":
            _keywords(declarer, children)
        if node.type == "dotted_name" and (len(children) > 1 or parent == "class_pattern"):
            path = tuple(declarer.claim(child) for child in children)
            declarer.extra_uses.append((node.start_byte, path, AS_VALUE))
        elif node.type != "identifier":
            pending += [(child, node.type) for child in reversed(children)]
        elif parent == "keyword_pattern":
            declarer.claim(node)
        else:
            declarer.declare(declarer.scopes.current, node, Origin(), node.end_byte)


def _keywords(declarer: Declarer, parts: list[Node]) -> None:
    """The `x` of `case Point(x=0)` is a member of the class."""
    for part in parts[1:]:
        keyword = first_named(part)
        if keyword is not None and keyword.type == "keyword_pattern" and keyword.named_child_count:
            name = keyword.named_children[0]
            origin = Origin(parts[0], None, (declarer.text(name),))
            declarer.extra_uses.append((name.start_byte, origin, AS_KEY))


def _narrow_subject(declarer: Declarer, pattern: Node) -> None:
    inner, clause = first_named(pattern), pattern.parent
    if inner is not None and inner.type == "class_pattern" and clause and clause.parent:
        subject = (clause.parent.parent or clause).child_by_field_name("subject")
        if subject is not None and subject.type == "identifier":
            narrowing = Narrowing(pattern.end_byte, clause.end_byte, (Origin(first_named(inner)),))
            declarer.narrow(declarer.text(subject), narrowing)


def _annotation(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Mark an annotation, and find the names inside its quotes."""
    if declarer.type_regions and node.start_byte < declarer.type_regions[-1][1]:
        return
    declarer.type_regions.append((node.start_byte, node.end_byte))
    pending = [node]
    while pending:
        node = pending.pop()
        text = declarer.text(node)
        if b'"' not in text and b"'" not in text:
            continue
        if node.type == "string":
            for content in node.named_children[1:-1]:
                _use_quoted(declarer, *content.byte_range)
        elif node.type != "call":
            pending += _parts_naming_types(declarer, node)


def _parts_naming_types(declarer: Declarer, node: Node) -> list[Node]:
    children = node.named_children
    if node.type not in ("generic_type", "subscript"):
        return children
    generic = declarer.text(children[0]).rpartition(b".")[2]
    arguments = children[-1].named_children if node.type == "generic_type" else children[1:]
    if generic == b"Literal":
        return []
    return arguments[:1] if generic == b"Annotated" else arguments


def _use_quoted(declarer: Declarations, start: int, end: int) -> None:
    for found in _DOTTED_NAME.finditer(declarer.source[start:end]):
        path = tuple(found[0].rstrip(b".").split(b"."))[:8]
        declarer.extra_uses.append((start + found.start(), path, AS_TYPE))


def _find_uses(expressions: Expressions, marks: Marks) -> None:
    calls.find_uses(expressions, marks)
    if casts := {
        it.start(): it.span(1) for it in _QUOTED_CAST.finditer(expressions.declared.source)
    }:
        for callee in marks["role.call"]:
            quoted = casts.get(callee.end_byte - len(b"cast"))
            if quoted and expressions.declared.text(callee) in _CASTS:
                _use_quoted(expressions.declared, *quoted)
    entries.use_keys(expressions, marks["use.own.subscript"], marks["use.own.dictionary"])


SYNTAX = Syntax(
    forms={
        "identifier": forms.name,
        "attribute": forms.member,
        "call": _call,
        "subscript": _subscript,
        "await": forms.first_child,
        "parenthesized_expression": forms.first_child,
        "assignment": forms.field("right"),
        "named_expression": forms.field("value"),
        "boolean_operator": forms.either("left", "right"),
        "conditional_expression": _conditional,
        "list": forms.sequence,
        **dict.fromkeys(("dictionary", "dictionary_comprehension"), _dictionary),
        **dict.fromkeys(("list_comprehension", "set_comprehension"), _comprehension),
        **dict.fromkeys(_LITERALS.split(), forms.literal),
    },
    members={"attribute": ("object", "attribute")},
    hooks={
        "alternative": statements.alternative,
        "annotation": _annotation,
        "assignment": _assignment,
        "bases": _bases,
        "case": _case,
        "caught": _caught,
        "decorated": statements.decorated,
        "entered": _entered,
        "fallback": statements.fallback,
        "import": statements.plain_import,
        "import_from": statements.import_from,
        "more_public": statements.more_public,
        "outer": _outer,
    },
    types=TypeNotation(
        generics={
            **dict.fromkeys(_TRANSPARENT.split(), (SAME, 0)),
            **dict.fromkeys(_SEQUENCES.split(), (MANY, 0)),
            **dict.fromkeys(_MAPPINGS.split(), (KEYED, 1)),
            b"Union": (UNION, 0),
            b"type": (CLASS_OF, 0),
            b"Type": (CLASS_OF, 0),
        },
        empty=frozenset({b"None"}),
        opaque=frozenset({b"Any", b"object", b"Callable", b"Final", b"ClassVar", b"TypeAlias"}),
        primitive=frozenset({b"str", b"bytes", b"int", b"float", b"bool"}),
        receiver=b"Self",
        noise=rb"""["']|#[^\n]*|\b(?:typing|t)\.""",
    ),
    branching=calls.BRANCHING,
    find_uses=_find_uses,
    member_reach=MemberReach.CLASS_BODY,
    signature_in_scope=False,
    exports_everything=True,
)
