"""The path under which a JAX-RS application is served."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from thrice.extractor.languages.jvm.frameworks.settings import Settings, module_of
from thrice.extractor.services.network import Network, is_test
from thrice.extractor.services.paths import HOLE, join

_SERVLETS = re.compile(r"jersey|resteasy|cxf|\.ws\.rs\.")
_OWN_PATHS = ("quarkus.rest.path", "quarkus.resteasy.path", "spring.jersey.applicationpath")


class Roots:
    def __init__(self, network: Network) -> None:
        self._settings = Settings(network.repository.manifests)
        # The folder of each package that an application scans, and that application's root.
        self._scanned: list[tuple[str, str]] = []
        # By module. A servlet's mapping outranks `@ApplicationPath`.
        declared, mapped = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for kind, found in (("application", declared), ("servlet", mapped)):
            for module, note in network.notes("jaxrs", kind):
                if not is_test(module):
                    root, *packages = network.paths(module, note)
                    found[module_of(module.path)].add(_plain(root))
                    self._scanned += [
                        (f"/{it.replace('.', '/')}/", _plain(root)) for it in packages
                    ]
        for path, content in network.repository.manifests.items():
            if path.endswith("WEB-INF/web.xml") and "/src/test/" not in f"/{path}":
                for pattern in _mapped_in(content):
                    mapped[module_of(path)].add(_plain(pattern))
        self._roots = {**declared, **mapped}

    def of(self, file: str) -> str:
        """A library's resources are served by the repository's applications."""
        roots = self._roots.get(module_of(file)) or {
            it for its in self._roots.values() for it in its
        }
        roots = roots & {root for folder, root in self._scanned if folder in f"/{file}"} or roots
        own = next(filter(None, (self._settings.get(file, it) for it in _OWN_PATHS)), "")
        root = own or (min(roots) if len(roots) == 1 else HOLE * bool(roots))
        above = self._settings.get(file, "quarkus.http.rootpath") or self._settings.context(file)
        return join(above, root)


def _plain(pattern: str) -> str:
    return pattern.strip().removesuffix("*").strip("/")


def _mapped_in(descriptor: bytes) -> Iterator[str]:
    """The patterns of the servlets and filters in a `web.xml` that run JAX-RS."""
    try:
        root = ElementTree.fromstring(descriptor)
    except (ElementTree.ParseError, ValueError, LookupError):
        return
    for kind in ("servlet", "filter"):
        names = {
            it.findtext(f"{{*}}{kind}-name", "").strip()
            for it in root.iterfind(f"{{*}}{kind}")
            if _SERVLETS.search(" ".join(it.itertext()))
        }
        for mapping in root.iterfind(f"{{*}}{kind}-mapping"):
            name = mapping.findtext(f"{{*}}{kind}-name", "").strip()
            if name in names or _SERVLETS.search(name):
                yield from (it.text or "" for it in mapping.iterfind("{*}url-pattern"))
