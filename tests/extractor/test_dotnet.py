"""What the languages of .NET share: projects, and standing up to any input."""

from pathlib import Path

import pytest

from tests.extractor.support import census_of, targets, write

LIBRARIES = {
    "cs": "namespace Lib; public class Store { public void Load() {} }",
    "fs": "namespace Lib\ntype Store() =\n    member _.Load() = ()\n",
    "vb": "Public Class Store\nSub Load()\nEnd Sub\nEnd Class",
}
USERS = {
    "cs": "using Lib; class A {\nvoid F(Store s) => s.Load(); }",
    "fs": "open Lib\nlet f (s: Store) = s.Load()\n",
    "vb": "Imports lib : Class A\nSub F(s As store) : s.load() : End Sub : End Class",
}


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("user", USERS)
def test_a_project_sees_those_it_refers_to_in_any_language(
    tmp_path: Path, library: str, user: str
) -> None:
    files = {
        f"Lib/Lib.{library}proj": "<Project/>",
        f"Lib/S.{library}": LIBRARIES[library],
        f"App/App.{user}proj": f'<ProjectReference Include="..\\Lib\\Lib.{library}proj" />',
        f"App/A.{user}": USERS[user],
        f"Far/Far.{user}proj": "<Project/>",
        f"Far/A.{user}": USERS[user],
    }
    assert targets(tmp_path, files, f"App/A.{user}") == [f"2 Lib/S.{library}:Store.Load"]
    assert targets(tmp_path, files, f"Far/A.{user}") == []


def test_deep_nesting_is_read_in_part(tmp_path: Path) -> None:
    deep = 16_000
    files = {
        "a.razor": "@if (a) {<p>\n" * deep,
        "b.vb": "Class A\nSub F()\nG" + "(\n" * deep + ")\n" * deep + "End Sub\nEnd Class",
        "c.vb": "Class A\n" * 300,
        "d.xaml": "<a>\n" * deep + "</a>\n" * deep,
        "e.fs": "let a = " + "(" * 3000 + "1" + ")" * 3000,
    }
    expected = dict.fromkeys(files, "too_deep") | {"d.xaml": "parsed"}
    assert census_of(write(tmp_path, files)) == expected
