"""Put an application's files in a taxonomy's layers."""

from __future__ import annotations

from msgspec import Struct

from thrice.extractor.layers.dependencies import external_names
from thrice.extractor.layers.parts import Folders, parts_of
from thrice.extractor.layers.projects import Application
from thrice.extractor.layers.rings import Rings
from thrice.extractor.layers.survey import Survey
from thrice.extractor.layers.taxonomy import Taxonomy
from thrice.extractor.layers.vocabulary import INNER


class Placed(Struct, frozen=True):
    # It is empty if the files are not arranged as the taxonomy says.
    layers: dict[str, str] = {}
    evidence: tuple[str, ...] = ()
    # Whether only the dependencies show it, and no folder has the name of a ring.
    is_tentative: bool = False


def place(taxonomy: Taxonomy, application: Application, survey: Survey) -> Placed:
    return (_in_rings if taxonomy.rings else _by_rules)(taxonomy, application, survey)


def _by_rules(taxonomy: Taxonomy, application: Application, survey: Survey) -> Placed:
    by_imports = any(rule.imports for rule in taxonomy.rules)
    layers = {}
    for path, root in application.items():
        # The folder of a joined project can name its layer, as `core/data` does.
        inside = path[0 if taxonomy.joined else len(root) : path.rfind(".")]
        imports = external_names(path, survey) if by_imports else set()
        layer = taxonomy.layer_of(f"^/{inside.lower()}$", imports)
        if layer is not None:
            layers[path] = layer
    return Placed(layers)


def _in_rings(taxonomy: Taxonomy, application: Application, survey: Survey) -> Placed:
    folders = {path: _folders(taxonomy, path, root) for path, root in application.items()}
    parts = parts_of(folders, by_file_name=not taxonomy.by_project)
    # Dependencies can place the rest, but not most of an application.
    if 2 * sum(bool(it.rings) for it in parts.values()) < taxonomy.least_share * len(parts):
        return Placed()
    rings = Rings(parts, survey, are_projects=taxonomy.by_project)
    is_stated = rings.are_stated() or (taxonomy.has_framework and bool(rings.named() & INNER))
    if not is_stated and not rings.are_shown():
        return Placed()
    count = rings.inversions()
    return Placed(
        {path: taxonomy.rings[ring] for path, ring in rings.by_file().items()},
        (f"{count} of its outer files implement a type of an inner layer",) * bool(count),
        is_tentative=not (rings.named() or taxonomy.has_framework or taxonomy.by_project),
    )


def _folders(taxonomy: Taxonomy, path: str, root: str) -> Folders:
    if taxonomy.by_project:
        words = root[:-1].rpartition("/")[2].split(".")
        # `Shop.Api` is a ring of its own, even if it also leads to `Shop.Api.Domain`.
        return (*words, words[-1])
    # Maven's and Gradle's `src/main` is no entry point.
    for source_set in ("src/main/java/", "src/main/kotlin/", "src/main/scala/"):
        path = path.replace(source_set, "")
    return tuple(path[: max(0, path.rfind("/"))].replace(".", "/").split("/"))
