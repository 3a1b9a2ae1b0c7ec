"""What a bare name means: a local, a member of an enclosing class, an import, or the package's."""

import re
from bisect import bisect_right
from operator import attrgetter
from typing import Final

from thrice.extractor.languages.jvm import imports
from thrice.extractor.languages.jvm.library import OBJECT_METHODS
from thrice.extractor.languages.jvm.members import COMPANION, TYPE, VALUE, spelling
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import LITERAL, MEMBER, UNKNOWN
from thrice.extractor.reading.scopes import MEMBERS, Binding, Origin, Scope

# A scope binds this to an implicit receiver that is not its class, as an extension function does.
THIS: Final = b"this"

_PACKAGE = re.compile(rb"[a-z][a-z\d_]*(?:\.[a-z_]\w*)*")
_LONGEST_PACKAGE = 200
_FEW = 16
_NEVER = 1 << 62


def find(scope: Scope | None, key: bytes, offset: int) -> tuple[Binding | None, Scope | None]:
    """The nearest binding in the file, and its scope. A class's header does not see its members."""
    while scope is not None:
        bindings = scope.names.get(key)
        if bindings:
            if len(bindings) > _FEW:
                end = bisect_right(bindings, offset, key=attrgetter("at"))
                bindings = bindings[max(end - _FEW, 0) : end]
            for binding in reversed(bindings):
                if binding.at <= offset and (offset >= scope.visible_from or not binding.is_linked):
                    return binding, scope
        scope = scope.parent
    return None, None


class _Memo:
    """What has been worked out about a file's bare names."""

    def __init__(self, declared: Declarations) -> None:
        # By scope: the offset past every header around it, and the receivers from there on.
        self.receivers: dict[int, tuple[int, tuple[int, ...]]] = {}
        self.terms: dict[tuple[tuple[int, ...], bytes, bytes, bytes], int] = {}


def _receivers(
    expressions: Expressions, scope: Scope | None, offset: int, until: Scope | None
) -> tuple[int, tuple[int, ...]]:
    """The implicit receivers that may have members which the file does not show, nearest first.

    Before them comes the offset from which the answer no longer changes in this scope.
    """
    found, drafts, steady = [], expressions.declared.drafts, 0
    while scope is not None and scope is not until:
        if scope.sort == MEMBERS:
            steady = max(steady, scope.body_start, scope.visible_from)
            if offset >= scope.body_start and drafts[scope.symbol].bases:
                found.append(scope.receiver)
            elif offset >= scope.visible_from and COMPANION in scope.names:
                found.append(expressions.bound(scope.names[COMPANION][0]))
        elif bindings := scope.names.get(THIS):
            steady = max(steady, bindings[0].at)
            if bindings[0].at <= offset:
                if bindings[0].term == UNKNOWN:
                    steady = _NEVER  # It may be in the middle of being worked out.
                found.append(expressions.bound(bindings[0]))
        scope = scope.parent
    return steady, tuple(found)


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
    declared = expressions.declared
    scope = declared.scopes.at(offset)
    binding, home = find(scope, name if probe == VALUE else name + probe, offset)
    if binding is None or home is None:
        if not first:
            return _unbound(expressions, scope, name, probe, offset, sort)
    elif not first and (not binding.is_linked or _is_type(name, probe)):
        return binding.term or expressions.bound(binding)
    holders = _receivers(expressions, scope, offset, home)[1]
    if first:
        holders = (first, *holders)
    if binding is not None and home is not None:
        if not holders or not binding.is_linked or (home.sort != MEMBERS and home.parent):
            return expressions.bound(binding)
        if home.sort == MEMBERS:
            return _first_with(expressions, (*holders, home.receiver), name, probe, UNKNOWN)
        if imports.is_renamed(declared, name):
            return expressions.bound(binding)
    return _outside(expressions, holders, name, probe, sort)


def _is_type(name: bytes, probe: bytes) -> bool:
    return probe == TYPE or (probe == VALUE and name[:1].isupper() and not name.isupper())


def _unbound(
    expressions: Expressions, scope: Scope, name: bytes, probe: bytes, offset: int, sort: bytes
) -> int:
    memo = expressions.declared.context(_Memo)
    known = memo.receivers.get(id(scope))
    if known is None or offset < known[0]:
        known = _receivers(expressions, scope, offset, None)
        if offset >= known[0]:
            memo.receivers[id(scope)] = known
    key = (known[1], name, probe, sort)
    term = memo.terms.get(key)
    if term is None:
        term = memo.terms[key] = _outside(expressions, *key)
    return term


def _outside(
    expressions: Expressions, holders: tuple[int, ...], name: bytes, probe: bytes, sort: bytes
) -> int:
    """A member of one of the holders, else what the imports or the package provide."""
    if probe != VALUE and name in OBJECT_METHODS:
        return _first_with(expressions, holders, name, probe, LITERAL)
    holders += tuple(imports.classes_offering(expressions.declared, name))
    last = imports.top_level_holder(expressions.declared, name, sort or probe[:1])
    return _first_with(expressions, holders, name, probe, last)


def _first_with(
    expressions: Expressions, holders: tuple[int, ...], name: bytes, probe: bytes, last: int
) -> int:
    terms = expressions.terms
    for holder in reversed(holders):
        if holder:
            last = terms.either(terms.add(MEMBER, holder, name + probe), last)
    return terms.add(MEMBER, last, name)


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
    binding, _ = find(declared.scopes.at(offset), name, offset)
    return binding is not None and not binding.is_linked


def use(declarer: Declarations, node: Node, role: int, suffix: bytes = b"") -> None:
    """Count a bare name as a use, unless it is taken or a local."""
    start, end = node.byte_range
    if start not in declarer.claimed and start < end:
        declarer.claimed.add(start)
        if not is_local(declarer, declarer.source[start:end].strip(b"`") + suffix, start):
            declarer.extra_uses.append((start, Origin(None, node), declarer.roles.get(end, role)))
        else:
            declarer.locals.append(start)


def use_all(expressions: Expressions, nodes: list[Node], role: int, probe: bytes) -> None:
    """`use` for each of a file's names. This is the hottest loop, so it repeats `find`."""
    declared = expressions.declared
    source, claimed, traits = declared.source, declared.claimed, declared.traits
    settled, uses, role_at = declared.settled, declared.extra_uses, declared.roles.get
    scope_at, suffix = declared.scopes.at, b"" if probe == VALUE else probe
    for node in nodes:
        start = node.start_byte
        if start in claimed:
            continue
        end = node.end_byte
        name, binding = source[start:end].strip(b"`"), None
        key = name + suffix
        inner = scope_at(start)
        scope: Scope | None = inner
        while scope is not None:
            if key in scope.names:
                binding, _ = find(scope, key, start)
                break
            scope = scope.parent
        if start == end or (binding is not None and not binding.is_linked):
            declared.locals.append(start)
            continue
        number = node.id
        if number in traits or number in settled or name == THIS:
            term = expressions.term(node)
        elif binding is None:
            term = settled[number] = _unbound(expressions, inner, name, probe, start, b"")
        elif suffix or (name[:1].isupper() and not name.isupper()):
            term = settled[number] = binding.term or expressions.bound(binding)
        else:
            term = settled[number] = bare(expressions, name, probe, start)
        uses.append((start, term, role_at(end, role)))


def settle_qualified(
    declarer: Declarations, node: Node, end: int, name: Node, is_type: bool
) -> bool:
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
    if find(declarer.scopes.at(start), root, start)[0] is not None and (not is_type or not dot):
        return False
    declarer.claimed.update(range(start, end))
    declarer.settled[node.id] = qualified(declarer, package, text)
    return True


def qualified(declared: Declarations, package: bytes, name: bytes) -> int:
    return declared.terms.add(MEMBER, imports.holder_of(declared, package, name), name)
