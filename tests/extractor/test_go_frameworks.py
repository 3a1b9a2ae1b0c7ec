"""Go's routers, clients, gRPC and GORM."""

import random
from pathlib import Path
from textwrap import dedent

import pytest

from tests.extractor.support import census_of
from tests.extractor.wiring import calls_of, routes_of, tables_of

MODULE = {"go.mod": "module example.com/app\n"}

GIN = {
    "main.go": """
        package main
        import ("github.com/gin-gonic/gin"; "example.com/app/users"; "example.com/app/web")
        const version = "/v1"
        func ping(c *gin.Context) {}
        func auth() gin.HandlerFunc { return nil }
        func main() {
            r := gin.Default()
            r.GET("/ping", auth(), ping)
            // r.GET("/old", ping)
            cache.GET("/key", ping)
            r.Handle("PURGE", "/cache/*key", ping)
            r.Match([]string{"PUT", "POST"}, "/both", ping)
            r.Static("/assets", "./public")
            api := r.Group("/api", auth()).Group(version)
            users.Register(api.Group("users"))
            users.Register(r.Group("/legacy"))
            api = r.Group("/later")
            api.Use(auth()).Any("/any", ping)
            for _, it := range []web.Part{users.Admin{}} { it.Attach(r.Group("/admin")) }
        }""",
    "users/users.go": """
        package users
        import g "github.com/gin-gonic/gin"
        type Admin struct{}
        func (a Admin) Attach(r *g.RouterGroup) { r.DELETE("/:id", a.drop) }
        func (a Admin) drop(c *g.Context) {}
        func Register(r g.IRouter) { r.GET("", list(newStore())) }
        func Unused(r *g.RouterGroup) { r.GET("/lost", list(nil)) }
        func newStore() *int { return nil }
        func list(store *int) g.HandlerFunc { return nil }""",
    "web/web.go": """
        package web
        import "github.com/gin-gonic/gin"
        type Part interface { Attach(r *gin.RouterGroup) }
        var v2 *gin.RouterGroup
        func init() { v2 = gin.New().Group("/v2") }
        func V2() *gin.RouterGroup { return v2 }""",
    "more/more.go": """
        package more
        import "example.com/app/web"
        func init() { web.V2().GET("/a", nil); web.V2().POST("/b", nil) }""",
}
CHI = {
    "main.go": """
        package main
        import ("net/http"; "github.com/go-chi/chi/v5")
        type server struct { router chi.Router }
        type app struct { *chi.Mux }
        func show(w http.ResponseWriter, r *http.Request) { r.Header.Get("/x") }
        func admin() http.Handler {
            r := chi.NewRouter()
            r.Get("/stats", show)
            return r
        }
        func books(r chi.Router) { r.With(auth).Put("/{id:[0-9]+}", show) }
        func private(r chi.Router) { r.Method(http.MethodPost, "/in", http.HandlerFunc(show)) }
        func (s *server) routes() { s.router.Delete("/field", show) }
        func (a *app) routes() { a.Get("/embedded", show) }
        func serve(build func(chi.Router)) {
            inner, root := chi.NewRouter(), chi.NewRouter()
            build(inner)
            root.Mount("/built", inner)
        }
        func main() {
            r := chi.NewRouter()
            r.Route("/api", func(r chi.Router) {
                r.Route("/books", books)
                r.Group(private)
                r.Group(func(r chi.Router) { r.Handle("/files/*", nil) })
                r.Mount("/admin", admin())
            })
            r.Mount("/staff", admin())
            r.Mount("/debug", profiler.New())
            sub := chi.NewRouter()
            s := &server{router: sub}
            r.Mount("/sub", s.router)
            serve(func(r chi.Router) { r.Get("/callback", show) })
        }"""
}
STANDARD = {
    "main.go": """
        package main
        import "net/http"
        type health struct{}
        func (health) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
        func item(w http.ResponseWriter, r *http.Request) {}
        func logged(next http.Handler) http.Handler { return next }
        func v1() http.Handler {
            mux := http.NewServeMux()
            mux.HandleFunc("GET /items/{id}", item)
            return logged(mux)
        }
        func main() {
            http.HandleFunc("/", item)
            root, api, whole := http.NewServeMux(), http.NewServeMux(), new(http.ServeMux)
            root.Handle("/api/", logged(http.StripPrefix("/api", api)))
            api.Handle("/v1/", http.StripPrefix("/v1", v1()))
            root.Handle("/admin/", whole)
            whole.HandleFunc("POST example.com/admin/{$}", item)
            root.Handle("/health", health{})
            root.Handle(http.MethodPut+" /raw/{rest...}", logged(http.HandlerFunc(item)))
            root.Handle("/static/", http.StripPrefix("/static/", http.FileServer(nil)))
            bus.Handle("/topic", item)
            var plain http.ServeMux
            plain.HandleFunc("/plain", item)
            var wrapped http.Handler = &plain
            wrapped = logged(wrapped)
            root.Handle("/w/", http.StripPrefix("/w", wrapped))
            root.Handle("/site/", http.StripPrefix("/site", newSite(http.NewServeMux())))
        }
        type site struct { mux *http.ServeMux }
        func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }
        func newSite(mux *http.ServeMux) *site {
            mux.HandleFunc("/page", item)
            return &site{mux}
        }"""
}
GORILLA = {
    "main.go": """
        package main
        import ("net/http"; "os"; "github.com/gorilla/mux")
        func h(w http.ResponseWriter, r *http.Request) {}
        func main() {
            r := mux.NewRouter().StrictSlash(true)
            r.HandleFunc("/a/{id:[0-9]+}", h).Name("a").Methods("GET", http.MethodPut)
            api := r.PathPrefix("/api").Subrouter()
            api.Methods("POST").Path("/b").HandlerFunc(h)
            reading := api.Methods(http.MethodGet).Subrouter()
            reading.HandleFunc("/c", h)
            api.PathPrefix("/files/").Handler(nil)
            r.HandleFunc(os.Getenv("BASE")+"/d", h)
        }"""
}
OTHERS = {
    "echo/main.go": """
        package main
        import "github.com/labstack/echo/v4"
        func h(c echo.Context) error { return nil }
        func guard(next echo.HandlerFunc) echo.HandlerFunc { return next }
        func main() {
            g := echo.New().Group("/e")
            g.GET("/:id", h, guard)
            g.Add("PUT", ".json", h)
        }""",
    "fiber/main.go": """
        package main
        import "github.com/gofiber/fiber/v2"
        func h(c *fiber.Ctx) error { c.Get("/header", "default"); return nil }
        func guard(c *fiber.Ctx) error { return nil }
        func main() {
            app, micro := fiber.New(), fiber.New()
            app.Use("/f", guard)
            app.Mount("/f", micro)
            micro.Route("/r", func(r fiber.Router) { r.Post("/", guard, h) })
        }""",
    "restful/main.go": """
        package main
        import "github.com/emicklei/go-restful/v3"
        func h(*restful.Request, *restful.Response) {}
        func main() {
            ws := new(restful.WebService)
            ws.Path("/w").Consumes("json")
            ws.Route(ws.GET("{id}").Doc("one").To(h))
        }""",
}
CLIENTS = {
    "main.go": """
        package main
        import ("fmt"; "net/http"; "net/url")
        const base = "http://users:8080"
        type api struct { web *http.Client; host string }
        func (a *api) do(ctx context.Context, method, path string) {
            http.NewRequestWithContext(ctx, method, a.host+path, nil)
        }
        func (a *api) calls(id string, cache Cache) {
            http.HandleFunc("GET /users/{id}", nil)
            http.Get(fmt.Sprintf("%s/users/%d", base, 1))
            a.web.Post("https://example.org/hook", "text/plain", nil)
            cache.Get("/users/1")
            joined, _ := url.JoinPath(base, "users", "/me")
            http.DefaultClient.Head(joined)
            client := &http.Client{}
            client.Get(a.host)
            a.do(ctx, http.MethodDelete, "/users/2")
        }""",
    "resty.go": """
        package main
        import "github.com/go-resty/resty/v2"
        type shop struct { client *resty.Client }
        func newShop() shop {
            client := resty.New().SetBaseURL("http://shop/v1").SetTimeout(1)
            return shop{client: client}
        }
        func (s shop) buy() { s.client.R().SetBody(1).Post("/orders") }""",
}
GRPC = {
    "gen/shop_grpc.pb.go": """
        // Code generated by protoc-gen-go-grpc. DO NOT EDIT.
        package gen
        import "google.golang.org/grpc"
        type ShopClient interface { Buy(ctx context.Context); Sell(ctx context.Context) }
        type ShopServer interface { Buy(ctx context.Context); Sell(ctx context.Context) }
        type UnimplementedShopServer struct{}
        func (UnimplementedShopServer) Sell(ctx context.Context) {}
        func NewShopClient(cc grpc.ClientConnInterface) ShopClient { return nil }
        func RegisterShopServer(s grpc.ServiceRegistrar, srv ShopServer) {}
        var Shop_ServiceDesc = grpc.ServiceDesc{
            ServiceName: "shop.v1.Shop",
            HandlerType: (*ShopServer)(nil),
        }""",
    "main.go": """
        package main
        import ("context"; "example.com/app/gen"; pb "example.org/users"; "example.org/s3")
        type shop struct { gen.UnimplementedShopServer; users pb.UsersClient; files s3.FileClient }
        type users struct{}
        func (s *shop) Buy(ctx context.Context) {
            s.users.Find(ctx, &pb.Query{})
            s.files.Put(ctx, &s3.File{})
            s.Close(ctx)
            gen.NewShopClient(nil).
                Sell(ctx)
            client := pb.NewUsersClient(nil)
            client.Drop(context.Background(), nil)
        }
        func (s *shop) Close(ctx context.Context) {}
        func (users) Find(ctx context.Context, in *pb.Query) (*pb.User, error) { return nil, nil }
        func (users) Stop() {}
        func main() { pb.RegisterUsersServer(nil, &users{}) }""",
}
GORM = {
    "models.go": """
        package main
        import "gorm.io/gorm"
        type Stamped struct { ID uint `gorm:"primaryKey"` }
        type Category struct { Stamped; Name string `gorm:"size:9"` }
        type APIKey struct { gorm.Model }
        type Person struct { Name string }
        type Order struct { Code string `gorm:"column:code"` }
        func (Order) TableName() string { return "shop_orders" }
        type Total struct { Sum int `gorm:"column:sum"` }
        // type Old struct { ID uint `gorm:"primaryKey"` }
        func migrate(db *gorm.DB) { db.AutoMigrate(&Person{}) }"""
}


def test_gin_groups_are_followed_through_functions_interfaces_and_accessors(tmp_path: Path) -> None:
    assert routes_of(tmp_path, MODULE | GIN) == [
        "ANY /later/any ping",
        "DELETE /admin/{id} Admin.drop",
        "GET /api/v1/users list",
        "GET /assets/{path} - catch_all",
        "GET /legacy list",
        "GET /lost list partial",
        "GET /ping ping",
        "GET /v2/a -",
        "POST /both ping",
        "POST /v2/b -",
        "PURGE /cache/{key} ping catch_all",
        "PUT /both ping",
    ]


def test_chi_nests_by_route_group_and_mount(tmp_path: Path) -> None:
    assert routes_of(tmp_path, MODULE | CHI) == [
        "ANY /api/files/{path} - catch_all",
        "ANY /debug/{path} - catch_all",
        "DELETE /sub/field show",
        "GET /api/admin/stats show",
        "GET /built/callback show",
        "GET /embedded show",
        "GET /staff/stats show",
        "POST /api/in show",
        "PUT /api/books/{id} show",
    ]


def test_a_nested_mux_gains_only_the_prefix_that_is_stripped(tmp_path: Path) -> None:
    assert routes_of(tmp_path, MODULE | STANDARD) == [
        "ANY / item",
        "ANY /health health.ServeHTTP",
        "ANY /site/page item",
        "ANY /static/{path} - catch_all",
        "ANY /w/plain item",
        "GET /api/v1/items/{id} item",
        "POST /admin/ item",
        "PUT /raw/{rest} item catch_all",
    ]


def test_gorilla_builds_a_route_in_any_order(tmp_path: Path) -> None:
    assert routes_of(tmp_path, MODULE | GORILLA) == [
        "ANY /api/files/{path} - catch_all",
        "ANY /d h partial",
        "GET /a/{id} h",
        "GET /api/c h",
        "POST /api/b h",
        "PUT /a/{id} h",
    ]


def test_each_library_places_its_handler_and_joins_paths_in_its_own_way(tmp_path: Path) -> None:
    assert routes_of(tmp_path, MODULE | OTHERS) == [
        "GET /e/{id} h",
        "GET /w/{id} h",
        "POST /f/r h",
        "PUT /e.json h",
    ]


def test_http_calls(tmp_path: Path) -> None:
    assert calls_of(tmp_path, MODULE | CLIENTS) == [
        "GET http://users:8080/users/{?} -> GET /users/{id}",
        "POST https://example.org/hook -> external",
        "HEAD http://users:8080/users/me -> GET /users/{id}",
        "GET {?} -> dynamic_url",
        "DELETE {?}/users/2 -> wrong_method",
        "POST http://shop/v1/orders -> no_route",
    ]


def test_grpc_with_and_without_its_generated_code(tmp_path: Path) -> None:
    assert routes_of(tmp_path, MODULE | GRPC) == [
        "RPC /Users/Find users.Find",
        "RPC /shop.v1.Shop/Buy shop.Buy",
    ]
    assert calls_of(tmp_path, MODULE | GRPC) == [
        "RPC /Users/Find -> RPC /Users/Find",
        "RPC /shop.v1.Shop/Sell -> no_route",
        "RPC /Users/Drop -> no_route",
    ]


@pytest.mark.parametrize(
    ("setting", "names"),
    [
        ("", ("api_keys", "categories", "people")),
        ('TablePrefix: "t_", SingularTable: true', ("t_api_key", "t_category", "t_person")),
    ],
)
def test_gorm_tables(tmp_path: Path, setting: str, names: tuple[str, ...]) -> None:
    naming = (
        f'package main\nimport "gorm.io/gorm/schema"\nvar n = schema.NamingStrategy{{{setting}}}'
    )
    assert tables_of(tmp_path, MODULE | GORM | {"naming.go": naming}) == {
        **dict(zip(("APIKey", "Category", "Person"), names, strict=True)),
        "Order": "shop_orders",
    }


def test_damaged_sources_are_read_and_linked_without_an_error(tmp_path: Path) -> None:
    chance, damaged = random.Random(1), dict[str, bytes]()
    for files in (GIN, CHI, STANDARD, GORILLA, OTHERS, CLIENTS, GRPC, GORM):
        for text in [*files.values()] * 8:
            source = bytearray(dedent(text).encode())
            for _ in range(3):
                at = chance.randrange(len(source))
                source[at : at + chance.randrange(12)] = chance.choice([b"", b"(", b")", b","])
            damaged[f"p{len(damaged)}/a.go"] = bytes(source)
    assert routes_of(tmp_path, damaged)
    assert "internal_error" not in census_of(tmp_path).values()
