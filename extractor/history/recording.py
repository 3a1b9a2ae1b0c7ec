"""Add a repository's present state to its history."""

from __future__ import annotations

import subprocess
from datetime import UTC, datetime
from hashlib import sha256

from msgspec import Struct

from thrice.extractor.history.entries import FINDING, Entries, current_state
from thrice.extractor.history.store import HISTORY_VERSION, History, Record, UnreadableRecordError
from thrice.extractor.indexing.version import config_digest, extractor_version


class Recorded(Struct, frozen=True, kw_only=True):
    # False if nothing has changed since `record`.
    is_new: bool
    record: Record
    # Why it stands alone, if the records before it could not be read.
    warning: str | None = None


def record_state(repo: str, history: History, label: str | None) -> Recorded:
    state, commit = current_state(repo), _commit_of(repo)
    with history.locked():
        number = max(history.numbers(), default=0) + 1
        last, before, warning = None, Entries(), None
        try:
            if number > 1:
                chain = history.chain(number - 1)
                last, before = chain[-1], history.total(chain)
        except UnreadableRecordError as error:
            warning = str(error)
        # In the order of the facts, which compresses best.
        added = list((state.entries - before).elements())
        removed = list((before - state.entries).elements())
        context = (commit, extractor_version(), config_digest())
        is_same = last and context == (last.commit, last.extractor_version, last.config_digest)
        if last and is_same and not added and not removed and label in (None, last.label):
            return Recorded(is_new=False, record=last)
        parent = last.id if last else None
        findings = sum(it.startswith(FINDING) for it in state.entries)
        record = Record(
            history_version=HISTORY_VERSION,
            number=number,
            id=sha256(f"{number} {parent} {state.snapshot_id}".encode()).hexdigest()[:12],
            parent=parent,
            time=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            label=label,
            commit=commit,
            snapshot_id=state.snapshot_id,
            extractor_version=extractor_version(),
            config_digest=config_digest(),
            facts=state.entries.total() - findings,
            findings=findings,
            added=len(added),
            removed=len(removed),
        )
        history.write(record, added, removed)
    return Recorded(is_new=True, record=record, warning=warning)


def _commit_of(repo: str) -> str | None:
    # Unlike `git status`, this runs no program that a repository's config names.
    command = ["git", "-C", repo, "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None
