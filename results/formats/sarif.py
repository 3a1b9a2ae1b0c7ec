"""The results of a SARIF 2.1 log."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

import ijson

from thrice.results.formats.documents import events_of, items_at, require_shallow
from thrice.results.formats.entries import as_json, found_at
from thrice.results.formats.fact_lines import Lines, NoFactsError
from thrice.results.formats.places import Places
from thrice.results.formats.remarks import ToolFailedError, shows
from thrice.results.formats.text import Fields
from thrice.results.support.text import excerpt

_RESULT = "runs.item.results.item"
# All else that a run holds can be as large as its results, and is not needed.
_NEEDED = re.compile(
    r"(?:version|runs(?:\.item(?:\.results|\.(?:tool|invocations|originalUriBaseIds)(?:\..*)?"
    r"|\.artifacts(?:\.item(?:\.location(?:\..*)?)?)?)?)?)?"
)


def read_sarif(lines: Lines, places: Places) -> Iterator[Fields]:
    require_shallow(lines)
    log, counts = _without_results(lines)
    runs = _list(log, "runs")
    if not runs or not _text(log, "version").startswith("2."):
        start = next(shows(*it) for it in enumerate(lines(), 1) if not it[1].isspace())
        raise NoFactsError(
            f"is not a SARIF 2.1 log with a run in it. It starts {start}. Have the tool write that "
            'version, or for other JSON, set format = "json"'
        )
    results = items_at(lines, _RESULT)
    for number, fields in enumerate(runs):
        run = _Run(fields, places)
        yield from run.troubles()
        for result in islice(results, counts[number]):
            if _is_a_finding(result):
                yield run.read(result)


def _without_results(lines: Lines) -> tuple[object, Counter[int]]:
    """A run's rules may come after its results, so they are read first. Also counts the results."""
    builder, counts, run = ijson.ObjectBuilder(), Counter[int](), -1
    for prefix, event, value in events_of(lines):
        if prefix.startswith(_RESULT):
            if prefix == _RESULT and not event.startswith(("end_", "map_key")):
                counts[run] += 1
        elif _NEEDED.fullmatch(prefix):
            run += prefix == "runs.item" and not event.startswith(("end_", "map_key"))
            builder.event(event, value)
    return builder.value, counts


def _text(value: object, *paths: str) -> str:
    for path in paths:
        if isinstance(found := found_at(value, path), str | int):
            return str(found)
    return ""


def _list(value: object, path: str) -> list[Any]:
    return found if isinstance(found := found_at(value, path), list) else []


def _is_a_finding(result: object) -> bool:
    suppressed = any(
        _text(it, "status") in ("", "accepted") for it in _list(result, "suppressions")
    )
    is_gone = _text(result, "baselineState") == "absent"
    return not (suppressed or is_gone or _text(result, "kind") in ("pass", "notApplicable"))


class _Run:
    def __init__(self, run: object, places: Places) -> None:
        self._run, self._places = run, places
        tools = [found_at(run, "tool.driver"), *_list(run, "tool.extensions")]
        self._rules = {_text(it, "id"): it for tool in tools for it in _list(tool, "rules")}

    def troubles(self) -> Iterator[Fields]:
        """Raises if the run failed. What it says is wrong with its settings is a diagnostic."""
        for invocation in _list(self._run, "invocations"):
            errors, settings = (
                [it for it in _list(invocation, key) if _text(it, "level") == "error"]
                for key in ("toolExecutionNotifications", "toolConfigurationNotifications")
            )
            if errors or found_at(invocation, "executionSuccessful") is False:
                said = _text([*errors, *settings], "0.message.text") or "executionSuccessful: false"
                raise ToolFailedError(
                    f'says that its run failed: "{excerpt(said, 200)}". Fix the tool or its command'
                )
            yield from map(self.read, settings)
        if not isinstance(found_at(self._run, "results"), list):
            raise ToolFailedError(
                'has a run with no "results" list, which in SARIF means that the tool did not get '
                "as far as looking. Fix the tool or its command"
            )

    def read(self, result: object) -> Fields:
        name = _text(result, "ruleId", "rule.id", "descriptor.id")
        rule = self._rules.get(name) if name else self._rule_by_index(result)
        message = self._message(result, rule)
        if not message and not name and not isinstance(rule, dict):
            raise NoFactsError(
                f"has a result with no message: {excerpt(as_json(result), 200)}. SARIF 2.1 needs "
                'message.text. For other JSON, set format = "json"'
            )
        is_failure = _text(result, "kind") in ("", "fail")
        default = (_text(rule, "defaultConfiguration.level") or "warning") if is_failure else "none"
        first, *others = _list(result, "locations") or [None]
        fixes = _list(result, "fixes")
        return {
            **self._place(first),
            "kind": name or _text(rule, "id"),
            "name": message,
            "severity": _text(result, "level") or default,
            "notes": "\n".join(map(self._note, [*others, *_list(result, "relatedLocations")])),
            "fix": as_json(fixes).decode() if fixes else "",
        }

    def _rule_by_index(self, result: object) -> object:
        extension = _text(result, "rule.toolComponent.index")
        tool = f"tool.extensions.{extension}" if extension else "tool.driver"
        return found_at(self._run, f"{tool}.rules.{_text(result, 'ruleIndex', 'rule.index')}")

    def _message(self, result: object, rule: object) -> str:
        known_as = _text(result, "message.id")
        text = (
            _text(result, "message.text", "message.markdown")
            or _text(found_at(found_at(rule, "messageStrings"), known_as), "text")
            or _text(self._run, f"tool.driver.globalMessageStrings.{known_as}.text")
        )
        arguments = {f"{{{n}}}": str(it) for n, it in enumerate(_list(result, "message.arguments"))}
        if not text:
            return " ".join([known_as, *arguments.values()]).strip()
        if not arguments:
            return text
        words = {"{{": "{", "}}": "}", **arguments}
        return re.sub(r"\{\{|\}\}|\{\d+\}", lambda match: words.get(match[0], match[0]), text)

    def _place(self, location: object) -> Fields:
        physical = found_at(location, "physicalLocation")
        artifact = found_at(physical, "artifactLocation")
        if not _text(artifact, "uri"):
            artifact = found_at(self._run, f"artifacts.{_text(artifact, 'index')}.location")
        uri, seen = _text(artifact, "uri"), set()
        while (base := _text(artifact, "uriBaseId")) and base not in seen and ":/" not in uri:
            seen.add(base)
            artifact = found_at(found_at(self._run, "originalUriBaseIds"), base)
            uri = posixpath.join(_text(artifact, "uri"), uri)
        return {
            "path": uri if uri.startswith("file:/") else unquote(uri),
            "line": _text(physical, "region.startLine"),
            "column": _text(physical, "region.startColumn"),
        }

    def _note(self, location: object) -> str:
        place = self._place(location)
        said = _text(location, "message.text")
        return f"{self._places.path(place['path'])}:{place['line']}: {said}".rstrip()
