"""PHP."""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import (
    BLOCK_COMMENT,
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    SLASH_COMMENT,
    Renaming,
    Spelling,
)

_TESTS = r"(?:^|/)[Tt]ests?/|(?:^|/)spec/|[a-z0-9](?:Test|Cest)\.php$"
_SYMFONY = Framework(
    name="symfony",
    read_in="frameworks.symfony",
    serves=True,
    imports=("Symfony\\Component\\Routing\\A", "RoutingConfigurator", "Configuration\\Route"),
    link_in="frameworks.symfony_link",
)
_FRAMEWORKS = (
    Framework(
        name="laravel",
        read_in="frameworks.laravel",
        serves=True,
        imports=("Illuminate\\Routing\\Router", "Routing\\Registrar", "Foundation\\Application"),
        marks=(b"Route::", b"router->", b"loadRoutesFrom"),
        link_in="frameworks.laravel_link",
    ),
    _SYMFONY,
    Framework(
        name="guzzle",
        read_in="frameworks.clients",
        imports=("GuzzleHttp", "Facades\\Http", "Http\\Client", "\\HttpClient", "curl_init"),
        clients=(
            "GuzzleHttp",
            "Illuminate\\Support\\Facades\\Http",
            "Symfony\\Component\\HttpClient",
            "Symfony\\Contracts\\HttpClient",
        ),
    ),
    Framework(
        name="eloquent",
        read_in="frameworks.eloquent",
        imports=("Eloquent\\Model", "Pivot", "Foundation\\Auth\\User"),
        marks=(b"protected $table ", b"public $table "),
        link_in="frameworks.eloquent_link",
    ),
    Framework(
        name="doctrine",
        read_in="frameworks.doctrine",
        imports=("Doctrine\\ORM\\Mapping",),
        link_in="frameworks.doctrine_link",
    ),
)


def _after_arrow(name: str, kind: str, text: str) -> list[Spelling]:
    """The property `$size` is written `->size`."""
    return [Spelling(name[1:], "{bare}", ("php",))] if name.startswith("$") else []


_RENAMING = Renaming(
    comments=(r"#(?!\[)[^\n]*+\n", SLASH_COMMENT, BLOCK_COMMENT),
    strings=(DOUBLE_QUOTED, SINGLE_QUOTED),
    members_need_receiver=True,
    caseless_kinds=("class", "interface", "trait", "enum", "function", "method"),
    name_began=r"[\w$]",
    spellings=_after_arrow,
    library_members=r"__\w+",
)

PHP = Language(
    name="php",
    folder="php",
    grammar="php",
    has_braces=True,
    suffixes=(".php", ".phtml"),
    queries=("php.scm",),
    statement_start=rb"<\?php",
    reader="syntax",
    renaming=_RENAMING,
    tests=_TESTS,
    manifests=(("composer.json", b"psr-"), ("/doctrine.yaml", b"naming_strategy.underscore")),
    frameworks=_FRAMEWORKS,
    adapter_in="frameworks.adapter",
)
ROUTE_FILE = Language(
    name="symfony",
    folder="php",
    suffixes=(),
    reader="frameworks.symfony_yaml",
    renaming=_RENAMING,
    tests=_TESTS,
    claimed_by="claims",
    frameworks=(_SYMFONY,),
)

LANGUAGES = (PHP, ROUTE_FILE)
