"""Run each route set, API and application that the repository's Ruby declares."""

from __future__ import annotations

from thrice.extractor.languages.ruby.frameworks.grape import Grape
from thrice.extractor.languages.ruby.frameworks.project import Project, superclass, superclass_names
from thrice.extractor.languages.ruby.frameworks.rails import Rails
from thrice.extractor.languages.ruby.frameworks.sinatra import CLASSIC, Rackup, Sinatra
from thrice.extractor.linking.referents import Module, Symbol
from thrice.extractor.reading.frameworks.records import Base, Router
from thrice.extractor.services.network import Key, Network, is_test

_GRAPE = {"Grape::API", "Grape::API::Instance"}
_SINATRA = {"Sinatra::Base", "Sinatra::Application"}


def link(network: Network) -> None:
    project = Project(network)
    bases = {it.id: superclass_names(network, it) for it in project.owners.values()}
    apis = [it for it in project.owners.values() if _GRAPE.intersection(bases[it.id])]
    applications = [it for it in project.owners.values() if _SINATRA.intersection(bases[it.id])]
    project.routers.update([CLASSIC, *((it.id, "") for it in (*apis, *applications))])
    for router in sorted(project.routers):
        network.add_application("rack", router)
    _rails(project)
    _grape(project, apis)
    for application in applications:
        parent, _ = superclass(network, application)
        if parent is not None and (parent.id, "") in project.routers:
            # A subclass serves what it inherits.
            project.mount((application.id, ""), (parent.id, ""), "", application.module)
        for module, code in project.bodies[application.id]:
            Sinatra(project, application).start(module, code)
    classic = _classic_files(project)
    for path, scripts in project.scripts.items():
        for module, code in scripts:
            if path in classic:
                Sinatra(project, None).start(module, code)
            if path.endswith(".ru"):
                Rackup(project, "").start(module, code)


def _rails(project: Project) -> None:
    network = project.network
    isolated = network.notes_on("rails", "isolate_namespace")
    namespaces = {engine.id: name.replace("::", "/") for engine, (name,) in isolated}
    api_roots = {_root(module) for module, _ in network.notes("rails", "api_only")}
    sets = [
        (module, _engine(network, owner, code.text), code)
        for module, owner, code in project.notes("set")
    ]
    for router in dict.fromkeys(key for _, key, _ in sets if key):
        project.routers.add(router)
        network.bases.append((router, Base("rails", Router(), needs_mount=True), ""))
    for module, key, code in sets:
        # An engine from a gem is taken to isolate its outermost module, as most do.
        namespace = namespaces.get(key[0], key[1].partition("::")[0]) if key else ""
        is_api = _root(module) in api_roots
        Rails(project, key or (module.path, ""), namespace, is_api).start(module, code)


def _engine(network: Network, owner: Symbol | None, written: str) -> Key | None:
    """The router of a route set's owner, or None if that is an application."""
    if owner is None:
        return ("", written) if written.endswith("Engine") else None
    is_engine = {"Rails::Engine", "Engine"}.intersection(superclass_names(network, owner)[:1])
    return (owner.id, "") if is_engine or owner.definition.name.endswith("Engine") else None


def _root(module: Module) -> str:
    return f"/{module.path}".partition("/config/")[0].partition("/lib/")[0]


def _grape(project: Project, apis: list[Symbol]) -> None:
    """An API that another mounts is served only there."""
    runs = [(api, Grape(project, api)) for api in apis]
    mounted = {it for api, run in runs if not is_test(api.module) for it in run.mounted}
    mounted_in_tests = {it for _, run in runs for it in run.mounted}
    for api, run in runs:
        if api.id not in (mounted_in_tests if is_test(api.module) else mounted):
            run.serve()


def _classic_files(project: Project) -> set[str]:
    """Top-level routes are Sinatra's once some file has required it in its classic form."""
    requiring = {module.path for module, _ in project.network.notes("sinatra", "classic")}
    modules = project.network.linker.modules
    if all(is_test(modules[it]) for it in requiring):
        return requiring
    return {it for it in project.scripts if "config/routes" not in it}
