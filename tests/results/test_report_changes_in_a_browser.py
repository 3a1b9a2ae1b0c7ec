import pytest

from tests.support.browser import chromium
from tests.support.diffs import diff_of, repository, said
from thrice.checks import CHECKS
from thrice.cli.source_files import source_opener
from thrice.results.formats.diagnostics import OutputKind, RewrittenFile
from thrice.results.report.site.writing import write_report

HOSTILE = '<!--<script></script><a href="x" class="hostile">&lt;</a><img src=x onerror=alert(1)>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def opened(browser, store, tmp_path):
    """Opens a page of the store's report, which must ask for nothing and raise no complaint."""
    page, site = browser.new_page(viewport={"width": 390, "height": 800}), tmp_path / "site"
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)

    def go(name):
        write_report(store, site, CHECKS, open_source=source_opener({}))
        page.goto((site / name).as_uri())
        return page

    yield go
    assert [it for it in requests if not it.startswith(site.as_uri())] == complaints == []
    page.close()


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_a_diff_leads_to_its_changes_which_filter_and_page(store, tmp_path, opened):
    source = "".join(f"line {number}\n" for number in range(1, 1201))
    one = repository(tmp_path / "one", {"src/a.py": source, "tests/b.py": source})
    two = repository(tmp_path / "two", {"c d.py": source})
    many = [said("src/a.py", line, "E1", f"number {line}") for line in range(1, 1201)]
    olds = [said("tests/b.py", 5, "W2", "x is an int here"), said("tests/b.py", 9, "E1")]
    news = [said("tests/b.py", 5, "W2", "x is an integer here"), *many]
    diff_of(store, [(one, olds, news), (two, [], [said("c d.py", 2, "W2", notes=("a note",))])])

    page = opened("index.html")
    assert texts(page, "header h1, header h1 + p") == [
        "The change does not pass",
        "1,201 diagnostics came, 1 went and 1 changed, in 2 repositories.",
    ]
    assert texts(page, ".rules tbody td") == ["E1", "1,200", "1", "0", "W2", "1", "0", "1"]
    assert "fact" not in page.inner_text("main").replace("facts.jsonl", "")
    page.get_by_role("link", name="W2").click()
    page.locator("article").first.wait_for()
    assert texts(page, "#list h2") == ["one tests/b.py", "two c d.py"]
    assert texts(page, ".changed mark") == ["int", "integer"]
    assert texts(page, ".changed .lines > *") == [f"line {it}" for it in range(3, 8)]
    assert texts(page, ".added .sides, .added .at") == ["  a note", "line 2"]
    assert page.get_attribute(".added a", "href") == "https://example.invalid/c%20d.py#L2"

    def counted(**filters):
        for name in ("change", "rule", "repo"):
            page.select_option(f"[name={name}]", filters.get(name, ""))
        for name in ("path", "text"):
            page.fill(f"[name={name}]", filters.get(name, ""))
        return page.inner_text("output")

    assert counted(repo="two") == counted(change="removed") == "1 to 1 of 1"
    assert counted(path="TESTS/*.py") == counted(rule="W2") == "1 to 2 of 2"
    assert counted(path="b.py*tests") == counted(repo="two", rule="E1") == "No change fits"
    assert counted(text="119 Number") == "1 to 12 of 12"
    assert counted(rule="E1", change="added") == "1 to 100 of 1,200"
    page.get_by_role("button", name="Next").click()
    page.reload()
    assert (page.inner_text("output"), texts(page, ".at")[0]) == ("101 to 200 of 1,200", "line 101")
    page.goto(page.url.replace("page=2", "page=99"))
    page.get_by_text("1,101 to 1,200 of 1,200").wait_for()
    assert texts(page, ".at")[-1] == "line 1200"


def test_text_stays_text(store, tmp_path, opened):
    path = "<img src=x>#?.py"
    repo = repository(tmp_path / "one", {path: f"{HOSTILE}\n\x1b\u202e\n".encode() + b"\xff"})
    hostile = said(path, 1, "<img src=x>", HOSTILE, severity="<img src=x>", notes=(HOSTILE,))
    diff_of(store, [(repo, [], [hostile])], source_links={"one": "javascript:alert(1)//{path}"})
    page = opened("index.html")
    page.get_by_role("link", name="<img src=x>").click()
    page.locator("article").wait_for()
    assert texts(page, ".message, .sides, .lines > *") == [
        *(HOSTILE, f"  {HOSTILE}", HOSTILE, "\\x1b\\u202e", "\N{REPLACEMENT CHARACTER}")
    ]
    assert page.locator(".hostile, img, #list a").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_formatters_hunk_is_a_pair(store, tmp_path, opened):
    source = "a=1\nb\nc=2\n"
    repo = repository(tmp_path / "one", {"a.py": source})
    formatted = RewrittenFile(file="a.py", before=source, after="a = 1\nb\nc = (\n  2)\n")
    diff_of(store, [(repo, [], [formatted])], kind=OutputKind.TREE)
    page = opened("changes.html")
    assert page.inner_text("h1") == "1 hunk changed, in 1 repository"
    lines = page.eval_on_selector_all(".sides > *", "all => all.map(it => it.outerHTML)")
    assert lines == [
        *("<del>a=1</del>", "<ins>a<mark> </mark>=<mark> </mark>1</ins>", "<span>b</span>"),
        *("<del>c=2</del>", "<ins>c = (</ins>", "<ins>  2)</ins>"),
    ]
