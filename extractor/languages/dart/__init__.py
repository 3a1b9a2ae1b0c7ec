"""Dart."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="dart",
        folder="dart",
        grammar="dart",
        suffixes=(".dart",),
        queries=("dart.scm",),
        read_by="syntax",
        tests=r"_test\.dart$|(?:^|/)(?:test|integration_test|test_driver)/",
        manifests=(("pubspec.yaml", b"name"),),
    ),
)
