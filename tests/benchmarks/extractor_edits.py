"""Random edits of each repository of the full corpus. The index must equal a cold run's."""

import shutil
from collections import Counter

from tests.benchmarks.sources import chosen_repos, unpacked
from tests.extractor.editing import follow_edits

STEPS = 30


def incremental(folder):
    total = Counter()
    for name in chosen_repos():
        ways, differences = follow_edits(unpacked(name, folder), folder / "twin", 0, STEPS)
        total += ways
        yield f"{name}, how it was linked", dict(sorted(ways.items())), None
        yield f"{name}, differences {differences or ''}".rstrip(), len(differences), 0
        for it in (name, "twin"):
            shutil.rmtree(folder / it)
    yield "share of the steps that linked everything", total["whole"] / total.total(), 0.5
