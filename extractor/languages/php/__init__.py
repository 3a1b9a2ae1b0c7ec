"""PHP."""

from thrice.extractor.language import Language

LANGUAGES = (
    Language(
        name="php",
        folder="php",
        grammar="php",
        suffixes=(".php", ".phtml"),
        queries=("php.scm",),
        tests=r"(?:^|/)[Tt]ests?/|(?:^|/)spec/|[a-z0-9](?:Test|Cest)\.php$",
        manifests=(("composer.json", b"psr-"),),
    ),
)
