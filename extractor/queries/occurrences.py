"""Account for every occurrence of a symbol's name: a site, a mention, or proven to be another's.

An occurrence is a mention until something proves more. So what no reader links, such as the body
of a macro or a template in another language, is shown without any rule for it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, partial
from operator import attrgetter
from posixpath import basename, splitext

from msgspec.structs import replace

from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.model.language import renaming_of
from thrice.extractor.model.renaming import Renaming, Spelling
from thrice.extractor.queries import sites
from thrice.extractor.queries.accounts import Account, Doubt, Edit, Form
from thrice.extractor.queries.answers import Reason
from thrice.extractor.queries.elimination import is_only_candidate
from thrice.extractor.queries.family import constructors_of, family_of, is_homeless, setters_of
from thrice.extractor.queries.graph import Graph
from thrice.extractor.queries.holders import augments_library, has_receiver, is_in_inner_interface
from thrice.extractor.queries.lexing import Context, Word, find_words
from thrice.extractor.queries.lines import facts_by_file, place_by_lines, unspelled
from thrice.extractor.queries.meanings import Meaning, Meanings, Verdict
from thrice.extractor.queries.sites import MEMBERS
from thrice.extractor.queries.texts import Texts

_NEAR = 300
_VALUE = re.compile(r"(?:\$\w+(?:\.\w+)*|\bself(?:\.\w+)*|[)\]?])\.$")
_TYPES = ("class", "struct", "interface", "trait", "enum", "type")


def _follows_a_value(word: Word) -> bool:
    """As in `$job.run()` in a macro's body. A package's name has dots too, but no such start."""
    return _VALUE.search(word.before) is not None


class Occurrences:
    def __init__(self, graph: Graph, texts: Texts, symbol: SymbolFact) -> None:
        self._graph, self._texts, self._symbol = graph, texts, symbol
        self._rules = renaming_of(symbol.language)
        self._is_member = symbol.symbol_kind in MEMBERS
        family = family_of(graph, symbol)
        constructors = constructors_of(graph, symbol, family)
        self.roles = family | {it.id: "constructor" for it in constructors}
        self.roles |= {it.id: "definition" for it in setters_of(graph, symbol, family)}
        self._files = facts_by_file(graph, symbol, self.roles, constructors)
        named = graph.symbols(symbol.name)
        self._has_namesake = any(it.parent == it.file and it.id not in family for it in named)
        # Other members of the name. By one, a type may fit an interface without naming it.
        self._peers = {
            it.id
            for it in (named if self._is_member and self._rules.is_structural else ())
            if it.symbol_kind in MEMBERS and it.language == symbol.language and it.id not in family
        }
        self._is_required = bool(self._peers) and any(
            self._is_in_interface(it.id, texts.text_of(it.file)) for it in named if it.id in family
        )
        if symbol.symbol_kind == "method" and self._rules.matches_top_interfaces:
            inner = (it.id for it in named if is_in_inner_interface(graph, it))
            self._peers.update(it for it in inner if it not in family)
        self._spellings: dict[str, Spelling] = {}
        for it in named:
            if it.id in family and (spellings := renaming_of(it.language).spellings):
                found = spellings(it.name, it.symbol_kind, texts.text_of(it.file))
                self._spellings |= {other.old: other for other in found if other.old != it.name}
        # Whether each definition so far is marked as overriding. Then the first is a library's.
        self._marks: list[bool] = []
        self._as_module = tuple(splitext(basename(symbol.file))[0] + it for it in (".", "::"))
        # Whether a library has been seen to have a member of the name.
        self._is_of_library = False
        # Whether one has been seen to have anything of the name.
        self._is_imported = False
        self._is_only_candidate = cache(partial(is_only_candidate, graph, symbol, self.roles))
        # Then even a value of a library's type may have the member.
        self._extends_library = any(
            is_homeless(graph, it) or augments_library(texts, it) for it in named if it.id in family
        )
        # An extension may be meant on a library's value, though the library's member comes first.
        self._is_extension = symbol.name.encode() in self._rules.common_members and any(
            has_receiver(texts, it) for it in named if it.id in family
        )

    def accounts(self, only: Sequence[str] = ()) -> list[Account]:
        """Of every file that has the name, or else only of some."""
        symbol, rules = self._symbol, self._rules
        any_case = rules.ignores_case or symbol.symbol_kind in rules.caseless_kinds
        with_sites = {path for path, it in self._files.items() if it.has_sites}
        holding = [
            (path, self._texts.text_of(path) + "\n") for path in only
        ] or self._texts.holding([symbol.name, *self._spellings], with_sites, any_case=any_case)
        accounts = [self._account(path, text, any_case) for path, text in holding]
        # What is declared where no reader looks, as in TypeScript's `{ size: number }`, is a rival.
        has_rival = self._is_of_library or any(
            it.reason is Reason.UNLINKED and it.word.after.startswith((": ", "?:"))
            for account in accounts
            for it in account.doubts
        )
        for account in () if has_rival else accounts:
            self._guess(account)
        return accounts

    def _guess(self, account: Account) -> None:
        left = []
        for doubt in account.doubts:
            word = doubt.word
            is_called = word.after.startswith(("(", "::<")) or word.before.endswith("::")
            if macro := self._macro_taking(word):
                is_called = self._symbol.symbol_kind == "method"
                if not self._passes_members(macro):
                    left.append(doubt)
                    continue
            if doubt.may_be_guessed and self._is_only_candidate(is_called=is_called):
                edit = doubt.edit or Edit(word)
                account.edits.append(replace(edit, is_guess=True, is_eliminated=True))
            else:
                left.append(doubt)
        account.doubts[:] = left

    def _macro_taking(self, word: Word) -> str:
        """The macro of which the name is an argument. It may put the name after a dot."""
        before = self._rules.before_macro_argument
        is_whole = before and word.after.lstrip()[:1] in ("", ",", ")", "(", "]", "}")
        found = re.search(before, word.before) if is_whole else None
        return found[1] if found else ""

    def _passes_members(self, macro: str) -> bool:
        """Whether the repository defines it, and has no other meaning for the name alone."""
        is_own = any(it.symbol_kind == "macro" for it in self._graph.symbols(macro))
        return is_own and not (self._has_namesake or self._is_imported)

    def overrides_outside(self) -> bool:
        """To be asked once the accounts are made."""
        is_known = re.fullmatch(self._rules.library_members, self._symbol.name) is not None
        return self._is_member and (is_known or all(self._marks or [False]))

    def _account(self, path: str, text: str, any_case: bool) -> Account:
        language, file, name = self._texts.language_of(path), self._files[path], self._symbol.name
        rules = language.renaming if language and not language.is_prose else None
        own = find_words(text, name, rules, file.lines, any_case=any_case)
        respelled = {
            word.offset: (word, it)
            for it in self._spellings.values()
            if language and language.name in it.languages
            for word in find_words(text, it.old, rules, (), any_case=False)
        }
        words = sorted([*own, *(it for it, _ in respelled.values())], key=attrgetter("offset"))
        account = Account(path, file, own, [], [])
        meanings = Meanings(path, text, words, *self._texts.places_of(path), self.roles)
        unproven = []
        is_own_language = language is not None and language.name == self._symbol.language
        for word in words:
            meaning, other = meanings.of[word.offset], respelled.get(word.offset)
            if edit := self._edit(text, word, meaning, other and other[1], rules):
                account.edits.append(edit)
            elif meaning.value or meaning.key:
                is_alike = other is None and is_own_language
                is_member = is_alike and word.before.rstrip().endswith(sites.ACCESS)
                is_foreign = meaning.is_of_library and not self._extends_library
                self._is_of_library |= is_member and is_foreign
                self._is_imported |= is_foreign and not self._macro_taking(word)
                if reason := self._doubt(text, word, meaning, rules):
                    is_open = reason is Reason.UNRESOLVED and not meaning.key
                    is_text = word.context is Context.STRING and meaning.key is Verdict.UNKNOWN
                    reason = Reason.TEXT if is_text else reason
                    is_member |= is_alike and bool(self._macro_taking(word))
                    if is_alike and reason is Reason.UNRESOLVED and meaning.is_unseen_key:
                        as_key = replace(meaning, key=Verdict.OURS)
                        edit = self._edit(text, word, as_key, None, rules)
                        account.doubts.append(Doubt(word, reason, not meaning.defines, edit))
                    else:
                        account.doubts.append(Doubt(word, reason, is_open and is_member))
                elif word.context is Context.STRING and meaning.key is Verdict.UNKNOWN:
                    account.doubts.append(Doubt(word, Reason.TEXT))
            elif other is None:
                unproven.append(word)
            elif word.context is Context.CODE:
                account.doubts.append(Doubt(word, Reason.RESPELLED))
        if language:
            unproven = place_by_lines(
                self._symbol,
                self._has_namesake,
                account,
                text,
                unproven,
                meanings,
                language.renaming,
            )
            account.doubts.extend(unspelled(self._symbol, account, text))
        account.doubts.extend(
            Doubt(it, Reason.UNLINKED, is_own_language and _follows_a_value(it))
            if it.context is Context.CODE
            else Doubt(it, Reason.TEXT)
            for it in unproven
        )
        return account

    def _edit(
        self,
        text: str,
        word: Word,
        meaning: Meaning,
        other: Spelling | None,
        rules: Renaming | None,
    ) -> Edit | None:
        if Verdict.OURS not in (meaning.key, meaning.value):
            return None
        name = self._symbol.name
        if other is not None:
            return Edit(word, Form.RESPELLED, other.old, other.new)
        if meaning.is_of_library and meaning.value is Verdict.OURS and rules and rules.import_as:
            return Edit(word, Form.RESPELLED, name, name + rules.import_as + "{name}")
        if meaning.is_shorthand and meaning.key != meaning.value and rules:
            found = rules.shorthand_prefix and re.search(rules.shorthand_prefix, word.before)
            prefix = found[0] if found else ""
            new = (
                f"{{name}}: {prefix}{name}" if meaning.key is Verdict.OURS else f"{name}: {{name}}"
            )
            return Edit(
                word, Form.SHORTHAND, prefix + name + rules.shorthand_suffix, new, len(prefix)
            )
        if not (self._rules.ignores_case or text.startswith(name, word.offset)):
            return Edit(word, Form.RESPELLED, text[word.offset : word.offset + len(name)], "{name}")
        is_fixed = False
        if meaning.defines in self.roles and rules:
            before = text[max(word.offset - _NEAR, 0) : word.offset]
            self._marks.append(bool(rules.override_mark and re.search(rules.override_mark, before)))
            # A function with such a mark is an operator, which the language calls by this name.
            is_fixed = self._marks[-1] and self._symbol.symbol_kind == "function"
        # The key of `module.exports = { run }` changes with the function, for unseen users too.
        is_alias = meaning.key is Verdict.OURS and not self._is_member and not meaning.defines
        return Edit(
            word,
            is_guess=is_alias or is_fixed or meaning.is_required,
            is_bound=meaning.implements_outside,
        )

    def _doubt(
        self, text: str, word: Word, meaning: Meaning, rules: Renaming | None
    ) -> Reason | None:
        """Why a word that the linker has seen may yet be the symbol."""
        if Verdict.POSSIBLE in (meaning.key, meaning.value):
            return Reason.POSSIBLE
        if meaning.defines in self._peers and (
            self._is_required or self._is_in_interface(meaning.defines, text)
        ):
            return Reason.POSSIBLE
        if meaning.key is Verdict.UNKNOWN and self._is_member:
            return Reason.UNRESOLVED
        if meaning.is_of_library:
            if not self._is_member and word.before.endswith(self._as_module):
                return Reason.UNRESOLVED
            is_type = self._symbol.symbol_kind in _TYPES
            if word.before.endswith(("::", ".") if is_type else "::"):
                return None
            if (self._extends_library or self._is_extension) and word.before.endswith("."):
                return Reason.UNRESOLVED
        if meaning.value is not Verdict.UNKNOWN:
            return None
        # Any other bare name may yet be a member, as a macro's argument may.
        is_imported = meaning.is_of_library and not word.before.rstrip().endswith(sites.ACCESS)
        is_no_member = is_imported and rules is not None and rules.members_need_receiver
        is_no_member = is_no_member and not self._macro_taking(word)
        return None if self._is_member and is_no_member else Reason.UNRESOLVED

    def _is_in_interface(self, member: str, text: str) -> bool:
        holder, mark = member.rpartition(".")[0], self._rules.interface_mark
        if not mark:
            return self._graph.is_interface(holder)
        name = re.escape(re.split("[:.]", holder)[-1])
        return re.search(rf"\b{name}{mark}", text) is not None
