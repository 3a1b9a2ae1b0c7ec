"""The tables behind the models of TypeORM, Sequelize and Drizzle."""

from __future__ import annotations

import re

from thrice.extractor.languages.javascript.frameworks.values import entries, value_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.names import snake_case
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import NO_SYMBOL

_PLURALS = (
    (r"(?i)(p)erson$", r"\1eople"),
    (r"(?i)(child)$", r"\1ren"),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(ss|us|x|ch|sh)$", r"\1es"),
    (r"(?<!s)$", "s"),
)


def read(scan: Scan) -> None:
    for call, target in scan.annotations(b"Entity") if scan.imports("typeorm") else ():
        first = call.argument(0)
        options = entries(scan, first) or entries(scan, call.argument(1))
        named = options.get("name") if first and value_of(scan, first).type == "object" else first
        name = scan.text(named) if named else (snake_case(_name(scan, target)),)
        scan.add_table("typeorm", scan.defined(target), _in_schema(scan, options, name))
    _sequelize(scan)
    if scan.imports("drizzle-orm"):
        _drizzle(scan)


def _name(scan: Scan, definition: Node) -> str:
    return scan.string(definition.child_by_field_name("name"))


def _in_schema(scan: Scan, options: dict[str, Node], name: Text) -> Text:
    return (*scan.text(options["schema"]), ".", *name) if "schema" in options else name


def _holder(scan: Scan, call: Invocation) -> int:
    """The variable that holds a call's result, or else the function that makes the call."""
    above = call.node.parent
    name = above and above.child_by_field_name("name")
    if above is not None and name is not None and scan.local(name) is None:
        return scan.defined(above)
    return scan.enclosing(call.node)


def _sequelize(scan: Scan) -> None:
    def add(model: int, name: str | None, options: dict[str, Node]) -> None:
        name = scan.literal(options["modelName"]) if "modelName" in options else name
        table = scan.text(options.get("tableName"))
        if "tableName" not in options and name:
            table = (_default_table(scan, name, options),)
        scan.add_table("sequelize", model, _in_schema(scan, options, table))

    for call in scan.calls(b"define|init", rb"\."):
        if len(call.arguments) < 2:
            continue
        if call.name == "define":
            is_ours = scan.string(call.receiver).lower().endswith("sequelize")
            if is_ours or (scan.imports("sequelize") and entries(scan, call.arguments[1])):
                name = scan.literal(call.arguments[0])
                add(_holder(scan, call), name, entries(scan, call.argument(2)))
        elif "sequelize" in (options := entries(scan, call.arguments[1])):
            model, name = scan.term(call.receiver), scan.string(call.receiver)
            owner = scan.owner(call.node)
            if name in ("super", "this") and owner != NO_SYMBOL:
                draft = scan.declared.drafts[scan.declared.drafts[owner].parent]
                model, name = draft.term, draft.name
            add(model, name, options)
    for call, target in scan.annotations(b"Table") if scan.imports("sequelize-typescript") else ():
        add(scan.defined(target), _name(scan, target), entries(scan, call.argument(0)))


def _default_table(scan: Scan, model: str, options: dict[str, Node]) -> str:
    if scan.string(options.get("freezeTableName")) == "true":
        return model
    plurals = (re.sub(*rule, model) for rule in _PLURALS if re.search(rule[0], model))
    name = next(plurals, model)
    return snake_case(name) if scan.string(options.get("underscored")) == "true" else name


def _drizzle(scan: Scan) -> None:
    for call in scan.calls(rb"(?:(?:pg|mysql|sqlite|singlestore)Table|table)"):
        name = scan.text(call.argument(0))
        if call.name == "table":
            schema = scan.call(call.receiver and value_of(scan, call.receiver))
            if schema is None or schema.name not in ("pgSchema", "mysqlSchema"):
                continue
            name = (*scan.text(schema.argument(0)), ".", *name)
        scan.add_table("drizzle", _holder(scan, call), name)
