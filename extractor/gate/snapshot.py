"""A repository as the gate sees it: findings, and facts without their lines."""

from __future__ import annotations

import io
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec import Struct, json

from thrice.extractor.gate.outlines import SYMBOL, Outline, outline_of
from thrice.extractor.indexing.index import index
from thrice.extractor.indexing.output import FACTS_FILE, FINDINGS_FILE, locked_output
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.facts import ImportFact, ModuleFact
from thrice.extractor.model.findings import Finding, Findings
from thrice.extractor.model.receipt import Receipt

if TYPE_CHECKING:
    from thrice.extractor.constraints.declarations import ComponentFact, RuleFact

# A fact is only ever compared with those of its own file, so 48 bits are plenty.
_DIGEST_BYTES = 6
_DIGEST_CHARACTERS = 8

_MODULE, _IMPORT = b'{"kind":"module"', b'{"kind":"import"'
_OUTLINED = (SYMBOL, _IMPORT, _MODULE)
_COMPONENT, _RULE = b'{"kind":"component"', b'{"kind":"rule"'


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


def take_snapshot(repo: str, *, allow_providers: bool | None = None) -> Snapshot:
    receipt = index(repo, allow_providers=allow_providers)
    whole, by_file = sha256(), defaultdict[bytes, bytearray](bytearray)
    kept: dict[bytes, list[bytes]] = {_MODULE: [], _IMPORT: [], _COMPONENT: [], _RULE: []}
    wanted = tuple(kept)
    with locked_output(repo) as output, output.open(FACTS_FILE) or io.BytesIO() as facts:
        findings = output.read(FINDINGS_FILE)
        if sha256(findings).hexdigest() != receipt.outputs[FINDINGS_FILE]:
            raise _overtaken(output.path)
        found = json.decode(findings, type=Findings).findings
        outliner = _Outliner(found)
        for line in facts:
            whole.update(line)
            head, tail = around_line_number(line)
            digest = sha256(head + tail).digest()[:_DIGEST_BYTES]
            by_file[head.partition(b',"file":')[2]] += b64encode(digest)
            if line.startswith(wanted):
                kept[line[: line.index(b",")]].append(line)
            if found and line.startswith(_OUTLINED):
                outliner.add(line)
    if whole.hexdigest() != receipt.outputs[FACTS_FILE]:
        raise _overtaken(output.path)
    return Snapshot(
        id=receipt.snapshot_id,
        findings=found,
        outlines={it.file: outline_of(it, lines) for it, lines in outliner.files},
        digests={
            json.decode(file, type=str): "".join(sorted(_each(digests.decode())))
            for file, digests in by_file.items()
        },
        module_lines=kept[_MODULE],
        import_lines=kept[_IMPORT],
        component_lines=kept[_COMPONENT],
        rule_lines=kept[_RULE],
        receipt=receipt,
    )


def _overtaken(folder: str) -> GraphError:
    return GraphError(f"{folder}: another run wrote other results meanwhile. Try again.")


class _Outliner:
    """Keeps the symbols and imports of the files that are in a finding."""

    def __init__(self, findings: tuple[Finding, ...]) -> None:
        self.files: list[tuple[ModuleFact, list[bytes]]] = []
        self._members = {member for it in findings for member in it.members}
        self._is_wanted = False

    def add(self, line: bytes) -> None:
        # A file's facts follow its module.
        if line.startswith(_MODULE):
            module = json.decode(line, type=ModuleFact)
            self._is_wanted = module.file in self._members or module.package in self._members
            self.files += [(module, [])] * self._is_wanted
        elif self._is_wanted:
            self.files[-1][1].append(line)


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
