"""JavaScript and TypeScript. They import one another, so they share a folder and a resolver."""

from thrice.extractor.language import Language

_TESTS = r"(?:^|/)(?:tests?|__tests__|__mocks__|e2e|cypress)/|[.-](?:test|spec|test-d|cy)\.\w+$"
_MANIFESTS = (
    ("package.json", b""),
    ("tsconfig.json", b""),
    ("jsconfig.json", b""),
    # A tsconfig can extend a file of any name.
    (".json", b'"compilerOptions"'),
    (".json", b'"extends"'),
    ("pnpm-workspace.yaml", b""),
    ("lerna.json", b""),
)

LANGUAGES = (
    Language(
        name="javascript",
        folder="javascript",
        grammar="javascript",
        suffixes=(".js", ".jsx", ".mjs", ".cjs"),
        queries=("common.scm", "javascript.scm", "jsx.scm"),
        tests=_TESTS,
        manifests=_MANIFESTS,
    ),
    Language(
        name="typescript",
        folder="javascript",
        grammar="typescript",
        suffixes=(".ts", ".mts", ".cts"),
        queries=("common.scm", "typescript.scm"),
        tests=_TESTS,
        erases_type_imports=True,
    ),
    Language(
        name="typescript",
        folder="javascript",
        grammar="tsx",
        suffixes=(".tsx",),
        queries=("common.scm", "typescript.scm", "jsx.scm"),
        tests=_TESTS,
        erases_type_imports=True,
    ),
)
