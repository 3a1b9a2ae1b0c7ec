"""SQL, as PostgreSQL, MySQL, SQLite and SQL Server write it."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="sql",
        folder="sql",
        suffixes=(".sql",),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
    ),
)
