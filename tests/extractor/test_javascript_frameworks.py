"""Routes and tables in JavaScript and TypeScript."""

from pathlib import Path

from tests.extractor.wiring import routes_of, tables_of

EXPRESS = {
    "config.js": 'export const V2 = "/v2"; export function guard(req, res, next) {}',
    "app.js": """
        import express from "express";
        import { V2, guard } from "./config";
        import users from "./users";
        const app = express(), cache = new Map();
        function home(req, res) {}
        app.get("/", guard, home);
        app.get("view engine");
        // app.get("/old", home);
        cache.get("/key", home);
        app.use(["/users", "/people"], guard, users);
        app.use(V2, require("./books"));
        app.use(guard, require("./books"));
        app.all(/^\\/files\\/(.*)$/, wrap(home));
        app.put(["/a/:id{/:op}", "/b/*rest"], [guard, home]);
        require("./admin")(app);
    """,
    "users.ts": """
        import { Router } from "express";
        class Users { list() {} }
        const users = new Users();
        export default Router().get("/", users.list.bind(users)).delete("/:id(\\\\d+)", () => {});
    """,
    "books.js": """
        var router = module.exports = require("express").Router();
        function show() {}
        router.route("/books/:id").get(show).put(check, show);
        var all = router.route("/books");
        all.post(show);
    """,
    "admin.js": "module.exports = function (app) { app.post('/admin', function save() {}); };",
    "loose.js": "module.exports = (router) => { router.get('/loose', (req, res) => {}); };",
}
HONO = {
    "books.ts": """
        import { Hono } from "hono";
        const list = () => {};
        export const books = new Hono().basePath("/books");
        books.get("/", list).post(list).get("/:id{[0-9]+}", list).delete(guard, list);
    """,
    "app.ts": """
        import { Hono } from "hono";
        import { books } from "./books";
        const app = new Hono<{ Bindings: Env }>();
        app.use("/api/*", (c, next) => c.get("user"));
        app.route("/api", books).on(["PUT", "PURGE"], "/cache", (c) => c);
        app.basePath("/v1").all("/*", (c) => c);
        process.on("exit", "/no", () => {});
    """,
}
NEST = {
    "src/main.ts": """
        import { NestFactory } from "@nestjs/core";
        const app = await NestFactory.create(App);
        app.setGlobalPrefix("api", { exclude: [{ path: "health", method: RequestMethod.GET }] });
        app.enableVersioning({ type: VersioningType.URI });
    """,
    "src/app.ts": """
        import { Module } from "@nestjs/common";
        import { RouterModule } from "@nestjs/core";
        import { Cats } from "./cats";
        @Module({ controllers: [Cats] })
        export class Pets {}
        @Module({ imports: [RouterModule.register([
          { path: "admin", children: [{ path: "pets", module: Pets }] },
        ])] })
        export class App {}
    """,
    "src/cats.ts": """
        import { Controller, Get, Post, Version } from "@nestjs/common";
        class Crud { @Get(":id") one() {} @Post() add() {} }
        class Unused { @Get("no") no() {} }
        @Controller({ path: "cats", version: "1" })
        export class Cats extends Crud {
          add() {}
          @Get(["", "all"])
          // @Get("old")
          @Version("2")
          list() {}
        }
        @Controller()
        class Health { @Get("health") check() {} @Post("health") reset() {} }
    """,
}
PAGE = "export default function Page() {}"
TABLES = {
    "orm.ts": """
        import { Entity } from "typeorm";
        @Entity() export class UserProfile {}
        @Entity("posts") class Post {}
        @Entity({ name: "logs", schema: "audit" }) class Log {}
    """,
    "models.js": """
        const { Model } = require("sequelize");
        const Category = sequelize.define("Category", {});
        const Fixed = sequelize.define("Fixed", {}, { freezeTableName: true });
        class OrderItem extends Model {}
        OrderItem.init({}, { sequelize, underscored: true });
        class Tag extends Model {
          static init(sequelize) { super.init({}, { sequelize, tableName: "labels" }); }
        }
        customElements.define("x-tag", Tag);
    """,
    "a.prisma": 'model Pet {\n  @@map("pets")\n}\nmodel Toy {\n}\nenum Kind {\n}',
    "schema.ts": """
        import { pgTable, pgSchema } from "drizzle-orm/pg-core";
        export const users = pgTable("app_users", {});
        const shop = pgSchema("shop");
        export const carts = shop.table("carts", {});
        console.table("no");
    """,
}


def test_express_routers_are_followed_through_modules_and_parameters(tmp_path: Path) -> None:
    assert routes_of(tmp_path, EXPRESS) == [
        "ANY /files/{param} home catch_all",
        "DELETE /people/{id} -",
        "DELETE /users/{id} -",
        "GET / home",
        "GET /books/{id} show",
        "GET /loose - partial",
        "GET /people Users.list",
        "GET /users Users.list",
        "GET /v2/books/{id} show",
        "POST /admin exports.save",
        "POST /books show",
        "POST /v2/books show",
        "PUT /a/{id}/{op} home",
        "PUT /b/{rest} home catch_all",
        "PUT /books/{id} show",
        "PUT /v2/books/{id} show",
    ]


def test_a_loop_over_an_array_is_unrolled(tmp_path: Path) -> None:
    source = """
        const express = require("express");
        const app = express(), users = express.Router(), docs = express.Router();
        const parts = [{ path: "/users", route: users }, { path: "/docs", route: docs }];
        parts.forEach((part) => { app.use(part.path, part.route); });
        for (const { path, route } of [{ path: "/v2", route: docs }]) app.use(path, route);
        ["/a", "/b"].forEach((path) => users.get(path, () => {}));
        docs.get("/", () => {});
        function resource(path) { app.get(path + "/:id", () => {}); app.route(path).put(f); }
    """
    assert routes_of(tmp_path, {"app.js": source}) == [
        "GET /docs -",
        "GET /users/a -",
        "GET /users/b -",
        "GET /v2 -",
    ]


def test_hono_keeps_a_base_path_under_a_mount_and_a_path_along_a_chain(tmp_path: Path) -> None:
    assert routes_of(tmp_path, HONO) == [
        "ANY /v1/{path} - catch_all",
        "DELETE /api/books/{id} list",
        "GET /api/books list",
        "GET /api/books/{id} list",
        "POST /api/books list",
        "PURGE /cache -",
        "PUT /cache -",
    ]


def test_nest_joins_prefix_version_module_and_controller(tmp_path: Path) -> None:
    assert routes_of(tmp_path, NEST) == [
        "GET /api/v1/admin/pets/cats/{id} Crud.one",
        "GET /api/v2/admin/pets/cats Cats.list",
        "GET /api/v2/admin/pets/cats/all Cats.list",
        "GET /health Health.check",
        "POST /api/health Health.reset",
    ]


def test_next_serves_pages_and_exported_verbs_under_its_base_path(tmp_path: Path) -> None:
    files = {
        "web/next.config.js": "// basePath: '/old'\nmodule.exports = { basePath: '/shop' };",
        "web/src/app/(site)/page.tsx": PAGE,
        "web/src/app/(site)/layout.tsx": PAGE,
        "web/src/app/_parts/page.tsx": PAGE,
        "web/src/app/@modal/(.)photo/page.tsx": PAGE,
        "web/src/app/docs/[[...slug]]/page.tsx": PAGE,
        "web/src/app/api/[id]/route.ts": "function run() {}\nexport { run as GET, run as PUT };",
        "web/src/pages/_app.tsx": PAGE,
        "web/src/pages/blog/index.tsx": PAGE,
        "web/src/pages/api/ping.ts": PAGE,
        "other/pages/about.tsx": PAGE,
    }
    assert routes_of(tmp_path, files) == [
        "ANY /shop/api/ping Page",
        "GET /shop Page",
        "GET /shop/api/{id} run",
        "GET /shop/blog Page",
        "GET /shop/docs/{slug} Page catch_all",
        "PUT /shop/api/{id} run",
    ]


def test_nuxt_takes_a_method_from_the_name_of_a_file(tmp_path: Path) -> None:
    serve, page = "export default defineEventHandler(() => 1);", "<template><p/></template>"
    files = {
        "nuxt.config.ts": "export default defineNuxtConfig({});",
        "app/pages/users.vue": page,
        "app/pages/users/index.vue": page,
        "app/pages/(shop)/item-[id].vue": page,
        "server/api/users/index.post.ts": serve,
        "server/api/[...].ts": serve,
        "server/routes/feed.xml.get.ts": serve,
        "server/middleware/log.ts": serve,
    }
    assert routes_of(tmp_path, files) == [
        "ANY /api/{path} default catch_all",
        "GET /feed.xml default",
        "GET /item-{id} default",
        "GET /users default",
        "POST /api/users default",
    ]


def test_sveltekit_has_pages_actions_and_endpoints(tmp_path: Path) -> None:
    files = {
        "package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
        "src/routes/+layout.svelte": "<slot/>",
        "src/routes/(app)/[id=number]/+page@.svelte": "<p/>",
        "src/routes/(app)/[id=number]/+page.server.js": (
            "export function load() {}\nexport const actions = { save: async () => {} };"
        ),
        "src/routes/[x+2e]known/[...rest]/+server.js": "export const DELETE = () => {};",
    }
    assert routes_of(tmp_path, files) == [
        "DELETE /.known/{rest} DELETE catch_all",
        "GET /{id} default",
        "POST /{id} actions.save",
    ]


def test_models_name_their_tables(tmp_path: Path) -> None:
    assert tables_of(tmp_path, TABLES) == {
        "UserProfile": "user_profile",
        "Post": "posts",
        "Log": "audit.logs",
        "Category": "Categories",
        "Fixed": "Fixed",
        "OrderItem": "order_items",
        "Tag": "labels",
        "Pet": "pets",
        "Toy": "Toy",
        "users": "app_users",
        "carts": "shop.carts",
    }
