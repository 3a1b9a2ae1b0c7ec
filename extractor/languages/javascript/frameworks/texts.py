"""JavaScript's own ways to build a URL."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from thrice.extractor.reading.frameworks.texts import Texts
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import FUNCTION, SYMBOL, UNKNOWN

if TYPE_CHECKING:
    from thrice.extractor.reading.frameworks.records import Text

# What the functions of @nextcloud/router put before a path.
_NEXTCLOUD = {
    b"generateUrl": "",
    b"OC.generateUrl": "",
    b"generateOcsUrl": "/ocs/v2.php",
    b"generateRemoteUrl": "/remote.php",
}
_RETURNS_READ = 4
_LONGEST = 40


def text_of(texts: Texts, node: Node) -> Text | None:
    kind = node.type
    if kind == "ternary_expression":
        return texts.first_known(map(node.child_by_field_name, ("consequence", "alternative")))
    if kind == "non_null_expression":
        return texts.text(node.children[0])
    if kind == "arrow_function":
        # Nuxt's `useFetch(() => url)`.
        return texts.text(node.child_by_field_name("body"))
    if kind not in ("call_expression", "new_expression"):
        return None
    callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    listed = node.child_by_field_name("arguments")
    if callee is None or listed is None:
        return None
    return _called(texts, callee, children_of(listed))


def _called(texts: Texts, callee: Node, arguments: list[Node]) -> Text | None:
    name, receiver = texts.declared.text(callee), callee.child_by_field_name("object")
    if name in _NEXTCLOUD and arguments:
        return _under((_NEXTCLOUD[name],), texts.text(arguments[0]))
    if name == b"URL" and len(arguments) > 1:
        return _under(texts.text(arguments[1]), texts.text(arguments[0]))
    if name in (b"URL", b"String", b"encodeURI") and arguments:
        return texts.text(arguments[0])
    if name.endswith((b".toString", b".trim")):
        return texts.text(receiver)
    if name.endswith(b"].join") and receiver and receiver.type == "array" and arguments:
        glue = texts.text(arguments[0])
        parts = [texts.text(it) for it in receiver.named_children[:_LONGEST] if not it.is_extra]
        return tuple(piece for part in parts for piece in (*glue, *part))[len(glue) :]
    return _returned(texts, callee, arguments)


def _under(base: Text, path: Text) -> Text:
    first = path[0] if path else ""
    if isinstance(first, str) and "://" in first:
        return path
    if base and isinstance(base[-1], str):
        base = (*base[:-1], base[-1].rstrip("/"))
    return (*base, *path) if isinstance(first, str) and first[:1] == "/" else (*base, "/", *path)


def _returned(texts: Texts, callee: Node, arguments: list[Node]) -> Text | None:
    """What a function of this file returns for these arguments."""
    operation, number = texts.declared.terms.parts(texts.expressions.term(callee))
    if operation != SYMBOL or texts.declared.drafts[number].nature != FUNCTION:
        return None
    origins = texts.declared.drafts[number].origins[:_RETURNS_READ]
    results = [it.value for it in origins if isinstance(it.value, Node)]
    pieces: list[str | int] = []
    for piece in texts.first_known(results)[:_LONGEST]:
        if isinstance(piece, int) and piece < 0:
            pieces += texts.text(arguments[-1 - piece]) if -piece <= len(arguments) else (UNKNOWN,)
        else:
            pieces.append(piece)
    return tuple(pieces)
