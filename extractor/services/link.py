"""Link routes, calls and tables, in a repository that has any. Others import none of that code."""

from __future__ import annotations

from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.resolver import Repository
from thrice.extractor.model.facts import Fact
from thrice.extractor.model.language import Framework
from thrice.extractor.model.receipt import FrameworkFailure


class Services:
    def __init__(self) -> None:
        self.failures: list[FrameworkFailure] = []
        # Whether the repository has anything of the kind.
        self.are_there = False

    def facts(self, repository: Repository, linker: Linker) -> dict[str, list[Fact]]:
        modules = linker.modules.values()
        languages = {module.language.name: module.language for module in modules}
        hooks = [
            (language, framework, _is_found(framework, repository))
            for language in languages.values()
            for framework in language.frameworks
            if framework.link_in
        ]
        if not any(found for _, _, found in hooks) and not any(it.is_wired for it in modules):
            return {}
        self.are_there = True
        from thrice.extractor.services.emit import facts_by_file
        from thrice.extractor.services.hooks import contained

        with contained(self.failures, "services"):
            return facts_by_file(repository, linker, hooks, self.failures)
        return {}


def _is_found(framework: Framework, repository: Repository) -> bool:
    return any(
        path.endswith(ending) and (not mark or mark in repository.manifests[path])
        for ending, mark in framework.found_by
        for path in (repository.manifests if mark else repository.files)
    )
