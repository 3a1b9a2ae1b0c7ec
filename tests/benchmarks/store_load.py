"""What `thrice list` costs on a large store. Its sweeps are made up."""

import subprocess
import sys
from statistics import median

from tests.support.machine import THRICE
from tests.support.reports import with_runs
from tests.support.sweeps import NOW, job, plan_for
from thrice.results.records.sweep import Manifest, Sweep
from thrice.results.store.sweeps import manifest_key, open_store, plan_key, record_key, summary_of
from thrice.results.support.disk import sha256_of

SWEEPS, REPOS = 300, 200
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def listing(folder):
    for name, has_summaries in (("with summaries", True), ("without summaries", False)):
        store = open_store(folder / name)
        fill(store, has_summaries)
        costs = [cost_of("list", "--store", store.location) for _ in range(5)]
        seconds, mib = map(median, zip(*costs, strict=True))
        yield f"CPU seconds {name}", seconds, 2 if has_summaries else None
        yield f"peak RSS in MiB {name}", mib, 150


def cost_of(*arguments):
    """A command's CPU seconds and peak RSS in MiB.

    A small process starts it, since a child's peak is never less than its parent's size.
    """
    command = [sys.executable, "-S", "-c", _MEASURE, THRICE, *arguments]
    return tuple(map(float, subprocess.check_output(command).split()))


def fill(store, has_summaries):
    """Each run has 30 points of RSS. The files are written plainly, which takes seconds."""
    timeline = tuple((number / 8, number << 20) for number in range(30))
    record = with_runs(job(store), rss_timeline=timeline)
    records = [
        record.model_copy(update={"name": f"repo{it}", "pin": f"sha256:{it:064}"})
        for it in range(REPOS)
    ]
    encoded = {it.name: it.encode() for it in records}
    origins = {it.name: {"pypi": f"{it.name}==1.0", "sha256": it.pin[7:]} for it in records}
    for _ in range(SWEEPS):
        plan = plan_for(records).model_copy(update={"origins": origins if has_summaries else {}})
        files = {plan_key(plan.id): plan.encode()}
        files |= {record_key(plan.id, name): raw for name, raw in encoded.items()}
        files[manifest_key(plan.id)] = Manifest(
            finished_at=NOW,
            plan_sha256=sha256_of(files[plan_key(plan.id)]),
            record_sha256={name: sha256_of(raw) for name, raw in encoded.items()},
            record_bytes=sum(map(len, encoded.values())) if has_summaries else None,
            summary=summary_of(Sweep(plan=plan, records=records)) if has_summaries else None,
        ).encode()
        (store.backend.root / "sweeps" / plan.id / "jobs").mkdir(parents=True)
        for key, raw in files.items():
            (store.backend.root / key).write_bytes(raw)
