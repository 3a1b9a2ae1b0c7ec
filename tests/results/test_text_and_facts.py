import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.results.facts import MOST_LABELS, FactLayout, count_facts
from thrice.results.text import parse_size, printable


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
    assert {c for c in shown if unicodedata.category(c) in ("Cc", "Cs")} <= {"\n", "\t"}
    assert printable(shown) == shown


def test_every_line_is_counted_somewhere():
    lines = [
        b'\xef\xbb\xbf{"kind": "a", "props": {"language": "go"}}\r\n',
        b'{"kind": "a", "props": {"language": "go"}, "name": "caf\xe9"}\n',
        b'{"kind": "a", "props": null}\n',
        b"\n",
        b"[1]\n",
        b"{broken",
    ]
    counts = count_facts(lines, FactLayout(file="f", language="props.language"))
    assert counts == {"go": {"a": 2}, "(none)": {"a": 1, "(not JSON)": 2}}


def test_a_kind_that_is_unique_per_fact_does_not_bloat_the_record():
    lines = (b'{"kind": "%d"}' % number for number in range(MOST_LABELS + 50))
    assert count_facts(lines, FactLayout(file="f"))["(others)"] == {"(others)": 50}
