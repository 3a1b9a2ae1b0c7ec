"""A small answer does not repeat the path that its first line has."""

from pathlib import Path

import pytest

from tests.extractor.support import write
from thrice.extractor.commands.cli import main


def test_the_symbols_own_path_is_given_once(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    files = {
        "shop/billing/prices.py": "def total(): ...\ndef show(): total()\n",
        "shop/billing/orders.py": "from .prices import total\n",
    }
    assert main(["references", "total", "--repo", str(write(tmp_path, files))]) == 0
    assert capsys.readouterr().out.splitlines()[:-1] == [
        "shop/billing/prices.py:total (function, line 1)",
        "shop/billing/orders.py: 1",
        "its file: show:2",
    ]
