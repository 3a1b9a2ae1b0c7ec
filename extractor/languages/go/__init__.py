"""Go."""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import CHARACTER, DOUBLE_QUOTED, Renaming

_ROUTERS = {
    "gin": "gin-gonic/gin",
    "chi": "go-chi/chi",
    "gorilla": "gorilla/mux",
    "echo": "labstack/echo",
    "fiber": "gofiber/fiber",
    "httprouter": "julienschmidt/httprouter",
    "go-restful": "emicklei/go-restful",
}
_FRAMEWORKS = (
    *(
        Framework(
            name=name,
            read_in="frameworks.routes",
            serves=True,
            imports=(path,),
            link_in="frameworks.routes_link",
        )
        for name, path in _ROUTERS.items()
    ),
    Framework(
        name="net/http",
        read_in="frameworks.routes",
        serves=True,
        imports=("net/http",),
        pattern=rb"\.(?:Handle(?:Func)?\(|(?:New|Default)?ServeMux|ServeHTTP\()",
        link_in="frameworks.routes_link",
    ),
    Framework(
        name="net/http client",
        read_in="frameworks.clients",
        imports=("net/http",),
        pattern=rb"\.(?:NewRequest|(?:Default)?Client\b|Method[A-Z]|Post|Head\(|Get\((?!\"\w))",
        clients=("net/http",),
    ),
    Framework(
        name="resty",
        read_in="frameworks.clients",
        imports=("resty",),
        marks=(b".R()",),
        clients=("github.com/go-resty/resty", "resty.dev", "gopkg.in/resty"),
    ),
    # A file need not import the library of a router or client that another file declares.
    Framework(
        name="imported router",
        read_in="frameworks.routes",
        serves=True,
        marks=(b'"/',),
        pattern=rb"\.(?:[A-Z]{3,7}|Get|Post|Put|Patch|Delete|Any|Group|Route|Mount|Handle\w{0,4}"
        rb'|PathPrefix)\("(?:[A-Z]{3,7} )?/',
    ),
    Framework(
        name="imported client",
        read_in="frameworks.clients",
        marks=(b'"/',),
        pattern=rb"\.(?i:get|post|put|patch|delete|do|send|call|(?:new|make)?request)\w{0,8}\("
        rb'(?:[\w."]{1,30} ?[,+] ?){0,2}(?:fmt\.Sprintf\()?"/',
    ),
    Framework(
        name="grpc",
        read_in="frameworks.grpc",
        imports=("grpc", "pb", "proto", "/gen/"),
        marks=(b".Unimplemented",),
        link_in="frameworks.grpc_link",
        clients=("google.golang.org/grpc",),
    ),
    Framework(
        name="imported stub",
        read_in="frameworks.grpc",
        marks=(b"lient",),
        pattern=rb"lient(?:(?<=\wClient)\b|\.[A-Z]\w*+\(c)",
    ),
    Framework(
        name="gorm",
        read_in="frameworks.gorm",
        imports=("gorm",),
        marks=(b'gorm:"', b") TableName()"),
        link_in="frameworks.gorm_link",
    ),
)

_RENAMING = Renaming(
    strings=(DOUBLE_QUOTED, CHARACTER, r"`[^`]*+`"),
    members_need_receiver=True,
    has_keyed_fields=True,
    embeds_by_name=True,
    is_checked=True,
    keywords=("struct", "interface"),
    matches_top_interfaces=True,
    # Those of the standard library's best known interfaces, which a type fits without naming them.
    library_members=(
        "Error|Unwrap|String|GoString|Read|Write|Close|Seek|Flush|ReadFrom|WriteTo|ReadAt|WriteAt"
        "|ServeHTTP|RoundTrip|WriteHeader|Hijack|Len|Less|Swap|(?:M|Unm)arshal(?:JSON|Text|Binary|XML)"
    ),
    # Each platform's file has its own variant of a symbol.
    joins_qualified_names=True,
)

LANGUAGES = (
    Language(
        name="go",
        folder="go",
        grammar="go",
        has_braces=True,
        suffixes=(".go",),
        queries=("go.scm",),
        statement_start=rb"(?:func|type|var|const|import) ",
        reader="syntax",
        imports_load_packages=True,
        renaming=_RENAMING,
        tests=r"_test\.go$|(?:^|/)testdata/",
        manifests=(("go.mod", b""), ("go.work", b"")),
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
)
