"""Dart."""

from thrice.extractor.model.language import Language
from thrice.extractor.model.renaming import DOUBLE_QUOTED, SINGLE_QUOTED, Renaming

_RENAMING = Renaming(
    strings=(DOUBLE_QUOTED, SINGLE_QUOTED), types_come_first=True, fields_override_methods=True
)

LANGUAGES = (
    Language(
        name="dart",
        folder="dart",
        grammar="dart",
        has_braces=True,
        repeats_in="generated",
        suffixes=(".dart",),
        queries=("dart.scm",),
        statement_start=(rb"[A-Za-z_]"),
        reader="syntax",
        renaming=_RENAMING,
        tests=r"_test\.dart$|(?:^|/)(?:test|integration_test|test_driver)/",
        manifests=(("pubspec.yaml", b"name"),),
    ),
)
