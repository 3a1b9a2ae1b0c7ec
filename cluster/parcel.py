"""What a submitter sends to a cluster: the request, and all that exists only on its machine.

Ray delivers the parcel to each node once, as the job's working directory.
"""

import json
import tarfile
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path

from thrice.cluster.options import Request
from thrice.cluster.version import harness_version
from thrice.corpus.sources import cache_key, open_source
from thrice.corpus.tree import SourceError
from thrice.images.recipe import Recipe
from thrice.results.cache import scratch_folder
from thrice.results.errors import ThriceError
from thrice.results.locations import local_path
from thrice.results.text import MIB, format_size

# Ray's own limit on an upload.
LARGEST_PARCEL = 500 * MIB

_REQUEST, _SHIPPED = "request.json", Path("shipped")


def pack(request: Request, room: Path) -> Path:
    options, path = request.options, room / "parcel.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as parcel:
        for recipe in {recipe.files_digest: recipe for recipe in request.recipes}.values():
            # A tar inside the zip, since Ray's unzip drops links and the executable bit.
            with tarfile.open(room / "subject.tar", "w") as tar:
                tar.add(recipe.folder, ".")
            parcel.write(room / "subject.tar", _files_of(recipe))
        for key, repo in {cache_key(repo): repo for repo in request.repos if repo.is_local}.items():
            # A source that is not here is not there either, and its job will say why.
            with suppress(SourceError), open_source(repo, options.mirrors) as source:
                for file in source.folder.glob("[!.]*"):
                    parcel.write(file, _SHIPPED / key / file.name)
        reachable = {prefix: url for prefix, url in options.mirrors.items() if not local_path(url)}
        sent = request.model_copy(
            update={
                "shipped": _SHIPPED,
                "options": options.model_copy(update={"mirrors": reachable}),
            }
        )
        envelope = {"version": harness_version(), "request": sent.model_dump(mode="json")}
        parcel.writestr(_REQUEST, json.dumps(envelope))
    if path.stat().st_size > LARGEST_PARCEL:
        raise ThriceError(
            f"The subject and the local repositories pack to {format_size(path.stat().st_size)}, "
            f"and Ray takes {format_size(LARGEST_PARCEL)}. Serve the large ones by git or URL."
        )
    return path


def unpack(held: ExitStack) -> Request:
    # The version is checked first: another version's request may not even parse.
    envelope = json.loads(Path(_REQUEST).read_bytes())
    if envelope["version"] != harness_version():
        raise ThriceError(
            f"The cluster has thrice {harness_version()} and this machine has "
            f"{envelope['version']}. Install the same on both."
        )
    request = Request.model_validate(envelope["request"])
    return request.model_copy(update={"recipes": tuple(arrived(r, held) for r in request.recipes)})


def arrived(recipe: Recipe, held: ExitStack) -> Recipe:
    """The recipe, with its files on this node."""
    folder = held.enter_context(scratch_folder())
    with tarfile.open(_files_of(recipe)) as tar:
        # Not an argument, which the first releases of Python 3.11 do not know.
        tar.extraction_filter = lambda member, _: member
        tar.extractall(folder)
    return recipe.model_copy(update={"folder": folder})


def _files_of(recipe: Recipe) -> Path:
    return _SHIPPED / f"subject-{recipe.files_digest[:32]}.tar"
