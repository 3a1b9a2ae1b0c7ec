"""SQL's own words, across dialects."""

# Never the name of a table, an alias or a column, unless quoted.
RESERVED = frozenset(
    b"add after all alter and any apply array as asc before begin between by call cascade case"
    b" cast check close collate column commit conflict constraint create cross current_date"
    b" current_time current_timestamp current_user cursor deallocate declare default deferrable"
    b" deferred delete desc distinct do drop each else elseif elsif end escape except exception"
    b" exec execute exists false fetch for foreign from full goto grant group having if ignore"
    b" ilike in index initially inner insert intersect interval into is join lateral left like"
    b" limit loop matched merge natural nolock not nothing null nulls of offset on only option"
    b" or order outer over partition perform primary print raise raiserror recursive references"
    b" restrict return returning returns right rollback select set straight_join table then"
    b" throw top true union unique update using values when where while window with".split()
)
# May name a column, but are more often syntax or a type. They count only where they resolve.
COMMON = frozenset(
    b"action at bigint bit bool boolean both catch char current date datetime datetime2 day"
    b" decimal double duplicate epoch excluded filter first float following holdlock hour int"
    b" integer json jsonb key last leading locked max microsecond minute month new next no"
    b" nocount numeric nvarchar off old open out output preceding precision query range"
    b" readonly real recompile row rowid rows second share skip smallint source strict target"
    b" text time timestamp timestamptz tinyint to trailing tran transaction try unbounded"
    b" uniqueidentifier updlock uuid varchar week within without year zone".split()
)
# What starts an item of CREATE TABLE that is no column.
CONSTRAINTS = frozenset(b"constraint primary foreign unique check like".split())
# The same, where a list of columns follows.
INDEXES = frozenset(b"key index fulltext spatial exclude period".split())
DEFAULT_SCHEMAS = (b"public", b"dbo", b"main")
