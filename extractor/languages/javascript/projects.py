"""The aliases of Vite, Vue CLI, Nuxt and SvelteKit. Their configs are code, read for literals."""

from __future__ import annotations

import re
from collections import defaultdict

from msgspec import Struct

from thrice.extractor.languages.javascript.manifests import without_comments
from thrice.extractor.linking.resolver import Repository, ancestors, join, parent_of

_TOOLS = ("vite", "vue", "svelte", "nuxt")
_STRING = r"""["'`]([^"'`\n]*)["'`]"""
_ALIASES = r"\balias\s*:\s*[\[{]((?:[^\[\]{}]|\{[^{}]*+\})*+)"
# Up to the comma that ends an entry, past two levels of parentheses.
_TARGET = r"((?:[^,()]|\((?:[^()]|\([^()]*+\))*+\))*+)"
_ENTRY = (
    rf"""(?:\bfind\s*:\s*{_STRING}\s*,\s*replacement|(?<![\w$@~#/*-])([\w$@~#/*-]++)["']?)"""
    rf"\s*:{_TARGET}"
)
_ALIAS_LENGTH = 200
_NUXT_SOURCES = ("app.vue", "pages/", "components/", "layouts/", "composables/")


class Nuxt(Struct, frozen=True, kw_only=True):
    root: str
    sources: str
    config: str


class Projects:
    def __init__(self, repository: Repository) -> None:
        self._aliases: dict[str, dict[str, str]] = defaultdict(dict)
        self._nuxt: dict[str, Nuxt] = {}
        for path, content in repository.manifests.items():
            folder, _, name = path.rpartition("/")
            tool = name.partition(".config.")[0]
            if name == "package.json":
                if b'"@vue/cli-service"' in content:
                    self._aliases[folder].setdefault("@", join(folder, "src"))
                if b'"@sveltejs/kit"' in content:
                    self._aliases[folder].setdefault("$lib", join(folder, "src/lib"))
            elif tool in _TOOLS:
                config = without_comments(content)
                self._aliases[folder] |= self._defaults(tool, folder, config, repository)
                self._aliases[folder] |= _listed_aliases(folder, config)

    def _defaults(
        self, tool: str, folder: str, config: str, repository: Repository
    ) -> dict[str, str]:
        if tool == "svelte":
            return {"$lib": join(folder, option(config, "lib") or "src/lib")}
        if tool != "nuxt":
            return {"@": join(folder, "src")} if tool == "vue" else {}
        signs = tuple(f"{join(folder, 'app')}/{sign}" for sign in _NUXT_SOURCES)
        usual = "app" if any(path.startswith(signs) for path in repository.files) else ""
        sources = join(folder, option(config, "srcDir") or usual)
        self._nuxt[folder] = Nuxt(root=folder, sources=sources, config=config)
        shared = join(folder, "shared")
        return {"~": sources, "@": sources, "~~": folder, "@@": folder, "#shared": shared}

    def aliased(self, folder: str, specifier: str) -> str | None:
        """The path that a specifier stands for, by the nearest config that has an alias for it."""
        for above in ancestors(folder) if self._aliases else ():
            if aliases := self._aliases.get(above):
                for prefix in ancestors(specifier[:_ALIAS_LENGTH])[:-1]:
                    if prefix in aliases:
                        return join(aliases[prefix], specifier[len(prefix) :])
        return None

    def nuxt(self, file: str) -> Nuxt | None:
        folders = ancestors(parent_of(file)) if self._nuxt else ()
        return next((self._nuxt[it] for it in folders if it in self._nuxt), None)


def option(config: str, name: str) -> str | None:
    found = re.search(rf"\b{name}\s*:\s*{_STRING}", config)
    return found[1] if found else None


def literals(code: str) -> list[str]:
    return re.findall(_STRING, code)


def _listed_aliases(folder: str, config: str) -> dict[str, str]:
    aliases = {}
    for table in re.findall(_ALIASES, config) if "alias" in config else ():
        for found, key, target in re.findall(_ENTRY, table):
            path = "/".join(literals(target)).removeprefix("${__dirname}").removesuffix("*")
            # A bare string, such as "preact/compat", renames a dependency.
            is_path = "(" in target or path.startswith((".", "/", "src"))
            if path and is_path and "node_modules" not in path and "require" not in target:
                aliases[(found or key).rstrip("/*")] = join(folder, path)
    return aliases
