"""`ToTable` outranks `[Table]`, which outranks the name of a `DbSet`."""

from thrice.extractor.services.network import LinkedTable, Network

_NAME = "entity-framework"


def link(network: Network) -> None:
    tables: dict[str, LinkedTable] = {}
    named = set()
    for kind in ("set", "attribute", "call"):
        for module, note in network.notes(_NAME, kind):
            if model := network.symbol(module, note.term):
                tables[model.id] = LinkedTable(_NAME, model, network.text(module, note.texts[0]))
                named |= set() if kind == "set" else {model.id}
    for key, mapped in tables.items():
        # A hierarchy shares its root's table, unless a class names its own.
        lineage = [it.id for it in network.lineage(mapped.model) if it.id in tables] or [key]
        holder = next((it for it in lineage if it in named), lineage[-1])
        network.tables.append(LinkedTable(_NAME, mapped.model, tables[holder].table))
