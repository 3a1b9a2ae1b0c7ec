"""SQL, as PostgreSQL, MySQL, SQLite and SQL Server write it."""

from thrice.extractor.model.language import Language
from thrice.extractor.model.renaming import BLOCK_COMMENT, Renaming

_RENAMING = Renaming(
    comments=(r"--[^\n]*+\n", BLOCK_COMMENT), strings=(r"'[^']*+'",), ignores_case=True
)

LANGUAGES = (
    Language(
        name="sql",
        folder="sql",
        suffixes=(".sql",),
        renaming=_RENAMING,
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
    ),
)
