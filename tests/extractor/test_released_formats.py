"""What users stored with a release opens whole in every later one. The fixtures never change."""

import json
import shutil

import pytest

from tests.extractor.support import FIXTURES, write
from tests.results.test_released_formats import holds
from thrice.extractor.commands.cli import main
from thrice.extractor.indexing.version import config_digest, extractor_version

RELEASES = pytest.mark.parametrize(
    "folder", sorted((FIXTURES / "released").iterdir()), ids=lambda folder: folder.name
)


@RELEASES
def test_a_history_opens_whole(folder, tmp_path, capsys):
    history = shutil.copytree(folder / "history", tmp_path / "history")
    options = ["--repo", str(tmp_path), "--history", str(history), "--json"]
    assert main(["history", "diff", "v1", "v2", *options]) == 0
    assert holds(
        json.loads(capsys.readouterr().out), json.loads((folder / "diff.json").read_text())
    )


@RELEASES
def test_a_baseline_is_understood_but_only_its_own_extractor_grades_by_it(folder, tmp_path, capsys):
    stored = json.loads((folder / "baseline.json").read_text())
    ours = stored | {"extractor_version": extractor_version(), "config_digest": config_digest()}
    write(tmp_path, {"a.py": "import b\ndef f(): ...\n", "b.py": "import a\n"})
    check = ["check", str(tmp_path), "--fail-on", "cycles", "--json"]
    write(tmp_path, {".thrice/baseline.json": json.dumps(ours)})
    assert main(check) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["baseline_findings"], report["regressions"], report["mended"]) == (1, [], [])
    write(tmp_path, {".thrice/baseline.json": json.dumps(stored)})
    assert main(check) == 3
    assert "another extractor version" in capsys.readouterr().err
