"""Accessors by other names: those that Lombok writes, and Java's own as Kotlin's properties."""

import re

from thrice.extractor.languages.jvm import members
from thrice.extractor.languages.jvm.spellings import property_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.scopes import MEMBERS

_LOMBOK = re.compile(rb"@(?:lombok\.)?(Data|Value|Getter|Setter|With)\b")
_WRITES = {
    b"Data": (b"get", b"set"),
    b"Value": (b"get",),
    b"Getter": (b"get",),
    b"Setter": (b"set",),
    b"With": (b"with",),
}


def offer_to_kotlin(declarer: Declarer, name: bytes, arguments: int, number: int) -> None:
    scope, is_setter = declarer.scopes.current, name.startswith(b"set")
    is_accessor = arguments == is_setter and name.startswith((b"get", b"set", b"is"))
    seen = is_accessor and scope.sort == MEMBERS and property_of(name.decode("utf-8", "replace"))
    if seen:
        key = seen.encode() + (members.SETTER if is_setter else members.GETTER)
        declarer.drafts[scope.symbol].members[key] = declarer.binding_of(number)


def offer_generated(declarer: Declarer, field: Node, number: int) -> None:
    if declarer.scopes.current.sort != MEMBERS or "lombok" not in declarer.notes:
        return
    holder = field.parent
    while holder is not None and "body" in holder.type:
        holder = holder.parent
    lists = [it.children[0] for it in (field, holder) if it is not None and it.child_count]
    marks = _LOMBOK.findall(b" ".join(declarer.text(it) for it in lists if it.type == "modifiers"))
    name, written = declarer.drafts[number].name.encode(), field.child_by_field_name("type")
    is_flag = written is not None and written.type == "boolean_type"
    stem = name[2:] if is_flag and re.match(rb"is[A-Z]", name) else name[:1].upper() + name[1:]
    for verb in sorted({verb for mark in marks for verb in _WRITES[mark]}):
        accessor = (b"is" if is_flag and verb == b"get" else verb) + stem
        members.offer_accessor(declarer, accessor, int(verb != b"get"), number)
