"""Read Markdown: headings are symbols, and links are imports that use the heading they name."""

from __future__ import annotations

import re
from bisect import bisect_right

from thrice.extractor.languages.markdown.blocks import prose_of
from thrice.extractor.languages.markdown.headings import slug_of, split_heading
from thrice.extractor.linking.plain import unescape
from thrice.extractor.model.language import Language
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import LITERAL, Reading

_HEADING = re.compile(rb"\n {0,3}+(?:(#{1,6}+)[ \t]++([^\n]++)|(=++|-++)[ \t]*+(?=\n))")
_NO_PARAGRAPH = re.compile(rb"\s*+$|    |\t| *+(?:[#>|<]|[-*+] |\d++[.)] |[-=*_ ]++$)")
# Plain text, simple code spans and escapes are passed over here, without a step in Python.
_INLINE = re.compile(
    rb"(?:[^`\\\[\]<]++|`[^`\n]++`(?!`)|\\.|<(?![A-Za-z!]))*+"
    rb"(?:(?P<flat>\[[^\[\]`\\\n<]*+\])|(?P<open>\[)|(?P<close>\])|(?P<ticks>`++)|(?P<comment><!--)"
    rb"|<(?P<tag>[A-Za-z][\w-]*+\s[^<>]*+)>|<(?P<url>https?://[^\s<>]++)>|(?P<other>.))",
    re.S,
)
_ADDRESS = rb"<([^<>\n]*+)>|((?:[^\s()\\]++|\\.|\([^\s()]*+\))*+)"
_TITLE = rb"""(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\))"""
_DESTINATION = re.compile(rb"\(\s*+(?:%b)(?:\s++%b)?\s*+\)" % (_ADDRESS, _TITLE))
_DEFINITION = re.compile(
    rb"\n[ \t>]*+\[(?!\^)([^\[\]\n]++)\]:[ \t]*+\n?[ \t]*+(?:%b)[ \t]*+%b?[ \t]*+(?=\n)"
    % (_ADDRESS, _TITLE)
)
_LABEL = re.compile(rb"\[([^\[\]]{0,999}+)\]")
_ATTRIBUTE = re.compile(rb"""\s(href|src|id|name)=(?:"([^"]*+)"|'([^']*+)')""", re.I)
_ESCAPE = re.compile(rb"\\([^\w\s]|_)")
_TICKS = re.compile(rb"`+")
# How far a code span, a link's marked-up text or a comment that starts inside a line may reach.
_SPAN_BYTES = 1000
_LABEL_BYTES = 999


def read(source: bytes, language: Language) -> Reading:
    return _Page(source, language.suffixes).read()


class _Page:
    """Offsets are those of the prose, which is one byte ahead of the source."""

    def __init__(self, source: bytes, suffixes: tuple[str, ...]) -> None:
        self._outline = Outline(source)
        self._text = prose_of(source)
        self._suffixes = suffixes
        self._anchors: dict[str, int] = {}
        self._starts: list[int] = []
        self._sections: list[Entry | None] = [None]
        self._labels: dict[bytes, bytes] = {}

    def read(self) -> Reading:
        self._headings()
        if b"]:" in self._text:
            self._text = _DEFINITION.sub(self._define_label, self._text)
        self._inlines()
        self._outline.exports = self._anchors
        return self._outline.finish()

    def _headings(self) -> None:
        text, outline = self._text, self._outline
        around: list[tuple[int, Entry]] = []
        repeats: dict[str, int] = {}
        for found in _HEADING.finditer(text):
            start = found.start()
            if found[1]:
                level, written = len(found[1]), found[2]
            else:
                start = max(text.rfind(b"\n", 0, start), 0)
                level, written = 1 + found[3].startswith(b"-"), text[start + 1 : found.start()]
                if _NO_PARAGRAPH.match(written):
                    continue
            name, explicit = split_heading(written.decode().strip())
            if not name:
                continue
            slug = stem = slug_of(name)
            while slug in repeats:
                repeats[stem] += 1
                slug = f"{stem}-{repeats[stem]}"
            repeats[slug] = 0
            while around and around[-1][0] >= level:
                around.pop()
            parent = around[-1][1] if around else None
            entry = outline.define(name, "heading", outline.line(start), parent, key=slug or "-")
            if parent:
                parent.members.clear()  # Anchors are not nested.
            self._anchors.setdefault(f"#{slug}", entry.term)
            if explicit:
                self._anchors[f"#{explicit.lower()}"] = entry.term
            around.append((level, entry))
            self._starts.append(start)
            self._sections.append(entry)

    def _define_label(self, found: re.Match[bytes]) -> bytes:
        self._labels.setdefault(_label(found[1]), found[2] or found[3] or b"")
        return b"\n" + b" " * (len(found[0]) - 1)

    def _inlines(self) -> None:
        text, at = self._text, 0
        brackets: list[int] = []
        while found := _INLINE.match(text, at):
            kind, at = found.lastgroup or "", found.end()
            if kind == "flat":
                at = self._bracketed(found.start(kind), at)
            elif kind == "open":
                brackets.append(at - 1)
            elif kind == "close" and brackets:
                start = brackets.pop()
                if at - start < _SPAN_BYTES and text.find(b"\n\n", start, at) < 0:
                    at = self._bracketed(start, at)
            elif kind == "tag":
                self._element(found)
            elif kind == "url":
                self._link(found[kind], at)
            elif kind == "comment":
                at = max(at, text.find(b"-->", at, at + _SPAN_BYTES))
            elif kind == "ticks":
                at = self._after_code(found[kind], at)

    def _after_code(self, ticks: bytes, at: int) -> int:
        end = self._text.find(b"\n\n", at, at + _SPAN_BYTES)
        runs = _TICKS.finditer(self._text, at, at + _SPAN_BYTES if end < 0 else end)
        return next((run.end() for run in runs if run[0] == ticks), at)

    def _bracketed(self, start: int, end: int) -> int:
        """Make a link of the text in brackets if it is one, and return where to go on."""
        if inline := _DESTINATION.match(self._text, end):
            self._link(inline[1] or inline[2] or b"", end)
            return inline.end()
        if not self._labels:
            return end
        second = _LABEL.match(self._text, end)
        label = (second and second[1]) or self._text[start + 1 : min(end - 1, start + _LABEL_BYTES)]
        address = self._labels.get(_label(label))
        if address is None:
            return end
        self._link(address, end)
        return second.end() if second else end

    def _element(self, tag: re.Match[bytes]) -> None:
        for found in _ATTRIBUTE.finditer(self._text, *tag.span("tag")):
            attribute, value = found[1].lower(), found[2] or found[3] or b""
            if attribute in (b"href", b"src"):
                self._link(value.strip(), found.end())
            else:
                self._anchors.setdefault(f"#{value.decode().lower()}", LITERAL)

    def _link(self, written: bytes, end: int) -> None:
        if not written or b"{{" in written or b"{%" in written:
            return
        address = (_ESCAPE.sub(rb"\1", written) if b"\\" in written else written).decode()
        outline, line = self._outline, self._outline.line(end - 1)
        path, _, anchor = address.partition("#")
        file = path.partition("?")[0].rpartition("/")[2]
        is_page = file.endswith(self._suffixes) or "." not in file.strip(".")
        if anchor and is_page and ":" not in path and not path.startswith("//"):
            term = outline.add_import(address, f"#{unescape(anchor).lower()}", line)
            outline.use(term, line, owner=self._sections[bisect_right(self._starts, end)])
        else:
            outline.add_import(address, "", line)


def _label(written: bytes) -> bytes:
    return b" ".join(written.decode("utf-8", "replace").casefold().encode().split())
