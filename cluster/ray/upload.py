"""What a submitter sends to a cluster: the request, and all that exists only on its machine.

Ray delivers the upload to each node once, as the job's working directory. One that is too large
for a request to the dashboard travels in pieces, which Ray takes for Python modules.
"""

import json
import sys
import tarfile
import tempfile
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path

from thrice.cluster.sweep.request import Request
from thrice.cluster.version import harness_version
from thrice.corpus.sources import cache_key, open_source
from thrice.corpus.tree import SourceError
from thrice.images.recipe import Recipe
from thrice.results.errors import ThriceError
from thrice.results.support.cache import locked, scratch_folder
from thrice.results.support.disk import sha256_of
from thrice.results.support.locations import local_path
from thrice.results.support.text import GIB, MIB, format_size

# The dashboard takes 100 MiB in a request.
PIECE = 64 * MIB
# Ray keeps every upload in the head node's memory.
LARGEST_UPLOAD = 4 * GIB

_REQUEST, _SHIPPED, _PIECES = "request.json", Path("shipped"), Path("pieces.txt")


def pack(request: Request, room: Path) -> Path:
    access, path = request.access, room / "upload.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as upload:
        # Sources first: their pieces are then the same from sweep to sweep, and are sent once.
        for key, repo in {cache_key(repo): repo for repo in request.repos if repo.is_local}.items():
            # A source that is not here is not there either, and its job will say why.
            with suppress(SourceError), open_source(repo, access.mirrors) as source:
                for file in sorted(source.folder.glob("[!.]*")):
                    upload.write(file, _SHIPPED / key / file.name)
        for recipe in {recipe.files_digest: recipe for recipe in request.recipes}.values():
            # A tar inside the zip, since Ray's unzip drops links and the executable bit.
            with tarfile.open(room / "subject.tar", "w") as tar:
                tar.add(recipe.folder, ".")
            upload.write(room / "subject.tar", _files_of(recipe))
        reachable = {prefix: url for prefix, url in access.mirrors.items() if not local_path(url)}
        sent = request.model_copy(
            update={
                "shipped": _SHIPPED,
                "access": access.model_copy(update={"mirrors": reachable}),
            }
        )
        envelope = {"version": harness_version(), "request": sent.model_dump(mode="json")}
        upload.writestr(_REQUEST, json.dumps(envelope))
    if path.stat().st_size > LARGEST_UPLOAD:
        raise ThriceError(
            f"The subject and the local repositories pack to {format_size(path.stat().st_size)}, "
            f"and the head node keeps at most {format_size(LARGEST_UPLOAD)} in its memory. "
            "Serve the large ones by git or URL."
        )
    return path


def runtime_env(upload: Path) -> dict[str, object]:
    """What has Ray deliver the upload. Pieces are written beside it."""
    if upload.stat().st_size <= PIECE:
        return {"working_dir": str(upload)}
    folders = []
    with upload.open("rb") as stream:
        while piece := stream.read(PIECE):
            folders.append(upload.with_name(f"thrice_piece_{sha256_of(piece)[:32]}"))
            folders[-1].mkdir(exist_ok=True)
            (folders[-1] / "piece").write_bytes(piece)
    with zipfile.ZipFile(upload.with_name("pieces.zip"), "w") as listing:
        listing.writestr(str(_PIECES), "\n".join(folder.name for folder in folders))
    return {"working_dir": listing.filename, "py_modules": [str(it) for it in folders]}


def assemble() -> None:
    """Unpack into the working directory an upload that came in pieces, once on each node."""
    if not _PIECES.exists():
        return
    with locked(_PIECES.with_suffix(".lock")):
        if (done := _PIECES.with_suffix(".done")).exists():
            return
        with tempfile.TemporaryFile(dir=".") as whole:
            for name in _PIECES.read_text().split():
                places = (Path(folder, name, "piece") for folder in sys.path)
                whole.write(next(filter(Path.exists, places)).read_bytes())
            with zipfile.ZipFile(whole) as upload:
                upload.extractall()
        done.touch()


def unpack(held: ExitStack) -> Request:
    assemble()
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
