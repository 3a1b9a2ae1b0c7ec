"""The extractor on whole corpora, through the harness: drift, speed beside Enola, and scale."""

import json
import os
from dataclasses import dataclass
from statistics import geometric_mean

from tests.benchmarks.sources import archive_of, copies_of_django, mirrors
from tests.support.machine import write
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.records.blobs import lines_of
from thrice.results.records.job import RunKind, Status
from thrice.results.store.sweeps import open_store
from tools.benchmarks_page.records import TARGETS

MIB = 1 << 20


def swept(*subjects, **options):
    """With the probe off. Two subjects take turns in each repository's slot."""
    settings = os.environ
    usual = {
        "corpus": "full",
        "repos": tuple(settings.get("THRICE_REPOS", "").replace(",", " ").split()),
        "slots": int(settings.get("THRICE_SLOTS", 0)) or None,
        "store": settings["THRICE_STORE"],
        "registry": settings["THRICE_REGISTRY"],
        "mirrors": mirrors(),
        "probe": False,
    }
    with open_session(Options(**usual | options), ignore) as session:
        return session.run(ThreeRuns(), command="ab" if subjects[1:] else None, subjects=subjects)


def drift(folder):
    (first,) = swept("graph", vary=True, edits=True)
    (second,) = swept("graph")
    yield "repositories", len(first.records), None
    failed = [it.name for it in first.records + second.records if it.status is not Status.OK]
    yield f"not ok {failed}", len(failed), 0
    differing = [
        one.name
        for one, other in zip(first.records, second.records, strict=True)
        if [run.outputs for run in one.runs] != [run.outputs for run in other.runs]
    ]
    yield f"other bytes in a second sweep {differing}", len(differing), 0


@dataclass(frozen=True, kw_only=True)
class Figures:
    cold: float
    warm: float
    rss: float
    files: int
    facts: int


def figures(record, paths):
    store = open_store(os.environ["THRICE_STORE"])
    facts = next(it for it in record.runs[0].outputs if it.name.endswith("facts.jsonl"))
    named = {json.loads(line).get("file") for line in lines_of(store.open_blob, facts)}
    cold, warm = (min(it.cpu_s for it in record.runs if it.kind is kind) for kind in RunKind)
    rss = record.peak_rss_bytes / MIB
    return Figures(cold=cold, warm=warm, rss=rss, files=len(named & paths), facts=record.facts)


def speed(folder):
    yield from compared(*swept("enola", "graph"))


def compared(peer, ours):
    """CPU seconds in a slot of one core. A file counts as parsed if a fact names it."""
    rows, left_out = {}, []
    for pair in zip(ours.records, peer.records, strict=True):
        if any(it.status not in (Status.OK, Status.DRIFT) for it in pair):
            left_out.append(f"{pair[0].name} ({pair[0].status} / {pair[1].status})")
            continue
        with archive_of(pair[0].name) as tar:
            paths = set(tar.getnames())
        rows[pair[0].name] = [figures(record, paths) for record in pair]
    print("| repository | cold s | warm s | peak RSS MiB | files | facts |\n" + "|---" * 6 + "|")
    for name, (one, other) in sorted(rows.items(), key=lambda it: it[1][1].cold / it[1][0].cold):
        print(
            f"| {name} | {one.cold:.2f} / {other.cold:.2f} | {one.warm:.2f} / {other.warm:.2f}"
            f" | {one.rss:.0f} / {other.rss:.0f} | {one.files:,} / {other.files:,}"
            f" | {one.facts:,} / {other.facts:,} |"
        )
    yield f"left out, since a run failed {left_out}", len(left_out), 0
    for what, most in TARGETS.items():
        ratios = [getattr(one, what) / getattr(other, what) for one, other in rows.values()]
        yield f"{what}, ours over Enola's, as a geometric mean", geometric_mean(ratios), most
    for what in ("cold", "warm", "files", "facts"):
        sums = [round(sum(getattr(pair[side], what) for pair in rows.values())) for side in (0, 1)]
        yield f"{what} in all, ours and Enola's", sums, None


def kernel(folder):
    (sweep,) = swept("graph", corpus="large", repos=(), cpus=2, slots=1)
    (record,) = sweep.records
    yield f"not ok in a slot of 3 GiB ({record.status})", int(record.status is not Status.OK), 0
    yield "facts", record.facts, None
    yield "seconds", [round(run.wall_s) for run in record.runs], None
    yield "peak RSS, MiB", record.peak_rss_bytes // MIB, 1536


def scaling(folder):
    files = copies_of_django(folder)
    corpus = "".join(f'[[repo]]\nname = "{it}"\npath = "{it}"\n' for it in ("x1", "x10"))
    write(folder, {"corpus.toml": corpus})
    (sweep,) = swept("graph", corpus=str(folder / "corpus.toml"), repos=(), slots=1)
    few, many = sorted(sweep.records, key=lambda record: record.facts)
    yield "files", [files * copies for copies in (1, 10)], None
    for small, large in zip(few.runs[:2], many.runs, strict=False):
        yield f"{small.kind} CPU seconds", [small.cpu_s, large.cpu_s], None
        yield f"{small.kind}, ten times the files", large.cpu_s / small.cpu_s, 12
