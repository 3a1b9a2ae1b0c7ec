"""C#."""

from thrice.extractor.language import Language

LANGUAGES = (
    Language(
        name="csharp",
        folder="csharp",
        grammar="csharp",
        suffixes=(".cs",),
        queries=("csharp.scm",),
        tests=r"(?:^|/)(?:tests?/|[^/]*Tests?/|[^/]*\.(?:Specs|Tests?\.[^/]*)/|[^/]*Tests\.cs$)",
        manifests=((".csproj", b""), ("Directory.Build.props", b"")),
    ),
)
