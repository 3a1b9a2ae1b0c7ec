"""Attributes in templates are uses of Stimulus controllers."""

import random
from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, fixture_files, targets, write

CONTROLLER = """export default class {
  static targets = []; static classes = []; static values = { maxSize: 1 }; run() {}
}"""


@pytest.mark.parametrize(
    ("template", "used"),
    [
        ("<a data-action='keydown.enter->a-b#run:prevent x#run'>", ["default.run"]),
        ('%a{ "data-a-b-target" => "row" }', ["default.targets"]),
        ("f :data => { :controller => :other, a_b_target: 'row' }", ["default.targets"]),
        (
            'a data-controller="a a-b" data-a-b-max-size-value="1"',
            ["default", "default.values"],
        ),
        ('f data: { controller: "a-b", a_b_busy_class: name }', ["default", "default.classes"]),
        ("{{ stimulus_action('a_b', 'run') }}", ["default.run"]),
        ('<a data-controller="<%= f "a-b" %> a-b-#{x} {{ x }}a-b">', []),
        ('<!-- <a data-controller="a-b"> --><%# data: { action: "a-b#run" } %>', []),
        ('url_for(controller: "a-b", action: "a-b#run", data: { a: 1 })', []),
    ],
)
def test_spellings(tmp_path: Path, template: str, used: list[str]) -> None:
    facts = facts_of(tmp_path, {"controllers/a_b_controller.js": CONTROLLER, "a.erb": template})
    found = [fact["target"] for fact in facts if fact["file"] == "a.erb" and "target" in fact]
    assert [target.partition(":")[2] for target in found] == used


def test_the_nearest_controller_wins_and_a_tie_is_unresolved(tmp_path: Path) -> None:
    files = {f"{app}/controllers/x-controller.ts": CONTROLLER for app in "ab"}
    files |= dict.fromkeys(("b/views/v.twig", "v.twig"), '<a data-action="x#run">')
    expected = ["1 b/controllers/x-controller.ts:default.run"]
    assert targets(tmp_path, files, "b/views/v.twig") == expected
    assert targets(tmp_path, files, "v.twig") == []


def test_a_template_without_controllers_gives_no_facts(tmp_path: Path) -> None:
    files = {"a.html": '<a data-bs-target="#b" data-action="save" data-max-value="1">'}
    assert (facts_of(tmp_path, files), census_of(tmp_path)) == ([], {"a.html": "no_language"})


def test_damaged_templates(tmp_path: Path) -> None:
    chance, source = random.Random(0), fixture_files("stimulus")["app/views/index.html.erb"]
    cuts = [sorted(chance.sample(range(len(source)), 2)) for _ in range(100)]
    files = {f"{start}-{end}.erb": source[:start] + source[end:] for start, end in cuts}
    assert set(census_of(write(tmp_path, files)).values()) == {"parsed", "no_language"}
