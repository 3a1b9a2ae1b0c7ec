"""Find the config and the intent pages, and gather what they declare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Final

from thrice.extractor.constraints.declarations import Declarations
from thrice.extractor.constraints.entries import Entries, read_selectors
from thrice.extractor.constraints.providers import read_provider
from thrice.extractor.constraints.tables import Table
from thrice.extractor.constraints.values import (
    UnreadableError,
    Value,
    parse_front_matter,
    parse_toml,
)
from thrice.extractor.model import limits
from thrice.extractor.model.receipt import Mistake
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.config import CONFIG_FILE, PAGE_SUFFIX, Config
from thrice.extractor.sources.files import read_bytes
from thrice.extractor.sources.inventory import Inventory

FORMAT_VERSION: Final = 1
PAGE_KEY: Final = "thrice-graph"


def load_declarations(root: bytes, inventory: Inventory, config: Config | None) -> Declarations:
    mistakes: list[Mistake] = []
    top = _config_table(config, mistakes) if config else None
    pages = _pages(top, inventory) if top or not config else []
    found = (_page_table(root, page, mistakes) for page in pages)
    tables = [it for it in (top, *found) if it]
    entries = Entries(inventory)
    for table in _distinct(tables, "component"):
        entries.add_component(table)
    for table in _distinct(tables, "rule"):
        entries.add_rule(table)
    providers = [(read_provider(it), it) for it in _distinct([top] if top else [], "provider")]
    return Declarations(
        files=[CONFIG_FILE] * bool(config) + pages,
        components=entries.components,
        rules=entries.rules,
        providers=[provider for provider, table in providers if table.sound],
        mistakes=sorted(mistakes, key=lambda it: (it.file, it.line)),
    )


def unread_pages(root: bytes, inventory: Inventory, declarations: Declarations) -> list[Mistake]:
    """Pages that declare something in vain. This opens every page, so `index` does without it."""
    mistakes = []
    message = (
        f"This page is not read. End its name in {PAGE_SUFFIX},"
        f" or, if {CONFIG_FILE} has `pages`, add it there."
    )
    for page in _prose_files(inventory):
        with suppress(UnreadableError):
            if page not in declarations.files and PAGE_KEY in (text := _page_text(root, page)):
                front = Table(page, parse_front_matter(text), []).values
                if PAGE_KEY in front:
                    mistakes.append(Mistake(file=page, line=front[PAGE_KEY].line, message=message))
    return mistakes


def _config_table(config: Config, mistakes: list[Mistake]) -> Table | None:
    try:
        if config.problem:
            raise UnreadableError(1, config.problem)
        table = _versioned(CONFIG_FILE, parse_toml(_decoded(config.content)), mistakes)
    except UnreadableError as error:
        mistakes.append(Mistake(file=CONFIG_FILE, line=error.line, message=str(error)))
        return None
    table.allow_keys("version", "pages", "component", "rule", "provider")
    return table


def _pages(top: Table | None, inventory: Inventory) -> list[str]:
    if top is None or "pages" not in top.values:
        return [it for it in inventory.files if it.endswith(PAGE_SUFFIX)]
    selected = read_selectors(top, "pages", _prose_files(inventory)) if top.items("pages") else {}
    return sorted(set[str]().union(*selected.values()))


def _page_table(root: bytes, page: str, mistakes: list[Mistake]) -> Table | None:
    try:
        declared = Table(page, parse_front_matter(_page_text(root, page)), []).values.get(PAGE_KEY)
        if declared is None:
            raise UnreadableError(
                1, f"It declares nothing. Begin it with front matter that has the key `{PAGE_KEY}`."
            )
        table = _versioned(page, declared, mistakes)
    except UnreadableError as error:
        mistakes.append(Mistake(file=page, line=error.line, message=str(error)))
        return None
    table.allow_keys("version", "component", "rule")
    return table


def _versioned(file: str, value: Value, mistakes: list[Mistake]) -> Table:
    table = Table(file, value, mistakes)
    version = table.values.get("version")
    if version is None:
        table.note(
            value.line, f"`version` is missing. Set it to {FORMAT_VERSION}, before all else."
        )
    elif type(version.content) is not int:
        table.note(version.line, f"`version` should be {FORMAT_VERSION}, without quotes.")
    elif version.content != FORMAT_VERSION:
        raise UnreadableError(
            version.line,
            f"Version {version.content} is not one that this thrice-graph reads."
            f" Write {FORMAT_VERSION}, or upgrade.",
        )
    return table


def _distinct(files: Iterable[Table], key: str) -> Iterator[Table]:
    first: dict[str, Table] = {}
    for table in (it for file in files for it in file.tables(key)):
        name = table.values.get("name")
        if name and isinstance(name.content, str):
            other = first.setdefault(name.content.strip(), table)
            if other is not table:
                table.refuse(name.line, f"{other.file}:{other.line} has this name too. Rename one.")
        yield table


def _prose_files(inventory: Inventory) -> list[str]:
    return [it.path for it in inventory.sources if it.language.is_prose]


def _page_text(root: bytes, page: str) -> str:
    try:
        content = read_bytes(root, page, limits.SOURCE_BYTES)
    except OSError as error:
        raise UnreadableError(1, f"{error.strerror}. Make it readable.") from error
    if content is None:
        raise UnreadableError(1, "It is too large to be read. Split it.")
    return _decoded(content)


def _decoded(content: bytes) -> str:
    text = to_utf8(content)
    if text is None:
        raise UnreadableError(1, "It is not text. Save it as UTF-8.")
    return text.decode()
