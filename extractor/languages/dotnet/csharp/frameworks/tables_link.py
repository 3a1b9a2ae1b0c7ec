"""`ToTable` outranks `[Table]`, which outranks the name of a `DbSet`."""

from thrice.extractor.services.network import LinkedTable, Network

_NAME = "entity-framework"


def link(network: Network) -> None:
    tables: dict[str, LinkedTable] = {}
    named = set()
    for kind in ("set", "attribute", "call"):
        for model, (table,) in network.notes_on(_NAME, kind):
            tables[model.id] = LinkedTable(_NAME, model, table)
            named |= set() if kind == "set" else {model.id}
    for key, mapped in tables.items():
        # A hierarchy shares its root's table, unless a class names its own.
        lineage = [it.id for it in network.lineage(mapped.model) if it.id in tables] or [key]
        holder = next((it for it in lineage if it in named), lineage[-1])
        network.tables.append(LinkedTable(_NAME, mapped.model, tables[holder].table))
