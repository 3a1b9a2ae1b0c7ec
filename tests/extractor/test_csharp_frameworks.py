"""ASP.NET, HttpClient, Refit, gRPC and Entity Framework."""

from pathlib import Path

from tests.extractor.wiring import calls_of, routes_of, tables_of

CONTROLLERS = {
    "Base.cs": """
        [ApiController, Route("api/[controller]")]
        public abstract class ApiBase : ControllerBase {
            [HttpGet("ping")] public virtual void Ping() {}
        }
        public static class Paths { public const string Root = "v2"; }""",
    "Users.cs": r"""
        public partial class UsersController : ApiBase {
            [HttpGet] public void All() {}
            [HttpGet("{id:int:min(1)}", Name = "one")] public void All(int id) {}
            [HttpPost, Route("[action]")] public void AddAsync() {}
            [HttpPut("~/root/{code:regex(^\\d{{3}}$)}"), HttpPatch] public void Put() {}
            [AcceptVerbs("GET", "POST", Route = "/both/{**rest}")] public void Both() {}
            // [HttpGet("gone")]
            [NonAction] public void Helper() {}
            [HttpGet("hidden")] private void Hidden() {}
            public override void Ping() {}
        }""",
    "Users.More.cs": """
        public partial class UsersController {
            [HttpDelete(nameof(Drop))] public void Drop() {}
        }""",
    "Shop.cs": """
        [Area("Admin"), Route($"{Paths.Root}/[area]"), Route("old/")]
        public class ShopController : ApiBase {}
        public class GameController { public void Jump() {} }""",
}


def test_attribute_routes(tmp_path: Path) -> None:
    assert routes_of(tmp_path, CONTROLLERS) == [
        "DELETE /api/Users/Drop UsersController.Drop",
        "GET /api/Users UsersController.All",
        "GET /api/Users/ping UsersController.Ping",
        "GET /api/Users/{id} UsersController.All",
        "GET /both/{rest} UsersController.Both catch_all",
        "GET /old/ping ApiBase.Ping",
        "GET /v2/Admin/ping ApiBase.Ping",
        "PATCH /api/Users UsersController.Put",
        "POST /api/Users/Add UsersController.AddAsync",
        "POST /both/{rest} UsersController.Both catch_all",
        "PUT /root/{code} UsersController.Put",
    ]


def test_conventional_routes_hold_in_their_own_project(tmp_path: Path) -> None:
    files = {
        "web/web.csproj": "<Project/>",
        "web/Program.cs": """
            app.MapAreaControllerRoute("a", "Admin", "manage/{controller}/{action}");
            app.MapControllerRoute(name: "b", pattern: "read/{slug}",
                defaults: new { controller = "Home", action = "Show" });
            app.MapDefaultControllerRoute();""",
        "web/Home.cs": """
            public class HomeController : Controller {
                public void Index() {}
                [HttpPost, ActionName("Show")] public void Shown(int id) {}
                public override void OnActionExecuting(Context context) {}
            }
            [Area("Admin")] public class UsersController : Controller { public void All() {} }""",
        "other/other.csproj": "<Project/>",
        "other/A.cs": "public class AController : Controller { public void A() {} }",
    }
    assert routes_of(tmp_path, files) == [
        "ANY /Home/Index HomeController.Index",
        "ANY /manage/Users/All UsersController.All",
        "POST /Home/Show/{id} HomeController.Shown",
        "POST /read/{slug} HomeController.Shown",
    ]


def test_minimal_apis(tmp_path: Path) -> None:
    files = {
        "Program.cs": """
            var app = WebApplication.CreateBuilder(args).Build();
            app.MapGet("/", () => "hello");
            // app.MapGet("/gone", () => 1);
            var api = app.MapGroup("/api").RequireAuthorization();
            api.MapGroup("v1").WithTags("a").MapTodos();
            RouteGroupBuilder second = api.MapGroup("v2");
            second.MapTodos().MapPut("/after", Todos.One);
            Todos.Register(api);
            app.Admin().MapMethods("/m", new[] { "PATCH", HttpMethods.Post }, Todos.One);
            app.MapHub<Chat>("/chat");
            mapper.Map("/no", other);
            class Chat {}""",
        "Todos.cs": """
            public static class Todos {
                public static IEndpointRouteBuilder MapTodos(this IEndpointRouteBuilder routes) {
                    var todos = routes.MapGroup("/todos");
                    todos.MapGet("/{id:int}", One).WithName("one");
                    return routes;
                }
                public static void Register(RouteGroupBuilder group) => group.MapPost("/", One);
                public static RouteGroupBuilder Admin(this WebApplication app) {
                    var group = app.MapGroup("/admin");
                    return group;
                }
                public static void Unseen(RouteGroupBuilder group) => group.MapDelete("/x", One);
                public static void One() {}
            }""",
    }
    assert routes_of(tmp_path, files) == [
        "ANY /chat Chat",
        "DELETE /x Todos.One partial",
        "GET / -",
        "GET /api/v1/todos/{id} Todos.One",
        "GET /api/v2/todos/{id} Todos.One",
        "PATCH /admin/m Todos.One",
        "POST /admin/m Todos.One",
        "POST /api Todos.One",
        "PUT /api/v2/after Todos.One",
    ]


def test_http_calls_find_routes_whatever_their_case(tmp_path: Path) -> None:
    files = {
        "Program.cs": """
            services.AddHttpClient<IUsers, Users>(it => it.BaseAddress = new("https+http://users"));
            services.AddHttpClient("mail", it => { it.BaseAddress = new Uri("http://mail/v1/"); });
            services.AddRefitClient<IShop>()
                .ConfigureHttpClient(it => it.BaseAddress = new Uri("http://shop"));
            interface IShop { [Get("/items/{id}")] Task One(int id); }""",
        "Client.cs": """
            class Users(HttpClient http, IHttpClientFactory factory, Cache cache) {
                const string Root = "api/users";
                async Task Run(int id) {
                    await http.GetFromJsonAsync<User>($"{Root}/{id}");
                    await cache.GetAsync("/key");
                    var mail = factory.CreateClient("mail");
                    await mail.PostAsync("send", null);
                    var request = new HttpRequestMessage(HttpMethod.Patch, Root);
                    await http.SendAsync(request);
                    using var own = new HttpClient { BaseAddress = new Uri("https://example.com") };
                    await own.GetStringAsync(string.Format("a/{0}", id));
                    await Remove("api/users/drop");
                }
                Task Remove(string path) => http.DeleteAsync(path);
            }""",
    }
    assert sorted(calls_of(tmp_path, {**CONTROLLERS, **files})) == [
        "DELETE http://users/api/users/drop -> DELETE /api/Users/Drop",
        "GET http://shop/items/{?} -> no_route",
        "GET http://users/api/users/{?} -> GET /api/Users/{id}",
        "GET https://example.com/a/{?} -> external",
        "PATCH http://users/api/users -> PATCH /api/Users",
        "POST http://mail/v1/send -> no_route",
    ]


def test_grpc(tmp_path: Path) -> None:
    files = {
        "Server.cs": """
            class Greeting : Hello.Greeter.GreeterBase {
                public override Task Say(Request request, ServerCallContext context) => null;
                public void Helper() {}
            }""",
        "Client.cs": """
            using Aliased = Hello.Greeter.GreeterClient;
            class Caller(Aliased given, SmtpClient mail) {
                void Run() {
                    given.SayAsync(null);
                    var made = new Greeter.GreeterClient(channel);
                    made.Other(null);
                    mail.Say(null);
                }
            }""",
    }
    assert routes_of(tmp_path, files) == ["RPC /Greeter/Say Greeting.Say"]
    assert calls_of(tmp_path, files) == [
        "RPC /Greeter/Say -> RPC /Greeter/Say",
        "RPC /Greeter/Other -> no_route",
    ]


def test_tables(tmp_path: Path) -> None:
    source = """
        class Blog {} class Feed : Blog {} class Tag {} class Line {} class Address {}
        [Table("posts", Schema = "web")] class Post {}
        class Db : DbContext {
            public DbSet<Blog> Blogs { get; set; }
            public DbSet<Feed> Feeds { get; set; }
            public DbSet<Post> Posts => Set<Post>();
            public DbSet<Tag> Tags { get; set; }
            void Build(ModelBuilder model) => model.Entity<Tag>(it => it.ToTable("labels"));
            void Configure(EntityTypeBuilder<Line> line) {
                line.ToTable("lines", "shop");
                line.OwnsOne(it => it.Address, it => it.ToTable("addresses"));
            }
        }"""
    assert tables_of(tmp_path, {"a.cs": source}) == {
        "Blog": "Blogs",
        "Feed": "Blogs",
        "Post": "web.posts",
        "Tag": "labels",
        "Line": "shop.lines",
    }


def test_a_long_chain_of_groups_comes_to_an_end(tmp_path: Path) -> None:
    chain = "app" + '\n.MapGroup("/a")' * 900 + ";\n"
    source = "var app = WebApplication.Create();\n" + chain + 'app.MapGet("/b", () => 1);\n'
    assert routes_of(tmp_path, {"Program.cs": source}) == ["GET /b -"]
