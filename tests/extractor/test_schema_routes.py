"""The routes that OpenAPI, protobuf and GraphQL schemas describe."""

from pathlib import Path

from tests.extractor.wiring import routes_of


def test_openapi_paths_lie_under_the_nearest_servers(tmp_path: Path) -> None:
    files = {
        "api.yaml": """
            openapi: 3.1.0
            servers:
              - url: https://{host}/{version}/
                variables: {version: {default: v1}}
              - url: http://localhost:8080/v1
              - url: /beta
            paths:
              x-internal: {get: {}}
              /pets/{id}:
                parameters: []
                get: {operationId: getPet}
                put: {operationId: putPet, servers: [{url: example.com}]}
              /toys:
                servers: [{url: /shop}]
                $ref: toys.yaml
              /food: {$ref: "parts.yaml#/food", servers: [{url: /}]}
            webhooks:
              born: {post: {operationId: born}}""",
        "toys.yaml": "post: {operationId: addToy, responses: {}}",
        "parts.yaml": """
            food: {get: {operationId: food, responses: {}}}
            unused: {get: {operationId: unused, responses: {}}}""",
        "old.json": '{"swagger": "2.0", "basePath": "/v0", "paths": {"$ref": "paths.json"}}',
        "paths.json": '{"/a": {"delete": {"operationId": "drop", "responses": {}}}}',
    }
    assert routes_of(tmp_path, files) == [
        "DELETE /v0/a paths.drop schema",
        "GET /beta/pets/{id} paths.getPet schema",
        "GET /food paths.food schema",
        "GET /v1/pets/{id} paths.getPet schema",
        "POST /shop/toys paths.addToy schema",
        "PUT /pets/{id} paths.putPet schema",
    ]


def test_an_rpc_is_a_route_and_so_is_each_of_its_bindings(tmp_path: Path) -> None:
    proto = """
        service Shop {
          // rpc Old(A) returns (A);
          rpc Watch(stream A) returns (stream A);
          rpc Get(A) returns (A) {
            option (google.api.http) = {
              get: "/v1/{cart.name=users/*/carts/*}"
              additional_bindings { post: "/v1/{id}:get" body: "*" }
              additional_bindings { custom { kind: "HEAD" path: "/v1/{file=**}" } }
            };
          }
        }
        package shop.v1;"""
    files = {"a.proto": proto, "b.proto": "service Bare { rpc Do(A) returns (A); }"}
    assert routes_of(tmp_path, files) == [
        "GET /v1/users/{name}/carts/{name} Shop.Get schema",
        "HEAD /v1/{file} Shop.Get catch_all schema",
        "POST /v1/{id}:get Shop.Get schema",
        "RPC /Bare/Do Bare.Do schema",
        "RPC /shop.v1.Shop/Get Shop.Get schema",
        "RPC /shop.v1.Shop/Watch Shop.Watch schema",
    ]


def test_only_the_fields_of_graphql_roots_are_routes(tmp_path: Path) -> None:
    files = {
        "a/schema.graphql": """
            type Query {
              "old: Int"
              user(id: ID, limit: Int = 1): User
                @auth(role: ADMIN)
              # gone: Int
            }
            type User { name: String }
            query Mine { user { name } }""",
        "a/more.graphql": "extend type Query { me: User } extend type Mutation { quit: Int }",
        "b/schema.graphql": "schema { query: Root }",
        "b/types.graphql": "type Root { plans: Int } type Subscription { price: Int }",
        "b/more/more.graphql": "extend type Root { extra: Int }",
    }
    assert routes_of(tmp_path, files) == [
        "MUTATION quit Mutation.quit schema",
        "QUERY extra Root.extra schema",
        "QUERY me Query.me schema",
        "QUERY plans Root.plans schema",
        "QUERY user Query.user schema",
    ]
