"""Scala's package clauses, imports and exports."""

from thrice.extractor.languages.jvm import imports, members
from thrice.extractor.languages.jvm.members import TYPE, VALUE, spelling
from thrice.extractor.languages.jvm.names import find
from thrice.extractor.languages.jvm.scala.names import WILDCARDS, ScalaFile
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import AS_IMPORT, NAMESPACE, STAR
from thrice.extractor.reading.scopes import MEMBERS, TOP, Binding, Origin, Scope
from thrice.extractor.reading.syntax import Hook

_NAMES = ("identifier", "operator_identifier")
_RENAMES = ("arrow_renamed_identifier", "as_renamed_identifier")
_LONGEST_PATH = 32
_LONGEST_PACKAGE = 1000
# Each makes every unbound name cost more, so those past this many in a scope bring no names.
_MOST_WILDCARDS = 64


def _package_of(declarer: Declarer, scope: Scope) -> bytes | None:
    """The package that a scope's definitions belong to, if they are top-level ones."""
    opened = declarer.context(ScalaFile).packages.get(id(scope))
    return opened[-1] if opened else b"" if scope.parent is None else None


def offer(declarer: Declarer, scope: Scope, name: bytes, binding: Binding) -> None:
    """Let other files see a name, if it is declared directly in a package."""
    package = _package_of(declarer, scope)
    if package is not None:
        declarer.exports.setdefault(name.decode("utf-8", "replace"), binding)
        declarer.notes.add("declared", (b"%b %b" % (package, name)).decode())


def open_package(declarer: Declarer, outer: Scope, scope: Scope, name: bytes) -> bytes:
    around = _package_of(declarer, outer)
    package = b"%b.%b" % (around, name) if around else name
    if len(package) > _LONGEST_PACKAGE:
        return around or b""
    opened = declarer.context(ScalaFile).packages.setdefault(id(scope), [])
    opened[:] = (*opened[-_LONGEST_PATH:], package)
    declarer.notes.add("open", package.decode())
    if scope is not outer:
        declarer.notes.add("packages", package.decode())
    return package


def _package(declarer: Declarer, node: Node, captures: Captures) -> None:
    path, outer = node.child_by_field_name("name"), declarer.scopes.current
    if path is None or not (name := imports.dotted(declarer, path)):
        return
    if node.child_by_field_name("body") is None:
        package = open_package(declarer, outer, outer, name)
        if outer.parent is None:
            declarer.notes["package"] = (package.decode("utf-8", "replace"),)
        return
    number = members.define(declarer, name, path, NAMESPACE, "namespace")
    if (scope := declarer.enter(TOP, node, number)) is not None:
        declarer.context(ScalaFile).add_borders(node.start_byte, node.end_byte)
        open_package(declarer, outer, scope, name)


def _import(declarer: Declarer, node: Node, captures: Captures) -> None:
    declarer.claimed.update(range(*node.byte_range))
    path: list[Node] = []
    for child in node.children[1:]:
        kind = child.type
        if kind in _NAMES:
            path.append(child)
        elif kind in (",", "namespace_selectors", "namespace_wildcard", *_RENAMES):
            if kind == ",":
                _clause(declarer, node, path[:-1], path[-1:])
            else:
                listed = child.named_children if kind == "namespace_selectors" else [child]
                _clause(declarer, node, path, listed)
            path = []
    _clause(declarer, node, path[:-1], path[-1:])


def _clause(declarer: Declarer, statement: Node, path: list[Node], selectors: list[Node]) -> None:
    if not selectors or len(path) > _LONGEST_PATH:
        return
    file, scope = declarer.context(ScalaFile), declarer.scopes.current
    last, end = None, selectors[-1].end_byte
    for segment in path:
        file.before[segment.id], last = last, segment
        if spelling(declarer, segment)[:1].isupper():
            _use(declarer, segment)
    prefix = [spelling(declarer, segment) for segment in path]
    hidden, has_wildcard, takes_givens = set(), False, False
    for selector in selectors:
        kind = selector.type
        if kind == "namespace_wildcard" or kind.endswith(("type", "type_identifier")):
            is_plain = declarer.text(selector) in (b"_", b"*")
            has_wildcard, takes_givens = has_wildcard or is_plain, takes_givens or not is_plain
            continue
        name = selector.child_by_field_name("name") if kind in _RENAMES else selector
        alias = selector.child_by_field_name("alias") or name
        if name is None or alias is None or name.type not in _NAMES:
            continue
        text, bound = spelling(declarer, name), spelling(declarer, alias)
        hidden.add(text)
        if bound == b"_" or not text:
            continue
        file.before[name.id] = last
        file.paths[name.id] = _record(declarer, [*prefix, text], text, name)
        _use(declarer, name)
        value = Binding(end, None, Origin(None, name), True)
        # The type and the value of one name may be declared in different files.
        as_type = Binding(end, None, Origin(None, last, (text + TYPE, text)), True)
        _bind(declarer, bound, value, as_type if last else value)
        if statement.type == "export_declaration":
            _export(declarer, bound, value)
    if last is not None and (has_wildcard or takes_givens):
        _record(declarer, prefix, STAR.encode(), last)
    if last is not None and has_wildcard and len(scope.names.get(WILDCARDS, ())) < _MOST_WILDCARDS:
        file.hidden[last.id] = frozenset(hidden)
        file.add_borders(end, scope.end)
        declarer.bind(scope, WILDCARDS, Binding(end, None, Origin(None, last)))


def _use(declarer: Declarer, name: Node) -> None:
    declarer.extra_uses.append((name.start_byte, Origin(None, name), AS_IMPORT))


def _bind(declarer: Declarer, name: bytes, value: Binding, as_type: Binding) -> None:
    names = declarer.scopes.current.names
    for key, binding in ((name, value), (name + TYPE, as_type)):
        # A definition comes before an import of its scope.
        if key not in names or names[key][-1].origin is not None:
            names.setdefault(key, []).append(binding)


def _export(declarer: Declarer, name: bytes, binding: Binding) -> None:
    scope = declarer.scopes.current
    offer(declarer, scope, name, binding)
    if scope.sort == MEMBERS:
        offered = declarer.drafts[scope.symbol].members
        offered.setdefault(name, binding)
        offered[name + VALUE] = offered[name + TYPE] = Binding(0, scope.receiver)


def _record(declarer: Declarer, path: list[bytes], name: bytes, at: Node) -> bytes:
    """Add an import's fact, and return its path from a package. One from the file has neither."""
    written = expanded = b".".join(path)
    root, _ = find(declarer.scopes.current, path[0], at.start_byte)
    if root is not None:
        first = root.origin.value if root.origin is not None and root.is_linked else None
        start = declarer.context(ScalaFile).paths.get(first.id) if first is not None else None
        if not start or len(start) > _LONGEST_PACKAGE:
            return b""
        expanded = b".".join((start, *path[1:]))
        declarer.notes.add("expanded", (b"%b\0%b" % (written, expanded)).decode())
    elif path[0] in (b"this", b"super"):
        return b""
    specifier, text = written.decode("utf-8", "replace"), name.decode("utf-8", "replace")
    declarer.add_import(specifier, text, at.start_byte)
    return expanded


HOOKS: dict[str, Hook] = {"import": _import, "package": _package}
