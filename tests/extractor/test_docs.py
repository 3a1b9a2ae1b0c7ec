"""The manual lists what the code has."""

import os
import re
import tomllib
from pathlib import Path
from typing import get_args

from msgspec import Struct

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


def test_every_suffix_and_capture_is_described() -> None:
    pages = ["overview.md", "../contributing/adding-a-language.md"]
    pages += [f"../languages/{it.name}" for it in (DOCS / "../languages").iterdir()]
    words = set().union(*map(words_in, pages))
    names = {suffix for language in all_languages() for suffix in language.suffixes}
    names |= {f"@{name}" for name in HANDLERS if name[name.index(".") :] not in words}
    assert names - words == {"@scope.body"}  # It is listed with its third word.


def language_table() -> str:
    about = {}
    for folder in {language.folder for language in all_languages()}:
        about |= tomllib.loads((LANGUAGES / folder / "about.toml").read_text(encoding="utf-8"))
    assert set(about) == {language.name for language in all_languages()}
    rows = sorted(about.values(), key=lambda it: it["title"].lower())
    assert [it["page"] for it in rows if not (DOCS / "../languages" / it["page"]).exists()] == []
    return "| language | resolves | known gaps |\n|---|---|---|\n" + "".join(
        f"| [{it['title']}](../languages/{it['page']}) | {it['resolves']} | {it['gaps']} |\n"
        for it in rows
    )


def test_the_table_of_languages_is_current() -> None:
    """UPDATE_EXPECTED=1 writes it anew."""
    page = DOCS / "overview.md"
    text = page.read_text(encoding="utf-8")
    current, count = re.subn(r"\| language \| .*\n(?:\|.*\n)+", lambda _: language_table(), text)
    assert count == 1
    if os.environ.get("UPDATE_EXPECTED"):
        page.write_text(current, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == current
