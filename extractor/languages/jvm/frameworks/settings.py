"""Spring Boot's `application.properties` and `application.yml`, for the default profile."""

from __future__ import annotations

import re
from collections.abc import Mapping

from thrice.extractor.services.paths import HOLE

_NAMES = ("application.yaml", "application.yml", "application.properties")
_CONTEXTS = ("server.servlet.contextpath", "server.contextpath", "spring.webflux.basepath")
_PROFILES = ("spring.profiles", "spring.config.activate.onprofile")
_PLACEHOLDER = re.compile(r"\\?\$\{([^{}:]*+)(?::([^{}]*+))?\}")
_PROPERTY = re.compile(r"^[ \t]*+([\w.-]++)[ \t]*+[=:](.*)", re.MULTILINE)
# Maven fills in `@name@` before Spring reads the file. No YAML value may start with that sign.
_AT_SIGN = "\ue000"
_EXPANSIONS = 4
_LONGEST = 1000


class Settings:
    def __init__(self, manifests: Mapping[str, bytes]) -> None:
        self._modules: dict[str, dict[str, str]] = {}
        for name in _NAMES:
            for path, content in manifests.items():
                module, _, inside = f"/{path}".partition("/src/main/resources/")
                if inside in (name, f"config/{name}"):
                    self._modules.setdefault(module, {}).update(_read(name, content))

    def context(self, file: str) -> str:
        values = self._of(file)
        context = next((values[key] for key in _CONTEXTS if key in values), "")
        servlet = values.get("spring.mvc.servlet.path", "")
        return self.filled(file, f"{context.rstrip('/')}/{servlet.lstrip('/')}").rstrip("/")

    def get(self, file: str, key: str) -> str:
        return self.filled(file, self._of(file).get(key, ""))

    def filled(self, file: str, text: str) -> str:
        """With each `${key:default}` replaced, from the inside out."""
        values = self._of(file)

        def value(found: re.Match[str]) -> str:
            return values.get(_relaxed(found[1]), HOLE if found[2] is None else found[2])

        for _ in range(_EXPANSIONS):
            if "${" in text and len(text) <= _LONGEST:
                text = _PLACEHOLDER.sub(value, text)
        return _PLACEHOLDER.sub(HOLE, text) if len(text) <= _LONGEST else HOLE

    def _of(self, file: str) -> dict[str, str]:
        own = self._modules.get(module_of(file))
        # A library has no settings of its own, so it runs under those of the only application.
        if own is None and len(self._modules) == 1:
            return next(iter(self._modules.values()))
        return own or {}


def module_of(file: str) -> str:
    return f"/{file}".partition("/src/")[0]


def _relaxed(key: str) -> str:
    return key.replace("-", "").replace("_", "").lower()


def _read(name: str, content: bytes) -> dict[str, str]:
    values: dict[str, str] = {}
    for document in re.split(r"(?m)^[#!]?---", content.decode("utf-8-sig", "replace")):
        if name.endswith("properties"):
            own = {_relaxed(key): it.strip() for key, it in _PROPERTY.findall(document)}
        else:
            own = _flattened(document)
        if all(own.get(key, "default") == "default" for key in _PROFILES):
            values |= own
    return values


def _flattened(document: str) -> dict[str, str]:
    # A project with only properties needs no YAML parser, which is slow to import.
    from thrice.extractor.reading.documents import Document

    values, pending = {}, [("", Document(document.replace("@", _AT_SIGN).encode()).root)]
    for path, node in pending:
        pending += [(f"{path}.{_relaxed(key.text)}", value) for key, value in node.entries()]
        if text := ",".join(it.text for it in node.listed()):
            values[path[1:]] = text.replace(_AT_SIGN, "@")
    return values
