"""Laravel, Symfony, and PHP's clients and ORMs."""

from pathlib import Path

import pytest

from tests.extractor.wiring import calls_of, routes_of, tables_of
from thrice.extractor.languages.php.frameworks.inflection import plural, singular

ROUTE = "<?php use Illuminate\\Support\\Facades\\Route; use App\\Http\\Controllers\\Posts;\n"
POSTS = {
    "app/Http/Controllers/Posts.php": r"""<?php namespace App\Http\Controllers;
        class Posts { function index() {} function show() {} function __invoke() {} }""",
    "app/Http/Controllers/Admin/Users.php": r"""<?php namespace App\Http\Controllers\Admin;
        class Users { function all() {} }""",
}
SYMFONY = "<?php namespace App; use Symfony\\Component\\Routing\\Attribute\\Route;\n"

LARAVEL_ROUTES = r"""
    Route::get('/', Posts::class);
    // Route::get('/gone', Posts::class);
    Route::match(['get', 'post'], 'a/{post:slug}/{page?}/', [Posts::class, 'show']);
    Route::any('b', fn () => $cache->get('/key', 1));
    Route::redirect('/old', '/new');
    Route::view('/about', 'about');
    Route::get('/files/{path}', 'Posts@show')->where('path', '.*');
    Route::middleware('auth')->prefix('in')->group(function () {
        Route::controller(Posts::class)->domain('{account}.test')->group(function () {
            Route::put('c', 'index');
        });
        Route::group(['prefix' => '/admin/', 'namespace' => 'Admin'], function ($router) {
            $router->delete('d', ['as' => 'd', 'uses' => 'Users@all']);
        });
    });
    $shared = function () { Route::post('e', fn () => Route::getRoutes()->get('GET')); };
    Route::prefix('v1')->group($shared);
    Route::prefix('v2')->group($shared);
    Route::prefix('one')->get('f', [Posts::class, 'index']);
"""
LARAVEL_RESOURCES = """
    Route::resource('posts', Posts::class)->except(['destroy', 'create']);
    Route::resource('a', Posts::class, ['only' => ['index']]);
    Route::apiResource('shop/categories.blog-posts', Posts::class)->only('index', 'show');
    Route::resource('people.tags', Posts::class)->shallow()->only(['index', 'show'])
        ->parameters(['tags' => 'label']);
    Route::apiResources(['boxes' => Posts::class], ['only' => ['destroy']]);
    Route::apiSingleton('profile', Posts::class)->destroyable();
"""


def test_laravel_routes_and_groups(tmp_path: Path) -> None:
    assert routes_of(tmp_path, {**POSTS, "routes/web.php": ROUTE + LARAVEL_ROUTES}) == [
        "ANY /b -",
        "ANY /old -",
        "DELETE /in/admin/d Users.all",
        "GET / Posts.__invoke",
        "GET /a/{post}/{page} Posts.show",
        "GET /about -",
        "GET /files/{path} Posts.show catch_all",
        "GET /one/f Posts.index",
        "POST /a/{post}/{page} Posts.show",
        "POST /v1/e -",
        "POST /v2/e -",
        "PUT /in/c Posts.index",
    ]


def test_laravel_resources(tmp_path: Path) -> None:
    assert routes_of(tmp_path, {**POSTS, "routes/web.php": ROUTE + LARAVEL_RESOURCES}) == [
        "DELETE /boxes/{box} -",
        "DELETE /profile -",
        "GET /a Posts.index",
        "GET /people/{person}/tags Posts.index",
        "GET /posts Posts.index",
        "GET /posts/{post} Posts.show",
        "GET /posts/{post}/edit -",
        "GET /profile Posts.show",
        "GET /shop/categories/{category}/blog-posts Posts.index",
        "GET /shop/categories/{category}/blog-posts/{blog_post} Posts.show",
        "GET /tags/{label} Posts.show",
        "PATCH /posts/{post} -",
        "PATCH /profile -",
        "POST /posts -",
        "PUT /posts/{post} -",
        "PUT /profile -",
    ]


@pytest.mark.parametrize(
    ("path", "loader", "expected"),
    [
        (
            "bootstrap/app.php",
            r"""use Illuminate\Foundation\Application;
            return Application::configure()
                ->withRouting(api: __DIR__.'/../routes/api.php', health: '/up')->create();""",
            ["GET /api/v1/a Posts.index", "GET /up -"],
        ),
        (
            "bootstrap/app.php",
            r"""use Illuminate\Foundation\Application;
            Application::configure()
                ->withRouting(api: [base_path('routes/api.php')], apiPrefix: 'x');""",
            ["GET /x/v1/a Posts.index"],
        ),
        (
            "app/Providers/Routes.php",
            """class Routes {
                protected $prefix = 'in';
                function boot() { Route::prefix($this->prefix)->group(fn () => $this->api()); }
                function api() { Route::prefix('api')->group(base_path('routes/api.php')); }
            }""",
            ["GET /in/api/v1/a Posts.index"],
        ),
        ("other.php", "", ["GET /v1/a Posts.index partial"]),
    ],
)
def test_laravel_files_get_the_prefix_of_what_loads_them(
    tmp_path: Path, path: str, loader: str, expected: list[str]
) -> None:
    files = {
        path: ROUTE + loader,
        "routes/api.php": ROUTE
        + "Route::prefix('v1')->group(function () { require __DIR__ . '/v1.php'; });",
        "routes/v1.php": ROUTE + "Route::get('a', [Posts::class, 'index']);",
    }
    assert routes_of(tmp_path, {**POSTS, **files}) == expected


def test_another_class_called_route_is_not_laravel(tmp_path: Path) -> None:
    source = """<?php namespace Maps; class Route {}
        Route::get('/a', 'b'); $router = new Route(); $router->get('/c', 'd');"""
    assert routes_of(tmp_path, {"a.php": source}) == []


def test_symfony_attributes_and_annotations(tmp_path: Path) -> None:
    files = {
        "src/Base.php": SYMFONY
        + "abstract class Base { #[Route('/all', methods: 'GET')] function all() {} }",
        "src/Blog.php": SYMFONY
        + r"""#[Route(self::ROOT)] class Blog extends Base {
            const ROOT = '/blog';
            #[Route(methods: [Request::METHOD_POST])] function add() {}
            #[Route(path: '/{page<\d+>?1}', name: 'x'), Other('/no')] function page() {}
            #[Route(['en' => '/about', 'nl' => '/over'], methods: ['GET'])] function about() {}
            // #[Route('/gone')]
            function gone() {}
            /**
             * @Route("/old/{rest<.+>}", requirements={"path"="x"},
             *     methods={"PUT", "PATCH"})
             */
            function old() {}
        }
        /** @Route(path="/ping") */
        class Ping { function __invoke() {} }""",
    }
    assert routes_of(tmp_path, files) == [
        "ANY /blog/{page} Blog.page",
        "ANY /ping Ping.__invoke",
        "GET /blog/about Blog.about",
        "GET /blog/all Base.all",
        "GET /blog/over Blog.about",
        "PATCH /blog/old/{rest} Blog.old catch_all",
        "POST /blog Blog.add",
        "PUT /blog/old/{rest} Blog.old catch_all",
    ]


def test_symfony_route_files_and_their_prefixes(tmp_path: Path) -> None:
    files = {
        "config/routes.yaml": r"""
            home: {path: /, controller: App\A::a, methods: GET|POST}
            # gone: {path: /gone}
            api:
                resource: {path: ../src/Api/, namespace: App}
                prefix: /api
            more: {resource: routes/more.yaml, prefix: /more}
            code: {resource: code.php, prefix: '%unknown%'}
        """,
        "config/routes/more.yaml": r"""
            b: {path: '/b/{!id}', defaults: {_controller: App\A::a}}
        """,
        "config/code.php": r"""<?php
            use Symfony\Component\Routing\Loader\Configurator\RoutingConfigurator;
            return function (RoutingConfigurator $routes) {
                $routes->add('c', '/c')->controller([App\A::class, 'a'])->methods(['PUT']);
            };""",
        "config/services.yaml": "x: {path: /no, resource: ../src}",
        "src/Api/A.php": SYMFONY + "class A { #[Route('/a')] function a() {} }",
        "src/ApiDocs.php": SYMFONY + "class D { #[Route('/docs')] function d() {} }",
    }
    assert routes_of(tmp_path, files) == [
        "ANY /api/a A.a",
        "ANY /docs D.d",
        "ANY /more/b/{id} A.a",
        "GET / A.a",
        "POST / A.a",
        "PUT /c A.a partial",
    ]


def test_calls(tmp_path: Path) -> None:
    source = r"""<?php
        use GuzzleHttp\Client; use Illuminate\Support\Facades\Http;
        use Symfony\Component\HttpClient\HttpClient;
        use Symfony\Contracts\HttpClient\HttpClientInterface;
        class Api {
            private $guzzle;
            function __construct(private HttpClientInterface $http) {
                $this->guzzle = new Client(['base_uri' => 'http://users/v1/']);
            }
            function all($id, $cache) {
                $this->guzzle->getAsync("users/{$id}")->get('/not');
                $this->http->request('POST', sprintf('http://mail/%s/send', $id));
                Http::baseUrl('https://example.com')->withToken('t')->put('/a');
                Http::timeout(3)->get(config('url') . '/b')->json();
                $made = HttpClient::createForBaseUri('http://shop');
                $made->request('GET', '/c');
                $cache->get('/key');
                $this->remove('d');
            }
            function remove($path) { $this->guzzle->delete($path); }
        }"""
    assert sorted(calls_of(tmp_path, {"a.php": source})) == [
        "DELETE http://users/v1/d -> no_route",
        "GET http://shop/c -> no_route",
        "GET http://users/v1/users/{?} -> no_route",
        "GET {?}/b -> no_route",
        "POST http://mail/{?}/send -> no_route",
        "PUT https://example.com/a -> external",
    ]


def test_tables(tmp_path: Path) -> None:
    files = {
        "a.php": r"""<?php use Illuminate\Database\Eloquent\{Model, Relations\Pivot};
            abstract class Base extends Model {} class RoleUser extends Pivot {}""",
        "b.php": """<?php class BlogCategory extends Base {} class Child extends Named {}
            class Named extends Base { protected $table = 'given'; }
            class Plain { protected $table = 'no'; }""",
        "c.php": r"""<?php use Doctrine\ORM\Mapping as ORM;
            #[ORM\Entity, ORM\Table(name: '`user`'), ORM\InheritanceType('SINGLE_TABLE')] class U {}
            #[ORM\Entity] class Admin extends U {}
            /** @ORM\Entity(repositoryClass=R::class) */ class OrderLine {}
            #[ORM\MappedSuperclass] class Shared {}""",
        "config/doctrine.yaml": "naming_strategy: doctrine.orm.naming_strategy.underscore",
    }
    assert tables_of(tmp_path, files) == {
        "RoleUser": "role_user",
        "BlogCategory": "blog_categories",
        "Child": "given",
        "Named": "given",
        "U": "user",
        "Admin": "user",
        "OrderLine": "order_line",
    }


@pytest.mark.parametrize(
    "pair",
    ["status statuses", "address addresses", "day days", "a_person a_people", "house houses"],
)
def test_plurals_go_both_ways(pair: str) -> None:
    one, many = pair.split()
    assert (plural(one), singular(many)) == (many, one)
