"""Which jobs a sweep has: one for each repository, row of expectations or cluster of services."""

from collections.abc import Mapping, Sequence

from thrice.corpus.expected import load_clusters, load_expectations
from thrice.corpus.files import Corpus
from thrice.results.contracts import OWN_FILES
from thrice.results.errors import ThriceError, suggestion
from thrice.results.sweep import Checks, JobKind


def with_shipped_files(checks: Checks) -> Checks:
    if checks.kind is JobKind.ARCH and not checks.expectations:
        return checks.model_copy(update={"expectations": load_expectations()})
    if checks.kind is JobKind.COVERAGE and not checks.clusters:
        return checks.model_copy(update={"clusters": load_clusters()})
    return checks


def select(corpus: Corpus, checks: Checks, only: Sequence[str]) -> Mapping[str, Sequence[str]]:
    """The name of each job, with those of its repositories."""
    jobs: Mapping[str, Sequence[str]]
    if checks.kind is JobKind.CONTRACTS:
        names = [repo.name for repo in corpus.restricted_to(only).repos]
        return checks.contracts.jobs(names) if checks.contracts else {OWN_FILES: []}
    if checks.clusters:
        what, jobs = "cluster", {it.name: it.repos for it in checks.clusters.cluster}
    elif checks.expectations:
        what, jobs = "row", {row.name: [row.name] for row in checks.expectations.repo}
    else:
        return {repo.name: [repo.name] for repo in corpus.restricted_to(only).repos}
    _refuse([f'There is no {what} "{it}". {suggestion(it, jobs)}' for it in only if it not in jobs])
    jobs = {name: repos for name, repos in jobs.items() if not only or name in only}
    known = [repo.name for repo in corpus.repos]
    _refuse(
        [
            f'The {what} "{name}" needs a repository "{repo}", which the corpus '
            f"{corpus.reference} lacks. {suggestion(repo, known)}"
            for name, repos in jobs.items()
            for repo in repos
            if repo not in known
        ]
    )
    return jobs


def _refuse(problems: Sequence[str]) -> None:
    if problems:
        raise ThriceError("\n".join(problems[:10]))
