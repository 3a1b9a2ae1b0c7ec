"""The page of all keys, from the schemas."""

from collections.abc import Iterator

import tomlkit

from tools.reference.files import FILES, File
from tools.reference.markdown import code, link_to, page, table
from tools.reference.schemas import Schema, schema_of

_INTRODUCTION = """\
This page lists the keys of every TOML file that thrice reads. An unknown key is an error. A size is
a number of bytes, or a string such as `"512MiB"`. A dotted path, such as `location.row`, leads into
a tool's JSON. In a heading, `NAME` stands for a name of your choice.

## Schemas for editors

Each kind of file has a JSON Schema. An editor that uses Taplo, as VS Code's Even Better TOML does,
completes and checks the keys if the file's first line gives the path or URL of its schema:

```toml
#:schema ../thrice/docs/schemas/subject.json
```

A schema checks keys, types and choices. Rules that involve several keys are checked when thrice
reads the file."""

_SCALARS = ("string", "integer", "number", "boolean")


def keys_page() -> str:
    rows = (
        (link_to(it.title), it.about, f"[{it.name}.json](../schemas/{it.name}.json)")
        for it in FILES
    )
    listing = table(("file", "purpose", "schema"), rows)
    sections = (part for file in FILES for part in _Section(file).parts())
    return page("The keys of each file", [_INTRODUCTION, listing, *sections])


class _Section:
    def __init__(self, file: File) -> None:
        self._file, self._root = file, schema_of(file)
        self._shown: list[tuple[Schema, str]] = []

    def parts(self) -> Iterator[str]:
        yield f"## {self._file.title}"
        yield f"{self._file.about} [Its page]({self._file.page}) explains how it is used."
        yield from self._tables(self._root, "")

    def _tables(self, schema: Schema, path: str) -> Iterator[str]:
        keys, required = schema["properties"], schema.get("required", ())
        if same := next((heading for it, heading in self._shown if it is schema), None):
            yield f"It has the same keys as `{same}`."
            return
        self._shown.append((schema, path))
        yield table(
            ("key", "type", "default", "meaning"),
            (
                (
                    code(name),
                    self._type(key),
                    "required" if name in required else code(_toml(key.get("default"))),
                    key["description"],
                )
                for name, key in keys.items()
            ),
        )
        for name, key in keys.items():
            if inner := next(self._inner(key, f"{path}.{name}".lstrip("."), False), None):
                below, inner_path, repeats = inner
                yield f"### `[[{inner_path}]]`" if repeats else f"### `[{inner_path}]`"
                yield from self._tables(below, inner_path)

    def _resolved(self, schema: Schema) -> Schema:
        name = schema.get("$ref", "").rpartition("/")[2]
        definitions: dict[str, Schema] = self._root.get("$defs", {})
        return definitions[name] if name else schema

    def _inner(
        self, schema: Schema, path: str, repeats: bool
    ) -> Iterator[tuple[Schema, str, bool]]:
        """The tables with fixed keys that a value is, or holds."""
        schema = self._resolved(schema)
        if "properties" in schema:
            yield schema, path, repeats
        elif isinstance(values := schema.get("additionalProperties"), dict):
            yield from self._inner(values, f"{path}.NAME", False)
        elif "items" in schema:
            yield from self._inner(schema["items"], path, True)
        for choice in schema.get("anyOf", ()):
            yield from self._inner(choice, path, repeats)

    def _type(self, schema: Schema) -> str:
        schema = self._resolved(schema)
        if values := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
            return ", ".join(code(_toml(it)) for it in values)
        if "anyOf" in schema:
            return " or ".join(map(self._type, schema["anyOf"]))
        if schema["type"] == "array":
            item = self._type(schema["items"])
            return f"list of {item}s" if item in (*_SCALARS, "table") else f"list of ({item})"
        return str(schema["type"]) if schema["type"] in _SCALARS else "table"


def _toml(value: object) -> str:
    """A default, unless it is empty."""
    if isinstance(value, dict):
        pairs = [f"{key} = {text}" for key, it in value.items() if (text := _toml(it))]
        return f"{{ {', '.join(pairs)} }}" if pairs else ""
    return "" if value in (None, "", []) else tomlkit.item(value).as_string()
