import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.results.support.text import parse_size, printable


def test_sizes_are_read_as_people_write_them():
    written = ["2GiB", "2 gib", "2g", "2Gi", "2048MiB", "2147483648"]
    assert {parse_size(text) for text in written} == {2 << 30}
    assert (parse_size("2GB"), parse_size("1.5k")) == (2_000_000_000, 1536)
    for text in ("", "two", "1,5GiB", "-1g"):
        with pytest.raises(ValueError, match="not a size"):
            parse_size(text)


@given(st.text(st.characters(max_codepoint=0x2100) | st.characters(categories=["Cs"])))
def test_printable_text_has_no_control_characters(text):
    shown = printable(text)
    assert {c for c in shown if unicodedata.category(c) in ("Cc", "Cs")} <= {"\t"}
    assert printable(shown) == shown
