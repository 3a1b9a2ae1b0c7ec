"""Visual Basic: what resolves, and what must not."""

from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, targets, uses_of

STORE = """Public Class Store
Public Sub Load()
End Sub
Public Shared Function Make() As Store
End Function
End Class"""


def calls_of_load(repo: Path, code: str) -> list[str]:
    files = {"S.vb": STORE, "A.vb": f"Class A\nSub F(given As Store)\n{code}\nEnd Sub\nEnd Class"}
    found = uses_of(repo, files, "S.vb:Store.Load")
    assert set(census_of(repo).values()) == {"parsed"}
    return found


@pytest.mark.parametrize(
    "code",
    [
        "\nGIVEN.load",
        "\nCall given?.Load()",
        "given. _\nLoad()",
        "Dim s As New store\ns.Load()",
        "Dim s, t As Store\ns.Load()",
        "Dim s = Store.Make()\ns.Load()",
        "Dim all() As Store\nall(0).Load()",
        "Dim all As Dictionary(Of String, Store)\nall(key).Load()",
        "Dim all As List(Of Store)\nFor Each s In all : s.Load() : Next",
        "Dim all As List(Of Store) : Dim q = From s In all\nSelect s.Load()",
        "Dim x = y.<a>\ngiven.Load()",
        "Dim x = <![CDATA[ > it's ]]>\ngiven.Load()",
        "Select Case a\nCase 1 : given.Load()\nEnd Select",
        "\nDirectCast(o, Store).Load()",
        "With given\n.Load()\nEnd With",
        "Using s = New Store()\ns.Load()\nEnd Using",
        "G(Sub(s As Store)\ns.Load()\nEnd Sub, 1)",
        "\nIf a Then given.Load() Else G()",
        'Dim x = <a b="c">it\'s</a>\ngiven.Load()',
        '\nG($"a {given.Load()} b")',
        "If a Then : Dim given = 1 : End If\ngiven.Load()",
    ],
)
def test_a_method_is_found_through_the_type_of_its_receiver(tmp_path: Path, code: str) -> None:
    assert calls_of_load(tmp_path, code) == ["A.vb:4 call"]


@pytest.mark.parametrize(
    "code",
    [
        "Load()",
        "unknown.Load()",
        "REM given.Load()",
        'G("a ""given.Load()""") \' given.Load()',
        "G(Sub(given) given.Load())",
        "With given\nWith other\n.Load()\nEnd With\nEnd With",
    ],
)
def test_a_name_alone_links_nothing(tmp_path: Path, code: str) -> None:
    assert calls_of_load(tmp_path, code) == []


def test_namespaces_are_within_the_root_unless_global(tmp_path: Path) -> None:
    files = {
        "P.vbproj": "<RootNamespace>Root</RootNamespace>",
        "A.vb": "Namespace N\nClass A\nEnd Class\nEnd Namespace",
        "B.vb": "Namespace Global.N\nClass B\nEnd Class\nEnd Namespace",
    }
    facts = facts_of(tmp_path, files)
    assert [it["qualified_name"] for it in facts if it["kind"] == "symbol"] == ["Root.N.A", "N.B"]


def test_an_extension_method_needs_its_type(tmp_path: Path) -> None:
    code = """Module M
<Extension()>
Function Twice(text As String) As String
End Function
Sub F(a As String, b As Uri)
a.Twice()
b.Twice()
End Sub
End Module"""
    assert targets(tmp_path, {"A.vb": code}, "A.vb") == ["6 A.vb:M.Twice"]


def test_a_missing_end_costs_no_later_member(tmp_path: Path) -> None:
    code = "Class A\nSub F()\nIf a Then\nG()\nSub G()\nEnd Sub\nEnd Class"
    assert targets(tmp_path, {"A.vb": code}, "A.vb") == ["4 A.vb:A.G"]
    assert census_of(tmp_path) == {"A.vb": "syntax_error"}


def test_an_indexed_property_of_another_file_is_no_call(tmp_path: Path) -> None:
    files = {
        "Grid.vb": "Class Grid\n  Property Cell(at As Integer) As String\nEnd Class\n",
        "Use.vb": "Class Use\n  Sub Run(it As Grid)\n  Dim a = it.Cell(1)\n  End Sub\nEnd Class\n",
    }
    assert uses_of(tmp_path, files, "Grid.vb:Grid.Cell") == ["Use.vb:3 value_use"]
