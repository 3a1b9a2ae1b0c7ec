import pytest

from thrice.corpus.files import load_corpus
from thrice.results.errors import ThriceError
from thrice.results.support.locations import mirrored

COMMIT = "b25c87d7cb8d6a18a37fa12442b5f883f9e41741"
GOOD = f"""\
[[repo]]
name = "gin"
git = "https://github.com/gin-gonic/gin.git"
commit = "{COMMIT}"

[[repo]]
name = "café"
path = "../mine"
memory = "4GiB"
"""


def load(tmp_path, content):
    (tmp_path / "corpus.toml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return load_corpus(tmp_path / "corpus.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    gin, mine = load(tmp_path, GOOD.replace("\n", "\r\n").encode(encoding)).repos
    assert gin.source_link == f"https://github.com/gin-gonic/gin/blob/{COMMIT}/{{path}}#L{{line}}"
    assert (mine.name, mine.path, mine.memory) == ("café", str(tmp_path.parent / "mine"), 4 << 30)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("commit =", "comit =", 'repo "gin": unknown key "comit". Did you mean "commit"?'),
        (COMMIT, "main", 'repo "gin", commit: "main" is not a full commit id'),
        ("path =", "archive =", 'repo "café": archive needs the file\'s sha256'),
        ('path = "../mine"', 'pypi = "django>=5"', 'repo "café", pypi: "django>=5" is not one'),
        ('path = "../mine"', "", 'repo "café": needs exactly one of git, pypi, archive, path'),
        ('name = "gin"', "", 'repo number 1: "name" is missing'),
        ('"gin"', '"../gin"', 'repo "../gin", name: "../gin" cannot name a folder'),
        ('"gin"', '"CAFÉ"', '2 repositories are named "café"'),
        ('"4GiB"', "4", 'repo "café", memory: 4 is less than the 32MiB'),
        ('"4GiB"', "4GiB", "not valid TOML: Expected newline or end of document after a statement"),
        ("path = ", "path =\xa0", r"path =\xa0"),
        (GOOD, "", "lists no repository"),
        (GOOD, "format = 9", "format 9 is newer than this thrice reads"),
    ],
)
def test_a_mistake_names_the_file_the_entry_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(ThriceError) as caught:
        load(tmp_path, GOOD.replace(old, new))
    assert str(caught.value).startswith(str(tmp_path / "corpus.toml"))
    assert message in str(caught.value)


def test_the_shipped_corpora_load():
    assert [len(load_corpus(name).repos) for name in ("quick", "full")] == [6, 92]


def test_a_mistyped_name_gets_a_suggestion():
    quick = load_corpus("quick")
    assert [repo.name for repo in quick.restricted_to(["flask"]).repos] == ["flask"]
    with pytest.raises(ThriceError, match=r'no repository "reqests"\. Did you mean "requests"'):
        quick.restricted_to(["reqests"])


@pytest.mark.parametrize(
    ("mirrors", "result"),
    [
        ({"https://other/": "/m"}, "https://host/a/b.git"),
        ({"https://host/": "/m"}, "/m/a/b.git"),
        ({"https://host/": "/m", "https://host/a/b.git": "/exact"}, "/exact"),
        ({"https://host/": "/m/{owner}+{name}/repo"}, "/m/a+b/repo"),
    ],
)
def test_the_longest_mirror_prefix_wins(mirrors, result):
    assert mirrored("https://host/a/b.git", mirrors) == result
