"""Razor: which parts of a page are code, and how its class joins the rest."""

from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, targets, uses_of
from tests.extractor.wiring import facts_in

PROJECT = {"Web/Web.csproj": "<Project/>"}
CODE_BEHIND = "namespace Web; partial class A { int hit; }"


def lines_using_hit(repo: Path, page: str) -> list[int]:
    files = {**PROJECT, "Web/A.razor": page, "Web/A.razor.cs": CODE_BEHIND}
    uses = uses_of(repo, files, "Web/A.razor.cs:A.hit")
    assert "syntax_error" not in census_of(repo).values()
    return [int(use.split()[0].rpartition(":")[2]) for use in uses]


@pytest.mark.parametrize(
    "page",
    [
        "<p>é\n@hit.</p>",
        "<p>\n@(1 + hit)</p>",
        '<a href="x/@F("y",\nhit)">',
        "@F(new { @class = 1,\nb = hit })",
        "<B C=@a/>\n@hit",
        '<a\n@onclick="() => F("x", hit)">',
        '<B\n@bind-Value="hit" />',
        '<B\nOnClick="hit" />',
        '<B\nDisabled="!hit" />',
        "@if (a) { <p>it's</p> }\nelse if (hit) { <br> }",
        "@if (a) { <div><div></div>\n@hit</div> }",
        "@if (a) { @:it's {\nF(hit); }",
        "@switch (a) { case 1: <text>a\n@hit</text> break; }",
        "@do { <br/> }\nwhile (hit);",
        "@try { F(); }\ncatch { F(hit); }",
        "@{ var a = b <c &&\nhit; }",
        "@code { RenderFragment F => @<p>it's\n@hit</p>; }",
        '@code { string s = "}"; // }\nint F() => hit; }',
        '<B Context="hit">@hit</B>\n@hit',
        "@foreach (var hit in a) { @hit }\n@hit",
        "@section S {\n@await F(hit) }",
    ],
)
def test_code_is_found_on_its_line(tmp_path: Path, page: str) -> None:
    assert lines_using_hit(tmp_path, page) == [2]


@pytest.mark.parametrize(
    "page",
    [
        "hit me@hit.example @@hit",
        "@* @hit *@",
        '<a class="hit" title="hit.a">',
        '<B Label="hit" Text="hit.a" />',
        "@if (a) { <p>hit;</p> } hit",
        "@{ var hit = 1; } @hit",
    ],
)
def test_text_and_locals_are_no_uses(tmp_path: Path, page: str) -> None:
    assert lines_using_hit(tmp_path, page) == []


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"Web/Pages/A.razor": "<Card />"}, False),
        ({"Web/Pages/A.razor": "@using Web.Parts\n<Card />"}, True),
        ({"Web/Pages/A.razor": "<Web.Parts.Card />"}, True),
        ({"Web/Parts/Deep/A.razor": "<Card />"}, True),
        ({"Web/Pages/A.razor": "<Card />", "Web/_Imports.razor": "@using Web.Parts"}, True),
        ({"Web/Pages/A.razor": "<Card />", "Web/B/_Imports.razor": "@using Web.Parts"}, False),
        ({"Web/Pages/A.razor": "@namespace Web.Parts\n<Card />"}, True),
        ({"Web/X/Parts/A.razor": "<Card />", "Web/X/_Imports.razor": "@namespace Web"}, True),
        ({"Other/A.razor": "@using Web.Parts\n<Card />", "Other/Other.csproj": "<P/>"}, False),
        ({"Web/A.cs": "class A { object a = new Web.Parts.Card(); }"}, True),
    ],
)
def test_a_component_is_in_the_namespace_of_its_folder(
    tmp_path: Path, files: dict[str, str], found: bool
) -> None:
    files = {**PROJECT, "Web/Parts/Card.razor": "<p/>", **files}
    assert len(uses_of(tmp_path, files, "Web/Parts/Card.razor:Card")) == found


def test_an_imports_file_lends_its_base_class_and_aliases(tmp_path: Path) -> None:
    files = {
        **PROJECT,
        "Web/Base.cs": "class Base { void F() {} } class Long { static void G() {} }",
        "Web/_Imports.razor": "@inherits Base\n@using L = Long",
        "Web/A.razor": "@F()\n@L.G()",
    }
    assert targets(tmp_path, files, "Web/A.razor") == [
        "1 Web/Base.cs:Base.F",
        "2 Web/Base.cs:Long.G",
    ]


def test_equal_files_are_each_named_after_their_path(tmp_path: Path) -> None:
    files = {**PROJECT, "Web/My Pages/404.razor": "<p/>", "Web/B.razor": "<p/>"}
    facts = facts_of(tmp_path, files)
    assert [it["qualified_name"] for it in facts if it.get("symbol_kind") == "class"] == [
        "Web.B",
        "Web.My_Pages._404",
    ]


def test_a_request_has_its_line_in_the_page(tmp_path: Path) -> None:
    page = """@inject HttpClient Http
<p>@a @b @c</p>
@code {
    async Task Load() => await Http.GetFromJsonAsync<int>("api/items");
}
"""
    calls = facts_in(tmp_path, {**PROJECT, "Web/A.razor": page}, "service_call")
    assert [(it["url"], it["line"]) for it in calls] == [("api/items", 4)]
