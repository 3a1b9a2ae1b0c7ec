"""How the page of changes fares with 100,000 of them. The diagnostics and sources are made up."""

import time
from statistics import median

from tests.benchmarks.store_load import cost_of
from tests.support.browser import chromium
from tests.support.diffs import diff_of, repository, said
from thrice.results.store.sweeps import open_store

REPOS, FILES, CHANGES_IN_A_FILE = 50, 100, 20
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
SET = """([name, value]) => {
  const field = document.querySelector(`[name=${name}]`);
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}"""
FILTERS = {"rule": "R7", "repo": "repo42", "path": "module7*.py", "change": "added", "text": "n 13"}


def changes(folder):
    store = open_store(folder / "store")
    fill(store, folder)
    seconds, mib = cost_of("report", "--store", store.location, "--out", folder / "site")
    yield "CPU seconds to write", seconds, None
    yield "peak RSS in MiB to write", mib, 300
    yield "MiB in the page", (folder / "site/changes.html").stat().st_size >> 20, None
    yield from used(folder / "site/changes.html")


def used(path):
    """Medians of five, each in a new profile. Every time runs until the page is painted."""
    rounds = []
    with chromium() as browser:
        session = browser.new_browser_cdp_session()

        def cpu():
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return sum(process["cpuTime"] for process in processes)

        def timed(page, act, *arguments):
            used, started = cpu(), time.monotonic()
            act(*arguments)
            page.evaluate(PAINTED)
            return time.monotonic() - started, cpu() - used

        for _ in range(5):
            page = browser.new_page()
            opening = timed(page, page.goto, path.as_uri())
            assert page.inner_text("output") == "1 to 100 of 100,000"
            filtering = []
            for name, value in FILTERS.items():
                filtering.append(timed(page, page.evaluate, SET, [name, value]))
                assert page.locator("article .at").count() == 100
                page.evaluate(SET, [name, ""])
                page.evaluate(PAINTED)
            rounds.append([*opening, *max(filtering)])
            page.close()
    opening, opening_cpu, filtering, filtering_cpu = map(median, zip(*rounds, strict=True))
    yield "seconds to open", opening, None
    yield "the browser's CPU seconds for that", opening_cpu, 2
    yield "seconds for the slowest filter", filtering, None
    yield "the browser's CPU seconds for the slowest filter", filtering_cpu, 0.3


def fill(store, folder):
    """No two changes share a line of source. A fifth are reworded, and a fifth went."""
    outputs = []
    for number in range(REPOS):
        paths = [f"src/package{number}/module{it}.py" for it in range(FILES)]
        lines = (f"    total{it} = combine(first[{it}], scale={number})\n" for it in range(110))
        repo = repository(folder / f"repo{number}", dict.fromkeys(paths, "".join(lines)))
        olds, news = [], []
        for path in paths:
            for it in range(CHANGES_IN_A_FILE):
                message = f'Argument {it} to "combine" has incompatible type "str"; expected "int"'
                place = (path, 3 + 5 * it, f"R{(it + number) % 40}")
                if it % 5 < 2:
                    olds.append(said(*place, message, severity="error"))
                if it % 5:
                    news.append(said(*place, message.replace("str", "bytes"), severity="error"))
        outputs.append((repo, olds, news))
    diff_of(store, outputs)
