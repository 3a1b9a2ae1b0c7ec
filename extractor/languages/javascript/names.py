"""How frameworks turn the names of files, tags and attributes into names in code."""

import re

# A file registers a name by exporting it under one of these prefixes, which no import spells.
# They also go before an unbound name, to tell the resolver what sort of thing is meant.
COMPONENT = "component\0"
CONTROLLER = "controller\0"
# Noted for a file that registers any: the names of those exports.
REGISTERED_NOTE = "registered"


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_.]", name))


def camel_case(name: str) -> str:
    return name[:1].lower() + pascal_case(name)[1:]
