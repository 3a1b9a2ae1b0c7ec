"""What `rename-plan` needs to know of a language. It works from the text, without a parser."""

from typing import Final

from msgspec import Struct

# Regular expressions for the sorts of comment and string that several languages have.
HASH_COMMENT: Final = r"#[^\n]*+\n"
SLASH_COMMENT: Final = r"//[^\n]*+\n"
BLOCK_COMMENT: Final = r"/\*.*?\*/"
DOUBLE_QUOTED: Final = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?!"")(?:[^"\\\n]++|\\.)*+"'
SINGLE_QUOTED: Final = DOUBLE_QUOTED.replace('"', "'")
CHARACTER: Final = r"'(?:[^'\\\n]|\\[^'\n]*+|\\')'"


class Renaming(Struct, frozen=True, kw_only=True):
    # At least one regular expression each. What one matches starts with its first character.
    comments: tuple[str, ...] = (SLASH_COMMENT, BLOCK_COMMENT)
    strings: tuple[str, ...] = (DOUBLE_QUOTED, CHARACTER)
    # A regular expression for what, right after a name, makes it another name.
    name_goes_on: str = r"[\w$]"
    # A regular expression for what follows the name of an argument or of an entry.
    after_key: str = r"=(?![=>])|:(?![:=])"
    # A regular expression for a list of exported names in quotes.
    export_list: str = ""
    # The text that imports every name of such a list.
    star_import: str = ""
    # The name of an export whose definition spells no name.
    nameless_export: str = ""
    ignores_case: bool = False
    # Whether a bare name is never a member.
    members_need_receiver: bool = False
    # Whether `name:` in a literal is a field.
    has_keyed_fields: bool = False
    # Whether a definition's type stands before its name.
    types_come_first: bool = False
    # Whether a field and a method can override each other.
    fields_override_methods: bool = False
    # Whether constructors are members that spell their type's name.
    constructors_spell_type: bool = False
    # Whether symbols with one qualified name are one thing, as the parts of a partial class are.
    joins_qualified_names: bool = False
    # The kinds of symbol that any file can open again.
    reopened_kinds: tuple[str, ...] = ()


HASH_AND_QUOTES: Final = Renaming(comments=(HASH_COMMENT,), strings=(DOUBLE_QUOTED, SINGLE_QUOTED))
