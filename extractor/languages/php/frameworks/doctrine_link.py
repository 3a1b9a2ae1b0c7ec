"""An entity's table is named by `Table`, by a parent that shares its own, or after the class."""

from thrice.extractor.reading.frameworks.names import snake_case_by_capital
from thrice.extractor.services.network import LinkedTable, Network


def link(network: Network) -> None:
    # `doctrine.yaml` is kept among the manifests only if it chooses the underscore strategy.
    is_snake = any(path.endswith("/doctrine.yaml") for path in network.repository.manifests)
    entities, tables, shared = [], {}, set()
    for entity, (table, inheritance) in network.notes_on("doctrine", "entity"):
        name = entity.definition.name
        tables[entity.id] = table.strip("`") or (snake_case_by_capital(name) if is_snake else name)
        entities.append(entity)
        if inheritance == "SINGLE_TABLE":
            shared.add(entity.id)
    for entity in entities:
        holder = next((it for it in network.lineage(entity) if it.id in shared), entity)
        network.tables.append(LinkedTable("doctrine", entity, tables[holder.id]))
