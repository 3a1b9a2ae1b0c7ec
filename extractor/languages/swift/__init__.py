"""Swift."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="swift",
        folder="swift",
        grammar="swift",
        has_braces=True,
        suffixes=(".swift",),
        queries=("swift.scm",),
        statement_start=(
            rb"(?:(?:public|private|fileprivate|final|open|package) )*"
            rb"(?:class|struct|enum|protocol|extension|actor|func|import) "
        ),
        reader="syntax",
        tests=r"Tests/|Tests?\.swift$",
        manifests=(("Package.swift", b"PackageDescription"),),
    ),
)
