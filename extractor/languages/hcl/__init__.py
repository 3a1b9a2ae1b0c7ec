"""HCL, as Terraform writes it."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="hcl",
        folder="hcl",
        suffixes=(".tf", ".tfvars", ".hcl"),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/|\.tftest\.hcl$",
        is_format=True,
    ),
)
