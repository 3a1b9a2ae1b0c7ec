"""Make facts.jsonl, findings.json and the receipt out of the store."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256

from msgspec import Struct, json

from thrice.extractor.indexing.catalog import Catalog
from thrice.extractor.indexing.census import count_files
from thrice.extractor.indexing.output import FACTS_FILE, FINDINGS_FILE, RECEIPT_FILE, OutputFolder
from thrice.extractor.indexing.state import State
from thrice.extractor.indexing.store import Store
from thrice.extractor.model.facts import SCHEMA_VERSION
from thrice.extractor.model.findings import Findings
from thrice.extractor.model.receipt import CacheCounts, Receipt, Resolutions


def publish(store: Store, state: State, catalog: Catalog, output: OutputFolder, read: int) -> None:
    """Write those that are not up to date."""
    # The receipt goes first and comes back last, so it never vouches for a mix of two runs.
    output.remove(RECEIPT_FILE)
    if not output.holds(FACTS_FILE, state.outputs):
        with writing_facts(output, state) as write:
            for lines in stored_facts(store, catalog):
                write(lines)
    if not output.holds(FINDINGS_FILE, state.outputs):
        output.write(FINDINGS_FILE, _findings_text(catalog), state.outputs)
    output.write(RECEIPT_FILE, _text(receipt_of(store, state, catalog, read)), state.outputs)
    state.read = read


@contextmanager
def writing_facts(output: OutputFolder, state: State) -> Iterator[Callable[[bytes], None]]:
    def write(lines: bytes) -> None:
        stream.write(lines)
        digest.update(lines)

    digest = sha256()
    output.remove(RECEIPT_FILE)
    with output.replace(FACTS_FILE, state.outputs) as stream:
        yield write
    state.facts_digest = digest.hexdigest()


def stored_facts(store: Store, catalog: Catalog) -> Iterator[bytes]:
    """facts.jsonl, a source at a time."""
    for path, rows in catalog.rows.items():
        yield store.get("facts", catalog.numbers[path], rows.facts)


def receipt_of(store: Store, state: State, catalog: Catalog, read: int) -> Receipt:
    if not state.facts_digest:
        digest = sha256()
        for lines in stored_facts(store, catalog):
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
