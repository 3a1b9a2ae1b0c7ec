"""Reports in a real browser."""

from tests.support.machine import lacking
from tools import browser


def chromium():
    return browser.chromium() if browser.find_chromium() else lacking("Chromium is not installed.")


def draw_charts(page):
    """As a reader does, by scrolling to each."""
    for figure in page.locator("[data-chart]").all():
        figure.scroll_into_view_if_needed()
        figure.and_(page.locator("[data-drawn]")).wait_for()
