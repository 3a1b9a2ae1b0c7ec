"""Longest job first, so that the sweep does not end with one long job and idle slots."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from thrice.corpus.files import Repo
from thrice.corpus.groups import Group
from thrice.corpus.sources import cached_summary
from thrice.results.errors import ThriceError
from thrice.results.store.sweeps import Store

SWEEPS_CONSULTED = 10
ORDINARY_FILE = 10_000


def last_durations(store: Store, subject: str, groups: Sequence[Group]) -> dict[str, float]:
    """Each repository's time in the latest sweep of this subject that ran it."""
    durations: dict[str, float] = {}
    for sweep_id in reversed(store.backend.folders("sweeps")[-SWEEPS_CONSULTED:]):
        with suppress(ThriceError):  # a damaged sweep is no reason not to run a new one
            plan = store.plan(sweep_id)
            wanted = {it.name for it in groups if it.name in plan.conditions.repos}
            is_alike = plan.subject.name == subject and plan.run_options
            if is_alike and wanted - durations.keys():
                for record in store.sweep(sweep_id).records:
                    if record.name in wanted and record.runs:
                        runs = [run for run in record.runs if run.round == 1]
                        # At least the container's start, however quick the subject.
                        durations.setdefault(record.name, 1 + sum(run.wall_s for run in runs))
    return durations


def known_sizes(groups: Sequence[Group]) -> dict[str, float]:
    """In ordinary files, from the cache or else from the corpus file."""
    sizes = {group.name: sum(map(_size, group.repos)) for group in groups}
    return {name: size for name, size in sizes.items() if size}


def _size(repo: Repo) -> float:
    if summary := cached_summary(repo):
        return 1 + (summary.files + summary.size / ORDINARY_FILE) / 2
    return repo.files or 0


def weigh(
    names: Sequence[str], durations: Mapping[str, float], sizes: Mapping[str, float]
) -> dict[str, float]:
    """Expected work, heaviest first: seconds if any time is known, otherwise files.

    A repository of which nothing is known could be the longest, so it goes first.
    """
    both = [name for name in names if name in durations and name in sizes]
    if durations:
        rate = sum(durations[n] for n in both) / sum(sizes[n] for n in both) if both else None
        known = {name: size * rate for name, size in sizes.items()} if rate else {}
        known |= durations
    else:
        known = dict(sizes)
    most = max(known.values(), default=1.0)
    ordered = sorted(names, key=lambda name: (-known.get(name, most), name in known))
    return {name: known.get(name, most) for name in ordered}
