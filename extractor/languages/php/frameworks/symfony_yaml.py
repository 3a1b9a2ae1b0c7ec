"""Symfony's route files in YAML."""

from __future__ import annotations

import re

from msgspec.structs import replace

from thrice.extractor.model.language import Language
from thrice.extractor.reading.documents import Document, Node
from thrice.extractor.reading.frameworks.records import ANY, Endpoint, Note, Router, Text, Wiring
from thrice.extractor.reading.records import UNKNOWN, Reading


def read(source: bytes, language: Language) -> Reading:
    document, wiring = Document(source), Wiring()
    for name, value in document.root.entries():
        for key, entry in value.entries() if name.text.startswith("when@") else [(name, value)]:
            if entry.has("resource"):
                _import(wiring, key.line, entry)
            else:
                _route(wiring, key.line, entry)
    return replace(document.finish(), wiring=wiring.encode())


def _import(wiring: Wiring, line: int, entry: Node) -> None:
    resource = entry.get("resource")
    path = resource.text or resource.get("path").text
    for prefix in _paths(entry.get("prefix")) or [()]:
        wiring.notes.append(Note("symfony", "import", line, texts=((path,), prefix)))


def _route(wiring: Wiring, line: int, entry: Node) -> None:
    controller = entry.get("controller").text or entry.get("defaults").get("_controller").text
    methods = re.findall(r"\w+", " ".join(it.text for it in entry.get("methods").listed()))
    wiring.endpoints += [
        Endpoint("symfony", Router(), it.upper(), path, line, hint=controller.replace("::", "@"))
        for path in _paths(entry.get("path"))
        for it in methods or [ANY]
    ]


def _paths(node: Node) -> list[Text]:
    """One path, or one for each locale. A `%parameter%` of the container is not known."""
    written = [it.text for _, it in node.entries()] or [node.text] * bool(node.text)
    return [
        tuple(UNKNOWN if odd % 2 else it for odd, it in enumerate(re.split(r"(%[\w.]++%)", path)))
        for path in written
    ]
