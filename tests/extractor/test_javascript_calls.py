"""Outbound calls in JavaScript and TypeScript."""

import json
import random
from pathlib import Path

from tests.extractor import test_javascript_frameworks as served
from tests.extractor.wiring import calls_of, facts_in, routes_of

FETCH = {
    "a.ts": """
        const API = process.env.API ?? "http://users";
        const link = (id) => `${API}/users/${id}`;
        async function main(id, options, cache) {
          await fetch(link(7), { method: "DELETE" });
          await fetch(id ? "/a" : "/b", { headers });
          await fetch(new Request(new URL("/c", API), { method: "PUT" }));
          await fetch("/d", options);
          // fetch("/old");
          cache.get("/key");
          cache.fetch("/key");
          await $fetch<User>("/e", { method: "post", baseURL: "/api" });
          $.ajax({ url: "/f", type: "POST" });
          $http.get("g/" + id);
          const xhr = new XMLHttpRequest();
          xhr.open("PATCH", "/h");
        }
    """,
    "b.js": 'function fetch(key) {}\nfetch("/own");',
}
INSTANCES = {
    "client.ts": """
        import axios from "axios";
        import ky from "ky";
        import createClient from "openapi-fetch";
        axios.defaults.baseURL = "/default";
        export const api = axios.create({ baseURL: "/api" });
        export const small = ky.create({ prefixUrl: "/ky" });
        export const typed = createClient<paths>({ baseUrl: "/v1" });
    """,
    "use.ts": """
        import request from "axios";
        import { api, small, typed } from "./client";
        await api.get<User>("/users");
        api({ url: "/called" });
        api.request({ url: "/users", method: "put" });
        small.post("items");
        typed.GET("/pets/{id}");
        request("/plain");
        export const load = (client) => client.PUT("/passed");
    """,
    "x.service.ts": """
        import { HttpClient } from "@angular/common/http";
        class Heroes {
          private url = "api/heroes";
          other = inject(HttpClient);
          constructor(private http: HttpClient, private names: Map<string, string>) {}
          all() { this.names.get(this.url); return this.http.get<Hero[]>(this.url); }
          drop(id) { return this.other.request("DELETE", `${this.url}/${id}`); }
        }
    """,
}
WRAPPERS = {
    "agent.js": """
        import superagent from "superagent";
        export const requests = { del: (url) => superagent.del(`/api${url}`) };
        function send(path, options) { return fetch("/api" + path, { ...options }); }
        export function call(path) { return send(path, { method: "PATCH" }); }
        send("/tags");
    """,
    "use.js": """
        import { requests, call } from "./agent";
        requests.del(`/articles/${slug}`);
        call("/user");
    """,
}
GRPC = {
    "server.js": """
        const grpc = require("@grpc/grpc-js");
        function charge() {}
        server.addService(shop.Payments.service, { charge, refund: charge.bind(this) });
        const client = new shop.Payments("payments:1", grpc.credentials.createInsecure());
        client.charge({}, () => {});
        client.close();
    """,
    "connect.ts": """
        import { createClient } from "@connectrpc/connect";
        import { MemoService as Memos } from "./memo_pb";
        import axios from "axios";
        export const memoClient = createClient(Memos, transport);
        export const httpClient = axios.create();
    """,
    "use.ts": """
        import { memoClient, httpClient } from "./connect";
        memoClient.listMemos({});
        httpClient.getUri();
    """,
    "web.js": """
        const { EchoPromiseClient } = require("./echo_grpc_web_pb.js");
        new EchoPromiseClient("http://echo").say(request);
    """,
}


def sent(repo: Path, files: dict[str, str]) -> list[str]:
    return sorted(call.partition(" -> ")[0] for call in calls_of(repo, files))


def test_clients_that_need_no_import(tmp_path: Path) -> None:
    assert sent(tmp_path, FETCH) == [
        "ANY /d",
        "DELETE http://users/users/{?}",
        "GET /a",
        "GET /b",
        "GET g/{?}",
        "PATCH /h",
        "POST /api/e",
        "POST /f",
        "PUT http://users/c",
    ]


def test_an_instance_brings_its_base_url_to_other_files(tmp_path: Path) -> None:
    assert sent(tmp_path, INSTANCES) == [
        "DELETE api/heroes/{?}",
        "GET /api/called",
        "GET /api/users",
        "GET /default/plain",
        "GET /v1/pets/{id}",
        "GET api/heroes",
        "POST /ky/items",
        "PUT /api/users",
        "PUT /passed",
    ]


def test_the_callers_of_a_wrapper_count_in_its_place(tmp_path: Path) -> None:
    assert sent(tmp_path, WRAPPERS) == [
        "DELETE /api/articles/{?}",
        "GET /api/tags",
        "PATCH /api/user",
    ]


def test_grpc_calls_reach_their_servers(tmp_path: Path) -> None:
    assert routes_of(tmp_path, GRPC) == [
        "RPC /Payments/Charge charge",
        "RPC /Payments/Refund charge",
    ]
    assert calls_of(tmp_path, GRPC) == [
        "RPC /Payments/Charge -> RPC /Payments/Charge",
        "RPC /MemoService/ListMemos -> no_route",
        "RPC /Echo/Say -> no_route",
    ]


def test_a_component_has_its_calls_on_its_own_lines(tmp_path: Path) -> None:
    files = {
        "A.vue": """<template>
          <a @click="$fetch('/click')"/>
        </template>
        <script setup>
        import axios from "@nextcloud/axios";
        axios.get(generateOcsUrl("apps/a/{id}", { id }));
        </script>""",
        "B.svelte": "<p/>\n\n<script>\nfetch('/b');\n</script>\n{#await fetch('/c')}{/await}",
    }
    assert [(it["line"], it["url"]) for it in facts_in(tmp_path, files, "service_call")] == [
        (2, "/click"),
        (6, "/ocs/v2.php/apps/a/{id}"),
        (4, "/b"),
        (6, "/c"),
    ]


def test_no_mutation_crashes_a_reader_or_a_link_hook(tmp_path: Path) -> None:
    groups = (FETCH, INSTANCES, WRAPPERS, GRPC, served.EXPRESS, served.HONO, served.NEST)
    chance, files = random.Random(1), {}
    for turn in range(6):
        for number, group in enumerate((*groups, served.TABLES)):
            for name, text in group.items():
                at, to = chance.randrange(len(text)), chance.randrange(len(text))
                changed = text[:at] + text[to : to + 3] + text[at + chance.randrange(12) :]
                files[f"{turn}/{number}/{name}"] = changed
    assert facts_in(tmp_path, files, "route")
    (receipt,) = tmp_path.glob(".*/receipt.json")
    assert [it for it in json.loads(receipt.read_text())["census"] if "internal" in str(it)] == []
