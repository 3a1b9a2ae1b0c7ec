"""GraphQL."""

from thrice.extractor.language import Language

LANGUAGES = (
    Language(
        name="graphql",
        folder="graphql",
        suffixes=(".graphql", ".graphqls", ".gql"),
        read_by="reader",
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
    ),
)
