"""Each format gives the diagnostics that were written in it, or says where it does not fit."""

import json
import time
from pathlib import Path
from xml.sax.saxutils import quoteattr

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from thrice.results.formats import patterns
from thrice.results.formats.diagnostics import Diagnostic
from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.guessing import guess
from thrice.results.formats.places import Places
from thrice.results.formats.reading import Reading
from thrice.results.formats.remarks import ToolFailedError
from thrice.results.formats.sorting import sorted_lines
from thrice.results.formats.tables import DiagnosticsTable, FactsTable

OUTPUTS = Path(__file__).parent / "tool_outputs"
REPO = "/job/src/repo"
FILES = ("a.py", "src/b c.py", "é.c", "Makefile")
PLACES = Places(REPO, REPO, {*FILES}, {"/job/home": "{home}"})
quick = settings(max_examples=25)


def lines(text):
    return lambda: (line + "\n" for line in text.removesuffix("\n").split("\n"))


def reading(text, table=DiagnosticsTable, **keys):
    return Reading(lines(text), table(file="out", **keys), PLACES)


def read(text, **keys):
    return [msgspec.json.decode(it, type=Diagnostic) for it in reading(text, **keys).encoded()]


def refusal(text, **keys):
    with pytest.raises(NoFactsError) as caught:
        read(text, **keys)
    return caught.value


def entry(it):
    place = {"row": it.line, "column": it.column}
    own = {"code": it.kind, "message": it.name, "severity": it.severity}
    return {"filename": f"{REPO}/{it.file}", "location": place, **own}


def result(it):
    region = {"startLine": it.line, "startColumn": it.column}
    uri = f"file://{REPO}/{it.file.replace(' ', '%20')}"
    place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
    own = {"ruleId": it.kind, "level": it.severity, "message": {"text": it.name}}
    return {**own, "locations": [place]}


def sarif(*runs):
    return json.dumps({"runs": runs, "version": "2.1.0"}, indent=1)


def checkstyle(found):
    errors = (
        f'<file name="./{it.file}">\n<error line="{it.line}" column="{it.column}"'
        f' source="{it.kind}" severity="{it.severity}" message={quoteattr(it.name)}/></file>\n'
        for it in found
    )
    return f'<?xml version="1.0"?>\n<checkstyle>\n{"".join(errors)}</checkstyle>'


def each(line):
    return lambda found: "".join(f"{line(it)}\n" for it in found)


PATTERN = r"^(?P<severity>\w+) (?P<rule>\w+)@(?P<path>.+?)\((?P<line>\d+),(?P<column>\d+)\) (?P<message>.+)"  # noqa: E501
DOCUMENTS = {
    "json": (
        lambda found: json.dumps({"at": 1.5, "out": {"results": [*map(entry, found)]}}, indent=1),
        {"format": "json", "key": "out.results"},
    ),
    "sarif": (
        lambda found: sarif(*({"results": [*map(result, it)]} for it in (found[:1], found[1:]))),
        {"format": "sarif"},
    ),
    "checkstyle": (checkstyle, {"format": "checkstyle"}),
}
GUESSED = {
    **DOCUMENTS,
    "json-lines": (each(lambda it: json.dumps(entry(it))), {"format": "json-lines"}),
    "trailing rule": (each(str), {"format": "text"}),
    "rule after the severity": (
        each(lambda it: f"./{it.file}:{it.line}:{it.column}: {it.severity}[{it.kind}] {it.name}"),
        {"format": "text"},
    ),
    "blocks": (
        each(
            lambda it: (
                f"{it.severity}[{it.kind}]: {it.name}\n --> {it.file}:{it.line}:{it.column}\n"
            )
        ),
        {"format": "text"},
    ),
}
WRITERS = {
    **GUESSED,
    "bare JSON lines": (GUESSED["json-lines"][0], {}),
    "bare text": (each(str), {}),
    "pattern": (
        each(lambda it: f"{it.severity} {it.kind}@{it.file}({it.line},{it.column}) {it.name}"),
        {"pattern": PATTERN},
    ),
}
MESSAGES = st.text("ab1 :[]()\"'<&{}\\é😀", min_size=1, max_size=20).map(str.strip).filter(bool)
FOUND = st.lists(
    st.builds(
        Diagnostic,
        file=st.sampled_from(FILES),
        line=st.integers(1, 10**6),
        column=st.integers(1, 200),
        kind=st.sampled_from(["E501", "arg_type", "nullPointer"]),
        name=MESSAGES,
        severity=st.sampled_from(["error", "warning"]),
    ),
    max_size=4,
)


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(found=FOUND, line_end=st.sampled_from(["\n", "\r\n"]))
def test_what_was_written_is_read_back_between_a_banner_and_a_summary(name, found, line_end):
    write, keys = WRITERS[name]
    text = f"tool 1.0\n{write(found)}\n\x1b[1mFound {len(found)} errors in 0.2s\x1b[0m\n"
    assert read(text.replace("\n", line_end), **keys) == found


@pytest.mark.parametrize("name", GUESSED)
@settings(max_examples=8)
@given(found=FOUND.filter(bool))
def test_the_format_is_found(name, found):
    write, keys = GUESSED[name]
    guessed = guess(lines(write(found)), DiagnosticsTable(file="out"), PLACES)
    assert keys.items() <= guessed.keys.items()
    assert read(write(found), **guessed.keys) == found


@pytest.mark.parametrize("name", DOCUMENTS)
@quick
@given(found=FOUND, share=st.floats(0, 1, exclude_max=True))
def test_a_document_that_is_cut_off_gives_no_count(name, found, share):
    write, keys = DOCUMENTS[name]
    text = write(found)
    assert "line " in str(refusal(text[: max(int(len(text) * share), 6)], **keys))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a.py", "2.1.0", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(
                ["message", "text", "file", "line", "locations", "tool", "fix", "notes"]
            ),
            inner,
            max_size=3,
        )
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("table", [DiagnosticsTable, FactsTable])
@settings(max_examples=60)
@given(junk=JUNK, text=st.text('a.py:1 ^[]{}"<>-\n', max_size=30))
def test_any_output_is_read_or_refused(table, junk, text):
    outputs = (text, json.dumps(junk), json.dumps([junk]), sarif({"results": [junk]}), sarif(junk))
    for output in outputs:
        for chosen in (None, "json", "json-lines", "sarif", "checkstyle", "text"):
            try:
                encoded = list(reading(output, table, format=chosen).encoded())
            except NoFactsError:
                continue
            assert all(isinstance(json.loads(it.decode()), dict) for it in encoded)


@quick
@given(found=st.lists(FOUND, max_size=40).map(lambda it: sum(it, [])), held=st.integers(1, 300))  # noqa: RUF017
def test_sorting_through_files_gives_the_order_of_the_fields(found, held):
    parsed = reading(each(str)(found))
    in_order = sorted_lines(parsed.encoded(), parsed.sort_key, held)
    assert [msgspec.json.decode(it, type=Diagnostic) for it in in_order] == sorted(
        found, key=lambda it: (it.file, it.line, it.column, it.kind, it.name, it.severity)
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.py:3: it is bad", "a.py:3: it is bad"),
        ("./a.py:3:1: E501 too long (82 > 79)", "a.py:3:1: too long (82 > 79) [E501]"),
        ("a.py:3:1: F401 [*] unused", "a.py:3:1: unused [F401]"),
        ("a.py:3:0: C0114: No doc (no-doc)", "a.py:3: No doc (no-doc) [C0114]"),
        ("a.py:3: No doc (no-doc)", "a.py:3: No doc [no-doc]"),
        ("a.py:3: no-doc: None here", "a.py:3: None here [no-doc]"),
        ("a.py:3:1:4:2: error: T1 is bad  [misc]", "a.py:3:1: error: T1 is bad [misc]"),
        ("a.py:3: too complex (12)", "a.py:3: too complex (12)"),
        (f"[WARN] {REPO}/a.py:3:1: Magic. [Magic]", "a.py:3:1: warn: Magic. [Magic]"),
        ("nofile:0:0: style: All of it [all]", "nofile: style: All of it [all]"),
        ("a.py: error: Found twice", "a.py: error: Found twice"),
        (
            "gen/new.py:1: in /job/home/x or /job/src/repo2",
            "gen/new.py:1: in {home}/x or /job/src/repo2",
        ),
    ],
)
def test_the_usual_form(line, expected):
    (found,) = read(f"Started at 12:30:45: now\n{line}\n")
    assert str(found) == expected
    assert bool(found.kind) == expected.endswith("]")


def test_notes_stay_with_their_diagnostic_and_a_wrapped_message_is_one():
    plain, pretty = (read((OUTPUTS / it).read_text()) for it in ("mypy.txt", "mypy-pretty.txt"))
    assert [(it.line, it.kind, len(it.notes)) for it in plain] == [
        (4, "import-not-found", 1),
        (8, "assignment", 0),
        (12, "", 0),
        (24, "call-overload", 3),
        (25, "call-arg", 0),
        (2, "annotation-unchecked", 0),
    ]
    assert [replace(it, notes=()) for it in pretty] == [replace(it, notes=()) for it in plain]


def test_carets_and_notes_about_other_lines_stay_too():
    found = read((OUTPUTS / "gcc.txt").read_text())
    assert [it.line for it in found] == [8, 6, 5, 2, 2, 2]
    assert [note.strip() for note in found[0].notes[:3]] == [
        "8 |     *p = twice(1, 2);",
        "|          ^~~~~",
        "a.c:2: note: declared here",
    ]


def test_a_rule_may_be_wrapped_alone_and_quoted_source_may_have_several_lines():
    text = "a.py:1: error: bad\n [r]\n    x\n    ^\na.py:2: E1 long\ns = '''\n\nerror: t\n^"
    assert [(str(it), len(it.notes)) for it in read(text)] == [
        ("a.py:1: error: bad [r]", 2),
        ("a.py:2: long [E1]", 3),
    ]


def test_a_block_keeps_its_inner_blocks_and_quoted_source_is_no_diagnostic():
    inner = ["  |", "info: defined here", " --> a.py:1:1", "help: remove it", "3 + b.py:1: c"]
    text = "\n".join(["E1 bad", " --> a.py:3:1", *inner, "", "a.py:4: E2 worse", "x.y:1: z", "^"])
    assert read(text) == [
        Diagnostic(file="a.py", line=3, column=1, kind="E1", name="bad", notes=tuple(inner)),
        Diagnostic(file="a.py", line=4, kind="E2", name="worse", notes=("x.y:1: z", "^")),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "All checks passed!",
        "tool 2.0\nat 2030-01-01T10:00:00\n3 files passed, 0 failed",
        "tool 2.0\nNo issues found.",
        "\n------\nYour code has been rated at 10.00/10\n",
        "Checking a.py ...\n1/1 files checked 100% done",
        '{"summary": {"errors": 0}, "duration": 0.3}',
    ],
)
def test_a_summary_alone_is_a_clean_project(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("\nsomething else", {}, 'in line 2: "something else". Text is read as'),
        ("Checking failed: no settings", {}, "does not fit its format in line 1"),
        ('{"errors": ["x"], "results": []}', {"key": "results"}, 'under "errors": "x"'),
        ("Found 2 errors", {}, 'in line 1: "Found 2 errors"'),
        ("bad thing in a.py\n0 errors", {}, 'in line 1: "bad thing in a.py"'),
        ("No results folder exists", {}, "does not fit its format in line 1"),
        ("a.py:1: E1 x\na.py:2: y", {"pattern": r": (?P<rule>E\d)"}, '2: y". Change pattern'),
        ("a.py:1: x", {"format": "json-lines"}, "Each diagnostic should be a JSON object"),
        ("a.py:1: x", {"format": "sarif"}, "Have the tool print SARIF"),
        ('[\n{"file": "a.py"}]', {}, 'starts a document in line 1: "[". Set format'),
        ('{"results": []}', {}, "does not fit its format in line 1"),
        ('{"file": "a.py", "message": "x"}\n{"file": "a', {}, "no whole JSON object in line 2"),
        ('{"where": "a.py", "what": "x", "time": 1}', {}, "does not fit its format in line 1"),
        ('{"where": "a.py", "message": "x"}', {}, "has no path in line 1"),
        ('{"file": "a.py", "rule": "r", "said": "x"}', {}, "has no message in line 1"),
        ('{"file": "a.py", "message": "x"}', {"rule": "cod"}, 'has "cod" in none of its entries'),
        ('{"found": []}', {"key": "results"}, 'Write key = "found"'),
        ("[[1]]", {"format": "json"}, "has an entry that is not an object: [1]"),
        ("[\n{},\n}\n]", {"format": "json"}, 'in line 3: "}"'),
        ("[]\n[]", {"format": "json"}, "is not one whole JSON document"),
        ("[" * 5000, {"format": "json"}, "is nested over"),
        ('{"results": []}', {"format": "sarif"}, "is not a SARIF 2.1 log"),
        ('<?xml version="1.0"?>\n<results/>', {"format": "checkstyle"}, "<results> in line 2"),
        (
            '<!DOCTYPE c [\n<!ENTITY a "b">]><checkstyle/>',
            {"format": "checkstyle"},
            "entity in line 2",
        ),
    ],
)
def test_what_does_not_fit_is_named_with_its_line_and_the_mend(text, keys, message):
    assert message in str(refusal(text, **keys))


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("a.py:1: x\nTraceback (most recent call last):\n  File", None),
        ("a.py:1: x\nIt broke\n\tat a.Main.run(Main.java:3)", None),
        ("a.py:1: x\nfatal: out of memory", None),
        ("tool: error: unrecognized arguments\n0 errors", None),
        ("a.py:1: error: bad syntax\nFound 1 error (errors prevented further checking)", None),
        ('{"error": "no settings", "time": 1}', None),
        ("[]\nError: gave up", "json"),
        (sarif({"results": [], "invocations": [{"executionSuccessful": False}]}), "sarif"),
        (sarif({"results": []}, {"results": None}), "SARIF"),
        ("<checkstyle><file><exception>x</exception></file></checkstyle>", "checkstyle"),
    ],
)
def test_a_tool_that_gave_up_has_failed(text, chosen):
    assert isinstance(refusal(text, format=chosen), ToolFailedError)


def test_lines_are_passed_over_with_a_note_or_skipped():
    parsed = reading("a.py:1: x\nwhat is this\n")
    assert len(list(parsed.encoded())) == 1
    assert parsed.remarks.note() == '1 line passed over, the first in line 2: "what is this"'
    assert read("error: no licence\nwhat is this", skip="licence|^what") == []


def test_entries_of_inner_lists_get_the_fields_of_their_file():
    text = json.dumps(
        [{"filePath": "a.py", "messages": [{"message": "x", "fix": {"b": 1, "a": 2}}]}]
    )
    assert read(text, key="[].messages") == [Diagnostic(file="a.py", name="x", fix='{"a":2,"b":1}')]


def test_sarif_may_refer_to_its_rules_and_files():
    place = {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 2}}}
    found = {"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, "locations": [place]}
    rule = {
        "id": "R1",
        "messageStrings": {"m": {"text": "{0} is {{bad}}"}},
        "defaultConfiguration": {"level": "error"},
    }
    run = {
        "results": [
            found | {"relatedLocations": [place | {"message": {"text": "here"}}]},
            found | {"kind": "pass"},
            found | {"suppressions": [{"kind": "inSource"}]},
        ],
        "tool": {"driver": {"rules": [rule]}},
        "artifacts": [{"location": {"uri": "b%20c.py", "uriBaseId": "SRC"}}],
        "originalUriBaseIds": {"SRC": {"uri": f"file://{REPO}/src/"}},
    }
    (only,) = read(sarif(run), format="sarif")
    assert (str(only), only.notes) == (
        "src/b c.py:2: error: x is {bad} [R1]",
        ("src/b c.py:2: here",),
    )


def test_facts_keep_their_other_fields_in_any_format():
    text = json.dumps([{"id": f"{REPO}/a.py::f", "name": "f", "calls": [{"to": "g", "ms": 1.5}]}])
    (fact,) = reading(text, FactsTable, format="json", name="id", ignore=["calls.ms"]).encoded()
    assert json.loads(fact) == {
        "name": "a.py::f",
        "id": "a.py::f",
        "own_name": "f",
        "calls": [{"to": "g"}],
    }
    pattern = r"(?P<name>\w+)\t(?P<path>\S+)\t(?P<line>\d+)\t(?P<scope>\w+)"
    (fact,) = reading("f\t./a.py\t3\tmain", FactsTable, pattern=pattern).encoded()
    assert json.loads(fact) == {"name": "f", "file": "a.py", "line": 3, "scope": "main"}


@pytest.mark.parametrize("key", ["pattern", "skip"])
def test_a_pattern_cannot_hang_a_job(monkeypatch, key):
    monkeypatch.setattr(patterns, "PATIENCE_S", 0.05)
    said = str(refusal("a" * 60 + "!", **{key: r"^(?P<message>(a|aa)+)$"}))
    assert f"took too long to match with {key}, at line 1" in said


@pytest.mark.parametrize("piece", [" ", "a", "a/", "a:", ":1", "^", "-", "1 ", "[a", ": note"])
def test_a_long_line_is_read_in_a_time_that_fits_its_length(piece):
    start, line = time.process_time(), piece * 200_000
    read(f"a.py:1: x {line}\nz{line}\n{line}z\n --> {line}\n")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rule": "a", "kind": "b"}, "two names of one key"),
        ({"mesage": "a"}, 'Did you mean "message"?'),
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": "(?P<message>(a{9999}){9999})"}, "are too large"),
        ({"pattern": "(?P<path>.*)"}, "needs a group for the message"),
        ({"pattern": "(?P<rule>.)(?P<lin>.)"}, 'Did you mean "line"?'),
        ({"pattern": "(?P<rule>.)", "format": "json"}, "pattern is for text"),
        ({"key": "a", "format": "sarif"}, 'needs format = "json"'),
        ({"line": "a", "format": "text"}, "paths into JSON mean nothing"),
        ({"ignore": ["colum"]}, 'Did you mean "column"?'),
    ],
)
def test_keys_that_make_no_sense_are_refused(keys, message):
    with pytest.raises(ValueError, match=message.replace("?", r"\?")):
        DiagnosticsTable(file="out", **keys)


def test_a_line_of_the_tools_own_files_is_no_part_of_a_note():
    places = Places(REPO, REPO, (), {"/opt/tool": "{build}"})
    note = f"/opt/tool/stubs/ast.pyi:1116:5: note: unlike {REPO}/a.py:3"
    assert places.text(note) == "{build}/stubs/ast.pyi: note: unlike a.py:3"
