"""The three ways in which Entity Framework names a table."""

from __future__ import annotations

from thrice.extractor.languages.dotnet.csharp.frameworks.adapter import type_arguments
from thrice.extractor.languages.dotnet.csharp.frameworks.declarations import type_of
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan


def read(scan: Scan) -> None:
    def note(kind: str, model: int, at: Node, name: Text, schema: Node | None = None) -> None:
        text = name if schema is None else (*scan.text(schema), ".", *name)
        scan.add_note("entity-framework", kind, at, text, term=model)

    for word in scan.words(rb"\bDbSet(?=<)"):
        holder = word.parent and word.parent.parent
        if holder is not None and holder.type == "nullable_type":
            holder = holder.parent
        if holder is not None and holder.type == "property_declaration":
            name = scan.string(holder.child_by_field_name("name"))
            note("set", scan.term(next(iter(type_arguments(word)), None)), word, (name,))
    for it, target in scan.annotations(b"Table"):
        if target.type == "class_declaration":
            text = scan.text(it.argument(0, "name"))
            note("attribute", scan.defined(target), it.node, text, it.named.get("Schema"))
    for call in scan.calls(b"ToTable"):
        table, schema = call.argument(0, "name"), call.argument(1, "schema")
        if table and call.receiver and table.type != "lambda_expression":
            schema = schema if schema and schema.type != "lambda_expression" else None
            entity = scan.term(_entity(scan, call.receiver))
            note("call", entity, call.node, scan.text(table), schema)


def _entity(scan: Scan, node: Node) -> Node | None:
    """The type that a builder configures."""
    for _ in range(limits.EXPRESSION_DEPTH):
        call, further = scan.call(node), None
        if call is not None and call.name == "Entity":
            return next(iter(type_arguments(call.word)), None)
        if call is not None:
            further = None if call.name.startswith(("Owns", "UsingEntity")) else call.receiver
        elif scan.string(written := type_of(scan, node)).startswith("EntityTypeBuilder<"):
            return next(iter(type_arguments(written.children[0])), None) if written else None
        elif parameter := scan.parameter(node):
            listed = parameter[0].parent and parameter[0].parent.parent
            further = listed and listed.parent
        else:
            further = scan.assigned(node)
        if further is None:
            break
        node = further
    return None
