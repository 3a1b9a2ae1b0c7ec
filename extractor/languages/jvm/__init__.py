"""The languages of the JVM. They see each other's packages, so they share a resolver.

Each has a folder here. The modules beside those folders, and `frameworks/`, are what they share.
"""

from thrice.extractor.languages.jvm import library, spellings
from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import OVERRIDE_KEYWORD, Renaming

_STATEMENT_START = (
    rb"(?:import |(?:(?:public|private|internal|abstract|final|open|sealed|data) )*"
    rb"(?:class|interface|enum|record|object|fun) )"
)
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
        serves=True,
        imports=(
            "springframework.web.",
            "springframework.stereotype",
            "cloud.openfeign",
            "AliasFor",
        ),
        pattern=rb"Mapping|Exchange|Controller|FeignClient|\.function\.|addPathPrefix|AliasFor",
        link_in="frameworks.spring_link",
        clients=("org.springframework.cloud.openfeign",),
    ),
    # With annotations of its own, a controller need not name Spring.
    Framework(
        name="composed mapping",
        read_in="frameworks.spring",
        serves=True,
        marks=(b'"/',),
        pattern=rb'@(?!Path\b)[A-Z]\w{0,60}+\((?:\w{1,20}+ ?= ?)?[\[{]?"/',
    ),
    Framework(
        name="jaxrs",
        read_in="frameworks.jaxrs",
        serves=True,
        imports=(".ws.rs", "jersey", "resteasy", "dropwizard"),
        link_in="frameworks.jaxrs_link",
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
    " /application.yaml /web.xml"
)

LANGUAGES = (
    Language(
        name="java",
        folder="jvm",
        grammar="java",
        has_braces=True,
        suffixes=(".java",),
        queries=("java/java.scm",),
        statement_start=_STATEMENT_START,
        reader="java.syntax",
        renaming=Renaming(
            types_come_first=True,
            constructors_spell_type=True,
            types_name_files=True,
            calls_tell_methods=True,
            is_checked=True,
            override_mark=r"@Override\b[^;{}]*$",
            library_members="equals|hashCode|toString|serialVersionUID",
            spellings=spellings.in_java,
        ),
        tests=_TESTS,
        manifests=tuple((name, b"") for name in _MANIFESTS.split()),
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
    Language(
        name="kotlin",
        folder="jvm",
        grammar="kotlin",
        has_braces=True,
        suffixes=(".kt", ".kts"),
        queries=("kotlin/kotlin.scm",),
        statement_start=_STATEMENT_START,
        reader="kotlin.syntax",
        renaming=Renaming(
            override_mark=rf"{OVERRIDE_KEYWORD}|\boperator fun [^(=]*$",
            is_checked=True,
            has_extension_functions=True,
            common_members=library.COMMON_MEMBERS,
            factories_spell_type=True,
            spellings=spellings.in_kotlin,
        ),
        tests=_TESTS,
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
    Language(
        name="scala",
        folder="jvm",
        grammar="scala",
        has_braces=True,
        suffixes=(".scala", ".sc", ".sbt"),
        queries=("scala/scala.scm",),
        statement_start=(
            rb"(?:import |(?:(?:private(?:\[\w+\])?|abstract|final|sealed|case|implicit) )*"
            rb"(?:class|trait|enum|object|def) )"
        ),
        reader="scala.syntax",
        renaming=Renaming(fields_override_methods=True, override_mark=OVERRIDE_KEYWORD),
        # Also sbt's tests in several JVMs, Mill's test modules, and Scala CLI's test files.
        tests=_TESTS + r"|(?:^|/)(?:src/multi-jvm|test/src)/|\.test\.scala$",
    ),
)
