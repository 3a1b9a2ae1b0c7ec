"""Index a repository, and read which architectures the subject names in it."""

import re
from collections import Counter
from collections.abc import Iterator

from thrice.checks.answers import Answer, read_answer, shown
from thrice.checks.arch.records import ARCHITECTURES, UNLABELLED, Architectures, Named
from thrice.checks.arch.subject import (
    ARCHITECTURE_QUESTION,
    ArchitectureQuestion,
    LabelledListing,
    NamedListing,
)
from thrice.images.subject import STDOUT
from thrice.jobs.observed import Observed
from thrice.jobs.workspace import Workspace
from thrice.results.formats.facts import lookup
from thrice.results.records.job import RunKind, Unchecked


def ask_architecture(workspace: Workspace, observed: Observed) -> None:
    question = ARCHITECTURE_QUESTION.of(workspace.build.recipe)
    if not question:
        observed.unchecked = Unchecked(reason="the subject file has no [architecture] table")
        return
    workspace.start_afresh()
    run = workspace.run(RunKind.COLD, "cold")
    if question.command:
        observed.runs.append(run)
        run = workspace.ask("architecture", question.command)
    answer = read_answer(workspace, run, question.file or STDOUT)
    ARCHITECTURES.keep(observed, read_architectures(answer, question))
    (observed.trials if question.command else observed.runs).append(run)


def read_architectures(answer: Answer, question: ArchitectureQuestion) -> Architectures:
    named = tuple(
        Named(label=label, order=_order(entry, question.named))
        for label, entry in _labelled(answer, question.named)
        if label
    )
    violations = None
    if question.violations:
        violations = Counter(label for label, _ in _labelled(answer, question.violations))
    return Architectures(named=named, violations=violations)


def _labelled(answer: Answer, listing: LabelledListing) -> Iterator[tuple[str, Answer]]:
    for entry in answer.listed(listing):
        if not listing.label:
            yield UNLABELLED, entry
        elif not listing.match:
            yield entry.text(listing.label), entry
        elif found := re.search(listing.match, entry.text(listing.label)):
            yield found[1] or UNLABELLED, entry


def _order(entry: Answer, listing: NamedListing) -> tuple[tuple[str, ...], ...] | None:
    """None where the subject gives none, as some versions of a tool may not."""
    key = listing.order or listing.levels
    value = lookup(entry.document, key) if key else None
    if value is None:
        return None
    if listing.levels:
        if not isinstance(value, dict) or any(type(it) is not int for it in value.values()):
            entry.refuse(f'has no table of layers and their levels at "{key}"')
        levels = sorted(set(value.values()), reverse=True)
        value = [sorted(it for it in value if value[it] == level) for level in levels]
    if not isinstance(value, list):
        entry.refuse(f'has no list of tiers at "{key}"')
    tiers = [tier if isinstance(tier, list) else [tier] for tier in value]
    if not all(isinstance(layer, str) for tier in tiers for layer in tier):
        entry.refuse(f'has a layer at "{key}" that is not a name')
    return tuple(tuple(map(shown, tier)) for tier in tiers)
