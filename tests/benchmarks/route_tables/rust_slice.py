"""Cut a Rust application down to its routing, so that rustc and the real framework can list it.

What stays is the tree of modules, imports, text constants, handlers' attributes and the code that
builds routers. Each statement has a line of its own, so that a line which rustc rejects, because
it needs something that was cut, can be dropped.
"""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node
from tree_sitter_language_pack import get_parser

_HANDLER = re.compile(r"#\[(?:\w+::)?(get|post|put|patch|delete|head|options|route|routes)\b")
_BUILDING = re.compile(r"Route>|\bScope\b|\bResource\b|HttpServiceFactory")
_STEPS = frozenset(
    [
        "service",
        "route",
        "configure",
        "to",
        "guard",
        "method",
        "append",
        "extend",
        "push",
        "concat",
        "as_str",
        "get",
        "post",
        "put",
        "patch",
        "delete",
        "to_string",
        "to_owned",
    ]
)
_ENDS = {
    "rocket": """
fn list(base: impl AsRef<str>, routes: Vec<rocket::Route>) {
    for it in rocket::build().mount(base.as_ref(), routes).routes() {
        println!("{}\\t{}", it.method, it.uri.path());
    }
}
fn main() { %s }
""",
    "actix": """
async fn list(tree: actix_web::web::Data<actix_web::introspection::IntrospectionTree>) -> String {
    let mut pending = vec![&tree.root];
    while let Some(it) = pending.pop() {
        pending.extend(&it.children);
        if matches!(it.kind, actix_web::introspection::ResourceType::Resource) {
            it.methods.iter().for_each(|method| println!("{method}\\t{}", it.full_path));
            if it.methods.is_empty() { println!("ANY\\t{}", it.full_path); }
        }
    }
    String::new()
}
fn main() { actix_web::rt::System::new().block_on(async { %s }) }
""",
}


def sliced(repo: Path, framework: str) -> list[str]:
    cutter, source = _Cutter(framework), repo / "src"
    settings = tomllib.loads((repo / "Cargo.toml").read_text(encoding="utf-8"))["package"]
    package = settings["name"]
    lines = [
        "#![allow(warnings)]",
        *["#[macro_use] extern crate rocket;"] * (framework == "rocket"),
    ]
    if (source / "lib.rs").exists():
        lines += cutter.file(source / "lib.rs", source, "crate")
        main = cutter.file(source / "main.rs", source, "crate::binary")
        own = re.compile(rf"\b{package.replace('-', '_')}::")
        lines += ["mod binary {", *(own.sub("crate::", it) for it in main), "}"]
    else:
        lines += cutter.file(source / "main.rs", source, "crate")
    if settings.get("edition", "2015") == "2015":
        # Its imports start at the crate's root. Of the two forms, rustc rejects one.
        lines = [
            it for line in lines for it in {line: 0, line.replace("use ", "use crate::", 1): 0}
        ]
    return lines + (_ENDS[framework] % " ".join(cutter.roots)).splitlines()


def _text(node: Node | None) -> str:
    return "" if node is None or node.text is None else node.text.decode()


def _every(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _every(child)


def _method(node: Node) -> tuple[Node | None, str]:
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee is None or callee.type != "field_expression":
        return None, ""
    return callee.children[0], _text(callee.children[-1])


class _Cutter:
    def __init__(self, framework: str) -> None:
        self._framework = framework
        self.roots: list[str] = []

    def file(self, file: Path, folder: Path, path: str) -> list[str]:
        source = file.read_bytes() if file.exists() else b""
        return list(self._items(get_parser("rust").parse(source).root_node, folder, path))

    def _items(self, holder: Node, folder: Path, path: str) -> Iterator[str]:
        marks, modules = list[str](), set[str]()
        for it in holder.named_children:
            if it.type == "attribute_item" or it.is_extra:
                marks.append(_text(it))
                continue
            name, own, marks = _text(it.child_by_field_name("name")), marks, []
            if "#[cfg(test)]" in own:
                continue
            if it.type == "mod_item" and name not in modules:
                modules.add(name)
                file, body = (
                    folder / f"{name.removeprefix('r#')}.rs",
                    it.child_by_field_name("body"),
                )
                file, inner = (
                    file if file.exists() else file.with_suffix("") / "mod.rs",
                    folder / name,
                )
                yield f"pub mod {name} {{"
                if body is not None:
                    yield from self._items(body, inner, f"{path}::{name}")
                else:
                    yield from self.file(file, inner, f"{path}::{name}")
                yield "}"
            elif it.type == "use_declaration":
                shown = "pub " * _text(it).startswith("pub")
                yield from (f"{shown}use {leaf};" for leaf in _leaves(it.named_children[-1], ""))
            elif it.type == "const_item" and "str" in _text(it.child_by_field_name("type")):
                yield self._cut(it)
            elif it.type == "function_item":
                routed = [mark for mark in own if _HANDLER.match(mark)]
                yield from [self._handler(name, routed)] if routed else self._function(it, path)

    def _handler(self, name: str, marks: list[str]) -> str:
        if self._framework == "actix":
            kept = (re.sub(r',\s*(?:wrap|guard)\s*=\s*"[^"]*"', "", it) for it in marks)
            return " ".join(
                [*" ".join(kept).split(), f'pub async fn {name}() -> String {{ "".into() }}']
            )
        path = re.findall(r'"(/[^"?]*)', marks[0])[0]
        parameters = [
            f"{it}: {'std::path::PathBuf' if dots else 'String'}"
            for it, dots in re.findall(r"<(\w+)(\.\.)?>", path)
            if it != "_"
        ]
        verb = _HANDLER.findall(marks[0])[0]
        return f'#[rocket::{verb}("{path}")] pub fn {name}({", ".join(parameters)}) {{}}'

    def _function(self, function: Node, path: str) -> Iterator[str]:
        name, listed, result, body = map(
            function.child_by_field_name, ("name", "parameters", "return_type", "body")
        )
        assert listed is not None and body is not None
        lent = [it for it in listed.named_children if "ServiceConfig" in _text(it)]
        if lent:
            taken = _text(lent[0].child_by_field_name("pattern"))
            yield f"pub fn {_text(name)}({taken}: &mut actix_web::web::ServiceConfig) {{"
            yield from self._statements(body, "%s;")
            yield "}"
        elif _BUILDING.search(_text(result)) and self._framework == "rocket":
            yield f"pub fn {_text(name)}() -> Vec<rocket::Route> {{ let mut every = vec![];"
            yield from self._statements(body, "every.extend(%s);")
            yield "every }"
        elif _BUILDING.search(_text(result)):
            yield f"pub fn {_text(name)}() -> {_text(result)} {{"
            yield from self._statements(body, "%s")
            yield "}"
        else:
            yield from self._root(body, path)

    def _statements(self, node: Node, result: str) -> Iterator[str]:
        """Both sides of a condition run. `result` says what becomes of the block's value."""
        parts = [
            it for it in node.named_children if not it.is_extra and it.type != "attribute_item"
        ]
        if node.type == "block":
            yield "{"
            for it in parts:
                yield from self._statements(it, result if it == parts[-1] else "%s;")
            yield "}"
        elif node.type == "expression_statement":
            yield from self._statements(parts[0], "%s;" if _text(node).endswith(";") else result)
        elif node.type in ("if_expression", "else_clause"):
            for it in parts[node.type == "if_expression" :]:
                yield from self._statements(it, result)
        elif node.type == "return_expression":
            yield from (f"every.extend({self._cut(it)});" for it in parts)
        else:
            yield self._cut(node) if node.type.endswith("declaration") else result % self._cut(node)

    def _root(self, body: Node, path: str) -> Iterator[str]:
        """What the function mounts, or the application that it makes."""
        found = []
        for it in _every(body):
            if self._framework == "rocket" and _method(it)[1] == "mount":
                found.append(f"crate::list{self._cut(it.children[-1])};")
            elif it.type == "call_expression" and _text(it).endswith("App::new()"):
                while it.parent and it.parent.parent and _method(it.parent.parent)[0] == it:
                    it = it.parent.parent
                start = 'App::new().route("/_list", actix_web::web::to(crate::list))'
                made = self._cut(it).replace("App::new()", start)
                found.append(
                    f"actix_web::test::call_service(&actix_web::test::init_service({made}).await,"
                    ' actix_web::test::TestRequest::with_uri("/_list").to_request()).await;'
                )
        if not found:
            return
        name, waits = f"root_{len(self.roots)}", self._framework == "actix"
        self.roots.append(f"{path}::{name}(){'.await' * waits};")
        yield f"pub {'async ' * waits}fn {name}() {{"
        for it in (it for it in _every(body) if it.type == "let_declaration"):
            local = _text(it.child_by_field_name("pattern"))
            if local.isidentifier() and re.search(
                rf"(?<![\w\"/:.]){local}\b(?![:(!])", " ".join(found)
            ):
                # A setting that is not known is empty.
                yield from (f'let {local} = "";', self._cut(it))
        yield from found
        yield "}"

    def _cut(self, node: Node) -> str:
        """An expression on one line, without the steps that add no route."""
        receiver, name = _method(node)
        is_file_server = "Files::new" in _text(node.children[-1] if node.children else None)
        if receiver is not None and (name not in _STEPS or is_file_server):
            return self._cut(receiver)
        if receiver is not None and name == "to":
            return f'{self._cut(receiver)}.to(|| async {{ "" }})'
        if node.is_extra or node.type == "attribute_item":
            return ""
        if not node.child_count or "string" in node.type:
            return _text(node).replace("\n", " ")
        glue = "" if node.type in ("scoped_identifier", "call_expression", "lifetime") else " "
        return glue.join(map(self._cut, node.children)).replace("( )", "()")


def _leaves(node: Node, start: str) -> Iterator[str]:
    if node.type == "scoped_use_list":
        yield from _leaves(node.children[-1], f"{start}{_text(node.children[0])}::")
    elif node.type == "use_list":
        for it in node.named_children:
            yield from () if it.is_extra else _leaves(it, start)
    else:
        yield re.sub(r"::self\b", "", start + _text(node))
