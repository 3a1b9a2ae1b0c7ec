import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.results.errors import ThriceError
from thrice.results.support.redaction import redacted
from thrice.results.support.text import excerpt


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x @ http://u:PASS@host/x.zip", "x @ http://***@host/x.zip"),
        (
            "https://TOKEN@host/a and git+https://u:P@SS@host/b@v1",
            "https://***@host/a and git+https://***@host/b@v1",
        ),
        ("http://u:PA/SS@host/x", "http://***@host/x"),
        ("/tmp/http:/u:PASS@host/x is no folder", "/tmp/http:/***@host/x is no folder"),
        ("with url: /a.tgz?v=1&token=PASS.", "with url: /a.tgz?v=1&token=***."),
        ("https://b/a?X-Amz-Signature=PASS#egg", "https://b/a?X-Amz-Signature=***#egg"),
    ],
)
def test_a_secret_is_hidden(text, expected):
    assert (redacted(text), redacted(expected)) == (expected, expected)


@pytest.mark.parametrize(
    "text",
    [
        "ssh://git@host/a.git",
        "git+https://host:8443/a.git@main",
        "https://host/@scope/name?page=2",
        "http://[::1]:80/a@b",
        "https://host/{path}?id=1a2b&key={line}",
        'f"https://{user}:{password}@host"',
    ],
)
def test_other_text_stays(text):
    assert redacted(text) == text


@given(st.text("abcXYZ019-_.~%!$*+,;=:@", min_size=1), st.sampled_from(["t", "token", "id"]))
def test_no_message_holds_a_password_or_the_value_of_a_query(secret, name):
    secret = f"Q{secret}Q"
    for url in (f"https://user:{secret}@host/a", f"https://host/a?b=1&{name}={secret}"):
        assert "Q" not in str(ThriceError(f"{url} cannot be fetched: no route to {url}."))


def test_a_line_is_redacted_before_it_is_cut():
    assert excerpt("at https://user:password@host/path", 20) == "at https://***@host/..."
