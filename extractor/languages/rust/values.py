"""How names, paths, types and expressions become terms."""

from collections.abc import Mapping, Sequence
from functools import reduce

from thrice.extractor.languages.rust.context import InlineModule, context_of, implied_import
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import children_of, first_named
from thrice.extractor.reading.records import (
    CALL,
    ELEMENT,
    GLOBAL,
    INSTANCE,
    ITEM,
    KEYED,
    LITERAL,
    MANY,
    MEMBER,
    PREFERRED,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Binding, Origin, Scope, look_up


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


# These have the methods of what they point to.
_POINTERS = _words(
    b"Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop"
    b" Lazy LazyLock"
)
# These have methods of their own, and give up what they hold when unwrapped or looped over.
_HOLDERS = _words(
    b"Option Result Vec VecDeque HashSet BTreeSet BinaryHeap LinkedList Iterator IntoIterator"
    b" Mutex RwLock RefCell OnceCell OnceLock"
)
_MAPS = _words(b"HashMap BTreeMap IndexMap")
_MARKERS = _words(b"Send Sync Sized Copy Clone Debug Unpin Default Eq PartialEq Hash")
_UNWRAPPING = _words(
    b"unwrap expect unwrap_or unwrap_or_else unwrap_or_default borrow borrow_mut get_or_init"
)
_REWRAPPING = _words(
    b"iter iter_mut into_iter values values_mut drain get get_mut first last pop next find remove"
    b" as_ref as_mut as_deref take ok ok_or ok_or_else map_err context with_context filter rev"
    b" skip cloned copied lock read write first_mut last_mut front back front_mut back_mut"
    b" pop_front pop_back peek peekable next_back nth skip_while take_while step_by to_vec"
    b" as_slice as_mut_slice max_by_key min_by_key"
)
_ARMS_READ = 4
_LITERALS = (
    "string_literal raw_string_literal integer_literal float_literal char_literal boolean_literal"
    " primitive_type range_expression tuple_type unit_type"
)


def value_of_type(written: Node) -> Origin:
    return Origin(None, written, (INSTANCE,))


def head_of(written: Node) -> Node:
    """The path in a type, without references and arguments."""
    while written.type.startswith(("generic_type", "reference_type", "dynamic_type")):
        inner = written.child_by_field_name("type") or written.child_by_field_name("trait")
        if inner is None:
            break
        written = inner
    return written


def first_bound(declared: Declarations, bounds: Node | None) -> Node | None:
    for bound in bounds.named_children if bounds is not None else ():
        is_trait = bound.type not in ("lifetime", "removed_trait_bound") and not bound.is_extra
        if is_trait and declared.text(bound).rpartition(b":")[2] not in _MARKERS:
            return bound
    return None


def module_key(name: bytes) -> bytes:
    """The key of a name that more of a path follows."""
    return name if name[:1].isupper() else name + b"::"


def is_qualifier(source: bytes, end: int) -> bool:
    return source.startswith(b"::", end) and not source.startswith(b"::<", end)


def parent_module(declared: Declarations, module: InlineModule | None) -> int:
    if module is None:
        return implied_import(declared, "super")
    return _own_module(declared, module.outer)


def _own_module(declared: Declarations, module: InlineModule | None) -> int:
    if module is None:
        return implied_import(declared, "self")
    return declared.drafts[module.scope.symbol].term


def _find(declared: Declarations, key: bytes, offset: int) -> Binding | None:
    """Look a name up, but not past an inline module that does not import its parent's."""
    start = declared.scopes.at(offset)
    binding, context = look_up(start, key, offset), context_of(declared)
    if binding is None or not context.modules or not binding.is_linked:
        return binding
    module = context.module_at(offset)
    while module is not None and module.sees_outer:
        module = module.outer
    if module is None:
        return binding
    scope: Scope | None = start
    while scope is not None and scope is not module.scope.parent:
        if key in scope.names:
            return binding
        scope = scope.parent
    return None


def _module(expressions: Expressions, node: Node) -> int:
    declared, terms, start = expressions.declared, expressions.terms, node.start_byte
    name = declared.text(node)
    is_rooted = declared.source.endswith(b"::", 0, start)
    binding = None if is_rooted else _find(declared, name + b"::", start)
    if binding is not None:
        return expressions.bound(binding)
    crate = implied_import(declared, f"::{declared.string(node)}")
    if is_rooted:
        return terms.either(_in_root(expressions, name + b"::"), crate)
    return terms.either(terms.add(GLOBAL, 0, name + b"::"), crate)


def _in_root(expressions: Expressions, key: bytes) -> int:
    """In the 2015 edition, a path that starts with `::` starts at the crate's root."""
    return expressions.terms.add(MEMBER, implied_import(expressions.declared, "crate"), key)


def _name(expressions: Expressions, node: Node) -> int:
    declared, (start, end) = expressions.declared, node.byte_range
    name = declared.source[start:end]
    is_capital = name[:1].isupper()
    if not is_capital and is_qualifier(declared.source, end):
        return _module(expressions, node)
    binding, terms = _find(declared, name, start), expressions.terms
    term = (
        terms.add(GLOBAL, 0, name)
        if binding is None
        else binding.term or expressions.bound(binding)
    )
    globs = context_of(declared).variant_globs if is_capital else ()
    if not globs or name.isupper() or not (node.type == "identifier" or end in declared.roles):
        return term
    for reach, enum in globs:
        # A glob in a function outranks what the module has of that name.
        is_nearer = binding is None or (reach.start > 0 and not is_qualifier(declared.source, end))
        if start in reach and is_nearer and (holder := expressions.bound(enum)):
            term = terms.add(PREFERRED, term, terms.add(MEMBER, holder, name))
    return term


def written_path(expressions: Expressions, segments: Sequence[bytes], offset: int) -> int:
    """The term of a path that has no node, such as one in a string."""
    declared, terms = expressions.declared, expressions.terms
    keys = [*map(module_key, segments[:-1]), segments[-1]]
    inside = context_of(declared).module_at(offset)
    if segments[0] in (b"crate", b"$crate"):
        term = implied_import(declared, "crate")
    elif segments[0] in (b"self", b"super"):
        term = (_own_module if segments[0] == b"self" else parent_module)(declared, inside)
    elif binding := _find(declared, keys[0], offset):
        term = expressions.bound(binding)
    else:
        term = terms.add(GLOBAL, 0, keys[0])
        if keys[0].endswith(b"::"):
            term = terms.either(term, implied_import(declared, f"::{segments[0].decode()}"))
    return terms.follow(term, tuple(keys[1:]))


def _path(expressions: Expressions, node: Node) -> int:
    declared = expressions.declared
    holder, name = node.child_by_field_name("path"), node.child_by_field_name("name")
    if name is None or holder is None:
        is_last = name is not None and not is_qualifier(declared.source, node.end_byte)
        return (
            _in_root(expressions, declared.text(name))
            if name and is_last
            else expressions.term(name)
        )
    key = declared.text(name)
    if is_qualifier(declared.source, node.end_byte):
        key = module_key(key)
    return expressions.terms.add(MEMBER, expressions.term(head_of(holder)), key)


def _self(expressions: Expressions, node: Node) -> int:
    declared = expressions.declared
    if declared.source.startswith(b"::", node.end_byte):
        return _own_module(declared, context_of(declared).module_at(node.start_byte))
    binding = look_up(declared.scopes.at(node.start_byte), b"self", node.start_byte)
    return UNKNOWN if binding is None else expressions.bound(binding)


def _super(expressions: Expressions, node: Node) -> int:
    declared = expressions.declared
    return parent_module(declared, context_of(declared).module_at(node.start_byte))


def _renamed_module(expressions: Expressions, node: Node) -> int:
    path = node.child_by_field_name("path")
    return (
        UNKNOWN if path is None else _module(expressions, path.child_by_field_name("name") or path)
    )


def _generic(expressions: Expressions, node: Node) -> int:
    terms, head = expressions.terms, head_of(node)
    own, name = expressions.term(head), expressions.declared.text(head).rpartition(b":")[2]
    if head is node or not (name in _HOLDERS or name in _POINTERS or name in _MAPS):
        return own
    listed = node.child_by_field_name("type_arguments")
    arguments = [it for it in listed.named_children if it.type != "lifetime"] if listed else []
    if len(arguments) <= (name in _MAPS):
        return own
    held = terms.apply(INSTANCE, expressions.term(arguments[name in _MAPS]))
    if name not in _POINTERS:
        held = terms.add(KEYED if name in _MAPS else MANY, held)
    # A repository's `Result` is an alias of the standard one. Its `Mutex` is its own.
    return held if name == b"Result" else terms.either(own, held)


def _array(expressions: Expressions, node: Node) -> int:
    element = expressions.term(node.child_by_field_name("element"))
    return expressions.terms.add(MANY, expressions.terms.apply(INSTANCE, element))


def _member(expressions: Expressions, node: Node) -> int:
    declared, name = expressions.declared, node.child_by_field_name("field")
    if name is None:
        return UNKNOWN
    key = declared.text(name)
    if not declared.source.startswith((b"(", b"::"), node.end_byte):
        key = b"." + key
    return expressions.terms.add(MEMBER, expressions.term(node.child_by_field_name("value")), key)


def _call(expressions: Expressions, node: Node) -> int:
    terms, callee = expressions.terms, node.child_by_field_name("function")
    if callee is None:
        return UNKNOWN
    result = terms.apply(CALL, expressions.term(callee))
    if callee.type == "field_expression":
        name = expressions.declared.text(callee.child_by_field_name("field") or callee)
        receiver = expressions.term(callee.child_by_field_name("value"))
        if name == b"clone":
            return receiver
        if receiver and name in _UNWRAPPING:
            return terms.either(result, terms.add(ELEMENT, receiver))
        if receiver and name in _REWRAPPING:
            return terms.either(result, terms.add(MANY, terms.add(ITEM, receiver)))
    elif callee.end_byte - callee.start_byte < 64:
        *_, holder, name = [b"", *expressions.declared.text(callee).split(b"::")]
        if name in (b"default", b"with_capacity") or (name == b"new" and holder not in _POINTERS):
            made = expressions.term(callee.child_by_field_name("path"))
            return terms.either(result, terms.apply(INSTANCE, made))
        is_pointer = holder in _POINTERS and name in (b"new", b"pin", b"clone")
        if is_pointer or (name == b"Some" and not holder):
            arguments = node.child_by_field_name("arguments")
            held = expressions.term(arguments and first_named(arguments))
            return terms.either(result, held) if is_pointer else terms.add(MANY, held)
    return result


def _awaited(expressions: Expressions, node: Node) -> int:
    term = forms.first_child(expressions, node)
    if expressions.declared.source.endswith(b".lock().await", 0, node.end_byte):
        return expressions.terms.either(expressions.terms.apply(ELEMENT, term), term)
    return term


def _of_first(operation: int) -> Form:
    return lambda found, node: found.terms.apply(operation, forms.first_child(found, node))


def _indexed(expressions: Expressions, node: Node) -> int:
    holder = forms.first_child(expressions, node)
    if node.named_children[-1].type == "range_expression":
        return expressions.terms.add(MANY, expressions.terms.apply(ELEMENT, holder))
    return expressions.terms.apply(ITEM, holder)


def _matched(expressions: Expressions, node: Node) -> int:
    """All arms have one type, so any that is known will do."""
    arms = children_of(node.child_by_field_name("body"))[:_ARMS_READ]
    values = (expressions.term(it.child_by_field_name("value")) for it in arms)
    return reduce(expressions.terms.either, values, UNKNOWN)


def _expanded(expressions: Expressions, node: Node) -> int:
    is_known = expressions.declared.source.startswith((b"vec!", b"format!"), node.start_byte)
    return LITERAL if is_known else UNKNOWN


def _macro(expressions: Expressions, node: Node) -> int:
    """The macro that the `!` of an invocation follows."""
    declared, written = expressions.declared, node.prev_sibling
    if written is None:
        return UNKNOWN
    head, _, name = declared.text(written).rpartition(b"::")
    if not head:
        binding = look_up(declared.scopes.at(node.start_byte), name + b"!", node.start_byte)
        if binding is not None:
            return expressions.bound(binding)
        head, name = context_of(declared).imported.get(name, (b"", name))
    wanted = name.decode("utf-8", "replace")
    crate = head.lstrip(b":").partition(b":")[0].decode("utf-8", "replace")
    return implied_import(declared, f"!{crate}!{wanted}", f"{wanted}!")


FORMS: Mapping[str, Form] = {
    "identifier": _name,
    "type_identifier": _name,
    "scoped_identifier": _path,
    "scoped_type_identifier": _path,
    "self": _self,
    "super": _super,
    "crate": lambda expressions, node: implied_import(expressions.declared, "crate"),
    "use_as_clause": _renamed_module,
    "!": _macro,
    "macro_invocation": _expanded,
    "generic_type": _generic,
    "generic_type_with_turbofish": forms.field("type"),
    "array_type": _array,
    "reference_type": forms.field("type"),
    "type_binding": forms.field("type"),
    "dynamic_type": forms.field("trait"),
    "abstract_type": forms.field("trait"),
    "bounded_type": forms.first_child,
    "bracketed_type": forms.first_child,
    "qualified_type": forms.field("alias"),
    "field_expression": _member,
    "call_expression": _call,
    "generic_function": forms.field("function"),
    "struct_expression": forms.applied(INSTANCE, "name"),
    "type_cast_expression": forms.applied(INSTANCE, "type"),
    "reference_expression": forms.field("value"),
    "unary_expression": forms.first_child,
    "parenthesized_expression": forms.first_child,
    "await_expression": _awaited,
    "try_expression": _of_first(ELEMENT),
    "array_expression": _of_first(MANY),
    "index_expression": _indexed,
    "if_expression": forms.field("consequence"),
    "match_expression": _matched,
    "block": forms.last_child,
    "unsafe_block": forms.last_child,
    **dict.fromkeys(_LITERALS.split(), forms.literal),
}
