"""Python."""

from thrice.extractor.language import Language

LANGUAGES = (
    Language(
        name="python",
        folder="python",
        grammar="python",
        suffixes=(".py", ".pyi", ".pyw"),
        queries=("python.scm",),
        tests=r"(?:^|/)(?:tests/|test_[^/]*$|[^/]*_test\.py$|(?:tests|conftest)\.py$)|^test/",
        manifests=(("pyproject.toml", b""), ("setup.cfg", b"")),
    ),
)
