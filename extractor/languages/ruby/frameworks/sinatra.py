"""Sinatra's routes, and the `map` and `run` of a rackup file."""

from __future__ import annotations

import re

from thrice.extractor.languages.ruby.frameworks.code import VERBS
from thrice.extractor.languages.ruby.frameworks.machine import Machine, Message
from thrice.extractor.languages.ruby.frameworks.project import Project
from thrice.extractor.languages.ruby.frameworks.values import UNKNOWN, Pattern, listed, text
from thrice.extractor.linking.referents import Symbol
from thrice.extractor.reading.frameworks.records import REGEX
from thrice.extractor.services.network import Key
from thrice.extractor.services.paths import HOLE, spell

CLASSIC: Key = ("", "Sinatra::Application")


class Sinatra(Machine[str]):
    """Its scope is the path of the namespaces around."""

    def __init__(self, project: Project, application: Symbol | None) -> None:
        super().__init__(project, "")
        self._application = application
        self._router = CLASSIC if application is None else (application.id, "")

    def receive(self, message: Message) -> None:
        name = message.name
        if name in (*VERBS, "link", "unlink") and message.block is not None:
            for path in map(_path, listed(message.arguments) or [""]):
                if path != HOLE and self.steps > 0:
                    place, whole = (message.module, message.line), self.scope + path
                    self.steps -= self.project.serve(
                        "sinatra", place, self._router, [name.upper()], whole, self._application, 0
                    )
        elif name == "namespace":
            self.run(message.block, self.scope + _path(message.first))
        elif name == "use" and (key := self.project.key(message.first)) in self.project.routers:
            self.project.mount(self._router, key or CLASSIC, "", message.module)
        else:
            self.run(message.block, self.scope)


class Rackup(Machine[str]):
    def receive(self, message: Message) -> None:
        if message.name == "map":
            path = re.sub(r"^https?://[^/]*", "", text(message.first))
            self.run(message.block, f"{self.scope}/{path}")
        elif message.name in ("run", "use"):
            mounts = [(None, it) for it in listed(message.first)]
            by_path = message.options
            for where, application in [*mounts, *by_path.items()]:
                if (key := self.project.key(application)) and key in self.project.routers:
                    path = f"{self.scope}/{text(where)}".rstrip("/")
                    self.project.mount((message.module.path, ""), key, path, message.module)
                elif application is UNKNOWN:
                    here, path = (message.module.path, ""), f"{self.scope}/{text(where)}"
                    self.project.network.add_lost_mount(message.module, here, path)


def _path(value: object) -> str:
    if isinstance(value, Pattern):
        return spell(value.source, REGEX).replace("{*", "{")
    path = re.sub(r"\.\?:format\?|(?<=.)/\?\Z|(?<=\A/)\?\Z", "", text(value))
    path = re.sub(r"/\??(:\w++)\?", r"(/\1)", path)
    return re.sub(r"\*(?!\w)", "*splat", path).replace("\\.", ".")
