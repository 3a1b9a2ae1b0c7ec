"""Eloquent names a table after the plural of its model, unless `$table` does."""

from thrice.extractor.languages.php.frameworks.classes import is_concrete
from thrice.extractor.languages.php.frameworks.inflection import plural
from thrice.extractor.reading.frameworks.names import snake_case_by_capital
from thrice.extractor.services.network import LinkedTable, Network

_MODELS = ("Illuminate\\Database\\Eloquent\\Model", "Illuminate\\Foundation\\Auth\\User")
_PIVOTS = tuple(f"Illuminate\\Database\\Eloquent\\Relations\\{it}Pivot" for it in ("", "Morph"))
# An application's own base class is often not declared abstract.
_TABLELESS = ("anonymous", "Model", "BaseModel")


def link(network: Network) -> None:
    named = {model.id: text for model, (text,) in network.notes_on("eloquent", "table")}
    for model in filter(is_concrete, network.classes("php")):
        bases = {it.partition(".")[0] for it in network.base_names(model)}
        if model.definition.name not in _TABLELESS and not bases.isdisjoint(_MODELS + _PIVOTS):
            usual = snake_case_by_capital(model.definition.name)
            usual = plural(usual) if bases.isdisjoint(_PIVOTS) else usual
            table = next((named[it.id] for it in network.lineage(model) if it.id in named), usual)
            network.tables.append(LinkedTable("eloquent", model, table))
