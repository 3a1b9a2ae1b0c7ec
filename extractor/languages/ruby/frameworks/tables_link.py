"""The table of each ActiveRecord model."""

from __future__ import annotations

from thrice.extractor.languages.ruby.frameworks.inflector import inflector_of
from thrice.extractor.languages.ruby.frameworks.project import superclass
from thrice.extractor.linking.referents import Symbol
from thrice.extractor.model import limits
from thrice.extractor.services.network import LinkedTable, Network, is_test

_SETTINGS = (
    "table_name",
    "table_name_prefix",
    "table_name_suffix",
    "abstract_class",
    "pluralize_table_names",
)


def link(network: Network) -> None:
    models = _Models(network)
    for model in models.classes:
        if models.lineage(model) and not models.is_abstract(model):
            network.tables.append(LinkedTable("activerecord", model, models.table(model)))


class _Models:
    def __init__(self, network: Network) -> None:
        self._network, self._inflector = network, inflector_of(network)
        self.classes = [
            it for it in network.classes("ruby") if "<superclass>" in (it.definition.members or ())
        ]
        self._named = {it.definition.path: it for it in reversed(self.classes)}
        self._parents: dict[str, tuple[Symbol | None, str]] = {}
        # By a class's id, a module's dotted name, or nothing for the application's.
        self._settings: dict[tuple[str, str], str] = {}
        for module, note in network.notes("rails", "isolate_namespace"):
            parts = network.text(module, note.texts[0]).split("::")
            prefix = "".join(f"{self._inflector.underscored(it)}_" for it in parts)
            self._settings[".".join(parts), "table_name_prefix"] = prefix
        for kind in _SETTINGS:
            for owner, (value,) in network.notes_on("activerecord", kind):
                is_module = owner.definition.sites[0][0] == "module"
                self._settings[owner.definition.path if is_module else owner.id, kind] = value
            for module, note in network.notes("activerecord", f"config.{kind}"):
                if not is_test(module):
                    self._settings["", kind] = network.text(module, note.texts[0])

    def lineage(self, model: Symbol) -> list[Symbol]:
        """The class and its superclasses below ActiveRecord's, or nothing if it is no model."""
        found = [model]
        while len(found) < limits.MOUNT_DEPTH:
            last = found[-1]
            if last.id not in self._parents:
                self._parents[last.id] = superclass(self._network, last)
            parent, written = self._parents[last.id]
            if written == "ActiveRecord::Base" or (
                parent is None and written == "ApplicationRecord"
            ):
                return found
            if parent is None:
                break
            found.append(parent)
        return []

    def is_abstract(self, model: Symbol) -> bool:
        return self._settings.get((model.id, "abstract_class")) == "true"

    def table(self, model: Symbol, depth: int = 0) -> str:
        lineage = self.lineage(model)
        for it in lineage:
            if (it.id, "table_name") in self._settings:
                return self._settings[it.id, "table_name"]
        # With single-table inheritance, the topmost concrete class names the table.
        base = next(it for it in reversed(lineage) if not self.is_abstract(it))
        *outer, name = base.definition.path.split(".")
        modules = [".".join(outer[:end]) for end in range(len(outer), 0, -1)]
        holders = [*modules, *(it.id for it in self.lineage(base)), ""]
        is_plural = self._setting(holders, "pluralize_table_names") != "false"
        name = self._inflector.underscored(name)
        name = self._inflector.plural(name) if is_plural else name
        around = self._named.get(modules[0]) if modules and depth < limits.MOUNT_DEPTH else None
        if around is not None and self.lineage(around) and not self.is_abstract(around):
            # A model inside a model takes that one's table, and not its modules' prefix.
            table = self.table(around, depth + 1)
            name = f"{self._inflector.singular(table) if is_plural else table}_{name}"
            holders = [*(it.id for it in self.lineage(around)), ""]
        return (
            self._setting(holders, "table_name_prefix")
            + name
            + self._setting(holders, "table_name_suffix")
        )

    def _setting(self, holders: list[str], kind: str) -> str:
        return next(
            (self._settings[it, kind] for it in holders if (it, kind) in self._settings), ""
        )
