"""`endpoint`: from a request to its tables and callers."""

import json
from pathlib import Path

import pytest

from tests.extractor.support import Files, write
from thrice.extractor.clusters.file import Service
from thrice.extractor.commands.cli import main
from thrice.extractor.endpoints.answer import follow

RAILS = {
    "config/routes.rb": """Rails.application.routes.draw do
  resources :posts, only: [:index, :show, :destroy]
  get "/posts/feed" => "posts#feed"
  get "/:slug" => "posts#show"
end
""",
    "app/controllers/application_controller.rb": """\
class ApplicationController < ActionController::Base
  before_action :audit
  def audit
    Audit.create!
  end
end
""",
    "app/controllers/posts_controller.rb": """class PostsController < ApplicationController
  skip_before_action :audit, except: :destroy
  before_action :load,
    only: %i[show destroy]
  def index
    current_user.posts.where(a: 1).loud.includes(taggings: :other)
  end
  def show
    @post.labels.map(&:name)
  end
  def destroy; end
  def feed
    # before_action :audit
    params.labels
  end
  def load
    @post = Post.find(params[:id])
  end
end
""",
    "app/models/all.rb": """class Audit < ApplicationRecord; end
class Tag < ApplicationRecord; end
class Vote < ApplicationRecord; end
class User < ApplicationRecord
  devise :database_authenticatable
  has_many :posts
end
class Tagging < ApplicationRecord
  belongs_to :label, class_name: "Tag"
end
class Post < ApplicationRecord
  has_many :taggings
  has_many :labels, through: :taggings
  scope :loud, -> {
    where(id: Vote.select(:post_id))
  }
end
""",
}
FASTAPI = {
    "models.py": """from sqlmodel import SQLModel
class User(SQLModel, table=True): ...
class Item(SQLModel, table=True):
    seed = relationship("Seed")
class Key(SQLModel, table=True): ...
class Seed(SQLModel, table=True): ...
""",
    "main.py": """from typing import Annotated
from fastapi import Depends, FastAPI
from models import Item, Key, Seed, User
import requests
def start(app): Seed()
def keyed(): return Key.get()
def me(): return User.get()
app = FastAPI(lifespan=start, dependencies=[Depends(keyed)])
Me = Annotated[
    str, Depends(me)
]
def load(id):
    requests.get("http://stock/levels")
    return Item.get(id) or load(id)
@app.get("/items/{id}")
def read(id): return load(id)
@app.get("/items/mine")
def mine(me: Me): return Item.seed
""",
}
SPRING = {
    "src/main/java/a/Shop.java": """package a;
import jakarta.persistence.*;
import org.springframework.web.bind.annotation.*;
@Entity class Cart {}
@Entity class Buyer {}
@Entity class Coupon {}
interface Carts extends JpaRepository<Cart, Long> { Coupon best(); }
interface Till { void pay(); }
class RealTill implements Till {
  Carts carts;
  public void pay() { carts.flush(); }
}
@RestController class Shop {
  Till till;
  @ModelAttribute("b")
  Object buyer() { return new Buyer(); }
  @PostMapping("/pay") void pay() { till.pay(); }
  void other(@ModelAttribute Coupon coupon) {}
}
"""
}


def witnesses(repo: Path, files: Files, request: str, depth: int | None = None) -> dict[str, str]:
    services = [Service(repo=str(write(repo, files)), name="it")]
    method, url = request.split()
    [found] = follow(services, method, url, depth).endpoints
    return {
        table.name: ", ".join(
            f"{it.how} {it.target.split(':')[1]} {it.line}" for it in table.witness
        )
        for table in found.tables
    }


def test_rails_callbacks_associations_and_scopes(tmp_path: Path) -> None:
    loaded = "callback PostsController.load 3, value_use Post 17"
    assert witnesses(tmp_path, RAILS, "DELETE /posts/1") == {
        "audits": "callback ApplicationController.audit 2, value_use Audit 4",
        "posts": loaded,
    }
    assert witnesses(tmp_path, RAILS, "GET /posts/1.json") == {
        "posts": "call Post.labels 9, member_of Post 13",
        "tags": "call Post.labels 9, association Tag 13",
        "taggings": "call Post.labels 9, association Post.taggings 13, association Tagging 12",
    }
    assert witnesses(tmp_path, RAILS, "GET /posts") == {
        "users": "call User.posts 6, member_of User 6",
        "posts": "call Post.taggings 6, member_of Post 12",
        "votes": "call Post.loud 6, value_use Vote 15",
        "taggings": "call Post.taggings 6, association Tagging 12",
    }
    assert witnesses(tmp_path, RAILS, "GET /posts/feed") == {}


def test_fastapi_dependencies(tmp_path: Path) -> None:
    key = "value_use app {}, value_use keyed 8, value_use Key 6"
    assert witnesses(tmp_path, FASTAPI, "GET /items/7") == {
        "item": "call load 16, value_use Item 14",
        "key": key.format(15),
    }
    assert witnesses(tmp_path, FASTAPI, "GET /items/mine") == {
        "item": "value_use Item 18",
        "seed": "value_use Item.seed 18, association Seed 4",
        "user": "type_use Me 18, value_use me 10, value_use User 7",
        "key": key.format(17),
    }
    assert list(witnesses(tmp_path, FASTAPI, "GET /items/7", depth=2)) == ["item"]


def test_spring_interfaces_repositories_and_model_attributes(tmp_path: Path) -> None:
    assert witnesses(tmp_path, SPRING, "POST /pay") == {
        "Buyer": "callback Shop.buyer 16, construction Buyer 16",
        "Cart": "call Till.pay 17, override RealTill.pay 11, value_use RealTill.carts 11,"
        " type_use Carts 10, repository Cart 7",
    }


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("https://shop.example/posts/3/?a=/b#c", "/posts/{id}"),
        ("posts/:post", "/posts/{id}"),
        ("/posts/<int:feed>", "/posts/{id}"),
        ("/posts/fee%64", "/posts/feed"),
        ("/about", "/{slug}"),
    ],
)
def test_the_ways_to_write_a_url(tmp_path: Path, url: str, path: str) -> None:
    answer = follow([Service(repo=str(write(tmp_path, RAILS)), name="it")], "GET", url, None)
    assert [it.path for it in answer.endpoints] == [path]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("PUT /items/1", "PUT /items/1: this path is served only for GET. Ask for that."),
        ("GET /item/1/mine", "none of the 2 routes has this path. The nearest are /items/mine"),
        ("/items/1", "give a method and a URL"),
    ],
)
def test_a_request_that_has_no_route(
    tmp_path: Path, capsys: pytest.CaptureFixture[str], request_: str, message: str
) -> None:
    assert main(["endpoint", request_, "--repo", str(write(tmp_path, FASTAPI))]) == 2
    assert message in capsys.readouterr().err


def test_callers_in_other_repositories(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    write(tmp_path / "shop", FASTAPI)
    write(tmp_path / "twin", FASTAPI)
    write(tmp_path / "web", {"a.js": "fetch(`/v1/items/${id}`);\nfetch('/v1/items/mine');\n"})
    cluster = tmp_path / "cluster.toml"
    cluster.write_text(
        'version = 1\nservice = [{repo = "shop", base_urls = ["/v1"]}, {repo = "twin"},'
        ' {repo = "web"}]'
    )
    assert main(["endpoint", "get", "/v1/items/7", "--cluster", str(cluster), "--depth=2"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "GET /items/{id}  shop: main.py:15",
        "handler: main.py:read",
        "calls: 2 directly, 2 in all",
        "  main.py:load",
        "  main.py:keyed",
        "tables: 1",
        "  item  models.py:Item",
        "    call       load  main.py:16",
        "    value_use  Item  main.py:14",
        "service calls: 1",
        "  main.py:13  GET http://stock/levels -> unresolved",
        "callers: 1",
        "  web: a.js:1  GET /v1/items/{?}",
        "the walk was cut short by --depth",
        "calls whose route is not known: 2",
    ]
    assert main(["endpoint", "GET", "/items/7", "--cluster", str(cluster), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["endpoints"]
    assert [(it["service"], len(it["callers"])) for it in found] == [("shop", 1), ("twin", 0)]
