"""Stored sweeps made by hand, for the graders and the store, which need no Docker or Ray."""

import itertools
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from thrice.results.formats.fact_lines import count_facts
from thrice.results.formats.facts import FactLayout
from thrice.results.records.blobs import BlobFolder
from thrice.results.records.job import JobRecord, Node, Output, Run, Status
from thrice.results.records.shape import BaseSystem, Conditions, NodeShape, RepoShape
from thrice.results.records.sweep import Invocation, Plan, SubjectBuild
from thrice.results.store.sweeps import blob_key, plan_key, record_key

MIB = 1 << 20
NOW = datetime(2026, 1, 1, tzinfo=UTC)
LAYOUT = FactLayout(file="facts.jsonl")
_numbers = itertools.count()


def fact(name, kind="symbol", file="src/a.py", line=1, language="python"):
    return {"kind": kind, "language": language, "file": file, "line": line, "name": name}


def put_blob(store, chunks):
    with tempfile.TemporaryDirectory() as folder:
        blobs = BlobFolder(Path(folder))
        blob = blobs.add(chunks)
        with blobs.open_compressed(blob) as stream:
            store.backend.put(blob_key(blob.sha256), stream)
    return blob


def job(
    store,
    name="one",
    facts=None,
    *,
    heaps=(100 * MIB,) * 3,
    allocations=(1_000_000, 200_000, 200_000),
    rss=150 * MIB,
    status=Status.OK,
    cpu_model="Test CPU",
    pin="sha256:0",
    methods=(),
    instructions=(None,) * 3,
    counted_by=None,
):
    facts = [fact(str(number)) for number in range(100)] if facts is None else facts
    lines = [f"{it if isinstance(it, str) else json.dumps(it)}\n" for it in facts]
    wrote = status in (Status.OK, Status.DRIFT)
    output = Output(
        name=LAYOUT.file, rewritten=True, **dict(put_blob(store, map(str.encode, lines)))
    )
    runs = [
        Run(
            kind=kind,
            label=kind,
            exit_code=0,
            wall_s=1,
            cpu_s=1,
            peak_rss_bytes=rss,
            peak_heap_bytes=heap,
            allocations=count,
            heap_methods=methods,
            runtimes=[it for it in methods if it in ("go", "jvm", "node", "dotnet")],
            instructions=executed,
            outputs=(output,) if wrote else (),
        )
        for kind, heap, count, executed in zip(
            ("cold", "warm", "warm"), heaps, allocations, instructions, strict=True
        )
    ]
    shape = NodeShape(
        cpu_model=cpu_model,
        architecture="x86_64",
        cgroup_version=2,
        slots=2,
        instructions=counted_by,
    )
    return JobRecord(
        name=name,
        status=status,
        reason=None if status is Status.OK else "on purpose",
        pin=pin,
        node=Node(name="node", cpus=(0,), shape=shape),
        started_at=NOW,
        facts=len(lines) if wrote else None,
        fact_counts=count_facts(lambda: lines, LAYOUT) if wrote else {},
        runs=runs,
    )


def plan_for(records, *, build="build", tool="tool", memory=2048 * MIB, probe="malloc", pending=()):
    repos = {record.name: RepoShape(pin=record.pin) for record in records}
    return Plan(
        id=f"20260101-{next(_numbers):06}-test",
        started_at=NOW,
        thrice_version="test",
        invocation=Invocation(
            corpus="test",
            subject="tool",
            memory_bytes=memory,
            cpus=1,
            sandbox="docker",
            timeout_s=60,
        ),
        subject=SubjectBuild(name=tool, key=build, facts=LAYOUT),
        conditions=Conditions(
            sandbox="docker",
            memory_bytes=memory,
            cpus=1,
            base=BaseSystem(os="debian 13", libc="glibc 2.41", python="3.13.0"),
            subject=tool,
            heap_probe=probe,
            repos=repos | {name: RepoShape(pin="sha256:0") for name in pending},
        ),
        source_links=dict.fromkeys(repos, "https://example.invalid/{path}#L{line}"),
    )


def stored(store, *records, **conditions):
    return put_sweep(store, plan_for(records, **conditions), records)


def put_sweep(store, plan, records):
    store.backend.create(plan_key(plan.id), plan.encode())
    for record in records:
        store.backend.create(record_key(plan.id, record.name), record.encode())
    if len(records) == len(plan.conditions.repos):
        store.seal(plan.id)
    return store.sweep(plan.id)
