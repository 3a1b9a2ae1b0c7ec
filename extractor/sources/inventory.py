"""Take stock of a repository: which files are source, what they hash to, and the manifests."""

from __future__ import annotations

from hashlib import sha256

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language, all_languages, language_of
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.sources.claims import claim_files
from thrice.extractor.sources.links import aliases_of, link_targets
from thrice.extractor.sources.walk import read_bytes, walk


class Source(Struct, frozen=True, gc=False):
    path: str
    language: Language
    size: int
    # The cache's key for its reading: a hash of the content, the language and the grammar.
    key: bytes


class Inventory(Struct, frozen=True, kw_only=True):
    files: list[str]
    sources: list[Source]
    # As clean UTF-8.
    manifests: dict[str, bytes]
    skipped: dict[str, str]
    # The language of each file that its suffix does not name.
    claimed: dict[str, Language] = {}
    # The folders and ignore files that the list of files depends on.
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


def reading_key(language: Language, content: bytes) -> bytes:
    digest = sha256(f"{language.name} {language.grammar}\0".encode())
    digest.update(content)
    return digest.digest()


def take_inventory(root: bytes) -> Inventory:
    listing = walk(root)
    if not any(map(language_of, listing.files)):
        # A distribution's packaging can ignore `*`, and with it all the upstream source.
        listing = walk(root, catch_all=False)
    inventory = Inventory(files=listing.files, sources=[], manifests={}, skipped=listing.skipped)
    inventory.consulted.extend(listing.consulted)
    inventory.tracked.extend(filter(listing.tracked.__contains__, listing.files))
    if links := [path for path, reason in listing.skipped.items() if reason == "symbolic_link"]:
        inventory.links.update(link_targets(root, links))
        aliases = aliases_of(listing.files, inventory.links).items()
        inventory.aliases.update(it for it in aliases if language_of(it[0]) is language_of(it[1]))
    wanted = [manifest for language in all_languages() for manifest in language.manifests]
    endings = tuple(ending for ending, _ in wanted)
    languages = {path: language_of(path) for path in listing.files}
    inventory.claimed.update(claim_files(root, [it for it in languages if not languages[it]]))
    for path, language in (languages | inventory.claimed).items():
        try:
            if path.endswith(endings):
                content = to_utf8(read_bytes(root, path, limits.MANIFEST_BYTES) or b"")
                if content and any(path.endswith(end) and mark in content for end, mark in wanted):
                    inventory.manifests[path] = content
            if language is None:
                is_manifest = path in inventory.manifests
                inventory.skipped[path] = "manifest" if is_manifest else "no_language"
            elif (content := read_bytes(root, path, limits.SOURCE_BYTES)) is None:
                inventory.skipped[path] = "too_large"
            else:
                key = reading_key(language, content)
                inventory.sources.append(Source(path, language, len(content), key))
        except OSError:
            inventory.skipped[path] = "unreadable"
    return inventory
