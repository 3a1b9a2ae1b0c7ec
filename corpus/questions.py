"""The questions that agents are asked about repositories of a corpus."""

from pathlib import Path

from thrice.corpus.expected import SHIPPED
from thrice.results.userfiles import read_file
from thrice.results.variance import Question, Questions


def load_questions(path: Path | None = None) -> tuple[Question, ...]:
    return read_file(path or SHIPPED / "questions.toml", Questions).question
