"""Made-up diffs of a linter or a formatter, on repositories that are really there."""

import msgspec

from tests.support.machine import write
from tests.support.reports import with_runs
from tests.support.sweeps import LAYOUT, job, plan_for, put_blob, put_sweep
from thrice.corpus.files import Repo
from thrice.corpus.sources import pinned
from thrice.results.formats.diagnostics import Diagnostic, OutputKind
from thrice.results.records.accepted import Rules
from thrice.results.records.job import Output


def repository(folder, files):
    return pinned(Repo(name=folder.name, path=str(write(folder, files))))


def said(file, line, rule="E1", message="wrong", **more):
    return Diagnostic(file=file, line=line, kind=rule, name=message, **more)


def parsed_job(store, repo, items, **more):
    items = sorted(items, key=lambda it: (it.file, getattr(it, "line", 0)))
    blob = put_blob(store, (msgspec.json.encode(it) + b"\n" for it in items))
    output = Output(name=LAYOUT.file, rewritten=True, parsed=blob, **dict(blob))
    record = job(store, repo.name, [], pin=repo.pin, **more)
    record = record.model_copy(update={"facts": len(items)})
    return with_runs(record, outputs=(output,)) if record.status.ran_to_the_end else record


def diffed(store, repos, olds, news, *, kind=OutputKind.DIAGNOSTICS, rules=None, **changes):
    """`olds` and `news` are the records of A and of B. `changes` go into both plans."""
    stem, sweeps = plan_for(()).id, []
    keys = {"git", "commit", "path", "sha256"}
    for side, version, records in (("a", "1.0", olds), ("b", "1.1", news)):
        plan = plan_for(records, build=side)
        own = {
            "id": f"{stem}-{side}",
            "command": "diff",
            "subject": plan.subject.model_copy(update={"output_kind": kind, "version": version}),
            "origins": {it.name: it.model_dump(include=keys, exclude_none=True) for it in repos},
            "lacking_checks": ("ratchet", "arch", "coverage", "contracts"),
            "rules": rules or Rules(only_new_failures=True),
        }
        sweeps.append(put_sweep(store, plan.model_copy(update=own | changes), records))
    return sweeps


def diff_of(store, outputs, **more):
    """`outputs` has a repository, what A said of it and what B said, for each."""
    olds, news = ([parsed_job(store, it[0], it[side]) for it in outputs] for side in (1, 2))
    return diffed(store, [it[0] for it in outputs], olds, news, **more)
