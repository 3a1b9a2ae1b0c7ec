"""F#: what resolves, and what must not."""

from pathlib import Path

import pytest

from tests.extractor.support import imports_of, targets, uses_of

LIBRARY = """namespace Lib
type Store() =
    member _.Get() = 1
module Stores =
    let make () = Store()
"""


def uses_in(repo: Path, code: str, target: str) -> list[str]:
    return uses_of(repo, {"L.fs": LIBRARY, "A.fs": f"module A\n{code}\n"}, f"L.fs:{target}")


@pytest.mark.parametrize(
    "code",
    [
        "let f (s: Store) = s.Get()",
        "let f () = Store().Get()",
        "let f () = (new Store()).Get()",
        "let f () = (Stores.make ()).Get()",
        "let f (all: Store list) = for s in all do s.Get()",
        "let f (all: Store[]) = all.[0].Get()",
        "let f (o: Store option) = match o with Some s -> s.Get() | None -> 0",
        "let f (o: obj) = (o :?> Store).Get()",
        "let f = fun (s: Store) -> s.Get()",
        "type B(s: Store) = member _.F() = s.Get()",
    ],
)
def test_a_method_is_found_through_the_type_of_its_receiver(tmp_path: Path, code: str) -> None:
    assert uses_in(tmp_path, f"open Lib\n{code}", "Store.Get") == ["A.fs:3 call"]


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("let a = make ()", []),
        ("let a = Lib.Stores.make ()", [2]),
        ("open Lib\nopen Stores\nlet a = () |> make", [4]),
        ("module S = Lib.Stores\nlet a = S.make ()", [3]),
        ("let a = make ()\nopen Lib.Stores\nlet b = make ()", [4]),
        ("module B =\n    open Lib.Stores\n    let a = make ()\nlet b = make ()", [4]),
        ("open Lib.Stores\nlet f make = make ()", []),
        ("open Lib.Stores\nlet make () = make ()\nlet a = make ()", [3]),
        ("open Lib.Stores\nlet rec make () = make ()", []),
        ("open Lib.Stores\nlet f x = match x with make -> make ()", []),
        ("open Lib.Stores\nlet f () =\n    let make = make ()\n    make ()", [4]),
        ("open Lib.Stores\nlet a = F(make = 1)", []),
        ("open Lib.Stores\nlet a = ) (\nlet b = make ()", [4]),
    ],
)
def test_a_name_means_what_is_open_or_bound_before_it(
    tmp_path: Path, code: str, lines: list[int]
) -> None:
    assert uses_in(tmp_path, code, "Stores.make") == [f"A.fs:{line} call" for line in lines]


def test_a_file_sees_those_before_it_and_the_latest_wins(tmp_path: Path) -> None:
    files = {f"{it}.fs": f"[<AutoOpen>]\nmodule N.{it}\nlet f () = 1\n" for it in "ABD"}
    files["C.fs"] = "module N.C\nlet a = f ()\n"
    listed = "".join(f'<Compile Include="{it}.fs" />' for it in "ABCD")
    files["P.fsproj"] = f"<Project>{listed}</Project>"
    assert targets(tmp_path, files, "C.fs") == ["2 B.fs:B.f"]


def test_a_script_sees_only_the_scripts_that_it_loads(tmp_path: Path) -> None:
    files = {
        "tools.fsx": "let f () = 1\n",
        "a.fsx": '#load "tools.fsx" "gone.fsx"\nTools.f ()\n',
        "b.fsx": "Tools.f ()\n",
    }
    assert uses_of(tmp_path, files, "tools.fsx:f") == ["a.fsx:2 call"]
    assert imports_of(tmp_path, files, "a.fsx") == {
        "tools.fsx": "tools.fsx",
        "gone.fsx": "unresolved",
    }


def test_an_extension_of_a_library_type_needs_that_type(tmp_path: Path) -> None:
    code = """module A
type Uri with
    member _.Twice() = 2
let f (a: Uri) = a.Twice()
let g (a: Version) = a.Twice()
"""
    assert uses_of(tmp_path, {"A.fs": code}, "A.fs:A.Uri.Twice") == ["A.fs:4 call"]
