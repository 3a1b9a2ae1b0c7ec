"""Read an OpenAPI description, or a file that holds a part of one. Exports are JSON pointers.

Each operation is an endpoint whose hint is the pointer of its path item. In a part, its path is
only a guess: a `reference` note in the description says where it is served.
"""

from __future__ import annotations

import re

from msgspec.structs import replace

from thrice.extractor.linking.plain import unescape
from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.reading.documents import Document, Node, descendants
from thrice.extractor.reading.frameworks.records import SCHEMA, Endpoint, Note, Router, Wiring
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import AS_TYPE, LITERAL, Reading

_METHODS = frozenset(("get", "put", "post", "delete", "options", "head", "patch", "trace"))
# Where Swagger 2 keeps what OpenAPI 3 has under `components`.
_SECTIONS = ("definitions", "parameters", "responses", "securityDefinitions", "$defs")
_SCHEMAS = ("schemas", "definitions", "$defs")
_SCHEMA_KEYS = ("type", "properties", "allOf", "oneOf", "anyOf", "enum", "$ref")
_HOST = re.compile(r"^(?:[^/]*+//[^/]*+|(?=[^/]*[.:{])[^/]*+)")


def read(source: bytes, language: Language) -> Reading:
    document = Document(source)
    wiring = _Description(document).read()
    return replace(document.finish(), wiring=wiring.encode())


class _Description:
    def __init__(self, document: Document) -> None:
        self._root, self._outline = document.root, document.outline
        self._pointers: dict[str, int] = {"#": LITERAL}
        self._repeats: dict[str, int] = {}
        # The definition that each node is the body of, by the node's identity.
        self._owners: dict[int, Entry] = {}
        self._wiring = Wiring()

    def read(self) -> Wiring:
        root = self._root
        if (
            root.has("paths")
            or root.has("components")
            or root.has("info")
            or root.has("definitions")
        ):
            self._whole()
        else:
            self._part()
        self._references()
        self._outline.exports = self._pointers
        return self._wiring

    def _whole(self) -> None:
        root = self._root
        bases = _servers(root) or [it.text for it in root.get("basePath").listed()]
        self._note_reference(root.get("paths"), "", bases)
        for section in ("paths", "webhooks"):
            for path, item in root.get(section).entries():
                url = path.text if section == "paths" and not path.text.startswith("x-") else None
                self._path_item(f"#/{section}/{_step(path.text)}", path.text, url, item, bases)
        for section in _SECTIONS:
            self._components("#", section, root.get(section))
        for key, components in root.get("components").entries():
            self._components("#/components", key.text, components)

    def _part(self) -> None:
        root = self._root
        if _is_path_item(root):
            self._path_item("#", "", "", root, [])
        elif _is_schema(root):
            name = root.get("title").text or "schema"
            self._schema(self._define("#", name, "schema", root.line, root), "#", root)
        elif not (root.get("in").text or root.get("description").text or root.has("responses")):
            for key, body in root.entries():
                pointer = f"#/{_step(key.text)}"
                if _is_path_item(body):
                    self._path_item(pointer, key.text, key.text, body, [])
                elif body.pairs:
                    kind = "schema" if _is_schema(body) else "component"
                    self._schema(
                        self._define(pointer, key.text, kind, key.line, body), pointer, body
                    )

    def _path_item(
        self, pointer: str, label: str, url: str | None, item: Node, bases: list[str]
    ) -> None:
        self._pointers[pointer] = LITERAL
        if url:
            self._note_reference(item, url, _servers(item) or bases)
        for key, body in item.entries():
            if key.text in _METHODS:
                method = key.text.upper()
                name = body.get("operationId").text or f"{method} {label}".strip()
                entry = self._define(
                    f"{pointer}/{key.text}", name, "operation", key.line, body, "paths."
                )
                servers = _servers(body) or _servers(item) or bases or [""]
                self._wiring.endpoints += [
                    Endpoint(
                        "openapi",
                        Router(),
                        method,
                        (path,),
                        key.line,
                        entry.term,
                        SCHEMA,
                        hint=pointer,
                    )
                    for path in ([] if url is None else _under(servers, url))
                ]

    def _note_reference(self, item: Node, url: str, bases: list[str]) -> None:
        """With no URL, the reference stands for all of `paths`."""
        reference, kind = item.get("$ref"), "reference" if url else "paths"
        for path in _under(bases or [""], url) if reference.text else ():
            texts = ((reference.text,), (path,))
            self._wiring.notes.append(Note("openapi", kind, reference.line, texts=texts))

    def _components(self, holder: str, section: str, components: Node) -> None:
        kind, prefix = ("schema", "") if section in _SCHEMAS else ("component", f"{section}.")
        for key, body in components.entries():
            pointer = f"{holder}/{_step(section)}/{_step(key.text)}"
            self._schema(
                self._define(pointer, key.text, kind, key.line, body, prefix), pointer, body
            )

    def _schema(self, schema: Entry, pointer: str, body: Node) -> None:
        parts = [(f"{pointer}/allOf/{at}", it) for at, it in enumerate(body.get("allOf").items)]
        for at, part in [(pointer, body), *parts]:
            for key, value in part.get("properties").entries():
                field = self._outline.define(key.text, "field", key.line, schema)
                self._pointers[f"{at}/properties/{_step(key.text)}"] = field.term
                self._owners[id(value)] = field

    def _define(
        self, pointer: str, name: str, kind: str, line: int, body: Node, prefix: str = ""
    ) -> Entry:
        key = prefix + name
        ordinal = self._repeats[key] = self._repeats.get(key, 0) + 1
        key += f"#{ordinal}" * (ordinal > 1)
        entry = self._owners[id(body)] = self._outline.define(name, kind, line, key=key)
        self._pointers[pointer] = entry.term
        return entry

    def _references(self) -> None:
        owners: dict[int, Entry | None] = dict(self._owners)
        for node in descendants(self._root):
            if node.text:
                continue
            owner = owners.get(id(node))
            for child in node.items or [value for _, value in node.entries()]:
                owners.setdefault(id(child), owner)
            self._refer(node.get("$ref"), owner)
            for _, target in node.get("discriminator").get("mapping").entries():
                if "/" in target.text:
                    self._refer(target, owner)

    def _refer(self, reference: Node, owner: Entry | None) -> None:
        if reference.text:
            file, _, pointer = reference.text.partition("#")
            if file:
                # Files may refer to one another freely, so these make no cycles.
                self._outline.add_import(file, "", reference.line, type_only=True)
            term = self._outline.unbound(f"{file}\0#{unescape(pointer).rstrip('/')}".encode())
            self._outline.use(term, reference.line, AS_TYPE, owner)


def _is_path_item(node: Node) -> bool:
    return any(node.get(method).has("responses") for method in _METHODS)


def _is_schema(node: Node) -> bool:
    return any(map(node.has, _SCHEMA_KEYS)) and not node.get("type").pairs


def _servers(node: Node) -> list[str]:
    """Each server's URL, with the defaults of its variables."""
    urls = []
    for server in node.get("servers").items[: limits.ROUTER_PREFIXES]:
        defaults = {
            key.text: it.get("default").text for key, it in server.get("variables").entries()
        }
        start, *parts = server.get("url").text.split("{")
        pieces = (part.partition("}") for part in parts)
        urls.append(
            start + "".join(defaults.get(name, f"{{{name}}}") + rest for name, _, rest in pieces)
        )
    return urls


def _under(servers: list[str], url: str) -> list[str]:
    """A path below each server's own. What follows `#` or `?` only keeps two keys apart."""
    bases = dict.fromkeys(_HOST.sub("", server, count=1).rstrip("/") for server in servers)
    return [base + re.split("[#?]", url, maxsplit=1)[0] for base in bases]


def _step(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")
