"""Rust."""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import CHARACTER, Renaming

_FRAMEWORKS = (
    Framework(
        name="axum",
        read_in="frameworks.web",
        serves=True,
        imports=("axum", "actix_web", "rocket"),
        marks=(b"Router::", b".route(", b"routes!", b"::ServiceConfig", b"actix_web::"),
        pattern=rb"Router|ServiceConfig|Rocket<|Route>|routes!|::(?:scope|resource)\(|Scope\b"
        rb"|\.(?:route|service|configure|mount)\(|ServiceFactory",
        link_in="frameworks.web_link",
    ),
    Framework(
        name="utoipa",
        read_in="frameworks.attributes",
        serves=True,
        imports=("utoipa", "actix_web", "rocket"),
        marks=(b'("/', b"utoipa::path"),
        pattern=rb"#\[(?:\w++::)?(?:get|post|put|patch|delete|head|options|route|path)\(",
        link_in="frameworks.web_link",
    ),
    Framework(
        name="reqwest",
        read_in="frameworks.clients",
        marks=(b"reqwest", b".send()", b"tonic::", b"Client::connect("),
        clients=("reqwest", "tonic"),
    ),
    Framework(
        name="diesel",
        read_in="frameworks.tables",
        imports=("diesel",),
        marks=(b"table_name",),
        pattern=rb"table_name ?=|Insertable|Identifiable|Selectable|AsChangeset",
    ),
)

LANGUAGES = (
    Language(
        name="rust",
        folder="rust",
        grammar="rust",
        has_braces=True,
        suffixes=(".rs",),
        queries=("rust.scm",),
        statement_start=rb"(?:pub|fn|impl|struct|enum|trait|mod|use|const|static|async)[ (<]",
        reader="syntax",
        renaming=Renaming(
            members_need_receiver=True,
            has_keyed_fields=True,
            overrides_are_stated=True,
            calls_tell_methods=True,
            is_checked=True,
            name_began=r"[\w$]",
            strings=(r'"(?:[^"\\]++|\\.)*+"', CHARACTER),
            name_goes_on=r"\w",
            before_macro_argument=r"\b(\w+)!\s*[(\[{]\s*(?:[^()]*,\s*)?$",
            shorthand_prefix=r"\b(?:ref\s+)?(?:mut\s+)?$",
        ),
        tests=r"(?:^|/)(?:tests/|benches/|(?:[^/]*_)?tests?\.rs$)",
        manifests=(("Cargo.toml", b""),),
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
)
