"""Name a page's class after its file, and give it what the imports files above it hold."""

from array import array
from collections.abc import Mapping
from typing import Final

from msgspec.structs import replace

from thrice.extractor.languages.dotnet.namespaces import identifier, rooted, stem_of, within
from thrice.extractor.languages.dotnet.projects import Project
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.reading.records import IMPORT, Import, Reading

# What the reader calls a page's class, and the method that holds its markup.
CLASS_NAME: Final = "__Page"
RENDER_NAME: Final = "__Render"


def place_page(file: str, pages: Mapping[str, Reading], project: Project) -> tuple[str, Reading]:
    """A page's namespace, and its reading as the generated class would have it."""
    is_view = file.endswith(".cshtml")
    name = "_ViewImports.cshtml" if is_view else "_Imports.razor"
    folders = [it for it in ancestors(parent_of(file)) if len(it) >= len(project.folder)]
    above = [path for it in folders if (path := join(it, name)) in pages and path != file]
    namespace = _namespace(file, above, pages, project)
    reading = _named(pages[file], stem_of(file), is_view)
    notes = {**reading.notes, "namespaces": ("",)}
    for holder in above:
        shared = pages[holder]
        for key in ("local usings", "local statics"):
            notes[key] = notes.get(key, ()) + shared.notes.get(key, ())
        for alias in shared.notes.get("aliases", ()):
            notes["inherited aliases"] = (*notes.get("inherited aliases", ()), alias, holder)
        if "lends" in shared.notes:
            reading = _inheriting(reading, holder)
    return namespace, rooted(replace(reading, notes=notes), namespace)


def _namespace(file: str, above: list[str], pages: Mapping[str, Reading], project: Project) -> str:
    stating = next((it for it in (file, *above) if "namespace" in pages[it].notes), None)
    if stating is not None:
        root, top = pages[stating].notes["namespace"][0], parent_of(stating)
    elif file.endswith(".cshtml"):
        return ""
    else:
        root, top = project.roots.get("cs", ""), project.folder
    steps = parent_of(file)[len(top) :].split("/")
    return within(root, ".".join(identifier(step) for step in steps if step))


def _named(reading: Reading, name: str, is_view: bool) -> Reading:
    render = "ExecuteAsync" if is_view else "BuildRenderTree"

    def fill(text: str) -> str:
        return text.replace(RENDER_NAME, render).replace(CLASS_NAME, name)

    # No code can name the class of a view, so it is in no namespace and has no other part.
    types = () if is_view else tuple(map(fill, reading.notes.get("types", ())))
    part = "value" if is_view else "part"
    return replace(
        reading,
        definitions=tuple(
            replace(it, name=fill(it.name), path=fill(it.path)) for it in reading.definitions
        ),
        imports=tuple(
            replace(it, specifier=part + fill(it.specifier[4:]), name=fill(it.name))
            if it.name.startswith(CLASS_NAME) and it.specifier.startswith("part ")
            else it
            for it in reading.imports
        ),
        exports={fill(key): term for key, term in reading.exports.items()},
        notes={**reading.notes, "types": types},
    )


def _inheriting(reading: Reading, holder: str) -> Reading:
    """An imports file lends its `@inherits` and `@inject` as a base class would."""
    if not reading.definitions:
        return reading
    page, *others = reading.definitions
    term = len(reading.terms) // 12
    return replace(
        reading,
        definitions=(replace(page, bases=(*page.bases, term)), *others),
        imports=(*reading.imports, Import(f"file  {holder}", stem_of(holder), 1, implied=True)),
        terms=reading.terms + array("i", (IMPORT, len(reading.imports), 0)).tobytes(),
    )
