"""Python's routes, outbound calls and tables."""

import random
from pathlib import Path
from textwrap import dedent

from tests.extractor.support import census_of, write
from tests.extractor.wiring import calls_of, routes_of, tables_of

FASTAPI = {
    "config.py": """
        class Settings:
            ROOT: str = "/api"
            V1 = f"{ROOT}/v1"
        settings = Settings()
    """,
    "items.py": """
        from fastapi import APIRouter
        router = APIRouter(prefix="/items")
        # @router.get("/commented")
        DOC = '@router.get("/quoted")'
        @router.get("/")
        def index(): ...
        @router.api_route("/{id}/{rest:path}", methods=["put", "DELETE"])
        def change(): ...
        def make():
            local = APIRouter()
            @local.post("")
            async def create(): ...
            return local
        forgotten = APIRouter(prefix="/lost")
        @forgotten.get("/x")
        def lost(): ...
    """,
    "more.py": """
        from unittest import mock
        from items import router
        @router.patch("/more")
        def more(): ...
        @mock.patch("/tmp")
        def no_route(): ...
        def add_health(name, app):
            @app.get("/health")
            def health(): ...
    """,
    "main.py": """
        from fastapi import FastAPI
        import items, more
        from config import settings
        app, inner = FastAPI(), None
        admin = FastAPI()
        app.include_router(items.router, prefix=settings.V1)
        admin.include_router(items.make(), prefix="/made")
        more.add_health("x", admin)
        app.mount("/admin", admin)
        @app.websocket("/live")
        def live(): ...
    """,
    "test_items.py": """
        from fastapi import FastAPI
        import items
        app = FastAPI()
        app.include_router(items.router, prefix="/only-in-tests")
        @app.get("/probe")
        def probe(): ...
    """,
}

FLASK = {
    "views.py": """
        from flask import Blueprint
        from flask.views import MethodView
        outer = Blueprint("outer", __name__, url_prefix="/own")
        inner = Blueprint("inner", __name__, url_prefix="/inner/")
        outer.register_blueprint(inner)
        @inner.route("/<int:id>", methods=("GET", "POST"))
        def show(id): ...
        class Users(MethodView):
            def get(self): ...
            def delete(self): ...
        outer.add_url_rule("/users", view_func=Users.as_view("users"))
    """,
    "app.py": """
        import flask
        def create_app():
            app = flask.Flask(__name__)
            from views import outer
            for blueprint in (outer,):
                app.register_blueprint(blueprint)
            app.register_blueprint(outer, url_prefix="/v2", name="again")
            app.add_url_rule("/", endpoint="alias")
            return app
    """,
}

DJANGO = {
    "site_/urls.py": r"""
        from django.conf.urls.i18n import i18n_patterns
        from django.urls import include, path, re_path as rx
        from shop import api, views
        extra = [path("<slug:name>/", views.Page.as_view())]
        urlpatterns = [
            path("shop/", include("shop.urls")),
            path("api/", include((api.router.urls, "api"))),
            path("other/", include("a_dependency.urls")),
            rx(r"^old/(?P<year>\d{4})\.html$", views.old),
        ]
        urlpatterns += i18n_patterns(path("pages/", include(extra)))
    """,
    "shop/urls.py": """
        from django.urls import include, path
        from django.views.decorators.csrf import csrf_exempt
        from . import api, views
        urlpatterns = [path("a", include([path("b/", csrf_exempt(views.save))]))]
        urlpatterns.append(path("<int:pk>/", api.Books.as_view({"get": "recent"})))
    """,
    "shop/views.py": """
        from django.views.decorators.http import require_POST
        from django.views.generic import TemplateView
        def old(request): ...
        @require_POST
        def save(request): ...
        class Page(TemplateView):
            def post(self, request): ...
    """,
    "shop/api.py": """
        from rest_framework import mixins, routers, viewsets
        from rest_framework.decorators import action
        class Base(mixins.DestroyModelMixin, viewsets.GenericViewSet):
            lookup_field = "isbn"
            @action(detail=True, methods=["post"], url_path="lend-out")
            def lend(self, request): ...
            @lend.mapping.delete
            def take_back(self, request): ...
        class Books(Base):
            def list(self, request): ...
            @action(detail=False)
            def recent(self, request): ...
        router = routers.DefaultRouter(trailing_slash=False)
        router.register("books", Books)
    """,
}

CLIENTS = {
    "server.py": """
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/api/users/{id}")
        def user(): ...
        @app.get("/api/users/me")
        def me(): ...
    """,
    "http_.py": """
        import os, httpx
        BASE = os.getenv("USERS", "http://users:8000") + "/api"
        shared = httpx.Client(base_url=BASE)
        class Api:
            def __init__(self, session: httpx.Client):
                self.session = session
            def send(self, method, path):
                return self.session.request(method, f"{self.root}{path}")
            def me(self):
                return self.send("GET", "/users/me")
    """,
    "use.py": """
        import aiohttp, requests
        from http_ import BASE, shared
        async def use(id, url, table):
            shared.get(f"/users/{id}?full=1")
            requests.post("%s/users/%d" % (BASE, id))
            requests.get("https://me:secret@api.example.com/api/users/me")
            requests.get(url)
            table.get("/users/me")
            async with aiohttp.ClientSession("http://localhost") as session:
                await session.get("/gone/{}".format(id))
    """,
}

GRPC = {
    "server.py": """
        import shop_pb2_grpc
        class Base(shop_pb2_grpc.CartServicer): ...
        class Cart(Base):
            def AddItem(self, request, context): ...
            def helper(self): ...
    """,
    "client.py": """
        import shop_pb2, shop_pb2_grpc
        class Client:
            def __init__(self, channel):
                self.stub = shop_pb2_grpc.CartStub(channel)
            def add(self, other):
                self.stub.AddItem(shop_pb2.Item())
                self.stub.Empty(other.Request())
        def local(channel):
            stub = shop_pb2_grpc.StockStub(channel)
            stub.Count()
            passed(stub)
        def passed(stock):
            stock.Take()
    """,
}

MODELS = {
    "shop/models/base.py": """
        from django.db import models
        class Stamped(models.Model):
            class Meta:
                abstract = True
    """,
    "shop/models/books.py": """
        from .base import Stamped
        class BookShelf(Stamped): ...
        class Named(Stamped):
            class Meta:
                db_table = "names"
        class Same(Named):
            class Meta:
                proxy = True
    """,
    "alchemy.py": """
        from sqlmodel import SQLModel
        from app import Base, db
        class HeroBase(SQLModel): ...
        class SuperHero(HeroBase, table=True): ...
        class Team(Base):
            __tablename__ = "teams"
        class HTTPLog(db.Model): ...
    """,
}


def test_fastapi(tmp_path: Path) -> None:
    assert routes_of(tmp_path, FASTAPI) == [
        "DELETE /api/v1/items/{id}/{rest} change catch_all",
        "GET /admin/health add_health.health",
        "GET /api/v1/items/ index",
        "GET /lost/x lost partial",
        "GET /probe probe test",
        "PATCH /api/v1/items/more more",
        "POST /admin/made make.create",
        "PUT /api/v1/items/{id}/{rest} change catch_all",
        "WEBSOCKET /live live",
    ]


def test_starlette(tmp_path: Path) -> None:
    source = """
        from starlette.applications import Starlette
        from starlette.routing import Mount, Route
        def home(request): ...
        class User:
            def put(self, request): ...
        routes = [Route("/", home), Mount("/users", routes=[Route("/{id:int}", User)])]
        app = Starlette(routes=routes)
    """
    assert routes_of(tmp_path, {"app.py": source}) == ["GET / home", "PUT /users/{id} User.put"]


def test_flask(tmp_path: Path) -> None:
    assert routes_of(tmp_path, FLASK) == [
        "DELETE /own/users Users.delete",
        "DELETE /v2/users Users.delete",
        "GET /own/inner/{id} show",
        "GET /own/users Users.get",
        "GET /v2/inner/{id} show",
        "GET /v2/users Users.get",
        "POST /own/inner/{id} show",
        "POST /v2/inner/{id} show",
    ]


def test_django(tmp_path: Path) -> None:
    assert routes_of(tmp_path, DJANGO) == [
        "ANY /old/{year}.html old",
        "DELETE /api/books/{isbn} Books",
        "DELETE /api/books/{isbn}/lend-out Base.take_back",
        "GET /api/ -",
        "GET /api/books Books.list",
        "GET /api/books/recent Books.recent",
        "GET /shop/{pk}/ Books.recent",
        "GET /{language}/pages/{name}/ Page",
        "POST /api/books/{isbn}/lend-out Base.lend",
        "POST /shop/ab/ save",
        "POST /{language}/pages/{name}/ Page.post",
    ]


def test_clients(tmp_path: Path) -> None:
    assert calls_of(tmp_path, CLIENTS) == [
        "GET {?}/users/me -> GET /api/users/me",
        "GET http://users:8000/api/users/{?}?full=1 -> GET /api/users/{id}",
        "POST http://users:8000/api/users/{?} -> wrong_method",
        "GET https://api.example.com/api/users/me -> external",
        "GET {?} -> dynamic_url",
        "GET http://localhost/gone/{?} -> no_route",
    ]


def test_grpc(tmp_path: Path) -> None:
    assert routes_of(tmp_path, GRPC) == ["RPC /Cart/AddItem Cart.AddItem"]
    assert calls_of(tmp_path, GRPC) == [
        "RPC /Cart/AddItem -> RPC /Cart/AddItem",
        "RPC /Cart/Empty -> no_route",
        "RPC /Stock/Count -> no_route",
        "RPC /Stock/Take -> no_route",
    ]


def test_tables(tmp_path: Path) -> None:
    assert tables_of(tmp_path, MODELS) == {
        "BookShelf": "shop_bookshelf",
        "Named": "names",
        "SuperHero": "superhero",
        "Team": "teams",
        "HTTPLog": "http_log",
    }


def test_damaged_files_cause_no_internal_error(tmp_path: Path) -> None:
    generator, files = random.Random(6), {}
    for copy in range(8):
        for number, repository in enumerate((FASTAPI, FLASK, DJANGO, CLIENTS, GRPC, MODELS)):
            for name, source in repository.items():
                text = dedent(source)
                for _ in range(4):
                    at, other = generator.randrange(len(text)), generator.randrange(len(text))
                    text = text[:at] + text[other : other + copy] + text[at + 3 :]
                files[f"{copy}{number}/{name}"] = text
    assert set(census_of(write(tmp_path, files)).values()) == {"parsed", "syntax_error"}


def test_a_locust_task_calls_through_its_user(tmp_path: Path) -> None:
    task = 'def browse(user):\n    user.client.get("/cart")\n    user.seen.get("/cart")\n'
    assert calls_of(tmp_path, {"a.py": "import locust\n" + task}) == ["GET /cart -> no_route"]
    assert calls_of(tmp_path, {"a.py": task}) == []


def test_below_an_unknown_base_fixed_text_is_no_parameter(tmp_path: Path) -> None:
    files = {
        "app.py": "import flask\na = flask.Flask('a')\n@a.get('/api/image/<name>')\ndef f(): ...",
        "use.py": "import requests\nrequests.get(f'{base}/image/{name}')\n"
        "requests.get(f'{base}/image/download')\n",
    }
    assert [call.partition(" -> ")[2] for call in calls_of(tmp_path, files)] == [
        "GET /api/image/{name}",
        "no_route",
    ]


def test_a_wrapper_over_a_base_url_adds_no_slash(tmp_path: Path) -> None:
    source = (
        "import httpx\nclient = httpx.Client(base_url='http://shop/v1')\n"
        "def api(path):\n    return client.get(path)\napi('/cart')\n"
    )
    assert calls_of(tmp_path, {"a.py": source}) == ["GET http://shop/v1/cart -> no_route"]
