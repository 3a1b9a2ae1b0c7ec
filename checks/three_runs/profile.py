"""More cold runs, for Python's allocations by call stack and native instructions by function."""

from dataclasses import replace

from thrice.jobs.counting import SLOWDOWN
from thrice.jobs.observed import Observed
from thrice.jobs.sandbox import Counting, NewFile, OutputRefusedError
from thrice.jobs.workspace import Workspace
from thrice.results.records.job import Blob
from thrice.results.records.shape import CountMethod
from thrice.results.support.text import GIB, excerpt

PROFILER = "memray==1.21.0"

# As sitecustomize, this starts in every Python process, whatever the subject's command is.
# It starts from a thread, because memray cuts from every stack of the starting thread as many
# frames as it had then, and here those are long gone.
_START = """
import atexit, os, threading, memray
_tracker = memray.Tracker(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.bin"),
                          follow_fork=True)
_starter = threading.Thread(target=_tracker.__enter__)
_starter.start()
_starter.join()
atexit.register(_tracker.__exit__, None, None, None)
"""

# A comprehension or a lambda counts as part of the function that it was called from.
_REDUCE = """
import collections, glob, json, sys, memray
from memray import AllocatorType
stacks, roots = collections.Counter(), sorted(filter(None, sys.argv[2:] + sys.path), key=len)
def short(path):
    return next((path[len(r) + 1:] for r in reversed(roots) if path.startswith(r + "/")), path)
captures = glob.glob(sys.argv[1] + "/*.bin*")
if not captures:
    sys.exit("the subject started no Python that reads PYTHONPATH")
frees = {int(AllocatorType.FREE), int(AllocatorType.MUNMAP), int(AllocatorType.PYMALLOC_FREE)}
for capture in captures:
    counts, examples = collections.Counter(), {}
    for record in memray.FileReader(capture).get_allocation_records():
        if record.allocator not in frees:
            counts[record.stack_id] += 1
            examples.setdefault(record.stack_id, record)
    for stack_id, count in counts.items():
        frames = reversed(examples[stack_id].stack_trace())
        named = [frame for frame in frames if frame[0] == "<module>" or frame[0][0] != "<"]
        stacks[tuple(f"{name} ({short(path)})" for name, path, _ in named)] += count
with open(sys.argv[1] + "/stacks.jsonl", "w") as out:
    for stack, count in sorted(stacks.items()):
        print(json.dumps({"stack": stack, "allocations": count}), file=out)
"""
# Tracking every allocation is this many times slower than the subject, at worst.
_SLOWDOWN = 10


class _NoProfileError(Exception):
    pass


def profile(workspace: Workspace, observed: Observed) -> None:
    workspace.announce("profiling")
    causes = []
    try:
        observed.profile = _allocations(workspace)
    except _NoProfileError as error:
        causes.append(f"No allocation profile: {error}.")
    # In Python alone, valgrind would take long to name only the interpreter's functions.
    if causes or observed.runs[0].allocations is None or workspace.build.recipe.subject.build:
        try:
            observed.instruction_profile, causes = _instructions(workspace), []
        except _NoProfileError as error:
            causes.append(f"No instruction profile: {error}.")
    observed.notes += causes


def _instructions(workspace: Workspace) -> Blob:
    workspace.start_afresh()
    root, library = workspace.sandbox.root, workspace.build.fork_marks
    counting = Counting(method=CountMethod.VALGRIND, library=library, functions=f"{root}/functions")
    done = replace(workspace, counting=counting).execute(
        workspace.environment(), timeout_s=workspace.timeout_s * SLOWDOWN
    )
    ended_well = done.figures.exit_code in workspace.build.recipe.subject.index.exit_codes
    if not (ended_well and done.figures.instructions):
        raise _NoProfileError(f"under valgrind the run {done.ending}{done.last_words}")
    return workspace.blobs.add(workspace.sandbox.read(root, "functions", GIB))


def _allocations(workspace: Workspace) -> Blob:
    workspace.start_afresh()
    sandbox, folder = workspace.sandbox, f"{workspace.sandbox.root}/profile"
    start = _START.encode()
    sandbox.write(folder, [NewFile.holding("sitecustomize.py", start)])
    plain = workspace.environment()
    paths = ":".join(filter(None, [folder, plain.get("PYTHONPATH")]))
    timeout_s = workspace.timeout_s * _SLOWDOWN
    tracked = {**plain, "PYTHONPATH": paths, "PYTHONMALLOC": "malloc"}
    done = workspace.execute(tracked, timeout_s=timeout_s)
    if done.figures.exit_code in workspace.build.recipe.subject.index.exit_codes:
        command = ["python3", "-c", _REDUCE, folder, workspace.build.subject_folder]
        done = sandbox.run(command, env=plain, cwd=sandbox.root, timeout_s=timeout_s)
    try:
        return workspace.blobs.add(sandbox.read(folder, "stacks.jsonl", GIB))
    except OutputRefusedError:
        cause = done.stderr.strip().splitlines()[-1:] or [b"the profiled run failed"]
        raise _NoProfileError(excerpt(cause[0])) from None
