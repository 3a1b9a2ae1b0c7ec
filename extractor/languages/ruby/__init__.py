"""Ruby."""

from thrice.extractor.model.language import Framework, Language
from thrice.extractor.model.renaming import DOUBLE_QUOTED, HASH_COMMENT, SINGLE_QUOTED, Renaming

TESTS = r"(?:^|/)(?:spec|test|tests)/|_(?:spec|test)\.rb$|(?:^|/)features/(?:step_def|support/)"

_ROUTING = (
    rb"""(?:resources?[ (]++[:\w]|(?:mount|register|run)[ (:]++[A-Z]|root[ (]++["t']"""
    rb"""|(?:draw|devise_for)[ (]++[:"']|(?<! )(?:namespace|scope|get|post)[ (]"""
    rb"|(?:app\.)?(?:get|post|put|patch|delete|match|route)\b[^\n]{0,200}?"
    rb"(?: do\b|\w#\w| to:| \{ [^:\n]{0,200}+\n|\) ?\{))"
)
_SENDING = (
    rb"\.(?:get|post|put|patch|delete)(?:(?<=[nt]\.get)|(?<=[nt]\.post)"
    rb"""|[( ](?:["'][^"'\n/]{0,80}+/|\w{0,30}(?:ur[il]|path)\b))"""
)

_FRAMEWORKS = (
    Framework(
        name="rack",
        read_in="frameworks.routes",
        serves=True,
        marks=(b"routes", b"Sinatra", b"sinatra", b"Grape::"),
        pattern=rb"routes(?:\.(?:draw|append|prepend)| do)|[sS]inatra|Grape::API",
        link_in="frameworks.routes_link",
    ),
    # A drawn file, or a subclass of the project's own base, names no framework. One pattern for
    # both the first line and the rest would be far slower to search for.
    Framework(
        name="routes",
        read_in="frameworks.routes",
        serves=True,
        marks=(b"\n",),
        pattern=rb"\n *+" + _ROUTING,
    ),
    Framework(
        name="routes",
        read_in="frameworks.routes",
        serves=True,
        marks=(b"",),
        pattern=rb"\A" + _ROUTING,
    ),
    Framework(
        name="activerecord",
        read_in="frameworks.settings",
        imports=("sinatra",),
        marks=(
            b"Record",
            b"table_name",
            b"abstract_class",
            b"api_only",
            b"isolate_",
            b"nflect",
            b"devise",
            b"\ngem",
        ),
        pattern=rb"< *[:A]|table_name|abstract_class|api_only|isolate_n|\.inflections"
        rb"|sinatra|devise",
        link_in="frameworks.tables_link",
    ),
    Framework(
        name="faraday",
        link_in="frameworks.clients_link",
        read_in="frameworks.clients",
        marks=(b"HTTP", b"Faraday", b"RestClient"),
        pattern=rb"HTTP(?:arty|\.|::[GPDHO])|Faraday|RestClient",
        clients=("net/http", "faraday", "httparty", "rest-client"),
    ),
    # A file need not name the library of a client that it inherits or is given.
    Framework(
        name="inherited client",
        read_in="frameworks.clients",
        marks=(b".get", b".p", b".delete"),
        pattern=_SENDING,
    ),
)

_RENAMING = Renaming(
    comments=(HASH_COMMENT,),
    strings=(DOUBLE_QUOTED, SINGLE_QUOTED),
    name_goes_on=r"\w|[?!](?!=)",
    fields_override_methods=True,
    shorthand_suffix=":",
    setter_suffix="=",
    reopened_kinds=("class", "module"),
)

LANGUAGES = (
    Language(
        name="ruby",
        folder="ruby",
        grammar="ruby",
        suffixes=(".rb", ".rake", ".gemspec", ".ru", ".jbuilder"),
        file_names=("Gemfile", "Rakefile", "Guardfile", "Capfile", "Fastfile", "Podfile"),
        queries=("ruby.scm",),
        statement_start=rb"(?:class|module|def|require|require_relative) ",
        reader="syntax",
        renaming=_RENAMING,
        tests=TESTS,
        manifests=(("Gemfile", b"gem"), ("Gemfile.lock", b"specs:"), (".gemspec", b"dependency")),
        frameworks=_FRAMEWORKS,
        adapter_in="frameworks.adapter",
    ),
)
