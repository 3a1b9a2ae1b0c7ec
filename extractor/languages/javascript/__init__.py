"""JavaScript, TypeScript and the templates that use them. They share a folder and a resolver."""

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
    *(
        (f"{tool}.config.{suffix}", b"")
        for tool in ("vite", "vue", "svelte", "nuxt")
        for suffix in ("js", "ts", "mjs", "mts", "cjs")
    ),
)

JAVASCRIPT = Language(
    name="javascript",
    folder="javascript",
    grammar="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    queries=("common.scm", "javascript.scm", "jsx.scm"),
    tests=_TESTS,
    manifests=_MANIFESTS,
)
TYPESCRIPT = Language(
    name="typescript",
    folder="javascript",
    grammar="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    queries=("common.scm", "typescript.scm"),
    tests=_TESTS,
    erases_type_imports=True,
)
TSX = Language(
    name="typescript",
    folder="javascript",
    grammar="tsx",
    suffixes=(".tsx",),
    queries=("common.scm", "typescript.scm", "jsx.scm"),
    tests=_TESTS,
    erases_type_imports=True,
)

LANGUAGES = (
    JAVASCRIPT,
    TYPESCRIPT,
    TSX,
    *(
        Language(
            name=name,
            folder="javascript",
            suffixes=(f".{name}",),
            read_by=f"components.{name}",
            tests=_TESTS,
            erases_type_imports=True,
        )
        for name in ("vue", "svelte")
    ),
    Language(
        name="stimulus",
        folder="javascript",
        suffixes=(".html", ".erb", ".haml", ".slim", ".twig"),
        read_by="stimulus",
        tests=r"(?:^|/)(?:tests?|spec|__tests__|e2e|cypress)/",
    ),
)
