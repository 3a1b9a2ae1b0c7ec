"""Give readings the namespaces that come from their paths and projects, which no reader sees."""

from thrice.extractor.languages.dotnet import FSHARP, RAZOR, VISUAL_BASIC, XAML
from thrice.extractor.languages.dotnet.namespaces import rooted, stem_of
from thrice.extractor.languages.dotnet.projects import Projects
from thrice.extractor.reading.records import Reading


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
