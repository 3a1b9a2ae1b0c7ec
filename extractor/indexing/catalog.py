"""What the store knows of the repository as a whole, and where each file's rows are."""

from __future__ import annotations

import marshal
from array import array
from collections.abc import Iterable
from zlib import crc32

from msgspec import Struct, msgpack

from thrice.extractor.indexing.census import count_files, take_census
from thrice.extractor.indexing.state import Counts, State
from thrice.extractor.indexing.store import Store
from thrice.extractor.model.findings import Finding
from thrice.extractor.model.language import all_languages, language_of
from thrice.extractor.model.receipt import CensusEntry, FrameworkFailure, Mistake, ProviderRun
from thrice.extractor.reading.records import STAR
from thrice.extractor.sources.inventory import Inventory, Source


class Rows(Struct, frozen=True, array_like=True, gc=False):
    """Of one file that has facts."""

    # The marks of its rows, and that of its routes, calls and tables alone, if it has any.
    facts: int = 0
    places: int = 0
    dependencies: int = 0
    services: int = 0
    fact_count: int = 0
    # How many are resolved, external and unresolved.
    imports: tuple[int, int, int] = (0, 0, 0)
    references: tuple[int, int, int] = (0, 0, 0)
    extends: bool = False


class Catalog(Struct, kw_only=True):
    # The inventory, with a language as its place among all.
    files: list[str] = []
    sources: list[tuple[str, bytes]] = []
    manifests: dict[str, bytes] = {}
    skipped: dict[str, str] = {}
    claimed: dict[str, int] = {}
    aliases: dict[str, str] = {}
    source_digest: str = ""
    config_digest: str | None = None
    # The key of each file's rows. A file keeps its number for as long as it is there.
    numbers: dict[str, int] = {}
    # In the order of facts.jsonl.
    rows: dict[str, Rows] = {}
    # What the receipt and findings.json are made of. The census is that of the sources alone.
    census: dict[str, CensusEntry] = {}
    findings: tuple[Finding, ...] = ()
    architectures: tuple[str, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    providers: tuple[ProviderRun, ...] = ()
    failures: tuple[FrameworkFailure, ...] = ()
    # What it takes to link some files alone. The last three are as the linker gives them.
    needs_whole_link: bool = False
    has_services: bool = False
    has_declarations: bool = False
    # The ends of the paths whose uses bear on findings, and whether rules make all of them do so.
    surveyed: tuple[str, ...] = ()
    has_rules: bool = False
    renamed: set[tuple[str, str]] = set()
    visited: set[str] = set()
    # Packed checksums, which is all that it takes to tell that an export was never asked for.
    asked: bytes = b""

    @staticmethod
    def load(store: Store, state: State) -> Catalog:
        if not state.catalog:
            return Catalog()
        return msgpack.decode(store.get("parts", "catalog", state.catalog), type=Catalog)

    def save(self, store: Store, state: State) -> None:
        """With what is asked of it too often to decode it."""
        state.catalog = store.put("parts", "catalog", msgpack.encode(self))
        size = max(self.numbers.values(), default=-1) + 1
        marks, ranks = array("q", [0]) * size, array("i", [0]) * size
        for rank, (path, rows) in enumerate(self.rows.items()):
            number = self.numbers[path]
            marks[number], ranks[number] = rows.facts, rank
        state.marks = store.put("parts", "marks", marks.tobytes())
        state.ranks = store.put("parts", "ranks", ranks.tobytes())
        state.abridged = store.put("parts", "abridged", marshal.dumps(self._abridged()))
        files = count_files(self.whole_census())
        counts = Counts(
            sum(it.fact_count for it in self.rows.values()),
            len(self.findings),
            *(files.parsed, files.parsed_with_errors, files.skipped),
            len(self.sources),
        )
        state.counts = tuple(counts)
        state.has_providers = bool(self.providers)
        state.failures = list(map(str, self.failures))
        state.errors = [*map(str, self.mistakes)]
        state.errors += [it.complaint() for it in self.providers if it.status == "failed"]
        state.unrun_providers = [
            it.complaint() for it in self.providers if it.status == "not_allowed"
        ]

    def _abridged(self) -> dict[int, tuple[str, int, set[str]]]:
        """By a file's number: its path, a mark of its content, and the languages that it sees."""
        seen: dict[str, set[str]] = {}
        for it in all_languages():
            seen.setdefault(it.folder, set()).add(it.name)
        return {
            self.numbers[path]: (path, 1 + int.from_bytes(key[:7]), seen[language.folder])
            for path, key in self.sources
            if self.census[path].abridged and (language := language_of(path))
        }

    def note_asked(self, exports: Iterable[tuple[str, str]]) -> None:
        more = {_checksum(file, name) for file, name in exports}
        self.asked += array("I", sorted(more.difference(array("I", self.asked)))).tobytes()

    def was_asked(self, file: str, name: str) -> bool:
        """It may say yes where the answer is no."""
        return any(array("I", [_checksum(file, it)]).tobytes() in self.asked for it in (name, STAR))

    def whole_census(self) -> tuple[CensusEntry, ...]:
        return take_census(self.skipped, self.census, self.failures)

    def inventory(self) -> Inventory:
        """Without what only a walk needs."""
        claimed = {path: all_languages()[number] for path, number in self.claimed.items()}
        return Inventory(
            files=self.files,
            sources=[
                Source(path, language, key)
                for path, key in self.sources
                if (language := claimed.get(path) or language_of(path))
            ],
            manifests=self.manifests,
            skipped=self.skipped,
            claimed=claimed,
            aliases=self.aliases,
        )

    def take(self, inventory: Inventory) -> None:
        self.files, self.skipped = inventory.files, inventory.skipped
        self.manifests, self.aliases = inventory.manifests, inventory.aliases
        self.sources = [(it.path, it.key) for it in inventory.sources]
        self.claimed = {path: all_languages().index(it) for path, it in inventory.claimed.items()}
        self.source_digest = inventory.digest()


def _checksum(file: str, name: str) -> int:
    return crc32(f"{file}\0{name}".encode())
