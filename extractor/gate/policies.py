"""Each kind of finding, and the name by which `--fail-on` knows it."""

from typing import Final

from msgspec import Struct


class Rule(Struct, frozen=True):
    policy: str
    title: str
    # A cycle is a regression when it grows, and anything else when its id is new.
    is_cycle: bool = False


CYCLES: Final = "cycles"
LAYERS: Final = "layers"
CONSTRAINTS: Final = "constraints"

RULES: Final = {
    "file_cycle": Rule(CYCLES, "Import cycle between files", is_cycle=True),
    "package_cycle": Rule(CYCLES, "Import cycle between packages", is_cycle=True),
    "layer_violation": Rule(LAYERS, "Import against the order of layers"),
    "constraint_breach": Rule(CONSTRAINTS, "Dependency that a rule forbids"),
    "constraint_cycle": Rule(CONSTRAINTS, "Cycle between components", is_cycle=True),
}
POLICIES: Final = tuple(dict.fromkeys(rule.policy for rule in RULES.values()))
