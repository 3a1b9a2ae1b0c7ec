"""What `rename-plan` needs to know of a language. It works from the text, without a parser."""

from collections.abc import Callable, Sequence
from typing import Final

from msgspec import Struct

# Regular expressions for the sorts of comment and string that several languages have.
HASH_COMMENT: Final = r"#[^\n]*+\n"
SLASH_COMMENT: Final = r"//[^\n]*+\n"
BLOCK_COMMENT: Final = r"/\*.*?\*/"
DOUBLE_QUOTED: Final = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?!"")(?:[^"\\\n]++|\\.)*+"'
SINGLE_QUOTED: Final = DOUBLE_QUOTED.replace('"', "'")
CHARACTER: Final = r"'(?:[^'\\\n]|\\[^'\n]*+|\\')'"


OVERRIDE_KEYWORD: Final = r"\boverride\b[^\n;{}(=,]*$"


class Spelling(Struct, frozen=True):
    """Another way in which uses write a symbol's name, as a getter does a property's."""

    old: str
    # A template, which docs/graph/queries.md describes.
    new: str
    # The languages whose files can write it so.
    languages: tuple[str, ...]


def capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]


class Renaming(Struct, frozen=True, kw_only=True):
    # At least one regular expression each. What one matches starts with its first character.
    comments: tuple[str, ...] = (SLASH_COMMENT, BLOCK_COMMENT)
    strings: tuple[str, ...] = (DOUBLE_QUOTED, CHARACTER)
    # A regular expression for what, right after a name, makes it another name.
    name_goes_on: str = r"[\w$]"
    # The same for one character right before it.
    name_began: str = r"\w"
    # A regular expression for what follows the name of an argument or of an entry.
    after_key: str = r"=(?![=>])|:(?![:=])"
    # A regular expression for a list of exported names in quotes.
    export_list: str = ""
    # The text that imports every name of such a list.
    star_import: str = ""
    # The name of an export whose definition spells no name.
    nameless_export: str = ""
    # Keywords that serve as the names of symbols that have none.
    keywords: tuple[str, ...] = ()
    ignores_case: bool = False
    # Whether a checker requires each member that is used to be declared, here or in a library.
    is_checked: bool = False
    # Whether a member is a method if it is called, and else a field.
    calls_tell_methods: bool = False
    # Whether a top-level function can be written as a member.
    has_extension_functions: bool = False
    # Names that so many of the library's types have that the linker looks for no extension.
    common_members: frozenset[bytes] = frozenset()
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
    # Whether a function that has the name of a type in its package is called like a constructor.
    factories_spell_type: bool = False
    # Whether symbols with one qualified name are one thing, as the parts of a partial class are.
    joins_qualified_names: bool = False
    # The kinds of symbol that any file can open again.
    reopened_kinds: tuple[str, ...] = ()
    # The kinds of symbol whose names are the same in any letter case, where not all are.
    caseless_kinds: tuple[str, ...] = ()
    # Whether only an `override` fact ties two members, and having one name in a hierarchy does not.
    overrides_are_stated: bool = False
    # Whether a field that is written as only its type has that type's name.
    embeds_by_name: bool = False
    # Whether a class fits an interface by having its members, without naming it.
    is_structural: bool = False
    # Whether the linker matches types only with the interfaces at the top of a file.
    matches_top_interfaces: bool = False
    # Whether a top-level type that its file is named after must keep the file's name.
    types_name_files: bool = False
    # A regular expression for the text before the name of a member that overrides another.
    override_mark: str = ""
    # A regular expression for the names of members that the language or its library calls.
    library_members: str = ""
    # A regular expression for what belongs to the variable of a shorthand, and stands before it.
    shorthand_prefix: str = ""
    # What gives another name to a library's thing that is imported as the twin of a definition.
    import_as: str = ""
    # What follows the name in a shorthand.
    shorthand_suffix: str = ""
    # A regular expression for what follows the name of a class that is an interface.
    interface_mark: str = ""
    # A regular expression for a block whose types add members to those of a library.
    augmentation: str = ""
    # A regular expression for the text before an argument of a macro, which may be any name.
    # Its group is the macro's name.
    before_macro_argument: str = ""
    # What follows the name of a setter that one declaration makes together with its getter.
    setter_suffix: str = ""
    # Given a symbol's name and kind and its file's text, its other spellings.
    spellings: Callable[[str, str, str], Sequence[Spelling]] | None = None


HASH_AND_QUOTES: Final = Renaming(comments=(HASH_COMMENT,), strings=(DOUBLE_QUOTED, SINGLE_QUOTED))
