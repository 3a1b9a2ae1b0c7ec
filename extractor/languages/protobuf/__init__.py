"""Protocol Buffers and gRPC."""

from thrice.extractor.model.language import Language

LANGUAGES = (
    Language(
        name="protobuf",
        folder="protobuf",
        suffixes=(".proto",),
        tests=r"(?:^|/)(?:tests?|testdata|__tests__)/",
        is_format=True,
    ),
)
