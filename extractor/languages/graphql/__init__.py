"""GraphQL."""

from thrice.extractor.model.language import Framework, Language

LANGUAGES = (
    Language(
        name="graphql",
        folder="graphql",
        suffixes=(".graphql", ".graphqls", ".gql"),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
        frameworks=(Framework(name="graphql", link_in="routes"),),
    ),
)
