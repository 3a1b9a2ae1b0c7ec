"""Run frameworks' link hooks, so that the crash of one costs only its own work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.receipt import FrameworkFailure
from thrice.extractor.reading.frameworks.records import CRASH
from thrice.extractor.services.network import Network

# Each says whether a file's name has already shown the framework to be in use.
Hooks = Sequence[tuple[Language, Framework, bool]]

_CHANGED = ("bases", "endpoints", "mounts", "calls", "tables", "lost", "same", "results")


@contextmanager
def contained(failures: list[FrameworkFailure], framework: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        name = type(error).__name__
        failures.append(FrameworkFailure(framework=framework, stage="link", error=name))


def run_hooks(network: Network, hooks: Hooks, failures: list[FrameworkFailure]) -> set[str]:
    """Returns the folders of the languages whose routes may have lost a prefix to a crash."""
    named, harmed = set[str](), set[str]()
    for module, it in network.files:
        for records in (it.bases, it.endpoints, it.calls, it.tables, it.notes):
            named.update([record.framework for record in records])
        for note in (note for note in it.notes if note.kind == CRASH):
            name, error = note.framework, network.texts(module, note)[0]
            failures.append(
                FrameworkFailure(framework=name, stage="read", file=module.path, error=error)
            )
            if any(one.serves and one.name == name for one in module.language.frameworks):
                harmed.add(module.language.folder)
    done = set()
    for language, framework, is_found in hooks:
        hook = (language.folder, framework.link_in)
        if hook in done or not (is_found or framework.name in named):
            continue
        done.add(hook)
        before, count = {it: copy(getattr(network, it)) for it in _CHANGED}, len(failures)
        with contained(failures, framework.name):
            language.module(framework.link_in).link(network)
        if len(failures) > count:
            vars(network).update(before)
            harmed.update([language.folder] * framework.serves)
    return harmed
