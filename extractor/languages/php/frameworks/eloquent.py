"""What one file says of Eloquent's models."""

from thrice.extractor.reading.frameworks.scan import Scan


def read(scan: Scan) -> None:
    if scan.imports("Illuminate") and any(it.bases for it in scan.declared.drafts):
        scan.add_note("eloquent", "used", 1)
    for word in scan.words(rb"\$table(?= *+=)"):
        element = word.parent
        is_property = element is not None and element.type == "property_element"
        value = element.child_by_field_name("default_value") if element and is_property else None
        if value is not None and (model := scan.enclosing(word)):
            scan.add_note("eloquent", "table", word, scan.text(value), term=model)
