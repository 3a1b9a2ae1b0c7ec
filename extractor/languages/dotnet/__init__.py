"""The languages of .NET. They share a resolver, so each sees the others' namespaces and types.

Each has a folder here. The modules beside those folders are what they share.
"""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import OVERRIDE_KEYWORD, Renaming, Spelling

_FOLDER = "dotnet"
_TESTS = (
    r"(?:^|/)(?:tests?/|[^/]*Tests?/|[^/]*\.(?:Specs|Tests?\.[^/]*)/|[^/]*Tests\.(?:cs|fs|vb)$)"
)

_FRAMEWORKS = (
    Framework(
        name="aspnet",
        read_in="csharp.frameworks.controllers",
        serves=True,
        marks=(
            b"Controller",
            b"[Http",
            b"RouteAttribute",
            b"RouteTemplateProvider",
            b"AttributeRouteModel",
        ),
        pattern=rb"Controller(?:Base)?\b|\[Http|Route(?:Attribute|TemplateProvider)|AttributeRouteModel",
        link_in="csharp.frameworks.aspnet_link",
    ),
    Framework(
        name="minimal APIs",
        read_in="csharp.frameworks.minimal",
        serves=True,
        marks=(b".Map", b".UsePathBase("),
        pattern=rb"\.Map(?:Get|Post|Put|Patch|Delete|Methods|Group|Hub|HealthChecks|\w{0,40}Route)\b"
        rb"|RouteBuilder|RouteGroupBuilder|WebApplication\b|\.MapControllers|\.UsePathBase",
    ),
    Framework(
        name="httpclient",
        read_in="csharp.frameworks.clients",
        imports=("Refit",),
        marks=(b"Http", b"JsonAsync", b'("/'),
        pattern=rb"Http(?:Client|RequestMessage)|JsonAsync|Refit|\[(?:Get|Post|Put|Patch|Delete)\(",
        clients=("System.Net.Http", "Refit"),
    ),
    Framework(
        name="grpc",
        read_in="csharp.frameworks.grpc",
        marks=(b"Client", b"ServerCallContext"),
        pattern=rb"Grpc|ServerCallContext|\b([A-Z]\w*+)\.\1Client\b",
        clients=("Grpc.Net.Client",),
    ),
    Framework(
        name="entity-framework",
        read_in="csharp.frameworks.tables",
        marks=(b"DbSet<", b"Table("),
        link_in="csharp.frameworks.tables_link",
    ),
)


def _as_attribute(name: str, kind: str, text: str) -> list[Spelling]:
    """`[Ripe]` is the class `RipeAttribute`. Its whole name is as good there."""
    short = name.removesuffix("Attribute") if kind == "class" else ""
    return (
        [Spelling(short, "{name}", ("csharp", "razor", "fsharp", "visualbasic"))] if short else []
    )


CSHARP = Language(
    name="csharp",
    folder=_FOLDER,
    grammar="csharp",
    has_braces=True,
    suffixes=(".cs",),
    queries=("csharp/csharp.scm",),
    statement_start=rb"(?:public|internal|class|namespace|using) ",
    reader="csharp.syntax",
    renaming=Renaming(
        types_come_first=True,
        constructors_spell_type=True,
        joins_qualified_names=True,
        override_mark=OVERRIDE_KEYWORD,
        is_checked=True,
        library_members="Dispose|DisposeAsync|GetEnumerator|MoveNext|Current|Equals|GetHashCode|CompareTo|Compare|Deconstruct|Main",
        spellings=_as_attribute,
    ),
    tests=_TESTS,
    manifests=((".csproj", b""), ("Directory.Build.props", b"")),
    frameworks=_FRAMEWORKS,
    adapter_in="csharp.frameworks.adapter",
)
FSHARP = Language(
    name="fsharp",
    folder=_FOLDER,
    grammar="fsharp",
    suffixes=(".fs", ".fsx"),
    queries=("fsharp/fsharp.scm",),
    # A declaration stays with its attributes, and a file's header with its `open`s.
    statement_start=rb"(?<!>\]\n)(?:let |type |module .*=|namespace |\[<)",
    reader="fsharp.syntax",
    tests=_TESTS,
    manifests=((".fsproj", b""),),
)
VISUAL_BASIC = Language(
    name="visualbasic",
    folder=_FOLDER,
    suffixes=(".vb",),
    reader="visualbasic.reader",
    renaming=Renaming(ignores_case=True, joins_qualified_names=True),
    tests=_TESTS,
    manifests=((".vbproj", b""),),
)
RAZOR = Language(
    name="razor",
    folder=_FOLDER,
    suffixes=(".razor", ".cshtml"),
    reader="razor.reader",
    renaming=Renaming(joins_qualified_names=True),
    tests=_TESTS,
)
XAML = Language(
    name="xaml", folder=_FOLDER, suffixes=(".xaml", ".axaml"), reader="xaml.reader", tests=_TESTS
)

LANGUAGES = (CSHARP, FSHARP, VISUAL_BASIC, RAZOR, XAML)
