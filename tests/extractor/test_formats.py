"""Markdown, SQL, HCL, Ansible, protobuf, OpenAPI and GraphQL, beyond their fixtures."""

import json
from pathlib import Path

import pytest

from tests.extractor.support import (
    Files,
    census_of,
    facts_of,
    fixture_files,
    imports_of,
    outputs,
    targets,
    view_of,
    write,
)
from thrice.extractor.indexing.index import index
from thrice.extractor.model import limits
from thrice.extractor.queries.references import symbol_in

DEEP = 16_000


def symbols(repo: Path, files: Files) -> list[str]:
    return [it["id"].partition(":")[2] for it in facts_of(repo, files) if it["kind"] == "symbol"]


def links(repo: Path, files: Files) -> list[str]:
    facts = facts_of(repo, files)
    return [it.get("target", it["resolution"]) for it in facts if it["kind"] == "link"]


def test_links_make_no_cycles_and_are_no_imports(tmp_path: Path) -> None:
    files = {"a/a.md": "[b](../b/b.md)", "b/b.md": "[a](../a/a.md)"}
    assert links(tmp_path, files) == ["b/b.md", "a/a.md"]
    assert json.loads(outputs(tmp_path)[1])["findings"] == []
    assert index(str(tmp_path), cpus=1).imports.resolved == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a](b) [a](b.html) [a](./b.md?x=1) [a](/b.md)", ["docs/b.md"] * 4),
        ("[a](..) [a](/) [a](../../b.md) [a](B.md)", [".", ".", "unresolved", "unresolved"]),
        ("[a](mailto:x@y.z) <https://y.z> [a](//y.z/b.md)", ["external"] * 3),
        ("[`a]`](b.md) [a\nb](b.md) \\[a](b.md) ``[a](b.md)``", ["docs/b.md"] * 2),
        ("````\n```\n[a](b.md)\n```\n````\n[a](c.md)", ["unresolved"]),
        ("> ```\n> [a](c.md)\n\n[a](b.md)", ["docs/b.md"]),
        ("- ~~~\n  [a](c.md)\n  ~~~\n<!--\n\n[a](c.md)\n-->\n[a]({{ url }})", []),
    ],
)
def test_where_links_lead(tmp_path: Path, text: str, expected: list[str]) -> None:
    assert links(tmp_path, {"docs/a.md": text, "docs/b.md": ""}) == expected


@pytest.mark.parametrize(
    ("heading", "slug"),
    [
        ("What's new in 2.0? ##", "whats-new-in-20"),
        ("`__init__` and _stress_ in snake_case", "__init__-and-stress-in-snake_case"),
        ("[Linked](https://y.z) <b>&amp;</b> C#", "linked--c"),
        ("🚀 हिन्दी", "-हिन्दी"),
    ],
)
def test_anchors_follow_githubs_rule(tmp_path: Path, heading: str, slug: str) -> None:
    assert symbols(tmp_path, {"a.md": f"# {heading}"}) == [slug]


def test_a_heading_or_a_schema_does_not_make_a_name_ambiguous(tmp_path: Path) -> None:
    files = {"a.md": "# Cart\n# Usage", "a.py": "class Cart: ...", "a.proto": "message Cart {}"}
    facts_of(tmp_path, files)
    names = ("Cart", "Usage", "a.proto:Cart")
    found = [symbol_in(view_of(tmp_path).graph, name).id for name in names]
    assert found == ["a.py:Cart", "a.md:usage", "a.proto:Cart"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ('CREATE TABLE "T" (a int); CREATE TABLE T (b int)', ["T", "T.a", "t", "t.b"]),
        (
            "CREATE TABLE `T` (`a` int COMMENT 'it\\'s', KEY k (a), b int) ENGINE=x",
            ["t", "t.a", "t.b"],
        ),
        ("CREATE TABLE [dbo].[My T] ([A] INT, b int[])", ["my t", "my t.a", "my t.b"]),
        ("SELECT 'C:\\'; CREATE TABLE s.t ()", ["s.t"]),
        ("/* /* */ CREATE TABLE a (); */ SELECT $x$ CREATE TABLE b () $x$", []),
        ("COPY t FROM stdin;\nit's\n\\.\nCREATE VIEW v AS SELECT a, b + c FROM t", ["v", "v.a"]),
        ("ALTER TABLE t ADD a INT, b INT\nALTER TABLE u RENAME c TO d", ["t.a", "t.b", "u.d"]),
    ],
)
def test_each_dialects_quoting(tmp_path: Path, script: str, expected: list[str]) -> None:
    assert symbols(tmp_path, {"a.sql": script}) == expected


@pytest.mark.parametrize(
    "routine",
    [
        "CREATE PROCEDURE p @a INT AS\nSET NOCOUNT ON;\nUPDATE x SET a = @a FROM [T] x\nGO",
        "DELIMITER //\nCREATE PROCEDURE p() BEGIN IF 1 THEN SELECT 1; END IF;\n"
        "DELETE FROM t; END//\nDELIMITER ;",
        "CREATE PROCEDURE p() AS $b$ DECLARE n int; BEGIN\nSELECT 1;\nDELETE FROM t; END $b$;",
    ],
)
def test_a_routine_owns_its_body_and_no_more(tmp_path: Path, routine: str) -> None:
    files = {"a.sql": f"{routine}\nSELECT 1 FROM t;", "t.sql": "CREATE TABLE t (a int);"}
    uses = [it["source"] for it in facts_of(tmp_path, files) if it["kind"] == "type_use"]
    assert uses == ["a.sql:p()", "a.sql"]


def test_a_table_is_the_one_that_the_migrations_have_made_so_far(tmp_path: Path) -> None:
    files = {
        "db/sqlite/1.sql": "CREATE TABLE t (a int);",
        "db/sqlite/2.sql": "DROP TABLE t;\nCREATE TABLE t (a int);\nSELECT 1 FROM t;",
        "db/sqlite/10.sql": "SELECT 1 FROM t;",
        "db/mysql/1.sql": "SELECT 1 FROM t;",
    }
    assert {file: targets(tmp_path, files, file, "type_use") for file in files} == {
        "db/sqlite/1.sql": [],
        "db/sqlite/2.sql": ["1 db/sqlite/1.sql:t", "3 db/sqlite/2.sql:t"],
        "db/sqlite/10.sql": ["1 db/sqlite/2.sql:t"],
        "db/mysql/1.sql": [],
    }


def test_a_column_belongs_to_the_innermost_query_that_has_it(tmp_path: Path) -> None:
    script = (
        "CREATE TABLE t (a int, b int); CREATE TABLE u (a int);\n"
        "SELECT 1 FROM t WHERE EXISTS (SELECT a\n, b FROM u)\nAND a = extract(year FROM now());"
    )
    found = targets(tmp_path, {"a.sql": script}, "a.sql", "value_use")
    assert found == ["2 a.sql:u.a", "3 a.sql:t.b", "4 a.sql:t.a"]


def test_other_yaml_and_json_keep_their_reasons(tmp_path: Path) -> None:
    files = {
        "package.json": '{"info": 1, "dependencies": {"swagger": "2.0.1"}}',
        "huge.json": '{"paths": [' + "1," * limits.SOURCE_BYTES,
        "long.json": "[" + "1," * limits.MINIFIED_BYTES,
        "ingress.yaml": "- hosts: [a]\n",
        "tasks/list.yml": "- name: a\n",
        "group_vars/all.yml": "a: 1\n",
    }
    expected = dict.fromkeys(files, "no_language") | {"package.json": "manifest"}
    assert census_of(write(tmp_path, files)) == expected


def test_a_yaml_error_keeps_what_came_before(tmp_path: Path) -> None:
    files = {"a.yaml": "openapi: 3.0.0\ncomponents:\n  schemas:\n    A: {}\n    B: ]\n"}
    assert symbols(tmp_path, files) == ["A"]
    assert census_of(tmp_path) == {"a.yaml": "syntax_error"}


def test_a_role_sees_only_what_runs_with_it(tmp_path: Path) -> None:
    files = {
        "a/site.yml": "- hosts: all\n  roles: [web, gone]\n",
        "a/roles/web/tasks/main.yml": "- debug: msg={{ port }}\n  notify: restart\n",
        "a/roles/db/handlers/main.yml": "- name: restart\n",
        "b/group_vars/all": "port: 1\n",
    }
    unresolved = [it["names"] for it in facts_of(tmp_path, files) if it["kind"] == "unresolved"]
    assert unresolved == [{"port": 1, "restart": 1}]
    assert imports_of(tmp_path, files, "a/site.yml") == {"web": "a/roles/web", "gone": "unresolved"}


def test_a_protobuf_type_must_be_imported(tmp_path: Path) -> None:
    files = {
        "a.proto": 'package p; import "b.proto"; message A {\nB b = 1;\nC c = 2; }',
        "b.proto": 'package p; import "c.proto"; message B {}',
        "c.proto": "package p; message C {}",
    }
    assert targets(tmp_path, files, "a.proto", "type_use") == ["2 b.proto:B"]


@pytest.mark.parametrize("language", ["sql", "hcl", "protobuf", "graphql", "openapi", "ansible"])
def test_valid_files_have_no_syntax_error(tmp_path: Path, language: str) -> None:
    assert set(census_of(write(tmp_path, fixture_files(language))).values()) == {"parsed"}


@pytest.mark.parametrize(
    ("name", "first", "opener"),
    [
        ("a.md", "# first\n", "[\n"),
        ("a.sql", "CREATE TABLE first ();", "(SELECT a\n"),
        ("a.tf", 'variable "first" {}\nx = ', '"${\n'),
        ("a.proto", "message first {}", "message M {\n"),
        ("a.graphql", "scalar first query ", "{ a\n"),
        ("a.yaml", "swagger: '2.0'\ndefinitions: {first: {}}\nx: ", "[\n"),
    ],
)
def test_deep_nesting_leaves_the_rest(tmp_path: Path, name: str, first: str, opener: str) -> None:
    assert facts_of(tmp_path, {name: first + opener * DEEP})[0]["kind"] == "module"
    assert symbol_in(view_of(tmp_path).graph, "first").file == name
