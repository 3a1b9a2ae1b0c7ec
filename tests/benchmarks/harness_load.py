"""Time and memory of the harness. Each benchmark yields what it measured and the most allowed."""

import json
import os
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import psutil

from tests.support.machine import ROOT, start, thrice_json, write
from tests.support.s3 import SeaweedFS
from tests.support.sweeps import LAYOUT, fact, job, put_blob, stored
from thrice.results.formats.fact_lines import count_facts
from thrice.results.store.sweeps import open_store

MIB = 1 << 20


@dataclass
class Watched:
    seconds: float = 0
    command_mib: float = 0
    cpu_s: float = 0
    head_mib: float = 0
    """The command and Ray's own processes, without the workers. PSS, so shared pages count once."""
    lines: list = field(default_factory=list)
    document: dict = field(default_factory=dict)

    def time_of(self, text):
        return next(at for at, line in self.lines if text in line)


def watch(*arguments, codes=(0,), sample_s=0.5):
    began, seen = time.monotonic(), Watched()
    process = start(*arguments, "--json")
    command, output = psutil.Process(process.pid), []

    def sample():
        while not seen.seconds:
            with suppress(psutil.Error):
                family = [p for p in command.children(recursive=True) if "ray::" not in p.name()]
                total = sum(p.memory_full_info().pss for p in (command, *family))
                seen.head_mib = max(seen.head_mib, total / MIB)
            time.sleep(sample_s)

    reader = threading.Thread(target=lambda: output.append(process.stdout.read()))
    for thread in (reader, threading.Thread(target=sample, daemon=True)):
        thread.start()
    for line in process.stderr:
        seen.lines.append((time.monotonic() - began, line))
    reader.join()
    _, status, usage = os.wait4(process.pid, 0)
    seen.seconds, seen.command_mib = time.monotonic() - began, usage.ru_maxrss / 1024
    seen.cpu_s = usage.ru_utime + usage.ru_stime
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in codes, seen.lines[-10:]
    seen.document = json.loads(output[0])
    return seen


def quick(_):
    first = thrice_json("sweep")
    second = watch("sweep", sample_s=60)
    yield "seconds, with images and sources cached", second.seconds, 90
    pairs = [
        pair
        for one, other in zip(first["repos"], second.document["repos"], strict=True)
        for pair in zip(one["runs"], other["runs"], strict=True)
    ]
    for key, most in (("allocations", 0.1), ("peak_heap_bytes", 1)):
        gap = max(abs(one[key] / other[key] - 1) for one, other in pairs)
        yield f"largest difference in {key} between two sweeps, %", 100.0 * gap, most
    alone = watch("sweep", "--slots", 1, sample_s=60)
    own = sum(run["wall_s"] for repo in alone.document["repos"] for run in repo["runs"])
    overhead = (alone.seconds - alone.time_of("Sweep ") - own) / len(first["repos"])
    yield "seconds added per repository, after Ray's start", overhead, 2
    yield "seconds until Ray has started", alone.time_of("Sweep "), None


def _sweep_of(folder, count, script, *more):
    subject = f'name = "t"\n[index]\ncommand = {json.dumps(script)}\noutputs = ["{{stdout}}"]\n'
    entries = (f'[[repo]]\nname = "r{n}"\npath = "{n}"\n' for n in range(count))
    files = {f"{n}/a.txt": str(n) for n in range(count)}
    write(folder, files | {"corpus.toml": "".join(entries), "subject.toml": subject})
    options = ("--corpus", folder / "corpus.toml", "--subject", folder / "subject.toml")
    return watch("sweep", *options, *more)


def many(folder):
    swept = _sweep_of(folder, 1000, ["cat", "{repo}/a.txt"])
    marks = [swept.time_of("Sweep "), *(swept.time_of(f"({n}/") for n in (250, 500, 750, 1000))]
    quarters = [round(end - begin, 1) for begin, end in pairwise(marks)]
    yield "seconds for each 250 repositories", quarters, None
    yield "last quarter over first", quarters[-1] / quarters[0], 1.2
    yield "seconds in all", swept.seconds, None
    yield "peak RSS of the command, MiB", swept.command_mib, 500
    yield "peak PSS of the command and Ray's daemons, MiB", swept.head_mib, 500


def large_output(folder):
    # Longer than the compressor's window, so that all of it has to travel.
    script = "import random, sys\nb = random.Random(1).randbytes(32 << 20)\n"
    weed = shutil.which("weed") or ROOT / "build/seaweedfs/bin/weed"
    with SeaweedFS(weed, write(folder / "s3", {})) as s3:
        os.environ.update(s3.environment)
        small, large = (
            _sweep_of(
                folder,
                1,
                [
                    "python3",
                    "-c",
                    script + f"for _ in range({n}): sys.stdout.buffer.write(b[:{m}])",
                ],
                *("--store", s3.new_store()),
            )
            for n, m in ((1, 100), (64, 32 * MIB))
        )
    yield "bytes of output", large.document["repos"][0]["runs"][0]["outputs"][0]["size"], None
    yield "rise in the command's peak RSS, MiB", large.command_mib - small.command_mib, 200


def compare(_):
    store = open_store(os.environ["THRICE_STORE"])

    def sweep_with(build, name):
        def lines():
            for n in range(2_000_000):
                found = fact(name(n), f"kind{n % 7}", f"src/{n // 9000}/{n // 90}.py", n % 90)
                yield json.dumps(found) + "\n"

        record = job(store, facts=[])
        blob = put_blob(store, map(str.encode, lines()))
        output = record.runs[0].outputs[0].model_copy(update=dict(blob))
        runs = tuple(run.model_copy(update={"outputs": (output,)}) for run in record.runs)
        counted = {"runs": runs, "facts": 2_000_000, "fact_counts": count_facts(lines, LAYOUT)}
        return stored(store, record.model_copy(update=counted), build=build).id

    before = sweep_with("a", "symbol{}".format)
    changes = {"1% changed": lambda n: f"symbol{n if n % 100 else -n}", "all changed": "x{}".format}
    for label, name in changes.items():
        compared = watch("compare", before, sweep_with(label, name), codes=(1,), sample_s=60)
        yield f"two million facts, {label}: peak RSS, MiB", compared.command_mib, 300
        yield f"two million facts, {label}: CPU seconds", compared.cpu_s, 20
