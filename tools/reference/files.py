"""The kinds of TOML file that people write."""

from dataclasses import dataclass

from pydantic import BaseModel

from thrice.checks import SUBJECT_FILE
from thrice.checks.arch.records import Expectations
from thrice.checks.contracts.files import Contracts
from thrice.checks.coverage.records import Clusters
from thrice.checks.ratchet.injections import Injections
from thrice.checks.variance.agents import AgentFile
from thrice.checks.variance.records import Questions
from thrice.cluster.options import Options
from thrice.corpus.files import CorpusFile
from thrice.results.records.accepted import AcceptedFile
from thrice.results.records.ceilings import Ceilings
from tools.reference import graph_files


@dataclass(frozen=True)
class File:
    name: str
    """Of its schema."""
    title: str
    model: type[BaseModel]
    about: str
    page: str
    """The page that explains it, from docs/reference."""

    @property
    def is_the_extractors(self) -> bool:
        return self.model.__module__ == graph_files.__name__


FILES = (
    File("settings", "Settings", Options, "`thrice.toml` sets defaults for options.", "sweeps.md"),
    File("subject", "Subject", SUBJECT_FILE, "A subject file describes a tool.", "subjects.md"),
    File("corpus", "Corpus", CorpusFile, "A corpus file lists repositories.", "corpus.md"),
    File(
        "accept",
        "Accepted changes",
        AcceptedFile,
        "The file of `--accept` lists the changes that are intended.",
        "diff.md#accepting-changes",
    ),
    File(
        "ceilings",
        "Ceilings",
        Ceilings,
        "`thrice ceilings pin` writes this file of limits.",
        "ceilings.md",
    ),
    File(
        "contracts",
        "Contracts",
        Contracts,
        "A contracts file says what each command of a tool promises.",
        "contracts.md",
    ),
    File(
        "expectations",
        "Expected architectures",
        Expectations,
        "The file of `thrice arch --expectations` says which architecture each project has.",
        "checks.md#architecture",
    ),
    File(
        "clusters",
        "Expected services",
        Clusters,
        "The file of `thrice coverage --clusters` says which services call one another.",
        "checks.md#coverage",
    ),
    File(
        "agent",
        "Agent",
        AgentFile,
        "The file of `thrice variance --agent` describes a coding agent.",
        "variance.md#agents",
    ),
    File(
        "questions",
        "Questions",
        Questions,
        "The file of `thrice variance --questions` holds questions and their right answers.",
        "variance.md#questions",
    ),
    File(
        "injections",
        "Injected modules",
        Injections,
        "`checks/ratchet/injections.toml` holds the files that `thrice ratchet` adds.",
        "checks.md#the-ratchet",
    ),
    File(
        "thrice-graph",
        "Graph config",
        graph_files.Config,
        "`thrice-graph.toml` declares a repository's components, rules and providers.",
        "../graph/constraints.md",
    ),
    File(
        "graph-cluster",
        "Graph cluster",
        graph_files.Cluster,
        "The file of `thrice-graph coverage` lists the services to join into one graph.",
        "../graph/routes.md",
    ),
)
