"""Markdown and MDX."""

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
