"""Read HCL. A definition's key is its address in Terraform, such as `var.region`."""

from __future__ import annotations

from thrice.extractor.languages.hcl.scanner import scan
from thrice.extractor.model.language import Language
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import Reading
from thrice.extractor.reading.tokens import is_name

# Each block that defines something: its kind, how its address starts, and its number of labels.
_DEFINITIONS = {
    b"resource": ("resource", "", 2),
    b"data": ("data", "data.", 2),
    b"ephemeral": ("resource", "ephemeral.", 2),
    b"variable": ("variable", "var.", 1),
    b"output": ("output", "output.", 1),
    b"module": ("module", "module.", 1),
}
# How many names make an address, by the first. A resource's type has an underscore, and makes two.
_ADDRESSES = {b"var": 2, b"local": 2, b"module": 2, b"data": 3, b"ephemeral": 3}
_NOT_INPUTS = (b"source", b"version", b"count", b"for_each", b"providers", b"depends_on")
# Their values name providers, attributes or what is gone, so they refer to nothing.
_NO_REFERENCES = (b"provider", b"providers", b"ignore_changes", b"configuration_aliases")
_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
_LONGEST_INDEX = 100


def read(source: bytes, language: Language) -> Reading:
    return _File(source).read()


class _File:
    def __init__(self, source: bytes) -> None:
        self._outline = Outline(source)
        scanned = scan(source)
        self._texts, self._offsets = [*scanned.texts, b"", b"", b""], scanned.offsets
        self._blocks: list[bytes] = []
        self._owner: Entry | None = None
        # The names that `for` and `dynamic` have bound in the top-level block.
        self._bound: set[bytes] = set()

    def read(self) -> Reading:
        texts, at = self._texts, 0
        while text := texts[at]:
            if text == b"\n":
                at += 1
            elif text == b"}" and self._blocks:
                self._blocks.pop()
                at += 1
                if not self._blocks:
                    self._owner, self._bound = None, set()
            elif is_name(text) and texts[at + 1] == b"=":
                at = self._attribute(at)
            else:
                at = self._block(at)
        if self._blocks:
            self._reject(at - 1)
        return self._outline.finish()

    def _block(self, start: int) -> int:
        texts, end = self._texts, start + 1
        while is_name(texts[end]) or texts[end].startswith(b'"'):
            end += 1
        if not is_name(texts[start]) or texts[end] != b"{":
            self._reject(start)
            return end
        labels = [label.strip(b'"') for label in texts[start + 1 : end]]
        kind, prefix, count = _DEFINITIONS.get(texts[start], ("", "", -1))
        if len(labels) == count and self._blocks in ([], [b"check"]):
            key = prefix + b".".join(labels).decode()
            self._owner = self._outline.define(
                labels[-1].decode(), kind, self._line(start), key=key
            )
        elif texts[start] == b"dynamic":
            self._bound.update(labels)
        self._blocks.append(texts[start])
        return end + 1

    def _attribute(self, at: int) -> int:
        outline, blocks, owner = self._outline, self._blocks, self._owner
        name, value = self._texts[at], self._texts[at + 2]
        if blocks == [b"locals"]:
            owner = outline.define(
                name.decode(), "local", self._line(at), key=f"local.{name.decode()}"
            )
        elif not blocks:
            outline.use(outline.unbound(b"=\0var." + name), self._line(at))
        elif name == b"iterator" and blocks[-1] == b"dynamic":
            self._bound.add(value)
        elif blocks == [b"module"] and owner:
            if name == b"source" and value.startswith(b'"'):
                outline.notes[owner.path] = (value[1:-1].decode(),)
                outline.add_import(value[1:-1].decode(), "", self._line(at))
            elif name not in _NOT_INPUTS:
                term = outline.unbound(b"%b\0var.%b" % (owner.path.encode(), name))
                outline.use(term, self._line(at), owner=owner)
        is_gone = name == b"from" and blocks in ([b"moved"], [b"removed"])
        return self._expression(at + 2, owner, refers=name not in _NO_REFERENCES and not is_gone)

    def _expression(self, at: int, owner: Entry | None, *, refers: bool) -> int:
        texts, depth, start = self._texts, 0, at
        while text := texts[at]:
            if text in _OPENERS:
                depth += 1
            elif text in _CLOSERS or text == b"\n":
                if not depth:
                    return at
                depth -= text != b"\n"
            elif text == b"for":
                self._bound.update(
                    texts[at + 1 : at + 4 : 2] if texts[at + 2] == b"," else [texts[at + 1]]
                )
            elif texts[at + 1] == b"." and texts[at - 1] != b"." and refers:
                self._reference(at, owner)
            at += 1
        if depth:
            self._reject(start)
        return at

    def _reference(self, at: int, owner: Entry | None) -> None:
        texts, outline = self._texts, self._outline
        root = texts[at]
        if root in self._bound or not (root in _ADDRESSES or b"_" in root):
            return
        end = at + 2 * _ADDRESSES.get(root, 2) - 1
        if not all(map(is_name, texts[at:end:2])):
            return
        address = b"".join(texts[at:end])
        outline.use(outline.unbound(address), self._line(at), owner=owner)
        if root == b"module" and (output := self._selected(end)):
            term = outline.unbound(b"%b\0output.%b" % (address, output))
            outline.use(term, self._line(at), owner=owner)

    def _selected(self, at: int) -> bytes | None:
        """The attribute that is taken from here, after any index or splat."""
        texts, depth = self._texts, 0
        for here in range(at, min(at + _LONGEST_INDEX, len(texts) - 1)):
            text = texts[here]
            if depth or text == b"[":
                depth += (text == b"[") - (text == b"]")
            elif text == b"." and is_name(texts[here + 1]):
                return texts[here + 1]
            elif text != b"." and texts[here - 1] != b".":
                break
        return None

    def _line(self, at: int) -> int:
        return self._outline.line(self._offsets[at])

    def _reject(self, at: int) -> None:
        self._outline.syntax_error(self._offsets[min(at, len(self._offsets) - 1)])
