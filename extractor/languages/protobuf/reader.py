"""Read a .proto file. Each rpc is a route, and so is each `google.api.http` binding of it."""

from __future__ import annotations

import re

from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.model.service_facts import Protocol
from thrice.extractor.reading.frameworks.records import ANY, RPC, SCHEMA, Endpoint, Router, Wiring
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import AS_TYPE, Reading
from thrice.extractor.reading.tokens import Tokens, is_name

_TOKEN = re.compile(
    rb"""//[^\n]*+|/\*.*?(?:\*/|\Z)|([\w.]++|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
    rb"|[^\s\x80-\xff])",
    re.S,
)
_SCALARS = frozenset(
    b"double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64"
    b" bool string bytes".split()
)
_LABELS = (b"optional", b"required", b"repeated")
_BLOCKS = (b"message", b"enum", b"service", b"oneof", b"extend")
_IGNORED = (b"option", b"syntax", b"edition", b"reserved", b"extensions", b";")
_METHODS = (b"get", b"put", b"post", b"delete", b"patch")
_VARIABLE = re.compile(r"\{([\w.]{1,100}+)(?:=([^{}]*+))?\}")


def read(source: bytes, language: Language) -> Reading:
    return _File(source).read()


class _File:
    def __init__(self, source: bytes) -> None:
        self._outline = Outline(source)
        self._tokens = Tokens(_TOKEN, source, self._outline)
        # Each open block: its keyword, and the definition that owns what is in it.
        self._open: list[tuple[bytes, Entry | None]] = [(b"", None)]
        self._types: dict[str, int] = {}
        self._rpcs: list[Entry] = []
        self._wiring = Wiring()

    def read(self) -> Reading:
        while self._tokens.peek():
            self._statement()
        if len(self._open) > 1:
            self._tokens.reject()
        self._outline.exports = self._types
        for rpc in self._rpcs:
            service = ".".join([*self._outline.notes.get("package", ()), rpc.path])
            self._serve(rpc, RPC, "/" + "/".join(service.rsplit(".", 1)))
        return replace(self._outline.finish(), wiring=self._wiring.encode())

    def _serve(self, rpc: Entry, method: str, path: str) -> None:
        line = rpc.sites[0][1]
        protocol: Protocol = "grpc" if method == RPC else "http"
        self._wiring.endpoints.append(
            Endpoint("protobuf", Router(), method, (path,), line, rpc.term, SCHEMA, protocol)
        )

    def _statement(self) -> None:
        tokens = self._tokens
        word, (block, owner) = tokens.take(), self._open[-1]
        if word == b"}" and block:
            self._open.pop()
        elif word in _BLOCKS and tokens.peek(1) == b"{":
            self._block(word, owner)
        elif word in _IGNORED and not (block == b"enum" and tokens.peek() == b"="):
            rest = self._rest() if word != b";" else []
            if block == b"rpc" and owner and b"google.api.http" in rest[:2]:
                for method, template in _http_bindings(rest):
                    self._serve(owner, method, _VARIABLE.sub(_expanded, template))
        elif word == b"package" and not block:
            self._outline.notes["package"] = (tokens.take().decode(),)
        elif word == b"import" and not block:
            line, rest = tokens.line(), self._rest()
            for path in [_text(it) for it in rest if it[:1] in b"\"'"][:1]:
                self._outline.add_import(path, "", line)
                if rest[0] == b"public":
                    self._outline.notes.add("public", path)
        elif word == b"rpc" and block == b"service":
            self._rpc(owner)
        elif block == b"enum" and is_name(word) and tokens.peek() == b"=":
            self._outline.define(word.decode(), "variant", tokens.line(), owner)
            self._rest()
        else:
            self._field(tokens.take() if word in _LABELS else word, owner)

    def _block(self, word: bytes, owner: Entry | None) -> None:
        name = self._tokens.take()
        if word == b"extend":
            self._use(name, owner, owner)
        elif word != b"oneof":
            owner = self._define_type(name, word.decode(), owner)
        self._enter(word, owner)

    def _define_type(self, name: bytes, kind: str, owner: Entry | None) -> Entry:
        entry = self._outline.define(name.decode(), kind, self._tokens.line(), owner)
        self._types[entry.path] = entry.term
        return entry

    def _enter(self, word: bytes, owner: Entry | None) -> None:
        if len(self._open) > limits.SCOPE_DEPTH:
            self._tokens.reject()
            self._tokens.group()
        elif self._tokens.accept(b"{"):
            self._open.append((word, owner))

    def _field(self, written: bytes, owner: Entry | None) -> None:
        tokens = self._tokens
        if written == b"map" and tokens.peek() == b"<":
            written = tokens.peek(3)
            tokens.at += 5
        if not (
            is_name(written.lstrip(b".")) and is_name(tokens.peek()) and tokens.peek(1) == b"="
        ):
            tokens.reject()
            return
        name = tokens.take()
        if written == b"group":
            group = self._define_type(name, "message", owner)
            tokens.at += 2
            self._enter(b"message", group)
        else:
            field = self._outline.define(name.decode(), "field", tokens.line(), owner)
            self._use(written, owner, field)
            self._rest()

    def _rpc(self, service: Entry | None) -> None:
        tokens = self._tokens
        rpc = self._outline.define(tokens.take().decode(), "rpc", tokens.line(), service)
        self._rpcs.append(rpc)
        while tokens.accept(b"("):
            tokens.accept(b"stream")
            self._use(tokens.take(), None, rpc)
            tokens.accept(b")")
            tokens.accept(b"returns")
        self._enter(b"rpc", rpc)

    def _use(self, name: bytes, scope: Entry | None, owner: Entry | None) -> None:
        if name not in _SCALARS:
            term = self._outline.unbound(b"%b\0%b" % (scope.path.encode() if scope else b"", name))
            self._outline.use(term, self._tokens.line(), AS_TYPE, owner)

    def _rest(self) -> list[bytes]:
        """Take what is left of a statement."""
        tokens, rest = self._tokens, []
        while tokens.peek() not in (b";", b"}", b""):
            rest += tokens.group() or [tokens.take()]
        if not tokens.accept(b";"):
            tokens.reject()
        return rest


def _http_bindings(option: list[bytes]) -> list[tuple[str, str]]:
    found, custom = [], ANY
    for key, sign, value in zip(option, option[1:], option[2:], strict=False):
        if sign in (b":", b"=") and value[:1] in b"\"'":
            if key.lstrip(b".") in _METHODS:
                found.append((key.lstrip(b".").decode().upper(), _text(value)))
            elif key == b"kind":
                custom = _text(value).upper().strip("*") or ANY
            elif key == b"path":
                found.append((custom, _text(value)))
    return found


def _expanded(variable: re.Match[str]) -> str:
    """`{book.name=shelves/*}` matches `shelves/{name}`."""
    name = variable[1].rpartition(".")[2]
    wildcards = {"*": f"{{{name}}}", "**": f"{{*{name}}}"}
    return "/".join(wildcards.get(it, it) for it in (variable[2] or "*").split("/"))


def _text(literal: bytes) -> str:
    return literal.strip(literal[:1]).decode()
