"""Markdown and MDX.

A scanner reads it, because the grammar in the language pack is several times slower.
"""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="markdown",
        folder="markdown",
        suffixes=(".md", ".mdx", ".markdown"),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
        is_prose=True,
        import_kind="link",
    ),
)
