"""How long the queries take on Django, and how their cost grows with a repository."""

import os
import random
import resource
import subprocess
import sys
import tarfile
import time
from itertools import product
from statistics import median

import anyio
import psutil
from mcp import Client, StdioServerParameters

from tests.benchmarks.sources import copies_of_django, unpacked
from thrice.corpus.files import load_corpus
from thrice.corpus.sources import open_source, pinned
from thrice.extractor.indexing.index import current_facts
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.service_facts import facts_of_kind
from thrice.extractor.queries.view import with_view

QUERIES = ("references", "impact", "rename_plan")
GRAPH = [sys.executable, "-m", "thrice.extractor"]


def used_symbols(repo):
    """One of each name, the most used first."""
    symbols = facts_of_kind(current_facts(str(repo)), "symbol", SymbolFact)
    users = with_view(str(repo), lambda view: view.graph.users({it.id for it in symbols}))
    used = [it for it in symbols if it.id in users and it.name.isidentifier()]
    by_name = {}
    for symbol in sorted(used, key=lambda it: (-len(users[it.id]), it.id)):
        by_name.setdefault(symbol.name, symbol)
    return list(by_name.values())


def latency(folder):
    yield from timed(unpacked("django", folder))


def timed(repo):
    """Each symbol is asked for once, so no answer can come from an earlier one."""
    symbols = [
        it.id for it in used_symbols(repo) if it.symbol_kind in ("function", "class", "method")
    ]
    probes = {"most used": symbols[:10], "ordinary": random.Random(0).sample(symbols[10:], 10)}
    served = anyio.run(in_the_server, repo, probes)
    for query, (label, ids) in product(QUERIES, probes.items()):
        commands = [from_the_command_line(repo, query, it) for it in ids[:5]]
        for where, times, most in (
            ("server", served[query, label], 100),
            ("command", commands, 1000),
        ):
            wall, cpu = zip(*times, strict=True)
            yield f"{where}, {query}, {label}, median ms", round(median(wall)), most
            yield f"{where}, {query}, {label}, slowest ms", round(max(wall)), None
            yield (
                f"{where}, {query}, {label}, CPU ms, median and most",
                [
                    round(median(cpu)),
                    round(max(cpu)),
                ],
                None,
            )


async def in_the_server(repo, probes):
    arguments = [*GRAPH[1:], "serve", "--repo", str(repo)]
    server = StdioServerParameters(command=GRAPH[0], args=arguments, env=dict(os.environ))
    times = {}
    async with Client(server) as client:
        # This one waits for the postings to be made.
        await client.call_tool("routes")
        (process,) = [it for it in psutil.Process().children() if "serve" in it.cmdline()]
        for query, (label, ids) in product(QUERIES, probes.items()):
            for symbol in ids:
                start, used = time.perf_counter(), sum(process.cpu_times()[:2])
                result = await client.call_tool(query, {"symbol": symbol})
                wall, cpu = time.perf_counter() - start, sum(process.cpu_times()[:2]) - used
                assert not result.is_error, result
                times.setdefault((query, label), []).append((1000 * wall, 1000 * cpu))
    return times


def from_the_command_line(repo, query, symbol):
    command = [*GRAPH, query.replace("_", "-"), symbol, "--repo", str(repo)]
    start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return 1000 * (time.perf_counter() - start), 1000 * cpu


# A small process starts the command, because a child's peak RSS begins at that of its parent.
LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print(1000 * (used.ru_utime + used.ru_stime), used.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""
# Of Django: a function that few files use, a method, and a class that many use.
DJANGO_SYMBOLS = (
    "django/utils/text.py:slugify",
    "django/db/models/query.py:QuerySet.filter",
    "django/core/exceptions.py:ImproperlyConfigured",
)
KERNEL_SYMBOLS = ("fs/inode.c:iget_locked", "net/core/dev.c:register_netdev")


def cost(*words):
    """CPU milliseconds and peak MiB of one command."""
    command = [sys.executable, "-S", "-c", LAUNCHER, *GRAPH, *map(str, words)]
    return tuple(map(float, subprocess.check_output(command).split()))


def side_by_side(*commands, rounds=9):
    """The medians of each command's costs. They take turns, so a busy machine slows all alike."""
    costs = [[cost(*it) for it in commands] for _ in range(rounds)]
    return [tuple(map(median, zip(*it, strict=True))) for it in zip(*costs, strict=True)]


def ready(repo, symbol):
    """Index a repository, and give the cost of the first query, which makes the postings."""
    cost("index", repo)
    return cost("references", symbol, "--repo", repo)


def start_up(folder):
    repo = unpacked("django", folder)
    yield "the first query, CPU ms", round(ready(repo, DJANGO_SYMBOLS[0])[0]), None
    queries = [("references", it, "--repo", repo) for it in DJANGO_SYMBOLS]
    (helped, _), *asked = side_by_side(["--help"], *queries)
    yield "--help, CPU ms", round(helped), None
    for symbol, (spent, _) in zip(DJANGO_SYMBOLS, asked, strict=True):
        yield f"references {symbol}, CPU ms", round(spent), None
        yield f"references {symbol}, over --help", spent / helped, 3


def growth(folder):
    copies_of_django(folder)
    symbols = [it.replace("django", "django0") for it in DJANGO_SYMBOLS]
    for copies in (1, 10):
        ready(folder / f"x{copies}", symbols[0])
    for symbol in symbols:
        one, ten = side_by_side(
            *(("references", symbol, "--repo", folder / it) for it in ("x1", "x10"))
        )
        yield f"{symbol}, CPU ms and MiB", [round(it) for it in (*one, *ten)], None
        yield f"{symbol}, time on ten copies", ten[0] / one[0], 3
        yield f"{symbol}, memory on ten copies", ten[1] / one[1], 1.2


def kernel(folder):
    (linux,) = load_corpus("large").repos
    with open_source(pinned(linux), {}) as source, tarfile.open(source.tar) as tar:
        tar.extractall(folder / "linux", [it for it in tar if it.isfile()], filter="data")
    yield from on_the_kernel(folder / "linux")


def on_the_kernel(repo, symbols=KERNEL_SYMBOLS):
    def figures(what, most, *words):
        spent, peak = cost(*words)
        yield f"{what}, CPU seconds", spent / 1000, None
        yield f"{what}, peak MiB", round(peak), most

    yield from figures("index", 1536, "index", repo)
    yield from figures("index with no change", None, "index", repo)
    yield from figures("the first query", 200, "references", symbols[0], "--repo", repo)
    for query, symbol in product(("references", "impact"), symbols):
        yield from figures(f"{query} {symbol}", 200, query, symbol, "--repo", repo)
