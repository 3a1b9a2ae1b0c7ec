"""Packages and imports, and the implied imports by which the resolver is asked about a name."""

import re
from typing import Final

from thrice.extractor.languages.jvm.members import EXTENDS, TYPE
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.records import (
    AS_ECHO,
    AS_IMPORT,
    IMPORT,
    MEMBER,
    STAR,
    UNKNOWN,
    Import,
)
from thrice.extractor.reading.scopes import Binding

# Keys of the top scope, or their endings, that no name can have.
HOLDERS: Final = b"<"
_ASKED: Final = b"?"
_CLASSES: Final = b"*"
_RENAMED: Final = b"="
_PACKAGE_NAME = re.compile(rb"\b[a-z]\w*")


def _decode(text: bytes) -> str:
    return text.decode("utf-8", "replace")


def ask(declared: Declarations, specifier: bytes, name: bytes = b"") -> int:
    names, key = declared.scopes.top.names, b"%b %b" % (specifier, name)
    known = names.get(key)
    if known is not None:
        return known[0].term or UNKNOWN
    imports = declared.imports
    term = declared.terms.add(IMPORT, len(imports))
    texts = specifier.decode("utf-8", "replace"), name.decode("utf-8", "replace")
    imports.append(Import(*texts, 0, implied=True))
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


def extension_holder(declared: Declarations, name: bytes, *, is_value: bool = False) -> int:
    """The one file that offers this file an extension of that name, if there is just one."""
    return ask(declared, _ASKED + (b"," if is_value else EXTENDS) + name)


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
    start, end = node.byte_range
    declarer.claimed.update(range(start, end))
    # A package's name is no symbol's. Only its case tells it from a class's.
    declarer.locals += [it.start() for it in _PACKAGE_NAME.finditer(declarer.source, start, end)]
    return declarer.source[start:end].translate(None, b"` \t\n\r\v\f")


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
        declarer.extra_uses.append((_last_name(declarer, path, name), named, AS_IMPORT))
        _echo_classes(declarer, path, prefix)


def _last_name(declarer: Declarer, path: Node, name: bytes) -> int:
    is_plain = declarer.source.endswith(name, 0, path.end_byte)
    return path.end_byte - len(name) if is_plain else path.start_byte


def _echo_classes(declarer: Declarer, path: Node, prefix: bytes) -> None:
    """The classes that an import's path goes through, as in `import static a.Util.check`."""
    while declarer.source.startswith(prefix, path.start_byte):
        outer, _, name = prefix.rpartition(b".")
        if not name[:1].isupper():
            break
        term = declarer.terms.add(MEMBER, holder_of(declarer, outer, name), name)
        declarer.extra_uses.append((path.start_byte + len(prefix) - len(name), term, AS_ECHO))
        prefix = outer


def allow_factory(declarer: Declarer, name: bytes) -> None:
    """An imported Kotlin function that is named like a class does not hide the class."""
    names = declarer.scopes.top.names
    if name + TYPE in names and name + HOLDERS in names:
        hidden = ask(declarer, _ASKED + b"!" + name)
        holder = declarer.terms.either(hidden, names[name + HOLDERS][-1].term or UNKNOWN)
        names[name + TYPE] = [Binding(0, declarer.terms.add(MEMBER, holder, name), None, True)]


def import_one(
    declarer: Declarer, path: Node, *, is_static: bool = False, alias: bytes | None = None
) -> bytes:
    """Import one name, and return it."""
    text, start, names = dotted(declarer, path), path.start_byte, declarer.scopes.top.names
    prefix, _, name = text.rpartition(b".")
    specifier = text.decode("utf-8", "replace")
    line, is_late = declarer.line(start), declarer.scopes.current.in_routine
    declarer.imports.append(Import(specifier, specifier.rpartition(".")[2], line, False, is_late))
    holder = ask(declarer, text if prefix else name, prefix)
    term = declarer.terms.add(MEMBER, holder, name)
    declarer.extra_uses.append((_last_name(declarer, path, name), term, AS_IMPORT))
    _echo_classes(declarer, path, prefix)
    is_type = name[:1].isupper()
    if alias is not None or is_type:
        binding = Binding(0, term, None, True)
        names[alias or name], names[(alias or name) + TYPE] = [binding], [binding]
    if alias is not None:
        _note(declarer, alias + _RENAMED, term)
    else:
        # A static one may be a field, a method, or one of several classes' overloads.
        key = name + (_CLASSES if is_static and not is_type else HOLDERS)
        names.setdefault(key, []).append(Binding(0, holder))
    return name
