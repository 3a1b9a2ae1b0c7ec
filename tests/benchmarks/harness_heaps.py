"""How right, how steady and how costly the heap figure is, for each runtime, in Docker."""

import os
import shutil
from itertools import permutations
from statistics import median

from tests.benchmarks.sources import mirrors
from tests.support.holding import (
    COLLECTED,
    HOLDERS,
    compile_holders,
    corpus_of_commands,
    holding_subject,
    program,
)
from tests.support.machine import NOBODY_LISTENS, ROOT, thrice_json, write
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.graders.costs import judge_costs
from thrice.results.records.accepted import Rules
from thrice.results.records.noise import spread_pct

MIB = 1 << 20
SWEEPS = 5

_CHECKSTYLE = """
name = "checkstyle"
apt = ["checkstyle"]
[index]
command = ["checkstyle", "-c", "/sun_checks.xml", "-f", "xml", "gson/src/main/java/com"]
cwd = "{repo}"
outputs = ["{stdout}"]
exit_codes = ["0-255"]
"""
_TYPESCRIPT = """
name = "tsc"
apt = ["nodejs"]
files = ["typescript"]
[index]
command = [
    "node", "{subject}/typescript/bin/tsc", "--noEmit", "--strict", "--target", "es2022",
    "--module", "preserve", "--listFiles", "src/index.ts",
]
cwd = "{repo}"
outputs = ["{stdout}"]
exit_codes = [0, 2]
"""


def known(folder):
    compile_holders(folder, with_rust=True)
    corpus = corpus_of_commands(folder, {name: it[0] for name, it in HOLDERS.items()})
    held, doubled = (
        thrice_json("sweep", "--corpus", corpus, "--subject", holding_subject(folder, size, apt))
        for size, apt in ((it, ["default-jre-headless", "nodejs"]) for it in (200, 400))
    )
    for repo in held["repos"]:
        error = max((100 * (it["peak_heap_bytes"] / MIB / 200 - 1) for it in repo["runs"]), key=abs)
        methods = repo["runs"][0]["heap_methods"]
        what = f"{repo['name']} by {'+'.join(methods)}, worst error, %"
        yield what, abs(error), 25 if COLLECTED & set(methods) else 10
    file = folder / "ceilings.toml"
    thrice_json("ceilings", "pin", held["id"], "--file", file)
    rows = thrice_json("ceilings", "grade", doubled["id"], "--file", file, code=1)["repos"]
    yield (
        "doubled heaps under their ceilings",
        sum("peak heap" not in it["reason"] for it in rows),
        0,
    )


def real(folder):
    shutil.copytree(
        program("tsc").parents[1] / "lib/node_modules/typescript", folder / "typescript"
    )
    enola = (ROOT / "images/subjects/enola.toml").read_text().replace("contracts =", "# ")
    texts = {
        "enola.toml": enola.partition("[snapshot]")[0],
        "tidy.toml": enola.replace("[env]", '[env]\nGOGC = "10"'),
        "checkstyle.toml": _CHECKSTYLE,
        "tsc.toml": _TYPESCRIPT,
    }
    write(folder, texts)
    tools = {
        "mypy": ("mypy", "requests"),
        "ruff": ("ruff", "netbox"),
        "Enola": (folder / "enola.toml", "caddy"),
        "Enola's own report": ("enola", "caddy"),
        "Enola's own report, with at most 10% garbage": (folder / "tidy.toml", "caddy"),
        "Checkstyle": (folder / "checkstyle.toml", "gson"),
        "tsc": (folder / "tsc.toml", "hono"),
    }
    options = Options(corpus="full", mirrors=mirrors(), registry=NOBODY_LISTENS)
    with open_session(options, ignore) as session:
        for tool, (subject, repo) in tools.items():
            if repo not in os.environ.get("THRICE_REPOS", repo).split(","):
                continue
            sweeps = (
                session.run(ThreeRuns(), subjects=[str(subject)], only=[repo])
                for _ in range(SWEEPS)
            )
            yield from _steadiness(f"{tool} on {repo}", [it.records[0] for (it,) in sweeps])


def _steadiness(name, records):
    assert all(it.status.ran_to_the_end for it in records), records[0].reason
    heaps, sizes = [it.peak_heap_bytes for it in records], [it.peak_rss_bytes for it in records]
    methods = {"+".join(it.heap_methods) for it in records}
    yield (
        f"{name}, heap by {methods} and RSS, MiB",
        [round(median(it) / MIB, 1) for it in (heaps, sizes)],
        None,
    )
    yield f"{name}, their spreads, %", [round(spread_pct(it), 2) for it in (heaps, sizes)], None
    costs = [it.duration_s / sum(run.wall_s for run in it.runs) for it in records]
    yield f"{name}, the job's time over that of its three runs", median(costs), None
    pairs = permutations(records, 2)
    judged = [judge_costs(*it, Rules(judges_costs=True), (), same_shape=True) for it in pairs]
    yield f"{name}, false alarms in {len(judged)} pairs", sum(bool(it.verdict) for it in judged), 0
