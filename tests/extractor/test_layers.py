"""Architectures are named on evidence, and violations are the uses that point outward."""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from msgspec import Struct, structs

from tests.extractor.support import Files, outputs, write
from tests.extractor.surveying import add_stored_facts
from thrice.extractor.commands.cli import main
from thrice.extractor.indexing.index import current_facts, index
from thrice.extractor.layers import report
from thrice.extractor.layers.detection import detect
from thrice.extractor.layers.survey import Survey
from thrice.extractor.layers.taxonomy import Taxonomy, load_taxonomies
from thrice.extractor.model.facts import ImportFact, ModuleFact
from thrice.extractor.sources.inventory import take_inventory

Capture = pytest.CaptureFixture[str]
ROOT = Path(__file__).parents[2]

RAILS = {
    "Gemfile": 'gem "rails"\n',
    "app/controllers/posts_controller.rb": "class PostsController\n  LIMIT = 1\n"
    "  def show = Post.new\nend\n",
    "app/models/post.rb": "class Post\n  def size = PostsController::LIMIT\nend\n",
}
NEXT = {
    "package.json": '{"dependencies": {"next": "15"}}',
    "app/page.ts": 'import { Button } from "../components/button"\nexport const title = Button\n',
    "components/button.ts": "export const Button = 1\n",
}
ANDROID = {
    "app/build.gradle": "plugins { id 'com.android.application' }\n",
    "app/src/main/java/a/ui/Home.java": "package a.ui;\nclass Home { a.domain.Load load; }\n",
    "app/src/main/java/a/domain/Load.java": "package a.domain;\nimport a.data.Store;\n"
    "public class Load { Store store; }\n",
    "app/src/main/java/a/data/Store.java": "package a.data;\npublic class Store {}\n",
}
HEXAGONAL = {
    "shop/__init__.py": "",
    "shop/adapters/db.py": "from shop.domain.order import Order\n",
    "shop/application/pay.py": "from shop.domain.order import Order\n",
    "shop/domain/order.py": "class Order: ...\n",
}


def under(folder: str, files: Files) -> dict[str, str | bytes]:
    return {f"{folder}/{path}": content for path, content in files.items()}


def report_of(repo: Path, files: Files, known: list[Taxonomy] | None = None) -> report.Report:
    facts, inventory = current_facts(str(write(repo, files))), take_inventory(bytes(repo))
    survey = Survey(inventory.files, inventory.manifests, known)
    add_stored_facts(survey, facts)
    return detect(survey)


def summary(found: report.Report) -> list[str]:
    return [
        *(
            f"{it.pattern} in {it.root}: {' > '.join(map(', '.join, it.order))}"
            for it in found.architectures
        ),
        *(f"{it.file}:{it.line} {it.target}" for it in found.violations),
    ]


def violations_in_findings(repo: Path) -> list[dict[str, Any]]:
    index(str(repo), cpus=1)
    findings = json.loads(outputs(repo)[1])["findings"]
    return [it for it in findings if it["kind"] == "layer_violation"]


SPRING = "import org.springframework.stereotype."
APPLICATIONS: dict[str, tuple[Files, list[str]]] = {
    "rails-mvc": (
        RAILS,
        [
            "rails-mvc in .: controller > model",
            "app/models/post.rb:2 app/controllers/posts_controller.rb",
        ],
    ),
    "nextjs": (
        {**NEXT, "lib/seo.ts": 'import { title } from "../app/page"\n'},
        ["nextjs in .: pages > components > lib", "lib/seo.ts:1 app/page.ts"],
    ),
    "android-clean": (ANDROID, ["android-clean in app: ui > domain > data"]),
    "hexagonal": (
        {**HEXAGONAL, "shop/domain/tax.py": "import shop.adapters.db\n"},
        [
            "hexagonal in .: adapter > application > domain",
            "shop/domain/tax.py:1 shop/adapters/db.py",
        ],
    ),
    "django": (
        {
            "blog/__init__.py": "",
            "blog/views.py": "from .models import Post\ndef show(): ...\n",
            "blog/models.py": "from django.db import models\nclass Post:\n"
            "    def url(self):\n        from .views import show\n",
        },
        ["django in .: views > models", "blog/models.py:4 blog/views.py"],
    ),
    "spring-layered": (
        {
            "pom.xml": "<project>spring-boot</project>",
            "src/a/PetController.java": f"package a;\n{SPRING}Controller;\n"
            "class PetController { Pets pets; }\n",
            "src/a/Pets.java": f"package a;\n{SPRING}Service;\nclass Pets {{ PetController c; }}\n",
        },
        ["spring-layered in .: controller > service", "src/a/Pets.java:3 src/a/PetController.java"],
    ),
    "dotnet-clean": (
        {
            **{f"src/S.{it}/S.{it}.csproj": "<Project/>" for it in ("Domain", "Infrastructure")},
            "src/S.Web/S.Web.csproj": '<Project><ProjectReference Include="../S.Domain/S.Domain.'
            'csproj"/></Project>',
            "src/S.Web/Infrastructure/Api.cs": "namespace S;\nclass Api { Order order; }\n",
            "src/S.Infrastructure/Db.cs": "namespace S;\npublic class Db {}\n",
            "src/S.Domain/Order.cs": "namespace S;\npublic class Order {}\n",
        },
        ["dotnet-clean in src: api > infrastructure > domain"],
    ),
    "go-standard": (
        {
            "go.mod": "module x.org/m\n",
            "cmd/flags/flags.go": "package flags\n",
            "internal/db/db.go": 'package db\nimport _ "x.org/m/cmd/flags"\n',
        },
        ["go-standard in .: cmd > internal", "internal/db/db.go:2 cmd/flags/flags.go"],
    ),
    "php-layered": (
        {
            "artisan": "",
            "app/Http/Controllers/Home.php": "<?php\nnamespace App;\nclass Home {}\n",
            "app/Models/User.php": "<?php\nnamespace App;\nclass User extends Home {}\n",
        },
        [
            "php-layered in .: controller > data",
            "app/Models/User.php:3 app/Http/Controllers/Home.php",
        ],
    ),
    "nuxt": (
        {
            "nuxt.config.ts": "",
            "pages/index.vue": "",
            "composables/user.ts": "export const user = 1\n",
            "utils/name.ts": 'import "../composables/user"\n',
        },
        ["nuxt in .: pages > composables > utils", "utils/name.ts:1 composables/user.ts"],
    ),
    "vue-layered": (
        {
            "package.json": '{"dependencies": {"vue": "3"}}',
            "src/views/Home.vue": "",
            "src/components/Card.vue": "",
            "src/store/user.js": 'import "../components/Card.vue"\n',
        },
        [
            "vue-layered in .: views > components > store",
            "src/store/user.js:1 src/components/Card.vue",
        ],
    ),
    "sveltekit": (
        {
            "package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
            "src/routes/+page.js": "",
            "src/lib/api.js": 'import "../routes/+page.js"\n',
        },
        ["sveltekit in .: routes > lib", "src/lib/api.js:1 src/routes/+page.js"],
    ),
    "angular-layered": (
        {
            "angular.json": "{}",
            "src/pages/chat.ts": 'import { Component } from "@angular/core"\n',
            "src/pages/replies.ts": "",
            "src/pages/chat.service.ts": 'import "./replies"\nimport "./chat"\n',
        },
        ["angular-layered in .: pages > services", "src/pages/chat.service.ts:2 src/pages/chat.ts"],
    ),
    "ember-octane": (
        {
            "ember-cli-build.js": "",
            "app/routes/index.js": "",
            "app/models/user.js": 'import "../routes/index"\n',
        },
        ["ember-octane in .: route > model", "app/models/user.js:1 app/routes/index.js"],
    ),
    "ios-clean": (
        {
            "App.xcodeproj/project.pbxproj": "",
            **{f"App/{it}/A{it}.swift": "" for it in ("Presentation", "Data", "Domain")},
        },
        ["ios-clean in .: ui > data > domain"],
    ),
}


@pytest.mark.parametrize("name", [it.name for it in load_taxonomies()])
def test_each_taxonomy_is_named_and_held(name: str, tmp_path: Path) -> None:
    files, expected = APPLICATIONS[name]
    found = report_of(tmp_path, files)
    assert (found.pattern, summary(found)) == (name, expected)
    assert [it["id"] for it in violations_in_findings(tmp_path)] == [
        it.id for it in found.violations
    ]


NOT_APPLICATIONS: dict[str, Files] = {
    "folders without the framework": {**RAILS, "Gemfile": 'gem "sinatra"\n'},
    "the framework without layers": {"Gemfile": 'gem "rails"\n', "lib/a.rb": ""},
    "the framework itself": {**RAILS, "railties/lib/rails/application.rb": ""},
    "a library's example": {
        **under("examples/blog", NEXT),
        **{f"src/{it}.ts": "" for it in "abc"},
    },
    "a test's fixture": under("test/dummy", RAILS),
    "a small part": {**under("tool", NEXT), **{f"src/m{it}.ts": "" for it in range(30)}},
    "names without dependencies": dict.fromkeys(HEXAGONAL, ""),
    "dependencies that point outward": {
        **dict.fromkeys(HEXAGONAL, ""),
        "shop/domain/order.py": "import shop.adapters.db\n",
    },
    "a reusable Django app": {
        **APPLICATIONS["django"][0],
        "setup.cfg": "[metadata]\nclassifiers = Framework :: Django\n",
    },
    "an Android library": {**ANDROID, "app/build.gradle": "plugins { id 'com.android.library' }"},
    "a Go library with a command": {
        **APPLICATIONS["go-standard"][0],
        **{f"{it}.go": "package m\n" for it in "abc"},
    },
    "a component library": {**NEXT, "package.json": '{"peerDependencies": {"next": "15"}}'},
    "a library for rings": {
        **HEXAGONAL,
        "pyproject.toml": 'classifiers = ["Topic :: Software Development :: Libraries"]',
    },
    "no source": {"README.md": ""},
}


@pytest.mark.parametrize("case", NOT_APPLICATIONS)
def test_nothing_is_named_without_evidence(case: str, tmp_path: Path, capsys: Capture) -> None:
    assert main(["arch", str(write(tmp_path, NOT_APPLICATIONS[case])), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "pattern": None,
        "architectures": [],
        "violations": [],
    }


def test_a_back_end_beside_a_front_end(tmp_path: Path, capsys: Capture) -> None:
    repo = write(tmp_path, {**RAILS, "app/jobs/mail.rb": "", **under("web", NEXT)})
    assert main(["arch", str(repo)]) == 0
    assert capsys.readouterr().out == (
        "rails-mvc in .\n"
        "  order: controller (1) > model (1), job (1)\n"
        "  evidence: Gemfile names rails\n"
        "  evidence: 3 of 3 source files are in its layers\n"
        "  evidence: 1 of 2 dependencies between tiers point inward\n"
        "nextjs in web\n"
        "  order: pages (1) > components (1)\n"
        "  evidence: web/package.json names next\n"
        "  evidence: 2 of 2 source files are in its layers\n"
        "  evidence: 1 of 1 dependencies between tiers point inward\n"
        "app/models/post.rb:2 (model) uses PostsController of "
        "app/controllers/posts_controller.rb (controller)\n"
        "violations: 1\n"
    )


def test_a_missing_repository_is_an_error(tmp_path: Path, capsys: Capture) -> None:
    assert main(["arch", str(tmp_path / "absent"), "--json"]) == 2
    assert str(tmp_path / "absent") in json.loads(capsys.readouterr().out)["error"]


def test_a_finding_keeps_its_id_when_lines_move(tmp_path: Path) -> None:
    model, controller = "app/models/post.rb", "app/controllers/posts_controller.rb"
    for blank in (0, 3):
        report_of(tmp_path, {**RAILS, model: "\n" * blank + RAILS[model]})
        step = {"source": model, "target": controller, "file": model, "line": 2 + blank}
        assert violations_in_findings(tmp_path) == [
            {
                "id": report.violation_id(model, controller),
                "kind": "layer_violation",
                "members": [model, controller],
                "witness": [step],
            }
        ]


def test_tests_are_no_violations(tmp_path: Path) -> None:
    files = {**NEXT, "components/button.test.ts": 'import "../app/page"\n'}
    assert summary(report_of(tmp_path, files)) == ["nextjs in .: pages > components"]


def test_a_shared_namespace_is_no_dependency_but_a_mixin_is(tmp_path: Path) -> None:
    files = {
        "Gemfile": 'gem "rails"\n',
        "app/controllers/shop/a_controller.rb": "module Shop\n  class AController; end\nend\n",
        "app/helpers/prices.rb": "module Prices; end\n",
        "app/models/shop/cart.rb": "module Shop\n  class Cart; end\nend\n",
        "app/models/user.rb": "class User\n  include Prices\n  def cart = Shop::Cart.new\nend\n",
    }
    assert summary(report_of(tmp_path, files)) == [
        "rails-mvc in .: controller, view > model",
        "app/models/user.rb:2 app/helpers/prices.rb",
    ]


def test_a_path_may_have_a_colon(tmp_path: Path) -> None:
    files = {path.replace("posts_", "a:b_"): content for path, content in RAILS.items()}
    assert summary(report_of(tmp_path, files))[1:] == [
        "app/models/post.rb:2 app/controllers/a:b_controller.rb"
    ]


def test_an_inverted_order_turns_sound_code_into_violations(tmp_path: Path) -> None:
    inverted = [structs.replace(it, order=it.order[::-1]) for it in load_taxonomies()]
    folder = "app/src/main/java/a"
    assert summary(report_of(tmp_path, ANDROID, inverted)) == [
        "android-clean in app: data > domain > ui",
        f"{folder}/domain/Load.java:2 {folder}/data/Store.java",
        f"{folder}/ui/Home.java:2 {folder}/domain/Load.java",
    ]


@pytest.mark.parametrize(
    ("count", "order", "violations"), [(4, "ui > domain > data", 4), (5, "ui > data > domain", 0)]
)
def test_android_follows_a_domain_that_plainly_is_innermost(
    count: int, order: str, violations: int, tmp_path: Path
) -> None:
    files = {
        **ANDROID,
        "app/src/main/java/a/domain/Load.java": "package a.domain;\npublic interface Load {}\n",
        **{
            f"app/src/main/java/a/data/D{it}.java": "package a.data;\n"
            f"class D{it} implements a.domain.Load {{}}\n"
            for it in range(count)
        },
    }
    heading, *rest = summary(report_of(tmp_path, files))
    assert (heading, len(rest)) == (f"android-clean in app: {order}", violations)


@pytest.mark.parametrize("seed", range(20))
def test_violations_are_exactly_the_imports_that_point_outward(seed: int) -> None:
    tiers = {"app": 0, "components": 1, "hooks": 2, "services": 2, "lib": 3}
    paths = sorted(f"{folder}/{name}.ts" for folder in tiers for name in "abc")
    chance = random.Random(seed)
    pairs = sorted({(chance.choice(paths), chance.choice(paths)) for _ in range(40)})
    survey = Survey([*paths, "next.config.js"], {})
    for path in chance.sample(paths, len(paths)):
        imports = [
            ImportFact("import", "typescript", path, 1, target, "resolved", target)
            for source, target in pairs
            if source == path
        ]
        survey.add(ModuleFact("module", "typescript", path, 1, path, "."), imports)
    assert [(it.file, it.target) for it in detect(survey).violations] == [
        (source, target)
        for source, target in pairs
        if tiers[source.partition("/")[0]] > tiers[target.partition("/")[0]]
    ]


def test_taxonomies_name_only_what_exists() -> None:
    names = {it.name for it in load_taxonomies()}
    for it in load_taxonomies():
        used = {layer for group in (*it.order, *it.requires, it.may_swap) for layer in group}
        parts = {part for rule in it.rules for part in (*rule.paths, *rule.within)}
        assert used - {*(rule.layer for rule in it.rules), *it.rings.values()} == set(), it.name
        assert set(it.replaces) - names == set(), it.name
        assert parts == {part.lower() for part in parts}, it.name


def test_the_manual_has_every_key_and_order() -> None:
    page = (ROOT / "docs/graph/layers.md").read_text(encoding="utf-8")
    records: list[type[Struct]] = [report.Report, report.Architecture, report.Violation]
    wanted = [f"`{field}`" for record in records for field in record.__struct_fields__]
    wanted += [
        f"| `{it.name}` | {' > '.join(map(', '.join, it.order))} |" for it in load_taxonomies()
    ]
    assert [text for text in wanted if text not in page] == []


def test_a_library_is_indexed_without_loading_detection(tmp_path: Path) -> None:
    script = (
        "import sys; from thrice.extractor.indexing.index import index; "
        "index(sys.argv[1], cpus=1); "
        "print([it for it in sys.modules if it.endswith('layers.detection')])"
    )
    command = [sys.executable, "-c", script, str(write(tmp_path, {"lib/a.py": "x = 1\n"}))]
    assert subprocess.check_output(command, text=True) == "[]\n"
