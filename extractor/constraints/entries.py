"""Read components and rules from their tables, and check them against the repository's files."""

from __future__ import annotations

import posixpath
import re
from typing import get_args

from thrice.extractor.constraints.declarations import ComponentFact, RuleFact, RuleKind, selects
from thrice.extractor.constraints.tables import Table, suggestion
from thrice.extractor.sources.inventory import Inventory

_RULE_KINDS: tuple[RuleKind, ...] = get_args(RuleKind)


def read_selectors(table: Table, key: str, files: list[str]) -> dict[str, list[str]]:
    """Each selector in its plain spelling, with those of the files that it selects."""
    found = {}
    for written, line in table.texts(key).items():
        selector = posixpath.normpath(written.replace("\\", "/").strip("/"))
        found[selector] = [it for it in files if selects(selector, it)]
        if not found[selector]:
            among = " of the component" if key == "exclude" else ""
            table.note(
                line,
                f'"{written}" in `{key}` matches no file{among}.'
                " Paths start at the repository's root, and ignored files do not count.",
            )
    return found


class Entries:
    """Every component is read before any rule, since a rule may name one from another file."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._tests = {it.path: it.language.tests for it in inventory.sources}
        self._members: dict[str, set[str]] = {}
        self.components: dict[str, ComponentFact] = {}
        self.rules: list[RuleFact] = []

    def add_component(self, table: Table) -> None:
        table.allow_keys("name", "paths", "exclude", "external")
        name = table.text("name")
        if table.sound and ("paths" in table.values) == ("external" in table.values):
            table.refuse(table.line, "give it either `paths` or `external`.")
        paths = read_selectors(table, "paths", self._inventory.files)
        members = set[str]().union(*paths.values())
        exclude = read_selectors(table, "exclude", list(members))
        external = table.texts("external")
        for package, line in external.items():
            if "*" in package:
                table.refuse(line, f'"{package}" has a `*`. Name the package; its parts count too.')
        kept = members.difference(*exclude.values())
        if members and not kept:
            table.note(table.values["exclude"].line, "`exclude` leaves no file. Narrow it.")
        self._members.setdefault(name, kept)
        if table.sound:
            self.components[name] = ComponentFact(
                "component", *_place(table), name, tuple(paths), tuple(exclude), tuple(external)
            )

    def add_rule(self, table: Table) -> None:
        table.allow_keys("name", "reason", "from", *_RULE_KINDS, "include_tests")
        kinds = [it for it in _RULE_KINDS if it in table.values]
        if len(kinds) > 1 or (table.sound and not kinds):
            table.refuse(
                table.line, "give it one of `layers`, `forbid`, `allow_only` and `no_cycles`."
            )
        name, reason = table.text("name"), " ".join(table.text("reason").split())
        sources, include_tests = self._names(table, "from"), table.flag("include_tests")
        tiers = tuple(self._names(table, "layers", at) for at in range(len(table.items("layers"))))
        lists = [self._names(table, it) for it in kinds if it != "layers"]
        if len(kinds) != 1:
            return
        if kinds[0] in ("forbid", "allow_only") and "from" not in table.values:
            table.refuse(table.line, "`from` is missing. Name the components that it limits.")
        elif kinds[0] in ("layers", "no_cycles") and "from" in table.values:
            table.refuse(table.values["from"].line, f"`{kinds[0]}` takes no `from`. Remove it.")
        components = lists[0] if lists else ()
        rule = RuleFact(
            "rule",
            *_place(table),
            name,
            kinds[0],
            reason,
            sources,
            components,
            tiers,
            include_tests,
        )
        # A component that is declared with a mistake has been reported already.
        if table.sound and all(it in self.components for it in rule.named()):
            self._check_meaning(table, rule)
            if table.sound:
                self.rules.append(rule)

    def _names(self, table: Table, key: str, at: int | None = None) -> tuple[str, ...]:
        if key == "allow_only" and not table.items(key):
            return ()
        names = table.texts(key, None if at is None else table.items(key)[at])
        for name, line in names.items():
            if name not in self._members:
                known = [it for it in self._members if it]
                table.refuse(line, f'there is no component "{name}". {suggestion(name, known)}')
        return tuple(names)

    def _check_meaning(self, table: Table, rule: RuleFact) -> None:
        """A rule that has two readings, or that nothing could breach, is a mistake."""
        line, governed = table.values[rule.rule_kind].line, rule.governed()
        if rule.rule_kind != "allow_only" and len(rule.named()) < 2:
            table.refuse(line, "nothing can breach it. Name two components or more.")
        for name in rule.named():
            is_forbidden = rule.rule_kind == "forbid" and name not in governed
            if self.components[name].external and not is_forbidden:
                table.refuse(line, f'"{name}" is `external`, so only `forbid` can name it.')
            if governed.count(name) > 1:
                table.refuse(line, f'"{name}" is in two layers. Remove one.')
            if name in governed and not rule.include_tests and self._is_only_tests(name):
                table.note(line, f'"{name}" holds only tests. Set `include_tests` to judge them.')
        for one, other in rule.told_apart():
            if one != other and (shared := self._members[one] & self._members[other]):
                table.refuse(
                    line,
                    f'{min(shared)} is in both "{one}" and "{other}".'
                    " Take it out of one, with `exclude`.",
                )

    def _is_only_tests(self, name: str) -> bool:
        sources = self._members[name] & self._tests.keys()
        return bool(sources) and all(re.search(self._tests[it], it) for it in sources)


def _place(table: Table) -> tuple[str, str, int]:
    return "toml" if table.file.endswith(".toml") else "markdown", table.file, table.line
