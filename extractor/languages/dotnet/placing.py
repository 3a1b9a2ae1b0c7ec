"""Give readings the namespaces that come from their paths and projects, which no reader sees."""

import re

from msgspec.structs import replace

from thrice.extractor.languages.dotnet import FSHARP, RAZOR, VISUAL_BASIC, XAML
from thrice.extractor.languages.dotnet.projects import Projects
from thrice.extractor.reading.records import Reading

# The width of each table of notes whose rows begin with a namespace.
_NAMESPACED = {
    "module": 1,
    "namespaces": 1,
    "types": 3,
    "promoted": 2,
    "extensions": 5,
    "local usings": 2,
    "local statics": 2,
}


def within(root: str, namespace: str) -> str:
    """A namespace's full name. One that begins with a dot has it already."""
    return namespace[1:] if namespace.startswith(".") else f"{root}.{namespace}".strip(".")


def identifier(name: str) -> str:
    """What the compilers make of the name of a file or a folder."""
    return "_" * name[:1].isdigit() + re.sub(r"\W", "_", name)


def stem_of(file: str) -> str:
    return identifier(file.rpartition("/")[2].rpartition(".")[0]) or "_"


def rooted(reading: Reading, root: str) -> Reading:
    notes = {"module": ("",), **reading.notes}
    for key in _NAMESPACED.keys() & notes.keys():
        fields, width = list(notes[key]), _NAMESPACED[key]
        fields[::width] = [within(root, it) for it in fields[::width]]
        notes[key] = tuple(fields)
    notes["module"] = (notes["module"][0] or "global",)
    return replace(reading, notes=notes)


def place(readings: dict[str, Reading], projects: Projects) -> dict[str, str]:
    """Replace the readings that depend on their place, and return their root namespaces."""
    roots = {}
    for file, reading in readings.items():
        if file.endswith(VISUAL_BASIC.suffixes + XAML.suffixes):
            roots[file] = projects.of[file].roots.get("vb", "")
        elif file.endswith(FSHARP.suffixes) and "module" not in reading.notes:
            stem = stem_of(file)
            roots[file] = stem[0].upper() + stem[1:]
    readings.update({file: rooted(readings[file], root) for file, root in roots.items()})
    if pages := {file: it for file, it in readings.items() if file.endswith(RAZOR.suffixes)}:
        from thrice.extractor.languages.dotnet.razor.placing import place_page

        for file in pages:
            roots[file], readings[file] = place_page(file, pages, projects.of[file])
    return roots
