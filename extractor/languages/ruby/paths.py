"""Work out the paths that `require` and `$LOAD_PATH` are given, without running anything."""

from posixpath import normpath

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations

# Paths that begin with a dot are relative to the file's folder. Its own name never matters.
_KNOWN = {b"__dir__": ".", b"__FILE__": "./file"}
_LONGEST = 300


def path_of(declared: Declarations, node: Node) -> str | None:
    text = declared.text(node)
    if text in _KNOWN or len(text) > _LONGEST:
        return _KNOWN.get(text)
    if node.type == "string_content":
        return declared.string(node)
    if node.type in ("string", "interpolation", "parenthesized_statements"):
        return _joined(declared, node.named_children, "")
    if node.type == "binary" and any(child.type == "+" for child in node.children):
        return _joined(declared, node.named_children, "")
    method, listed = node.child_by_field_name("method"), node.child_by_field_name("arguments")
    if method is None or listed is None:
        return None
    function = declared.source[node.start_byte : method.end_byte].removeprefix(b"::")
    if function == b"File.join":
        return _joined(declared, listed.named_children, "/")
    if function == b"File.expand_path":
        path = _joined(declared, listed.named_children[::-1], "/")
        return relative(path) if path and path.startswith(".") else None
    if function == b"File.dirname" and (path := _joined(declared, listed.named_children, "/")):
        return relative(f"{path}/..")
    return None


def _joined(declared: Declarations, nodes: list[Node], separator: str) -> str | None:
    parts = [path_of(declared, node) for node in nodes]
    return None if None in parts else separator.join(filter(None, parts))


def relative(path: str) -> str:
    path = normpath(path)
    return path if path.partition("/")[0] in ("", ".", "..") else f"./{path}"
