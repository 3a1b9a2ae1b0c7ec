"""FastAPI's dependencies in decorators and variables, and SQLAlchemy's relationships."""

from __future__ import annotations

import re
from collections.abc import Iterator
from os.path import commonpath

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.services.conventions import Conventions, WalkStep

_APPLICATION = re.compile(r"[^=]*=\s*[\w.]*(?:FastAPI|APIRouter|Starlette)\(")
_RELATIONSHIP = re.compile(r"""\brelationship\(\s*["'](?:\w+\.)*(\w+)""")
_DEPENDS = r"(?:(?:Depends|Security)\(|dependencies *=)\s*(?:\w+\.)*"


class _Python(Conventions):
    bodies = ("module", "block")

    def implied(self, symbol: SymbolFact) -> Iterator[WalkStep]:
        if symbol.symbol_kind == "class":
            return
        node = self.declaration(symbol)
        text = self.file(symbol).text(node)
        for step in self.declared_with(symbol, node):
            name = re.escape(step.target.rpartition(":")[2].rpartition(".")[2])
            # An application's other arguments, such as `lifespan`, run for no request.
            if not _APPLICATION.match(text) or re.search(rf"{_DEPENDS}{name}\b", text):
                yield step
        for name in _RELATIONSHIP.findall(text) if symbol.parent in self.graph.tables else ():
            models = [it for it in self.graph.tables if it.endswith(f":{name}")]
            # The nearest, as an application may hold a copy in a migration or a test.
            if model := max(models, key=lambda it: len(commonpath([it, symbol.id])), default=""):
                yield WalkStep("association", model, symbol.file, symbol.line)


CONVENTIONS = _Python
