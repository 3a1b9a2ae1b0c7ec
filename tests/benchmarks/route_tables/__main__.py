"""Score routes against frameworks' own tables, on applications of which most were set aside.

    python -m tests.benchmarks.route_tables FOLDER [--set SET] [--framework NAME] [--show N]

Applications are cloned into FOLDER, and the programs that list their routes are built there. Each
table is kept, so delete `FOLDER/tables` to list them again. docs/graph/accuracy.md has the scores.

`applications.toml` pins three sets. The rules were written on one. `first` was held out, scored
once and then used for fixes, and `second` is still held out. If a program fails on a held-out
application, repair the program and leave the extractor alone.

The applications' libraries cannot all be installed, so each table comes from the real framework
with the rest stubbed. Nothing listens, and application code runs without a network.

- gin 1.8, echo 4.2, chi 5.0, gorilla/mux 1.8: a small interpreter runs the program from `main`,
  takes both sides of an unknown condition, and passes calls to the real router.
- Sinatra 3.0, Grape 1.6, Express 4.18, Flask 3.1, FastAPI 0.115, Starlette 0.46: the application is
  loaded with its other packages inert. A route under a condition that is false by default is
  absent, so the extractor's counts as false.
- JAX-RS: Jersey 1.19's resource model, for classes that javac has reduced to their annotations.
  `applications.toml` gives the servlet's path.
- Rocket 0.5, actix 4: rustc builds the application's modules, attributes and routers alone.

An unknown setting is empty. nginx-ui has no table, because a library makes its router.

It needs `unshare`, cargo, a JDK, and Debian's `golang-go`, `node-express`, `ruby-grape`,
`ruby-sinatra-contrib`, `libjersey1-server-java` and the `-dev` packages of the four Go routers.
"""

import argparse
import json
import subprocess
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.extractor_routes import PRECISION, RECALL, Route, comparable
from tests.benchmarks.route_tables.listings import LISTINGS


def checkout(application: dict[str, str], folder: Path) -> Path:
    repo = folder / application["repo"].replace("/", "+")
    if not repo.exists():
        url = f"https://github.com/{application['repo']}"
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", url, repo], check=True)
        subprocess.run(["git", "checkout", "--quiet", application["commit"]], cwd=repo, check=True)
    return repo


def table_of(application: dict[str, str], repo: Path, folder: Path) -> set[Route]:
    kept, framework = folder / "tables" / f"{repo.name}.json", application["framework"]
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(list(LISTINGS[framework](repo, folder, framework))))
    root = application.get("root", "")
    return comparable(((it, root + path or "/") for it, path in json.loads(kept.read_bytes())), "")


def routes_of(repo: Path, framework: str, program: list[str]) -> tuple[set[Route], set[Route]]:
    """All that the extractor lists, and those that it gives as whole."""
    listed = json.loads(subprocess.check_output([*program, "routes", repo, "--json"]))
    own = [it for it in listed if it["framework"] == framework]
    whole = ((it["method"], it["path"]) for it in own if not it["partial"])
    return comparable(((it["method"], it["path"]) for it in own), ""), comparable(whole, "")


def report(name: str, counts: Counter[str]) -> bool:
    both, found, expected = counts["both"], counts["found"], counts["expected"]
    precision, recall = both / max(found, 1), both / max(expected, 1)
    print(
        f"{name}: precision {precision:.3f} ({both}/{found}), recall {recall:.3f}"
        f" ({both}/{expected}), false but marked partial {counts['marked']}"
    )
    return precision >= PRECISION and recall >= RECALL


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--set", choices=("in-view", "first", "second"), default="second")
    parser.add_argument("--framework", action="append", choices=list(LISTINGS))
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list N of the errors")
    parser.add_argument("--program", help="another build of thrice-graph")
    options = parser.parse_args()
    folder, totals = options.folder.resolve(), defaultdict[str, Counter[str]](Counter)
    folder.mkdir(parents=True, exist_ok=True)
    program = [options.program] if options.program else [sys.executable, "-m", "thrice.extractor"]
    listed = tomllib.loads(Path(__file__).with_name("applications.toml").read_text("utf-8"))
    for it in listed[options.set]:
        framework = it["framework"]
        if framework not in (options.framework or LISTINGS):
            continue
        repo = checkout(it, folder)
        expected, (found, whole) = table_of(it, repo, folder), routes_of(repo, framework, program)
        counts = Counter(both=len(found & expected), found=len(found), expected=len(expected))
        counts["marked"] = len(found - expected - whole)
        report(f"{framework} {it['repo']}", counts)
        for label, routes in (("false", found - expected), ("missed", expected - found)):
            for method, path in sorted(routes, key=lambda route: route[::-1])[: options.show]:
                print(f"  {label}: {method} {path}")
        totals[framework] += counts
    for framework, counts in totals.items():
        report(framework, counts)
    return 0 if report("in all", sum(totals.values(), Counter())) else 1


if __name__ == "__main__":
    sys.exit(main())
