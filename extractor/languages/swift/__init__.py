"""Swift."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="swift",
        folder="swift",
        grammar="swift",
        suffixes=(".swift",),
        queries=("swift.scm",),
        read_by="syntax",
        tests=r"Tests/|Tests?\.swift$",
        manifests=(("Package.swift", b"PackageDescription"),),
    ),
)
