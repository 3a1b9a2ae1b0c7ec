"""What a name means where it stands. Keys are in lower case."""

from __future__ import annotations

from msgspec import Struct

from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import UNKNOWN


class Named(Struct, gc=False):
    term: int
    # The name of its declared type, which is all there is to match a library's type by.
    written: str = ""
    # None for a local, whose uses are no references.
    entry: Entry | None = None
    is_alias: bool = False


class Scope(Struct, gc=False):
    # The word that follows the `End` of its block.
    block: str
    parent: Scope | None = None
    namespace: str = ""
    owner: Entry | None = None
    # What `Me` is, what `MyBase` is, and what a leading dot applies to.
    receiver: int = UNKNOWN
    base: int = UNKNOWN
    subject: int = UNKNOWN
    # For a type: its key among the file's exports, and the term of its leading part.
    key: str = ""
    leading: int = UNKNOWN
    values: dict[str, Named] = {}
    types: dict[str, Named] = {}

    def inner(self, block: str, owner: Entry | None = None) -> Scope:
        return Scope(block, self, self.namespace, owner or self.owner, self.receiver)

    def outwards(self) -> list[Scope]:
        found = [self]
        while (parent := found[-1].parent) is not None:
            found.append(parent)
        return found

    def find(self, key: str, *, is_type: bool) -> Named | None:
        scope: Scope | None = self
        while scope is not None:
            found = (not is_type and scope.values.get(key)) or scope.types.get(key)
            if found:
                return found
            scope = scope.parent
        return None
