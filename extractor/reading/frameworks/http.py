"""HTTP clients as data: which of their methods send a request, and where its parts are."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Router, Text
from thrice.extractor.reading.frameworks.scan import Scan

# A request's library and its client. With no library, the linker looks for the client's.
Sender = tuple[str, Router | None]


def verbs(names: str) -> dict[str, str | int]:
    """Methods that are named after the HTTP method that they send."""
    return {name: name.upper() for name in names.split()}


class HttpClient(Struct, frozen=True):
    # Each method that sends a request, with its HTTP method or the position of the argument that
    # names one. The URL is the next argument, or else the first.
    methods: Mapping[str, str | int]
    # What the URL is called as a named argument.
    url_names: tuple[str, ...] = ()

    @property
    def names(self) -> bytes:
        return "|".join(map(re.escape, self.methods)).encode()

    def method(self, scan: Scan, call: Invocation) -> Text:
        given = self.methods[call.name]
        return (given,) if isinstance(given, str) else scan.method(call.argument(given, "method"))

    def url(self, call: Invocation) -> Node | None:
        given = self.methods[call.name]
        return call.argument(0 if isinstance(given, str) else given + 1, *self.url_names)

    def read(
        self, scan: Scan, sender: Callable[[Scan, Invocation], Sender | None], tail: bytes = b""
    ) -> None:
        """Record each request. `sender` gives None for a call that only shares a method's name.

        `tail` is a lookahead after the name, which passes over such calls at less cost.
        """
        for call in scan.calls(b"(?:%b)%b" % (self.names, tail)):
            if (url := self.url(call)) and (found := sender(scan, call)):
                scan.add_request(
                    found[0], self.method(scan, call), scan.text(url), call.word, found[1]
                )
