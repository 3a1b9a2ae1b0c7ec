"""The rules of `.gitignore` files, without git.

Dulwich turns each rule into a regular expression, and RE2 tries all of them in one pass. With
Python's `re`, a rule such as `*a*a*a...*b` would never finish.
"""

from __future__ import annotations

from contextlib import suppress

from thrice.extractor.model import limits
from thrice.extractor.reading.decoding import to_utf8

_CATCH_ALLS = (b"*", b"/*", b"*/", b"/*/")
# RE2 bounds the size of a set of expressions, so a long file is split into several.
_RULES_PER_SET = 100
_SET_BYTES = 1 << 30


class IgnoreRules:
    """Consecutive rules of a file that lies `depth` folders down."""

    def __init__(self, depth: int, lines: list[bytes]) -> None:
        # Only a command that walks a repository with such a file pays for these imports.
        import re2  # type: ignore[import-untyped]
        from dulwich.wildmatch import MalformedPattern, translate

        options = re2.Options()
        options.max_mem, options.log_errors = _SET_BYTES, False
        # Git compares bytes.
        options.encoding = re2.Options.Encoding.LATIN1
        self._depth, self._set = depth, re2.Set.FullMatchSet(options)
        self._lines: list[bytes] = []
        for line in lines:
            pattern = line.removeprefix(b"!").rstrip(b"/")
            # Without a slash, it matches a name at any depth.
            start = b"(?s)" if b"/" in pattern else b"(?s)(?:.*/)?"
            # As in git, a malformed rule matches nothing.
            with suppress(MalformedPattern, re2.error):
                self._set.Add(start + translate(pattern.removeprefix(b"/")))
                self._lines.append(line)
        self._set.Compile()

    def deciding(self, path: bytes, is_folder: bool) -> bytes | None:
        """The last rule that matches."""
        matches: list[int] = self._set.Match(path.split(b"/", self._depth)[-1]) or []
        for index in sorted(matches, reverse=True):
            if is_folder or not self._lines[index].endswith(b"/"):
                return self._lines[index]
        return None


def parse_ignore_file(depth: int, content: bytes, *, catch_all: bool) -> tuple[IgnoreRules, ...]:
    lines = [
        line
        for line in map(_rule_in, (to_utf8(content) or b"").split(b"\n"))
        if 0 < len(line) <= limits.IGNORE_RULE_BYTES and (catch_all or line not in _CATCH_ALLS)
    ]
    starts = range(0, len(lines), _RULES_PER_SET)
    return tuple(IgnoreRules(depth, lines[at : at + _RULES_PER_SET]) for at in starts)


def _rule_in(line: bytes) -> bytes:
    """Spaces at its end count only after a backslash. `dulwich.ignore` is too slow to import."""
    rule = line.rstrip(b" ")
    backslashes = len(rule) - len(rule.rstrip(b"\\"))
    return b"" if line.startswith(b"#") else line[: len(rule) + backslashes % 2]


def is_ignored(rules: tuple[IgnoreRules, ...], path: str, *, is_folder: bool) -> bool:
    """Whether git would ignore `path`, given the rules above it, outermost first."""
    encoded = path.encode(errors="surrogateescape")
    for it in reversed(rules):
        if line := it.deciding(encoded, is_folder):
            return not line.startswith(b"!")
    return False
