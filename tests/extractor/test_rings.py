"""Rings are found by general words and by the direction of dependencies, in any language."""

import random
from collections.abc import Callable, Mapping
from pathlib import Path

import pytest

from tests.extractor.support import Files
from tests.extractor.test_layers import report_of, summary
from thrice.extractor.layers.vocabulary import folder_meaning

# For each type: its folder, whether it is an interface, what it implements, and what it uses.
Design = Mapping[str, tuple[str, bool, str, tuple[str, ...]]]


def design(domain: str, logic: str, interface: str, adapter: str, handler: str) -> Design:
    """The logic uses the interface of its storage, wherever that lies."""
    return {
        "Order": (domain, False, "", ()),
        "Orders": (interface, True, "", ("Order",)),
        "Pay": (logic, False, "", ("Order", "Orders")),
        "Table": (adapter, False, "Orders", ("Order",)),
        "Form": (handler, False, "", ("Pay",)),
    }


def typescript(types: Design) -> Files:
    files = {}
    for name, (folder, is_interface, base, used) in types.items():
        up = "../" * (folder.count("/") + 1)
        lines = [f"import {{ {it} }} from '{up}{types[it][0]}/{it}'" for it in (*used, base) if it]
        head = f"{'interface' if is_interface else 'class'} {name}" + f" implements {base}" * bool(
            base
        )
        fields = "; ".join(f"{it.lower()}: {it}" for it in used)
        files[f"{folder}/{name}.ts"] = "\n".join([*lines, f"export {head} {{ {fields} }}"])
    return files


def java(types: Design) -> Files:
    def package(name: str) -> str:
        return "com.acme." + types[name][0].replace("/", ".").replace("-", "_")

    files = {"pom.xml": "<project/>"}
    for name, (folder, is_interface, base, used) in types.items():
        lines = [f"import {package(it)}.{it};" for it in (*used, base) if it]
        head = f"{'interface' if is_interface else 'class'} {name}" + f" implements {base}" * bool(
            base
        )
        fields = " ".join(f"{it} {it.lower()} = null;" for it in used)
        text = "\n".join([f"package {package(name)};", *lines, f"public {head} {{ {fields} }}"])
        files[f"src/main/java/com/acme/{folder}/{name}.java"] = text
    return files


ALL = "hexagonal in .: handler > adapter > application"
DESIGNS = {
    "by names": (("domain", "application", "domain", "infrastructure", "presentation"), ALL),
    "Clean": (("entities", "use-cases", "use-cases", "gateways", "controllers"), ALL),
    "ports": (("core/model", "core/service", "core/ports", "adapters/db", "adapters/http"), ALL),
    "in and out": (("model", "application", "application", "adapter/out", "adapter/in"), ALL),
    "in modules": (("a-domain", "a-application", "a-domain", "a-persistence", "a-web"), ALL),
    "inside a folder called api": (
        ("api/domain", "api/usecases", "api/domain/repositories", "api/infra", "api/rest"),
        ALL,
    ),
    "by direction alone": (("models", "services", "services", "storage", "web"), ALL),
    "with logic that no word names": (("domain", "billing", "billing", "mysql", "rest"), ALL),
    "with an adapter that no word names": (("domain", "usecase", "domain", "stripe", "rest"), ALL),
    "with the port among its adapters": (("entity", "usecase", "repo", "repo", "http"), ALL),
    "layers, not rings": (("models", "services", "storage", "storage", "web"), None),
    "layers over a domain": (("domain", "service", "repository", "repository", "web"), None),
    "a core with plug-ins": (("core", "core", "core", "drivers", "cli"), None),
}


@pytest.mark.parametrize("language", [typescript, java])
@pytest.mark.parametrize("name", DESIGNS)
def test_a_design_is_named_by_its_words_and_its_direction(
    tmp_path: Path, name: str, language: Callable[[Design], Files]
) -> None:
    folders, expected = DESIGNS[name]
    found = summary(report_of(tmp_path, language(design(*folders))))
    assert [it.removesuffix(" > domain").removesuffix(", port") for it in found] == [
        expected
    ] * bool(expected)


@pytest.mark.parametrize("name", [name for name, (_, label) in DESIGNS.items() if label])
def test_a_use_of_an_adapter_from_inside_is_a_violation_or_ends_the_name(
    tmp_path: Path, name: str
) -> None:
    types = dict(design(*DESIGNS[name][0]))
    # Enough sound dependencies that one stray import leaves the design what it is.
    types |= {f"Form{it}": types["Form"] for it in range(6)}
    types |= {f"Table{it}": types["Table"] for it in range(6)}
    types["Tax"] = (types["Order"][0], False, "", ("Table",))
    found = report_of(tmp_path, typescript(types))
    pairs = [(Path(it.file).stem, Path(it.target).stem) for it in found.violations]
    # A folder that only its users placed has no place once the domain is among them.
    is_unplaced = name == "with an adapter that no word names"
    assert pairs == ([] if is_unplaced else [("Tax", "Table")])


def test_dependencies_say_what_an_ambiguous_folder_is(tmp_path: Path) -> None:
    types = dict(design("domain", "application", "interfaces", "infrastructure", "ports"))
    types["Page"] = types["Form"]
    [found] = report_of(tmp_path, typescript(types)).architectures
    assert found.layers == {"adapter": 1, "application": 1, "domain": 1, "handler": 2, "port": 1}
    assert found.violation_count == 0


def test_the_place_of_an_application_changes_nothing(tmp_path: Path) -> None:
    chance = random.Random(0)
    outer = ("src", "app", "api", "application", "server", "core", "shop", "services/billing")
    for number in range(20):
        folders, expected = DESIGNS[chance.choice(list(DESIGNS))]
        above = "/".join(chance.sample(outer, 2))
        files = typescript(design(*(f"{above}/{it}" for it in folders)))
        found = report_of(tmp_path / str(number), files)
        assert (found.pattern, found.violations) == (expected and "hexagonal", ()), (above, folders)


def test_a_large_front_end_and_vendored_code_do_not_hide_a_back_end(tmp_path: Path) -> None:
    others = {f"{folder}/m{it}.js": "" for it in range(30) for folder in ("site", "vendor/x")}
    files = {**java(design(*DESIGNS["by names"][0])), **others}
    assert report_of(tmp_path, files).pattern == "hexagonal"


@pytest.mark.parametrize(
    ("name", "ring"),
    [
        ("UseCases", "application"),
        ("use_cases", "application"),
        ("DataLayer", "adapter"),
        ("order-domain-core", "domain"),
        ("billing_infrastructure", "adapter"),
        ("Repositories", "adapter"),
        ("DomainEvents", None),
        ("billing-service", None),
        ("inbound_email", None),
        ("applications", None),
        ("", None),
    ],
)
def test_a_folders_name_is_read_as_words(name: str, ring: str | None) -> None:
    meaning = folder_meaning(name)
    assert (meaning and meaning.rings[0]) == ring
