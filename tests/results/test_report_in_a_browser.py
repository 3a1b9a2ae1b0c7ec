from tests.support.browser import chromium, draw_charts
from tests.support.reports import swept, with_runs
from tests.support.sweeps import fact, job, put_blob
from thrice.checks import CHECKS
from thrice.results.records.job import Status
from thrice.results.report.site.writing import write_report

HOSTILE = '</script><a href="x" class="hostile">&lt;</a><img src=x onerror=alert(1)>'
SHORT = "<a href='x'>y</a>"


def test_the_page_sorts_filters_and_draws_and_text_stays_text(store, tmp_path):
    def record(name, facts, **more):
        found = job(store, name, [fact(HOSTILE, HOSTILE, HOSTILE, 1, HOSTILE)] * facts, **more)
        log = put_blob(store, [HOSTILE.encode()])
        found = with_runs(found, stderr=log, label=SHORT, rss_timeline=((0, 1), (1, 1 << 20)))
        return found.model_copy(update={"duration_s": 3})

    crashed = record("crash", 1, status=Status.CRASHED).model_copy(update={"reason": HOSTILE})
    swept(store, record("few", 9), subject=SHORT)
    swept(store, record("few", 10), build="old")
    swept(store, record("few", 9), record("many", 1000), crashed)
    site = tmp_path / "site"
    write_report(store, site, CHECKS)

    with chromium() as browser:
        page, requests, complaints = (
            browser.new_page(viewport={"width": 390, "height": 800}),
            [],
            [],
        )
        page.on("request", lambda request: requests.append(request.url.partition("?")[0]))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto((site / "index.html").as_uri())
        table = page.locator("#repositories")
        names = table.locator("tbody tr:visible td:first-child")
        assert page.inner_text("h1") == "Do not release"
        assert requests == [(site / "index.html").as_uri()]

        orders = []
        for _ in range(2):
            table.get_by_role("button", name="facts").click()
            orders.append(names.all_inner_texts())
        assert orders == [["many", "few", "crash"], ["few", "many", "crash"]]
        table.get_by_role("searchbox").fill("OK man")
        assert (names.all_inner_texts(), table.locator("output").inner_text()) == (
            ["many"],
            "1 of 3 rows",
        )

        draw_charts(page)
        marks = {
            figure.get_attribute("data-chart"): figure.locator(
                ".plot .point, .plot .js-line"
            ).count()
            for figure in page.locator("[data-chart]").all()
        }
        assert {name for name, count in marks.items() if count} == {
            *("time", "peaks", "course", "trend", "jobs", "pair")
        }

        assert page.locator(".log").all_text_contents() == [HOSTILE] * 6
        assert page.locator("[data-chart=course] .legendtext").all_text_contents() == [SHORT] * 3
        assert page.locator("[data-chart=pair] .xtitle").text_content() == f"{SHORT}, s"
        assert page.locator(".hostile, img, svg a").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert complaints == []
        assert sorted(requests) == [
            (site / name).as_uri() for name in ("data.js", "index.html", "plotly.min.js")
        ]

        # The policy is the second guard, should markup ever get through.
        with page.expect_console_message(lambda it: "Content Security Policy" in it.text):
            page.evaluate("document.body.insertAdjacentHTML('beforeend', '<img src=report.json>')")
