"""The root of the store: all that a run needs if nothing has changed, and the marks of the rest.

It is kept with `marshal`, which costs no import. Only rows that we wrote are ever loaded.
"""

import marshal
from typing import NamedTuple, Self

from thrice.extractor.indexing.store import Store


class Counts(NamedTuple):
    facts: int = 0
    findings: int = 0
    parsed: int = 0
    parsed_with_errors: int = 0
    skipped: int = 0
    sources: int = 0


class State:
    def __init__(self) -> None:
        self.version = ""
        # Of what decides the list of files from outside the repository.
        self.surroundings = b""
        # The marks of other parts. Without a catalog, nothing has been indexed.
        self.watch: list[int] = []
        self.catalog = self.marks = self.ranks = self.abridged = 0
        self.counts: tuple[int, ...] = ()
        self.has_providers = False
        # What the receipt has to tell the user.
        self.errors: list[str] = []
        self.failures: list[str] = []
        self.unrun_providers: list[str] = []
        # The SHA-256 of all the facts. It is empty until something needs it.
        self.facts_digest = ""
        # The stamp of each output file that is up to date, and how many sources its run read.
        self.outputs: dict[str, int] = {}
        self.read = 0
        # The mark of the part that says which facts are in the last facts.jsonl, and its stamp.
        self.published = self.published_stamp = 0

    @classmethod
    def load(cls, store: Store) -> Self:
        state = cls()
        if content := store.find("parts", "state"):
            vars(state).update(marshal.loads(content))
        return state

    def commit(self, store: Store) -> None:
        store.put("parts", "state", marshal.dumps(vars(self)))
        store.commit()
