"""Part a page's C# from its markup, in one pass."""

from __future__ import annotations

import re

from thrice.extractor.languages.dotnet.razor.page import Page, Tag

# Each level takes up to ten frames of Python's stack.
_DEPTH = 50

_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
# No alternative fails once it has begun, so nothing is scanned twice.
_SKIPPED = (
    rb'"{3,}+.*?(?:"{3,}|\Z)|@\$?"(?:[^"]|"")*+"?'
    rb'|\$"(?:[^"\\{\n]|\\.|\{\{|\{[^{}\n]*+)*+"?|"(?:[^"\\\n]|\\.)*+"?'
    rb"|'(?:\\.\w{0,8}|[^'\\\n][\x80-\xbf]{0,3})'|//[^\n]*|/\*.*?(?:\*/|\Z)"
)
# The `@` of `new { @class = "a" }` is C#'s own.
_CODE = re.compile(
    _SKIPPED + rb"|[(){}\[\];:]|@[*:<]|@(?=\(|\w++(?!\s*+=))|<(?=[A-Za-z!/])", re.DOTALL
)
_MARKUP = re.compile(rb"@|<!--|</?[A-Za-z][\w.:-]*")
_LINE = re.compile(rb"@|\n|</?[A-Za-z][\w.:-]*")
_IN_TAG = re.compile(rb"""/?>|<|(@?[\w:.-]++)\s*+=\s*+(["']?)|@|[\w:.-]+""")
_VALUE_ENDS = {b'"': rb'["@]', b"'": rb"['@]", b"": rb"[\s>@]"}
_IN_VALUE = {quote: re.compile(ends) for quote, ends in _VALUE_ENDS.items()}
_BRACKET_OR_QUOTE = re.compile(rb"""[("']""")
_WORD = re.compile(_NAME)
_STEP = re.compile(rb"[?!]?\.%b|[?!]?(?=\[)|(?=\()" % _NAME)
_SPACE = re.compile(rb"\s*+")
_REST_OF_LINE = re.compile(rb"[ \t]++([^\n]*)")
_BEFORE_BLOCK = re.compile(rb"(?:\s|%b)*+" % _NAME)
_CONTINUATION = re.compile(rb"\s*+(?:else|catch|finally)\b")
_WHILE = re.compile(rb"\s*+while\s*+(?=\()")
# Without `@`, a parameter's value is code unless its type is `string`. These look like code.
_LIKE_CODE = re.compile(
    rb"!%b|_%b|%b(?:\??\.%b)++$|%b(?:\.%b)*+\(|(?:\w++|\([\w ,]*+\))\s*+=>|new[ (]" % ((_NAME,) * 6)
)
_TEXTS = frozenset(b"Class Style Text Label Title Href Src Link Placeholder HelperText".split())
_TYPE_PARAMETER = re.compile(rb"T(?:[A-Z][a-z]|$)")
_TYPE_ARGUMENT = re.compile(rb'(?:@\((?=[^"(),]*+\)")|@)?([\w.<>?,\[\] ]++)\)?(?=")')
_CALLBACK = re.compile(rb"On[A-Z]|\w*(?:Changed|Func)$")
_HOLDS_CODE = re.compile(rb"@(?:on\w+$|bind(?!.*:(?:event|format)$)|ref$|key$|attributes$)")
_DIRECTIVES = frozenset(
    b"using namespace inherits implements attribute layout rendermode typeparam model inject page"
    b" addTagHelper removeTagHelper tagHelperPrefix preservewhitespace".split()
)
_STATEMENTS = frozenset(b"if for foreach while switch do try lock using".split())
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())


class TooDeepError(Exception):
    """Code and markup are nested in each other past the limit."""


class Scanner:
    def __init__(self, source: bytes) -> None:
        self.page = Page()
        self.at = 0
        self._source = source
        self._out = self.page.render
        self._depth = 0
        self._components: list[Tag] = []

    def markup(self, element: bytes | None = None, stops: re.Pattern[bytes] = _MARKUP) -> None:
        """Read to the end of the page, of the line, or of the element that has just opened."""
        level = 1
        # For each open element that names its template's argument: its name, and how many
        # elements of that name are open from it inwards.
        templates: list[tuple[bytes, int]] = []
        while level and (found := self._search(stops)) not in (b"", b"\n"):
            if found == b"@":
                self._transition()
            elif found == b"<!--":
                self._skip_to(b"-->")
            elif found.startswith(b"</"):
                level -= found[2:] == element
                if self._components and self._components[-1].name == found[2:]:
                    self._components.pop()
                if templates and templates[-1][0] == found[2:]:
                    name, count = templates.pop()
                    templates += [(name, count - 1)] * (count > 1)
                    self._add(b"}" * (count == 1))
                if not level:
                    self._skip_to(b">")
            else:
                is_open, argument = self._tag(found[1:])
                level += is_open and found[1:] == element
                if is_open and argument:
                    self._add(b"{ var %b = default;" % argument)
                    templates.append((found[1:], 1))
                elif is_open and templates and templates[-1][0] == found[1:]:
                    templates[-1] = (found[1:], templates[-1][1] + 1)
        self._add(b"}" * len(templates))

    def _search(self, pattern: re.Pattern[bytes]) -> bytes:
        found = pattern.search(self._source, self.at)
        self.at = len(self._source) if found is None else found.end()
        return b"" if found is None else found[0]

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        found = pattern.match(self._source, self.at)
        if found is not None:
            self.at = found.end()
        return found

    def _sees(self, text: bytes | tuple[bytes, ...]) -> bool:
        return self._source.startswith(text, self.at)

    def _skip_to(self, end: bytes) -> None:
        found = self._source.find(end, self.at)
        self.at = len(self._source) if found < 0 else found + len(end)

    def _add(self, text: bytes) -> None:
        if text:
            self._out.append((-1, text))

    def _copy(self, start: int, end: int) -> None:
        if start < end:
            self._out.append((start, self._source[start:end]))

    def _element(self) -> None:
        """Read an element that stands in code, from just after its `<`."""
        self.at -= 1
        found = self._take(_MARKUP)
        if found is None or found[0].startswith(b"</"):
            self._skip_to(b">")
        elif found[0] == b"<!--":
            self._skip_to(b"-->")
        else:
            is_open, argument = self._tag(found[0][1:])
            if is_open:
                self._add(b"{ var %b = default;" % argument if argument else b"")
                self.markup(found[0][1:])
                self._add(b"}" if argument else b"")

    def _tag(self, name: bytes) -> tuple[bool, bytes]:
        """Read the attributes. Say whether content follows, and what `Context` names."""
        parent = self._components[-1].name if self._components else b""
        tag, argument = Tag(self.at, name, parent, [], self._out is self.page.members), b""
        is_component = name.rpartition(b".")[2][:1].isupper()
        if is_component:
            self.page.tags.append(tag)
        while found := _IN_TAG.search(self._source, self.at):
            if found[0] == b"<":
                self.at = found.start()
                return False, b""
            self.at = found.end()
            if found[0].endswith(b">"):
                is_open = found[0] == b">" and name not in _VOID
                self._components += [tag] * (is_open and is_component)
                return is_open, argument
            if found[0] == b"@":
                self._transition()
            elif key := found[1]:
                if is_component:
                    parameter = key.removeprefix(b"@bind-").partition(b":")[0]
                    tag.parameters += [(found.start(), parameter)] * parameter[:1].isupper()
                    word = _WORD.match(self._source, self.at) if key == b"Context" else None
                    argument = word[0] if word else argument
                self._value(key, found[2], is_component)
        self.at = len(self._source)
        return False, b""

    def _value(self, key: bytes, quote: bytes, is_component: bool) -> None:
        start, source = self.at, self._source
        argument = _TYPE_ARGUMENT.match(source, start) if _TYPE_PARAMETER.match(key) else None
        if argument and is_component:
            self._out.append((start, b"_ = typeof(%b);" % argument[1]))
            self.at = argument.end()
        elif quote and not self._sees((b"@", quote)):
            if _HOLDS_CODE.match(key) or (is_component and _CALLBACK.match(key)):
                self._quoted_code(quote)
                self._out.append((start, b"_ = %b;" % source[start : self.at]))
            elif is_component or key.startswith((b"asp-for", b"asp-validation-for")):
                self._plain_value(key, quote)
        while (found := self._search(_IN_VALUE[quote])) == b"@":
            self._transition()
        if found == b">":
            self.at -= 1 + source.endswith(b"/>", start + 2, self.at)

    def _plain_value(self, key: bytes, quote: bytes) -> None:
        start, source = self.at, self._source
        stop = _IN_VALUE[quote].search(source, start)
        if stop is None or stop[0] != quote:
            return
        text = source[start : stop.start()]
        if key.startswith(b"asp-"):
            self._out.append((start, b"_ = Model.%b;" % text))
        elif key[:1].isupper() and key not in _TEXTS and _LIKE_CODE.match(text):
            self._quoted_code(quote)
            self._out.append((start, b"_ = %b;" % source[start : self.at]))

    def _quoted_code(self, quote: bytes) -> None:
        """Move to the quote that ends a value. Those within brackets are the code's own."""
        while (found := self._search(_BRACKET_OR_QUOTE)) not in (quote, b""):
            if found == b"(":
                self.at -= 1
                out, self._out = self._out, []
                self._code()
                self._out = out
        self.at -= len(found)

    def _transition(self) -> None:
        """Read what follows an `@` in markup."""
        source, start = self._source, self.at
        if self._sees(b"*"):
            self.at += 1
            self._skip_to(b"*@")
        elif self._sees(b"@"):
            self.at += 1
        elif self._sees((b"{", b"(")):
            is_block = self._sees(b"{")
            # What a block declares stays in scope after it.
            self._add(b"" if is_block else b"_ =")
            self._code(keeps_brackets=not is_block)
            self._add(b";")
        elif not source[max(start - 2, 0) : start - 1].isalnum() and (word := self._take(_WORD)):
            self._after_word(word[0], start)

    def _after_word(self, word: bytes, start: int) -> None:
        following = _SPACE.match(self._source, self.at)
        after = self.at if following is None else following.end()
        opener = self._source[after : after + 1]
        if word in (b"code", b"functions") and opener == b"{":
            self.at, out, self._out = after, self._out, self.page.members
            self._code(keeps_brackets=False)
            self._out = out
        elif word in _STATEMENTS and opener in (b"(", b"{"):
            self._statement(start, word)
        elif word in _DIRECTIVES and self._begins_line(start - 1) and self._sees((b" ", b"\t")):
            if rest := self._take(_REST_OF_LINE):
                self.page.direct(word, start, rest[1])
        elif word == b"section":
            self._take(_BEFORE_BLOCK if opener != b"<" else _SPACE)
        else:
            if word == b"await" and self._take(_SPACE):
                self._take(_WORD)
            self._expression(start)

    def _begins_line(self, at: int) -> bool:
        return self._source[max(at - 40, 0) : at].rstrip(b" \t")[-1:] in (b"", b"\n")

    def _expression(self, start: int) -> None:
        self._add(b"_ =")
        while self._take(_STEP):
            if self._source[self.at - 1] in b"?!" or self._sees((b"(", b"[")):
                self._code(start)
                start = self.at
        self._copy(start, self.at)
        self._add(b";")

    def _statement(self, start: int, word: bytes) -> None:
        while True:
            self._take(_BEFORE_BLOCK)
            if not self._sees((b"(", b"{")):
                break
            is_block = self._sees(b"{")
            self._code(start)
            start = self.at
            if is_block and word == b"do" and self._take(_WHILE):
                self._code(start)
                break
            if is_block and not self._take(_CONTINUATION):
                return
        self._add(b";")

    def _code(self, start: int | None = None, *, keeps_brackets: bool = True) -> None:
        """Copy C# up to the bracket that closes the one here, leaving out the markup in it."""
        self._depth += 1
        if self._depth > _DEPTH:
            raise TooDeepError
        source = self._source
        start = self.at + (not keeps_brackets) if start is None else start
        brackets: list[bytes] = []
        # Where the last statement ended. Only there can `<` open an element.
        boundary = -1
        while found := _CODE.search(source, self.at):
            token, before, self.at = found[0], found.start(), found.end()
            begins = boundary >= 0 and not source[boundary:before].strip()
            boundary = -1
            if token in (b"(", b"[", b"{"):
                brackets.append(token)
            elif token in (b")", b"]", b"}"):
                del brackets[-1:]
                if not brackets:
                    self._copy(start, self.at if keeps_brackets else before)
                    break
            elif token in (b"@*", b"@:", b"@<") or (begins and token in (b"<", b"@")):
                self._copy(start, before)
                self._embedded(token)
                start = self.at
                boundary = self.at if begins or token == b"@:" else -1
            ends = token in (b"{", b"}", b";", b":") or (begins and token[:2] in (b"//", b"/*"))
            if ends and brackets[-1:] == [b"{"]:
                boundary = self.at
        else:
            self.at = len(source)
            self._copy(start, self.at)
            self.page.unclosed_at = start
        self._depth -= 1

    def _embedded(self, token: bytes) -> None:
        if token == b"@*":
            self._skip_to(b"*@")
        elif token == b"@:":
            self.markup(None, _LINE)
        elif token == b"@<":
            self._add(b"item => {")
            self._element()
            self._add(b"}")
        elif token == b"<":
            self._element()
        else:
            self._transition()
