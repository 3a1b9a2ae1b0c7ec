"""The languages of .NET. They share a resolver, so each sees the others' namespaces and types."""

from thrice.extractor.language import Language

_FOLDER = "dotnet"
_TESTS = (
    r"(?:^|/)(?:tests?/|[^/]*Tests?/|[^/]*\.(?:Specs|Tests?\.[^/]*)/|[^/]*Tests\.(?:cs|fs|vb)$)"
)

CSHARP = Language(
    name="csharp",
    folder=_FOLDER,
    grammar="csharp",
    suffixes=(".cs",),
    queries=("csharp.scm",),
    tests=_TESTS,
    manifests=((".csproj", b""), ("Directory.Build.props", b"")),
)
FSHARP = Language(
    name="fsharp",
    folder=_FOLDER,
    grammar="fsharp",
    suffixes=(".fs", ".fsx"),
    queries=("fsharp/fsharp.scm",),
    syntax_in="fsharp.syntax",
    tests=_TESTS,
    manifests=((".fsproj", b""),),
)
VISUAL_BASIC = Language(
    name="visualbasic",
    folder=_FOLDER,
    suffixes=(".vb",),
    read_by="visualbasic.reader",
    tests=_TESTS,
    manifests=((".vbproj", b""),),
)
RAZOR = Language(
    name="razor",
    folder=_FOLDER,
    suffixes=(".razor", ".cshtml"),
    read_by="razor.reader",
    tests=_TESTS,
)
XAML = Language(
    name="xaml", folder=_FOLDER, suffixes=(".xaml", ".axaml"), read_by="xaml.reader", tests=_TESTS
)

LANGUAGES = (CSHARP, FSHARP, VISUAL_BASIC, RAZOR, XAML)
