"""What a bare name means: a local, a member of an enclosing class, an import, or the package's."""

import re
from typing import Final

from tree_sitter import Node

from thrice.extractor.languages.jvm import imports
from thrice.extractor.languages.jvm.library import OBJECT_METHODS
from thrice.extractor.languages.jvm.members import COMPANION, TYPE, VALUE, spelling
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import AS_TYPE, AS_VALUE, LITERAL, MEMBER, UNKNOWN
from thrice.extractor.reading.scopes import MEMBERS, Binding, Origin, Scope
from thrice.extractor.reading.syntax import Captures

# A scope binds this to an implicit receiver that is not its class, as an extension function does.
THIS: Final = b"this"

_PACKAGE = re.compile(rb"[a-z][a-z\d_]*(?:\.[a-z_]\w*)*")
_LONGEST_PACKAGE = 200


def find(scope: Scope | None, key: bytes, offset: int) -> tuple[Binding | None, Scope | None]:
    """The nearest binding in the file, and its scope. A class's header does not see its members."""
    while scope is not None:
        bindings = scope.names.get(key)
        if bindings:
            for binding in reversed(bindings):
                if binding.at <= offset and (offset >= scope.visible_from or not binding.is_linked):
                    return binding, scope
        scope = scope.parent
    return None, None


def receivers(expressions: Expressions, offset: int, until: Scope | None) -> list[int]:
    """The implicit receivers that may have members which the file does not show, nearest first."""
    found, drafts = [], expressions.declared.drafts
    scope: Scope | None = expressions.declared.scopes.at(offset)
    while scope is not None and scope is not until:
        if scope.sort == MEMBERS:
            if offset >= scope.body_start and drafts[scope.symbol].bases:
                found.append(scope.receiver)
            elif offset >= scope.visible_from and COMPANION in scope.names:
                found.append(expressions.bound(scope.names[COMPANION][0]))
        elif (bindings := scope.names.get(THIS)) and bindings[0].at <= offset:
            found.append(expressions.bound(bindings[0]))
        scope = scope.parent
    return found


def bare(
    expressions: Expressions,
    name: bytes,
    probe: bytes,
    offset: int,
    first: int = UNKNOWN,
    sort: bytes = b"",
) -> int:
    """The term of a name with no receiver.

    `first` is a holder to try before all others. `sort` says which top-level declarations count,
    if not those that the probe implies.
    """
    declared, terms = expressions.declared, expressions.terms
    key = name if probe == VALUE else name + probe
    binding, home = find(declared.scopes.at(offset), key, offset)
    is_type = probe == TYPE or (probe == VALUE and name[:1].isupper() and not name.isupper())
    if binding is not None and (is_type or not binding.is_linked) and not first:
        return expressions.bound(binding)
    holders = receivers(expressions, offset, home)
    if first:
        holders.insert(0, first)
    if binding is not None and home is not None:
        if not holders or not binding.is_linked or (home.sort != MEMBERS and home.parent):
            return expressions.bound(binding)
        if home.sort == MEMBERS:
            holders.append(home.receiver)
            return terms.add(MEMBER, _first_with(expressions, holders, name + probe, UNKNOWN), name)
        if imports.is_renamed(declared, name):
            return expressions.bound(binding)
    if probe != VALUE and name in OBJECT_METHODS:
        last = LITERAL
    else:
        holders += imports.classes_offering(declared, name)
        last = imports.top_level_holder(declared, name, sort or probe[:1])
    return terms.add(MEMBER, _first_with(expressions, holders, name + probe, last), name)


def _first_with(expressions: Expressions, holders: list[int], probe: bytes, last: int) -> int:
    terms = expressions.terms
    for holder in reversed(holders):
        if holder:
            last = terms.either(terms.add(MEMBER, holder, probe), last)
    return last


def member(expressions: Expressions, holder: int, name: bytes, probe: bytes) -> int:
    terms = expressions.terms
    if holder > LITERAL:
        holder = terms.add(MEMBER, holder, name + probe)
        if probe != VALUE and name in OBJECT_METHODS:
            holder = terms.either(holder, LITERAL)
    return terms.add(MEMBER, holder, name)


def type_form(expressions: Expressions, node: Node) -> int:
    declared, offset = expressions.declared, node.start_byte
    trait = declared.traits.get(node.id)
    if trait == "base":
        # The rest of a Kotlin class's header sees its nested types.
        offset = min(offset, max(declared.scopes.at(offset).visible_from - 1, 0))
    return bare(expressions, spelling(declared, node), VALUE if trait == "value" else TYPE, offset)


def labelled_receiver(expressions: Expressions, label: bytes, offset: int) -> int:
    """`Outer.this` in Java, `this@Outer` in Kotlin."""
    declared, wanted = expressions.declared, label.decode("utf-8", "replace")
    scope: Scope | None = declared.scopes.at(offset)
    while scope is not None and scope.parent is not None:
        if scope.owner != scope.parent.owner and declared.drafts[scope.owner].name == wanted:
            if scope.sort == MEMBERS:
                return scope.receiver
            if THIS in scope.names:
                return expressions.bound(scope.names[THIS][0])
        scope = scope.parent
    return UNKNOWN


def is_local(declared: Declarations, name: bytes, offset: int) -> bool:
    binding, _ = find(declared.scopes.current, name, offset)
    return binding is not None and not binding.is_linked


def use(declarer: Declarer, node: Node, role: int, suffix: bytes = b"") -> None:
    """Count a bare name as a use, unless it is taken or a local."""
    start, end = node.byte_range
    if start not in declarer.claimed and start < end:
        declarer.claimed.add(start)
        if not is_local(declarer, declarer.source[start:end].strip(b"`") + suffix, start):
            declarer.extra_uses.append((start, Origin(None, node), declarer.roles.get(end, role)))


def no_use(declarer: Declarer, node: Node, captures: Captures) -> None:
    declarer.claimed.add(node.start_byte)


def use_value(declarer: Declarer, node: Node, captures: Captures) -> None:
    use(declarer, node, AS_VALUE)


def use_type(declarer: Declarer, node: Node, captures: Captures) -> None:
    use(declarer, node, AS_TYPE, TYPE)


def settle_qualified(declarer: Declarer, node: Node, end: int, name: Node, is_type: bool) -> bool:
    """Settle `node` if its text up to `end` is a package and `name` a class of that package.

    In an expression only the conventions on case tell `java.util.List` from a chain of fields.
    """
    start = node.start_byte
    if end - start > _LONGEST_PACKAGE or not _PACKAGE.fullmatch(declarer.source, start, end):
        return False
    package, text = declarer.source[start:end], spelling(declarer, name)
    root, dot, _ = package.partition(b".")
    if not is_type and (not text[:1].isupper() or (text.isupper() and not dot)):
        return False
    if find(declarer.scopes.current, root, start)[0] is not None and (not is_type or not dot):
        return False
    declarer.claimed.update(range(start, end))
    declarer.settled[node.id] = qualified(declarer, package, text)
    return True


def qualified(declared: Declarations, package: bytes, name: bytes) -> int:
    return declared.terms.add(MEMBER, imports.holder_of(declared, package, name), name)
