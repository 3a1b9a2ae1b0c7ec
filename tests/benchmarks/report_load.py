"""How long a report of the full corpus takes to write and to open. Its figures are made up.

`python -m tests.benchmarks.report_load FOLDER` times the opening of a real one.
"""

import random
import sys
import time
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median

from tests.support.browser import chromium, draw_charts
from tests.support.sweeps import MIB, NOW, fact, job, plan_for, put_blob, put_sweep
from thrice.checks import CHECKS
from thrice.corpus.files import load_corpus
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import Status
from thrice.results.report.site.writing import write_report
from thrice.results.store.sweeps import open_store

LANGUAGES = ("python", "go", "java", "ruby", "rust", "php", "typescript", "csharp", "c", "dart")


def opening(folder):
    store = open_store(folder / "store")
    sweeps = fill(store)
    pin_to_file([sweeps[7]], folder / "ceilings.toml")
    started = time.process_time()
    write_report(store, folder / "site", CHECKS, ceilings=read_ceilings(folder / "ceilings.toml"))
    yield "repositories and sweeps", [len(sweeps[-1].records), len(sweeps)], None
    yield "CPU seconds to write", time.process_time() - started, None
    yield from opened(folder / "site")


def opened(site):
    """Medians of five, each in a new profile, so with nothing cached."""
    rounds = []
    with chromium() as browser:
        session = browser.new_browser_cdp_session()

        def clocks():
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return time.monotonic(), sum(process["cpuTime"] for process in processes)

        for _ in range(5):
            page = browser.new_page()
            marks = [clocks()]
            page.goto((site / "index.html").absolute().as_uri())
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            marks.append(clocks())
            draw_charts(page)
            marks.append(clocks())
            rounds.append([end[it] - start[it] for start, end in pairwise(marks) for it in (0, 1)])
            page.close()
    wall, cpu, charts_wall, charts_cpu = map(median, zip(*rounds, strict=True))
    yield "KiB in the page", (site / "index.html").stat().st_size >> 10, None
    yield "seconds until it is loaded and painted", wall, 2
    yield "the browser's CPU seconds for that", cpu, None
    yield "seconds more to scroll to every chart and draw it", charts_wall, None
    yield "the browser's CPU seconds for those", charts_cpu, None


def fill(store):
    """Twelve sweeps of two subjects, with a change of shape, crashes and lost facts."""
    repos, log = load_corpus("full").repos, put_blob(store, [b"a line of a log\n" * 500])
    sweeps = []
    for number, name in enumerate(["tool"] * 8 + ["peer"] * 2 + ["tool"] * 2):
        chance, free = random.Random(number), [0.0] * 6
        records = []
        for index, repo in enumerate(repos):
            lost, crashed = (number > 9 and index % every == 7 for every in (31, 40))
            language = LANGUAGES[index % len(LANGUAGES)]
            facts = [fact(f"name{it}", language=language) for it in range(index + 9 - 3 * lost)]
            size = (repo.files or 100) * chance.uniform(0.9, 1.1) * (1.5 if name == "peer" else 1)
            record = job(
                store,
                repo.name,
                facts,
                heaps=(int((10 + (repo.files or 100) / 50) * MIB),) * 3,
                status=Status.CRASHED if crashed else Status.OK,
            )
            records.append(_timed(record, size / 200 + 0.3, free, log))
        plan = plan_for(
            records, build=f"{name}{min(number, 10)}", memory=(1 if number < 3 else 2) << 30
        )
        subject = plan.subject.model_copy(update={"name": name})
        started_at = NOW + timedelta(days=number)
        plan = plan.model_copy(update={"subject": subject, "started_at": started_at})
        sweeps.append(put_sweep(store, plan, records))
    return sweeps


def _timed(record, cold_s, free, log):
    """`free` is when each slot next has room."""
    runs = [
        run.model_copy(
            update={
                "wall_s": wall_s,
                "rss_timeline": tuple(
                    (round(wall_s * it / 60, 3), int(run.peak_heap_bytes * (it / 40) ** 0.5))
                    for it in range(1, 61)
                ),
                "stderr": log,
            }
        )
        for run, wall_s in zip(record.runs, (cold_s, cold_s / 5, cold_s / 6), strict=True)
    ]
    slot = free.index(min(free))
    started_at, duration_s = NOW + timedelta(seconds=free[slot]), sum(it.wall_s for it in runs)
    free[slot] += duration_s
    node = record.node.model_copy(update={"name": f"node{slot // 2}", "cpus": (slot % 2,)})
    changed = {"runs": tuple(runs), "node": node, "started_at": started_at}
    return record.model_copy(update=changed | {"duration_s": duration_s})


if __name__ == "__main__":
    for what, value, _ in opened(Path(sys.argv[1])):
        print(f"{what}: {value:.4g}")
