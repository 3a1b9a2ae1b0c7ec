"""Ruby: requires, constants, ancestors, the two sides of a class, and damaged sources."""

from pathlib import Path

import pytest

from tests.extractor.support import (
    census_of,
    imports_of,
    targets,
    uses_of,
)


def test_requires_follow_the_load_path(tmp_path: Path) -> None:
    files = {
        "app/lib/own.rb": "",
        "app/tools/tool.rb": "",
        "app/spec/helper.rb": '$LOAD_PATH.unshift File.expand_path("../tools", __dir__)',
        "app/spec/near.rb": "",
        "app/spec/a/a_spec.rb": """
require "own"; require "helper"; require "tool"; require "other"; require "stray"
require "own/gone"; require_relative "gone"; require_relative "../near"; require name
require File.expand_path("../../helper", __FILE__); load "#{__dir__}/../near.rb"
""",
        "other/other.gemspec": 's.require_paths = ["src"]',
        "other/src/other.rb": "",
        "elsewhere/lib/stray.rb": "",
    }
    assert imports_of(tmp_path, files, "app/spec/a/a_spec.rb") == {
        "own": "app/lib/own.rb",
        "helper": "app/spec/helper.rb",
        "tool": "app/tools/tool.rb",
        "other": "other/src/other.rb",
        "stray": "external",
        "own/gone": "unresolved",
        "./gone": "unresolved",
        "../near": "app/spec/near.rb",
        "../helper": "app/spec/helper.rb",
        "./../near.rb": "app/spec/near.rb",
    }


def test_constants_are_lexical_then_inherited_then_top_level(tmp_path: Path) -> None:
    files = {
        "top.rb": "X = Y = Z = 1",
        "outer.rb": "module A; X = 1; end",
        "base.rb": "class Base; X = Y = 1; end",
        "use.rb": """module A
  class B < Base
    X
    Y
    Z
    ::X
  end
end
class A::B
  X
end""",
    }
    assert targets(tmp_path, files, "use.rb", "value_use") == [
        "3 outer.rb:A.X",
        "4 base.rb:Base.Y",
        "5 top.rb:Z",
        "6 top.rb:X",
        "9 outer.rb:A",
        "10 base.rb:Base.X",
    ]


def test_a_superclass_may_share_the_name_of_its_subclass(tmp_path: Path) -> None:
    files = {"error.rb": "class Error; end", "a.rb": "module A; class Error < Error; end; end"}
    assert uses_of(tmp_path, files, "error.rb:Error") == ["a.rb:1 inheritance"]


def test_namesakes_in_one_file_are_never_confused(tmp_path: Path) -> None:
    files = {
        "a.rb": "module A; E = 1; end\nmodule B; E = 2; def f = E; end",
        "b.rb": "B::E",
    }
    assert uses_of(tmp_path, files, "a.rb:A.E") == []
    assert uses_of(tmp_path, files, "a.rb:B.E") == ["a.rb:2 value_use"]


def test_other_files_reach_the_outermost_of_namesakes(tmp_path: Path) -> None:
    files = {"a.rb": "module A; class E; end; end\nclass E; end", "b.rb": "E\nA::E"}
    assert uses_of(tmp_path, files, "a.rb:E") == ["b.rb:1 value_use"]


def test_a_reopened_class_is_one_class(tmp_path: Path) -> None:
    files = {
        "a.rb": "class Cart; include M; def more = first; def self.made; end; end",
        "cart.rb": "class Cart; def first = more; end",
        "m.rb": "module M; def mixed; end; end",
        "use.rb": "Cart.new.more\nCart.new.mixed\nCart.made",
    }
    assert targets(tmp_path, files, "use.rb") == [
        "1 a.rb:Cart.more",
        "2 m.rb:M.mixed",
        "3 a.rb:Cart.made",
    ]
    assert uses_of(tmp_path, files, "cart.rb:Cart.first") == ["a.rb:1 call"]
    assert uses_of(tmp_path, files, "a.rb:Cart") == []


def test_a_class_and_its_instances_have_different_methods(tmp_path: Path) -> None:
    files = {
        "a.rb": """module Ext; def extended; end; end
module Concern; class_methods do; def given; end; end; def self.own; end; end
class Base
  extend Ext
  def run; end
  def name; end
  class << self; def run; end; end
end
class Job < Base; include Concern; end
module Util; module_function; def tool; end; end
ONE = Job.new""",
        "b.rb": """Job.run
Job.new.run
Job.extended
Job.given
Util.tool
ONE.run
kind = Job; kind.run
Job.name; Job.new.extended; Job.own; Job.new.given""",
    }
    assert targets(tmp_path, files, "b.rb") == [
        "1 a.rb:Base.run#2",
        "2 a.rb:Base.run",
        "3 a.rb:Ext.extended",
        "4 a.rb:Concern.ClassMethods.given",
        "5 a.rb:Util.tool",
        "6 a.rb:Base.run",
        "7 a.rb:Base.run#2",
    ]


def test_ancestors_are_searched_in_rubys_order(tmp_path: Path) -> None:
    source = """module A; def f; end; def g; end; end
module B; def f; end; end
module P; def h; end; end
class Base; def f; end; def g; end; def h; end; end
class C < Base; include A; include B; prepend P
  def f = super
  def x = g
  def y = h
end"""
    assert targets(tmp_path, {"a.rb": source}, "a.rb") == ["6 a.rb:B.f", "7 a.rb:A.g", "8 a.rb:P.h"]


def test_a_prepended_module_comes_before_the_class(tmp_path: Path) -> None:
    files = {
        "a.rb": "module P; def f; end; end\nclass C; prepend P; def f; end; def g; end; end",
        "b.rb": "C.new.f\nC.new.g",
    }
    assert targets(tmp_path, files, "b.rb") == ["1 a.rb:P.f", "2 a.rb:C.g"]


def test_locals_shadow_methods_from_their_assignment_on(tmp_path: Path) -> None:
    source = """class A
  def get; end
  def a(get) = get
  def b; get; get = 1
    [1].each { get }
    get()
  end
  def c; [1].each { |(x, get)| get }
    {get:}
  end
  def d(x); case x; in {get:} then get; end; end
  def e(x); x.get; {}.get; Net::HTTP.get; end
end"""
    assert uses_of(tmp_path, {"a.rb": source}, "a.rb:A.get") == [
        "a.rb:4 call",
        "a.rb:6 call",
        "a.rb:9 call",
    ]


def test_aliases_lead_to_the_original(tmp_path: Path) -> None:
    files = {
        "a.rb": "class A; X = 1; def f; end; alias_method :g, :f; end\nB = A",
        "b.rb": "B.new.g\nB::X",
    }
    assert targets(tmp_path, files, "b.rb") == ["1 a.rb:A.f"]
    assert uses_of(tmp_path, files, "a.rb:A.X") == ["b.rb:2 value_use"]


def test_reopening_a_library_does_not_make_it_the_repositorys(tmp_path: Path) -> None:
    files = {
        "Gemfile": 'gem "rack-test"',
        "patch.rb": "class String; end\nmodule Rack; class Own; end; end",
        "use.rb": "String\nRack::Request\nRack::Own",
    }
    assert targets(tmp_path, files, "use.rb", "value_use") == ["3 patch.rb:Rack.Own"]


def test_top_level_methods_and_test_constants_stay_where_they_are_loaded(tmp_path: Path) -> None:
    files = {
        "lib/a.rb": "def f; end",
        "lib/b.rb": 'require "a"',
        "lib/c.rb": 'require "b"\nf\nFake',
        "lib/d.rb": "f",
        "test/fake.rb": "class Fake; end",
    }
    assert uses_of(tmp_path, files, "lib/a.rb:f") == ["lib/c.rb:2 call"]
    assert uses_of(tmp_path, files, "test/fake.rb:Fake") == []


def test_an_anonymous_class_has_a_superclass_and_methods(tmp_path: Path) -> None:
    source = """class A; def self.set; end; def f; end; end
kind = Class.new(A) do
  set
  def g = f
end
kind.new.g"""
    assert targets(tmp_path, {"a.rb": source}, "a.rb") == [
        "3 a.rb:A.set",
        "4 a.rb:A.f",
        "6 a.rb:anonymous.g",
    ]


def test_a_struct_has_fields_and_methods(tmp_path: Path) -> None:
    files = {"a.rb": "P = Struct.new(:x) do\n  def f = x\nend\nP.new.f"}
    assert targets(tmp_path, files, "a.rb") == ["2 a.rb:P.x", "4 a.rb:P.f"]


def test_a_syntax_error_costs_only_its_statement(tmp_path: Path) -> None:
    files = {"a.rb": "def before; end\nx = broken(1, [\ndef after\n  before\nend\n"}
    assert uses_of(tmp_path, files, "a.rb:before") == ["a.rb:4 call"]
    assert census_of(tmp_path) == {"a.rb": "syntax_error"}


@pytest.mark.parametrize(
    ("opening", "closing"), [("module A\n", "end\n"), ("f {\n", "}\n"), ("", ".f\n"), ("(\n", ")")]
)
def test_deep_nesting_leaves_the_rest_of_the_file(
    tmp_path: Path, opening: str, closing: str
) -> None:
    files = {"a.rb": "def first; end\nfirst\n" + opening * 2500 + "A\n" + closing * 2500}
    assert uses_of(tmp_path, files, "a.rb:first") == ["a.rb:2 call"]
    assert census_of(tmp_path) == {"a.rb": "too_deep"}
