"""Keep the code that builds Django's patterns, and that registers views for it, as `Code`."""

from __future__ import annotations

import re

from msgspec import json

from thrice.extractor.languages.python.frameworks.adapter import decorated_by
from thrice.extractor.languages.python.frameworks.code import Code
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import Router
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

# A function that makes patterns, applies a decorator by hand, or is a decorator that stores.
_WORTH_KEEPING = re.compile(
    rb"\b(?:re_path|path|url)\(|\w\(.*\)\(|^ ++def [\s\S]{0,2000}?(?:\.append\(|\] = )", re.M
)
_DOTTED_CLASS = re.compile(r"((?:\w++\.)++)([A-Z]\w*+)")
_LISTS = ("list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern")
_OPERATORS = ("binary_operator", "boolean_operator", "comparison_operator", "not_operator")
_LONGEST = 8000
_UNKNOWN = Code("unknown")


def read(scan: Scan) -> None:
    for word in scan.words(rb"(?:\n|\n    (?=def ready\())def (\w++)"):
        function = word.parent
        if function is None or function.end_byte - function.start_byte > _LONGEST:
            continue
        if scan.string(word) == "ready":
            note(scan, "ready", function, scan.defined(function))
        elif _WORTH_KEEPING.search(scan.source, *function.byte_range):
            note(scan, "function", function, scan.defined(function))
    for word in scan.words(rb"\n@?(?:\w++\.){0,3}(\w++)\("):
        call = scan.call_of(word)
        if call is None or scan.written(scan.term(call.callee)).startswith(("django.", "rest_")):
            continue
        if view := decorated_by(call.node):
            note(scan, "decorated", call.node, scan.defined(view))
        elif (outer := scan.call(call.node.parent)) and outer.callee == call.node:
            note(scan, "statement", outer.node)


def note(scan: Scan, kind: str, node: Node, term: int = 0, router: Router | None = None) -> None:
    if node.end_byte - node.start_byte <= _LONGEST:
        code = json.encode(_lower(scan, node)).decode()
        scan.add_note("django", kind, node, code, term=term, router=router)


def _lower(scan: Scan, node: Node | None, depth: int = 0) -> Code:
    if node is None:
        return Code("fixed", "None")
    if depth > limits.EXPRESSION_DEPTH:
        return _UNKNOWN

    def each(*nodes: Node | None) -> tuple[Code, ...]:
        return tuple([_lower(scan, it, depth + 1) for it in nodes])

    def fields(*names: str) -> tuple[Code, ...]:
        return each(*map(node.child_by_field_name, names))

    def name(field: str) -> str:
        return scan.string(node.child_by_field_name(field))

    inside = children_of(node)
    match node.type:
        case "identifier":
            term = 0 if scan.local(node) else scan.term(node)
            return Code("name", scan.string(node), term=term)
        case "none" | "true" | "false":
            return Code("fixed", scan.string(node))
        case "string_content" | "integer":
            return _string(scan, node)
        case "string" | "concatenated_string":
            parts = (it for it in inside if it.type not in ("string_start", "string_end"))
            return Code("joined", "", each(*parts))
        case "interpolation" | "parenthesized_expression" | "expression_statement":
            return each(*inside[:1])[0] if inside else _UNKNOWN
        case "attribute":
            return Code("attribute", name("attribute"), fields("object"), scan.term(node))
        case "subscript":
            return Code("index", "", fields("value", "subscript"))
        case "call":
            given = node.child_by_field_name("arguments")
            listed = children_of(given) if given and given.type == "argument_list" else [given]
            return Code("call", "", (*fields("function"), *each(*listed)), line=scan.line(node))
        case "keyword_argument" | "default_parameter" | "typed_default_parameter":
            return Code("keyword", name("name"), fields("value"))
        case "typed_parameter":
            return each(inside[0])[0]
        case "list_splat" | "list_splat_pattern":
            return Code("spread", "", each(*inside))
        case "dictionary":
            pairs = (each(*map(it.child_by_field_name, ("key", "value"))) for it in inside)
            return Code("dict", "", tuple(part for pair in pairs for part in pair))
        case "conditional_expression" if len(inside) == 3:
            return Code("if", "", each(inside[1], inside[0], inside[2]))
        case "if_statement":
            rest = Code("do")
            for it in node.children_by_field_name("alternative")[::-1]:
                test, body = map(it.child_by_field_name, ("condition", "consequence"))
                last = each(it.child_by_field_name("body"))[0]
                rest = Code("if", "", (*each(test, body), rest)) if test else last
            return Code("if", "", (*fields("condition", "consequence"), rest))
        case "for_statement":
            return Code("for", "", fields("left", "right", "body"))
        case "list_comprehension" | "generator_expression":
            return _comprehension(scan, inside, depth + 1)
        case "assignment":
            return Code("assign", "", fields("left", "right"))
        case "augmented_assignment":
            value = Code("operator", name("operator").removesuffix("="), fields("left", "right"))
            return Code("assign", "", (*fields("left"), value))
        case "return_statement" | "continue_statement":
            return Code("return", node.children[0].type, each(inside[0] if inside else None))
        case "function_definition":
            parameters = each(*children_of(node.child_by_field_name("parameters")))
            return Code("def", name("name"), (*fields("body"), *parameters))
        case "block":
            return Code("do", "", each(*inside))
        case "try_statement" | "with_statement":
            return fields("body")[0]
    if node.type in _LISTS:
        return Code("list", "", each(*inside))
    if node.type in _OPERATORS:
        signs = (scan.string(it) for it in node.children if not it.is_named)
        return Code("operator", " ".join(signs), each(*inside))
    return _UNKNOWN


def _string(scan: Scan, node: Node) -> Code:
    """A dotted name may be given to `import_string`."""
    text = scan.string(node)
    found = _DOTTED_CLASS.fullmatch(text)
    return Code("string", text, term=scan.imported(found[1][:-1], found[2], node) if found else 0)


def _comprehension(scan: Scan, parts: list[Node], depth: int) -> Code:
    """Each clause gives a list, so that they nest."""
    code = Code("list", "", tuple(_lower(scan, it, depth) for it in parts[:1]))
    for clause in parts[:0:-1]:
        given = tuple(_lower(scan, it, depth) for it in children_of(clause)[:2])
        if clause.type == "if_clause":
            code = Code("if", "", (*given, code, Code("list")))
        else:
            code = Code("each", "", (*given, code))
    return code
