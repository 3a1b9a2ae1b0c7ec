"""Whether 1% more instructions is caught in real tools, while another process keeps a core busy."""

import subprocess
import sys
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

# Each is a repository of its own, and each sweep grades every one with a new job.
MODULES = [
    "adapters",
    "api",
    "auth",
    "cookies",
    "exceptions",
    "help",
    "models",
    "sessions",
    "structures",
    "utils",
]
SAME, PLANTED = 10, 2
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
        base, same, planted = _sweeps(folder, tool)
    finally:
        busy.kill()
        busy.wait()
    pin_to_file([base], folder / "ceilings.toml")
    ceilings = read_ceilings(folder / "ceilings.toml")
    for sweeps, what, should_fail in ((same, "false alarms", False), (planted, "misses", True)):
        pairs = [pair for it in sweeps for pair in zip(base.records, it.records, strict=True)]
        changes = [
            100 * (new.instructions(kind) / old.instructions(kind) - 1)
            for old, new in pairs
            for kind in RunKind
        ]
        yield (
            f"{tool}, least and most change, %",
            [round(it(changes), 4) for it in (min, max)],
            None,
        )
        diffs = [
            judge_costs(*it, Rules(judges_costs=True), (), same_shape=True).verdict for it in pairs
        ]
        rows = [row.reason for it in sweeps for row in grade(it, ceilings).repos]
        for by, reasons in (("diff", [it and it[1] for it in diffs]), ("ceilings", rows)):
            wrong = [
                ("instructions" not in (it or "")) if should_fail else bool(it) for it in reasons
            ]
            yield f"{tool}, {what} in {len(reasons)} gradings by {by}", sum(wrong), 0
    records = [record for it in same for record in it.records]
    costs = [it.duration_s / sum(run.wall_s for run in it.runs) for it in records]
    yield f"{tool}, the job's time over that of its three runs", median(costs), None
    yield f"{tool}, counted by", base.shape.node.instructions, None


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

        def sweeps(count, millions):
            write(folder / "turns", {name: f"{millions(name):.6f}\n" for name in MODULES})
            return [session.run(ThreeRuns())[0] for _ in range(count)]

        def cold(sweep, name):
            return sweep.record(name).instructions(RunKind.COLD)

        base, *same = sweeps(1 + SAME, lambda _: 0)
        (longer,) = sweeps(1, lambda _: 1)
        per_million = {name: cold(longer, name) - cold(base, name) for name in MODULES}
        return base, same, sweeps(PLANTED, lambda it: 0.01 * cold(base, it) / per_million[it])
