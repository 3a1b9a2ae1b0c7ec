"""GORM names a table by `TableName`, or else by the plural of its struct in snake case."""

from __future__ import annotations

import re

from thrice.extractor.linking.referents import Symbol
from thrice.extractor.reading.frameworks.names import snake_case
from thrice.extractor.reading.records import CLASS
from thrice.extractor.services.network import LinkedTable, Network, is_test, without_parameters

_PLURALS = (
    (r"(?:^|(?<=_))(equipment|information|money|species|series|fish|sheep|police|rice)$", r"\1"),
    ("person$", "people"),
    ("child$", "children"),
    ("man$", "men"),
    ("(quiz)$", r"\1zes"),
    ("(matr|vert|ind)[ie]x$", r"\1ices"),
    ("(alias|status|bus|campus|x|ch|ss|sh|tomato|buffalo)$", r"\1es"),
    ("([^aeiouy]|qu)y$", r"\1ies"),
    ("(?:([^f])fe|([lr])f)$", r"\1\2ves"),
    ("sis$", "ses"),
    ("([ti])(?:um|a)$", r"\1a"),
    ("s?$", "s"),
)


def link(network: Network) -> None:
    keyed, tagged, migrated, named = (
        _structs(network, kind) for kind in ("keyed", "tagged", "migrated", "named")
    )
    names = {it.id: without_parameters(name) for it, (name,) in network.notes_on("gorm", "named")}
    # A struct with tags but no key is as likely to hold the rows of a query.
    keyed |= {id_: it for id_, it in tagged.items() if id_ in named or network.member(it, "ID")}
    models, embedded = keyed | migrated, set[str]()
    for struct in network.classes("go") if keyed else ():
        bases = [it.id for it in network.lineage(struct)[1:] if it.id in keyed]
        # A struct that embeds a table's model is a view of it. A base has no table of its own.
        is_view = any(it in migrated or it in named for it in bases)
        is_marked = struct.id in models or struct.id in tagged
        if bases and not is_view and (is_marked or all(map(_is_base, bases))):
            models[struct.id] = struct
            embedded.update(bases)
    is_singular = any(not is_test(module) for module, _ in network.notes("gorm", "singular"))
    prefixes = [network.text(it, note.texts[0]) for it, note in network.notes("gorm", "prefix")]
    for id_, model in models.items():
        if id_ in migrated or id_ in named or not (id_ in embedded or _is_base(id_)):
            name = snake_case(model.definition.name)
            usual = "".join(prefixes[:1]) + (name if is_singular else _plural(name))
            network.tables.append(LinkedTable("gorm", model, names.get(id_, usual)))


def _structs(network: Network, kind: str) -> dict[str, Symbol]:
    found = (it for it, _ in network.notes_on("gorm", kind) if it.definition.nature == CLASS)
    return {it.id: it for it in found if it.definition.name != "struct"}


def _is_base(id_: str) -> bool:
    return re.search(r":(?i:(?:base|common)_?(?:model|entity)?|model)$", id_) is not None


def _plural(name: str) -> str:
    ending, plural = next(rule for rule in _PLURALS if re.search(rule[0], name))
    return re.sub(ending, plural, name, count=1)
