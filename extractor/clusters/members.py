"""What each service of a cluster serves and calls, and what of it could not be read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from thrice.extractor.clusters.file import Service, owner_of
from thrice.extractor.indexing.index import current_receipt
from thrice.extractor.model.facts import ImportFact
from thrice.extractor.model.language import all_languages, language_of
from thrice.extractor.model.receipt import CensusEntry
from thrice.extractor.model.service_facts import RouteFact, ServiceCallFact, facts_of_kind

# Programs can make calls, whether or not a language here reads them.
_PROGRAMS = (
    ".c .cc .clj .cpp .cr .cs .cxx .dart .elm .erl .ex .fs .go .groovy .hs .java .jl .js .jsx .kt"
    " .lua .m .mjs .ml .mm .nim .php .pl .py .r .razor .rb .rs .scala .svelte .swift .ts .tsx .vb"
    " .vue .zig"
)
# Libraries that reach other services, as imports spell them.
_CLIENTS = (
    "aiohttp grpc http.client httplib2 httpx kafka confluent_kafka nats pika pycurl"
    " requests urllib.request urllib3 websockets"
    " @angular/common/http @apollo/client @grpc/grpc-js amqplib axios got graphql-request kafkajs"
    " ky node-fetch ofetch superagent undici urql"
    " @connectrpc/connect-query @reduxjs/toolkit/query @trpc/client needle nice-grpc request"
    " socket.io-client wretch"
    " github.com/go-resty/resty github.com/nats-io github.com/rabbitmq google.golang.org/grpc"
    " connectrpc.com/connect github.com/IBM/sarama github.com/Shopify/sarama github.com/imroc/req"
    " github.com/hashicorp/go-retryablehttp github.com/segmentio/kafka-go github.com/streadway/amqp"
    " github.com/twitchtv/twirp github.com/valyala/fasthttp"
    " feign io.grpc io.ktor.client java.net.http okhttp3 org.apache.hc org.apache.http"
    " org.apache.kafka org.springframework.cloud.openfeign org.springframework.web.client"
    " org.springframework.web.reactive.function.client retrofit2"
    " com.android.volley com.rabbitmq jakarta.ws.rs.client javax.ws.rs.client"
    " java.net.HttpURLConnection org.springframework.amqp org.springframework.kafka"
    " async_nats attohttpc awc hyper::client hyper_util::client isahc lapin rdkafka surf"
    " Grpc.Net.Client MassTransit RabbitMQ.Client Refit RestSharp System.Net.Http"
    " Azure.Messaging Confluent.Kafka Flurl.Http Microsoft.AspNetCore.SignalR.Client NServiceBus"
    r" Buzz Http\Client PhpAmqpLib Psr\Http\Client Saloon SoapClient WpOrg\Requests"
    " reqwest tonic ureq faraday httparty net/http rest-client GuzzleHttp"
    " bunny excon httpclient open-uri typhoeus"
)
# These serve as well as call, so importing one does not show that there are calls.
_SERVING_TOO = ("aiohttp", "net/http", "tonic")
_UNREAD = (
    "too_large",
    "too_deep",
    "parse_budget",
    "unreadable",
    "internal_error",
    "framework_error",
)
_SEPARATORS = r"[./\\]|::"


class BlindSpot(Struct, frozen=True, kw_only=True):
    reason: Literal["unread_language", "unread_client", "silent_client", "unread_file", "no_code"]
    name: str
    files: int


class Member(Struct, frozen=True, kw_only=True):
    service: Service
    routes: list[RouteFact]
    calls: list[ServiceCallFact]
    blind_spots: list[BlindSpot]


def gather(services: Sequence[Service]) -> list[Member]:
    """Index each repository once."""
    members = {}
    for repo in dict.fromkeys(service.repo for service in services):
        facts, receipt = current_receipt(repo)
        routes = facts_of_kind(facts, "route", RouteFact)
        calls = facts_of_kind(facts, "service_call", ServiceCallFact)
        imports = facts_of_kind(facts, "import", ImportFact)
        owners = {entry.file: owner_of(services, repo, entry.file) for entry in receipt.census}
        for service in (it for it in services if it.repo == repo):
            own = [it for it in calls if owners[it.file] is service and not it.test]
            members[service.name] = Member(
                service=service,
                routes=[it for it in routes if owners[it.file] is service and not it.test],
                calls=own,
                blind_spots=_unread([it for it in receipt.census if owners[it.file] is service])
                + _clients([it for it in imports if owners[it.file] is service], own),
            )
    return [members[service.name] for service in services]


def _unread(census: Sequence[CensusEntry]) -> list[BlindSpot]:
    programs, suffixes, files, has_code = _PROGRAMS.split(), Counter[str](), Counter[str](), False
    for entry in census:
        suffix, language = entry.file[entry.file.rfind(".") :], language_of(entry.file)
        is_read = language is not None and any(it.clients for it in language.frameworks)
        if entry.reason == "ignored" or (language and re.search(language.tests, entry.file)):
            continue
        has_code |= is_read or suffix in programs
        if suffix in programs and not is_read:
            suffixes[suffix] += 1
        elif is_read and entry.reason in _UNREAD:
            files[entry.reason] += 1
    return [
        *([] if has_code else [BlindSpot(reason="no_code", name="", files=0)]),
        *(
            BlindSpot(reason="unread_language", name=it, files=suffixes[it])
            for it in sorted(suffixes)
        ),
        *(BlindSpot(reason="unread_file", name=it, files=files[it]) for it in sorted(files)),
    ]


def _clients(imports: Sequence[ImportFact], calls: Sequence[ServiceCallFact]) -> list[BlindSpot]:
    """Client libraries that no reader knows, and known ones in which none found a call."""
    read = {
        (language.name, client)
        for language in all_languages()
        for framework in language.frameworks
        for client in framework.clients
    }
    known = {*_CLIENTS.split(), *(client for _, client in read)}
    calling = {call.language for call in calls}
    found: dict[tuple[bool, str], set[str]] = {}
    for fact in imports:
        if fact.resolution == "resolved" or fact.test or fact.type_only:
            continue
        for name in (fact.name, *(f"{fact.name}.{it}" for it in fact.names)):
            starts = [name[: it.start()] for it in re.finditer(_SEPARATORS, name)]
            for client in known.intersection([name, *starts]):
                is_read = (fact.language, client) in read
                serves = client in _SERVING_TOO or "grpc" in client
                if not is_read or not (fact.language in calling or serves):
                    found.setdefault((is_read, client), set()).add(fact.file)
    return [
        BlindSpot(reason="silent_client" if is_read else "unread_client", name=name, files=len(it))
        for (is_read, name), it in sorted(found.items())
    ]
