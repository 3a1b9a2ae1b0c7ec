"""The versions that a package index gives now, or with none in reach, those of the last build."""

from collections.abc import Callable

from thrice.images.engine import Notify
from thrice.images.recipe import BuildError
from thrice.results.support.cache import Cache
from thrice.results.support.disk import atomic_write, sha256_of

Versions = tuple[str, ...]


class NoIndexError(BuildError):
    """The index did not answer, so it is unknown what it holds."""


def version_cache() -> Cache:
    return Cache.named("versions")


def current_versions(
    question: object,
    ask: Callable[[bool], Versions],
    is_built: Callable[[Versions], bool],
    notify: Notify,
) -> Versions:
    """`question` is all that the answer depends on. `ask` is told whether it may give up soon."""
    with version_cache().use(sha256_of(repr(question).encode())[:32], lambda _: None) as entry:
        file = entry / "last"
        last = tuple(file.read_text().split()) if file.exists() else None
        if last is not None and not is_built(last):
            last = None
        try:
            versions = ask(last is not None)
        except NoIndexError:
            if last is None:
                raise
            notify(f"No package index is in reach, so the last build is used: {', '.join(last)}.")
            return last
        with atomic_write(file) as stream:
            stream.write("\n".join(versions).encode())
        return versions
