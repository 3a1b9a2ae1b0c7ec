"""Python's import statements, and `__all__`."""

from thrice.extractor.languages.python.guards import is_never_run
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import STAR

_TRAITS = {b"staticmethod": "static", b"classmethod": "class"}
_OF_PROPERTIES = (b"property", b".setter", b".deleter")


def _dotted(declarer: Declarer, node: Node) -> str:
    parts = []
    for child in node.named_children:
        if child.type == "dotted_name":
            parts.append(_dotted(declarer, child))
        elif child.type == "import_prefix":
            parts.append("." * declarer.text(child).count(b"."))
        elif child.type == "identifier":
            parts.append(declarer.claim(child).decode("utf-8", "replace"))
    return ("." if node.type == "dotted_name" else "").join(parts)


def _clauses(statement: Node) -> list[tuple[Node, Node | None]]:
    """Each imported name, with its alias."""
    clauses = [
        (clause.child_by_field_name("name") or clause, clause.child_by_field_name("alias"))
        for clause in statement.children_by_field_name("name")
    ]
    return [(name, alias) for name, alias in clauses if name.named_child_count]


def plain_import(declarer: Declarer, node: Node, captures: Captures) -> None:
    _note_guard(declarer, node)
    for name, alias in _clauses(node):
        module = _dotted(declarer, name)
        term = declarer.add_import(module, "", node.start_byte)
        if alias is None and "." in module:
            top = module.partition(".")[0]
            term = declarer.add_import(top, "", node.start_byte, implied=True)
        declarer.bind_import(alias or name.named_children[0], term)


def import_from(declarer: Declarer, node: Node, captures: Captures) -> None:
    _note_guard(declarer, node)
    source = node.child_by_field_name("module_name")
    module = "__future__" if source is None else _dotted(declarer, source)
    clauses = _clauses(node)
    if not clauses and declarer.text(node).endswith(b"*"):
        declarer.add_import(module, STAR, node.start_byte)
    for name, alias in clauses:
        term = declarer.add_import(module, _dotted(declarer, name), node.start_byte)
        declarer.use_imported(name, term)
        if alias is not None and declarer.text(alias) == declarer.text(name):
            declarer.use_imported(alias, term)
        declarer.bind_import(alias or name, term)


def _note_guard(declarer: Declarer, statement: Node) -> None:
    if is_never_run(declarer, statement):
        declarer.checking_only = range(statement.start_byte, statement.end_byte)


def fallback(declarer: Declarer, node: Node, captures: Captures) -> None:
    declarer.fallback = range(node.start_byte, node.end_byte + 1)
    alternative(declarer, node, captures)


def alternative(declarer: Declarer, node: Node, captures: Captures) -> None:
    """An `except`, `elif` or `else`. What it imports or defines is the twin of what came before."""
    if not declarer.scopes.current.in_routine or b"import " in declarer.text(node):
        start = (node.parent or node).start_byte
        declarer.alternatives.append((start, range(node.start_byte, node.end_byte + 1)))


def set_public(declarer: Declarer, value: Node | None, earlier: tuple[str, ...] = ()) -> None:
    """Note `__all__`, or forget it when only running the module could tell what it holds."""
    declarer.notes.pop("__all__", None)
    if value is not None and value.type in ("list", "tuple", "expression_list"):
        entries = [entry for entry in value.named_children if entry.type != "comment"]
        if all(entry.type == "string" for entry in entries):
            names = tuple(declarer.string(entry).strip("\"'") for entry in entries)
            declarer.notes["__all__"] = earlier + names


def more_public(declarer: Declarer, node: Node, captures: Captures) -> None:
    if declarer.text(captures["name"]) == b"__all__" and "__all__" in declarer.notes:
        set_public(declarer, node.child_by_field_name("right"), tuple(declarer.notes["__all__"]))


def decorated(declarer: Declarer, node: Node, captures: Captures) -> None:
    """Note whether a function is static, a class's or a property. The last of these counts."""
    definition, traits = node.child_by_field_name("definition"), set()
    for decorator in node.named_children:
        name = first_named(decorator) if decorator.type == "decorator" else None
        if name is not None and name.type in ("identifier", "attribute"):
            text = declarer.text(name)
            traits.add("property" if text.endswith(_OF_PROPERTIES) else _TRAITS.get(text))
    for trait in ("static", "class", "property"):
        if definition is not None and trait in traits:
            declarer.traits[definition.id] = trait
