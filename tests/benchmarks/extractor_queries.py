"""How long the queries take on Django."""

import os
import random
import resource
import subprocess
import sys
import time
from itertools import product
from statistics import median

import anyio
import psutil
from mcp import Client, StdioServerParameters

from tests.benchmarks.sources import unpacked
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
        # This one waits for the graph to be loaded.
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
