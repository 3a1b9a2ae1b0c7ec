"""Python."""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import DOUBLE_QUOTED, HASH_COMMENT, SINGLE_QUOTED, Renaming

_FRAMEWORKS = (
    Framework(
        name="django",
        read_in="frameworks.django",
        serves=True,
        imports=("django.urls", "django.conf.urls", "django.views.decorators", "rest_framework"),
        marks=(b"urlpatterns", b"ROOT_URLCONF"),
        link_in="frameworks.django_link",
    ),
    Framework(
        name="django registry",
        read_in="frameworks.lowering",
        imports=("django",),
        pattern=rb"\n@[\w.]++\([^\n]*+\n(?:@.*+\n)*+(?:class |def \w++\(request)"
        rb"|def ready\(|\)\(|path\(|\n    return \w++\n",
    ),
    Framework(
        name="django-orm",
        read_in="frameworks.tables",
        imports=("django.db",),
        marks=(b"class Meta",),
        pattern=rb"models\b|abstract|proxy|db_table|app_label",
        link_in="frameworks.tables_link",
    ),
    Framework(
        name="sqlalchemy",
        read_in="frameworks.tables",
        marks=(b"__tablename__", b"table=True", b"db.Model"),
    ),
    Framework(
        name="flask",
        read_in="frameworks.web",
        serves=True,
        imports=("flask",),
        marks=(b"add_url_rule", b"register_blueprint", b"DispatcherMiddleware"),
        link_in="frameworks.web_link",
    ),
    Framework(
        name="fastapi",
        read_in="frameworks.web",
        serves=True,
        imports=("fastapi", "starlette"),
        marks=(b"include_router",),
        link_in="frameworks.web_link",
    ),
    Framework(
        name="requests",
        read_in="frameworks.clients",
        imports=("requests", "httpx", "aiohttp", "locust"),
        clients=("requests", "httpx", "aiohttp", "locust"),
    ),
    # A file need not name the framework of a router or client that it imports.
    Framework(
        name="imported router",
        read_in="frameworks.web",
        serves=True,
        marks=(b"@",),
        pattern=rb"""@[\w.]{1,80}+\(["']/""",
    ),
    Framework(
        name="list of routers",
        read_in="frameworks.web",
        serves=True,
        marks=(b"router", b"ROUTER", b"lueprints", b"BLUEPRINTS"),
        pattern=rb"\n\w{0,30}?(?i:routers|blueprints)(?::[^=\n]{0,60})? = [\[(]",
    ),
    Framework(
        name="imported client",
        read_in="frameworks.clients",
        marks=(b'"/', b"'/"),
        pattern=rb"""(?:get|post|put|patch|delete|request)\((?:["']\w{3,7}["'], )?f?["']/""",
    ),
    Framework(
        name="grpc",
        read_in="frameworks.grpc",
        marks=(b"_pb2_grpc", b"stub."),
        link_in="frameworks.grpc_link",
        clients=("grpc",),
    ),
)

_RENAMING = Renaming(
    comments=(HASH_COMMENT,),
    strings=(DOUBLE_QUOTED, SINGLE_QUOTED),
    # The key of a dictionary is an expression.
    after_key=r"=(?![=>])",
    export_list=r"__all__\b[^\n\[(]*+(?:\((?=\[))?[\[(](?:#[^\n]*+|[^\])#]++)*+",
    star_import="import *",
    members_need_receiver=True,
    fields_override_methods=True,
    override_mark=r"@(?:\w+\.)?override\s+(?:@.*\s+)*(?:async )?def $",
    is_checked=True,
    import_as=" as ",
    is_structural=True,
    interface_mark=r"(?:\[.*\])?\([^)]*\bProtocol\b",
    library_members=r"__\w+__",
)

LANGUAGES = (
    Language(
        name="python",
        folder="python",
        grammar="python",
        suffixes=(".py", ".pyi", ".pyw"),
        queries=("python.scm",),
        statement_start=rb"(?:async |def |class |import |from [\w.]+ import |\w+ = )",
        reader="syntax",
        renaming=_RENAMING,
        tests=r"(?:^|/)(?:tests/|test_[^/]*$|[^/]*_test\.py$|(?:tests|conftest)\.py$)|^test/",
        manifests=(("pyproject.toml", b""), ("setup.cfg", b"")),
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
)
