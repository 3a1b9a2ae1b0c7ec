"""Routes, calls and tables in Java and Kotlin."""

from pathlib import Path

import pytest

from tests.extractor.wiring import calls_of, routes_of, tables_of

WEB = "package a;\nimport org.springframework.web.bind.annotation.*;\n"
SOURCES, RESOURCES = "src/main/java/a/", "src/main/resources/"


def test_controllers_inherit_mappings_and_use_constants(tmp_path: Path) -> None:
    files = {
        "Paths.java": """package a;
            class Paths {
                static final String API = "/api";
                static final String USERS = API + "/users";
            }""",
        "Crud.java": WEB
        + """@RequestMapping("/base") abstract class Crud {
            @GetMapping("/{id:\\\\d+}") Object one(int id) {}
            @DeleteMapping("/old") void remove() {}
        }""",
        "Api.java": WEB + 'interface Api { @PostMapping("find") void find(); }',
        "Unused.java": WEB + 'interface Unused { @GetMapping("/no") void no(); }',
        "Users.java": WEB
        + """@RestController @RequestMapping(path = {Paths.USERS, "/u/"})
        class Users extends Crud implements Api {
            // @GetMapping("/commented")
            public void find() {}
            @DeleteMapping(produces = "text/plain") void remove() {}
        }""",
        "Plain.java": WEB + '@Deprecated class Plain { @GetMapping("/no") void no() {} }',
        "Edge.java": WEB + "@RestController @interface Edge {}",
        "Misc.java": WEB
        + """@Edge class Misc {
            @RequestMapping(value = "/m", method = {RequestMethod.PUT, PATCH}) void m() {}
            @RequestMapping({"/x/*/y", "/files/**"}) void any() {}
            @GetMapping("${missing:/default}") void set() {}
            @GetMapping(Elsewhere.PATH) void unknown() {}
        }""",
    }
    assert routes_of(tmp_path, {SOURCES + name: text for name, text in files.items()}) == [
        "ANY /files/{path} Misc.any catch_all",
        "ANY /x/{param}/y Misc.any",
        "DELETE /api/users Users.remove",
        "DELETE /u/ Users.remove",
        "GET /api/users/{id} Crud.one",
        "GET /default Misc.set",
        "GET /u/{id} Crud.one",
        "PATCH /m Misc.m",
        "POST /api/users/find Users.find",
        "POST /u/find Users.find",
        "PUT /m Misc.m",
    ]


@pytest.mark.parametrize(
    ("name", "settings", "context"),
    [
        ("application.properties", "#a=b\nserver.servlet.context-path = /shop/\n", "/shop"),
        ("application.properties", "#server.servlet.context-path=/shop\n", ""),
        ("application.yml", "server:\n  port: 1\n  servlet:\n    contextPath: '/s' # c\n", "/s"),
        ("application.yml", "server: {servlet: {context-path: /f}}\n", "/f"),
        ("application.yml", "version: @project.version@\nserver.context-path: /@v\n", "/@v"),
        ("application.yml", "spring.profiles:\n  - x\nserver.context-path: /x\n", ""),
        ("application.yaml", "spring.webflux:\n  base-path: ${BASE:/b}\n", "/b"),
        ("application.yml", "management:\n  server:\n    servlet.context-path: /m\n", ""),
        ("application.yml", "a: b\n---\nspring.profiles: x\nserver.context-path: /x\n", ""),
    ],
)
def test_the_context_path_is_that_of_the_module(
    tmp_path: Path, name: str, settings: str, context: str
) -> None:
    controller = WEB + '@RestController class %s { @GetMapping("/a") void f() {} }'
    files = {
        f"one/{RESOURCES}{name}": settings,
        f"one/{SOURCES}A.java": controller % "A",
        f"two/{RESOURCES}application.yml": "a: b\n",
        f"two/{SOURCES}B.java": controller % "B",
    }
    assert routes_of(tmp_path, files) == sorted([f"GET {context}/a A.f", "GET /a B.f"])


def test_kotlin_controllers_and_router_dsl(tmp_path: Path) -> None:
    files = {
        "A.kt": """
            import org.springframework.web.bind.annotation.*
            const val V = "v1"

            @RestController
            @RequestMapping("/$V/a")
            class A(private val b: B) {
                @GetMapping("/x", "/y")
                suspend fun f(@RequestParam("q") q: String) = 1

                @RequestMapping(path = ["/z"], method = [RequestMethod.POST])
                fun g() {}
            }
        """,
        "R.kt": """
            import org.springframework.web.reactive.function.server.coRouter
            class H {
                fun list() {}
            }
            fun routes(h: H) = coRouter {
                "/api".nest {
                    accept(JSON).nest {
                        GET("/items", h::list)
                    }
                    POST("/items") { ok() }
                }
            }
        """,
    }
    assert routes_of(tmp_path, files) == [
        "GET /api/items H.list",
        "GET /v1/a/x A.f",
        "GET /v1/a/y A.f",
        "POST /api/items -",
        "POST /v1/a/z A.g",
    ]


def test_functional_routes_in_java(tmp_path: Path) -> None:
    source = """
        import org.springframework.web.servlet.function.*;
        class R {
            void one() {}
            Object built(R r) {
                return route().GET("/top", r::one)
                    .path("/p", b -> b.nest(accept(JSON), c -> c.GET("/{id}", r::one)).POST(r::one))
                    .PUT("/after", accept(JSON), this::one).build();
            }
            Object nested() {
                return nest(path("/n"), route(GET("/a").and(accept(JSON)), this::one)
                    .andRoute(DELETE("/b"), request -> ok()));
            }
        }
    """
    assert routes_of(tmp_path, {"R.java": source}) == [
        "DELETE /n/b -",
        "GET /n/a R.one",
        "GET /p/{id} R.one",
        "GET /top R.one",
        "POST /p R.one",
        "PUT /after R.one",
    ]


def urls_of(repo: Path, files: dict[str, str]) -> list[str]:
    return [call.partition(" -> ")[0] for call in calls_of(repo, files)]


def test_calls_through_the_clients_of_spring(tmp_path: Path) -> None:
    files = {
        RESOURCES + "application.properties": "users.url=http://users/v1\n",
        SOURCES + "Beans.java": """package a;
            import org.springframework.web.client.RestClient;
            class Beans {
                RestClient bean() { return RestClient.builder().baseUrl("http://bean").build(); }
            }""",
        SOURCES + "C.java": """package a;
            import org.springframework.web.client.*;
            import org.springframework.web.reactive.function.client.WebClient;
            class C extends Base {
                @Value("${users.url}") private String users;
                RestTemplate rest; Map<String, String> map; RestClient injected;
                final WebClient web;
                C(WebClient.Builder builder) { this.web = builder.baseUrl("http://web/").build(); }
                void f(int id) {
                    rest.getForObject(users + "/users/{id}", U.class, id);
                    this.rest.exchange(String.format("http://x/%d/a", id), PUT, e, U.class);
                    rest.delete("http://x/b");
                    map.put("/no", "no");
                    web.post().uri("/c").retrieve();
                    web.method(HttpMethod.PATCH).uri(b -> b.path("/d").queryParam("q", 1).build());
                    injected.get().uri("/e").retrieve();
                    send("/f");
                }
                void send(String path) { rest.postForEntity("http://x" + path, 1, U.class); }
            }""",
        SOURCES + "D.java": WEB
        + """@FeignClient(name = "stores", path = "/s") interface D {
            @GetMapping("/{id}") Object one(int id);
        }
        @HttpExchange("/h") interface E { @PostExchange("/i") void i(); }""",
    }
    assert urls_of(tmp_path, files) == [
        "GET http://users/v1/users/{?}",
        "PUT http://x/{?}/a",
        "DELETE http://x/b",
        "POST http://web/c",
        "PATCH http://web/d",
        "GET http://bean/e",
        "POST http://x/f",
        "GET http://stores/s/{?}",
        "POST {?}/h/i",
    ]


def test_calls_through_retrofit_okhttp_and_the_jdk(tmp_path: Path) -> None:
    files = {
        "A.kt": """
            import okhttp3.Request
            import retrofit2.Retrofit
            import retrofit2.http.*
            interface Api {
                @GET("users/{id}")
                fun user(@Path("id") id: Int): User

                @HTTP(method = "DELETE", path = "/root")
                fun root()
            }
            val api = Retrofit.Builder().baseUrl("http://api/v2/").build().create(Api::class.java)
            fun f(id: Int) = Request.Builder().url("http://ok/$id").post(body).build()
        """,
        "B.java": """
            import java.net.http.*;
            class B { void f() {
                URI uri = URI.create("http://jdk/a");
                HttpRequest.newBuilder().uri(uri).PUT(body).build();
                HttpRequest.newBuilder(new URI("http://jdk/b")).build();
                other.newBuilder().uri("/no");
            } }
        """,
        "C.kt": """
            import org.springframework.web.reactive.function.client.WebClient
            class C(builder: WebClient.Builder) {
                private val web = builder.baseUrl("http://web").build()
                fun f() = web.get().uri { it.path("/k").build() }.retrieve()
            }
        """,
    }
    assert urls_of(tmp_path, files) == [
        "GET http://api/v2/users/{?}",
        "DELETE http://api/root",
        "POST http://ok/{?}",
        "PUT http://jdk/a",
        "GET http://jdk/b",
        "GET http://web/k",
    ]


def test_grpc_stubs_reach_servers(tmp_path: Path) -> None:
    files = {
        "S.java": """
            class S extends shop.CartGrpc.CartImplBase {
                private CartGrpc.CartBlockingStub stub;
                public void addItem(Item item, StreamObserver<Empty> out) {
                    stub.withDeadlineAfter(1, SECONDS).getCart(item).getItems(0);
                    CartGrpc.newStub(channel).addItem(item, out);
                }
                public void helper(Item item) {}
            }
        """,
        "K.kt": """
            class K : CartGrpcKt.CartCoroutineImplBase() {
                override suspend fun getCart(request: Item) = 1
                fun helper() {}
            }
        """,
    }
    assert routes_of(tmp_path, files) == [
        "RPC /Cart/AddItem S.addItem",
        "RPC /Cart/GetCart K.getCart",
    ]
    assert calls_of(tmp_path, files) == [
        "RPC /Cart/GetCart -> RPC /Cart/GetCart",
        "RPC /Cart/AddItem -> RPC /Cart/AddItem",
    ]


@pytest.mark.parametrize(("build", "default"), [("spring-boot", "pet_type"), ("plain", "PetType")])
def test_tables_of_jpa_and_room(tmp_path: Path, build: str, default: str) -> None:
    files = {
        "pom.xml": f"<project>{build}</project>",
        "A.java": """
            import jakarta.persistence.*;
            @MappedSuperclass class Base {}
            @Entity class PetType extends Base {}
            @Entity @Table(name = "pets", schema = "zoo") class Pet {}
            @Entity class Cat extends Pet {}
            @Entity @Inheritance(strategy = InheritanceType.JOINED) @Table(name = "a") class A {}
            @Entity(name = "b") class B extends A {}
        """,
        "R.kt": """
            import androidx.room.Entity

            @Entity(tableName = "topics")
            data class Topic(val id: Int)

            @Entity
            data class Plain(val id: Int)
        """,
    }
    assert tables_of(tmp_path, files) == {
        "PetType": default,
        "Pet": "zoo.pets",
        "Cat": "zoo.pets",
        "A": "a",
        "B": "b",
        "Topic": "topics",
        "Plain": "Plain",
    }
