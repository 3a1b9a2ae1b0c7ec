"""Java, Kotlin and Scala. They see each other's packages, so they share a folder and a resolver."""

from thrice.extractor.language import Language

# A source set such as `test`, `androidTest` or `testFixtures`; with no `src`, a `test` folder.
_TESTS = (
    r"(?:^|/)src/(?:it|tests?|test[A-Z]\w*|[a-z]\w*Test(?:[A-Z]\w*)?)/"
    r"|^(?!(?:.*/)?src/)(?:.*/)?(?:java)?tests?/"
)

LANGUAGES = (
    Language(
        name="java",
        folder="jvm",
        grammar="java",
        suffixes=(".java",),
        queries=("java.scm",),
        tests=_TESTS,
        manifests=(("pom.xml", b""), ("build.gradle", b""), ("build.gradle.kts", b"")),
    ),
    Language(
        name="kotlin",
        folder="jvm",
        grammar="kotlin",
        suffixes=(".kt", ".kts"),
        queries=("kotlin.scm",),
        tests=_TESTS,
    ),
    Language(
        name="scala",
        folder="jvm",
        grammar="scala",
        suffixes=(".scala", ".sc", ".sbt"),
        queries=("scala.scm",),
        syntax_in="scala_syntax",
        # Also sbt's tests in several JVMs, Mill's test modules, and Scala CLI's test files.
        tests=_TESTS + r"|(?:^|/)(?:src/multi-jvm|test/src)/|\.test\.scala$",
    ),
)
