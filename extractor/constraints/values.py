"""TOML, and a page's front matter, as values that know their lines."""

from __future__ import annotations

import re
import tomllib
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from thrice.extractor.support.urls import redacted

if TYPE_CHECKING:
    import yaml
    from tree_sitter import Node

_FRONT_MATTER = re.compile(r"(\s*+)(---|\+\+\+)[ \t]*+(?=\n)(?:(.*?\n)\2[ \t]*+(?=\n|\Z))?", re.S)
_YAML_SCALARS = tuple(f"tag:yaml.org,2002:{it}" for it in ("bool", "int", "float", "null"))

_Path = tuple[str | int, ...]


class Value(Struct, frozen=True):
    """A scalar, a list of values or a dict of them. One that has a key lies at the key's line."""

    line: int
    content: object


class UnreadableError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def parse_toml(text: str) -> Value:
    try:
        document = tomllib.loads(text)
        lines = _toml_lines(text)
        return _with_lines(document, (), lines, 1)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        at = re.match(r"line (\d+)", place)
        line = int(at[1]) if at else text.rstrip().count("\n") + 1
        raise _invalid("TOML", cause, text, line) from error
    except (RecursionError, ValueError) as error:
        raise UnreadableError(1, "A value is too large, or nested too deeply.") from error


def parse_front_matter(page: str) -> Value:
    """YAML between lines of `---`, or TOML between lines of `+++`. Without either it is empty."""
    found = _FRONT_MATTER.match(page)
    if found is None:
        return Value(1, {})
    before, fence, inside = found.groups()
    if inside is None:
        line = before.count("\n") + 1
        raise UnreadableError(line, f"The front matter does not end. Close it with `{fence}`.")
    text = "\n" * before.count("\n") + inside
    return parse_toml(text) if fence == "+++" else _parse_yaml(text)


def _invalid(syntax: str, cause: str, text: str, line: int) -> UnreadableError:
    # Escaped, since the cause may be a character that looks like a space.
    shown = redacted("".join(text.split("\n")[line - 1 : line])).strip(" ")[:100]
    return UnreadableError(line, f"Not valid {syntax}: {cause}{f', in {shown!r}' * bool(shown)}.")


def _with_lines(content: Any, path: _Path, lines: dict[_Path, int], above: int) -> Value:
    line = lines.get(path, above)
    if isinstance(content, dict):
        content = {key: _with_lines(it, (*path, key), lines, line) for key, it in content.items()}
    elif isinstance(content, list):
        content = [_with_lines(it, (*path, at), lines, line) for at, it in enumerate(content)]
    return Value(line, content)


def _toml_lines(text: str) -> dict[_Path, int]:
    """tomllib keeps no positions, so they come from a second parse."""
    from tree_sitter_language_pack import get_parser

    lines: dict[_Path, int] = {}
    repeats: dict[_Path, int] = {}

    def keys_of(node: Node) -> _Path:
        table = tomllib.loads(f"{(node.named_children[0].text or b'').decode()} = 0")
        keys = []
        while table:
            [(key, table)] = table.items()
            keys.append(key)
        return tuple(keys)

    def visit(node: Node, path: _Path) -> None:
        children = [it for it in node.named_children if it.type != "comment"]
        if node.type in ("pair", "table", "table_array_element"):
            for key in keys_of(node):
                path = (*path, key)
                lines.setdefault(path, node.start_point.row + 1)
            if node.type == "table_array_element":
                repeats[path] = repeats.get(path, -1) + 1
                path = (*path, repeats[path])
        lines.setdefault(path, node.start_point.row + 1)
        for at, child in enumerate(children):
            if child.type != "ERROR":
                visit(child, (*path, at) if node.type == "array" else path)

    visit(get_parser("toml").parse(text.encode()).root_node, ())
    return lines


def _parse_yaml(text: str) -> Value:
    import yaml

    seen: set[int] = set()

    def convert(node: yaml.Node, line: int) -> Value:
        # Aliases of aliases would multiply without bound.
        if id(node) in seen:
            raise UnreadableError(line, "YAML aliases are not read. Write the value out.")
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            return Value(line, [convert(it, it.start_mark.line + 1) for it in node.value])
        if isinstance(node, yaml.MappingNode):
            table = {}
            for key, value in node.value:
                at = key.start_mark.line + 1
                if str(key.value) in table:
                    raise UnreadableError(at, f'The key "{key.value}" is there twice. Remove one.')
                table[str(key.value)] = convert(value, at)
            return Value(line, table)
        is_typed = node.tag in _YAML_SCALARS
        return Value(line, yaml.safe_load(node.value) if is_typed else node.value)

    try:
        root = yaml.compose(text, yaml.SafeLoader)
        return Value(1, {}) if root is None else convert(root, 1)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _invalid("YAML", str(error.problem), text, line) from error
    except yaml.reader.ReaderError as error:
        raise _invalid(
            "YAML", error.reason, text, text.count("\n", 0, error.position) + 1
        ) from error
    except (RecursionError, ValueError) as error:
        raise UnreadableError(1, "A value is too large, or nested too deeply.") from error
