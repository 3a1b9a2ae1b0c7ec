"""Index a repository: walk, read, link, find, write."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from hashlib import sha256
from typing import TYPE_CHECKING

from msgspec import DecodeError, Struct, json

from thrice.extractor.indexing.cache import Cache
from thrice.extractor.indexing.census import count_files, take_census
from thrice.extractor.indexing.output import (
    FACTS_FILE,
    FINDINGS_FILE,
    RECEIPT_FILE,
    OutputFolder,
    locked_output,
)
from thrice.extractor.indexing.places import PLACES_FILE, PlacesWriter, StoredPlaces, stored_places
from thrice.extractor.indexing.readings import fill_cache, readings_by_path, repository_of
from thrice.extractor.indexing.version import extractor_version
from thrice.extractor.indexing.workers import allowed_cpus
from thrice.extractor.layers.survey import Survey
from thrice.extractor.linking.emit import LinkedFile, link
from thrice.extractor.model.cycles import find_cycles
from thrice.extractor.model.facts import SCHEMA_VERSION, ImportFact, ModuleFact
from thrice.extractor.model.findings import Findings
from thrice.extractor.model.receipt import CacheCounts, Receipt, Resolutions
from thrice.extractor.reading.records import Reading
from thrice.extractor.services.link import Services
from thrice.extractor.sources.config import PAGE_SUFFIX, read_config
from thrice.extractor.sources.inventory import Inventory, take_inventory
from thrice.extractor.support.console import warn

if TYPE_CHECKING:
    from thrice.extractor.indexing.additions import Additions


class _Written(Struct, frozen=True, kw_only=True):
    """What is kept of the facts once they are on disk."""

    digest: str
    count: int
    modules: list[ModuleFact]
    imports: list[ImportFact]
    references: Resolutions


def index(repo: str, *, cpus: int | None = None, allow_providers: bool | None = None) -> Receipt:
    """Write the repository's facts, findings and receipt.

    Unless `allow_providers` says whether they run, the user's environment does.
    """
    with locked_output(repo) as output:
        root = os.fsencode(repo)
        cpus = cpus or allowed_cpus()
        receipt = _index(root, take_inventory(root), output, cpus, allow_providers)
    _warn_of_failures(receipt)
    return receipt


def current_facts(repo: str) -> bytes:
    """The content of facts.jsonl, after indexing if the sources or the extractor have changed."""
    return _current(repo)[0]


def current_index(repo: str) -> tuple[bytes, Inventory]:
    """The current facts, and the inventory that they are of."""
    return _current(repo)[:2]


def current_places(repo: str) -> tuple[bytes, Inventory, StoredPlaces]:
    """The same, with what each name in the sources means."""
    root = os.fsencode(repo)
    with locked_output(repo) as output:
        facts, inventory, receipt = _refreshed(root, output)
        places = stored_places(output.read(PLACES_FILE), _stamp(receipt))
        if places is None:
            output.remove(RECEIPT_FILE)
            facts, inventory, receipt = _refreshed(root, output)
            places = stored_places(output.read(PLACES_FILE), _stamp(receipt))
        return facts, inventory, places or StoredPlaces(memoryview(b""), {})


def _stamp(receipt: Receipt) -> str:
    return receipt.extractor_version + receipt.source_digest


def current_receipt(repo: str, *, quiet: bool = False) -> tuple[bytes, Receipt]:
    """The current facts, and the receipt of the run that wrote them.

    With `quiet`, it is the caller that reports the receipt's errors.
    """
    facts, _, receipt = _current(repo, quiet=quiet)
    return facts, receipt


def warn_of_providers(receipt: Receipt) -> None:
    for provider in receipt.providers:
        if provider.status == "not_allowed":
            warn(f'provider "{provider.name}" was not run. {provider.error}')


def _warn_of_failures(receipt: Receipt) -> None:
    for failure in receipt.framework_failures:
        warn(str(failure))


def _current(repo: str, *, quiet: bool = False) -> tuple[bytes, Inventory, Receipt]:
    with locked_output(repo) as output:
        return _refreshed(os.fsencode(repo), output, quiet=quiet)


def _refreshed(
    root: bytes, output: OutputFolder, *, quiet: bool = False
) -> tuple[bytes, Inventory, Receipt]:
    inventory = take_inventory(root)
    receipt = _stored_receipt(root, inventory, output)
    facts = output.read(FACTS_FILE) if receipt else b""
    if receipt is None or sha256(facts).hexdigest() != receipt.outputs.get(FACTS_FILE):
        receipt = _index(root, inventory, output, allowed_cpus(), None)
        facts = output.read(FACTS_FILE)
        warn_of_providers(receipt)
        for error in () if quiet else receipt.errors():
            warn(error)
    _warn_of_failures(receipt)
    return facts, inventory, receipt


def _stored_receipt(root: bytes, inventory: Inventory, output: OutputFolder) -> Receipt | None:
    try:
        receipt = json.decode(output.read(RECEIPT_FILE), type=Receipt)
    except (DecodeError, UnicodeDecodeError):
        return None
    # Intent pages are sources, so the inventory's digest covers them.
    config = read_config(root)
    if (receipt.extractor_version, receipt.source_digest, receipt.config_file_digest) != (
        extractor_version(),
        inventory.digest(),
        config.digest() if config else None,
    ):
        return None
    if any(it.status == "not_allowed" for it in receipt.providers):
        from thrice.extractor.providers.consent import is_trusted

        return None if is_trusted(root) else receipt
    return receipt


def _index(
    root: bytes, inventory: Inventory, output: OutputFolder, cpus: int, allow_providers: bool | None
) -> Receipt:
    with closing(Cache(output)) as cache:
        cache_counts = fill_cache(root, inventory, cache, cpus)
        files = readings_by_path(inventory, cache)
        config, additions = read_config(root), None
        if config or any(path.endswith(PAGE_SUFFIX) for path in inventory.files):
            from thrice.extractor.indexing.additions import Additions

            additions = Additions(root, inventory, files, config, allow_providers)
        return _write(inventory, files, cache_counts, output, additions)


def _write(
    inventory: Inventory,
    files: Mapping[str, Reading | None],
    cache_counts: CacheCounts,
    output: OutputFolder,
    additions: Additions | None,
) -> Receipt:
    # The receipt goes first and comes back last, so it never vouches for a mix of two runs.
    output.remove(RECEIPT_FILE)
    survey = Survey(inventory.files, inventory.manifests)
    repository, services = repository_of(inventory, files), Services()
    linked = _placed(link(repository, services.facts), output, inventory)
    written = _write_facts(additions.merged_with(linked) if additions else linked, output, survey)
    findings = tuple(find_cycles(written.modules, written.imports))
    architectures: tuple[str, ...] = ()
    if survey.taxonomies:
        from thrice.extractor.layers.detection import detect

        report = detect(survey)
        findings += tuple(it.finding() for it in report.violations)
        architectures = tuple(it.pattern for it in report.architectures)
    if additions:
        findings += additions.findings()
    findings_digest = _write_json(
        output, FINDINGS_FILE, Findings(schema_version=SCHEMA_VERSION, findings=findings)
    )
    source_digest, census = inventory.digest(), take_census(inventory, files, services.failures)
    snapshot = f"{SCHEMA_VERSION} {source_digest} {written.digest} {findings_digest}"
    receipt = Receipt(
        schema_version=SCHEMA_VERSION,
        snapshot_id=sha256(snapshot.encode()).hexdigest(),
        extractor_version=extractor_version(),
        source_digest=source_digest,
        outputs={FACTS_FILE: written.digest, FINDINGS_FILE: findings_digest},
        facts=written.count,
        findings=len(findings),
        files=count_files(census),
        imports=Resolutions(**Counter[str](fact.resolution for fact in written.imports)),
        references=written.references,
        cache=cache_counts,
        census=census,
        architectures=architectures,
        framework_failures=tuple(services.failures),
    )
    if additions:
        receipt = additions.noted_in(receipt)
    _write_json(output, RECEIPT_FILE, receipt)
    return receipt


def _placed(
    files: Iterable[LinkedFile], output: OutputFolder, inventory: Inventory
) -> Iterator[LinkedFile]:
    """Pass the files on, and store their places."""
    with output.replace(PLACES_FILE) as stream:
        writer = PlacesWriter(stream)
        for linked in files:
            writer.add(linked.module.file, linked.places)
            yield linked
        writer.finish(extractor_version() + inventory.digest())


def _write_facts(files: Iterable[LinkedFile], output: OutputFolder, survey: Survey) -> _Written:
    encoder, digest, count = json.Encoder(), sha256(), 0
    modules, imports = [], []
    references: Counter[str] = Counter()
    with output.replace(FACTS_FILE) as stream:
        for linked in files:
            lines = encoder.encode_lines(linked.facts)
            stream.write(lines)
            digest.update(lines)
            count += len(linked.facts)
            modules.append(linked.module)
            imports += linked.imports
            survey.add(linked.module, linked.facts)
            for resolution, number in linked.references.items():
                references[resolution] += number
    return _Written(
        digest=digest.hexdigest(),
        count=count,
        modules=modules,
        imports=imports,
        references=Resolutions(**references),
    )


def _write_json(output: OutputFolder, name: str, document: Struct) -> str:
    content = json.format(json.encode(document), indent=2) + b"\n"
    with output.replace(name) as stream:
        stream.write(content)
    return sha256(content).hexdigest()
