"""What a change has put out of the gate's sight. A finding that cannot be seen is not mended."""

from __future__ import annotations

from collections import Counter

from thrice.extractor.gate.baseline import Baseline
from thrice.extractor.gate.snapshot import Snapshot


def unread_files(baseline: Baseline, snapshot: Snapshot) -> list[str]:
    """A sentence for each path that is skipped now, and was read or absent in the baseline."""
    gone = baseline.facts.keys() - snapshot.digests.keys()
    # The census has one entry, with a slash at its end, for a folder that was not entered.
    gone |= {file[: at + 1] for file in gone for at, mark in enumerate(file) if mark == "/"}
    unread = {it.file for it in snapshot.receipt.unread_sources()}.difference(baseline.unread)
    return [
        f"{it.file} is not read ({it.reason}), so it is not checked."
        for it in snapshot.receipt.census
        # A file that no language claims any more has lost what made it source.
        if it.status == "skipped" and it.reason not in ("no_language", "manifest")
        if it.file in unread or it.file in gone
    ]


def lost_architectures(baseline: Baseline, snapshot: Snapshot) -> list[str]:
    """Enough violations can make an architecture unrecognisable, and then none is reported."""
    lost = Counter(baseline.architectures) - Counter(snapshot.receipt.architectures)
    return [f"{it} is no longer recognised, so its layers are not checked." for it in lost]
