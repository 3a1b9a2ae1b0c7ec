"""A repository as the gate sees it: findings, and facts without their lines."""

from __future__ import annotations

import io
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec import Struct, json, msgpack

from thrice.extractor.gate.outlines import SYMBOL, Outline, outline_of
from thrice.extractor.indexing.index import INDEXING, Index, with_index
from thrice.extractor.model.facts import ImportFact, ModuleFact
from thrice.extractor.model.findings import Finding
from thrice.extractor.model.receipt import Receipt

if TYPE_CHECKING:
    from thrice.extractor.constraints.declarations import ComponentFact, RuleFact

# A fact is only ever compared with those of its own file, so 48 bits are plenty.
_DIGEST_BYTES = 6
_DIGEST_CHARACTERS = 8

_IMPORT = b'{"kind":"import"'
_KEPT = (b'{"kind":"module"', _IMPORT, b'{"kind":"component"', b'{"kind":"rule"')


class Snapshot(Struct, frozen=True, kw_only=True):
    id: str
    findings: tuple[Finding, ...]
    # For each file, the digests of its facts, sorted and run together.
    digests: dict[str, str]
    # Of the files that are in a finding, themselves or with their package.
    outlines: dict[str, Outline]
    # These stay lines of JSON, since only a regression needs them.
    module_lines: list[bytes]
    import_lines: list[bytes]
    component_lines: list[bytes]
    rule_lines: list[bytes]
    receipt: Receipt

    def declared(self) -> tuple[list[ComponentFact], list[RuleFact]]:
        from thrice.extractor.constraints.declarations import ComponentFact, RuleFact

        components = map(json.Decoder(ComponentFact).decode, self.component_lines)
        return list(components), list(map(json.Decoder(RuleFact).decode, self.rule_lines))

    def rule_digests(self) -> dict[str, str]:
        if not self.rule_lines:
            return {}
        from thrice.extractor.constraints.declarations import rule_digests

        return rule_digests(*self.declared())

    def providers(self) -> tuple[str, ...]:
        return tuple(sorted(it.name for it in self.receipt.providers if it.status == "ok"))

    def modules(self) -> list[ModuleFact]:
        return list(map(json.Decoder(ModuleFact).decode, self.module_lines))

    def imports(self) -> list[ImportFact]:
        return list(map(json.Decoder(ImportFact).decode, self.import_lines))


class _Digest(Struct, frozen=True, array_like=True, gc=False):
    """What a snapshot needs of one file. It is kept in the store, since it is slow to make."""

    # The mark of the facts that it was made of.
    mark: int
    digests: str
    # Its lines of each kind in `_KEPT`.
    lines: list[list[bytes]]


def take_snapshot(
    repo: str, *, allow_providers: bool | None = None, publish: bool = True
) -> Snapshot:
    """Without `publish`, the files in the output folder are left as they are."""
    options = INDEXING._replace(allow_providers=allow_providers, publish=publish)
    return with_index(repo, snapshot_of, options)


def snapshot_of(index: Index) -> Snapshot:
    catalog, store = index.catalog, index.store
    members = {member for it in catalog.findings for member in it.members}
    kept: list[list[bytes]] = [[] for _ in _KEPT]
    digests, outlines = {}, {}
    for path, rows in catalog.rows.items():
        number = catalog.numbers[path]
        digest = _digest_of(index, number, rows.facts)
        digests[path] = digest.digests
        for lines, more in zip(kept, digest.lines, strict=True):
            lines += more
        module = _decode_module(digest.lines[0][0])
        if module.file in members or module.package in members:
            facts = io.BytesIO(index.stored_facts.get(number, rows.facts))
            outlined = [it for it in facts if it.startswith((SYMBOL, _IMPORT))]
            outlines[path] = outline_of(module, outlined)
    store.commit()
    receipt = index.receipt()
    module_lines, import_lines, component_lines, rule_lines = kept
    return Snapshot(
        id=receipt.snapshot_id,
        findings=catalog.findings,
        outlines=outlines,
        digests=digests,
        module_lines=module_lines,
        import_lines=import_lines,
        component_lines=component_lines,
        rule_lines=rule_lines,
        receipt=receipt,
    )


def _digest_of(index: Index, number: int, mark: int) -> _Digest:
    store = index.store
    if (content := store.find("digests", number)) and (known := _decode(content)).mark == mark:
        return known
    digests, kept = [], {it: list[bytes]() for it in _KEPT}
    for line in io.BytesIO(index.stored_facts.get(number, mark)):
        digests.append(
            b64encode(sha256(b"".join(around_line_number(line))).digest()[:_DIGEST_BYTES])
        )
        if line.startswith(_KEPT):
            kept[line[: line.index(b",")]].append(line)
    digest = _Digest(mark, b"".join(sorted(digests)).decode(), list(kept.values()))
    if store.is_writable:
        store.put("digests", number, msgpack.encode(digest))
    return digest


_decode = msgpack.Decoder(_Digest).decode
_decode_module = json.Decoder(ModuleFact).decode


def around_line_number(fact: bytes) -> tuple[bytes, bytes]:
    """A line of facts.jsonl before and after its `line`. Together they are its identity."""
    # Decoding would cost more than the warm run. In a JSON string, quotes are escaped.
    head, _, rest = fact.partition(b',"line":')
    return head, rest.lstrip(b"0123456789")


def count_facts(digests: str) -> int:
    return len(digests) // _DIGEST_CHARACTERS


def count_missing(digests: str, others: str) -> int:
    """How many of one file's facts are not among the others."""
    return (Counter(_each(digests)) - Counter(_each(others))).total()


def _each(digests: str) -> Iterator[str]:
    for start in range(0, len(digests), _DIGEST_CHARACTERS):
        yield digests[start : start + _DIGEST_CHARACTERS]
