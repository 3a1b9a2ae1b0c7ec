"""OpenAPI 3 and Swagger 2, in YAML or JSON."""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import HASH_AND_QUOTES

LANGUAGES = (
    Language(
        name="openapi",
        folder="openapi",
        suffixes=(),
        renaming=HASH_AND_QUOTES,
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
        claimed_by="claims",
        frameworks=(Framework(name="openapi", link_in="routes"),),
    ),
)
