"""`graph` beside Enola where a sweep does not time them: after an edit, and on two cores.

Both run in their subjects' images, in turn, on the same pinned cores.
"""

import json
import os
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from statistics import geometric_mean

import docker

from tests.benchmarks.extractor_load import swept
from tests.benchmarks.sources import chosen_repos, unpacked
from thrice.images.in_docker import ROOT

COMMANDS = {
    "graph": ["python3", "-m", "thrice.extractor", "index"],
    "enola": ["enola", "--generate"],
}
ENVIRONMENT = {
    "PATH": f"{ROOT}/venv/bin:/usr/local/bin:/usr/bin:/bin",
    "PYTHONPATH": f"{ROOT}/subject",
    "HOME": "/tmp",
    "ENOLA_NO_PROMPTS": "1",
    "ENOLA_NO_UPDATE_CHECK": "1",
}
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, it, os.devnull, os.O_WRONLY, 0) for it in (1, 2)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print(used.ru_utime + used.ru_stime, time.perf_counter() - start)
sys.exit(os.waitstatus_to_exitcode(status))
"""
FUNCTIONS = ("function", "method")


def images(subjects=tuple(COMMANDS)):
    sweeps = swept(*subjects, corpus="quick", repos=("requests",), sandbox="docker")
    return {it.plan.subject.name: it.plan.subject.image for it in sweeps}


@contextmanager
def timer(images, folder, cores, launcher=("-ISc", LAUNCHER)):
    """Gives a function that indexes a subject's copy of a repository, and returns the numbers that
    the launcher prints. The usual one prints CPU and wall seconds.
    """

    def run(subject, name):
        command = ["python3", *launcher, *COMMANDS[subject], f"/repos/{subject}/{name}"]
        status, output = containers[subject].exec_run(command, environment=ENVIRONMENT)
        assert status == 0, (subject, name, status)
        return tuple(map(float, output.split()))

    with ExitStack() as stack:
        containers = {}
        for subject, image in images.items():
            containers[subject] = docker.from_env().containers.run(
                image,
                ["sleep", "7200"],
                detach=True,
                network_mode="none",
                user=f"{os.getuid()}:{os.getgid()}",
                cpuset_cpus=",".join(map(str, cores)),
                volumes=[f"{folder}:/repos"],
            )
            stack.callback(containers[subject].remove, force=True)
        yield run


@contextmanager
def copies(folder, name, subjects=COMMANDS):
    repos = [unpacked(name, folder / subject) for subject in subjects]
    yield repos
    for repo in repos:
        shutil.rmtree(repo)


def edits_for(repo):
    """Two edits of one line each, in the middle-sized source of the main language that allows both.

    One repeats a call that is a line of its own, and one renames a function.
    """
    with open(repo / ".thrice/facts.jsonl", "rb") as stream:
        facts = [it for it in map(json.loads, stream) if not it.get("test")]
    calls = [it for it in facts if it["kind"] == "call" and it["source"] != it["file"]]
    main = Counter(it["language"] for it in calls).most_common(1)
    functions = {
        it["file"]: it
        for it in facts
        if it.get("symbol_kind") in FUNCTIONS and it["name"].isalnum()
    }
    found = {}
    for call in calls:
        path = call["file"]
        if call["language"] == main[0][0] and path in functions and path not in found:
            lines = (repo / path).read_bytes().splitlines(keepends=True)
            line, function = lines[call["line"] - 1], functions[path]
            before = lines[call["line"] - 2].rstrip()
            is_statement = re.fullmatch(rb"\s+(?:await )?[\w.$:>-]+\([^{}]*\);?\s*", line)
            if is_statement and not before.endswith((b",", b"(", b"[", b"=", b">", b"\\")):
                name, at = function["name"].encode(), function["line"] - 1
                lines[call["line"] - 1] *= 2
                repeated = b"".join(lines)
                lines[at] = re.sub(rb"\b%b\b" % name, name + b"2", lines[at], count=1)
                found[path] = {"a call": repeated, "a rename": b"".join(lines)}
    by_size = sorted(found, key=lambda it: (len(found[it]["a call"]), it))
    return [(path, *it) for path in by_size[len(by_size) // 2 :][:1] for it in found[path].items()]


def cold_and_after_edits(folder, subjects=tuple(COMMANDS), **options):
    """For each repository: by the kind of run, what `timer` gave for each subject."""
    timers, built = SimpleQueue(), images(subjects)

    def measure(name):
        run, found = timers.get(), {}
        try:
            with copies(folder, name, subjects) as repos:
                found["cold"] = [run(subject, name) for subject in subjects]
                for path, what, content in edits_for(repos[0]):
                    for repo in repos:
                        (repo / path).write_bytes(content)
                    found[what] = [run(subject, name) for subject in subjects]
        finally:
            timers.put(run)
        return found

    with ExitStack() as stack, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for core in os.sched_getaffinity(0):
            timers.put(stack.enter_context(timer(built, folder, [core], **options)))
        yield from zip(chosen_repos(), pool.map(measure, chosen_repos()), strict=True)


def after_an_edit(folder):
    """CPU seconds of `index`, which also writes the three output files."""
    measured = []
    for name, found in cold_and_after_edits(folder):
        measured.append(times := {what: [it[0] for it in runs] for what, runs in found.items()})
        print(name, *(f"{k} {a:.3f} / {b:.3f};" for k, (a, b) in times.items()), flush=True)
    for what, most in (("cold", 0.45), ("a call", 0.07), ("a rename", 0.07)):
        pairs = [it[what] for it in measured if what in it]
        ratio = geometric_mean(ours / peer for ours, peer in pairs)
        yield f"{what}, over Enola's, on {len(pairs)} repositories", ratio, most
        yield (
            f"{what}, mean seconds",
            [round(geometric_mean(it), 3) for it in zip(*pairs, strict=True)],
            None,
        )
        if slow := [ours / peer for ours, peer in pairs if peer > 1]:
            label = f"{what}, on the {len(slow)} where Enola takes over a second"
            yield label, geometric_mean(slow), None


def on_two_cores(folder):
    """Wall seconds of a cold run. It needs an idle machine."""
    ratios = []
    with timer(images(), folder, sorted(os.sched_getaffinity(0))[:2]) as run:
        for name in chosen_repos():
            with copies(folder, name):
                ours, peer = (run(subject, name)[1] for subject in COMMANDS)
            print(f"{name} {ours:.3f} / {peer:.3f}", flush=True)
            ratios.append(ours / peer)
    yield f"cold, over Enola's, on {len(ratios)} repositories", geometric_mean(ratios), None
