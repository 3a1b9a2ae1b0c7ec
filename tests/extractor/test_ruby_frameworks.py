"""Rails, Grape, Sinatra, ActiveRecord and Ruby's HTTP clients."""

import random
from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of
from tests.extractor.wiring import calls_of, routes_of, tables_of
from thrice.extractor.languages.ruby.frameworks.inflector import Inflector


def drawn(body: str) -> str:
    return f"Rails.application.routes.draw do\n{body}\nend\n"


def controller(name: str, *actions: str, base: str = "ApplicationController") -> str:
    return (
        f"class {name}Controller < {base}\n"
        + "".join(f"def {it}; end\n" for it in actions)
        + "end\n"
    )


RAILS = {
    "resources :a, only: :index": "GET /a",
    "resources :a, only: []": "",
    "resources :a": (
        "DELETE /a/{id},GET /a,GET /a/new,GET /a/{id},GET /a/{id}/edit,PATCH /a/{id},"
        "POST /a,PUT /a/{id}"
    ),
    "resource :a, except: %i[new edit update]": "DELETE /a,GET /a,POST /a",
    "resources :a, :b, only: [:show], param: :slug": "GET /a/{slug},GET /b/{slug}",
    "resources :a, path: 'x', only: %i[new edit], path_names: {new: 'n', edit: 'e'}": (
        "GET /x/n,GET /x/{id}/e"
    ),
    "resources(:people, only: []) { resources :b, only: :index }": "GET /people/{person_id}/b",
    "resources(:a, as: :cats, param: :n, only: []) { get :x }": "GET /a/{cat_n}/x",
    ("resources(:a, only: []) { get :x, on: :member; collection { get :y }; new { post :z } }"): (
        "GET /a/y,GET /a/{id}/x,POST /a/new/z"
    ),
    "resources(:a, only: []) { collection { delete :destroy; get 'show' } }": (
        "DELETE /a,GET /a/show"
    ),
    "resource(:a, only: []) { get :x; namespace(:n) { get :y } }": "GET /a/n/y,GET /a/x",
    (
        "namespace(:n) { resources(:a, shallow: true, only: []) { resources(:b,"
        " only: %i[index show]) { resources :c, only: :index } } }"
    ): ("GET /n/a/{a_id}/b,GET /n/b/{b_id}/c,GET /n/b/{id}"),
    (
        "scope(shallow_path: 's') { resources(:a, only: []) { resources :b, shallow: true,"
        " only: :show } }"
    ): ("GET /s/b/{id}"),
    ("resources(:a, shallow: true, only: []) { namespace(:n) { resources :b, only: :show } }"): (
        "GET /n/b/{id}"
    ),
    "scope(only: :index) { resources :a; resources :b, only: :create }": "GET /a,POST /b",
    "scope constraints: { format: :html }, as: :x, module: :m do\n get 'a' => 'a#b'\nend": "GET /a",
    "namespace(:n, path: 'p') { root 'a#b'; scope(:s) { get 'x/y' } }": "GET /p,GET /p/s/x/y",
    (
        "concern(:c) { |o| resources :b, o }\nresources(:a, only: []) { concerns :c, only: :index }"
    ): ("GET /a/{a_id}/b"),
    "concern(:c) { get :x }\nresources :a, only: [], concerns: :c": "GET /a/{a_id}/x",
    "match 'a' => 'a#b', via: %i[get post]\nmatch 'b', to: 'a#b', via: :all": (
        "ANY /b,GET /a,POST /a"
    ),
    "get '/t(/:a(/p/:b))(.:format)', to: redirect('/x')": "GET /t,GET /t/{a},GET /t/{a}/p/{b}",
    "scope('(:locale)') { root to: 'a#b' }": "GET /,GET /{locale}",
    "get 'f/*rest', to: 'a#b'\nget 'g', to: 'a#b', format: true": (
        "GET /f/{rest} catch_all,GET /g.{format}"
    ),
    '%w[a b c].each do |x|\n next if x == "b"\n get "/p/#{x}", to: "p##{x}"\nend': (
        "GET /p/a,GET /p/c"
    ),
    "{a: 'x', b: 'y'}.each { |k, v| get \"#{k}/#{v}\" }": "GET /a/x,GET /b/y",
    "Page.all.each { |p| get p.path, to: 'a#b'; get \"x/#{p.id}\", to: 'a#b' }": (
        "GET /x/{?} partial"
    ),
    "with_options(only: :index) { |r| r.resources :a }": "GET /a",
    "def crud(n, only: :index) = resources(n, only:)\ncrud :a": "GET /a",
    "# get 'a/b'\nH = {}\nH.get('/x')\nget 'c/d' if Rails.env.test?\nget 'e/f' if false": (
        "GET /c/d"
    ),
    "authenticate(:user) { mount Sidekiq::Web => '/jobs' }": "ANY /jobs",
    "concern(:c) { concerns :c }\nget 'a/b'\nconcerns :c": "GET /a/b",
}


def test_rails_paths(tmp_path: Path) -> None:
    files = {f"app{n}/config/routes.rb": drawn(body) for n, body in enumerate(RAILS)}
    found: dict[str, list[str]] = {name: [] for name in files}
    for it in facts_of(tmp_path, files):
        if it["kind"] == "route":
            flags = [flag for flag in ("catch_all", "partial") if flag in it]
            found[it["file"]].append(" ".join([it["method"], it["path"], *flags]))
    assert dict(zip(RAILS, (",".join(sorted(it)) for it in found.values()), strict=True)) == RAILS


HANDLERS = {
    "config/routes.rb": drawn("""
        root "users#index"
        resource :person, only: :show, as: :me
        get "users/index"
        get "gone", to: "users#gone"
        controller(:users) { get "list" => :index }
        draw :plain
        namespace :api do
          draw :api
        end
        mount Blog::Engine, at: "/blog"
        mount Blog::Engine => "/news"
        mount Shop::API => "/shop"
    """),
    "config/routes/api.rb": "resources :oauth_keys, only: :index\nget 'up', to: '/users#index'\n",
    "config/routes/plain.rb": "scope controller: :users do\n  get :index\nend\n",
    "config/routes/unused.rb": "resources :unused\n",
    "app/controllers/users_controller.rb": controller("Users", "index"),
    "app/controllers/people_controller.rb": controller("People", "show"),
    "app/controllers/api/oauth_keys_controller.rb": controller(
        "Api::OAuthKeys", base="UsersController"
    ),
    "blog/lib/blog/engine.rb": (
        "module Blog\nclass Engine < ::Rails::Engine\nisolate_namespace Blog\nend\nend\n"
    ),
    "blog/lib/blog/listing.rb": (
        "module Blog::Listing\ndef listing(name, **options)\nresources(name,"
        " options) { yield if block_given? }\nend\nend\n"
    ),
    "blog/config/routes.rb": (
        "Blog::Engine.routes.draw do\nextend Blog::Listing\nlisting :posts, only: :index\nend\n"
    ),
    "blog/app/controllers/blog/posts_controller.rb": (
        f"module Blog\n{controller('Posts', 'index')}end\n"
    ),
    "lib/feed.rb": "Blog::Engine.routes.append { root 'posts#index' }\n",
    "lib/wiki.rb": "class Wiki < Rails::Engine\nend\nWiki.routes.draw { get 'w/x' }\n",
    "lib/shop.rb": "module Shop\nclass API < Grape::API\nget(:cart) { 1 }\nend\nend\n",
    "spec/users_spec.rb": "describe 'x' do\n  it 'y' do\n    get '/users', to: 1\n  end\nend\n",
}


def test_rails_handlers_drawn_files_and_engines(tmp_path: Path) -> None:
    assert routes_of(tmp_path, HANDLERS) == [
        "GET / UsersController.index",
        "GET /api/oauth_keys UsersController.index",
        "GET /api/up UsersController.index",
        "GET /blog Blog.PostsController.index",
        "GET /blog/posts Blog.PostsController.index",
        "GET /gone -",
        "GET /index UsersController.index",
        "GET /list UsersController.index",
        "GET /news Blog.PostsController.index",
        "GET /news/posts Blog.PostsController.index",
        "GET /person PeopleController.show",
        "GET /shop/cart Shop.API",
        "GET /users/index UsersController.index",
        "GET /w/x - partial",
    ]


def test_rails_settings_and_devise(tmp_path: Path) -> None:
    files = {
        "config/application.rb": (
            "module A\nclass Application < Rails::Application\nconfig.api_only = true\nend\nend\n"
        ),
        "config/initializers/inflections.rb": (
            "ActiveSupport::Inflector.inflections do |i|\ni.irregular 'cactus', 'cacti'\nend\n"
        ),
        "config/routes.rb": drawn(
            "resources(:cacti, except: %i[create update destroy]) { get :x }\n"
            "scope(:v1) { devise_for :users, skip: :passwords, path_names: {sign_in: 'in'},"
            " controllers: {sessions: 'doors'} }"
        ),
        "app/models/user.rb": (
            "class User < ApplicationRecord\ndevise :database_authenticatable, :recoverable\nend\n"
        ),
        "app/controllers/doors_controller.rb": controller("Doors", "create"),
    }
    assert routes_of(tmp_path, files) == [
        "DELETE /v1/users/sign_out -",
        "GET /cacti -",
        "GET /cacti/{cactus_id}/x -",
        "GET /cacti/{id} -",
        "GET /v1/users/in -",
        "POST /v1/users/in DoorsController.create",
    ]


GRAPE = {
    "config.ru": "map '/svc' do\n  run Root\nend\n",
    "api/base.rb": "class Base < Grape::API\nend\n",
    "api/root.rb": """
        class Root < Base
          prefix :api
          version 'v1', using: :path
          mount Users
          namespace(:admin) { mount Users }
          mount Health => '/ops'
        end
    """,
    "api/users.rb": """
        class Users < Base
          helpers { def find = get('/no') { 1 } }
          resource :users do
            params { group(:filter, type: Hash) { requires :x } }
            get { cache.get('/x') }
            route_param :id do
              put 'name' do
              end
            end
          end
        end
    """,
    "api/health.rb": """
        class Health < Base
          version 'v2', using: :header, vendor: 'x'
          route :any, '*path' do
          end
        end
    """,
    "lib/other.rb": "class Other < Thing\n  get '/no' do\n  end\nend\n",
}


def test_grape(tmp_path: Path) -> None:
    assert routes_of(tmp_path, GRAPE) == [
        "ANY /svc/ops/api/{path} Health catch_all",
        "GET /svc/api/v1/admin/users Users",
        "GET /svc/api/v1/users Users",
        "PUT /svc/api/v1/admin/users/{id}/name Users",
        "PUT /svc/api/v1/users/{id}/name Users",
    ]


SINATRA = {
    "app.rb": "require 'sinatra'\nget('/') { 1 }\n# get('/no') { 1 }\n",
    "more.rb": "post '/files/*' do\nend\nget %r{/n/(?<id>\\d+)} do\nend\n",
    "base.rb": "require 'sinatra/base'\nclass Base < Sinatra::Base\nend\n",
    "extension.rb": (
        "module Ping\n  def self.registered(app)\n    app.get '/ping' do\n    end\n  end\nend\n"
    ),
    "admin.rb": """
        class Admin < Base
          register Ping
          namespace '/users' do
            get { 1 }
            delete '/:id/?' do
            end
          end
          get '/page/:n?' do
          end
        end
    """,
    "config.ru": (
        "map('/admin') { run Admin.new }\nrun Rack::URLMap.new('/old' => Sinatra::Application)\n"
    ),
}


def test_sinatra(tmp_path: Path) -> None:
    assert routes_of(tmp_path, SINATRA) == [
        "DELETE /admin/users/{id} Admin",
        "GET /admin/page Admin",
        "GET /admin/page/{n} Admin",
        "GET /admin/ping Admin",
        "GET /admin/users Admin",
        "GET /old/ -",
        "GET /old/n/{id} -",
        "POST /old/files/{splat} - catch_all",
    ]


MODELS = {
    "models.rb": """
        class ApplicationRecord < ActiveRecord::Base
          primary_abstract_class
        end
        class Person < ApplicationRecord
          class Address < ApplicationRecord; end
        end
        class Admin < Person; end
        class Legacy < ApplicationRecord
          self.abstract_class = true
        end
        class HTTPStatus < Legacy; end
        class Old < Legacy
          self.table_name = :tbl_old
        end
        class Older < Old; end
        module Billing
          def self.table_name_prefix
            "billing_"
          end
        end
        module Shop
          class Engine < Rails::Engine
            isolate_namespace Shop
          end
          class LineItem < ApplicationRecord; end
        end
        class Plain < Struct; end
    """,
    "more.rb": "class Billing::Entry < Legacy\nend\nmodule Misc\nclass Quiz < Legacy; end\nend\n",
}


def test_tables(tmp_path: Path) -> None:
    assert tables_of(tmp_path, MODELS) == {
        "Person": "people",
        "Person.Address": "person_addresses",
        "Admin": "people",
        "HTTPStatus": "http_statuses",
        "Old": "tbl_old",
        "Older": "tbl_old",
        "Shop.LineItem": "shop_line_items",
        "Billing.Entry": "billing_entries",
        "Misc.Quiz": "quizzes",
    }


@pytest.mark.parametrize(
    "pair",
    [
        "wife wives",
        "half halves",
        "day days",
        "query queries",
        "box boxes",
        "medium media",
        "news news",
        "sheep sheep",
        "woman women",
        "analysis analyses",
        "index indices",
    ],
)
def test_plurals(pair: str) -> None:
    inflector, (one, many) = Inflector([], [], []), pair.split()
    assert (inflector.singular(many), inflector.plural(one), inflector.plural(many)) == (
        one,
        many,
        many,
    )


CLIENTS = {
    "a.rb": """
        class Client
          BASE = ENV.fetch("USERS", "http://users").freeze
          def net(id)
            Net::HTTP.get(URI("#{BASE}/a/#{id}"))
            uri = URI.parse("https://example.com/b")
            request = Net::HTTP::Post.new(uri.request_uri)
            Net::HTTP.start(uri.host, uri.port) { |http| http.request(request) }
            Net::HTTP.start("users", 81) { |http| http.delete("/c") }
          end
          def connection
            @connection ||= Faraday.new(url: "http://users/v1") { |f| f.request :auth, "x" }
          end
          def faraday(cache)
            connection.get("d")
            connection.post { |request| request.url "e" }
            cache.get("/no")
            fetch("/f")
            connection.get("/p")
          end
          def fetch(path) = HTTP.get("http://users/v1#{path}")
          def others
            RestClient::Request.execute(method: :put, url: "http://users/g")
            site = RestClient::Resource.new("http://users")
            site["h"].get
            HTTP.auth("x").timeout(1).patch("http://users/i")
            Faraday.head(File.join(BASE, "j"))
          end
        end
    """,
    "b.rb": "class Child < Client\n  def go = connection.put('k/l')\nend\n",
    "c.rb": """
        class Party
          include HTTParty
          base_uri "users:82"
          def one = self.class.get("/m")
          def self.two = post("/n")
        end
        HTTParty.get("http://users/o")
    """,
}


def test_clients(tmp_path: Path) -> None:
    assert sorted(it.partition(" -> ")[0] for it in calls_of(tmp_path, CLIENTS)) == [
        "DELETE http://users:81/c",
        "GET http://users/a/{?}",
        "GET http://users/h",
        "GET http://users/o",
        "GET http://users/p",
        "GET http://users/v1/d",
        "GET http://users/v1/f",
        "GET http://users:82/m",
        "HEAD http://users/j",
        "PATCH http://users/i",
        "POST http://users/v1/e",
        "POST http://users:82/n",
        "POST https://example.com/b",
        "PUT http://users/g",
        "PUT http://users/v1/k/l",
    ]


def mutants(seed: int, count: int) -> dict[str, str]:
    chance = random.Random(seed)
    sources = [
        *map(drawn, RAILS),
        *(it for files in (HANDLERS, GRAPE, SINATRA, MODELS, CLIENTS) for it in files.values()),
    ]
    files = {}
    for number in range(count):
        source, other = chance.choice(sources), chance.choice(sources)
        for _ in range(chance.randint(1, 3)):
            at, start = chance.randrange(len(source) + 1), chance.randrange(len(other))
            source = (
                source[:at]
                + other[start : start + chance.randrange(12)]
                + source[at + chance.randrange(8) :]
            )
        files[f"m{number}.{chance.choice(['rb', 'ru'])}"] = source
    return files


def test_damaged_sources_are_still_read(tmp_path: Path) -> None:
    files = mutants(1, 200) | {"deep.rb": drawn("namespace(:a) {" * 300 + "get :x" + "}" * 300)}
    facts_of(tmp_path, files)
    census = census_of(tmp_path)
    assert [it for it in files if census[it] == "internal_error"] == []
