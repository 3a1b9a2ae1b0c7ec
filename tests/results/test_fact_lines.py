"""Which lines of an output count as facts, and which outputs have none to count."""

import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sweeps import LAYOUT, fact
from thrice.results.formats.fact_lines import MOST_LABELS, NoFactsError, count_facts
from thrice.results.formats.facts import FACT_KEYS, FactLayout
from thrice.results.records.blobs import BlobFolder, lines_of

FINDINGS = [{"code": "F401", "message": f"unused {number}"} for number in range(3)]
LINE = json.dumps(fact("a"))
SARIF = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, "results": FINDINGS}]}


def counted(text, declared=(), layout=LAYOUT):
    return count_facts(lambda: text.splitlines(keepends=True), layout, declared)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_are_read_however_they_were_saved(tmp_path, encoding, end):
    blobs, line = BlobFolder(tmp_path), json.dumps(fact("caf\xe9 \u0a0a"), ensure_ascii=False)
    blob = blobs.add([f"{line}{end}{end}{line}".encode(encoding)])
    assert count_facts(partial(lines_of, blobs.open, blob), LAYOUT) == {"python": {"symbol": 2}}


def test_what_python_writes_is_json():
    lines = [json.dumps(fact("caf\udce9") | {"weight": float("nan")}), '{"kind": "a"}']
    assert counted("\n".join(lines)) == {"(none)": {"a": 1}, "python": {"symbol": 1}}


@pytest.mark.parametrize("banner", ["tool 1.0", "[INFO] reading\n[1/2] a.py\n\n", "[1]"])
def test_a_banner_among_json_lines_is_no_fact(banner):
    assert counted(f"{banner}\n{LINE}\n{banner}\n") == {"python": {"symbol": 1}}


def test_source_that_a_text_tool_quotes_does_not_turn_its_lines_into_banners():
    text = 'a.py:1: E1 bad\n    {"kind": "a"}\nb.py:2: E2 worse\n{\n^\n'
    assert counted(text) == {"(none)": {"(not JSON)": 4, "a": 1}}


@pytest.mark.parametrize("banner", ["", "Scanning 3 files\n"])
@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "document",
    [
        {"results": FINDINGS},
        {"results": []},
        {"name": "tool", "results": FINDINGS},
        {"kind": "report", "data": {"results": [fact("a")]}},
        {"a.py": {"messages": FINDINGS}},
        SARIF,
        FINDINGS,
        [],
    ],
)
def test_a_document_is_refused_and_not_counted(document, indent, banner):
    with pytest.raises(NoFactsError, match="one JSON document"):
        counted(banner + json.dumps(document, indent=indent))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"[\n{LINE},\n{LINE}\n]\n", "one JSON document from line 1"),
        (f'{{"results": [\n{LINE}\n]}}\n', "part of a JSON document in line 1"),
        (f"{LINE}\n{LINE}\n{LINE[:20]}", "part of a JSON document in line 3"),
        ('<?xml version="1.0"?>\n<checkstyle/>\n', "one XML document"),
    ],
)
def test_the_line_at_fault_is_named(text, message):
    with pytest.raises(NoFactsError, match=message):
        counted(text)


@pytest.mark.parametrize(
    "only",
    [
        fact("a") | {"relations": [{"kind": "calls", "target": "b"}]},
        {"kind": "a", "tags": []},
        {"code": "F401", "fix": {"edits": [{"content": ""}]}},
        {},
    ],
)
def test_an_output_of_one_fact_is_no_document(only):
    assert sum(sum(it.values()) for it in counted(json.dumps(only)).values()) == 1


@pytest.mark.parametrize("declared", [("kind",), FACT_KEYS])
@pytest.mark.parametrize("text", ["error: no licence", "mytool: Fatal: x", '{"error": "expired"}'])
def test_an_error_message_is_not_the_json_that_was_declared(text, declared):
    with pytest.raises(NoFactsError, match="no line of JSON with a field"):
        counted(text, declared)


@pytest.mark.parametrize("text", ["a.py:1: error: unused", "Success: no issues found"])
def test_a_table_of_all_the_defaults_still_takes_text(text):
    assert counted(text, FACT_KEYS) == {"(none)": {"(not JSON)": 1}}
    with pytest.raises(NoFactsError):
        counted(text, FACT_KEYS, FactLayout(file="f", kind="code"))


def test_a_kind_that_is_unique_per_fact_does_not_bloat_the_record():
    text = "".join(f'{{"kind": "{number}"}}\n' for number in range(MOST_LABELS + 50))
    assert counted(text)["(others)"] == {"(others)": 50}


@given(st.lists(st.text(max_size=12) | st.sampled_from([LINE, "{", "[", "]", '"a": 1', "{}"])))
def test_any_output_is_counted_or_refused(lines):
    try:
        counts = count_facts(lambda: [f"{line}\n" for line in lines], LAYOUT)
    except NoFactsError as error:
        assert "a line of its own" in str(error)
    else:
        assert counts.get("python", {}).get("symbol", 0) == lines.count(LINE)
