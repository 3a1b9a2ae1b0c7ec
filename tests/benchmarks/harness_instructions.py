"""Whether 1% more instructions is caught in real tools, while another process keeps a core busy."""

import subprocess
import sys
from itertools import permutations
from statistics import median

from tests.benchmarks.sources import archive_of
from tests.support.holding import SOURCES, program, run
from tests.support.machine import NOBODY_LISTENS, write
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.graders.ceilings_grade import grade
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.graders.costs import judge_costs
from thrice.results.records.accepted import Rules
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import RunKind

# Each is a repository of its own. Every job of one build is graded against every other.
MODULES = ("adapters", "auth", "cookies", "models", "sessions")
SAME, PLANTED = 5, 4
TOOLS = {
    "ruff": ("ruff==0.14.0", "ruff check --isolated --no-cache --select ALL --quiet ."),
    "pyflakes": ("pyflakes==3.4.0", "pyflakes ."),
}
_SUBJECT = """
name = "{name}"
pip = ["{requirement}"]
files = ["spin", "turns"]
[index]
command = ["sh", "-c", "{command}; read turns <{{subject}}/turns/{{name}}; {{subject}}/spin $turns"]
cwd = "{{repo}}"
outputs = ["{{stdout}}"]
"""


def native(folder):
    return _sensitivity(folder, "ruff")


def python(folder):
    return _sensitivity(folder, "pyflakes")


def _sensitivity(folder, tool):
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        same, planted = _sweeps(folder, tool)
    finally:
        busy.kill()
        busy.wait()
    yield from _graded(folder, f"{tool}, one build", permutations(same, 2), should_fail=False)
    yield from _graded(
        folder, f"{tool}, 1% more", zip(same, planted, strict=False), should_fail=True
    )
    costs = [it.duration_s / sum(run.wall_s for run in it.runs) for it in same[0].records]
    yield f"{tool}, the job's time over that of its three runs", median(costs), None
    yield f"{tool}, counted by", same[0].shape.node.instructions, None


def _graded(folder, what, pairs, *, should_fail):
    changes, reasons = [], {"diff": [], "ceilings": []}
    for before, after in pairs:
        pin_to_file([before], file := folder / "ceilings.toml")
        reasons["ceilings"] += [it.reason or "" for it in grade(after, read_ceilings(file)).repos]
        for old, new in zip(before.records, after.records, strict=True):
            verdict = judge_costs(old, new, Rules(judges_costs=True), (), same_shape=True).verdict
            reasons["diff"].append(verdict[1] if verdict else "")
            changes += [100 * (new.instructions(it) / old.instructions(it) - 1) for it in RunKind]
    yield f"{what}, least and most change, %", [round(it(changes), 4) for it in (min, max)], None
    for by, found in reasons.items():
        wrong = ["instructions" not in it if should_fail else bool(it) for it in found]
        yield f"{what}, wrong verdicts in {len(found)} gradings by {by}", sum(wrong), 0


def _sweeps(folder, tool):
    with archive_of("requests") as tar:
        for name in MODULES:
            source = tar.extractfile(f"src/requests/{name}.py").read()
            write(folder / "repos" / name, {f"{name}.py": source})
    corpus = "".join(f'[[repo]]\nname = "{it}"\npath = "repos/{it}"\n' for it in MODULES)
    subject = _SUBJECT.format(name=tool, requirement=TOOLS[tool][0], command=TOOLS[tool][1])
    write(folder, {"corpus.toml": corpus, "subject.toml": subject})
    run(program("cc"), "-O1", SOURCES / "spin.c", "-o", folder / "spin")
    options = Options(
        corpus=str(folder / "corpus.toml"),
        subject=str(folder / "subject.toml"),
        instructions=True,
        slots=1,
        registry=NOBODY_LISTENS,
    )
    with open_session(options, ignore) as session:

        def sweeps(count, millions, only=()):
            write(folder / "turns", {name: f"{millions(name):.6f}\n" for name in MODULES})
            return [session.run(ThreeRuns(), only=only)[0] for _ in range(count)]

        def cold(sweep, name):
            return sweep.record(name).instructions(RunKind.COLD)

        same, (longer,) = sweeps(SAME, lambda _: 0), sweeps(1, lambda _: 10, MODULES[:1])
        per_million = (cold(longer, MODULES[0]) - cold(same[0], MODULES[0])) / 10
        return same, sweeps(PLANTED, lambda name: 0.01 * cold(same[0], name) / per_million)
