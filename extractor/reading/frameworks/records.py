"""What a framework's reader finds in one file. It is cached with the file's reading."""

from __future__ import annotations

from typing import Any, Final

from msgspec import Struct, msgpack
from msgspec.structs import astuple

from thrice.extractor.model.service_facts import Protocol
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

# A path or a URL. A piece is literal text, a term whose text the linker looks up, UNKNOWN for a
# hole, or -1 - N for parameter N of the function around it.
Text = tuple[str | int, ...]

ANY: Final = "ANY"
RPC: Final = "RPC"

# Styles of an endpoint or a mount, to be added together.
REGEX: Final = 1  # the path is a regular expression
GLUED: Final = 2  # no slash is put between it and its prefix
TRIMMED: Final = 4  # the whole path loses its last slash
ABSOLUTE: Final = 8  # the prefixes above it do not apply
REPLACING: Final = 16  # a mount's prefix takes the place of the child's own
SCHEMA: Final = 32  # a schema describes the endpoint, which says nothing of who serves it
POSSIBLE: Final = 64  # it is one of several ways that the code may go
NESTING: Final = 128  # a mount's child is computed, and may be any router

RESULT: Final = "()"
# The slot for each item of a list, and the kind of the note that says what a list holds.
ITEM: Final = "[]"
# The kind of the note that stands for all that a reader which crashed would have found.
CRASH: Final = "crash"
# That of a note on a variable whose first value may not be the router that it holds.
REASSIGNED: Final = "reassigned"
# In place of a term, for a router that has one name all over the repository.
EVERYWHERE: Final = -1


class Router(Struct, frozen=True, array_like=True, gc=False):
    """Whatever holds routes or sends calls: what `term` means, or this file if it is UNKNOWN.

    `slot` picks something of it: RESULT, `#0` for a parameter, or any name that readers agree on.
    """

    term: int = UNKNOWN
    slot: str = ""


class Base(Struct, frozen=True, array_like=True, gc=False):
    """Says that a value is a router, or a client, and gives its own prefix or base URL."""

    framework: str
    router: Router
    prefix: Text = ()
    is_client: bool = False
    # It must be mounted to serve anything. Until then, the start of its paths is unknown.
    needs_mount: bool = False
    protocol: Protocol = "http"


class Endpoint(Struct, frozen=True, array_like=True, gc=False):
    # If empty, it counts only if the router has a Base, which then names the framework.
    framework: str
    router: Router
    method: str
    path: Text
    line: int
    handler: int = UNKNOWN
    style: int = 0
    protocol: Protocol = "http"
    # For the framework's link hook, such as "users#show".
    hint: str = ""


class Mount(Struct, frozen=True, array_like=True, gc=False):
    parent: Router
    child: Router
    prefix: Text = ()
    style: int = 0


class Call(Struct, frozen=True, array_like=True, gc=False):
    # If empty, it counts only if the client has a Base, which then gives the protocol too.
    framework: str
    method: Text
    url: Text
    line: int
    owner: int = NO_SYMBOL
    client: Router | None = None
    protocol: Protocol = "http"


class Relay(Struct, frozen=True, array_like=True, gc=False):
    """A call of a function that may put its arguments in the URL of a Call."""

    callee: int
    arguments: tuple[Text, ...]
    line: int
    owner: int = NO_SYMBOL
    # If not empty, it takes the place of that Call's method.
    method: Text = ()


class Table(Struct, frozen=True, array_like=True, gc=False):
    framework: str
    model: int
    # If empty, the framework's link hook must give it.
    name: Text = ()


class Note(Struct, frozen=True, array_like=True, gc=False):
    """Anything else that a framework's reader has to tell its link hook."""

    framework: str
    kind: str
    line: int
    term: int = UNKNOWN
    texts: tuple[Text, ...] = ()
    router: Router | None = None


class Wiring(Struct, array_like=True, gc=False):
    bases: list[Base] = []
    endpoints: list[Endpoint] = []
    mounts: list[Mount] = []
    calls: list[Call] = []
    relays: list[Relay] = []
    tables: list[Table] = []
    notes: list[Note] = []
    # Two names of one router.
    same: list[tuple[Router, Router]] = []
    # A router, and the term of the function whose call gave it.
    results: list[tuple[Router, int]] = []

    def parts(self) -> tuple[list[Any], ...]:
        return astuple(self)

    def extend(self, other: Wiring) -> None:
        for own, added in zip(self.parts(), other.parts(), strict=True):
            own.extend(added)

    def encode(self) -> bytes:
        """The value of `Reading.wiring`, which is empty if nothing was found."""
        found = self.bases or self.endpoints or self.mounts or self.calls or self.relays
        return msgpack.encode(self) if found or self.tables or self.notes else b""
