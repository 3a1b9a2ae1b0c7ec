"""An agent's session: the state at its start, and the regressions since."""

from __future__ import annotations

import os
from hashlib import sha256
from pathlib import Path

from msgspec import DecodeError, json

from thrice.extractor.gate.baseline import baseline_of, read_baseline, write_document
from thrice.extractor.gate.check import Report, check
from thrice.extractor.gate.regressions import Regression
from thrice.extractor.gate.snapshot import take_snapshot
from thrice.extractor.indexing.index import INDEXING, with_index
from thrice.extractor.indexing.output import locked_folder, locked_output
from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.files import OUTPUT_FOLDER

_SESSIONS_KEPT = 20


class Session:
    """Each has a baseline of its own, apart from the user's and from other sessions'."""

    def __init__(self, repo: str, identity: str) -> None:
        self._repo = repo
        name = sha256(identity.encode()).hexdigest()[:16]
        self._baseline = Path(repo, OUTPUT_FOLDER, "sessions", f"{name}.json")
        self._told = self._baseline.with_suffix(".told")
        if any(map(os.path.islink, (self._baseline.parent, self._baseline, self._told))):
            raise GraphError(f"{self._baseline.parent}: is or holds a link. Delete it.")

    def start(self, *, resumed: bool) -> None:
        if resumed and self._baseline.exists():
            with_index(self._repo, lambda _: None, INDEXING._replace(publish=False))
        else:
            self.pin(again=not resumed)

    def pin(self, *, again: bool = False) -> None:
        """Return when the session has a baseline, whichever of two hooks got to write it."""
        if self._baseline.exists() and not again:
            return
        with locked_output(self._repo):
            self._baseline.parent.mkdir(exist_ok=True)
        with locked_folder(str(self._baseline.parent)):
            if again or not self._baseline.exists():
                self._write()

    def _write(self) -> None:
        write_document(str(self._baseline), baseline_of(take_snapshot(self._repo, publish=False)))
        self._told.unlink(missing_ok=True)
        by_age = sorted(self._baseline.parent.glob("*.json"), key=os.path.getmtime)
        for old in by_age[:-_SESSIONS_KEPT]:
            old.unlink(missing_ok=True)
            old.with_suffix(".told").unlink(missing_ok=True)

    def report(self) -> Report:
        try:
            baseline = read_baseline(str(self._baseline))
        except GraphError as error:
            self.start(resumed=False)
            raise GraphError(
                "the state at this session's start is missing, or is another version's."
                " Changes from now on will be checked."
            ) from error
        return check(baseline, take_snapshot(self._repo, publish=False), fail_on=())

    def untold(self, regressions: tuple[Regression, ...]) -> list[Regression]:
        """Those that were not there when this was last asked."""
        try:
            told = json.decode(self._told.read_bytes(), type=list[str])
        except (OSError, DecodeError):
            told = []
        write_document(str(self._told), [it.id for it in regressions])
        return [it for it in regressions if it.id not in told]
