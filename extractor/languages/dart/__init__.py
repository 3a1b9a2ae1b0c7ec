"""Dart."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="dart",
        folder="dart",
        grammar="dart",
        suffixes=(".dart",),
        queries=("dart.scm",),
        statement_start=(rb"[A-Za-z_]"),
        reader="syntax",
        tests=r"_test\.dart$|(?:^|/)(?:test|integration_test|test_driver)/",
        manifests=(("pubspec.yaml", b"name"),),
    ),
)
