"""Which jobs a sweep has: one for each repository, row, cluster of services or agent's trial."""

from collections.abc import Mapping, Sequence

from thrice.corpus.expected import load_clusters, load_expectations
from thrice.corpus.files import Corpus
from thrice.results.contracts import OWN_FILES
from thrice.results.errors import ThriceError, suggestion
from thrice.results.sweep import Checks, JobKind
from thrice.results.variance import Study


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
    elif checks.study:
        what, jobs, only = "trial", *_trials(checks.study, only)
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


def _trials(study: Study, only: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """All of them, and the names of those meant by a trial's, a question's or a repository's."""
    names = {it.name: (it.question.repo, it.question.name) for it in study.all_trials()}
    known = {name for pair in names.values() for name in pair}
    _refuse(
        [
            f'There is no question "{it}", nor one about it. {suggestion(it, known)}'
            for it in only
            if it not in known and it not in names
        ]
    )
    meant = [name for name, pair in names.items() if not {name, *pair}.isdisjoint(only)]
    return {name: [repo] for name, (repo, _) in names.items()}, meant


def _refuse(problems: Sequence[str]) -> None:
    if problems:
        raise ThriceError("\n".join(problems[:10]))
