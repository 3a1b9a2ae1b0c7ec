"""Run each comparison with an independent tool on its repositories of the full corpus.

The tools come from conda-forge, into `build/`. Each script also runs alone, on any folders.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.benchmarks.sources import unpacked
from tests.support.machine import ROOT
from thrice.extractor.indexing.index import index

CTAGS_REPOS = (
    "flask rich hono excalidraw express gin caddy libuv jq leveldb fmt eShop csharp-sdk gson okhttp"
    " BookStack demo grape lobsters ripgrep axum crates.io memos microservices-demo"
    " terraform-aws-vpc ansible-examples wild-workouts-go-ddd-example"
)
ROUTED = {
    "full-stack-fastapi-template": "full-stack-fastapi-template",
    "crates-io": "crates.io",
    "go-clean-template": "go-clean-template",
    "wild-workouts": "wild-workouts-go-ddd-example",
    "dashboard": "dashboard",
    "eshop-catalog": "eShop",
}
API_CALL = re.compile(rb"""\(\s*['"`]/api/""")
TEST_FILE = r"\.(?:test|spec|stories)\."


def installed(*packages):
    prefix = ROOT / "build" / packages[0].partition("=")[0]
    if not prefix.exists():
        command = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *packages]
        subprocess.run(command, check=True)
    return prefix


def judged(script, names, folder, *arguments, tools=None):
    repos = [unpacked(name, folder) for name in names.split()]
    path = f"{tools}/bin{os.pathsep}{os.environ['PATH']}" if tools else os.environ["PATH"]
    command = [
        sys.executable,
        Path(__file__).with_name(f"extractor_{script}.py"),
        *arguments,
        *repos,
    ]
    yield "exit code", subprocess.run(command, env=os.environ | {"PATH": path}).returncode, 0


def jedi(folder):
    return judged("jedi", "requests flask httpx rich", folder)


def typescript(folder):
    tools = installed("typescript=5.9", "nodejs")
    compiler = tools / "lib/node_modules/typescript"
    return judged("typescript", "hono excalidraw", folder, "--typescript", compiler, tools=tools)


def go(folder):
    return judged("go", "gin caddy", folder, tools=installed("go-nocgo"))


def java(folder):
    return judged("java", "gson spring-petclinic", folder, tools=installed("openjdk=17"))


def ctags(folder):
    return judged("ctags", CTAGS_REPOS, folder, tools=installed("universal-ctags"))


def routes(folder):
    """The applications that hold their own truth. The others need their frameworks installed."""
    pairs = [f"{name}={unpacked(repo, folder)}" for name, repo in ROUTED.items()]
    return judged("routes", "", folder, *pairs)


def calls(folder):
    """crates.io's front end. A text search finds its calls, so one that we overlook is a miss."""
    repo = unpacked("crates.io", folder)
    index(str(repo))
    facts = map(json.loads, (repo / ".thrice/facts.jsonl").read_bytes().splitlines())
    resolved = Counter(
        fact["file"]
        for fact in facts
        if fact["kind"] == "service_call" and fact.get("route_file", "").endswith(".rs")
    )
    written = {
        path.relative_to(repo).as_posix(): len(API_CALL.findall(path.read_bytes()))
        for path in (repo / "svelte").rglob("*")
        if path.suffix in (".ts", ".svelte", ".html") and not re.search(TEST_FILE, path.name)
    }
    missed = Counter(written) - resolved
    yield "calls in the text", sum(written.values()), None
    yield f"share not resolved to Rust {list(missed)}", missed.total() / sum(written.values()), 0.1
