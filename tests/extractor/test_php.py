"""PHP: names, Composer, traits, typed members, and damaged sources."""

from pathlib import Path

import pytest

from tests.extractor.support import (
    census_of,
    facts_of,
    imports_of,
    targets,
    uses_of,
)


def test_composer_chooses_between_files_and_tells_missing_from_external(tmp_path: Path) -> None:
    files = {
        "composer.json": """{"autoload": {"psr-4": {"App\\\\": ["src/"], "Dep\\\\": "vendor/dep"},
                                          "psr-0": {"Old_": "old"}}}""",
        "broken/composer.json": '{"autoload": {"psr-4": ',
        "a/copy.php": "<?php namespace App; class A {} class Old_B {}",
        "a/old.php": "<?php class Old_B {}",
        "src/A.php": "<?php namespace App; class A {}",
        "src/Sub/C.php": "<?php namespace App\\Sub; class C {}",
        "old/Old/B.php": "<?php class Old_B {}",
        "a/use.php": """<?php use App\\{A, Gone, Sub}; use Old_B; use Dep\\D;
require dirname(__DIR__) . '/src/A.php'; include 'old.php'; require __DIR__ . '/../vendor/x.php';
require 'gone.php'; require $any;""",
    }
    assert imports_of(tmp_path, files, "a/use.php") == {
        "App\\A": "src/A.php",
        "App\\Gone": "unresolved",
        "App\\Sub": "src/Sub",
        "Old_B": "old/Old/B.php",
        "Dep\\D": "external",
        "../src/A.php": "src/A.php",
        "./old.php": "a/old.php",
        "../vendor/x.php": "external",
        "./gone.php": "unresolved",
    }


def test_only_functions_and_constants_fall_back_to_the_global_namespace(tmp_path: Path) -> None:
    files = {
        "global.php": "<?php class C {} function f() {} function g() {} define('K', 1);",
        "lib.php": "<?php namespace A\\B; class D {} function h() {} function i() {}",
        "use.php": """<?php namespace A;
use A\\B as Alias; use function A\\B\\h as j, A\\B\\i;
function g() {}
f(K); new C;
g();
\\g();
j();
i();
Alias\\h(); new namespace\\B\\D;
h();""",
    }
    assert targets(tmp_path, files, "use.php") == [
        "4 global.php:f",
        "5 use.php:g",
        "6 global.php:g",
        "7 lib.php:h",
        "8 lib.php:i",
        "9 lib.php:h",
    ]
    assert targets(tmp_path, files, "use.php", "construction") == ["9 lib.php:D"]
    assert uses_of(tmp_path, files, "global.php:K") == ["use.php:4 value_use"]


def test_each_namespace_of_a_file_has_its_own_aliases(tmp_path: Path) -> None:
    source = "<?php namespace A { class C {} }\nnamespace B { use A\\C; }\nnamespace D { new C; }"
    assert uses_of(tmp_path, {"a.php": source}, "a.php:C") == ["a.php:2 import_use"]


def test_traits_come_between_a_class_and_its_parent(tmp_path: Path) -> None:
    source = """<?php
trait T { function f() {} function g() {} }
trait U { function g() {} }
class P { function f() {} }
class C extends P { use T, U { U::g insteadof T; T::g as h; f as protected i; }
  function x() { $this->f();
    parent::f();
    static::g();
    $this->h();
    $this->i(); } }"""
    assert targets(tmp_path, {"a.php": source}, "a.php") == [
        "6 a.php:T.f",
        "7 a.php:P.f",
        "8 a.php:U.g",
        "9 a.php:T.g",
        "10 a.php:T.f",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "function f(?A $a) { $a?->get(); }",
        "function f(int|A $a) { $a->get(); }",
        "function f(A ...$all) { $all[0]->get(); }",
        "$a = new A; function () use ($a) { $a->get(); };",
        "$a = new A; fn () => $a->get();",
        "try {} catch (A $a) { $a->get(); }",
        "$kind = A::class; (new $kind)->get();",
        "function f() { return new A; } f()->get();",
        "/** @param array<int, \\A> $all */ function f(array $all) { $all[0]->get(); }",
        "/** @var A $a */ $a = g(); $a->get();",
        "/** @return list<A> */ function f() {} foreach (f() as $k => $a) $a->get();",
        "class B { function __construct(private A $a) {} function f() { $this->a->get(); } }",
        "class B { static A $a; function a() {} function f() { self::$a->get(); } }",
        "class B { private $a; function f(A $a) { $this->a = $a; $this->a->get(); } }",
        "/** @property A $a */ class B { function f() { $this->a->get(); } }",
        "/** @method static A make() */ class B {} B::make()->get();",
        "class B { function me(): static {} } class C extends B { public A $a; }"
        " (new C)->me()->a->get();",
        "$a = new class extends A {}; $a->get();",
    ],
)
def test_a_method_is_found_through_types(tmp_path: Path, source: str) -> None:
    files = {"a.php": "<?php class A { function get() {} }", "b.php": f"<?php {source}"}
    assert uses_of(tmp_path, files, "a.php:A.get") == ["b.php:1 call"]


def test_sharing_a_name_is_no_evidence(tmp_path: Path) -> None:
    files = {
        "a.php": "<?php class A { function get() {} }",
        "b.php": """<?php $a = new A; $a->get; get(); $a->$get();
function f(\\Lib\\A $b, $c) { $a->get(); $b->get(); $c->get(); }
function () { $a->get(); }; fn ($a) => $a->get();
/** @template A
 * @param A $a */ function g($a) { $a->get(); }
[$a] = g(); $a->get();""",
    }
    assert uses_of(tmp_path, files, "a.php:A.get") == []


def test_every_mention_of_a_class_is_a_use(tmp_path: Path) -> None:
    source = (
        "<?php class A { function f() {} }\n$x instanceof A;\n[A::class, 'f'];\n#[A] fn () => 1;"
    )
    files = {"a.php": source + "\n/** @throws A if A fails */"}
    assert uses_of(tmp_path, files, "a.php:A") == [
        "a.php:2 type_use",
        "a.php:3 value_use",
        "a.php:4 value_use",
        "a.php:5 type_use",
    ]
    assert uses_of(tmp_path, files, "a.php:A.f") == ["a.php:3 value_use"]


@pytest.mark.parametrize("broken", ["$x = = 1;", "class B { function m( {", "if ($x) { y("])
def test_an_error_leaves_later_statements(tmp_path: Path, broken: str) -> None:
    source = f"<?php function before() {{}}\n{broken}\n"
    source += "function next() {}\nfunction after() {\nbefore(); }\n"
    calls = [fact for fact in facts_of(tmp_path, {"a.php": source}) if fact["kind"] == "call"]
    assert [(it["source"], it["target"]) for it in calls] == [("a.php:after", "a.php:before")]
    assert census_of(tmp_path) == {"a.php": "syntax_error"}


def test_a_definition_that_an_error_swallows_is_no_call(tmp_path: Path) -> None:
    broken = "<?php f();\n$x = g(1,\n[\nfunction f() {}"
    files = {"a.php": "<?php function f() {}", "b.php": broken}
    assert uses_of(tmp_path, files, "a.php:f") == ["b.php:1 call"]


@pytest.mark.parametrize(
    ("opening", "closing"), [("fn () =>\n", ""), ("[\n", "]"), ("", "->f()\n"), ("(\n", ")")]
)
def test_deep_nesting_leaves_the_rest_of_the_file(
    tmp_path: Path, opening: str, closing: str
) -> None:
    deep = opening * 2500 + "$a" + closing * 2500
    files = {"a.php": f"<?php function first() {{}}\nfirst();\n{deep};"}
    assert uses_of(tmp_path, files, "a.php:first") == ["a.php:2 call"]
    assert census_of(tmp_path) == {"a.php": "too_deep"}
