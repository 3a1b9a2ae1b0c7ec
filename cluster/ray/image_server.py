"""Handing the head node's image to the workers.

It is built once and copied, never rebuilt, so every node runs the same bytes. Its id may still
differ: Docker's classic image store hashes an image's settings, and containerd's its manifest.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import docker
import ray
import zstandard
from docker.errors import ImageLoadError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from thrice.cluster.ray.keeper import PIECE, Shelf
from thrice.images.engine import cached_image, connect, find_image
from thrice.jobs.errors import SandboxLostError
from thrice.results.support.cache import scratch_folder
from thrice.results.support.disk import atomic_write


class ImageServer(Shelf):
    """An actor on the head node. It saves an image the first time that a node asks for it."""

    def read(self, image: str, offset: int) -> bytes:
        path = self._folder / image.removeprefix("sha256:")
        if not path.exists():
            with closing(connect()) as engine, atomic_write(path) as stream:
                packer = zstandard.ZstdCompressor(level=1).compressobj()
                for chunk in engine.api.get_image(image):
                    stream.write(packer.compress(chunk))
                stream.write(packer.flush())
        with path.open("rb") as stream:
            stream.seek(offset)
            return stream.read(PIECE)


@contextmanager
def open_image_server() -> Iterator[Any]:
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    actor: Any = ray.remote(ImageServer)
    with scratch_folder() as folder:
        yield actor.options(num_cpus=0, max_restarts=-1, scheduling_strategy=here).remote(folder)


@contextmanager
def obtain_image(
    engine: docker.DockerClient, image: str, image_server: Any, on_receive: Callable[[], None]
) -> Iterator[str]:
    """The image's id on this node, which loads it if need be. Other jobs wait for that one load."""

    def pieces() -> Iterator[bytes]:
        offset, unpacker = 0, zstandard.ZstdDecompressor().decompressobj()
        while piece := ray.get(image_server.read.remote(image, offset)):
            offset += len(piece)
            if data := unpacker.decompress(piece):
                yield data

    def load(tag: str) -> None:
        if not (found := find_image(engine, image)):
            on_receive()
            try:
                (found,) = engine.images.load(pieces())  # type: ignore[arg-type]
            except ImageLoadError as error:
                raise SandboxLostError(f"the image did not load: {error}") from error
        repository, _, name = tag.partition(":")
        found.tag(repository, name)

    with cached_image(engine, "received", [image], load) as here:
        yield str(here.id)
