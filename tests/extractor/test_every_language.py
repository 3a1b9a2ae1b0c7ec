"""What must hold in each language, tried on its fixture."""

import gc
from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, fixture_files, write
from thrice.extractor.indexing.index import index
from thrice.extractor.model.language import all_languages
from thrice.extractor.reading.scopes import ScopeMap

LANGUAGES = sorted({language.name for language in all_languages()})
DEEP = 16_000


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\n")]
)
def test_sources_and_manifests_may_be_saved_in_any_way(
    tmp_path: Path, language: str, encoding: str, newline: str
) -> None:
    texts = {
        name: content.decode().encode("latin-1", "ignore").decode("latin-1")
        for name, content in fixture_files(language).items()
    }
    saved = {name: text.replace("\n", newline).encode(encoding) for name, text in texts.items()}
    assert facts_of(tmp_path / "saved", saved) == facts_of(tmp_path / "clean", texts)


@pytest.mark.parametrize("language", LANGUAGES)
def test_deep_nesting_costs_no_other_file(tmp_path: Path, language: str) -> None:
    files = fixture_files(language)
    census = index(str(write(tmp_path, files)), cpus=1).census
    victim = next(it.file for it in census if it.language == language)
    before = census_of(tmp_path)
    after = census_of(write(tmp_path, {victim: files[victim] + b"{\n" * DEEP + b"}\n" * DEEP}))
    assert after.pop(victim) in ("parsed", "syntax_error", "too_deep", "parse_budget")
    assert after == {name: status for name, status in before.items() if name != victim}


def test_no_tree_outlives_the_reading_of_its_file(tmp_path: Path) -> None:
    def trees() -> int:
        return sum(isinstance(it, ScopeMap) for it in gc.get_objects())

    served = "from flask import Flask\napp = Flask('a')\n@app.get('/{}')\ndef view(): ...\n"
    write(tmp_path, {f"app{number}.py": served.format(number) for number in range(20)})
    gc.collect()
    gc.disable()
    try:
        before = trees()
        index(str(tmp_path), cpus=1)
        assert trees() == before
    finally:
        gc.enable()
