"""Build, without a grammar, a reading whose types the resolver joins to their other parts."""

from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import LITERAL


class Parts(Outline):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._asked: dict[str, int] = {}

    def ask(self, sort: str, namespace: str, name: str) -> int:
        """The term of a name that the resolver looks for from a namespace."""
        return self.unbound(f"{sort}\0{namespace}\0{name}".encode())

    def extension(self, namespace: str, name: str, extended: str, count: int) -> int:
        """The term of the file whose extension method fits a call on a library's type."""
        question = f"extension {namespace} {name} {extended} {count}"
        if question not in self._asked:
            self._asked[question] = self.add_import(question, "", 1, implied=True)
        return self._asked[question]

    def share(self, entry: Entry, namespace: str, key: str) -> int:
        """Make a type one part of several, and return the term of the part that stands for all."""
        leading = self.add_import(f"part {namespace} {key}", key, 1, implied=True)
        self.exports[key] = entry.term
        entry.bases[:] = [leading, *entry.bases, LITERAL]
        return leading
