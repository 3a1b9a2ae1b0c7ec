"""Routes that are files: Next.js, Nuxt and SvelteKit."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.extractor.languages.javascript.manifests import parse_object, without_comments
from thrice.extractor.languages.javascript.projects import Projects, literals, option
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.linking.resolver import Unit, join
from thrice.extractor.reading.frameworks.records import ANY, TRIMMED
from thrice.extractor.reading.manifests import table
from thrice.extractor.reading.records import WHOLE
from thrice.extractor.services.network import LinkedEndpoint, Network
from thrice.extractor.services.paths import HOLE

# A method, the file's path below the folder of routes, the file, and the handler.
_Route = tuple[str, list[str], Module, Symbol | None]

_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_PACKAGES = {"next": "next", "@sveltejs/kit": "svelte"}
_SCRIPTS = ("js", "jsx", "ts", "tsx")
_PARAMETER = r"\[{1,2}(\.\.\.)?([\w-]*+)(?:=\w++)?\]{1,2}"
_VALUE = re.compile(r"""(?:[\w.]++\s*+[|?]{2}\s*+)?["'`]([^"'`$\n]*+)["'`](?!\s*+\+)""")
_ESCAPE = r"\[[xu]\+([0-9a-fA-F]{2,4})\]"


def link(network: Network) -> None:
    for (tool, folder), config in _applications(network).items():
        name, find, setting = _TOOLS[tool]
        base = _setting(config, setting)
        for method, segments, module, handler in find(network, folder, config):
            is_here = handler is not None and handler.module.path == module.path
            line = handler.definition.sites[0][1] if handler and is_here else 1
            path = "/".join(["", *(_spelled(it) for it in segments if not _is_group(it))])
            served = LinkedEndpoint(name, module, line, method, path, None, handler, TRIMMED)
            network.endpoints.append(
                replace(served, context=base if base[:1] in ("/", HOLE) else "")
            )


def _applications(network: Network) -> dict[tuple[str, str], str]:
    """The configuration of each tool in each folder that uses it."""
    found: dict[tuple[str, str], str] = {}
    for path, content in network.repository.manifests.items():
        folder, _, name = path.rpartition("/")
        tool = name.partition(".config.")[0]
        if name == "package.json":
            package = parse_object(content)
            needs = {**table(package.get("dependencies")), **table(package.get("devDependencies"))}
            for needed in _PACKAGES:
                if needed in needs:
                    found.setdefault((_PACKAGES[needed], folder), "")
        elif tool in _TOOLS and (tool != "svelte" or b"kit" in content):
            found[tool, folder] = without_comments(content)
    return found


def _setting(config: str, pattern: str) -> str:
    """A string, or the default after `||`. A hole if it is computed, or is given two values."""
    values = set[str | None]()
    for found in re.finditer(rf"{pattern}\b\s*+([:=]\s*+)?", config):
        value = _VALUE.match(config, found.end()) if found[1] else None
        values.add(value[1] if value else HOLE if found[1] else None)
    given = values - {None}
    return min(filter(None, given), default="") if len(given) == 1 else HOLE * bool(values)


def _is_group(segment: str) -> bool:
    return segment.startswith("(") and segment.endswith(")")


def _spelled(segment: str) -> str:
    segment = re.sub(_PARAMETER, lambda it: f"{{{'*' if it[1] else ''}{it[2]}}}", segment)
    segment = re.sub(_ESCAPE, lambda it: chr(min(int(it[1], 16), 0xD7FF)), segment)
    return segment.replace("%5F", "_")


def _below(network: Network, folder: str) -> Iterator[tuple[list[str], str, Module]]:
    """The folders and the name of each source file below a folder."""
    start = f"{folder}/"
    for path, module in network.linker.modules.items():
        if path.startswith(start) and not path.endswith(".d.ts"):
            *folders, name = path[len(start) :].split("/")
            yield folders, name, module


def _exported(network: Network, module: Module, name: str) -> Symbol | None:
    if name in module.reading.exports:
        term = module.reading.exports[name]
        found = network.linker.named(network.linker.resolve(module, term))
        return found if isinstance(found, Symbol) else None
    shared = (network.linker.exported(it, name) for it in module.stars if isinstance(it, Unit))
    return next((it for it in shared if isinstance(it, Symbol)), None)


def _by_verb(network: Network, folders: list[str], module: Module) -> Iterator[_Route]:
    for verb in _VERBS:
        handler = _exported(network, module, verb)
        if handler or verb in module.reading.exports:
            yield verb, folders, module, handler


def _next(network: Network, root: str, config: str) -> Iterator[_Route]:
    listed = re.search(r"\bpageExtensions\s*+:\s*+\[([^\[\]]*+)", config)
    endings = sorted((listed and literals(listed[1])) or _SCRIPTS, key=len, reverse=True)
    for router in ("app", "pages"):
        files = list(_below(network, join(root, router)))
        for folders, name, module in files or _below(network, join(root, f"src/{router}")):
            stem = next((name[: -len(it) - 1] for it in endings if name.endswith(f".{it}")), "")
            if stem:
                yield from (_next_app if router == "app" else _next_page)(
                    network, folders, stem, module
                )


def _next_app(network: Network, folders: list[str], stem: str, module: Module) -> Iterator[_Route]:
    # A private folder has no routes, and an intercepting folder only shows another's.
    if any(it.startswith(("_", "(.")) for it in folders):
        return
    folders = [it for it in folders if not it.startswith("@")]
    if stem == "page":
        yield "GET", folders, module, _exported(network, module, "default")
    elif stem == "route":
        yield from _by_verb(network, folders, module)


def _next_page(network: Network, folders: list[str], stem: str, module: Module) -> Iterator[_Route]:
    name = next((it for it in ("default", WHOLE) if it in module.reading.exports), None)
    if name is not None and (folders or stem not in ("_app", "_document", "_error")):
        segments = folders if stem == "index" else [*folders, stem]
        method = ANY if folders[:1] == ["api"] else "GET"
        yield method, segments, module, _exported(network, module, name)


def _nuxt(network: Network, root: str, config: str) -> Iterator[_Route]:
    app = Projects(network.repository).nuxt(join(root, "nuxt.config"))
    sources = root if app is None else app.sources
    pages: dict[tuple[str, ...], Module] = {}
    for folders, name, module in _below(network, join(sources, "pages")):
        stem = re.sub(r"(?:\.client|\.server)?\.\w+$", "", name)
        if "default" in module.reading.exports and not name.startswith("-"):
            # Nuxt 2 writes a parameter as `_id`. A parent's path is served by its `index`.
            parts = (re.sub(r"^_(\w+)$", r"[\1]", it) for it in (*folders, stem))
            pages[tuple(it for it in parts if it != "index")] = module
    for segments, module in pages.items():
        yield "GET", list(segments), module, _exported(network, module, "default")
    for server in dict.fromkeys([join(root, "server"), join(sources, "server")]):
        for folder, prefix in (("api", ["api"]), ("routes", [])):
            for folders, name, module in _below(network, f"{server}/{folder}"):
                stem = re.sub(r"(?:\.dev|\.prod)?\.\w+$", "", name)
                rest, _, verb = stem.rpartition(".")
                stem, method = (
                    (rest, verb.upper()) if rest and verb.upper() in _VERBS else (stem, ANY)
                )
                if "default" in module.reading.exports:
                    path = [*prefix, *folders, *([] if stem == "index" else [stem])]
                    yield method, path, module, _exported(network, module, "default")


def _svelte(network: Network, root: str, config: str) -> Iterator[_Route]:
    pages: dict[tuple[str, ...], tuple[Module, Symbol | None]] = {}
    routes = join(root, option(config, "routes") or "src/routes")
    for folders, name, module in _below(network, routes):
        stem, _, ending = name.rpartition(".")
        if stem == "+server":
            yield from _by_verb(network, folders, module)
            if "fallback" in module.reading.exports:
                yield ANY, folders, module, _exported(network, module, "fallback")
        elif ending == "svelte" and stem.partition("@")[0] == "+page":
            pages[tuple(folders)] = module, _exported(network, module, "default")
        elif stem in ("+page", "+page.server"):
            if "load" in module.reading.exports:
                pages.setdefault(tuple(folders), (module, _exported(network, module, "load")))
            if actions := _exported(network, module, "actions"):
                named = [network.member(actions, it) for it in actions.definition.members or ()]
                yield from (("POST", folders, module, it or actions) for it in named or [actions])
    for segments, (module, handler) in pages.items():
        yield "GET", list(segments), module, handler


# For each tool: the framework's name, its routes, and the setting that goes before them.
_TOOLS = {
    "next": ("nextjs", _next, r"\bbasePath"),
    "nuxt": ("nuxt", _nuxt, r"\bapp\s*+:\s*+\{[^{}]{0,400}?\bbaseURL"),
    "svelte": ("sveltekit", _svelte, r"\bpaths\s*+:\s*+\{[^{}]{0,400}?\bbase"),
}
