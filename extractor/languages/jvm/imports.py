"""Packages and imports, and the implied imports by which the resolver is asked about a name."""

from typing import Final

from tree_sitter import Node

from thrice.extractor.languages.jvm.members import EXTENDS, TYPE
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.records import IMPORT, MEMBER, STAR, UNKNOWN, Import
from thrice.extractor.reading.scopes import Binding

# Keys of the top scope, or their endings, that no name can have.
HOLDERS: Final = b"<"
_ASKED: Final = b"?"
_CLASSES: Final = b"*"
_RENAMED: Final = b"="


def _decode(text: bytes) -> str:
    return text.decode("utf-8", "replace")


def ask(declared: Declarations, specifier: bytes, name: bytes = b"") -> int:
    names, key = declared.scopes.top.names, b"%b %b" % (specifier, name)
    known = names.get(key)
    if known is not None:
        return known[0].term or UNKNOWN
    declared.imports.append(Import(_decode(specifier), _decode(name), 0, implied=True))
    term = declared.terms.add(IMPORT, len(declared.imports) - 1)
    names[key] = [Binding(0, term)]
    return term


def holder_of(declared: Declarations, prefix: bytes, name: bytes) -> int:
    """What holds `prefix.name`: the class `prefix`, or the file of that package with the name."""
    return ask(declared, b"%b.%b" % (prefix, name) if prefix else name, prefix)


def imported_holders(declared: Declarations, name: bytes) -> list[Binding]:
    return declared.scopes.top.names.get(name + HOLDERS, [])


def top_level_holder(declared: Declarations, name: bytes, sort: bytes) -> int:
    """What holds a name that is imported, or else that of the file, its package or a wildcard."""
    term = UNKNOWN
    for binding in imported_holders(declared, name):
        term = declared.terms.either(term, binding.term or UNKNOWN)
    return term or ask(declared, _ASKED + sort + name)


def extension_holder(declared: Declarations, name: bytes) -> int:
    """The one file that offers this file an extension of that name, if there is just one."""
    return ask(declared, _ASKED + EXTENDS + name)


def classes_offering(declared: Declarations, name: bytes) -> list[int]:
    """The classes whose members of that name are imported, singly or by a wildcard."""
    names = declared.scopes.top.names
    if name + HOLDERS in names:
        return []
    offers = names.get(name + _CLASSES) or names.get(_CLASSES)
    return [binding.term or UNKNOWN for binding in offers] if offers else []


def is_renamed(declared: Declarations, name: bytes) -> bool:
    return name + _RENAMED in declared.scopes.top.names


def _note(declarer: Declarer, key: bytes, term: int) -> None:
    declarer.scopes.top.names.setdefault(key, []).append(Binding(0, term))


def dotted(declarer: Declarer, node: Node) -> bytes:
    declarer.claimed.update(range(*node.byte_range))
    return b"".join(declarer.text(node).replace(b"`", b"").split())


def set_package(declarer: Declarer, path: Node) -> None:
    declarer.notes["package"] = (_decode(dotted(declarer, path)),)


def import_all(declarer: Declarer, path: Node) -> None:
    text = dotted(declarer, path)
    declarer.add_import(_decode(text), STAR, path.start_byte)
    if text.rpartition(b".")[2][:1].isupper():
        term = ask(declarer, text, text)
        _note(declarer, _CLASSES, term)
        prefix, _, name = text.rpartition(b".")
        named = declarer.terms.add(MEMBER, holder_of(declarer, prefix, name), name)
        declarer.use_imported(path, named)


def allow_factory(declarer: Declarer, name: bytes) -> None:
    """An imported Kotlin function that is named like a class does not hide the class."""
    names = declarer.scopes.top.names
    if name + TYPE in names and name + HOLDERS in names:
        hidden = ask(declarer, _ASKED + b"!" + name)
        holder = declarer.terms.either(hidden, names[name + HOLDERS][-1].term or UNKNOWN)
        names[name + TYPE] = [Binding(0, declarer.terms.add(MEMBER, holder, name), None, True)]


def import_one(
    declarer: Declarer, path: Node, *, is_static: bool = False, alias: bytes | None = None
) -> None:
    text = dotted(declarer, path)
    prefix, _, name = text.rpartition(b".")
    declarer.add_import(_decode(text), _decode(name), path.start_byte)
    holder = holder_of(declarer, prefix, name)
    term = declarer.terms.add(MEMBER, holder, name)
    declarer.use_imported(path, term)
    if alias is not None or name[:1].isupper():
        for key in (alias or name, (alias or name) + TYPE):
            declarer.scopes.top.names[key] = [Binding(0, term, None, True)]
    if alias is not None:
        _note(declarer, alias + _RENAMED, term)
    elif is_static and not name[:1].isupper():
        # It may be a field, a method, or one of several classes' overloads.
        _note(declarer, name + _CLASSES, holder)
    else:
        _note(declarer, name + HOLDERS, holder)
