"""`make docs`."""

from pathlib import Path

from tools.reference.generated import generated

for name, text in generated().items():
    path = Path(__file__).parents[2] / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
