"""List a repository's files in path order, and say why any entry is left out."""

from __future__ import annotations

import os

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.sources.files import OUTPUT_FOLDER, read_bytes
from thrice.extractor.sources.ignore import IgnoreRules, is_ignored, parse_ignore_file
from thrice.extractor.sources.stamps import digest_of, entries_of
from thrice.extractor.sources.worktree import WorkTree, work_tree_of

# These get no line in the census, which would otherwise change with the first run or with a clone.
_UNSEEN = frozenset({OUTPUT_FOLDER, ".git", ".hg", ".svn"})
_DEPENDENCY_FOLDERS = frozenset({"node_modules", "__pycache__"})
_ENVIRONMENT_MARKS = (b"pyvenv.cfg", b"conda-meta")


class Listing(Struct, frozen=True, kw_only=True):
    files: list[str]
    # The reason for each entry left out. A folder ends in a slash and stands for all within it.
    skipped: dict[str, str]
    # What a watcher must check: the digest of each folder that was listed, and the ignore files and
    # git's own files, be they there or not.
    folders: dict[str, bytes] = {}
    consulted: list[str] = []
    # What git tracks though a rule may match it, and the folders above, which end in a slash.
    tracked: set[str] = set()


class _Outer(Struct, frozen=True):
    """What the work tree around the root ignores."""

    # The root's path in the work tree, and the `.gitignore` files above it.
    prefix: str = ""
    rules: tuple[IgnoreRules, ...] = ()
    ignored: set[bytes] = set()

    def ignores(self, rules: tuple[IgnoreRules, ...], path: str, is_folder: bool) -> bool:
        return is_ignored(rules, self.prefix + path, is_folder=is_folder) or bool(
            self.ignored and (path + "/" * is_folder).encode() in self.ignored
        )


def walk(root: bytes, *, catch_all: bool = True, rules_from: bytes | None = None) -> Listing:
    """Without `catch_all`, a rule in the root's `.gitignore` that matches everything is dropped.

    `rules_from` is an edited copy of the root, whose `.gitignore` files then decide alone.
    """
    listing = Listing(files=[], skipped={})
    outer = _Outer() if rules_from else _outer_rules(root, listing)
    # Each folder, its rules, and whether it is ignored and only entered for its tracked files.
    pending = [("", outer.rules, False)]
    while pending:
        prefix, rules, is_closed = pending.pop()
        entries = entries_of(root, prefix.encode())
        listing.folders[prefix or "./"] = digest_of(entries)
        if entries is None:
            listing.skipped[prefix or "./"] = "unreadable"
            continue
        if prefix and any(mark in entries for mark in _ENVIRONMENT_MARKS):
            listing.skipped[prefix] = "dependencies"
            continue
        if prefix and b".git" in entries and not rules_from:
            # A submodule, or another clone, has an index of its own.
            inner = WorkTree(os.path.realpath(root + b"/" + prefix.encode()), ())
            _note_tracked(listing, prefix, inner, inner.tracked())
            # Git tracks a submodule whole, whatever rule matches its folder.
            is_closed = is_closed and prefix[:-1] not in listing.tracked
        if b".gitignore" in entries and entries[b".gitignore"].is_file(follow_symlinks=False):
            listing.consulted.append(f"{prefix}.gitignore")
            depth = (outer.prefix + prefix).count("/")
            rules += _ignore_file(rules_from or root, prefix, depth, catch_all or bool(prefix))
        for raw_name in sorted(entries):
            entry = entries[raw_name]
            path = prefix + raw_name.decode("utf-8", "backslashreplace")
            is_folder = entry.is_dir(follow_symlinks=False)
            is_matched = is_closed or outer.ignores(rules, path, is_folder)
            if _sort_entry(listing, path, entry, is_matched):
                pending.append((f"{path}/", rules, is_matched))
    listing.files.sort()
    return listing


def _outer_rules(root: bytes, listing: Listing) -> _Outer:
    tree = work_tree_of(root)
    if tree is None:
        return _Outer()
    prefix, rules = "", tuple[IgnoreRules, ...]()
    for depth, name in enumerate(tree.folders):
        above = "../" * (len(tree.folders) - depth)
        listing.consulted.append(f"{above}.gitignore")
        if _is_plain_file(root, f"{above}.gitignore"):
            rules += _ignore_file(root, above, depth, catch_all=True)
        prefix += os.fsdecode(name) + "/"
        if is_ignored(rules, prefix[:-1], is_folder=True):
            # The user asked for an ignored folder by name, so it is a repository of its own.
            _note_tracked(listing, "", tree, tree.tracked())
            return _Outer()
    listing.consulted.extend(map(_as_text, tree.settings()))
    untracked, tracked = tree.ignored()
    _note_tracked(listing, "", tree, tracked)
    return _Outer(prefix, rules, untracked)


def _note_tracked(listing: Listing, prefix: str, tree: WorkTree, paths: set[bytes]) -> None:
    listing.consulted.extend(map(_as_text, tree.index_files()))
    for raw_path in paths:
        path = prefix + raw_path.decode("utf-8", "backslashreplace")
        while path and path not in listing.tracked:
            listing.tracked.add(path)
            path = path[: path.rfind("/", 0, -1) + 1]


def _as_text(path: bytes) -> str:
    return path.decode(errors="surrogateescape")


def _is_plain_file(root: bytes, path: str) -> bool:
    whole = root + b"/" + path.encode()
    return os.path.isfile(whole) and not os.path.islink(whole)


def _ignore_file(root: bytes, prefix: str, depth: int, catch_all: bool) -> tuple[IgnoreRules, ...]:
    try:
        content = read_bytes(root, f"{prefix}.gitignore", limits.IGNORE_FILE_BYTES)
    except OSError:
        return ()
    return parse_ignore_file(depth, content or b"", catch_all=catch_all)


def _sort_entry(listing: Listing, path: str, entry: os.DirEntry[bytes], is_matched: bool) -> bool:
    """Add an entry to the listing, or say that it is a folder to enter."""
    name, is_folder = path.rpartition("/")[2], entry.is_dir(follow_symlinks=False)
    if name in _UNSEEN:
        return False
    if name.encode() != entry.name:
        reason = "name_not_utf8"
    elif is_matched and listing.tracked.isdisjoint((path, path + "/" * is_folder)):
        reason = "ignored"
    elif is_folder:
        if name not in _DEPENDENCY_FOLDERS:
            return True
        reason = "dependencies"
    elif entry.is_file(follow_symlinks=False):
        listing.files.append(path)
        return False
    else:
        reason = "symbolic_link" if entry.is_symlink() else "special_file"
    listing.skipped[path + "/" * is_folder] = reason
    return False
