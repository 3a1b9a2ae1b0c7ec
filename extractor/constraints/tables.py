"""Take typed values out of a table, noting every mistake and going on."""

from __future__ import annotations

import re
from collections.abc import Collection

from thrice.extractor.constraints.values import Value
from thrice.extractor.model.receipt import Mistake

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")


def suggestion(word: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    if close:
        return f'Did you mean "{close[0]}"?'
    return f"Choose from {', '.join(known)}." if known else "Declare it first."


class Table:
    """A value that is missing or mistaken reads as empty, and the table is then not `sound`."""

    def __init__(self, file: str, value: Value, mistakes: list[Mistake], what: str = "") -> None:
        self.file, self.line, self.sound = file, value.line, True
        self._mistakes = mistakes
        self.values: dict[str, Value] = value.content if isinstance(value.content, dict) else {}
        name = self.values["name"].content if "name" in self.values else None
        self._label = (
            f'{what} "{name}": ' if what and isinstance(name, str) else what and f"{what}: "
        )

    def note(self, line: int, message: str) -> None:
        """A mistake that leaves the table's meaning clear."""
        text = self._label + message
        self._mistakes.append(
            Mistake(file=self.file, line=line, message=text[0].upper() + text[1:])
        )

    def refuse(self, line: int, message: str) -> None:
        self.sound = False
        self.note(line, message)

    def allow_keys(self, *known: str) -> None:
        for key, value in self.values.items():
            if key not in known:
                self.refuse(value.line, f'unknown key "{key}". {suggestion(key, known)}')

    def text(self, key: str) -> str:
        if key not in self.values:
            self.refuse(self.line, f"`{key}` is missing. Add it.")
            return ""
        return self._text(key, self.values[key])

    def flag(self, key: str) -> bool:
        value = self.values.get(key, Value(0, False))
        if not isinstance(value.content, bool):
            self.refuse(value.line, f"`{key}` should be true or false, without quotes.")
        return value.content is True

    def items(self, key: str) -> list[Value]:
        return listed(self.values[key]) if key in self.values else []

    def texts(self, key: str, value: Value | None = None) -> dict[str, int]:
        """Each text of a list, with its line."""
        value = value or self.values.get(key)
        if value is None:
            return {}
        if value.content == []:
            self.refuse(value.line, f"`{key}` has an empty list. Fill it in or remove it.")
        return {text: it.line for it in listed(value) if (text := self._text(key, it))}

    def tables(self, key: str) -> list[Table]:
        found = []
        for item in self.items(key):
            if isinstance(item.content, dict):
                found.append(Table(self.file, item, self._mistakes, key))
            else:
                self.note(item.line, f"each `{key}` should be a table of keys, with a `name`.")
        return found

    def _text(self, key: str, value: Value) -> str:
        text = value.content.strip() if isinstance(value.content, str) else None
        if value.content is None or text == "":
            self.refuse(value.line, f"`{key}` is empty. Fill it in.")
        elif text is None:
            self.refuse(value.line, f"`{key}` should be text. Put it in quotes.")
        elif _UNPRINTABLE.search(text):
            self.refuse(value.line, f"`{key}` has a control character: {text!a}. Remove it.")
            return ""
        return text or ""


def listed(value: Value) -> list[Value]:
    """The items, where one may be written without its list."""
    return value.content if isinstance(value.content, list) else [value]
