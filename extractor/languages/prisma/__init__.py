"""Prisma schemas."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="prisma",
        folder="prisma",
        suffixes=(".prisma",),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
    ),
)
