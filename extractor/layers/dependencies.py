"""Which files a file depends on, by its resolved imports and references."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Set

from thrice.extractor.layers.projects import folder_of
from thrice.extractor.layers.survey import Survey
from thrice.extractor.model.facts import ImportFact, ReferenceFact
from thrice.extractor.model.language import language_of

Use = ImportFact | ReferenceFact


def dependencies(path: str, survey: Survey) -> dict[str, Use]:
    """Each file that it uses, with the first use. A package that it only loads is `folder/`."""
    found: dict[str, Use] = {}
    imports = survey.imports.get(path, [])
    # A target that is a folder, as a package or namespace is, is in no layer.
    uses: list[tuple[str, Use]] = [(it.target, it) for it in imports if it.target]
    uses += [
        (_file_of(it.target, survey.sources), it)
        for it in survey.uses.get(path, [])
        # Many files open one namespace, so only its members, or mixing it in, lead to a file.
        if it.target not in survey.namespaces or it.kind == "inheritance"
    ]
    for target, use in uses:
        if target not in found or use.line < found[target].line:
            found[target] = use
    # In most languages, opening a package or namespace loads nothing, and it may span layers.
    if (language := language_of(path)) and language.imports_load_packages:
        used = {folder_of(target) for target in found if target in survey.sources}
        for fact in imports:
            if fact.target is not None and f"{fact.target}/" not in used:
                found.setdefault(f"{fact.target}/", fact)
    return found


def files_used(files: Collection[str], survey: Survey) -> Iterator[tuple[str, str, Use]]:
    """Each two of the files of which the first uses the second."""
    # A package stands for its first file.
    packages = {folder_of(path): path for path in sorted(files, reverse=True)}
    for path in files:
        for used, use in dependencies(path, survey).items():
            if (target := packages.get(used, used)) in files and target != path:
                yield path, target, use


def files_implemented(path: str, survey: Survey) -> set[str]:
    """The files whose types those of this one extend or implement."""
    return {_file_of(it, survey.sources) for it in survey.bases.get(path, ())} - {path}


def external_names(path: str, survey: Survey) -> set[str]:
    """What a file takes from outside the repository, as `specifier` or `specifier.name`."""
    return {
        f"{fact.name}.{name}" if name else fact.name
        for fact in survey.imports.get(path, [])
        if fact.resolution != "resolved"
        for name in ("", *fact.names)
    }


def _file_of(symbol: str, files: Set[str]) -> str:
    # A path may have colons of its own.
    end = symbol.find(":")
    while end >= 0 and symbol[:end] not in files:
        end = symbol.find(":", end + 1)
    return symbol[:end] if end >= 0 else symbol
