"""C and C++. They share headers, and so a resolver."""

from thrice.extractor.model.language import Language
from thrice.extractor.model.renaming import Renaming

_TESTS = r"(?:^|/)(?:(?:unit_?)?tests?/|test[-_][^/]*$|[^/]*[-_](?:unit)?tests?\.\w+$)"
_ONLY_CPP = (
    rb"(?m)^[ \t]*(?:namespace(?: [\w:]+)?\s*\{|template ?<|(?:public|private|protected):\s"
    rb"|class [\w ]+(?:;|\s*\{|: ?p)|using (?:namespace |\w+ = |\w+::)|#include <[a-z_]+>)"
)
_CPP = Language(
    name="cpp",
    folder="c",
    grammar="cpp",
    has_braces=True,
    suffixes=(".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".ipp", ".tcc"),
    queries=("common.scm", "cpp.scm"),
    # It has no `statement_start`: a piece of a namespace would not know that it is in one.
    reader="syntax",
    renaming=Renaming(
        types_come_first=True,
        constructors_spell_type=True,
        reopened_kinds=("namespace",),
        keywords=("struct", "union", "enum"),
    ),
    tests=_TESTS,
)

LANGUAGES = (
    _CPP,
    *(
        Language(
            name="c",
            folder="c",
            grammar="c",
            has_braces=True,
            suffixes=(suffix,),
            queries=("common.scm", "c.scm"),
            statement_start=rb"(?:static|typedef|void|int|extern) ",
            reader="syntax",
            renaming=Renaming(types_come_first=True, keywords=("struct", "union", "enum")),
            tests=_TESTS,
            dialect=dialect,
        )
        for suffix, dialect in ((".c", None), (".h", (_ONLY_CPP, _CPP)))
    ),
)
