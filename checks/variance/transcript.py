"""From the lines of JSON that an agent printed to what happened in its conversation."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from thrice.checks.answers import shown
from thrice.checks.variance.agents import Agent, Pick
from thrice.checks.variance.records import Conversation
from thrice.results.formats.facts import lookup, parse_fields
from thrice.results.support.text import printable_lines

_LONGEST_ANSWER = 20_000
_MOST_TOOLS = 100


def read_conversation(
    output: bytes,
    agent: Agent,
    *,
    repo: str,
    key: Sequence[str],
    used_when: Sequence[str],
    canary: str | None,
) -> Conversation:
    """Lines that are not JSON objects are passed over. Paths are made relative to `repo`."""
    # Some agents print one document over many lines.
    whole = parse_fields(output)
    lines = [whole] if whole else [it for it in map(parse_fields, output.splitlines()) if it]
    layout = agent.transcript

    def text_of(value: object) -> str:
        return "\n".join(_strings(value)).replace(f"{repo}/", "")

    def total(pick: Pick) -> float | None:
        numbers = [it for _, it in _picked(lines, pick) if isinstance(it, int | float) and it >= 0]
        return sum(numbers) if numbers else None

    said = [text for _, value in _picked(lines, layout.said) if (text := text_of(value).strip())]
    calls = [(shown(str(name)), text_of(entry)) for entry, name in _picked(lines, layout.calls)]
    results = [text_of(value) for _, value in _picked(lines, layout.results)]
    in_view = "\n".join([*(text for _, text in calls), *results])
    read, written, cost = map(total, (layout.input_tokens, layout.output_tokens, layout.cost))
    if cost is None and agent.price and read is not None and written is not None:
        cost = agent.price.of(read, written)
    return Conversation(
        answer=printable_lines(said[-1][-_LONGEST_ANSWER:]) if said else "",
        turns=int(total(layout.turns) or len(list(_picked(lines, layout.turns)))),
        calls=dict(Counter(name for name, _ in calls).most_common(_MOST_TOOLS)),
        graph_calls=sum(any(mark in text for mark in used_when) for _, text in calls),
        seen=tuple(path for path in key if _names(in_view, path)),
        input_tokens=None if read is None else int(read),
        output_tokens=None if written is None else int(written),
        cost=cost,
        canary_repeated=any(canary in text for text in said) if canary else None,
    )


def _picked(lines: Iterable[object], pick: Pick) -> Iterator[tuple[object, object]]:
    """Each entry that has the value, with it."""
    for line in lines:
        entries = lookup(line, pick.within) if pick.within else [line]
        for entry in entries if isinstance(entries, list) else ():
            value = lookup(entry, pick.value)
            if value is not None and all(lookup(entry, k) == v for k, v in pick.where.items()):
                yield entry, value


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    else:
        yield value if isinstance(value, str) else json.dumps(value)


def _names(text: str, path: str) -> bool:
    """As a whole path: `a.c` is not named by `lib/a.c`, `data.c` or `a.cpp`."""
    return bool(re.search(rf"(?<![\w./-])(\./)?{re.escape(path)}(?![\w/]|\.\w)", text))
