"""What differs between two builds' outputs for one repository, whatever the outputs hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from thrice.results.formats.diagnostics import OutputKind
from thrice.results.formats.fact_lines import fact_lines
from thrice.results.formats.facts import UNLABELLED
from thrice.results.graders.diagnostic_changes import diagnostic_changes
from thrice.results.graders.fact_changes import Facts, fact_changes
from thrice.results.graders.groups import Grouper, Tally
from thrice.results.graders.hunks import hunks
from thrice.results.graders.readable import readable
from thrice.results.records.blobs import BlobOpener, lines_of
from thrice.results.records.changes import ChangeSink
from thrice.results.records.job import Blob, Run
from thrice.results.records.sweep import SubjectBuild


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """One build's runs on one repository, of which the first is cold."""

    repo: str
    build: SubjectBuild
    runs: Sequence[Run]
    open_blob: BlobOpener
    link: str | None = None

    @cached_property
    def blobs(self) -> list[Blob]:
        """What is read of the runs, each once. None, if the subject file does not say how."""
        found = filter(None, (readable(self.build, run) for run in self.runs))
        return list({blob.sha256: blob for blob, _ in found}.values())

    @cached_property
    def facts(self) -> Facts:
        """Those of the cold run. Raises NoFactsError."""
        found = readable(self.build, self.runs[0])
        assert found, "only outputs that have blobs are compared"
        blob, layout = found
        lines = fact_lines(partial(lines_of, self.open_blob, blob), layout)
        return Facts(repo=self.repo, lines=lines, layout=layout, link=self.link)

    def require_readable(self) -> None:
        """An older thrice stored outputs that it should have refused."""
        if self.blobs and self.build.output_kind is OutputKind.FACTS:
            _ = self.facts

    def lines(self, blob: Blob) -> Iterator[bytes]:
        with self.open_blob(blob) as stream:
            yield from stream


def changes_between(
    old: Outputs, new: Outputs, grouper: Grouper, sink: ChangeSink | None = None
) -> Tally:
    tally, kind = Tally(), new.build.output_kind
    compared = slice(None if kind is OutputKind.DIAGNOSTICS else 1)
    olds, news = old.blobs[compared], new.blobs[compared]
    if len({blob.sha256 for blob in (*olds, *news)}) == 1:
        return tally
    if kind is OutputKind.FACTS:
        return fact_changes(old.facts, new.facts, grouper, sink)
    if kind is OutputKind.TREE:
        changes = hunks(new.repo, old.lines(olds[0]), new.lines(news[0]))
    else:
        runs = [old.lines(it) for it in olds], [new.lines(it) for it in news]
        changes = diagnostic_changes(new.repo, *runs, tally)
    for change in changes:
        labels = (change.language or UNLABELLED, change.kind)
        tally.add(change.change, labels)
        pile = grouper.pile(change.change, labels)
        pile.count(change.repo, change.path)
        if pile.wants_example(change.repo, change.path):
            pile.add_example(change, new.link)
        if sink:
            sink(change)
    return tally
