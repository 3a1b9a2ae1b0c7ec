"""JavaScript, TypeScript and the templates that use them. They share a folder and a resolver."""

import re

from msgspec.structs import replace

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import (
    BLOCK_COMMENT,
    DOUBLE_QUOTED,
    OVERRIDE_KEYWORD,
    SINGLE_QUOTED,
    SLASH_COMMENT,
    Renaming,
    Spelling,
)

_STATEMENT_START = rb"(?:export|import|async|function|class|interface|type|enum|const|let|var) "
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
        for tool in ("vite", "vue", "svelte", "nuxt", "next")
        for suffix in ("js", "ts", "mjs", "mts", "cjs")
    ),
)

# The library that each package of an HTTP client counts as.
HTTP_CLIENTS = {
    **{it: it for it in ("got", "jquery", "ky", "ofetch", "openapi-fetch", "superagent")},
    **dict.fromkeys(("axios", "@nextcloud/axios", "@nestjs/axios"), "axios"),
    **dict.fromkeys(("node-fetch", "cross-fetch", "isomorphic-fetch", "undici"), "fetch"),
    "superagent-promise": "superagent",
    "@angular/common/http": "angular",
}
CONNECT = ("@connectrpc/connect", "@bufbuild/connect")
# The start of a call's arguments, where a path comes first, after a method, or as `url`.
PATH_ARGUMENT = (
    rb"""\(\s{0,40}+(?:(?:["']\w{3,7}["'],\s{0,40}+)?["'`](?:\$\{[\w.]{1,60}+\})?/"""
    rb"""|\{\s{0,40}+(?:method: ?["']\w{3,7}["'],\s{0,40}+)?url: ?["'`])"""
)

_FRAMEWORKS = (
    Framework(
        name="express",
        read_in="frameworks.web",
        serves=True,
        imports=("express", "hono"),
        marks=(b"express()", b"express.Router", b"new Hono"),
        link_in="frameworks.web_link",
    ),
    # A file need not name the framework of a router or client that it imports or is given.
    Framework(
        name="imported router",
        read_in="frameworks.web",
        serves=True,
        marks=(b"app.", b"outer.", b"api."),
        pattern=rb"\.(?:(?<=app\.)|(?<=outer\.)|(?<=api\.))"
        rb"""(?:get|post|put|patch|delete|all|use|route)\(\s{0,40}+["'`][/$*]""",
    ),
    Framework(
        name="list of routers",
        read_in="frameworks.web",
        serves=True,
        marks=(b"outers",),
        pattern=rb"outers(?::[^=\n]{0,60})? = \[",
    ),
    Framework(
        name="imported client",
        read_in="frameworks.clients",
        marks=(b"'/", b'"/', b"`/", b"}/"),
        pattern=PATH_ARGUMENT,
    ),
    Framework(
        name="axios",
        read_in="frameworks.clients",
        imports=(*HTTP_CLIENTS, "http"),
        marks=(b"fetch(", b"$fetch", b"useFetch", b"useLazyFetch", b"$http", b"XMLHttpRequest"),
        link_in="frameworks.clients_link",
        clients=tuple(it for it in HTTP_CLIENTS if it != "jquery"),
    ),
    Framework(
        name="named client",
        read_in="frameworks.clients",
        marks=(b".get", b".post", b".put", b".delete", b".ajax("),
        pattern=rb"\.(?=[gpda][eouaj][tslax])"
        rb"(?:(?<=[Aa]pi\.)|(?<=lient\.)|(?<=ttp\.)|(?<=\$\.)|(?<=jQuery\.)|(?<=axios\.))"
        rb"(?:get|getJSON|post|put|patch|delete|ajax)[(<]",
    ),
    Framework(
        name="grpc",
        read_in="frameworks.grpc",
        imports=("grpc", "ClientPb", "_pb_service", *CONNECT),
        clients=("@grpc/grpc-js", "grpc", "grpc-web", *CONNECT),
    ),
    Framework(
        name="imported stub",
        read_in="frameworks.grpc",
        marks=(b"lient",),
        pattern=rb"lient(?<![qQ]ueryClient)\s{0,20}+\.\w++\(",
    ),
    Framework(
        name="nestjs",
        read_in="frameworks.nest",
        serves=True,
        imports=("@nestjs/common", "@nestjs/core"),
        link_in="frameworks.nest_link",
    ),
    Framework(
        name="typeorm",
        read_in="frameworks.tables",
        imports=("typeorm", "sequelize", "drizzle-orm"),
        marks=(b"sequelize",),
    ),
    Framework(
        name="pages",
        link_in="frameworks.pages_link",
        found_by=(
            ("package.json", b'"next"'),
            ("package.json", b'"@sveltejs/kit"'),
            ("svelte.config.js", b"kit"),
            *(
                (f"{tool}.config.{suffix}", b"export")
                for tool in ("next", "nuxt")
                for suffix in ("js", "mjs", "ts")
            ),
        ),
    ),
)


def _in_attributes(name: str, kind: str, text: str) -> list[Spelling]:
    """Vue's templates write `maxAngle` as `max-angle`."""
    dashed = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name).lower()
    return [Spelling(dashed, "{kebab}", ("vue",))] if "-" in dashed else []


_IN_TEMPLATES = Renaming(
    comments=(SLASH_COMMENT, BLOCK_COMMENT, r"<!--.*?-->"),
    strings=(DOUBLE_QUOTED, SINGLE_QUOTED, r"`(?:[^`\\]++|\\.)*+`"),
    nameless_export="default",
    is_structural=True,
    override_mark=OVERRIDE_KEYWORD,
    library_members="constructor|toString|toJSON|valueOf",
    spellings=_in_attributes,
)
_RENAMING = replace(
    _IN_TEMPLATES, members_need_receiver=True, name_began=r"[\w$]", fields_override_methods=True
)

JAVASCRIPT = Language(
    name="javascript",
    folder="javascript",
    grammar="javascript",
    has_braces=True,
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    queries=("common.scm", "javascript.scm", "jsx.scm"),
    statement_start=_STATEMENT_START,
    reader="syntax",
    renaming=_RENAMING,
    tests=_TESTS,
    frameworks=_FRAMEWORKS,
    adapter_in="frameworks.adapter",
    manifests=_MANIFESTS,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    grammar="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    queries=("common.scm", "typescript.scm"),
    manifests=(),
    erases_type_imports=True,
    renaming=replace(
        _RENAMING,
        is_checked=True,
        augmentation=r"""(?m)^declare (?:global|module ["'][^.\n]).*\{\r?\n(?:(?!\}).*\n)*""",
    ),
)
TSX = replace(
    TYPESCRIPT, grammar="tsx", suffixes=(".tsx",), queries=(*TYPESCRIPT.queries, "jsx.scm")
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
            reader=f"components.{name}",
            renaming=_IN_TEMPLATES,
            tests=_TESTS,
            frameworks=_FRAMEWORKS,
            adapter_in="frameworks.adapter",
            erases_type_imports=True,
        )
        for name in ("vue", "svelte")
    ),
    Language(
        name="stimulus",
        folder="javascript",
        suffixes=(".html", ".erb", ".haml", ".slim", ".twig"),
        reader="stimulus",
        renaming=_IN_TEMPLATES,
        tests=r"(?:^|/)(?:tests?|spec|__tests__|e2e|cypress)/",
    ),
)
