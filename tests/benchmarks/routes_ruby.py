"""Rails applications, whose route files are evaluated by Rails' own router.

It needs `ruby` on the path, with Rails and Devise in its gems or in RUBYLIB. Mounted gems count as
one route each, since their own route files are not loaded.
"""

import argparse
from pathlib import Path

from tests.benchmarks.extractor_routes import Truth, application, offline

_SCRIPT = str(Path(__file__).with_name("rails_routes.rb"))


def _listed(repo: Path, engines: str, *files: str) -> list[tuple[str, str]]:
    rows = (
        line.split("\t") for line in offline(["ruby", _SCRIPT, engines, *files], repo).splitlines()
    )
    return [(row[0], row[1]) for row in rows]


@application
def lobsters(repo: Path, options: argparse.Namespace) -> Truth:
    return Truth(_listed(repo, "", "config/routes.rb"))


@application
def huginn(repo: Path, options: argparse.Namespace) -> Truth:
    return Truth(_listed(repo, "", "config/routes.rb"))


@application
def rubygems(repo: Path, options: argparse.Namespace) -> Truth:
    return Truth(_listed(repo, "", "config/routes.rb"))


@application
def solidus(repo: Path, options: argparse.Namespace) -> Truth:
    """It is three engines and no application, so paths start at each engine's root."""
    engines = (
        "Spree::Core::Engine=spree,SolidusAdmin::Engine=solidus_admin,"
        "SolidusPromotions::Engine=solidus_promotions"
    )
    files = sorted(str(it) for it in repo.glob("*/config/routes.rb"))
    return Truth(_listed(repo, engines, *files))
