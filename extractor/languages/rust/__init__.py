"""Rust."""

from thrice.extractor.language import Language

LANGUAGES = (
    Language(
        name="rust",
        folder="rust",
        grammar="rust",
        suffixes=(".rs",),
        queries=("rust.scm",),
        tests=r"(?:^|/)(?:tests/|benches/|(?:[^/]*_)?tests?\.rs$)",
        manifests=(("Cargo.toml", b""),),
    ),
)
