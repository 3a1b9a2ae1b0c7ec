"""Make facts.jsonl, findings.json and the receipt out of the store."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256

from msgspec import Struct, json

from thrice.extractor.indexing.catalog import Catalog
from thrice.extractor.indexing.census import count_files
from thrice.extractor.indexing.facts import StoredFacts
from thrice.extractor.indexing.output import FACTS_FILE, FINDINGS_FILE, RECEIPT_FILE, OutputFolder
from thrice.extractor.indexing.state import State
from thrice.extractor.model.facts import SCHEMA_VERSION
from thrice.extractor.model.findings import Findings
from thrice.extractor.model.receipt import CacheCounts, Receipt, Resolutions


def publish(
    facts: StoredFacts, state: State, catalog: Catalog, output: OutputFolder, read: int
) -> None:
    """Write those that are not up to date."""
    # The receipt goes first and comes back last, so it never vouches for a mix of two runs.
    output.remove(RECEIPT_FILE)
    if not output.holds(FACTS_FILE, state.outputs):
        with facts.publishing() as publisher:
            for path, rows in catalog.rows.items():
                number = catalog.numbers[path]
                publisher.keep(number, facts.get(number, rows.facts), rows.facts)
    if not output.holds(FINDINGS_FILE, state.outputs):
        output.write(FINDINGS_FILE, _findings_text(catalog), state.outputs)
    output.write(RECEIPT_FILE, _text(receipt_of(facts, state, catalog, read)), state.outputs)
    state.read = read


def in_order(facts: StoredFacts, catalog: Catalog) -> Iterator[bytes]:
    """facts.jsonl, a source at a time."""
    for path, rows in catalog.rows.items():
        yield facts.get(catalog.numbers[path], rows.facts)


def receipt_of(facts: StoredFacts, state: State, catalog: Catalog, read: int) -> Receipt:
    if not state.facts_digest:
        digest = sha256()
        for lines in in_order(facts, catalog):
            digest.update(lines)
        state.facts_digest = digest.hexdigest()
    findings_digest = sha256(_findings_text(catalog)).hexdigest()
    snapshot = f"{SCHEMA_VERSION} {catalog.source_digest} {state.facts_digest} {findings_digest}"
    rows, census = catalog.rows.values(), catalog.whole_census()
    return Receipt(
        schema_version=SCHEMA_VERSION,
        snapshot_id=sha256(snapshot.encode()).hexdigest(),
        extractor_version=state.version,
        source_digest=catalog.source_digest,
        outputs={FACTS_FILE: state.facts_digest, FINDINGS_FILE: findings_digest},
        facts=sum(it.fact_count for it in rows),
        findings=len(catalog.findings),
        files=count_files(census),
        imports=_total([it.imports for it in rows]),
        references=_total([it.references for it in rows]),
        cache=CacheCounts(reused=len(catalog.sources) - read, read=read),
        census=census,
        architectures=catalog.architectures,
        config_file_digest=catalog.config_digest,
        mistakes=catalog.mistakes,
        providers=catalog.providers,
        framework_failures=catalog.failures,
    )


def _total(counts: list[tuple[int, int, int]]) -> Resolutions:
    resolved, external, unresolved = map(sum, zip((0, 0, 0), *counts, strict=True))
    return Resolutions(resolved=resolved, external=external, unresolved=unresolved)


def _findings_text(catalog: Catalog) -> bytes:
    return _text(Findings(schema_version=SCHEMA_VERSION, findings=catalog.findings))


def _text(document: Struct) -> bytes:
    return json.format(json.encode(document), indent=2) + b"\n"
