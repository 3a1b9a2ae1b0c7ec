"""Instructions are counted in a second pass over a job, so that counting spoils no other figure."""

from collections import Counter
from collections.abc import Iterator, Sequence

from thrice.jobs.observed import Observed
from thrice.results.records.job import Run
from thrice.results.support.text import MIB

# A run under valgrind gets this many times the deadline.
SLOWDOWN = 100


def memory_to_count_in(memory_bytes: int) -> int:
    """valgrind keeps its translations and its counts beside the tool's own memory."""
    return memory_bytes + max(512 * MIB, memory_bytes // 4)


def add_counts(observed: Observed, counted: Observed) -> None:
    """Give each run the count of its repeat, if that ended alike and wrote the same."""
    repeats = dict(_named([*counted.runs, *counted.trials]))
    causes = [counted.failure.reason] if counted.failure else []
    runs = []
    for name, run in _named([*observed.runs, *observed.trials]):
        repeat = repeats.get(name)
        if repeat and not (counted.failure and repeat is counted.failure.run):
            must_agree = run in observed.runs and not observed.drift
            if repeat.exit_code != run.exit_code or (must_agree and repeat.result != run.result):
                causes.append(f"the {run.label} run gave another result")
            elif repeat.instructions is None:
                causes.append(f"the {run.label} run gave no count")
            else:
                run = run.model_copy(update={"instructions": repeat.instructions})
        runs.append(run)
    observed.runs, observed.trials = runs[: len(observed.runs)], runs[len(observed.runs) :]
    if causes:
        observed.notes.append(f"Instructions were not counted: while counting, {causes[0]}.")


def _named(runs: Sequence[Run]) -> Iterator[tuple[tuple[int, str, int], Run]]:
    seen: Counter[tuple[int, str]] = Counter()
    for run in runs:
        seen[run.round, run.label] += 1
        yield (run.round, run.label, seen[run.round, run.label]), run
