"""Routes, calls and tables in Rust."""

from pathlib import Path

from tests.extractor.wiring import calls_of, routes_of, tables_of

CARGO = {"Cargo.toml": '[package]\nname = "shop"\n'}

AXUM = {
    "src/main.rs": """
        use axum::{routing::{any, get, on, MethodFilter}, Router};
        mod users;
        const API: &str = "/api";
        fn main() {
            let shared = Router::new().route("/", get(home));
            let more = shared.clone().route("/more", any(home));
            let mut app: Router = Router::new()
                // .route("/commented", get(home))
                .nest(&format!("{API}/v{}", "1"), users::routes())
                .nest("/a", guarded(shared))
                .nest("/b", guarded(more))
                .merge(wrapped(Router::new().route("/in", get(|| async {}))))
                .route("/f", on(MethodFilter::PUT.or(MethodFilter::PATCH), home))
                .route(computed(), get(home))
                .fallback(home);
            if debugging() {
                app = app.route("/files/{*rest}", users::both());
            }
            app = Router::new().nest("/root", app);
            app.route("/last", get(home.layer(limit())));
            table.get("/no"); planner.route("/no", 3);
        }
        fn guarded(router: Router) -> Router { router.layer(auth()) }
        fn wrapped(inner: Router) -> Router { Router::new().nest("/out", inner) }
        async fn home() {}
    """,
    "src/users.rs": """
        use axum::routing::*;
        pub fn routes() -> Result<axum::Router<()>, Error> {
            if old() { return Ok(Router::new().route("/old", get(show))); }
            let methods = get(show).delete(remove);
            Ok(Router::<()>::new().route("/users/:id", methods).with_tracing())
        }
        pub fn both() -> MethodRouter { get(show).post(remove) }
        async fn show() {}
        async fn remove() {}
    """,
}


def test_axum_prefixes_follow_functions_locals_and_clones(tmp_path: Path) -> None:
    assert routes_of(tmp_path, CARGO | AXUM) == [
        "ANY /root/b/more home",
        "DELETE /root/api/v1/users/{id} remove",
        "GET /last home",
        "GET /root/a home",
        "GET /root/api/v1/old show",
        "GET /root/api/v1/users/{id} show",
        "GET /root/b home",
        "GET /root/files/{rest} show catch_all",
        "GET /root/out/in -",
        "PATCH /root/f home",
        "POST /root/files/{rest} remove catch_all",
        "PUT /root/f home",
    ]


ACTIX = {
    "src/main.rs": """
        use actix_web::{guard, web, App};
        mod api;
        fn main() {
            HttpServer::new(|| App::new()
                .service(web::scope("/v1").configure(api::config).service(api::show))
                .service(web::scope("/v2").configure(|cfg| api::config(cfg)))
                .configure(api::made(1))
                .service(web::resource(["/a", "/b"]).guard(guard::Post()).to(home))
                .service(web::resource("/r").route(web::put().to(home)).get(home))
                .service((api::many, api::scope()))
                .service(web::redirect("/old", "/a"))
                .route("/t/{tail}*", web::route().method(Method::PATCH).to(home)));
        }
        async fn home() {}
    """,
    "src/api.rs": """
        use actix_web::{get, route, web::{self, ServiceConfig}, Scope};
        pub fn config(cfg: &mut ServiceConfig) {
            cfg.route("/", web::get().to(show));
            inner(1, cfg);
        }
        fn inner(n: u8, cfg: &mut ServiceConfig) { cfg.route("/in", web::to(show)); }
        pub fn made(n: u8) -> impl FnOnce(&mut ServiceConfig) {
            move |cfg| { cfg.route("/made", web::get().to(show)); }
        }
        pub fn scope() -> Scope { web::scope("/s").route("", web::delete().to(show)) }
        #[utoipa::path(get, context_path = "/v1", path = "/described")]
        #[get(r"/items/{id:\\d+}")]
        pub async fn show() {}
        #[route("/many", method = "GET", method = "POST")]
        pub async fn many() {}
        #[actix_web::post("/unused")]
        async fn unused() {}
    """,
}


def test_actix_scopes_resources_and_configuration(tmp_path: Path) -> None:
    assert routes_of(tmp_path, CARGO | ACTIX) == [
        "ANY /old -",
        "ANY /v1/in show",
        "ANY /v2/in show",
        "DELETE /s show",
        "GET /made show",
        "GET /many many",
        "GET /r home",
        "GET /v1/ show",
        "GET /v1/items/{id} show",
        "GET /v2/ show",
        "PATCH /t/{tail} home catch_all",
        "POST /a home",
        "POST /b home",
        "POST /many many",
        "POST /unused unused partial",
        "PUT /r home",
    ]


def test_rocket_mounts_lists_of_handlers(tmp_path: Path) -> None:
    files = {
        "src/main.rs": """
            #[macro_use] extern crate rocket;
            mod posts;
            #[get("/")]
            fn index() {}
            #[launch]
            fn launch() -> _ {
                rocket::build()
                    .mount("/", routes![index])
                    .mount("/hi", routes![index, crate::posts::file])
                    .mount("/posts", posts::all())
            }
        """,
        "src/posts.rs": """
            pub fn all() -> Vec<rocket::Route> {
                let mut all = routes![create];
                all.append(&mut routes![other]);
                all
            }
            #[post("/<id>?<draft>", data = "<body>")]
            fn create() {}
            #[route(PUT, uri = "/other")]
            fn other() {}
            /// Doc.
            #[get("/f/<path..>", rank = 2)]
            pub fn file() {}
            #[get("/late")]
            fn late() {}
            pub fn stage() -> AdHoc {
                AdHoc::on_ignite("s", |it| async { it.mount("/s", routes![late]) })
            }
        """,
    }
    assert routes_of(tmp_path, CARGO | files) == [
        "GET / index",
        "GET /hi index",
        "GET /hi/f/{path} file catch_all",
        "GET /s/late late",
        "POST /posts/{id} create",
        "PUT /posts/other other",
    ]


def test_utoipa_serves_only_what_a_router_lists(tmp_path: Path) -> None:
    source = """
        use utoipa_axum::{router::OpenApiRouter, routes};
        const ITEM: &str = "/{id}";
        #[utoipa::path(get, path = "/", responses((status = 200)))]
        fn list() {}
        #[utoipa::path(method(put, patch), context_path = "/c", path = ITEM)]
        fn edit() {}
        #[utoipa::path(post, path = "/described")]
        fn plain() {}
        fn items() -> OpenApiRouter { OpenApiRouter::new().routes(routes!(list, edit)) }
        fn main() {
            let (router, api) = OpenApiRouter::new().nest("/items", items()).split_for_parts();
            axum::Router::new().nest("/api", router.route("/p", axum::routing::post(plain)));
        }
    """
    assert routes_of(tmp_path, CARGO | {"src/main.rs": source}) == [
        "GET /api/items list",
        "PATCH /api/items/c/{id} edit",
        "POST /api/p plain",
        "PUT /api/items/c/{id} edit",
    ]


def test_a_chain_of_many_routes_is_read_whole(tmp_path: Path) -> None:
    steps = "".join(f'.route("/{n}", get(h))\n' for n in range(400))
    source = f"""use axum::{{Router, routing::get}};
        fn a() {{ Router::new().nest("/p", Router::new(){steps}); }}"""
    expected = sorted(f"GET /p/{n} -" for n in range(400))
    assert routes_of(tmp_path, CARGO | {"src/main.rs": source}) == expected


def test_reqwest_calls(tmp_path: Path) -> None:
    files = {
        "src/main.rs": """
            use reqwest::{Client, Method};
            mod far;
            pub struct Api { pub http: Client, base: String }
            impl Api {
                async fn fetch(&self, path: &str) {
                    self.http.get(format!("{}{path}", self.base)).send().await;
                }
                async fn all(&self, id: u8, map: Map) {
                    self.fetch("/users").await;
                    let url = format!("http://users/users/{id}");
                    let client = Client::builder().build()?;
                    let response = client.request(Method::DELETE, &url).send().await?;
                    response.headers().get("etag");
                    map.get("/users");
                    reqwest::get("https://example.com/a").await;
                }
            }
            fn app() { axum::Router::new().route("/users", axum::routing::get(app)); }
        """,
        "src/far.rs": 'fn f(api: &crate::Api) { api.http.post("/users").json(&1).send(); }',
    }
    assert sorted(calls_of(tmp_path, CARGO | files)) == [
        "DELETE http://users/users/{?} -> no_route",
        "GET https://example.com/a -> external",
        "GET {?}/users -> GET /users",
        "POST /users -> wrong_method",
    ]


def test_tonic_clients_reach_servers(tmp_path: Path) -> None:
    source = """
        use pb::cart_service_client::CartServiceClient;
        use pb::cart_service_server::CartService;
        struct Carts { next: CartServiceClient<Channel> }
        #[tonic::async_trait]
        impl CartService for Carts {
            async fn add_item(&self, request: Request) {
                self.next.clone().get_cart(request).await;
                let mut client = CartServiceClient::connect("http://cart").await?;
                let reply = client.add_item(request).await?;
                reply.map(print);
            }
        }
    """
    files = CARGO | {"src/main.rs": source}
    assert routes_of(tmp_path, files) == ["RPC /CartService/AddItem Carts.add_item"]
    assert calls_of(tmp_path, files) == [
        "RPC /CartService/GetCart -> no_route",
        "RPC /CartService/AddItem -> RPC /CartService/AddItem",
    ]


def test_tables_of_diesel_and_sea_orm(tmp_path: Path) -> None:
    source = """
        use diesel::prelude::*;
        #[derive(Queryable, Identifiable)]
        struct BlogPost { id: i32 }
        #[derive(Queryable)]
        struct Row { id: i32 }
        #[cfg_attr(feature = "db", diesel(table_name = crate::schema::people))]
        #[derive(Insertable)]
        struct NewPerson { id: i32 }
        #[derive(Insertable)]
        #[table_name = "old"]
        struct Legacy { id: i32 }
        #[derive(DeriveEntityModel)]
        #[sea_orm(schema_name = "shop", table_name = "cake")]
        struct Model { id: i32 }
        fn f() { let table_name = "no"; }
    """
    assert tables_of(tmp_path, CARGO | {"src/main.rs": source}) == {
        "BlogPost": "blog_posts",
        "NewPerson": "people",
        "Legacy": "old",
        "Model": "shop.cake",
    }
