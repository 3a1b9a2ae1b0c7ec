"""The verdict that a diff would get, worked out on a scratch copy. The real tree is only read."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from thrice.extractor.gate.baseline import baseline_of
from thrice.extractor.gate.check import check
from thrice.extractor.gate.policies import CONSTRAINTS, POLICIES
from thrice.extractor.gate.snapshot import snapshot_of
from thrice.extractor.indexing.index import Index, with_index
from thrice.extractor.indexing.location import lend_store
from thrice.extractor.indexing.options import Options
from thrice.extractor.indexing.output import require_folder
from thrice.extractor.model.errors import GraphError
from thrice.extractor.plan.patches import read_patch
from thrice.extractor.plan.subjects import Plan
from thrice.extractor.sources.config import CONFIG_FILE
from thrice.extractor.sources.inventory import take_inventory
from thrice.extractor.sources.walk import walk
from thrice.extractor.support.console import warn

_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def try_patch(
    repo: str,
    patch_file: str,
    fail_on: tuple[str, ...],
    plan: Callable[[Index, Sequence[str]], Plan],
) -> Plan:
    """`plan` is given the index from before the diff, and the diff's paths.

    With no `fail_on`, every policy that the repository has counts.
    """
    require_folder(repo)
    with TemporaryDirectory(prefix="thrice-plan-") as scratch:
        patch = read_patch(patch_file, repo, scratch)
        inventory = take_inventory(os.fsencode(repo))
        files = inventory.files
        _copy(repo, scratch, {*files, *patch.paths, CONFIG_FILE})
        lend_store(repo, scratch)
        _link(scratch, inventory.links)
        _track(scratch, inventory.tracked)
        # A diff can rewrite a provider, and to try a diff must not be to run it.
        options = Options(rerun_providers=True, allow_providers=False)
        before, planned = with_index(
            scratch, lambda it: (snapshot_of(it), plan(it, patch.paths)), options
        )
        patch.apply_in(scratch)
        if any(os.path.basename(it) == ".gitignore" for it in patch.paths):
            _copy(repo, scratch, _uncovered(repo, scratch).difference(files, patch.paths))
        after = with_index(scratch, snapshot_of, options)
    if after.receipt.providers:
        warn("providers are not run on a diff, so the verdict is without their facts.")
    has_rules = before.rule_lines or after.rule_lines
    fail_on = fail_on or tuple(it for it in POLICIES if it != CONSTRAINTS or has_rules)
    verdict = check(baseline_of(before), after, fail_on)
    return replace(planned, verdict=verdict, errors=list(verdict.errors))


def _link(scratch: str, links: Mapping[str, str]) -> None:
    """The repository's links to its own files, made to lead to the copies."""
    for link, target in links.items():
        place = os.path.join(scratch, link)
        with suppress(OSError):
            os.makedirs(os.path.dirname(place), exist_ok=True)
            os.symlink(os.path.relpath(target, os.path.dirname(link) or "."), place)


def _track(scratch: str, paths: Sequence[str]) -> None:
    """Make the copy a work tree, which keeps out the rules of any around it, with these tracked."""
    os.mkdir(os.path.join(scratch, ".git"))
    environment = {name: it for name, it in os.environ.items() if not name.startswith("GIT_")}
    add = "-c core.fsmonitor= -c core.hooksPath=/dev/null update-index --add -z --index-info"
    for command in ("init --quiet --template= --object-format=sha1", add) if paths else ():
        subprocess.run(
            ["git", *command.split()],
            cwd=scratch,
            env=environment,
            input="".join(f"100644 {_EMPTY_BLOB}\t{it}\0" for it in paths).encode(),
            capture_output=True,
        )


def _uncovered(repo: str, scratch: str) -> set[str]:
    """The files that the repository's own rules ignore now, and the edited rules do not."""
    root = os.fsencode(repo)
    then, now = (walk(root, rules_from=os.fsencode(it)).files for it in (scratch, repo))
    return set(then).difference(now)


def _copy(repo: str, scratch: str, paths: Iterable[str]) -> None:
    # Deepest first, so that no link is in place when something is written below its name.
    for path in sorted(paths, reverse=True):
        source, target = os.path.join(repo, path), os.path.join(scratch, path)
        try:
            if os.path.islink(source) or os.path.isfile(source):
                os.makedirs(os.path.dirname(target), exist_ok=True)
                shutil.copyfile(source, target, follow_symlinks=False)
            elif os.path.exists(source):
                os.makedirs(target, exist_ok=True)
        except PermissionError:
            continue  # The index skips such a file too.
        except OSError as error:
            raise GraphError(
                f"{source}: cannot be copied to {scratch}: {error.strerror}."
                " Set TMPDIR to a folder with free space."
            ) from error
