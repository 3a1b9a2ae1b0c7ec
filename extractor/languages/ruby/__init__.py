"""Ruby."""

from thrice.extractor.language import Language

TESTS = r"(?:^|/)(?:spec|test|tests)/|_(?:spec|test)\.rb$|(?:^|/)features/(?:step_def|support/)"

LANGUAGES = (
    Language(
        name="ruby",
        folder="ruby",
        grammar="ruby",
        suffixes=(".rb", ".rake", ".gemspec", ".ru", ".jbuilder"),
        file_names=("Gemfile", "Rakefile", "Guardfile", "Capfile", "Fastfile", "Podfile"),
        queries=("ruby.scm",),
        tests=TESTS,
        manifests=(("Gemfile", b"gem"), ("Gemfile.lock", b"specs:"), (".gemspec", b"dependency")),
    ),
)
