"""Run a repository's providers, if the user allows it, and account for each."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from thrice.extractor.constraints.providers import Provider
from thrice.extractor.model.facts import Fact
from thrice.extractor.model.receipt import ProviderRun
from thrice.extractor.providers.consent import VARIABLE, is_trusted
from thrice.extractor.providers.lines import PROTOCOL_VERSION, facts_in
from thrice.extractor.providers.process import ProviderError, output_of
from thrice.extractor.reading.records import Reading
from thrice.extractor.support.urls import redacted

_HOW_TO_ALLOW = (
    f"If you trust the repository, give --allow-providers, or put its absolute path in {VARIABLE}."
)


def run_providers(
    root: bytes,
    providers: Sequence[Provider],
    readings: Mapping[str, Reading | None],
    allowed: bool | None,
) -> tuple[list[Fact], list[ProviderRun]]:
    environment = {name: value for name, value in os.environ.items() if name != VARIABLE}
    environment["THRICE_GRAPH_PROTOCOL"] = str(PROTOCOL_VERSION)
    facts: list[Fact] = []
    runs = []
    for provider in providers:
        run = ProviderRun(
            name=provider.name, command=tuple(map(redacted, provider.command)), status="ok", facts=0
        )
        if not (is_trusted(root) if allowed is None else allowed):
            runs.append(replace(run, status="not_allowed", error=_HOW_TO_ALLOW))
            continue
        try:
            output = output_of(provider.command, root, environment, provider.timeout)
            added = facts_in(output, provider.name, readings)
        except ProviderError as error:
            runs.append(replace(run, status="failed", error=redacted(str(error))))
        else:
            facts += map(_without_credentials, added)
            runs.append(replace(run, facts=len(added)))
    return facts, runs


def _without_credentials(fact: Fact) -> Fact:
    texts = {field: getattr(fact, field, None) for field in ("name", "value")}
    return replace(fact, **{field: redacted(text) for field, text in texts.items() if text})
