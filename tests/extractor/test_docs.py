"""The manual lists what the code has."""

import re
from pathlib import Path
from typing import get_args

from msgspec import Struct

from thrice.extractor import facts, findings, receipt, references
from thrice.extractor.language import all_languages
from thrice.extractor.reading.captures import HANDLERS

DOCS = Path(__file__).parents[2] / "docs"


def words_in(page: str) -> set[str]:
    return set(re.findall(r'[`"]([@.\w]+)[`"]', (DOCS / page).read_text(encoding="utf-8")))


def test_every_field_and_kind_is_described() -> None:
    records: list[type[Struct]] = [
        *facts.Fact.__subclasses__(),
        findings.Finding,
        findings.Step,
        receipt.Receipt,
    ]
    fields = {field for record in records for field in record.__struct_fields__}
    assert (fields | set(get_args(facts.ReferenceKind))) - words_in("facts.md") == set()


def test_every_key_suffix_and_capture_is_described() -> None:
    pages = ("extractor.md", *(f"languages/{it.name}" for it in (DOCS / "languages").iterdir()))
    words = set().union(*map(words_in, pages))
    records = (references.References, references.Reference, references.Place)
    names = {field for record in records for field in record.__struct_fields__}
    names |= {suffix for language in all_languages() for suffix in language.suffixes}
    names |= {f"@{name}" for name in HANDLERS if name[name.index(".") :] not in words}
    assert names - words == {"@scope.body"}  # It is listed with its third word.
