"""A schema's files share one namespace, as GraphQL's do."""

from thrice.extractor.languages.graphql.resolver import GraphqlResolver
from thrice.extractor.languages.prisma import LANGUAGES


class PrismaResolver(GraphqlResolver):
    suffixes = LANGUAGES[0].suffixes


RESOLVER = PrismaResolver
