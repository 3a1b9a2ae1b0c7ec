"""The routes that `devise_for` adds, which depend on the modules that its model turns on."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.languages.ruby.frameworks.project import Project
from thrice.extractor.languages.ruby.frameworks.values import Options, text, texts

# Each module's controller, and its routes as `METHOD action path`. Segments can be renamed.
_MODULES = {
    "database_authenticatable": (
        "sessions",
        "GET new sign_in,POST create sign_in,OUT destroy sign_out",
    ),
    "recoverable": (
        "passwords",
        "GET new password/new,GET edit password/edit,PATCH update password,PUT update password,"
        "POST create password",
    ),
    "registerable": (
        "registrations",
        "GET cancel registration/cancel,GET new registration/sign_up,GET edit registration/edit,"
        "PATCH update registration,PUT update registration,DELETE destroy registration,"
        "POST create registration",
    ),
    "confirmable": (
        "confirmations",
        "GET new confirmation/new,GET show confirmation,POST create confirmation",
    ),
    "lockable": ("unlocks", "GET new unlock/new,GET show unlock,POST create unlock"),
}


def routes_for(
    project: Project, name: str, options: Options, module: str
) -> Iterator[tuple[list[str], str, str]]:
    """The methods, the path and the `controller#action` of each."""
    network, singular = project.network, project.inflector.singular
    wanted = text(options.get("class_name")).replace("::", ".").lstrip(".") or singular(name)
    enabled = {
        it[0]
        for holder, note in network.notes("rails", "devise")
        if (model := network.symbol(holder, note.term))
        and model.definition.path.lower() == wanted.replace("_", "").lower()
        for it in note.texts
    }
    settings = [
        [str(it[0]) for it in note.texts] for _, note in network.notes("rails", "sign_out_via")
    ]
    leaving = texts(options.get("sign_out_via")) or next(filter(None, settings), ["delete"])
    only, skipped = ({singular(it) for it in texts(options.get(key))} for key in ("only", "skip"))
    renamed = {"registration": ""} | _table(options.get("path_names"))
    prefix = f"{text(options.get('path_prefix'))}/{text(options.get('path', name))}"
    for feature, (controller, routes) in _MODULES.items():
        is_skipped = {singular(controller), "all"} & skipped or (
            "only" in options and singular(controller) not in only
        )
        own = f"{text(options.get('module')) or module or 'devise'}/{controller}"
        own = _table(options.get("controllers")).get(controller, own)
        for route in routes.split(",") if feature in enabled and not is_skipped else ():
            method, action, path = route.split()
            path = "/".join(renamed.get(it, it) for it in path.split("/"))
            methods = [it.upper() for it in leaving] if method == "OUT" else [method]
            yield methods, f"{prefix}/{path}", f"/{own}#{action}"


def _table(value: object) -> dict[str, str]:
    return {text(key): text(it) for key, it in value.items()} if isinstance(value, dict) else {}
