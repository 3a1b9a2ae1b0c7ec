"""Read Ansible's files.

A variable's key is its name, and a handler's `handler.NAME`. An import's specifier is as written;
the note `import SPECIFIER` says what sorts of thing it names.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from thrice.extractor.languages.ansible import jinja
from thrice.extractor.model.language import Language
from thrice.extractor.reading.documents import Document, Node, descendants
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import AS_CALLEE, Reading

_CONDITIONS = ("when", "failed_when", "changed_when", "until", "that", "var")
_TASK_LISTS = ("pre_tasks", "tasks", "post_tasks", "handlers")
_BLOCKS = ("block", "rescue", "always")
# Each action that names a file or a role: what it names, and the argument that can hold it.
_IMPORTS = {
    "include": ("tasks", "file"),
    "include_tasks": ("tasks", "file"),
    "import_tasks": ("tasks", "file"),
    "import_playbook": ("playbook", "file"),
    "include_vars": ("vars", "file"),
    "include_role": ("role", "name"),
    "import_role": ("role", "name"),
    "template": ("templates", "src"),
    "copy": ("files", "src"),
    "script": ("files", "cmd"),
}
_ROLE_KEYWORDS = ("role", "name", "src", "version", "tags", "when", "vars", "become", "become_user")
_ARGUMENT = re.compile(r"""(?<!\S)(\w++)=("[^"]*+"|'[^']*+'|\S*+)""")


def read(source: bytes, language: Language) -> Reading:
    if language.grammar == "template":
        outline, text, line, done = Outline(source), source.decode(), 1, 0
        for name, at in jinja.in_template(text, set()):
            line, done = line + text.count("\n", done, at), at
            outline.use(outline.unbound(name.encode()), line)
        return outline.finish()
    document = Document(source)
    _File(document.outline, source).read(document.root, language.grammar)
    return document.finish()


class _File:
    def __init__(self, outline: Outline, source: bytes) -> None:
        self._lines = source.split(b"\n")
        self._outline = outline
        self._variables: dict[str, Entry] = {}
        self._listeners: dict[str, int] = {}

    def read(self, root: Node, sort: str) -> None:
        if sort == "variables":
            self._define_variables(root)
        elif sort == "meta":
            self._roles(root.get("dependencies"), None)
        else:
            for node in root.items:
                if node.has("hosts"):
                    self._play(node)
                else:
                    self._task(node, None, "handler" if sort == "handlers" else "task")
        variables = {name: entry.term for name, entry in self._variables.items()}
        self._outline.exports = variables | self._listeners

    def _play(self, node: Node) -> None:
        hosts = ",".join(host.text for host in node.get("hosts").listed())
        name = node.get("name").text or hosts or "play"
        play = self._outline.define(name, "play", node.line, key=f"play.{name}")
        self._outline.notes["playbook"] = ()
        for key, value in node.entries():
            if key.text in _TASK_LISTS:
                for task in value.items:
                    self._task(task, play, "handler" if key.text == "handlers" else "task")
            elif key.text == "roles":
                self._roles(value, play)
            elif key.text == "vars":
                self._define_variables(value)
            else:
                self._uses(key.text, value, play, set())
        for file in descendants(node.get("vars_files")):
            self._import("vars", file)
        for prompt in node.get("vars_prompt").items:
            self._variable(prompt.get("name"))

    def _roles(self, roles: Node, owner: Entry | None) -> None:
        for role in roles.items:
            self._import("role", role.get("role") if role.has("role") else _or(role, "name"))
            self._define_variables(role.get("vars"))
            for key, value in role.entries():
                if key.text not in _ROLE_KEYWORDS:
                    self._variable(key)
                if key.text != "vars":
                    self._uses(key.text, value, owner, set())

    def _task(self, node: Node, parent: Entry | None, kind: str) -> None:
        """Blocks nest no deeper than the document may, so the recursion is bounded."""
        owner, name = parent, node.get("name").text
        if name:
            owner = self._outline.define(name, kind, node.line, parent, key=f"{kind}.{name}")
            if kind == "handler":
                for topic in (name, *(it.text for it in node.get("listen").listed())):
                    self._listeners[f"handler.{topic}"] = owner.term
        bound = {node.get("loop_control").get(key).text for key in ("loop_var", "index_var")}
        for key, value in node.entries():
            word = key.text.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
            if word in _BLOCKS:
                for inner in value.items:
                    self._task(inner, owner, kind)
            elif word in ("vars", "set_fact") and value.pairs:
                self._define_variables(value)
            else:
                self._keyword(word, value, owner)
                self._uses(word, value, owner, bound)

    def _keyword(self, word: str, value: Node, owner: Entry | None) -> None:
        if word == "register":
            self._variable(value)
        elif word == "set_fact":
            for name in _arguments(value):
                self._variable(Node(value.line, name))
        elif word == "notify":
            for topic in value.listed():
                if "{{" not in topic.text:
                    name = f"handler.\0{topic.text.rpartition(' : ')[2]}"
                    self._outline.use(
                        self._outline.unbound(name.encode()), topic.line, AS_CALLEE, owner
                    )
        elif word in _IMPORTS:
            sort, argument = _IMPORTS[word]
            first = next(iter(value.text.split()), "")
            text = _arguments(value).get(argument, "" if "=" in first else first)
            if value.get("remote_src").text.lower() not in ("yes", "true"):
                self._import(sort, value.get(argument) if value.pairs else Node(value.line, text))

    def _import(self, sort: str, named: Node) -> None:
        if named.text and "{{" not in named.text:
            notes, key = self._outline.notes, f"import {named.text}"
            notes[key] = tuple(dict.fromkeys((*notes.get(key, ()), sort)))
            self._outline.add_import(named.text, "", named.line)

    def _define_variables(self, variables: Node) -> None:
        for mapping in variables.listed():
            for key, value in mapping.entries():
                self._uses("", value, self._variable(key), set())

    def _variable(self, key: Node) -> Entry | None:
        if key.text.isidentifier() and key.text not in self._variables:
            self._variables[key.text] = self._outline.define(key.text, "variable", key.line)
        return self._variables.get(key.text)

    def _uses(self, word: str, value: Node, owner: Entry | None, bound: set[str]) -> None:
        conditions = value.listed() if word in _CONDITIONS else []
        if word in ("assert", "debug"):
            conditions = [it for key in _CONDITIONS for it in value.get(key).listed()]
        bare = set(map(id, conditions))
        for node in descendants(value):
            text = node.text
            if id(node) in bare and "{{" not in text:
                self._use(node, jinja.in_expression(text, bound, 0, len(text)), owner)
            elif "{" in text:
                self._use(node, jinja.in_template(text, bound), owner)

    def _use(self, scalar: Node, found: Iterator[tuple[str, int]], owner: Entry | None) -> None:
        """YAML folds a scalar's lines, so each name is looked for in the lines as written."""
        line, column = scalar.line, 0
        for name, _ in found:
            while line < min(scalar.last_line, len(self._lines)):
                at = self._lines[line - 1].find(name.encode(), column)
                if at >= 0:
                    column = at + len(name)
                    break
                line, column = line + 1, 0
            self._outline.use(self._outline.unbound(name.encode()), line, owner=owner)


def _or(node: Node, key: str) -> Node:
    """A value that is written alone or under a key."""
    return node.get(key) if node.pairs else node


def _arguments(value: Node) -> dict[str, str]:
    """The arguments of the short form, `src=a dest=b`."""
    return {name: text.strip("\"'") for name, text in _ARGUMENT.findall(value.text)}
