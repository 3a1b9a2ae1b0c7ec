"""Where the CPU time of `index` goes, by sampling its stack in the subject's image."""

from statistics import mean

from tests.benchmarks.extractor_peer import cold_and_after_edits

PARTS = (
    "starting and importing",
    "parsing",
    "walking, hashing and storing",
    "the languages' own rules",
    "shared reading",
    "shared linking and findings",
)
# It imports nothing that the command would have to. A sample is charged the time since the last,
# because none is taken inside a call into C.
SAMPLER = """
import _signal, atexit, sys, time
seconds, last = [time.process_time(), 0, 0, 0, 0, 0], time.process_time()
FOLDERS = {"sources": 2, "indexing": 2, "languages": 3, "reading": 4}

def part_of(frame):
    part = None
    while frame:
        file, name = frame.f_code.co_filename, frame.f_code.co_name
        if name == "_find_and_load" or file.endswith("/re/_compiler.py"):
            return 0
        if part is None and "/thrice/extractor/" in file:
            folder = file.partition("/thrice/extractor/")[2].partition("/")[0]
            is_parser = file.endswith("/grammar.py") and name not in ("match", "__init__")
            part = 1 if is_parser else FOLDERS.get(folder, 5)
        frame = frame.f_back
    return part or 0

def sample(number, frame):
    global last
    spent = time.process_time() - last
    seconds[part_of(frame)] += spent
    last = time.process_time()
    _signal.setitimer(_signal.ITIMER_REAL, 0.0005)

def report():
    _signal.signal(_signal.SIGALRM, _signal.SIG_IGN)
    print(*(it / sum(seconds) for it in seconds), file=output, flush=True)

output, sys.stdout = sys.stdout, open("/dev/null", "w")
sys.stderr, sys.argv = sys.stdout, sys.argv[3:]
atexit.register(report)
_signal.signal(_signal.SIGALRM, sample)
sample(0, None)
from thrice.extractor.__main__ import run
run()
"""


def shares(folder):
    runs = cold_and_after_edits(folder, ("graph",), launcher=("-c", SAMPLER))
    measured = [found for _, found in runs]
    for what in ("cold", "a call", "a rename"):
        rows = [it[what][0] for it in measured if what in it]
        for part, column in zip(PARTS, zip(*rows, strict=True), strict=True):
            yield f"{what}, mean share of {part}, on {len(rows)} repositories", mean(column), None
