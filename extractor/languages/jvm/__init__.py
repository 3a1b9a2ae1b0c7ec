"""The languages of the JVM. They see each other's packages, so they share a resolver.

Each has a folder here. The modules beside those folders, and `frameworks/`, are what they share.
"""

from thrice.extractor.model.language import Framework, Language

# A source set such as `test`, `androidTest` or `testFixtures`; with no `src`, a `test` folder.
_TESTS = (
    r"(?:^|/)src/(?:it|tests?|test[A-Z]\w*|[a-z]\w*Test(?:[A-Z]\w*)?)/"
    r"|^(?!(?:.*/)?src/)(?:.*/)?(?:java)?tests?/"
)

_CLIENTS = (
    "org.springframework.web.client",
    "org.springframework.web.reactive.function.client",
    "retrofit2",
    "okhttp3",
    "java.net.http",
    "feign",
)
_FRAMEWORKS = (
    Framework(
        name="spring",
        read_in="frameworks.spring",
        imports=("springframework.web.", "springframework.stereotype", "cloud.openfeign"),
        pattern=rb"Mapping|Exchange|Controller|FeignClient|\.function\.",
        link_in="frameworks.spring_link",
        clients=("org.springframework.cloud.openfeign",),
    ),
    Framework(
        name="clients",
        read_in="frameworks.clients",
        imports=(*_CLIENTS, "RestTemplateBuilder"),
        pattern=rb"Rest[TOC]|WebClient|retrofit2|RequestLine|Request\.(?:new)?Builder",
        clients=_CLIENTS,
    ),
    Framework(name="grpc", read_in="frameworks.grpc", marks=(b"Grpc",), clients=("io.grpc",)),
    Framework(
        name="jpa",
        read_in="frameworks.tables",
        imports=("jakarta.persistence", "javax.persistence", "androidx.room"),
        pattern=rb"@Entity",
        link_in="frameworks.tables_link",
    ),
)
_MANIFESTS = (
    "pom.xml build.gradle build.gradle.kts /application.properties /application.yml"
    " /application.yaml"
)

LANGUAGES = (
    Language(
        name="java",
        folder="jvm",
        grammar="java",
        suffixes=(".java",),
        queries=("java/java.scm",),
        syntax_in="java.syntax",
        tests=_TESTS,
        manifests=tuple((name, b"") for name in _MANIFESTS.split()),
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
    Language(
        name="kotlin",
        folder="jvm",
        grammar="kotlin",
        suffixes=(".kt", ".kts"),
        queries=("kotlin/kotlin.scm",),
        syntax_in="kotlin.syntax",
        tests=_TESTS,
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
    Language(
        name="scala",
        folder="jvm",
        grammar="scala",
        suffixes=(".scala", ".sc", ".sbt"),
        queries=("scala/scala.scm",),
        syntax_in="scala.syntax",
        # Also sbt's tests in several JVMs, Mill's test modules, and Scala CLI's test files.
        tests=_TESTS + r"|(?:^|/)(?:src/multi-jvm|test/src)/|\.test\.scala$",
    ),
)
