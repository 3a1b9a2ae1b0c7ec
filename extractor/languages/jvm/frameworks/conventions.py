"""Spring's model attributes, and the entity of a Spring Data repository."""

from __future__ import annotations

import re
from collections.abc import Iterator

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.services.conventions import Conventions, WalkStep

_REPOSITORY = re.compile(r"Repository\s*<\s*(?:\w+\.)*(\w+)")


class _Jvm(Conventions):
    bodies = ("program", "source_file", "class_body", "interface_body", "enum_body_declarations")

    def around(self, handler: SymbolFact) -> Iterator[WalkStep]:
        for holder in self.own_classes:
            for it in self.graph.members.get(holder, ()):
                file, node = self.file(it), self.declaration(it)
                before_name = file.source[node.start_byte : file.offset_of(it)] if node else b""
                annotations = re.findall(rb"@(\w+)", before_name)
                is_mapped = any(name.endswith(b"Mapping") for name in annotations)
                if b"ModelAttribute" in annotations and not is_mapped:
                    yield WalkStep("callback", it.id, it.file, it.line)

    def implied(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        yield from super().implied(symbol)
        if symbol.symbol_kind != "interface":
            return
        # Its inherited methods, such as `save`, are in no source, so its name has to do.
        for it in filter(None, map(self.graph.symbols.get, self.graph.lineage(symbol.id))):
            header = self.file(it).text(self.declaration(it))
            entities = _REPOSITORY.findall(
                header.partition(f"interface {it.name}")[2].split("{")[0]
            )
            for use in self.graph.uses.get(it.id, ()):
                if use.name in entities:
                    yield WalkStep("repository", use.target, use.file, use.line)


CONVENTIONS = _Jvm
