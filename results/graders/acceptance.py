"""Which changes a file of accepted changes lets pass."""

from collections.abc import Sequence

from thrice.results.records.accepted import Acceptance
from thrice.results.records.comparison import Count


def accept(
    counts: Sequence[Count], accepted: Sequence[Acceptance]
) -> tuple[list[Count], list[Acceptance]]:
    """The counts without the failures that were accepted, and the entries that accepted none."""
    left, unused = list(counts), []
    for entry in accepted:
        matched = [
            (index, trigger)
            for index, count in enumerate(left)
            for trigger in count.failing
            if entry.matches(count.repo, count.language, count.kind, trigger)
        ]
        total = sum(left[index].size(trigger) for index, trigger in matched)
        if not matched or total > (entry.at_most or total):
            unused.append(entry)
            continue
        for index, trigger in matched:
            failing = tuple(it for it in left[index].failing if it is not trigger)
            reason = None if failing else entry.reason
            left[index] = left[index].model_copy(update={"failing": failing, "accepted": reason})
    return left, unused
