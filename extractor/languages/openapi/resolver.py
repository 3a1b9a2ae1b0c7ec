"""Follow a `$ref` to its file, and its pointer to the definition that it names or lies in."""

from __future__ import annotations

from thrice.extractor.linking.plain import PlainResolver, unescape
from thrice.extractor.linking.resolver import EXTERNAL, External, Unit, join, parent_of
from thrice.extractor.model import limits


class OpenapiResolver(PlainResolver):
    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if ":" in specifier or specifier.startswith("//"):
            return EXTERNAL
        path = join(parent_of(file), unescape(specifier)) if specifier else file
        return self.unit(path) if path in self.repository.files else None

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        specifier, _, pointer = name.partition("\0")
        unit = self.resolve(file, specifier)
        if not isinstance(unit, Unit):
            return unit and (unit, "")
        reading = self.repository.files[unit.path]
        steps = pointer.split("/")[: limits.SCOPE_DEPTH]
        # A pointer that finds only the file's root has missed, unless it asked for that.
        for length in range(len(steps), min(len(steps) - 1, 1), -1):
            if reading and (known := "/".join(steps[:length])) in reading.exports:
                return unit, known
        return None


RESOLVER = OpenapiResolver
