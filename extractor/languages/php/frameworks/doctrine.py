"""Doctrine's entities."""

from thrice.extractor.languages.php.frameworks.attributes import attributed
from thrice.extractor.reading.frameworks.scan import Scan


def read(scan: Scan) -> None:
    for node, attributes in attributed(scan, "Doctrine\\ORM\\Mapping\\"):
        given = {it.name: it.values("", "name", "value") for it in attributes}
        if "Entity" in given:
            firsts = (given.get(it) or [("", ())] for it in ("Table", "InheritanceType"))
            texts = tuple(values[0][1] for values in firsts)
            scan.add_note("doctrine", "entity", node, *texts, term=scan.defined(node))
