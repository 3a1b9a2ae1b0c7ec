"""`thrice-graph arch`."""

from argparse import ArgumentParser, Namespace

from thrice.extractor.commands.common import PASSED
from thrice.extractor.indexing.index import Index, ask
from thrice.extractor.indexing.rows import stored_dependencies
from thrice.extractor.layers.detection import detect
from thrice.extractor.layers.report import Report
from thrice.extractor.layers.survey import Survey
from thrice.extractor.support.console import print_json, print_lines

EXAMPLE = "thrice-graph arch netbox"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="the root folder of the repository")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(options: Namespace) -> int:
    survey = ask(options.repo, survey_of)
    if options.json:
        print_json(detect(survey))
    else:
        print_lines(_render(detect(survey)))
    return PASSED


def survey_of(index: Index) -> Survey:
    catalog = index.catalog
    survey = Survey(catalog.files, catalog.manifests)
    for path in catalog.rows if survey.taxonomies else ():
        found = stored_dependencies(index.store, catalog, path)
        survey.add(found.module, found.facts())
    return survey


def _render(report: Report) -> list[str]:
    if report.pattern is None:
        return ["no architecture recognised, so no layers were checked"]
    lines = []
    for it in report.architectures:
        tiers = (", ".join(f"{name} ({it.layers[name]})" for name in tier) for tier in it.order)
        lines += [f"{it.pattern} in {it.root}", f"  order: {' > '.join(tiers)}"]
        if it.unordered:
            lines.append(f"  unordered: {', '.join(it.unordered)}")
        lines += [f"  evidence: {text}" for text in it.evidence]
    lines += [
        f"{it.file}:{it.line} ({it.layer}) uses {it.name} of {it.target} ({it.target_layer})"
        for it in report.violations
    ]
    return [*lines, f"violations: {len(report.violations)}"]
