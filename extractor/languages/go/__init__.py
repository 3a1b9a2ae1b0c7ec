"""Go."""

from thrice.extractor.language import Language

LANGUAGES = (
    Language(
        name="go",
        folder="go",
        grammar="go",
        suffixes=(".go",),
        queries=("go.scm",),
        tests=r"_test\.go$|(?:^|/)testdata/",
        manifests=(("go.mod", b""), ("go.work", b"")),
    ),
)
