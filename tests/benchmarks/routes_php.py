"""Truths from Laravel's and Symfony's own routers.

`php` must be on the path, with both frameworks on its `include_path`, as Debian's `php-cli`,
`php-laravel-framework` and `php-symfony-framework-bundle` put them. The applications' other
dependencies are not needed: only their route providers and route files are loaded.
"""

import argparse
import json
from pathlib import Path

from tests.benchmarks.extractor_routes import Truth, application, offline

AUTOLOAD = r"""
error_reporting(E_ERROR);
spl_autoload_register(function ($class) {
    $rules = json_decode(file_get_contents('composer.json'), true)['autoload']['psr-4'];
    foreach ($rules as $prefix => $folder) {
        $file = $folder . '/' . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
        if (str_starts_with($class, $prefix) && is_file($file)) require $file;
    }
});
"""

LARAVEL = r"""
require 'Illuminate/autoload.php';
$app = new Illuminate\Foundation\Application(getcwd());
$app->instance('config', new Illuminate\Config\Repository());
$app->instance('files', new Illuminate\Filesystem\Filesystem());
Illuminate\Support\Facades\Facade::setFacadeApplication($app);
class_alias(Illuminate\Support\Facades\Route::class, 'Route');
%s
$routes = [];
foreach ($app['router']->getRoutes() as $route) {
    foreach (count($route->methods()) == 7 ? ['ANY'] : $route->methods() as $method) {
        $routes[] = [$method, '/' . ltrim($route->uri(), '/')];
    }
}
echo json_encode($routes);
"""

BOOKSTACK = r"""
$ignoring = new class { function __call($name, $arguments) {} };
BookStack\Facades\Theme::swap($ignoring);
Illuminate\Support\Facades\RateLimiter::swap($ignoring);
$app->instance('request', Illuminate\Http\Request::create('/'));
$app->register(BookStack\App\Providers\RouteServiceProvider::class);
$app->boot();
"""

CACHET = r"(new CachetHQ\Cachet\Providers\RouteServiceProvider($app))->map($app['router']);"

# Symfony 5.4 has the attribute under another name, and lacks `Requirement` and the resource
# `routing.controllers`, which stands for the application's controllers.
SYMFONY = r"""
use Symfony\Component\{Config, Routing};
require 'Symfony/Bundle/FrameworkBundle/autoload.php';
require 'Symfony/Component/Yaml/autoload.php';
class_alias(Routing\Annotation\Route::class, 'Symfony\Component\Routing\Attribute\Route');
class Requirement { const POSITIVE_INT = '\d+', ASCII_SLUG = '[\w-]+'; }
class_alias('Requirement', 'Symfony\Component\Routing\Requirement\Requirement');
trait Unused {}
class_alias('Unused', 'Symfony\Component\Security\Http\Util\TargetPathTrait');
$locator = new Config\FileLocator(getcwd());
$classes = new Symfony\Bundle\FrameworkBundle\Routing\AnnotatedRouteControllerLoader();
$folders = new Routing\Loader\AnnotationDirectoryLoader($locator, $classes);
$controllers = new class($folders) extends Config\Loader\Loader {
    function __construct(private $folders) {}
    function supports($resource, $type = null): bool { return $resource == 'routing.controllers'; }
    function load($path, $type = null) { return $this->folders->load('src/Controller'); }
};
$yaml = new Routing\Loader\YamlFileLoader($locator);
new Config\Loader\LoaderResolver([$controllers, $yaml]);
$routes = [];
foreach ($yaml->load('config/routes.yaml') as $route) {
    foreach ($route->getMethods() ?: ['ANY'] as $method) $routes[] = [$method, $route->getPath()];
}
echo json_encode($routes);
"""


def listed(script: str, repo: Path) -> Truth:
    output = offline(["php", "-r", AUTOLOAD + script], repo)
    return Truth([(method, path) for method, path in json.loads(output)])


@application
def bookstack(repo: Path, options: argparse.Namespace) -> Truth:
    return listed(LARAVEL % BOOKSTACK, repo)


@application
def cachet(repo: Path, options: argparse.Namespace) -> Truth:
    return listed(LARAVEL % CACHET, repo)


@application
def symfony_demo(repo: Path, options: argparse.Namespace) -> Truth:
    """Without the routes that its dependencies' bundles hold."""
    return listed(SYMFONY, repo)
