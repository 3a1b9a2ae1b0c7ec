"""What scanning a page yields, and the C# class that it makes."""

from __future__ import annotations

import re

from msgspec import Struct

from thrice.extractor.languages.dotnet.razor.placing import CLASS_NAME, RENDER_NAME
from thrice.extractor.reading.embedded import Piece

_NAME_AT_END = re.compile(rb"\s@?[\w\x80-\xff]+$")


class Tag(Struct, gc=False):
    """An element that may be a component, with the offset and name of each parameter."""

    at: int
    name: bytes
    # The component around it. `<Header>` may fill that one's parameter.
    parent: bytes
    parameters: list[tuple[int, bytes]]
    is_in_members: bool


class Page(Struct):
    usings: list[Piece] = []
    attributes: list[Piece] = []
    type_parameters: list[Piece] = []
    constraints: list[Piece] = []
    base: list[Piece] = []
    interfaces: list[Piece] = []
    properties: list[Piece] = []
    members: list[Piece] = []
    render: list[Piece] = []
    tags: list[Tag] = []
    namespace: bytes | None = None
    unclosed_at: int | None = None

    def direct(self, word: bytes, at: int, text: bytes) -> None:
        """Take in a directive that fills one line."""
        text = text.partition(b"@*")[0].rstrip(b"; \t")
        if not text:
            return
        if word == b"using":
            # Only a global alias is exported, and an imports file has to lend its own.
            self.usings.append((at, b"global " * (b"=" in text) + b"using %b;" % text))
        elif word == b"namespace":
            self.namespace = text.split()[0]
        elif word == b"inherits":
            self.base = [(at, text)]
        elif word == b"implements":
            self.interfaces.append((at, text))
        elif word == b"attribute":
            self.attributes.append((at, text))
        elif word == b"layout":
            self.render.append((at, b"_ = typeof(%b);" % text))
        elif word == b"rendermode":
            self.render.append((at, b"_ = %b;" % text.removeprefix(b"@")))
        elif word == b"typeparam":
            name, *constraint = text.split(None, 1)
            self.type_parameters.append((at, name))
            self.constraints += [(at, it) for it in constraint]
        elif word == b"model":
            self.properties.append((at, b"%b Model { get; }" % text))
        elif word == b"inject" and _NAME_AT_END.search(text):
            self.properties.append((at, b"%b { get; }" % text))

    def pieces(self, start: int) -> list[Piece]:
        """The class, which stands at `start`."""
        return [
            *self.usings,
            *self.attributes,
            (start, b"partial class " + CLASS_NAME.encode()),
            *_listed(b"<", self.type_parameters, b">"),
            *_listed(b":", self.base + self.interfaces, b""),
            *self.constraints,
            (-1, b"{"),
            *self.properties,
            # Templates name their argument `context` unless told otherwise.
            (start, b"void %b() { var context = default;" % RENDER_NAME.encode()),
            *self.render,
            (-1, b"}"),
            *self.members,
            (-1, b"}"),
        ]


def _listed(before: bytes, items: list[Piece], after: bytes) -> list[Piece]:
    listed = [(at, (b"," if count else before) + it) for count, (at, it) in enumerate(items)]
    return [*listed, (-1, after)] if listed else []
