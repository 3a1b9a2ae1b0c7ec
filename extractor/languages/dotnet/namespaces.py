"""Spell namespaces, and put a reading's declarations below a root namespace."""

import re

from msgspec.structs import replace

from thrice.extractor.reading.records import Reading

# The width of each table of notes whose rows begin with a namespace.
_NAMESPACED = {
    "module": 1,
    "namespaces": 1,
    "types": 3,
    "promoted": 2,
    "extensions": 5,
    "local usings": 2,
    "local statics": 2,
}


def within(root: str, namespace: str) -> str:
    """A namespace's full name. One that begins with a dot has it already."""
    return namespace[1:] if namespace.startswith(".") else f"{root}.{namespace}".strip(".")


def identifier(name: str) -> str:
    """What the compilers make of the name of a file or a folder."""
    return "_" * name[:1].isdigit() + re.sub(r"\W", "_", name)


def stem_of(file: str) -> str:
    return identifier(file.rpartition("/")[2].rpartition(".")[0]) or "_"


def rooted(reading: Reading, root: str) -> Reading:
    notes = {"module": ("",), **reading.notes}
    for key in _NAMESPACED.keys() & notes.keys():
        fields, width = list(notes[key]), _NAMESPACED[key]
        fields[::width] = [within(root, it) for it in fields[::width]]
        notes[key] = tuple(fields)
    notes["module"] = (notes["module"][0] or "global",)
    return replace(reading, notes=notes)
