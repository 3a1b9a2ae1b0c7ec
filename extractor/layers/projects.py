"""Split a repository into the applications that a taxonomy could describe."""

from __future__ import annotations

import re
from collections.abc import Sequence

from thrice.extractor.layers.survey import Survey
from thrice.extractor.layers.taxonomy import Taxonomy
from thrice.extractor.model.language import language_of

# Words in the folder of a project that is not what the repository is for.
_ASIDE = {
    *("example", "examples", "sample", "samples", "demo", "demos", "playground", "sandbox"),
    *("doc", "docs", "website", "www", "template", "templates", "fixture", "fixtures"),
    *("bench", "benchmark", "benchmarks", "test", "tests", "e2e"),
}
# Others' code, and support for tests that the languages do not mark as tests.
_LEFT_OUT = re.compile(
    r"/(?:vendor|third_party|Pods|Carthage|specs?|[Mm]ocks?|__\w+__|test(?:s|ing)?(?:[-_]\w+)?)/"
    r"|\.(?:stories|spec|test)\."
)


# Each source file, with the folder of its project. A folder is empty or ends in a slash.
Application = dict[str, str]


def own_code(survey: Survey) -> int:
    """How many sources are the repository's own programs: no tests, prose or others' code."""
    languages = (language_of(it) for it in survey.sources if not _is_left_out(it))
    return sum(1 for it in languages if it and not (it.is_prose or it.is_format))


def applications(taxonomy: Taxonomy, survey: Survey, code: int) -> list[Application]:
    suffixes, manifests = tuple(taxonomy.suffixes), tuple(taxonomy.manifests)
    roots = {folder_of(path) for path in survey.files if path.endswith(manifests)}
    frameworks = _folders_with(taxonomy.own_source, survey.files)
    nearest: dict[str, str | None] = {}
    groups: dict[tuple[str, bool], list[str]] = {}
    for path in survey.files:
        if not path.endswith(suffixes) or path in survey.tests or path.startswith(frameworks):
            continue
        folder = folder_of(path)
        if folder not in nearest:
            nearest[folder] = None if _is_left_out(folder) else _nearest(folder, roots)
        root = nearest[folder]
        if root is not None and not _is_left_out(path[len(folder) :]):
            # An example need not have a manifest of its own.
            aside = not root and _is_aside(folder.partition("/")[0])
            groups.setdefault((root, aside), []).append(path)
    kept = [
        dict.fromkeys(paths, root)
        for (root, aside), paths in groups.items()
        if not (aside or _is_aside(root)) or (root and 2 * len(paths) > code)
    ]
    if 10 * sum(map(len, kept)) < code < 2 * sum(map(len, groups.values())) and not frameworks:
        # The modules of an application may all be called `demo-this` and `demo-that`.
        kept = [
            dict.fromkeys(paths, root) for (root, _), paths in groups.items() if _is_beside(root)
        ]
    if taxonomy.joined and kept:
        kept = [{path: root for project in kept for path, root in project.items()}]
    return [it for whole in kept for it in _by_language(whole)] if taxonomy.rings else kept


def _is_beside(root: str) -> bool:
    """Whether no folder above the project is just called `examples`, or the like."""
    return _ASIDE.isdisjoint(root.lower().split("/"))


def _by_language(application: Application) -> list[Application]:
    """A back end is in rings or not, however large the front end beside it is."""
    split: dict[str, Application] = {}
    for path, root in application.items():
        if language := language_of(path):
            split.setdefault(language.folder, {})[path] = root
    return list(split.values())


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _folders_with(endings: Sequence[str], files: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        path.removesuffix(ending)
        for ending in endings
        for path in files
        if path.endswith(ending) and f"/{path}".endswith(f"/{ending}")
    )


def _nearest(folder: str, roots: set[str]) -> str:
    while folder and folder not in roots:
        folder = folder_of(folder[:-1])
    return folder


def _is_left_out(path: str) -> bool:
    return _LEFT_OUT.search(f"/{path}") is not None


def _is_aside(root: str) -> bool:
    """Whether a folder is named `examples` or `example-app`. `Acme.Demo.Web` is a product."""
    names = root.lower().replace("_", "-").split("/")
    return any(not _ASIDE.isdisjoint(name.split("-")) for name in names)
