"""An entity's table is named by `Table`, by a parent that shares its own, or after the class."""

from thrice.extractor.languages.php.frameworks.inflection import snake_case
from thrice.extractor.services.network import LinkedTable, Network


def link(network: Network) -> None:
    # It is a manifest only if it chooses the underscore strategy.
    is_snake = any(path.endswith("/doctrine.yaml") for path in network.repository.manifests)
    entities, tables, shared = [], {}, set()
    for module, note in network.notes("doctrine", "entity"):
        if entity := network.symbol(module, note.term):
            table, inheritance = (network.text(module, it) for it in note.texts)
            name = entity.definition.name
            tables[entity.id] = table.strip("`") or (snake_case(name) if is_snake else name)
            entities.append(entity)
            if inheritance == "SINGLE_TABLE":
                shared.add(entity.id)
    for entity in entities:
        holder = next((it for it in network.lineage(entity) if it.id in shared), entity)
        network.tables.append(LinkedTable("doctrine", entity, tables[holder.id]))
