"""Take values from a parsed manifest, where any key may be missing or hold the wrong type."""

import tomllib

Table = dict[str, object]


def parse_toml(content: bytes) -> Table:
    """Empty if it is broken."""
    try:
        return tomllib.loads(content.decode())
    except (ValueError, RecursionError):
        return {}


def dig(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: object, *keys: str) -> Table:
    return found if isinstance(found := dig(value, *keys), dict) else {}


def items(value: object, *keys: str) -> list[object]:
    """A list, where one item may be written without it."""
    return found if isinstance(found := dig(value, *keys), list) else [found]


def strings(value: object, *keys: str) -> list[str]:
    return [item for item in items(value, *keys) if isinstance(item, str)]
