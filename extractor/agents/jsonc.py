"""Add and remove one item of a JSON file, and leave every other byte, comments included.

Layout says whose a container is, so nothing has to be remembered. In one that we make, the first
item is on a line of its own. In an empty one of the user's, ours follows the bracket directly.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from msgspec import Struct

from thrice.extractor.agents.text import UnreadableError, newline_of

_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_SPACE = " \t\r\n"
_DEEPEST = 100

Path = Sequence[str | int]


class Node(Struct, frozen=True, kw_only=True):
    value: Any
    # Where its key starts, where its value starts, and where that ends.
    key_start: int
    start: int
    end: int
    comma: int | None
    items: dict[str | int, Node]


def parse(text: str) -> Node:
    start = _skip(text, 0)
    root = _node(text, start, start, 0)
    if _skip(text, root.end) < len(text):
        _refuse(text, _skip(text, root.end), "there is text after the document")
    if not isinstance(root.value, dict):
        _refuse(text, start, "expected an object")
    return root


def _node(text: str, key_start: int, start: int, depth: int) -> Node:
    items: dict[str | int, Node] = {}
    value: Any
    closing = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if depth > _DEEPEST:
        _refuse(text, start, "it is nested too deeply")
    if closing is None:
        value, end = _scalar(text, start)
    else:
        at = _skip(text, start + 1)
        while not text.startswith(closing, at):
            key, value_start = _key(text, at) if closing == "}" else (len(items), at)
            if key in items:
                _refuse(text, at, f'"{key}" is there twice')
            item = items[key] = _node(text, at, value_start, depth + 1)
            at = _skip(text, item.end if item.comma is None else item.comma + 1)
            if item.comma is None and not text.startswith(closing, at):
                _refuse(text, at, f"expected , or {closing}")
        values = {key: item.value for key, item in items.items()}
        value, end = values if closing == "}" else list(values.values()), at + 1
    after = _skip(text, end)
    comma = after if text.startswith(",", after) else None
    return Node(value=value, key_start=key_start, start=start, end=end, comma=comma, items=items)


def _key(text: str, at: int) -> tuple[str, int]:
    if not text.startswith('"', at):
        _refuse(text, at, "expected a key in double quotes")
    key, end = _scalar(text, at)
    colon = _skip(text, end)
    if not text.startswith(":", colon):
        _refuse(text, colon, "expected :")
    return key, _skip(text, colon + 1)


def _scalar(text: str, at: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder().raw_decode(text, at)
    except ValueError:
        _refuse(text, at, "expected a value")


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _refuse(text: str, at: int, cause: str) -> NoReturn:
    line = text.count("\n", 0, at) + 1
    raise UnreadableError(f"line {line}: {cause}. Fix this JSON file, or move it away.")


def get(text: str | None, path: Path) -> Any:
    """The value at `path`, or None."""
    nodes = _along(text or "{}", path)
    return nodes[-1].value if len(nodes) > len(path) else None


def _along(text: str, path: Path) -> list[Node]:
    """The root, and the nodes of as much of the path as there is."""
    nodes = [parse(text)]
    for key in path:
        if key not in nodes[-1].items:
            break
        nodes.append(nodes[-1].items[key])
    return nodes


def added(text: str | None, path: Path, value: object, seed: dict[str, int] | None = None) -> str:
    """With a new first item. A path into a list ends in 0. `seed` begins a file that we make."""
    nodes = [] if text is None else _along(text, path[:-1])
    missing = path[max(len(nodes) - 1, 0) :]
    for key in reversed(missing[1:]):
        value = {key: value} if isinstance(key, str) else [value]
    key = missing[0]
    if text is None:
        return json.dumps({**(seed or {}), key: value}, indent=2, ensure_ascii=False) + "\n"
    container = nodes[-1]
    if not isinstance(container.value, dict if isinstance(key, str) else list):
        kind = "an object" if isinstance(key, str) else "a list"
        _refuse(text, container.start, f'expected {kind} for "{path[len(nodes) - 2]}"')
    first, at = next(iter(container.items.values()), None), container.start + 1
    space = text[_space_start(text, first.key_start) : first.key_start] if first else ""
    item = _formatted(text, value, first.key_start if first else container.start)
    label = f'"{key}": ' if isinstance(key, str) else ""
    return text[:at] + space + label + item + ("," if first else "") + text[at:]


def replaced(text: str, path: Path, value: object) -> str:
    node = _along(text, path)[-1]
    if node.value == value:
        return text
    return text[: node.start] + _formatted(text, value, node.key_start) + text[node.end :]


def removed(text: str, path: Path, seed: dict[str, int] | None = None) -> str | None:
    """Without the item, and without the containers that we made for it. None if that is all."""
    *_, container, item = _along(text, path)
    start = _space_start(text, item.key_start)
    siblings = [it for it in container.items.values() if it is not item]
    # A seed of ours comes before the item. The user's would come after it.
    seeded = len(path) == 1 and list(container.value.items())[:-1] == list((seed or {}).items())
    if "\n" in text[start : item.key_start] and (not siblings or (seeded and item.comma is None)):
        inside = (container.start + 1, container.end - 1) if len(path) > 1 else (0, len(text))
        rest = text[inside[0] : start] + text[item.end : inside[1]]
        if "/" not in rest:  # A comment of the user's keeps its container.
            return removed(text, path[:-1], seed) if len(path) > 1 else None
    marks = {container.start, *(it.comma for it in siblings)}
    if start - 1 not in marks:
        start = item.key_start  # A comment comes before, and may need its line break.
    if item.comma is not None:
        return text[:start] + text[item.end : item.comma] + text[item.comma + 1 :]
    comma = siblings[-1].comma if siblings else None
    before = text[:start] if comma is None else text[:comma] + text[comma + 1 : start]
    return before + text[item.end :]


def _space_start(text: str, at: int) -> int:
    return len(text[:at].rstrip(_SPACE))


def _formatted(text: str, value: object, beside: int) -> str:
    """A value in the file's own indentation, for the line that `beside` is on."""
    line = text[:beside].rpartition("\n")[2]
    margin = line[: len(line) - len(line.lstrip(" \t"))]
    unit = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    dumped = json.dumps(value, indent=unit[1] if unit else "  ", ensure_ascii=False)
    return dumped.replace("\n", newline_of(text) + margin)
