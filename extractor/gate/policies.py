"""Each kind of finding, and the name by which `--fail-on` knows it."""

from typing import Final

from msgspec import Struct


class Rule(Struct, frozen=True):
    policy: str
    title: str


CYCLES: Final = "cycles"

# A kind whose policy is not CYCLES is a regression when its id is new.
RULES: Final = {
    "file_cycle": Rule(CYCLES, "Import cycle between files"),
    "package_cycle": Rule(CYCLES, "Import cycle between packages"),
    "layer_violation": Rule("layers", "Import against the order of layers"),
}
POLICIES: Final = tuple(dict.fromkeys(rule.policy for rule in RULES.values()))
