"""An import that loading a file never runs makes no cycle. Its nearest twin that runs does."""

import json
from pathlib import Path

import pytest

from tests.extractor.support import Files, facts_of, outputs

A_TS = "import { B } from './b'\nexport class A { b = new B() }\n"
GO = {"go.mod": "module m\n", "a/a.go": 'package a\nimport _ "m/b"\n', "b/b.go": "package b\n"}


def python(text: str) -> Files:
    return {"a.py": "import b\n", "b.py": text}


def typescript(text: str) -> Files:
    return {"a.ts": A_TS, "b.ts": f"{text}\nexport class B {{}}\n"}


def rust(attribute: str) -> Files:
    return {
        "lib.rs": "mod a; mod b;",
        "a.rs": "use crate::b::B;\npub struct A;",
        "b.rs": f"{attribute}\nuse crate::a::A;\npub struct B;",
    }


def c(text: str) -> Files:
    return {
        "a.c": '#include "a.h"\n',
        "a.h": '#include "b.h"\n',
        "b.h": text.replace("A", '#include "a.h"'),
    }


def declarations(suffix: str, imported: str) -> Files:
    return {
        f"a{suffix}": f"import {{ B }} from './b{imported}'\nexport declare class A extends B {{}}",
        f"b{suffix}": f"export * from './a{imported}'\nexport declare class B {{}}",
    }


NEVER_RUN = {
    "stubs": {"a.pyi": "import b", "b.pyi": "import a"},
    "a stub beside its source": {"a.py": "import p.b", "p/b.py": "", "p/b.pyi": "import a"},
    "the flag": python("if TYPE_CHECKING:\n    import a"),
    "the flag in brackets": python("if (t.TYPE_CHECKING):\n    import a"),
    "the flag renamed": python("from typing import TYPE_CHECKING as TC\nif TC:\n    import a"),
    "the flag and more": python("if new and TYPE_CHECKING:\n    import a"),
    "the flag or mypy's": python("if MYPY or TYPE_CHECKING:\n    import a"),
    "the flag compared": python("if TYPE_CHECKING is True:\n    import a"),
    "elif": python("if x:\n    pass\nelif TYPE_CHECKING:\n    import a"),
    "else of not": python("if not TYPE_CHECKING:\n    pass\nelse:\n    import a"),
    "elif of not": python("if not TYPE_CHECKING:\n    pass\nelif x:\n    import a"),
    "False": python("if False:\n    import a"),
    "zero": python("if 0: import a"),
    "nested": python("if TYPE_CHECKING:\n    if False:\n        pass\n    import a"),
    "only as a script": python("if __name__ == '__main__':\n    import a"),
    "d.ts": declarations(".d.ts", ""),
    "d.mts": declarations(".d.mts", ".mjs"),
    "import type": typescript("import type { A } from './a'"),
    "a class as a type": typescript("import { A } from './a'\nlet a: A"),
    "typeof": typescript("import { A } from './a'\nlet a: typeof A"),
    "implements": typescript("import { A } from './a'\nclass C implements A {}"),
    "an interface's base": typescript("import { A } from './a'\ninterface C extends A {}"),
    "a namespace in types": typescript("import * as n from './a'\nlet a: n.A"),
    "cfg(test)": rust("#[cfg(test)]"),
    "cfg(doc)": rust("#[cfg(doc)]"),
    "cfg(any())": rust("#[cfg(any())]"),
    "#if 0": c("#if 0\nA\n#endif\n"),
    "a Go generator": GO | {"b/gen.go": '//go:build ignore\n\npackage main\nimport _ "m/a"\n'},
}
RUN = {
    "not the flag": python("if not TYPE_CHECKING:\n    import a"),
    "else of the flag": python("if TYPE_CHECKING:\n    pass\nelse:\n    import a"),
    "the flag or more": python("if TYPE_CHECKING or new:\n    import a"),
    "after the flag": python("if TYPE_CHECKING:\n    pass\nimport a"),
    "another flag": python("if NO_TYPE_CHECKING:\n    import a"),
    "not as a script": python("if __name__ != '__main__':\n    import a"),
    "in a function": python("def f():\n    import a"),
    "sources": declarations(".ts", ""),
    "a value": typescript("import { A } from './a'\nlet a: A = new A()"),
    "a name passed on": typescript("import { A } from './a'\nexport { A }"),
    "a default passed on": typescript("import { A } from './a'\nexport default A"),
    "a re-export": typescript("export { A } from './a'"),
    "a namespace's value": typescript("import * as n from './a'\nlet a: n.A = new n.A()"),
    "a shorthand": typescript("import { A } from './a'\nlet all = { A }"),
    "for its effect": typescript("import './a'"),
    "an unused name in JavaScript": {"a.js": A_TS, "b.js": "import { A } from './a'"},
    "cfg(unix)": rust("#[cfg(unix)]"),
    "#else of #if 0": c("#if 0\n#else\nA\n#endif\n"),
    "#if X": c("#if X\nA\n#endif\n"),
    "a Go platform file": GO | {"b/x.go": '//go:build linux\n\npackage b\nimport _ "m/a"\n'},
}


@pytest.mark.parametrize("name", NEVER_RUN | RUN)
def test_only_imports_that_run_make_a_cycle(tmp_path: Path, name: str) -> None:
    facts = facts_of(tmp_path, (NEVER_RUN | RUN)[name])
    assert sum(it["kind"] == "import" and "target" in it for it in facts) >= 2
    assert bool(json.loads(outputs(tmp_path)[1])["findings"]) == (name in RUN)
