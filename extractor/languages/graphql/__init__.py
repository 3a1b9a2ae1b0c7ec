"""GraphQL.

A scanner reads it, because the language pack's grammar rejects an escaped quote in a string.
"""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import DOUBLE_QUOTED, HASH_COMMENT, Renaming

LANGUAGES = (
    Language(
        name="graphql",
        folder="graphql",
        suffixes=(".graphql", ".graphqls", ".gql"),
        renaming=Renaming(comments=(HASH_COMMENT,), strings=(DOUBLE_QUOTED,)),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
        frameworks=(Framework(name="graphql", link_in="routes"),),
    ),
)
