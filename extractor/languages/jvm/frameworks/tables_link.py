"""JPA's default names, and the one table that a hierarchy of entities shares."""

import re

from thrice.extractor.services.network import LinkedTable, Network


def link(network: Network) -> None:
    entities = {model.id: (model, texts) for model, texts in network.notes_on("jpa", "entity")}
    is_boot = any(
        b"springframework.boot" in content or b"spring-boot" in content
        for content in network.repository.manifests.values()
    )
    for model, own in entities.values():
        above = [entities[it.id][1] for it in network.lineage(model) if it.id in entities]
        schema, given, name, _ = above[-1] if above and above[-1][3] == "SINGLE_TABLE" else own
        if is_boot:
            name = re.sub("(?<=[a-z0-9])(?=[A-Z][a-z0-9])", "_", name).lower()
        table = ".".join(filter(None, (schema, (given or name).strip('`"'))))
        network.tables.append(LinkedTable("jpa", model, table))
