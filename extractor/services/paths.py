"""One spelling for every framework's paths."""

import re
from typing import Final

from thrice.extractor.reading.frameworks.records import GLUED, REGEX

# Stands for text that could not be worked out. Facts spell it `{?}`.
HOLE: Final = "\0"
SHOWN_HOLE: Final = "{?}"

_PARAMETER = re.compile(
    r"\{(?P<stars>\*{0,2})(?P<braced>[\w$-]*+)(?P<rule>(?:[^{}]|\{[^{}]*+\})*+)\}"
    r"|<(?:(?P<converter>\w++)(?:\([^()<>]*+\))?:)?(?P<angled>\w++)(?P<dots>\.\.)?>"
    r"|(?<![\w:}]):(?P<colon>[A-Za-z_]\w*+)(?:\([^()/]*+\)|\{[^{}]*+\})?(?P<count>[?*+]?)"
    r"|(?<![^/])\*++(?P<splat>\w*+)"
)
_REGEX_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\]){0,200}+\]|\(\?P?<\w+>|\(\?[:=!]|.", re.DOTALL)


def spell(path: str, style: int) -> str:
    """Parameters become `{id}`, or `{*id}` if they take any number of segments."""
    return _from_regex(path) if style & REGEX else _PARAMETER.sub(_parameter, path)


def join(prefix: str, path: str, style: int = 0) -> str:
    if style & GLUED or not path or not prefix:
        return prefix + path
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}"


def _parameter(found: re.Match[str]) -> str:
    if found["braced"] == "$":
        return ""
    name = found["braced"] or found["angled"] or found["colon"] or found["splat"]
    is_rest = (
        found["stars"]
        or found["rule"] in ("...", ":path", ":.*", ":.+")
        or found["converter"] == "path"
        or found["dots"]
        or found["count"] in ("*", "+")
        or found["splat"] is not None
    )
    return f"{{*{name or 'path'}}}" if is_rest else f"{{{name or 'param'}}}"


def _from_regex(pattern: str) -> str:
    """A group that captures is a parameter. What is optional is taken to be there."""
    spelled: list[str] = []
    name, inside, depth = "", "", 0
    for token in _REGEX_TOKEN.findall(pattern):
        if depth:
            depth += token.startswith("(") - (token == ")")
            if depth:
                inside += token
            else:
                spelled.append(f"{{{'*' * (inside in ('.*', '.+'))}{name}}}")
        elif token == "(" or (token.startswith("(") and token.endswith(">")):
            name, inside, depth = token.partition("<")[2][:-1] or "param", "", 1
        elif token in ("*", "+") and spelled[-1:] == ["."]:
            spelled[-1] = "{*path}"
        elif token[0] == "[" or token in (r"\d", r"\w", r"\S"):
            spelled += ["{param}"] * (spelled[-1:] != ["{param}"])
        elif token[0] not in "()^$?*+" and token not in (r"\Z", r"\A"):
            spelled.append(token[-1])
    return "".join(spelled)
