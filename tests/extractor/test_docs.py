"""The manual lists what the code has."""

import os
import re
import tomllib
from pathlib import Path
from typing import get_args

from msgspec import Struct

from thrice.extractor.endpoints.answer import Answer, Called, Endpoint, Table
from thrice.extractor.model import facts, findings, receipt
from thrice.extractor.model.language import all_languages
from thrice.extractor.queries.answers import Place
from thrice.extractor.queries.impact import Dependent, Impact
from thrice.extractor.queries.references import Reference, References
from thrice.extractor.queries.rename import Mention, RenamePlan, Site
from thrice.extractor.reading.captures import HANDLERS

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs/graph"
LANGUAGES = ROOT / "extractor/languages"


def words_in(page: str) -> set[str]:
    return set(re.findall(r'[`"]([@.\w]+)[`"]', (DOCS / page).read_text(encoding="utf-8")))


def test_every_field_and_kind_is_described() -> None:
    records: list[type[Struct]] = [
        *facts.Fact.__subclasses__(),
        findings.Finding,
        findings.WitnessStep,
        receipt.Receipt,
    ]
    fields = {field for record in records for field in record.__struct_fields__}
    assert (fields | set(get_args(facts.ReferenceKind))) - words_in("facts.md") == set()


def test_every_key_of_an_answer_is_described() -> None:
    records = (Place, References, Reference, Impact, Dependent, RenamePlan, Site, Mention)
    fields = {field for record in records for field in record.__struct_fields__}
    assert fields - words_in("queries.md") == set()


def test_every_key_of_an_endpoint_is_described() -> None:
    records = (Answer, Endpoint, Called, Table)
    fields = {field for record in records for field in record.__struct_fields__}
    assert fields - words_in("endpoint.md") == set()


def test_every_capture_is_described() -> None:
    words = words_in("../contributing/adding-a-language.md")
    names = {f"@{name}" for name in HANDLERS if name[name.index(".") :] not in words}
    assert names - words == {"@scope.body"}  # It is listed with its third word.


def described_languages() -> str:
    about = {}
    for folder in {language.folder for language in all_languages()}:
        about |= tomllib.loads((LANGUAGES / folder / "about.toml").read_text(encoding="utf-8"))
    assert set(about) == {language.name for language in all_languages()}
    table = ["| language | in facts | files | tests |", "|---|---|---|---|"]
    sections = []
    for name, it in sorted(about.items(), key=lambda item: item[1]["title"].lower()):
        endings = [
            f"`{ending}`"
            for language in all_languages()
            if language.name == name
            for ending in language.suffixes + language.file_names
        ]
        files = " ".join(endings) or it["files"]
        table.append(f"| {it['title']} | `{name}` | {files} | {it['tests']} |")
        sections.append(f"## {it['title']}\n\n{it['resolves']}\n\n**Gaps.** {it['gaps']}")
    return "\n\n".join(["\n".join(table), *sections])


def test_the_page_of_languages_is_current() -> None:
    """UPDATE_EXPECTED=1 writes it anew."""
    page = DOCS / "languages.md"
    introduction, _ = page.read_text(encoding="utf-8").split("-->")
    current = f"{introduction}-->\n\n{described_languages()}\n"
    if os.environ.get("UPDATE_EXPECTED"):
        page.write_text(current, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == current
