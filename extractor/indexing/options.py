"""What a run is asked to do, and what it then did."""

from typing import NamedTuple


class Options(NamedTuple):
    # Whether facts.jsonl, findings.json and the receipt are brought up to date too.
    publish: bool = False
    # Whether every file is linked, even if nothing has changed.
    relink: bool = False
    # Whether providers run though no source has changed. What they say can change by itself.
    rerun_providers: bool = False
    # Unless this says whether providers may run, the user's environment does.
    allow_providers: bool | None = None
    cpus: int | None = None


class Work(NamedTuple):
    """How many sources were read and linked, and whether linking started from nothing."""

    read: int = 0
    linked: int = 0
    is_whole: bool = False
