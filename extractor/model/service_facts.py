"""The facts about routes, calls and tables. They are public: docs/graph/facts.md describes each."""

import re
from typing import Literal, TypeVar

from msgspec import json

from thrice.extractor.model.facts import Fact, Resolution

Protocol = Literal["http", "grpc", "graphql"]
Reason = Literal["dynamic_url", "no_route", "wrong_method", "ambiguous", "no_server"]

_Fact = TypeVar("_Fact", bound=Fact)


class RouteFact(Fact, frozen=True):
    method: str
    path: str
    protocol: Protocol
    framework: str
    handler: str | None = None
    catch_all: bool = False
    partial: bool = False
    schema: bool = False
    test: bool = False
    possible: bool = False


class ServiceCallFact(Fact, frozen=True):
    method: str
    url: str
    protocol: Protocol
    framework: str
    caller: str
    resolution: Resolution
    reason: Reason | None = None
    route: str | None = None
    route_file: str | None = None
    handler: str | None = None
    match: Literal["exact", "suffix"] | None = None
    test: bool = False


class TableFact(Fact, frozen=True):
    name: str
    model: str
    framework: str
    table: str | None = None
    test: bool = False


def facts_of_kind(facts: bytes, kind: str, record: type[_Fact]) -> list[_Fact]:
    """Decode only the lines of facts.jsonl whose kind fits a regular expression."""
    # Inside a string, the quotes would be escaped.
    lines = re.findall(rb'\{"kind":"%b",.*' % kind.encode(), facts)
    return list(map(json.Decoder(record).decode, lines))
