"""Protocol Buffers and gRPC.

A scanner reads it, because the language pack's grammar rejects valid syntax such as a `group`.
"""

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
