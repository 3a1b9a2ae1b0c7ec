"""The JSON Schema of a TOML file, from the model that reads it."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from thrice.images.subject import Copy
from thrice.results.formats.tables import SYNONYMS, Parsing
from thrice.results.support.text import GIB
from thrice.results.support.userfiles import TomlTable
from tools.reference.files import File

Schema = dict[str, Any]

_FORMAT = {"description": "The version of this file format.", "const": 1, "default": 1}


@cache
def schema_of(file: File) -> Schema:
    schema = file.model.model_json_schema(schema_generator=_ForToml)
    if not file.is_the_extractors:  # `read_file` takes this key out before the model sees it
        schema["properties"] = {"format": _FORMAT, **schema["properties"]}
    dialect = _ForToml.schema_dialect
    return {"$schema": dialect, "title": file.title, "description": file.about} | schema


@cache
def _docstrings(cls: type) -> dict[str, str]:
    """Those below a class's fields. pydantic could read them, but would at every start."""
    module = ast.parse(inspect.getsource(sys.modules[cls.__module__]))
    bodies = (
        it.body for it in module.body if isinstance(it, ast.ClassDef) and it.name == cls.__name__
    )
    found = {}
    for pair in pairwise(next(bodies, [])):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                found[name] = " ".join(text.split())
    return found


class _ForToml(GenerateJsonSchema):
    """TOML has no null, and the models' titles and docstrings are not for users."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def enum_schema(self, schema: core_schema.EnumSchema) -> JsonSchemaValue:
        return {"type": "string", "enum": [it.value for it in schema["members"]]}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found, model = super().model_schema(schema), schema["cls"]
        found.pop("title", None)
        found.pop("description", None)
        if "properties" not in found:
            return found
        keys = found["properties"]
        for name, field in model.model_fields.items():
            key = keys[field.alias or name]
            written = (_docstrings(it) for it in model.__mro__ if "model_fields" in dir(it))
            key["description"] = field.description or next(
                (it[name] for it in written if name in it), ""
            )
            if isinstance(field.default, TomlTable):
                key["default"] = field.default.model_dump(mode="json", exclude_defaults=True)
            _show_default(key)
        if issubclass(model, Parsing):
            for word, name in SYNONYMS.items():
                keys[word] = {"type": "string", "description": f"Another name for `{name}`."}
        if issubclass(model, TomlTable):
            found["additionalProperties"] = False
        return {"anyOf": [{"type": "string"}, found]} if model is Copy else found


def _show_default(key: Schema) -> None:
    """As a user would write it."""
    default = key.pop("default", None)
    if type(default) is int and default >= GIB and default % GIB == 0:
        default = f"{default // GIB}GiB"
    if default is not None:
        key["default"] = default
