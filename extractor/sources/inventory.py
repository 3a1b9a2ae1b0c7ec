"""Take stock of a repository: which files are source, and what the manifests hold."""

from __future__ import annotations

from collections.abc import Container, Mapping
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language, all_languages, language_of
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.files import read_bytes


class Source(Struct, frozen=True, gc=False):
    path: str
    language: Language
    # The cache's key for its reading: a hash of the content, the language and the grammar. It is
    # empty until the file has been read.
    key: bytes = b""


class Inventory(Struct, frozen=True, kw_only=True):
    files: list[str]
    sources: list[Source]
    # As clean UTF-8.
    manifests: dict[str, bytes]
    skipped: dict[str, str]
    # The language of each file that its suffix does not name.
    claimed: dict[str, Language] = {}
    # What it depends on beside the sources: the digest of each folder, and other files.
    folders: dict[str, bytes] = {}
    consulted: list[str] = []
    # The files that are read because git tracks them, whatever the ignore rules say.
    tracked: list[str] = []
    # Where each symbolic link that stays in the repository leads.
    links: dict[str, str] = {}
    # The real path of each file and folder that can also be reached through such a link.
    aliases: dict[str, str] = {}

    def digest(self) -> str:
        """Changes with anything that facts can depend on."""
        digest = sha256("\0".join(self.files).encode())
        for source in self.sources:
            digest.update(source.key)
        for content in self.manifests.values():
            digest.update(sha256(content).digest())
        for alias, path in self.aliases.items():
            digest.update(f"{alias}\0{path}\0".encode())
        return digest.hexdigest()


def take_inventory(root: bytes, known: Mapping[str, Source] | None = None) -> Inventory:
    """The `known` sources have not changed, and keep their keys."""
    from thrice.extractor.sources.claims import Unclaimed, claim_files
    from thrice.extractor.sources.links import aliases_of, link_targets
    from thrice.extractor.sources.walk import walk

    listing = walk(root)
    if not any(map(language_of, listing.files)):
        # A distribution's packaging can ignore `*`, and with it all the upstream source.
        listing = walk(root, catch_all=False)
    inventory = Inventory(files=listing.files, sources=[], manifests={}, skipped=listing.skipped)
    inventory.folders.update(listing.folders)
    inventory.consulted.extend(listing.consulted)
    inventory.tracked.extend(filter(listing.tracked.__contains__, listing.files))
    if links := [path for path, reason in listing.skipped.items() if reason == "symbolic_link"]:
        inventory.consulted.extend(links)
        inventory.links.update(link_targets(root, links))
        aliases = aliases_of(listing.files, inventory.links).items()
        inventory.aliases.update(it for it in aliases if language_of(it[0]) is language_of(it[1]))
    wanted = [manifest for language in all_languages() for manifest in language.manifests]
    endings = tuple(ending for ending, _ in wanted)
    languages = {path: language_of(path) for path in listing.files}
    unclaimed = Unclaimed(root, [it for it in languages if not languages[it]])
    inventory.claimed.update(claim_files(unclaimed))
    inventory.consulted.extend(unclaimed.opened)
    for path, language in (languages | inventory.claimed).items():
        try:
            if path.endswith(endings):
                inventory.consulted.append(path)
                content = to_utf8(read_bytes(root, path, limits.MANIFEST_BYTES) or b"")
                if content and any(path.endswith(end) and mark in content for end, mark in wanted):
                    inventory.manifests[path] = content
            if language is None:
                is_manifest = path in inventory.manifests
                inventory.skipped[path] = "manifest" if is_manifest else "no_language"
            elif known and path in known and known[path].language is language:
                inventory.sources.append(known[path])
            else:
                inventory.sources.append(Source(path, language))
        except OSError:
            inventory.skipped[path] = "unreadable"
            inventory.consulted.append(path)
    return inventory


def with_edits(inventory: Inventory, paths: Container[str]) -> Inventory:
    """After these sources alone have changed."""
    sources = [Source(it.path, it.language) if it.path in paths else it for it in inventory.sources]
    return replace(inventory, sources=sources)
